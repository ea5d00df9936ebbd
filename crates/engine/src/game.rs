//! A loaded game.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_rules::{Diagnostic, Rules, Span};
use smallvec::SmallVec;

use crate::background::Grounding;
use crate::budget::{Budget, Meter, NoCircuit};
use crate::circuit::Circuit;
use crate::costs::RuleCost;
use crate::disk_cache::Entry;
use crate::interpreter::{Definition, canonicalise};
use crate::kernel::{Fallback, Kernel};
use crate::machine::{Machine, append_path};
use crate::question::Question;
use crate::repetition::{PATH_MARK, occurrences};
use crate::terms::{TermId, Terms};

/// A game that compiles quicker than this is not worth a file.
const MIN_CACHED_TIME: Duration = Duration::from_millis(50);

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
// canonical order. So equal positions are equal words. With a repetition rule, the path follows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State(pub(crate) SmallVec<[u64; 4]>);

impl State {
    /// For keeping many states end to end.
    pub fn words(&self) -> &[u64] {
        &self.0
    }

    pub fn set_words(&mut self, words: &[u64]) {
        if self.0.len() != words.len() {
            self.0.resize(words.len(), 0);
        }
        self.0.copy_from_slice(words);
    }
}

/// How to build a circuit.
#[derive(Clone, Debug)]
pub struct CircuitOptions {
    pub kernel: Kernel,
    /// Off, the circuit is as the grounder made it. Tests compare the two.
    pub optimises: bool,
    pub budget: Budget,
    /// The folder in which compiled games are kept.
    pub cache: Option<PathBuf>,
}

impl Default for CircuitOptions {
    fn default() -> Self {
        Self { kernel: Kernel::best(), optimises: true, budget: Budget::default(), cache: None }
    }
}

impl CircuitOptions {
    /// With the cache that a data folder has.
    pub fn cached_in(data: &Path) -> Self {
        Self { cache: Some(data.join("circuits")), ..Self::default() }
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
    /// With loads and stores, for all 512 lanes. It is 0 on the portable kernel.
    pub instructions_per_step: usize,
    /// A step's size in a measure that is the same on every kernel, for choices that a seed must fix.
    pub size: usize,
    /// Whether the interpreter works out the goals.
    pub leaves_goals: bool,
    /// Likewise for the percepts.
    pub leaves_percepts: bool,
}

impl CircuitSummary {
    /// Whether it is large enough for an author to want to know why.
    fn is_dear(self) -> bool {
        self.size > 25_000
    }
}

/// A game that is ready to play. It never changes, is cheap to clone, and can be shared between
/// threads; each thread asks its questions of a [`Machine`].
#[derive(Clone)]
pub struct Game {
    pub(crate) definition: Arc<Definition>,
    pub(crate) circuit: Option<Arc<Circuit>>,
    pub(crate) grounding: Option<Arc<Grounding>>,
    pub(crate) setting: Setting,
}

/// What may differ between two matches with the same rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Setting {
    /// Varies the built-in `random`. With 0 it depends on the state alone.
    pub salt: u64,
    /// Whether an Epilog role named `random` takes a player like any other.
    pub seats_chance: bool,
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game").field("circuit", &self.circuit_summary()).finish_non_exhaustive()
    }
}

impl Game {
    /// Loads a game. It runs on a circuit if one can be built within the default budget, and otherwise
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

    fn bit_words(&self) -> usize {
        self.circuit.as_ref().map_or(0, |circuit| circuit.words)
    }

    /// The words of a state's position, and the keys of its path. The first state of a line of play has none.
    #[inline]
    pub(crate) fn split<'a>(&self, state: &'a State) -> (&'a [u64], &'a [u64]) {
        match state.0.split_last() {
            Some((&last, rest)) if rest.len() >= self.bit_words() && last & PATH_MARK != 0 => {
                rest.split_at(rest.len() - (last ^ PATH_MARK) as usize)
            }
            _ => (&state.0, &[]),
        }
    }

    /// Whether it has a repetition rule, so that its states remember how they were reached.
    pub fn has_paths(&self) -> bool {
        self.definition.repetition.is_some()
    }

    /// The state as if play began there.
    pub fn without_path(&self, state: &State) -> State {
        State(SmallVec::from_slice(self.split(state).0))
    }

    /// The words of a state without its path. On a circuit they begin with a bit for each of its facts.
    #[inline]
    pub fn position<'a>(&self, state: &'a State) -> &'a [u64] {
        self.split(state).0
    }

    /// Whether the move that led to a state is one that `repetition(forbidden)` bans.
    #[inline]
    pub fn is_banned(&self, state: &State) -> bool {
        self.definition.repetition.as_ref().is_some_and(|rule| rule.is_forbidden)
            && occurrences(self.split(state).1) > 1
    }

    /// Whether stepping one state costs much less than stepping a batch of them.
    pub fn steps_singly(&self) -> bool {
        self.circuit.as_ref().is_none_or(|circuit| circuit.phases.iter().all(|phase| phase.most_singly > 1))
    }

    /// The keys of the positions that led to a state, which are the same in every run.
    pub fn path<'a>(&self, state: &'a State) -> &'a [u64] {
        self.split(state).1
    }

    /// The state as if play had come to it by this path.
    pub fn with_path(&self, state: &State, path: &[u64]) -> State {
        let mut state = self.without_path(state);
        append_path(&mut state, if self.has_paths() { path } else { &[] }, None);
        state
    }

    /// How often the state's position has come up, if that ends the game.
    pub fn final_repeats(&self, state: &State) -> Option<usize> {
        let limit = self.definition.repetition.as_ref()?.ends_at?;
        Some(occurrences(self.split(state).1)).filter(|&count| count >= limit)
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
        let (bits, others) = self.split(state).0.split_at(self.bit_words());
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
        Ok(Self {
            definition: Arc::new(Definition::new(rules)?),
            circuit: None,
            grounding: None,
            setting: Setting::default(),
        })
    }

    /// The same game on a circuit. The two share roles and moves; [`Machine::adopt`] carries states.
    pub fn compiled(&self, options: &CircuitOptions) -> Result<Self, NoCircuit> {
        let entry = options.cache.as_ref().map(|folder| Entry::new(folder, &self.definition, options));
        let circuit = entry.as_ref().and_then(|entry| entry.load(&self.definition)).unwrap_or_else(|| {
            let began = Instant::now();
            let meter = Meter::start(&options.budget);
            let mut outcome = Circuit::new(&self.definition, options.kernel, options.optimises, &meter)
                .map_err(|obstacle| meter.explain(obstacle));
            entry.filter(|_| began.elapsed() >= MIN_CACHED_TIME).inspect(|entry| entry.save(&mut outcome));
            outcome
        })?;
        Ok(Self {
            definition: Arc::clone(&self.definition),
            circuit: Some(Arc::new(circuit)),
            grounding: None,
            setting: self.setting,
        })
    }

    /// The same game on the interpreter.
    #[must_use]
    pub fn without_circuit(&self) -> Self {
        Self {
            definition: Arc::clone(&self.definition),
            circuit: None,
            grounding: None,
            setting: self.setting,
        }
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

    /// Whether the referee plays this role at random.
    pub fn is_chance(&self, role: Role) -> bool {
        self.chance() == Some(role)
    }

    pub fn chance(&self) -> Option<Role> {
        self.definition.chance.filter(|_| !self.setting.seats_chance).map(Role)
    }

    /// This game with a player for the role `random`, if it may have one: in Epilog, without odds or secrets.
    /// Callers that give such a role a player rely on that.
    pub fn with_chance_seated(&self) -> Option<Self> {
        let setting = Setting { seats_chance: true, ..self.setting };
        (self.definition.is_epilog() && self.chance().is_some() && !self.is_hidden() && !self.has_odds())
            .then(|| Self { setting, ..self.clone() })
    }

    /// This game, which may be on another engine, as it is played in the match of `other`.
    #[must_use]
    pub fn set_like(&self, other: &Self) -> Self {
        Self { setting: other.setting, ..self.clone() }
    }

    /// Whether a role learns only what the rules tell it.
    pub fn is_hidden(&self) -> bool {
        self.definition.is_hidden
    }

    /// Whether chance's moves may differ in weight.
    pub fn has_odds(&self) -> bool {
        self.definition.answers(Question::Odds)
    }

    /// Where the rules first call the built-in `random`. If they do, no search proves anything.
    pub fn random_call(&self) -> Option<Span> {
        self.definition.random_call
    }

    /// This game with other values for the built-in `random`.
    #[must_use]
    pub fn salted(&self, salt: u64) -> Self {
        Self { setting: Setting { salt, ..self.setting }, ..self.clone() }
    }

    pub fn salt(&self) -> u64 {
        self.setting.salt
    }

    pub fn circuit_summary(&self) -> Option<CircuitSummary> {
        self.circuit.as_ref().map(|circuit| CircuitSummary {
            kernel: circuit.kernel,
            facts: circuit.facts.len(),
            phases: circuit.phases.len(),
            gates_per_step: circuit.gates_per_step(),
            instructions_per_step: circuit.instructions_per_step(),
            size: circuit.size,
            leaves_goals: circuit.leaves_goals,
            leaves_percepts: Question::ALL
                .into_iter()
                .any(|each| self.definition.answers(each) && !circuit.can_answer(each)),
        })
    }

    /// Why its circuit runs on the portable kernel, unless that was a choice.
    pub fn fallback(&self) -> Option<Fallback> {
        self.circuit.as_ref()?.fallback()
    }

    /// The rules that most of the circuit's gates come from.
    pub fn dearest_rules(&self) -> &[RuleCost] {
        self.circuit.as_ref().map_or(&[], |circuit| &circuit.dearest)
    }

    /// Says why the circuit is slow, if it is.
    pub fn cost_remark(&self) -> Option<String> {
        let summary = self.circuit_summary().filter(|summary| summary.is_dear() || summary.leaves_goals)?;
        let goals = if summary.leaves_goals { ", and leaves the goals to the interpreter" } else { "" };
        let rules = crate::costs::listed(self.dearest_rules());
        Some(format!(
            "its circuit has {} gates a step{goals}; the dearest rules are {rules}",
            summary.gates_per_step
        ))
    }

    /// A superset of the facts that can ever hold, if the grounder has proved one.
    pub fn possible_facts(&self) -> Option<Vec<String>> {
        let circuit = self.circuit.as_ref().filter(|circuit| circuit.within_bounds == circuit.facts.len())?;
        Some(circuit.facts.iter().map(|&fact| circuit.terms.text(fact)).collect())
    }

    /// Some facts that hold in every state, as sorted text.
    pub fn rigid_facts(&self) -> Vec<String> {
        let facts = crate::ground::rigid_facts(&self.definition).into_iter();
        let mut texts: Vec<_> = facts.map(|fact| self.definition.terms.text(fact)).collect();
        texts.sort();
        texts
    }

    /// A goal that the role cannot exceed. It is infinite if none is known.
    pub fn goal_ceiling(&self, role: Role) -> f64 {
        let by_circuit = self.circuit.as_ref().and_then(|circuit| circuit.ceiling(role.0));
        by_circuit.unwrap_or(f64::INFINITY).min(self.definition.goal_ceiling)
    }

    /// Calls `visit` with a small number for each fact of a state. They may differ from run to run.
    #[inline]
    pub fn for_each_fact_key(&self, state: &State, mut visit: impl FnMut(usize)) {
        let (bits, others) = self.split(state).0.split_at(self.bit_words());
        crate::for_each_bit(bits, 0..64 * bits.len(), &mut visit);
        others.iter().for_each(|&id| visit(64 * bits.len() + id as usize));
    }

    /// Whether the two are clones, or the same rules on the same kind of engine.
    pub fn is_same(&self, other: &Self) -> bool {
        self.has_same_rules(other)
            && self.circuit.is_some() == other.circuit.is_some()
            && self.setting == other.setting
    }

    pub fn engine_name(&self) -> &'static str {
        if self.circuit.is_some() { "circuit" } else { "interpreter" }
    }
}
