//! Grounding: turns a game's rules into Boolean logic over its possible facts and moves.

mod binary;
mod bounds;
mod conditions;
mod evaluator;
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
use samples::Sample;
use signatures::Signatures;
use symbolic::Symbolics;
pub use universe::Universe;

use crate::budget::{Meter, Obstacle};
use crate::interpreter::{Definition, Interpreter, goal_value};
use crate::logic::{Graph, Lit, Logic, Outputs};
use crate::plan::{GameProcedures, Order, Planner, Plans, ProcedureId};
use crate::program::Program;
use crate::terms::{TermId, Terms};

/// Goals that take more rows than this are left to the interpreter, at the end of each playout.
const MAX_GOAL_WORK: usize = 10_000_000;
/// In rows.
const SHORT_TRY: usize = 3_000_000;
const MAX_GATES: usize = 4_000_000;

/// A role's goals, and when each is its own.
type GoalCases = Vec<(f64, Lit)>;

pub struct GroundGame {
    pub universe: Universe,
    pub logic: Logic,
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
        Self {
            definition,
            program,
            meter,
            samples,
            sampled,
            rigid: rigid::rigid_facts(definition),
            bounds,
            terms,
        }
    }

    fn plan(&self, reorders_recursions: bool) -> Grounded<Plan> {
        let mut planner = Planner::new(self.program, &self.terms, Order::Compact);
        planner.reorders_recursions = reorders_recursions;
        let procedures = planner.game(&self.definition.predicates)?;
        let holds_back = planner.has_held_back.get();
        let plans = planner.finish();
        let mut on_state =
            [procedures.legal, procedures.terminal].into_iter().chain(procedures.goals.iter().copied());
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
        let (logic, universe) = built?;
        meter.dearest.replace(evaluator.ledger.dearest_in_gates(&logic, &program.rules));
        let terms = evaluator.values.terms.clone();
        drop(evaluator);

        let numbers: FxHashMap<_, _> = universe.facts.iter().copied().zip(0..).collect();
        let logic = logic.with_tidy_loops();
        if logic.size() > MAX_GATES {
            return Err(Obstacle::TooLarge("gates"));
        }
        let numbered = |facts: &Vec<TermId>| -> Vec<_> { facts.iter().map(|fact| numbers[fact]).collect() };
        let samples = self.samples.iter().map(|states| states.iter().map(numbered).collect()).collect();
        let rigid = numbered(&self.rigid);
        Ok(GroundGame { universe, logic, rigid, samples, terms })
    }
}

/// Asks the game's questions of all states at once, and wires the answers into outputs.
struct Gates<'a, 'e> {
    evaluator: &'a mut Evaluator<'e>,
    definition: &'a Definition,
    universe: &'a Universe,
}

impl<'a, 'e> Gates<'a, 'e> {
    fn new(evaluator: &'a mut Evaluator<'e>, definition: &'a Definition, universe: &'a Universe) -> Self {
        let mut graph = Graph::new(universe.moves.iter().map(Vec::len).collect());
        let mut leaves: Vec<_> =
            universe.facts.iter().zip(0..).map(|(&fact, number)| (fact, graph.fact(number))).collect();
        for (seat, moves) in universe.moves.iter().enumerate() {
            for (&action, number) in moves.iter().zip(0..) {
                leaves.push((
                    evaluator.does(definition.seats[seat], action),
                    graph.moves(seat as u32, vec![number]),
                ));
            }
        }
        evaluator.values.signatures.facts.clone_from(&universe.facts);
        evaluator.start_building(graph, leaves);
        Self { evaluator, definition, universe }
    }

    fn graph(&mut self) -> &mut Graph {
        self.evaluator.values.algebra.graph.as_mut().expect("building has started")
    }

    /// The answers of a procedure with at most one output.
    fn answers(&mut self, procedure: ProcedureId, inputs: &[TermId]) -> Grounded<Vec<(TermId, Lit)>> {
        let rows = self.evaluator.ask(procedure, inputs)?;
        let algebra = &mut self.evaluator.values.algebra;
        Ok(rows
            .iter()
            .map(|(values, when)| (values.first().copied().unwrap_or_default(), algebra.lit(when)))
            .collect())
    }

    /// For each of `wanted`, whether any of the procedures gives it.
    fn each(
        &mut self,
        wanted: &[TermId],
        procedures: &[ProcedureId],
        inputs: &[TermId],
    ) -> Grounded<Vec<Lit>> {
        let mut ways: FxHashMap<TermId, Vec<Lit>> = FxHashMap::default();
        for &procedure in procedures {
            self.answers(procedure, inputs)?
                .into_iter()
                .for_each(|(term, lit)| ways.entry(term).or_default().push(lit));
        }
        Ok(wanted.iter().map(|term| self.graph().or(ways.remove(term).unwrap_or_default())).collect())
    }

    fn build(mut self, procedures: &GameProcedures) -> Grounded<Logic> {
        let definition = self.definition;
        let universe = self.universe;
        let mut legal = Vec::new();
        for (&seat, moves) in definition.seats.iter().zip(&universe.moves) {
            legal.push(self.each(moves, &[procedures.legal], &[seat])?);
        }
        let terminal = self.answers(procedures.terminal, &[])?.first().map_or(Lit::FALSE, |&(_, lit)| lit);
        let beyond_bounds = universe.within_bounds..universe.facts.len();
        let mut escapes: Vec<_> = beyond_bounds.map(|fact| self.graph().fact(fact)).collect();
        let mut control = Vec::new();
        let mut next = self.each(&universe.facts, &procedures.additions, &[])?;
        if let Some(procedure) = procedures.control {
            control = self.each(&definition.roles, &[procedure], &[])?;
            // Which of several answers is the first is the interpreter's to say.
            let movers = self.answers(procedure, &[])?;
            escapes.push(self.graph().several(movers.into_iter().map(|(_, lit)| lit)));
            let deleted = self.each(&universe.facts, &procedures.deletions, &[])?;
            let graph = self.graph();
            for fact in 0..universe.within_bounds {
                let holds = graph.fact(fact);
                let stays = graph.and([holds, !deleted[fact]]);
                next[fact] = graph.or([next[fact], stays]);
            }
        }
        escapes.append(&mut self.evaluator.values.clashes);
        self.evaluator.limit_work(MAX_GOAL_WORK);
        let (goals, goal_escape) = match self.goals(&procedures.goals) {
            Err(obstacle) if !matches!(obstacle, Obstacle::OutOfTime(_) | Obstacle::Cancelled) => {
                (vec![Vec::new(); definition.roles.len()], Lit::TRUE)
            }
            other => other?,
        };
        let escape = self.graph().or(escapes);
        let loops = std::mem::take(&mut self.evaluator.values.algebra.loops);
        let outputs = Outputs {
            terminal,
            escape,
            goal_escape,
            control,
            legal,
            goals,
            next,
            loops,
            ..Outputs::default()
        };
        Ok(Logic { graph: std::mem::replace(self.graph(), Graph::new(Vec::new())), outputs })
    }

    fn goals(&mut self, cases: &[ProcedureId]) -> Grounded<(Vec<GoalCases>, Lit)> {
        let mut unclear = Vec::new();
        let mut goals = Vec::new();
        for &role in &self.definition.roles {
            // The first rank with an answer decides: Epilog ranks by rule, and KIF by value.
            let mut ranks = Vec::new();
            for &case in cases {
                let answers = self.answers(case, &[role])?.into_iter();
                ranks.push(
                    answers
                        .map(|(value, lit)| (goal_value(value, &self.evaluator.values.terms), lit))
                        .collect::<Vec<_>>(),
                );
            }
            if !self.definition.is_epilog() {
                ranks = by_value(ranks.concat(), self.graph()).into_iter().map(|only| vec![only]).collect();
            }
            let graph = self.graph();
            let mut undecided = Lit::TRUE;
            let mut values = Vec::new();
            for rank in ranks {
                let lits = || rank.iter().map(|&(_, lit)| lit);
                let several = graph.several(lits());
                unclear.push(graph.and([undecided, several]));
                values.extend(rank.iter().map(|&(value, lit)| (value, graph.and([undecided, lit]))));
                let any = graph.or(lits());
                undecided = graph.and([undecided, !any]);
            }
            values.retain(|&(value, _)| value != 0.0);
            goals.push(by_value(values, graph));
        }
        unclear.append(&mut self.evaluator.values.clashes);
        Ok((goals, self.graph().or(unclear)))
    }
}

/// Each value once, in rising order.
fn by_value(mut values: Vec<(f64, Lit)>, graph: &mut Graph) -> Vec<(f64, Lit)> {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    values
        .chunk_by(|a, b| a.0 == b.0)
        .map(|equal| (equal[0].0, graph.or(equal.iter().map(|each| each.1))))
        .collect()
}
