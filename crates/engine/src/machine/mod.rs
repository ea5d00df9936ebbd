//! One thread's way to ask questions of a game. The circuit answers where it can, and the
//! interpreter elsewhere.

mod asking;
mod chance;
mod observing;
mod paths;
mod playouts;
mod singly;
mod stepping;
mod turn;

use std::sync::Arc;
use std::time::Instant;

use anygame_rules::{Diagnostic, Span, Term};

pub use observing::{Observation, Passage, Percept};
pub(crate) use paths::append_path;
pub use playouts::{MAX_STEPS, Scores};
pub use turn::{Ending, Goals, JointMove, Turn};

use crate::circuit::lanes::Lanes;
use crate::game::{Game, Move, Role, State};
use crate::interpreter::{Interpreter, canonicalise};
use crate::kernel::Memory;
use crate::terms::{TermId, Terms};

type Answer<T = ()> = Result<T, Diagnostic>;

/// Answers questions about the states of one [`Game`].
///
/// A question fails only if the rules go wrong while they run, such as by recursing without end.
pub struct Machine {
    game: Game,
    /// Made when first needed, as are the lanes.
    interpreter: Option<Box<Interpreter>>,
    lanes: Option<Box<Lanes>>,
    memory: Memory<2>,
    /// The memory of the word programs.
    words: Vec<u64>,
    /// How many roles may have control: all in Epilog, and none in KIF.
    control_bits: usize,
    facts: Vec<TermId>,
    findings: Vec<u64>,
    /// By bit, for a repetition rule.
    fact_keys: Vec<u64>,
    scratch: Option<Box<playouts::Scratch>>,
    deadline: Option<Instant>,
    /// That of the interpreter's next question.
    salt: u64,
    /// Varies the built-in `random` in the effects of the next moves, if the game is salted.
    roll: u64,
}

impl Machine {
    pub(crate) fn new(game: Game) -> Self {
        let phases = game.circuit.iter().flat_map(|circuit| &circuit.phases);
        let singles = phases.clone().filter_map(|phase| phase.single.as_ref());
        let words = vec![0; singles.map(|single| single.code.program.word_count).max().unwrap_or(0)];
        let memory = Memory::new(phases.map(|phase| phase.step.code.slot_count()).max().unwrap_or(0));
        Self {
            control_bits: if game.definition.is_epilog() { game.definition.roles.len() } else { 0 },
            words,
            salt: game.salt(),
            roll: chance::UNREFEREED_ROLLS,
            game,
            interpreter: None,
            lanes: None,
            memory,
            facts: Vec::new(),
            findings: Vec::new(),
            fact_keys: Vec::new(),
            scratch: None,
            deadline: None,
        }
    }

    /// Whether play has ended: the state is terminal, or a role that must act has no move.
    pub fn is_over(&mut self, state: &State) -> Result<bool, Diagnostic> {
        Ok(self.turn(state)?.ending.is_some())
    }

    /// A role's moves, sorted by their text. Empty if it does not act, or if play has ended.
    pub fn legal_moves(&mut self, state: &State, role: Role) -> Result<Vec<Move>, Diagnostic> {
        let mut moves = self.turn(state)?.moves_of(role).to_vec();
        moves.sort_by_cached_key(|&action| self.move_text(action));
        Ok(moves)
    }

    /// Each role's goal as it stands, in the order of [`Game::roles`]. A missing goal is 0.
    pub fn goals(&mut self, state: &State) -> Result<Vec<f64>, Diagnostic> {
        let mut turn = [Turn::default()];
        self.inspect_all(&[state], &mut turn, true)?;
        Ok(turn[0].goals.to_vec())
    }

    /// The state after `moves`: one for each role that acts, in the order of the roles.
    /// Gives `None` if they are not that, or if one is illegal.
    pub fn play(&mut self, state: &State, moves: &[Move]) -> Result<Option<State>, Diagnostic> {
        let turn = self.turn(state)?;
        let are_legal = turn.seats().len() == moves.len()
            && turn.seats().zip(moves).all(|(seat, action)| seat.1.contains(action));
        (are_legal && turn.ending.is_none()).then(|| self.advance(state, moves)).transpose()
    }

    /// The facts of a state as sorted text, such as `cell(1,1,x)`.
    pub fn facts(&mut self, state: &State) -> Vec<String> {
        let facts = self.fact_ids(state);
        let terms = self.interpreter().terms();
        let mut texts: Vec<_> = facts.into_iter().map(|fact| terms.text(fact)).collect();
        texts.sort();
        texts
    }

    /// The facts of a state, in an order that is the same in every run.
    pub fn fact_terms(&mut self, state: &State) -> Vec<Term> {
        let facts = self.fact_ids(state);
        let terms = self.interpreter().terms();
        facts.into_iter().map(|fact| terms.written(fact)).collect()
    }

    /// The state with these facts, unless one has a variable. Play must be able to reach it, since a
    /// circuit relies on what holds in all such states.
    pub fn state_with(&mut self, facts: &[Term]) -> Option<State> {
        let terms = self.interpreter().terms();
        let mut facts: Vec<_> = facts.iter().map(|fact| terms.intern(fact)).collect::<Option<_>>()?;
        canonicalise(&mut facts, terms);
        Some(self.game.state_of(&facts))
    }

    /// A hash of a state's facts that is the same on every engine and in every run.
    pub fn position_key(&mut self, state: &State) -> u64 {
        let facts = self.fact_ids(state);
        self.key_of_set(facts.into_iter())
    }

    /// A move as text, such as `mark(1,1)`.
    pub fn move_text(&mut self, action: Move) -> String {
        self.terms_with(action.0).text(action.0)
    }

    /// A view in which the term is readable.
    #[inline]
    fn terms_with(&mut self, term: TermId) -> &Terms {
        if term.index() < self.game.terms().len() {
            return self.game.terms();
        }
        let terms = self.interpreter().terms();
        terms.catch_up(term);
        terms
    }

    fn interpreter(&mut self) -> &mut Interpreter {
        let game = &self.game;
        let interpreter = self.interpreter.get_or_insert_with(|| {
            Box::new(Interpreter::new(Arc::clone(&game.definition), game.terms().clone()))
        });
        interpreter.set_deadline(self.deadline);
        interpreter.set_salt(self.salt);
        interpreter
    }

    pub(crate) fn fact_ids(&mut self, state: &State) -> Vec<TermId> {
        let game = self.game.clone();
        let mut facts = Vec::new();
        game.facts_of(state, self.interpreter().terms(), &mut facts);
        facts
    }

    /// The interpreter, with `state` loaded.
    fn interpreter_at(&mut self, state: &State) -> &mut Interpreter {
        self.interpreter();
        let interpreter = self.interpreter.as_mut().expect("it was just made");
        self.game.facts_of(state, interpreter.terms(), &mut self.facts);
        interpreter.load(&self.facts);
        interpreter
    }
}

impl Machine {
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Long questions that are still running at the deadline fail with the code `interrupted`.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.deadline = deadline;
    }

    pub fn turn(&mut self, state: &State) -> Answer<Turn> {
        let mut turn = Turn::default();
        self.inspect(state, &mut turn)?;
        Ok(turn)
    }

    /// A state of `other`, which is this game on another engine, as a state of this one.
    pub fn adopt(&mut self, other: &Game, state: &State) -> State {
        let mut facts = Vec::new();
        let terms = self.interpreter().terms();
        terms.catch_up(TermId::from_index(other.terms().len() - 1));
        other.facts_of(state, terms, &mut facts);
        let mut adopted = self.game.state_of(&facts);
        paths::append_path(&mut adopted, other.split(state).1, None);
        adopted
    }

    /// The facts of the first state as text, in the order that the rulesheet gives them.
    pub fn initial_facts(&mut self) -> Vec<String> {
        self.initial_ids().into_iter().map(|fact| self.terms_with(fact).text(fact)).collect()
    }

    /// The first state, which the game's salt may vary.
    pub fn initial_state(&mut self) -> State {
        if self.game.salt() == 0 {
            return self.game.initial_state();
        }
        let mut facts = self.initial_ids();
        canonicalise(&mut facts, self.interpreter().terms());
        self.game.state_of(&facts)
    }

    /// The first state of a game of its own, in which the built-in `random` may deal differently each time.
    pub fn varied_initial_state(&mut self) -> State {
        self.salt = self.salt_for_effects();
        let state = self.initial_state();
        self.salt = self.game.salt();
        state
    }

    /// Goes on with other values for the built-in `random`.
    pub(crate) fn set_salt(&mut self, salt: u64) {
        self.game = self.game.salted(salt);
        self.salt = salt;
    }

    /// What the interpreter has done so far, in a measure that is the same on every machine.
    pub(crate) fn work(&self) -> u64 {
        self.interpreter.as_ref().map_or(0, |interpreter| interpreter.work())
    }

    /// A view in which all that this machine has met is readable.
    pub(crate) fn all_terms(&mut self) -> Terms {
        self.interpreter().terms().clone()
    }

    fn initial_ids(&mut self) -> Vec<TermId> {
        let salted = (self.game.salt() != 0).then(|| self.interpreter().initial().ok()).flatten();
        salted.unwrap_or_else(|| self.game.definition.initial.clone())
    }

    pub fn interrupted(&self) -> Diagnostic {
        self.game.rules().error("interrupted", Span::default(), "time ran out")
    }
}
