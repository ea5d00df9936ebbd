//! Makes and remembers a procedure for each shape of call.

use std::cell::Cell;

use anygame_rules::Diagnostic;
use rustc_hash::FxHashMap;

use super::{GameProcedures, IndexSpec, Order, Plans, Procedure, ProcedureId};
use crate::program::{Clause, GamePredicates, Goal, Literal, Pattern, PredicateId, Program, Var};
use crate::question::ByQuestion;
use crate::terms::Terms;

/// The most literals that planning may process. Real games need under a tenth of it.
const MAX_WORK: usize = 5_000_000;

pub(super) type Planned<T> = Result<T, Diagnostic>;

/// A call's arguments, with the inputs as its first variables, then the outputs, then variables
/// whose values the caller ignores.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub args: Vec<Pattern>,
    pub input_count: usize,
    pub output_count: usize,
    pub var_count: usize,
}

impl Shape {
    /// Whether the call only asks if there is any answer, and the clause needs another answer to that very question.
    fn is_settled_before(&self, clause: &Clause, predicate: PredicateId) -> bool {
        let is_plain =
            self.args.iter().all(|arg| matches!(arg, Pattern::Var(_))) && self.var_count == self.args.len();
        let is_input =
            |place: &usize| matches!(self.args[*place], Pattern::Var(var) if var < self.input_count);
        let asks_the_same = |literal: &Literal| {
            matches!(literal.goal, Goal::Call(callee) if callee == predicate)
                && !literal.negated
                && (0..self.args.len())
                    .filter(is_input)
                    .all(|place| literal.args[place] == clause.head[place])
        };
        self.output_count == 0 && is_plain && clause.body.iter().any(asks_the_same)
    }
}

/// A call's shape, and the caller's side of its inputs and outputs.
pub(super) struct Site {
    pub shape: Shape,
    pub inputs: Vec<Pattern>,
    pub outputs: Vec<Var>,
}

impl Site {
    /// Each largest part of `args` for which `is_input` holds becomes an input.
    pub fn new(
        args: &[Pattern],
        is_input: &impl Fn(&Pattern) -> bool,
        is_wanted: impl Fn(Var) -> bool,
    ) -> Self {
        fn split(
            arg: &Pattern,
            is_input: &impl Fn(&Pattern) -> bool,
            inputs: &mut Vec<Pattern>,
            open: &mut Vec<Var>,
        ) {
            match arg {
                _ if is_input(arg) => inputs.push(arg.clone()),
                Pattern::Var(var) if !open.contains(var) => open.push(*var),
                Pattern::Compound(_, args) => args.iter().for_each(|arg| split(arg, is_input, inputs, open)),
                _ => {}
            }
        }
        fn rename(
            arg: &Pattern,
            is_input: &impl Fn(&Pattern) -> bool,
            next: &mut usize,
            open: &impl Fn(Var) -> Var,
        ) -> Pattern {
            match arg {
                _ if is_input(arg) => Pattern::Var(std::mem::replace(next, *next + 1)),
                Pattern::Var(var) => Pattern::Var(open(*var)),
                Pattern::Ground(_) => arg.clone(),
                Pattern::Compound(functor, args) => Pattern::Compound(
                    *functor,
                    args.iter().map(|arg| rename(arg, is_input, next, open)).collect(),
                ),
            }
        }
        let mut inputs = Vec::new();
        let mut open = Vec::new();
        args.iter().for_each(|arg| split(arg, is_input, &mut inputs, &mut open));
        open.sort_by_key(|&var| !is_wanted(var));
        let outputs: Vec<_> = open.iter().copied().filter(|&var| is_wanted(var)).collect();
        let input_count = inputs.len();
        let mut next = 0;
        let number = |var| input_count + open.iter().take_while(|&&other| other != var).count();
        let args = args.iter().map(|arg| rename(arg, is_input, &mut next, &number)).collect();
        let shape =
            Shape { args, input_count, output_count: outputs.len(), var_count: input_count + open.len() };
        Self { shape, inputs, outputs }
    }
}

pub struct Planner<'a> {
    pub(super) program: &'a Program,
    pub(super) terms: &'a Terms,
    pub(super) order: Order,
    /// Whether a compact order may ask a fixed recursion in modes that it was not written for.
    pub reorders_recursions: bool,
    /// Whether it has held such a recursion back so far.
    pub has_held_back: Cell<bool>,
    pub(super) plans: Plans,
    pub(super) known_indexes: FxHashMap<IndexSpec, super::IndexId>,
    known: FxHashMap<(PredicateId, Shape), ProcedureId>,
    work: usize,
}

impl<'a> Planner<'a> {
    pub fn new(program: &'a Program, terms: &'a Terms, order: Order) -> Self {
        let order = if program.lists_answers() { Order::Written } else { order };
        Self {
            program,
            terms,
            order,
            reorders_recursions: false,
            has_held_back: Cell::new(false),
            plans: Plans::default(),
            known_indexes: FxHashMap::default(),
            known: FxHashMap::default(),
            work: 0,
        }
    }

    pub fn finish(mut self) -> Plans {
        for procedure in &mut self.plans.procedures {
            procedure.var_count =
                procedure.bodies.iter().map(|body| body.var_count).fold(procedure.input_count, usize::max);
        }
        self.plans
    }

    /// The procedure whose inputs are the first arguments, and whose outputs are the rest.
    pub fn entry(
        &mut self,
        predicate: PredicateId,
        input_count: usize,
        output_count: usize,
    ) -> Planned<ProcedureId> {
        let var_count = input_count + output_count;
        let args = (0..var_count).map(Pattern::Var).collect();
        self.procedure(predicate, Shape { args, input_count, output_count, var_count })
    }

    pub fn entries(&mut self, predicates: &[PredicateId], input_count: usize) -> Planned<Vec<ProcedureId>> {
        predicates.iter().map(|&predicate| self.entry(predicate, input_count, 1)).collect()
    }

    /// For the interpreter, one procedure that gives the answers of all.
    fn effects(&mut self, predicates: &[PredicateId]) -> Planned<Vec<ProcedureId>> {
        let mut procedures = self.entries(predicates, 0)?;
        if let (Order::Written, &[first, ref others @ ..]) = (self.order, &procedures[..]) {
            for other in others {
                let Procedure { bodies, reads, .. } = &mut self.plans.procedures[other.0];
                let bodies = std::mem::take(bodies);
                let reads = *reads;
                self.plans.procedures[first.0].bodies.extend(bodies);
                self.plans.procedures[first.0].reads.add(reads);
            }
            procedures.truncate(1);
        }
        Ok(procedures)
    }

    pub fn game(&mut self, game: &GamePredicates) -> Planned<GameProcedures> {
        Ok(GameProcedures {
            control: game.control.map(|control| self.entry(control, 0, 1)).transpose()?,
            legal: self.entry(game.legal, 1, 1)?,
            terminal: self.entry(game.terminal, 0, 0)?,
            goals: self.entries(&game.goals, 1)?,
            additions: self.effects(&game.effects.additions)?,
            deletions: self.effects(&game.effects.deletions)?,
            questions: self.questions(game.questions)?,
        })
    }

    pub fn questions(
        &mut self,
        predicates: ByQuestion<Option<PredicateId>>,
    ) -> Planned<ByQuestion<Option<ProcedureId>>> {
        let [shown, told, odds] = predicates.map(|each| each.map(|each| self.entry(each, 1, 1)).transpose());
        Ok([shown?, told?, odds?])
    }

    pub(super) fn procedure(&mut self, predicate: PredicateId, shape: Shape) -> Planned<ProcedureId> {
        let key = (predicate, shape);
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let id = ProcedureId(self.plans.procedures.len());
        let shape = key.1.clone();
        self.known.insert(key, id);
        let Shape { input_count, output_count, .. } = shape;
        let program = self.program;
        let bodies = Vec::new();
        let reads = program.traits[predicate.0].reads;
        self.plans.procedures.push(Procedure {
            predicate,
            input_count,
            output_count,
            var_count: input_count,
            bodies,
            reads,
        });
        let mut bodies = Vec::new();
        let is_needed =
            |clause: &&Clause| self.order == Order::Written || !shape.is_settled_before(clause, predicate);
        for clause in program.predicates[predicate.0].clauses.iter().filter(is_needed).collect::<Vec<_>>() {
            for moded in crate::deep(|| self.resolve_modes(clause, &shape))? {
                bodies.push(crate::deep(|| self.emit(moded, input_count, clause.span))?);
            }
        }
        self.plans.procedures[id.0].bodies = bodies;
        Ok(id)
    }

    pub(super) fn has_planned(&self, predicate: PredicateId, shape: &Shape) -> bool {
        self.known.contains_key(&(predicate, shape.clone()))
    }

    pub(super) fn spend(&mut self, work: usize, span: anygame_rules::Span) -> Planned<()> {
        self.work += work;
        if self.work > MAX_WORK {
            return Err(self.program.rules.error(
                "too-large",
                span,
                "this rule is called in too many different ways",
            ));
        }
        Ok(())
    }
}
