//! Follows a match with hidden information that someone else referees, from the percepts in its messages.

use std::time::Instant;

use anygame_engine::{Game, Machine, Move, Observation, Role};
use anygame_players::{Belief, Limits, Player};
use anygame_rules::{Dialect, Term, infix, parse_term};

use crate::host::request::Refusal;
use crate::wire;

/// The share of a move's time for working out the legal moves, which GDL-II does not send.
const BELIEF_SHARE: f64 = 0.25;
/// A player that was late may miss messages, and then guesses what they said.
const MAX_MISSED_STEPS: usize = 1000;
const KIF_SHAPES: &str = "(PLAY id turn move percepts) or (PLAY id percepts)";
const EPILOG_SHAPE: &str = "play(id,step,move,percepts,control,legal)";

pub struct Perceiver {
    machine: Machine,
    belief: Belief,
    /// How many the player has had.
    observations: usize,
    legal: Option<Vec<Move>>,
    /// The form of 2011 does not say which move was played for us.
    pub last_reply: Option<Move>,
}

impl Perceiver {
    pub fn new(game: &Game, role: Role, seed: u64) -> Self {
        Self {
            machine: game.machine(),
            belief: Belief::new(game, role, seed),
            observations: 0,
            legal: None,
            last_reply: None,
        }
    }

    /// Passes a message's news on to the player, unless it has had them.
    pub fn follow(&mut self, player: &mut dyn Player, news: &[&str]) -> Result<(), Refusal> {
        let (step, observation) = match self.machine.game().rules().dialect() {
            Dialect::Kif => self.read_kif(news)?,
            _ => self.read_epilog(news)?,
        };
        let Some(missed) = step.checked_sub(self.observations) else { return Ok(()) };
        if missed > MAX_MISSED_STEPS {
            return Err(Refusal::FarAhead { step, expected: self.observations });
        }
        let gap = Observation { is_missed: true, ..Observation::default() };
        for observation in std::iter::repeat_n(&gap, missed).chain([&observation]) {
            self.belief.perceive(observation);
            player.perceive(observation);
        }
        self.observations = step + 1;
        self.legal = observation.legal;
        Ok(())
    }

    /// The moves that are legal, or in GDL-II most likely to be.
    pub fn legal(&mut self, deadline: Instant) -> Result<Vec<Move>, Refusal> {
        if let Some(legal) = &self.legal {
            return Ok(legal.clone());
        }
        self.belief.catch_up(Limits::until(deadline, None).with_time_share(BELIEF_SHARE), deadline)?;
        Ok(self.belief.likely_moves())
    }

    pub fn move_text(&mut self, action: Move) -> String {
        self.machine.move_text(action)
    }

    fn read_kif(&mut self, news: &[&str]) -> Result<(usize, Observation), Refusal> {
        let (step, action, percepts) = match *news {
            [percepts] => (self.observations, self.last_reply, percepts),
            [step, action, percepts] => (
                step.parse().map_err(|_| Refusal::NoPercepts(KIF_SHAPES))?,
                Some(self.read_move(action)?),
                percepts,
            ),
            _ => return Err(Refusal::NoPercepts(KIF_SHAPES)),
        };
        if step == 0 {
            return Ok((0, Observation::default()));
        }
        let percepts = self.read_percepts(&wire::list(percepts).unwrap_or_default())?;
        Ok((step, Observation { action, ..percepts }))
    }

    fn read_epilog(&mut self, news: &[&str]) -> Result<(usize, Observation), Refusal> {
        let misshapen = || Refusal::NoPercepts(EPILOG_SHAPE);
        let &[step, action, percepts, control, legal] = news else { return Err(misshapen()) };
        let elements =
            |text| if text == "nil" { Some(Vec::new()) } else { wire::elements(text) }.ok_or_else(misshapen);
        let legal =
            elements(legal)?.into_iter().map(|text| self.read_move(text)).collect::<Result<_, _>>()?;
        let observation = Observation {
            action: (action != "nil").then(|| self.read_move(action)).transpose()?,
            mover: self.machine.game().role_named(&infix(&self.read(control)?, Dialect::Epilog)),
            legal: Some(legal),
            ..self.read_percepts(&elements(percepts)?)?
        };
        Ok((step.parse().map_err(|_| misshapen())?, observation))
    }

    fn read(&self, text: &str) -> Result<Term, Refusal> {
        let dialect = self.machine.game().rules().dialect();
        let text = if dialect == Dialect::Kif { text.to_lowercase() } else { text.to_owned() };
        parse_term(&text, dialect).ok().filter(Term::is_ground).ok_or(Refusal::NotATerm(text))
    }

    pub fn read_move(&mut self, text: &str) -> Result<Move, Refusal> {
        self.machine.move_with(&self.read(text)?).ok_or_else(|| Refusal::NotATerm(text.to_owned()))
    }

    fn read_percepts(&mut self, texts: &[&str]) -> Result<Observation, Refusal> {
        let terms = texts.iter().map(|text| self.read(text)).collect::<Result<Vec<_>, _>>()?;
        Ok(Observation {
            percepts: self.machine.percepts_with(&terms).unwrap_or_default(),
            ..Observation::default()
        })
    }
}
