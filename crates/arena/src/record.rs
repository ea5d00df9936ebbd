//! A match in progress: its states, and the checks on each move.

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use anygame_engine::{Ending, Game, MAX_STEPS, Machine, Move, Role, State, Turn};
use anygame_rules::Diagnostic;

use crate::Foul;

/// How many legal moves a refusal lists.
const MOVES_SHOWN: usize = 12;

/// Why a match did not go on. The match is as it was.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum MatchError {
    /// The moves or players given do not fit, for this reason.
    Refused(String),
    /// The rules went wrong while they ran.
    Rules(Diagnostic),
}

impl fmt::Display for MatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(reason) => f.write_str(reason),
            Self::Rules(diagnostic) => diagnostic.fmt(f),
        }
    }
}

impl std::error::Error for MatchError {}

impl From<Diagnostic> for MatchError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Rules(diagnostic)
    }
}

/// An ending that the rules did not provide for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameFault {
    Stuck,
    TooLong,
}

impl fmt::Display for GameFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stuck => write!(f, "the game is not over, yet nobody can move"),
            Self::TooLong => write!(f, "the game is still not over after {MAX_STEPS} steps"),
        }
    }
}

/// One play of a game from its start. Feed it moves with [`Match::play`], or have players play it
/// to the end with [`Match::run`].
pub struct Match {
    pub(crate) machine: Machine,
    /// One more than there are steps.
    states: Vec<State>,
    steps: Vec<Vec<(Role, Move)>>,
    /// The present one, with its goals.
    turn: Turn,
    pub(crate) fouls: Vec<Foul>,
    /// By step and role, how long the referee waited for each player.
    pub(crate) times: HashMap<(usize, Role), Duration>,
    conceded_by: Option<Role>,
}

impl Match {
    pub fn new(game: &Game) -> Result<Self, Diagnostic> {
        let (mut machine, state) = (game.machine(), game.initial_state());
        let turn = scored_turn(&mut machine, &state)?;
        Ok(Self {
            machine,
            states: vec![state],
            steps: Vec::new(),
            turn,
            fouls: Vec::new(),
            times: HashMap::new(),
            conceded_by: None,
        })
    }

    pub fn state(&self) -> &State {
        &self.states[self.steps.len()]
    }

    /// The steps so far, each with the move of every role that acted.
    pub fn steps(&self) -> &[Vec<(Role, Move)>] {
        &self.steps
    }

    /// A match also ends, with the goals as they stand, if nobody can move or after 10,000 steps.
    pub fn is_over(&self) -> bool {
        self.turn.ending.is_some() || self.steps.len() >= MAX_STEPS || self.conceded_by.is_some()
    }

    /// Each role's goal as it stands.
    pub fn goals(&self) -> &[f64] {
        &self.turn.goals
    }

    /// Plays one step: a move for each role that acts, in the order of the roles.
    pub fn play(&mut self, moves: &[Move]) -> Result<(), MatchError> {
        let actors = self.actors()?;
        if moves.len() != actors.len() {
            return Err(MatchError::Refused(format!(
                "this step takes {} move(s), not {}",
                actors.len(),
                moves.len()
            )));
        }
        for (&role, &action) in actors.iter().zip(moves) {
            if !self.turn.moves_of(role).contains(&action) {
                let text = self.machine.move_text(action);
                return Err(self.illegal(role, &text));
            }
        }
        let next = self.machine.advance(&self.states[self.steps.len()], moves)?;
        self.turn = scored_turn(&mut self.machine, &next)?;
        self.states.push(next);
        self.steps.push(actors.into_iter().zip(moves.iter().copied()).collect());
        Ok(())
    }
}

#[doc(hidden)]
impl Match {
    pub fn game(&self) -> &Game {
        self.machine.game()
    }

    pub fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    pub fn states(&self) -> &[State] {
        &self.states
    }

    pub fn fouls(&self) -> &[Foul] {
        &self.fouls
    }

    pub fn game_fault(&self) -> Option<GameFault> {
        match self.turn.ending {
            Some(Ending::Stuck) => Some(GameFault::Stuck),
            Some(Ending::Terminal) => None,
            None => (self.steps.len() >= MAX_STEPS).then_some(GameFault::TooLong),
        }
    }

    /// Ends the match by a resignation or forfeit: that role scores 0, and each other 100.
    pub fn concede(&mut self, role: Role) {
        self.conceded_by = Some(role);
        self.turn.goals = self.game().roles().map(|other| if other == role { 0.0 } else { 100.0 }).collect();
    }

    pub fn conceded_by(&self) -> Option<Role> {
        self.conceded_by
    }

    /// The roles that act now. Fails if the match is over.
    pub fn actors(&self) -> Result<Vec<Role>, MatchError> {
        if self.is_over() {
            return Err(MatchError::Refused("the match is over".to_owned()));
        }
        Ok(self.turn.seats().map(|(role, _)| role).collect())
    }

    /// A role's moves and their texts, sorted by text, which no engine or kernel changes.
    pub fn legal(&mut self, role: Role) -> Vec<(String, Move)> {
        let moves = if self.is_over() { &[] } else { self.turn.moves_of(role) };
        let mut named: Vec<_> =
            moves.iter().map(|&action| (self.machine.move_text(action), action)).collect();
        named.sort_by(|a, b| a.0.cmp(&b.0));
        named
    }

    /// The legal move that prints as `text`.
    pub fn find_move(&mut self, role: Role, text: &str) -> Result<Move, MatchError> {
        let found = self.legal(role).into_iter().find(|(other, _)| other == text);
        found.map(|(_, action)| action).ok_or_else(|| self.illegal(role, text))
    }

    fn illegal(&mut self, role: Role, text: &str) -> MatchError {
        let (name, mut legal) = (self.game().role_name(role), self.legal(role));
        if legal.is_empty() {
            let why = if self.is_over() {
                "the match is over".to_owned()
            } else {
                format!("it is not {name}'s turn")
            };
            return MatchError::Refused(format!("`{text}` is not legal: {why}"));
        }
        // Those that begin most like it are likely what was meant.
        legal.sort_by_key(|(other, _)| {
            std::cmp::Reverse(other.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count())
        });
        let shown: Vec<_> = legal.iter().take(MOVES_SHOWN).map(|(text, _)| &**text).collect();
        let more = if legal.len() > shown.len() {
            format!(" and {} more", legal.len() - shown.len())
        } else {
            String::new()
        };
        MatchError::Refused(format!(
            "`{text}` is not legal for {name} here; the legal moves are {}{more}",
            shown.join(" ")
        ))
    }

    /// Takes back the steps after the first `step_count`.
    pub fn rewind(&mut self, step_count: usize) -> Result<(), Diagnostic> {
        if step_count < self.steps.len() || (step_count == self.steps.len() && self.conceded_by.is_some()) {
            self.turn = scored_turn(&mut self.machine, &self.states[step_count])?;
            self.conceded_by = None;
            self.steps.truncate(step_count);
            self.states.truncate(step_count + 1);
        }
        Ok(())
    }
}

pub(crate) fn scored_turn(machine: &mut Machine, state: &State) -> Result<Turn, Diagnostic> {
    let mut turn = Turn::default();
    machine.inspect_all(&[state], std::slice::from_mut(&mut turn), true)?;
    Ok(turn)
}
