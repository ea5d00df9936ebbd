//! Runs one body of a rule.
//!
//! A body is a chain of joins over rows that carry conditions. Whenever a variable stops mattering
//! the rows that then agree are merged, so a huge body costs no more than its widest part, and the
//! gates come out already factored.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Evaluator, Grounded, Inputs};
use crate::budget::Obstacle;
use crate::builtins::Builtin;
use crate::ground::conditions::{Algebra, Condition, Rows};
use crate::ground::signatures::Exclusion;
use crate::ground::symbolic::is_symbolic;
use crate::ground::usage::{BodyUsage, StepUsage, Takes};
use crate::logic::Lit;
use crate::plan::{Action, Body, Matcher, Procedure, Step};
use crate::program::{Aggregate, Pattern, Var};
use crate::tabling::Trouble;
use crate::terms::TermId;

/// Fewer alternatives than this are as cheap to list.
const MIN_CHOICES: usize = 16;
/// An adder takes about as long to build as this many rows to join.
const CALCULATION_WORK: usize = 20;

type Vars = SmallVec<[Var; 8]>;
/// Results, each with the condition under which it is one.
type Candidates = SmallVec<[(TermId, Lit); 1]>;

/// One step of a body, while it is joined to each row so far.
struct Join<'j> {
    step: &'j Step,
    usage: &'j StepUsage,
    is_binary: &'j [bool],
    trouble: &'j dyn Fn(Trouble) -> Obstacle,
    frame: &'j mut [TermId],
    /// The variables of `joined`.
    columns: &'j [Var],
    joined: Rows,
    /// The last answers that were made symbolic, and what became of them. Rows tend to ask the same.
    condensed: Option<[Rc<Rows>; 2]>,
    /// Whether a value was spelt out, after which rows may be alike.
    has_spelt: bool,
}

impl Join<'_> {
    fn push(&mut self, condition: Condition) {
        self.joined.push(self.columns.iter().map(|&var| self.frame[var]), condition);
    }
}

fn places(vars: &[Var], is_wanted: impl Fn(usize, Var) -> bool) -> Vars {
    (0..vars.len()).filter(|&place| is_wanted(place, vars[place])).collect()
}

impl Evaluator<'_> {
    pub(super) fn run(
        &mut self,
        procedure: &Procedure,
        body: &Body,
        usage: &BodyUsage,
        inputs: &[TermId],
        answers: &mut Rows,
    ) -> Grounded<()> {
        let program = self.program;
        let trouble = |trouble: Trouble| trouble.diagnose(program, procedure, body.span).into();
        let mut frame: SmallVec<[TermId; 16]> = inputs.into();
        frame.resize(body.var_count, TermId::NIL);
        // A symbolic input is a column too, so that it stays what a step has spelt it out as.
        let symbolic_inputs: Vars = (0..inputs.len()).filter(|&var| is_symbolic(inputs[var])).collect();
        let mut columns = symbolic_inputs.clone();
        let mut rows = Rows::new(columns.len());
        rows.push(columns.iter().map(|&var| inputs[var]), Condition::ALWAYS);
        for (at, (step, step_usage)) in body.steps.iter().zip(&usage.steps).enumerate() {
            for column in places(&columns, |_, var| step_usage.set_vars.contains(&var)) {
                rows = self.values.as_sets(&rows, column);
            }
            let read_later = symbolic_inputs.iter().filter(|&&var| usage.input_ends[var] > at + 1);
            let live: Vars = read_later.chain(&step.live).copied().collect();
            let mut join = Join {
                step,
                usage: step_usage,
                is_binary: &usage.is_binary,
                trouble: &trouble,
                frame: &mut frame,
                columns: &live,
                joined: Rows::new(live.len()),
                condensed: None,
                has_spelt: false,
            };
            self.waiting_bytes += rows.bytes();
            for (values, condition) in rows.iter() {
                columns.iter().zip(values).for_each(|(&var, &value)| join.frame[var] = value);
                let before = join.joined.len();
                self.join_spelt(&mut join, condition)?;
                // Merging them takes as much again.
                self.spend(1 + join.joined.len() - before, 2 * join.joined.bytes())?;
            }
            self.waiting_bytes -= rows.bytes();
            rows = join.joined;
            self.values.algebra.shares_disjunctions =
                symbolic_inputs.iter().any(|&var| self.values.is_choice(inputs[var]));
            if rows.len() == 0 {
                return Ok(());
            } else if step.forgets || !symbolic_inputs.is_empty() || join.has_spelt {
                rows = rows.merged(&mut self.values.algebra);
            }
            let numbers = places(&live, |place, var| {
                usage.is_binary[var] && (step_usage.to_merge.contains(&var) || rows.has_symbolic(place))
            });
            if !numbers.is_empty() && rows.len() > 1 {
                rows = self.values.as_numbers(&rows, &numbers);
            }
            columns = live;
        }
        self.values.algebra.shares_disjunctions = false;
        let outputs = body.outputs.as_ref().ok_or_else(|| trouble(Trouble::Unbound))?;
        if !self.values.is_empty() {
            // Only a number that is a whole output stays symbolic.
            let kept = places(&columns, |_, var| {
                usage.is_binary[var]
                    && outputs
                        .iter()
                        .all(|output| *output == Pattern::Var(var) || output.all_vars(|other| other != var))
                    && (var >= inputs.len() || self.values.is_number(inputs[var]))
            });
            rows = self.values.spelt_out(rows, &kept)?;
        }
        for (values, condition) in rows.iter() {
            columns.iter().zip(values).for_each(|(&var, &value)| frame[var] = value);
            answers.push(self.build_all(outputs, &frame, &trouble)?, condition);
            self.spend(1, 2 * answers.bytes())?;
        }
        Ok(())
    }

    pub(super) fn spelt_out(&mut self, rows: Rc<Rows>, kept: &[usize]) -> Grounded<Rc<Rows>> {
        if self.values.is_empty()
            || !(0..rows.width()).any(|column| !kept.contains(&column) && rows.has_symbolic(column))
        {
            return Ok(rows);
        }
        let spelt = self.values.spelt_out(Rows::clone(&rows), kept)?;
        self.spend(spelt.len(), spelt.bytes())?;
        Ok(Rc::new(spelt))
    }

    /// Joins one row, once for each alternative of the symbolic values that the step cannot take.
    fn join_spelt(&mut self, join: &mut Join<'_>, so_far: Condition) -> Grounded<()> {
        match join.usage.reads.iter().find(|&&(var, takes)| !self.values.is_taken(join.frame[var], takes)) {
            Some(&(var, _)) => self.join_each(join, var, so_far),
            None => self.join(join, so_far),
        }
    }

    fn join_each(&mut self, join: &mut Join<'_>, var: Var, so_far: Condition) -> Grounded<()> {
        let value = join.frame[var];
        join.has_spelt = true;
        for &(term, when) in self.values.alternatives(value)?.iter().filter(|(_, when)| *when != Lit::FALSE) {
            join.frame[var] = term;
            let before = join.joined.len();
            // Its own condition is added afterwards, since most alternatives tend to give nothing.
            self.join_spelt(join, so_far)?;
            for condition in &mut join.joined.conditions[before..] {
                *condition = self.values.algebra.and(*condition, self.values.algebra.condition(when));
            }
            self.spend(1, 2 * join.joined.bytes())?;
        }
        join.frame[var] = value;
        Ok(())
    }

    /// Adds the solutions of the step that extend one row.
    fn join(&mut self, join: &mut Join<'_>, so_far: Condition) -> Grounded<()> {
        let always = |value| (value, Lit::TRUE);
        let step = join.step;
        let (candidates, matcher): (Candidates, _) = match &step.action {
            Action::Lookup { index, key, outputs } => {
                let entry = self.look_up(*index, &key.iter().map(|&var| join.frame[var]).collect::<Inputs>());
                let found = Rc::clone(&entry.answers);
                let exclusion = entry.exclusion;
                // While facts are still being found, a few may yet become many.
                let least = if self.values.algebra.graph.is_some() { MIN_CHOICES } else { 2 };
                let makes_choices =
                    (join.usage.makes_choices && exclusion == Exclusion::JustOne && found.len() >= least)
                        || (join.usage.is_one_of_many && exclusion != Exclusion::None && found.len() > 2);
                let found = self.condensed(join, found, outputs, makes_choices)?;
                self.join_answers(join, &found, outputs, so_far);
                return Ok(());
            }
            // While it only looks for what may happen, such a costly test is taken to go either way.
            Action::Call { .. }
                if step.negated && self.values.algebra.graph.is_none() && self.passes_choice(join) =>
            {
                join.push(self.values.algebra.and(so_far, Algebra::maybe()));
                return Ok(());
            }
            Action::Call { procedure, inputs, outputs } => {
                let found = self.call_from(*procedure, inputs, join.frame, step.negated, &join.trouble)?;
                let found = self.condensed(join, found, outputs, false)?;
                self.join_answers(join, &found, outputs, so_far);
                return Ok(());
            }
            Action::Match { value, against } => {
                ([always(value.build(join.frame, &mut self.values.terms))].into(), Some(against))
            }
            Action::Builtin { builtin, .. } if builtin.is_volatile() => {
                return Err(Obstacle::Unsupported("`random` or `timestamp`"));
            }
            Action::Builtin { builtin, inputs: patterns, result } => {
                let inputs = self.build_all(patterns, join.frame, &join.trouble)?;
                let symbolic = inputs.iter().position(|&input| is_symbolic(input));
                let answer = match (builtin, symbolic.map(|place| &patterns[place])) {
                    (Builtin::HasType, Some(_)) => Some(always(self.values.terms.symbol("symbol"))),
                    (Builtin::Arithmetic(operation), Some(Pattern::Var(var))) => {
                        let Some(answer) = self.values.calculate(*operation, &inputs) else {
                            return self.join_each(join, *var, so_far);
                        };
                        self.spend(CALCULATION_WORK, 0)?;
                        Some(answer)
                    }
                    _ => builtin.apply(&mut self.values.terms, &inputs).map(always),
                };
                (answer.into_iter().collect(), result.as_ref())
            }
            Action::Member { list, element } => {
                let list = list.build(join.frame, &mut self.values.terms);
                (self.values.terms.list(list).into_iter().flatten().map(always).collect(), Some(element))
            }
            Action::Aggregate { kind, procedure, inputs, result } => {
                let found = self.call_from(*procedure, inputs, join.frame, true, &join.trouble)?;
                let found = self.spelt_out(found, &[])?;
                let value = self.aggregate(*kind, &found)?;
                match result {
                    Matcher::Bind(var) if is_symbolic(value) && !join.is_binary[*var] => {
                        (self.values.alternatives(value)?[..].into(), Some(result))
                    }
                    _ => ([always(value)].into(), Some(result)),
                }
            }
        };
        let mut holds = so_far;
        for (value, when) in candidates {
            let fits = matcher.map_or(Ok(Lit::TRUE), |matcher| self.fits(matcher, value, join.frame))?;
            let algebra = &mut self.values.algebra;
            let condition = algebra.and(Condition::on_state(when), Condition::on_state(fits));
            if step.negated {
                let fails = algebra.not(condition);
                holds = algebra.and(holds, fails);
            } else {
                join.push(algebra.and(so_far, condition));
            }
        }
        if step.negated {
            join.push(holds);
        }
        Ok(())
    }

    fn passes_choice(&self, join: &Join<'_>) -> bool {
        join.usage
            .reads
            .iter()
            .any(|&(var, takes)| takes == Takes::Choice && self.values.is_choice(join.frame[var]))
    }

    /// When `value` matches.
    fn fits(&mut self, matcher: &Matcher, value: TermId, frame: &mut [TermId]) -> Grounded<Lit> {
        match matcher {
            Matcher::Equal(term) => self.values.equality(*term, value),
            Matcher::Check(var) => self.values.equality(frame[*var], value),
            Matcher::Compound(..) if is_symbolic(value) => Ok(Lit::FALSE),
            _ => Ok(Lit::constant(matcher.matches(value, frame, &self.values.terms))),
        }
    }

    /// The answers of a call or look-up, as symbolic as this body wants them.
    fn condensed(
        &mut self,
        join: &mut Join<'_>,
        found: Rc<Rows>,
        outputs: &[Var],
        makes_choices: bool,
    ) -> Grounded<Rc<Rows>> {
        // Handing on the move as a choice makes one loop serve all moves.
        let feeds_loop = found.len() > 1 && join.usage.handed_to.iter().any(|id| self.leads_to_cycle[id.0]);
        if self.values.is_empty() && join.usage.to_merge.is_empty() && !makes_choices && !feeds_loop {
            return Ok(found);
        } else if let Some([plain, condensed]) = &join.condensed
            && Rc::ptr_eq(plain, &found)
        {
            return Ok(Rc::clone(condensed));
        }
        let to_merge = places(outputs, |_, var| join.usage.to_merge.contains(&var));
        let mut condensed =
            self.spelt_out(Rc::clone(&found), &places(outputs, |_, var| join.is_binary[var]))?;
        if makes_choices || (feeds_loop && self.values.are_by_move(&condensed)) {
            condensed = Rc::new(self.values.as_choices(&condensed));
        } else if !to_merge.is_empty() && condensed.len() > 1 {
            self.spend(condensed.len(), 0)?;
            condensed = Rc::new(self.values.as_numbers(&condensed, &to_merge));
        }
        join.condensed = Some([found, Rc::clone(&condensed)]);
        Ok(condensed)
    }

    fn join_answers(&mut self, join: &mut Join<'_>, found: &Rows, outputs: &[Var], so_far: Condition) {
        let algebra = &mut self.values.algebra;
        if join.step.negated {
            let fails = algebra.not(found.conditions.first().copied().unwrap_or(Condition::NEVER));
            return join.push(algebra.and(so_far, fails));
        }
        for (values, condition) in found.iter() {
            outputs.iter().zip(values).for_each(|(&var, &value)| join.frame[var] = value);
            join.push(algebra.and(so_far, condition));
        }
    }

    fn aggregate(&mut self, kind: Aggregate, found: &Rows) -> Grounded<TermId> {
        self.work += found.len();
        match kind {
            Aggregate::Count => {
                let count = self.values.algebra.count(&found.conditions);
                Ok(self.values.of_number(count))
            }
            Aggregate::List if found.conditions.iter().all(|&condition| condition == Condition::ALWAYS) => {
                let elements: Vec<_> = found.iter().map(|(values, _)| values[0]).collect();
                Ok(self.values.terms.of_list(&elements))
            }
            Aggregate::List => Err(Obstacle::Unsupported("`setofall` over facts that change")),
        }
    }
}
