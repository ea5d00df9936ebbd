//! A position.

use std::sync::Arc;

use anygame_engine::{self as engine, JointMove, Machine, Passage, Turn};
use anygame_referee::MatchError;
use anygame_referee::line::read_step;
use anygame_referee::notation::{read_move, sorted_moves};
use anygame_rules::flatten;
use numpy::PyReadwriteArray1;
use pyo3::prelude::*;

use crate::errors;
use crate::loaded::Loaded;

#[pyclass(frozen, module = "anygame._native")]
pub struct State {
    pub loaded: Arc<Loaded>,
    pub state: engine::State,
    turn: Turn,
}

impl State {
    pub fn new(py: Python<'_>, loaded: &Arc<Loaded>, state: engine::State) -> PyResult<Self> {
        let turn = loaded.ask(py, |machine| machine.turn(&state))?;
        Ok(Self { loaded: Arc::clone(loaded), state, turn })
    }

    /// The state after the moves that `read` finds.
    fn after(
        &self,
        py: Python<'_>,
        read: impl FnOnce(&mut Machine) -> Result<JointMove, MatchError> + Send,
    ) -> PyResult<Self> {
        if self.turn.ending.is_some() {
            return Err(errors::illegal_move("no move is legal: the game is over", None));
        }
        let next = self.loaded.ask(py, |machine| match read(machine) {
            Ok(moves) => machine.advance(&self.state, &moves).map(Ok),
            Err(refusal) => Ok(Err(refusal)),
        })?;
        Self::new(py, &self.loaded, next.map_err(|refusal| errors::illegal_move(refusal, None))?)
    }
}

#[pymethods]
impl State {
    #[getter]
    fn is_over(&self) -> bool {
        self.turn.ending.is_some()
    }

    /// The roles that act, each with its number of moves.
    #[getter]
    fn actors(&self) -> Vec<(usize, usize)> {
        self.turn.seats().map(|(role, moves)| (role.index(), moves.len())).collect()
    }

    fn legal_moves(&self, role: usize) -> PyResult<Vec<String>> {
        let moves = self.turn.moves_of(self.loaded.role(role)?);
        let named = self.loaded.with_machine(|machine| sorted_moves(machine, moves));
        Ok(named.into_iter().map(|named| named.text).collect())
    }

    fn odds(&self, py: Python<'_>) -> PyResult<Vec<(String, f64)>> {
        let moves = self.loaded.game.chance().map_or(&[][..], |role| self.turn.moves_of(role));
        if moves.is_empty() {
            return Ok(Vec::new());
        }
        self.loaded.ask(py, |machine| {
            let odds = machine.odds(&self.state, moves)?;
            let entry = |(place, &action)| (machine.move_text(action), odds.probability(place));
            Ok(moves.iter().enumerate().map(entry).collect())
        })
    }

    fn goals(&self, py: Python<'_>) -> PyResult<Vec<f64>> {
        match self.is_over() {
            true => Ok(self.turn.goals.to_vec()),
            false => self.loaded.ask(py, |machine| machine.goals(&self.state)),
        }
    }

    fn facts(&self) -> Vec<String> {
        self.loaded.with_machine(|machine| machine.facts(&self.state))
    }

    /// What a role sees of it, in Epilog.
    fn percepts(&self, py: Python<'_>, role: usize) -> PyResult<Vec<String>> {
        let role = self.loaded.role(role)?;
        self.loaded.ask(py, |machine| {
            let seen = machine
                .observation(Passage { before: None, state: &self.state, turn: &self.turn }, Some(role))?;
            Ok(seen.percepts.into_iter().map(|percept| machine.percept_text(percept)).collect())
        })
    }

    /// Plays a step as the command line writes it.
    fn play(&self, py: Python<'_>, step: &str) -> PyResult<Self> {
        self.after(py, |machine| match self.turn.seats().len() {
            1 => Ok([read_move(machine, &self.turn, self.turn.seat(0).0, step)?].into_iter().collect()),
            _ => Ok(read_step(machine, &self.turn, step)?.into()),
        })
    }

    /// Plays the moves of some roles. The others must have no choice.
    fn play_roles(&self, py: Python<'_>, given: Vec<(usize, String)>) -> PyResult<Self> {
        let given = given.into_iter().map(|(role, text)| Ok((self.loaded.role(role)?, text)));
        let given = given.collect::<PyResult<Vec<_>>>()?;
        self.after(py, |machine| {
            let mut moves: JointMove = self.turn.seats().map(|(_, moves)| moves[0]).collect();
            for (role, text) in &given {
                let action = read_move(machine, &self.turn, *role, text)?;
                self.turn.seat_of(*role).inspect(|&seat| moves[seat] = action);
            }
            match self.turn.choosers().find(|(role, _)| given.iter().all(|(other, _)| other != role)) {
                Some((role, _)) => {
                    Err(MatchError::Refused(format!("{} must move too", machine.game().role_name(role))))
                }
                None => Ok(moves),
            }
        })
    }

    /// Gives whether every fact has a column.
    fn write_observation(
        &self,
        py: Python<'_>,
        mut observation: PyReadwriteArray1<'_, u8>,
    ) -> PyResult<bool> {
        let encoding = self.loaded.encoding(py)?;
        Ok(encoding.write_state(&self.loaded.game, &self.state, observation.as_slice_mut()?))
    }

    /// The actions that begin a role's legal moves, and whether all of those have numbers.
    fn offer(&self, py: Python<'_>, role: usize) -> PyResult<(Vec<usize>, bool)> {
        let encoding = self.loaded.encoding(py)?;
        let legal = self.turn.moves_of(self.loaded.role(role)?);
        let actions = encoding.offer(legal, None).into_iter().map(|(action, _)| action);
        Ok((actions.collect(), encoding.has_numbers_for(legal)))
    }

    /// Its facts, flattened, and its path.
    fn save(&self) -> (Vec<(String, usize)>, Vec<u64>) {
        let facts = self.loaded.with_machine(|machine| machine.fact_terms(&self.state));
        (flatten(&facts), self.loaded.game.path(&self.state).to_vec())
    }

    fn key(&self) -> u64 {
        self.loaded.with_machine(|machine| machine.position_key(&self.state))
    }

    /// Whether it is the same position of the same rules, however it was reached.
    fn is_same(&self, other: &Self) -> bool {
        let game = &self.loaded.game;
        match Arc::ptr_eq(&self.loaded, &other.loaded) {
            true => game.without_path(&self.state) == game.without_path(&other.state),
            false => self.loaded.digest == other.loaded.digest && self.facts() == other.facts(),
        }
    }
}
