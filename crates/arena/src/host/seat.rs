//! Our side of one match that someone else referees.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use anygame_engine::{CircuitOptions, Game, Role};
use anygame_players::Player;
use anygame_rules::{Dialect, Rules, Term, infix, parse_terms, prefix};

use super::request::Form;
use crate::Match;
use crate::notation::read_move;

pub struct Seat {
    player: Box<dyn Player>,
    record: Match,
    role: Role,
    form: Form,
    pub play_clock: Duration,
    /// KIF's symbols as the referee spelt them, by their lower case.
    spellings: HashMap<String, String>,
    has_begun: bool,
}

impl Seat {
    pub fn new(
        mut player: Box<dyn Player>,
        form: Form,
        role: &str,
        source: &str,
        play_clock: Duration,
        deadline: Instant,
    ) -> Result<Self, String> {
        let dialect = if form == Form::Classic { Dialect::Kif } else { Dialect::Epilog };
        let game = Rules::parse_as(source, dialect).and_then(|rules| Game::interpreted(&rules));
        let game = game
            .map_err(|error| format!("the rules have a fault at {error}"))?
            .grounding_in_background(CircuitOptions::default());
        let name = parse_terms(role, dialect)
            .ok()
            .and_then(|terms| terms.first().map(|term| infix(term, dialect)))
            .unwrap_or_default();
        let role = game
            .role_named(&name)
            .or(game.role_named(&name.to_lowercase()))
            .ok_or("the game has no such role")?;
        let seed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
        player.start(&game, role, seed, deadline).map_err(|error| error.to_string())?;
        let words = source.split(|c: char| c.is_whitespace() || c == '(' || c == ')').rev();
        let spellings = words.map(|word| (word.to_lowercase(), word.to_owned())).collect();
        let record = Match::new(&game).map_err(|error| error.to_string())?;
        Ok(Self { player, record, role, form, play_clock, spellings, has_begun: false })
    }

    /// Makes the last step's moves, as the referee has them, and gives ours: nothing out of turn.
    pub fn play(&mut self, texts: &[&str], deadline: Instant) -> Result<String, String> {
        let is_opening = !std::mem::replace(&mut self.has_begun, true) && matches!(texts, ["nil" | "[]"]);
        if !is_opening && !texts.is_empty() {
            self.follow(texts).map_err(|error| error.to_string())?;
        }
        let (texts, legal): (Vec<_>, Vec<_>) = self.record.legal(self.role).into_iter().unzip();
        if legal.is_empty() {
            return Ok(if self.form == Form::Classic { "nil" } else { "" }.to_owned());
        }
        // Any legal move is better than none.
        let chosen = self.player.choose(self.record.state(), &legal, deadline).ok();
        let text = &texts[legal.iter().position(|&action| Some(action) == chosen).unwrap_or(0)];
        Ok(match parse_terms(text, Dialect::Kif).ok().and_then(|mut terms| terms.pop()) {
            Some(mut term) if self.form == Form::Classic => {
                self.respell(&mut term);
                prefix(&term)
            }
            _ => text.clone(),
        })
    }

    fn follow(&mut self, texts: &[&str]) -> Result<(), crate::MatchError> {
        let mut moves = Vec::new();
        for (role, text) in self.record.actors()?.into_iter().zip(texts) {
            let text = if self.form == Form::Classic { &text.to_lowercase() } else { *text };
            moves.push(read_move(&mut self.record, role, text)?);
        }
        self.record.play(&moves)?;
        self.player.observe(&self.record.steps()[self.record.steps().len() - 1]);
        Ok(())
    }

    fn respell(&self, term: &mut Term) {
        let (word, brackets) = term.name.split_at(term.name.find('(').unwrap_or(term.name.len()));
        term.name = format!("{}{brackets}", self.spellings.get(word).map_or(word, String::as_str));
        term.args.iter_mut().for_each(|arg| self.respell(arg));
    }
}
