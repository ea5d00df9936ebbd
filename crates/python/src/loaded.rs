//! A game, with all that its states and players share.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anygame_board::{Board, Sample, guess};
use anygame_engine::{Encoding, Game, Machine, NoCircuit, Role, State};
use anygame_referee::{MatchError, stable_hash};
use anygame_rules::Diagnostic;
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::errors;
use crate::interrupt::{LOOK_INTERVAL, abandonable};

/// What is known of a game beside its rules.
#[derive(Clone)]
pub struct Identity {
    pub name: String,
    /// What to call the rulesheet in a message.
    pub origin: String,
    pub board: Option<String>,
}

pub struct Loaded {
    pub identity: Identity,
    /// Its circuit may still be in the making, if another referee's clock could not wait for that.
    pub game: Game,
    /// A hash of the rules that ignores their layout and comments, which a protocol drops.
    pub digest: u64,
    idle_machines: Mutex<Vec<Machine>>,
    encoding: OnceLock<Arc<Encoding>>,
    board: OnceLock<Board>,
}

/// `None` unless the game is being grounded.
pub fn await_circuit(py: Python<'_>, game: &Game) -> PyResult<Option<Result<Game, NoCircuit>>> {
    while game.is_grounding() {
        if let Some(outcome) = py.detach(|| game.await_circuit(Instant::now() + LOOK_INTERVAL)) {
            return Ok(Some(outcome));
        }
        py.check_signals()?;
    }
    Ok(None)
}

impl Loaded {
    pub fn new(identity: Identity, game: Game) -> Arc<Self> {
        let (idle_machines, encoding, board) = Default::default();
        let digest = stable_hash(game.rules().printed().flat_map(|rule| (rule + "\n").into_bytes()));
        Arc::new(Self { identity, game, digest, idle_machines, encoding, board })
    }

    pub fn in_rules(&self, diagnostic: Diagnostic) -> PyErr {
        errors::in_rules(diagnostic, &self.identity.origin, self.game.rules().source())
    }

    pub fn error(&self, error: MatchError) -> PyErr {
        match error {
            MatchError::Rules(diagnostic) => self.in_rules(diagnostic),
            refusal => errors::refusal(refusal),
        }
    }

    pub fn role(&self, place: usize) -> PyResult<Role> {
        self.game.roles().nth(place).ok_or_else(|| errors::refusal(format!("there is no role {place}")))
    }

    pub fn with_machine<T>(&self, work: impl FnOnce(&mut Machine) -> T) -> T {
        let idle = self.idle_machines.lock().pop();
        let mut machine = idle.unwrap_or_else(|| self.game.machine());
        let result = work(&mut machine);
        self.idle_machines.lock().push(machine);
        result
    }

    /// Puts a question to the rules. A circuit answers sooner than the GIL could be handed over.
    pub fn ask<T: Send>(
        &self,
        py: Python<'_>,
        question: impl FnOnce(&mut Machine) -> Result<T, Diagnostic> + Send,
    ) -> PyResult<T> {
        let is_quick = self.game.engine_name() == "circuit";
        let answer =
            if is_quick { self.with_machine(question) } else { py.detach(|| self.with_machine(question)) };
        answer.map_err(|diagnostic| self.in_rules(diagnostic))
    }

    /// The game on the best engine that it can have.
    pub fn fastest(&self, py: Python<'_>) -> PyResult<Game> {
        Ok(match await_circuit(py, &self.game)? {
            Some(outcome) => outcome.unwrap_or_else(|_| self.game.without_circuit()),
            None => self.game.clone(),
        })
    }

    pub fn encoding(&self, py: Python<'_>) -> PyResult<&Arc<Encoding>> {
        if let Some(encoding) = self.encoding.get() {
            return Ok(encoding);
        }
        // The numbering must not depend on the rolls of the built-in `random`.
        let game = self.fastest(py)?.salted(0);
        let encoding = abandonable(py, move || Arc::new(Encoding::new(&game)))?;
        Ok(self.encoding.get_or_init(|| encoding))
    }

    /// Its own, or else a guess.
    pub fn board(&self) -> &Board {
        self.board.get_or_init(|| {
            let rules = self.game.rules();
            let own = self.identity.board.as_ref().filter(|text| !text.trim().is_empty());
            own.and_then(|text| Board::new(text, rules).ok())
                .or_else(|| Board::new(&guess(&self.game, &Sample::of(&self.game)), rules).ok())
                .unwrap_or_else(|| Board::plain(rules.dialect()))
        })
    }
}

/// A state of `from` as one of the machine's game, which has the same rules.
pub fn carried(machine: &mut Machine, from: &Game, state: &State) -> State {
    if machine.game().engine_name() == from.engine_name() {
        state.clone()
    } else {
        machine.adopt(from, state)
    }
}
