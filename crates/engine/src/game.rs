//! A loaded game.

use std::fmt;
use std::sync::Arc;

use anygame_rules::{Diagnostic, Rules};
use smallvec::SmallVec;

use crate::background::Grounding;
use crate::budget::{Budget, NoCircuit};
use crate::circuit::Circuit;
use crate::interpreter::{Definition, canonicalise};
use crate::kernel::Kernel;
use crate::machine::Machine;
use crate::terms::{TermId, Terms};

/// One of a game's roles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Role(pub(crate) usize);

impl Role {
    /// The role's place in [`Game::roles`], and so in a list of goals.
    pub fn index(self) -> usize {
        self.0
    }
}

/// A move, which has meaning only in the game that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move(pub(crate) TermId);

impl Move {
    /// A small number that no other move of the game has. It may differ from run to run.
    pub fn key(self) -> usize {
        self.0.index()
    }
}

/// A position, which has meaning only in the game that it came from.
//
// A bit for each fact of the circuit, if there is one, then the ids of any other facts, in
// canonical order. So equal positions are equal words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State(pub(crate) SmallVec<[u64; 4]>);

impl State {
    /// For keeping many states end to end.
    pub fn words(&self) -> &[u64] {
        &self.0
    }

    pub fn set_words(&mut self, words: &[u64]) {
        self.0.clear();
        self.0.extend_from_slice(words);
    }
}

/// How to build a circuit.
#[derive(Clone, Debug)]
pub struct CircuitOptions {
    pub kernel: Kernel,
    /// Off, the circuit is as the grounder made it. Tests compare the two.
    pub optimises: bool,
    pub budget: Budget,
}

impl Default for CircuitOptions {
    fn default() -> Self {
        Self { kernel: Kernel::best(), optimises: true, budget: Budget::default() }
    }
}

/// The size of a circuit.
#[derive(Clone, Copy, Debug)]
pub struct CircuitSummary {
    pub kernel: Kernel,
    pub facts: usize,
    /// The length of the cycle of turns that was proved, or 1.
    pub phases: usize,
    pub gates_per_step: usize,
    /// A step's size in a measure that is the same on every kernel, for choices that a seed must fix.
    pub size: usize,
    /// Whether the interpreter works out the goals.
    pub leaves_goals: bool,
}

/// A game that is ready to play. It never changes, is cheap to clone, and can be shared between
/// threads; each thread asks its questions of a [`Machine`].
#[derive(Clone)]
pub struct Game {
    pub(crate) definition: Arc<Definition>,
    pub(crate) circuit: Option<Arc<Circuit>>,
    pub(crate) grounding: Option<Arc<Grounding>>,
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game").field("circuit", &self.circuit_summary()).finish_non_exhaustive()
    }
}

impl Game {
    /// Loads a game. It runs on a circuit if one can be built within ten seconds, and otherwise
    /// on the interpreter, with the same results.
    pub fn new(rules: &Rules) -> Result<Self, Diagnostic> {
        let game = Self::interpreted(rules)?;
        Ok(game.compiled(&CircuitOptions::default()).unwrap_or(game))
    }

    /// The roles, in the order that the rulesheet gives them.
    pub fn roles(&self) -> impl ExactSizeIterator<Item = Role> + Clone + use<> {
        (0..self.definition.roles.len()).map(Role)
    }

    pub fn role_name(&self, role: Role) -> String {
        self.definition.terms.text(self.definition.roles[role.0])
    }

    pub fn initial_state(&self) -> State {
        let mut facts = self.definition.initial.clone();
        canonicalise(&mut facts, &self.definition.terms);
        self.state_of(&facts)
    }

    /// Scratch space for one thread.
    pub fn machine(&self) -> Machine {
        Machine::new(self.clone())
    }

    /// Whether the two have the same moves and roles: they are clones, or one was compiled from the other.
    pub fn has_same_rules(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.definition, &other.definition)
    }

    /// The state with these facts, which are in canonical order.
    pub(crate) fn state_of(&self, facts: &[TermId]) -> State {
        let Some(circuit) = &self.circuit else {
            return State(facts.iter().map(|fact| fact.index() as u64).collect());
        };
        let mut words = SmallVec::from_elem(0, circuit.words);
        for fact in facts {
            match circuit.bits.get(fact) {
                Some(bit) => words[bit / 64] |= 1 << (bit % 64),
                None => words.push(fact.index() as u64),
            }
        }
        State(words)
    }

    /// Replaces `facts` by those of `state`, in canonical order.
    pub(crate) fn facts_of(&self, state: &State, terms: &mut Terms, facts: &mut Vec<TermId>) {
        let (bits, others) = state.0.split_at(self.circuit.as_ref().map_or(0, |circuit| circuit.words));
        facts.clear();
        facts.extend(others.iter().map(|&id| TermId::from_index(id as usize)));
        facts.iter().max().into_iter().for_each(|&newest| terms.catch_up(newest));
        if let Some(circuit) = &self.circuit {
            crate::for_each_bit(bits, 0..circuit.facts.len(), |bit| facts.push(circuit.facts[bit]));
            canonicalise(facts, terms);
        }
    }

    pub(crate) fn terms(&self) -> &Terms {
        self.circuit.as_ref().map_or(&self.definition.terms, |circuit| &circuit.terms)
    }
}

impl Game {
    /// Loads a game without grounding it, which is quick.
    pub fn interpreted(rules: &Rules) -> Result<Self, Diagnostic> {
        Ok(Self { definition: Arc::new(Definition::new(rules)?), circuit: None, grounding: None })
    }

    /// The same game on a circuit. The two share roles and moves; [`Machine::adopt`] carries states.
    pub fn compiled(&self, options: &CircuitOptions) -> Result<Self, NoCircuit> {
        let circuit = Circuit::new(&self.definition, options.kernel, options.optimises, &options.budget)?;
        Ok(Self {
            definition: Arc::clone(&self.definition),
            circuit: Some(Arc::new(circuit)),
            grounding: None,
        })
    }

    /// The same game on the interpreter.
    #[must_use]
    pub fn without_circuit(&self) -> Self {
        Self { definition: Arc::clone(&self.definition), circuit: None, grounding: None }
    }

    pub fn rules(&self) -> &Rules {
        &self.definition.program().rules
    }

    /// How many moves make one step: 1 in Epilog, and one for each role in KIF.
    pub fn seat_count(&self) -> usize {
        self.definition.seats.len()
    }

    pub fn role_named(&self, name: &str) -> Option<Role> {
        self.roles().find(|&role| self.role_name(role) == name)
    }

    /// The roles that take a player: all but chance.
    pub fn player_roles(&self) -> Vec<Role> {
        self.roles().filter(|&role| !self.is_chance(role)).collect()
    }

    /// Whether the referee plays this role at random, as is the custom in KIF.
    pub fn is_chance(&self, role: Role) -> bool {
        !self.definition.is_epilog() && self.role_name(role) == "random"
    }

    pub fn circuit_summary(&self) -> Option<CircuitSummary> {
        self.circuit.as_ref().map(|circuit| CircuitSummary {
            kernel: circuit.kernel,
            facts: circuit.facts.len(),
            phases: circuit.phases.len(),
            gates_per_step: circuit.gates_per_step(),
            size: circuit.size,
            leaves_goals: circuit.leaves_goals,
        })
    }

    /// A superset of the facts that can ever hold, if the grounder has proved one.
    pub fn possible_facts(&self) -> Option<Vec<String>> {
        let circuit = self.circuit.as_ref().filter(|circuit| circuit.within_bounds == circuit.facts.len())?;
        Some(circuit.facts.iter().map(|&fact| circuit.terms.text(fact)).collect())
    }

    /// A goal that the role cannot exceed. It is infinite if none is known.
    pub fn goal_ceiling(&self, role: Role) -> f64 {
        let by_circuit = self.circuit.as_ref().and_then(|circuit| circuit.ceiling(role.0));
        by_circuit.unwrap_or(f64::INFINITY).min(self.definition.goal_ceiling)
    }

    /// Calls `visit` with a small number for each fact of a state. They may differ from run to run.
    #[inline]
    pub fn for_each_fact_key(&self, state: &State, mut visit: impl FnMut(usize)) {
        let (bits, others) = state.0.split_at(self.circuit.as_ref().map_or(0, |circuit| circuit.words));
        crate::for_each_bit(bits, 0..64 * bits.len(), &mut visit);
        others.iter().for_each(|&id| visit(64 * bits.len() + id as usize));
    }

    /// Whether the two are clones, or the same rules on the same kind of engine.
    pub fn is_same(&self, other: &Self) -> bool {
        self.has_same_rules(other) && self.circuit.is_some() == other.circuit.is_some()
    }

    pub fn engine_name(&self) -> &'static str {
        if self.circuit.is_some() { "circuit" } else { "interpreter" }
    }
}
