//! Grounding: turns a game's rules into Boolean logic over its possible facts and moves.

mod binary;
mod bounds;
mod conditions;
mod evaluator;
mod gates;
mod ledger;
mod rigid;
mod samples;
mod signatures;
mod symbolic;
mod universe;
mod usage;
mod visited;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use bounds::Bounds;
use evaluator::{Evaluator, Grounded};
use gates::Gates;
pub use rigid::rigid_facts;
use samples::Sample;
use signatures::Signatures;
use symbolic::Symbolics;
pub use universe::{Universe, natural_order};

use crate::budget::{Meter, Obstacle};
use crate::ground_logic::GroundLogic;
use crate::interpreter::{Definition, Interpreter};
use crate::logic::Logic;
use crate::plan::{GameProcedures, Order, Planner, Plans};
use crate::program::Program;
use crate::question::{PossibleAnswers, Question};
use crate::terms::{TermId, Terms};

/// In rows.
const SHORT_TRY: usize = 3_000_000;
const MAX_GATES: usize = 4_000_000;

pub struct GroundGame {
    pub universe: Universe,
    pub logic: Logic,
    pub ground_logic: Option<GroundLogic>,
    pub answers: PossibleAnswers,
    /// The facts that always hold, which the logic takes for granted.
    pub rigid: Vec<usize>,
    /// The true facts of each state of some random matches.
    pub samples: Vec<Vec<Vec<usize>>>,
    pub terms: Terms,
}

/// What all the attempts to ground a game start from.
struct Groundwork<'a> {
    definition: &'a Definition,
    program: &'a Program,
    meter: &'a Meter<'a>,
    samples: Vec<Sample>,
    /// Each fact of the samples, once.
    sampled: Vec<TermId>,
    rigid: Vec<TermId>,
    bounds: Bounds,
    terms: Terms,
}

/// One way to order the rules' conditions.
struct Plan {
    procedures: GameProcedures,
    plans: Plans,
    /// Whether it makes a fixed recursion wait for its place.
    holds_back: bool,
}

/// A fixed recursion may be vast if it is asked early, as a sum is, or may save a vast join, as geometry does.
/// Only trying tells which, so each way gets a short try before either gets the rest of the budget.
pub fn ground(definition: &Arc<Definition>, meter: &Meter<'_>) -> Grounded<GroundGame> {
    let rewritten = visited::without_visited_lists(definition.program(), &definition.terms);
    let groundwork = Groundwork::new(definition, rewritten.as_ref().unwrap_or(definition.program()), meter);
    let late = groundwork.plan(false)?;
    let Some(early) = late.holds_back.then(|| groundwork.plan(true).ok()).flatten() else {
        return groundwork.attempt(&late, usize::MAX);
    };
    let is_whole = |game: &Grounded<GroundGame>| game.as_ref().is_ok_and(|game| !game.logic.leaves_goals());
    if let Some(game) =
        [&late, &early].into_iter().map(|plan| groundwork.attempt(plan, SHORT_TRY)).find(is_whole)
    {
        return game;
    }
    let first = groundwork.attempt(&late, usize::MAX);
    if is_whole(&first) || first.as_ref().is_err_and(|obstacle| !matches!(obstacle, Obstacle::OutOfMemory(_)))
    {
        return first;
    }
    let dearest = meter.dearest.take();
    match groundwork.attempt(&early, usize::MAX) {
        Ok(second) if first.is_err() || !second.logic.leaves_goals() => Ok(second),
        // These say nothing of the game, so the cache must not take the first result for the best.
        Err(obstacle @ (Obstacle::Cancelled | Obstacle::OutOfTime(_))) => Err(obstacle),
        _ => {
            meter.dearest.replace(dearest);
            first
        }
    }
}

impl<'a> Groundwork<'a> {
    fn new(definition: &'a Arc<Definition>, program: &'a Program, meter: &'a Meter<'a>) -> Self {
        let mut interpreter = Interpreter::new(Arc::clone(definition), definition.terms.clone());
        interpreter.set_deadline(meter.deadline);
        let invents_symbols = program.invents_symbols();
        let declared =
            if invents_symbols { interpreter.declared_facts().unwrap_or_default() } else { Vec::new() };
        let samples = samples::sample(definition, &mut interpreter);
        let mut sampled: Vec<_> = samples.iter().flatten().flatten().copied().collect();
        let mut seen = rustc_hash::FxHashSet::default();
        sampled.retain(|&fact| seen.insert(fact));
        let terms = interpreter.terms().clone();
        let bounds = Bounds::new(
            &declared,
            &sampled,
            invents_symbols,
            samples.len() > 1,
            definition.terms.len(),
            &terms,
        );
        Self { definition, program, meter, samples, sampled, rigid: rigid_facts(definition), bounds, terms }
    }

    fn plan(&self, reorders_recursions: bool) -> Grounded<Plan> {
        let mut planner = Planner::new(self.program, &self.terms, Order::Compact);
        planner.reorders_recursions = reorders_recursions;
        let procedures = planner.game(&self.definition.predicates)?;
        let holds_back = planner.has_held_back.get();
        let plans = planner.finish();
        let mut on_state = [procedures.legal, procedures.terminal]
            .into_iter()
            .chain(procedures.goals.iter().copied())
            .chain(procedures.questions[Question::Odds as usize]);
        if on_state.any(|id| plans.procedures[id.0].reads.has_moves()) {
            return Err(Obstacle::Unsupported("`legal`, `terminal` or `goal` that depends on `does`"));
        }
        Ok(Plan { procedures, plans, holds_back })
    }

    fn attempt(&self, Plan { procedures, plans, .. }: &Plan, most_work: usize) -> Grounded<GroundGame> {
        let &Self { definition, program, meter, .. } = self;
        let usage = usage::analyse(program, plans);
        let values = Symbolics::new(self.terms.clone(), Signatures::new(&self.samples));
        let mut evaluator = Evaluator::new(program, plans, &usage, values, meter);
        evaluator.limit_work(most_work);
        evaluator.take_for_granted(&self.rigid);
        let built =
            universe::discover(&mut evaluator, procedures, &definition.seats, &self.sampled, &self.bounds)
                .and_then(|universe| {
                    Ok((Gates::new(&mut evaluator, definition, &universe).build(procedures)?, universe))
                });
        meter.dearest.replace(evaluator.dearest());
        let ((logic, answers), universe) = built?;
        meter.dearest.replace(evaluator.ledger.dearest_in_gates(&logic, &program.rules));
        let terms = evaluator.values.terms.clone();
        let counts = std::mem::take(&mut evaluator.values.algebra.counts);
        drop(evaluator);
        let ground_logic = GroundLogic::new(&logic, counts, &universe.moves);

        let numbers: FxHashMap<_, _> = universe.facts.iter().copied().zip(0..).collect();
        let logic = logic.with_tidy_loops();
        if logic.size() > MAX_GATES {
            return Err(Obstacle::TooLarge("gates"));
        }
        let numbered = |facts: &Vec<TermId>| -> Vec<_> { facts.iter().map(|fact| numbers[fact]).collect() };
        let samples = self.samples.iter().map(|states| states.iter().map(numbered).collect()).collect();
        let rigid = numbered(&self.rigid);
        Ok(GroundGame { universe, logic, ground_logic, answers, rigid, samples, terms })
    }
}
