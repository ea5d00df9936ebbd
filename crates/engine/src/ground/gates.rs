//! Asks the game's questions of all states at once, and wires the answers into outputs.

use rustc_hash::FxHashMap;

use super::evaluator::{Evaluator, Grounded};
use super::universe::Universe;
use crate::budget::Obstacle;
use crate::interpreter::{Definition, goal_value};
use crate::logic::{Answers, Graph, Lit, Logic, Outputs};
use crate::netlist::arithmetic::width;
use crate::odds::{MAX_WEIGHT, weight};
use crate::plan::{GameProcedures, ProcedureId};
use crate::question::{ByQuestion, PossibleAnswers, Question};
use crate::terms::TermId;

/// Goals or percepts that take more rows than this are left to the interpreter.
const MAX_OPTIONAL_WORK: usize = 10_000_000;
/// So are the percepts if there may be more than these.
const MAX_PERCEPTS: usize = 50_000;

/// A role's goals, and when each is its own.
type GoalCases = Vec<(f64, Lit)>;
/// Each answer to a question, with the role that gets it and when.
type Cases = Vec<((usize, TermId), Lit)>;

/// `None` if the interpreter can make up for what is in the way.
fn optional<T>(outcome: Grounded<T>) -> Grounded<Option<T>> {
    match outcome {
        Err(obstacle @ (Obstacle::OutOfTime(_) | Obstacle::Cancelled)) => Err(obstacle),
        other => Ok(other.ok()),
    }
}

pub struct Gates<'a, 'e> {
    evaluator: &'a mut Evaluator<'e>,
    definition: &'a Definition,
    universe: &'a Universe,
}

impl<'a, 'e> Gates<'a, 'e> {
    pub fn new(evaluator: &'a mut Evaluator<'e>, definition: &'a Definition, universe: &'a Universe) -> Self {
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

    /// Gives the logic, and the answers that its questions may have.
    pub fn build(mut self, procedures: &GameProcedures) -> Grounded<(Logic, PossibleAnswers)> {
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
        let mut cases = ByQuestion::<Cases>::default();
        let mut answers = ByQuestion::<Option<Answers>>::default();
        let mut weights = None;
        if let Some(seat) = definition.chance_seat().filter(|_| definition.answers(Question::Odds)) {
            let odds = self.cases(Question::Odds, procedures)?;
            weights = Some((seat, self.weights(&odds, &universe.moves[seat], &legal[seat], &mut escapes)));
            cases[Question::Odds as usize] = odds;
        }
        escapes.append(&mut self.evaluator.values.clashes);
        let escape = self.graph().or(escapes);
        answers[Question::Odds as usize] = weights.as_ref().map(|_| Answers { escape, given: Vec::new() });
        self.evaluator.limit_work(MAX_OPTIONAL_WORK);
        let goals = optional(self.goals(&procedures.goals))?;
        // An evaluator that has failed takes no more questions.
        let mut is_sound = goals.is_some();
        for question in [Question::Shown, Question::Told].into_iter().filter(|&each| definition.answers(each))
        {
            self.evaluator.limit_work(MAX_OPTIONAL_WORK);
            let found = if is_sound { optional(self.cases(question, procedures))? } else { None };
            is_sound = found.is_some();
            if let Some(found) = found.filter(|found| found.len() <= MAX_PERCEPTS) {
                let escapes = [&self.evaluator.values.clashes[..], &[escape]].concat();
                answers[question as usize] =
                    Some(Answers { escape: self.graph().or(escapes), given: Vec::new() });
                cases[question as usize] = found;
            }
        }
        for (answers, cases) in answers.iter_mut().zip(&cases) {
            answers.iter_mut().for_each(|answers| answers.given = cases.iter().map(|case| case.1).collect());
        }
        let (goals, goal_escape) =
            goals.unwrap_or_else(|| (vec![Vec::new(); definition.roles.len()], Lit::TRUE));
        let loops = std::mem::take(&mut self.evaluator.values.algebra.loops);
        let outputs = Outputs {
            terminal,
            escape,
            goal_escape,
            control,
            legal,
            goals,
            weights,
            answers,
            next,
            loops,
            ..Outputs::default()
        };
        let logic = Logic { graph: std::mem::replace(self.graph(), Graph::new(Vec::new())), outputs };
        Ok((logic, cases.map(|cases| cases.into_iter().map(|case| case.0).collect())))
    }

    fn cases(&mut self, question: Question, procedures: &GameProcedures) -> Grounded<Cases> {
        let Definition { roles, chance, .. } = self.definition;
        let mut cases = Vec::new();
        for role in (0..roles.len()).filter(|&role| question.is_put_to(Some(role) == *chance)) {
            let Some(procedure) = procedures.questions[question as usize] else { break };
            let mut terms: Vec<_> =
                self.answers(procedure, &[roles[role]])?.iter().map(|each| each.0).collect();
            crate::interpreter::canonicalise(&mut terms, &self.evaluator.values.terms);
            let lits = self.each(&terms, &[procedure], &[roles[role]])?;
            cases.extend(
                terms.into_iter().map(|term| (role, term)).zip(lits).filter(|case| case.1 != Lit::FALSE),
            );
        }
        Ok(cases)
    }

    /// The digits of each move's weight. Odds that make no sense escape, so that the interpreter reports them.
    fn weights(
        &mut self,
        odds: &Cases,
        moves: &[TermId],
        legal: &[Lit],
        escapes: &mut Vec<Lit>,
    ) -> Vec<Vec<Lit>> {
        let terms = &self.evaluator.values.terms;
        let mut by_move = FxHashMap::<TermId, Vec<(Option<u32>, Lit)>>::default();
        for &((_, pair), lit) in odds {
            by_move.entry(terms.args(pair)[0]).or_default().push((weight(terms.args(pair)[1], terms), lit));
        }
        let graph = self.graph();
        let mut possible = Vec::new();
        let mut weights = Vec::new();
        for (action, &is_legal) in moves.iter().zip(legal) {
            let mut cases = by_move.remove(action).unwrap_or_default();
            escapes.push(graph.several(cases.iter().map(|case| case.1)));
            escapes.extend(cases.iter().filter(|case| case.0.is_none()).map(|case| case.1));
            cases.push((Some(1), graph.and(cases.iter().map(|case| !case.1).chain([is_legal]))));
            let digit = |place: usize| {
                graph.or(cases.iter().filter(|case| case.0.unwrap_or(0) >> place & 1 == 1).map(|case| case.1))
            };
            let mut digits: Vec<_> = (0..width(MAX_WEIGHT as usize)).map(digit).collect();
            digits.truncate(digits.iter().rposition(|&digit| digit != Lit::FALSE).unwrap_or(0) + 1);
            possible.extend(digits.iter().copied());
            weights.push(digits);
        }
        if odds.iter().any(|&((_, pair), _)| {
            weight(self.evaluator.values.terms.args(pair)[1], &self.evaluator.values.terms) == Some(0)
        }) {
            let graph = self.graph();
            let (has_move, has_weight) = (graph.or(legal.iter().copied()), graph.or(possible));
            escapes.push(graph.and([has_move, !has_weight]));
        }
        weights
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
        unclear.extend(&self.evaluator.values.clashes);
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
