//! Runs procedures on all possible states at once.
//!
//! A body is a chain of joins over rows that carry conditions. Whenever a variable stops mattering
//! the rows that then agree are merged, so a huge body costs no more than its widest part, and the
//! gates come out already factored.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::conditions::{Algebra, Condition, Rows};
use crate::budget::{Meter, NoCircuit};
use crate::facts::Facts;
use crate::logic::{Graph, Lit};
use crate::plan::{Action, Body, IndexId, Plans, Procedure, ProcedureId, Step};
use crate::program::{Aggregate, Pattern, Program, Reads, RelationId};
use crate::tabling::{MAX_CALL_DEPTH, MAX_TERM_SIZE, OpenCalls, PassOutcome, Status, Trouble};
use crate::terms::{TermId, Terms, Tuples};

const WORK_BETWEEN_CHECKS: usize = 1 << 14;
const BYTES_PER_TERM: usize = 120;

pub type Grounded<T> = Result<T, NoCircuit>;
type Inputs = SmallVec<[TermId; 8]>;

#[derive(Default)]
struct Entry {
    status: Status,
    answers: Rc<Rows>,
    is_recursive: bool,
}

/// The answers of a procedure or an index, by its inputs.
struct ConditionalAnswerTable {
    inputs: Tuples,
    entries: Vec<Entry>,
    reads: Reads,
    bytes: usize,
}

impl ConditionalAnswerTable {
    fn new(width: usize, reads: Reads) -> Self {
        Self { inputs: Tuples::new(width), entries: Vec::new(), reads, bytes: 0 }
    }

    fn number(&mut self, inputs: &[TermId]) -> usize {
        let (number, _) = self.inputs.insert(inputs);
        self.entries.resize_with(self.inputs.len(), Entry::default);
        number
    }

    fn store(&mut self, number: usize, answers: Rows) {
        self.bytes += 64 + answers.bytes();
        self.entries[number].answers = Rc::new(answers);
    }
}

pub struct Evaluator<'a> {
    program: &'a Program,
    plans: &'a Plans,
    meter: &'a Meter<'a>,
    pub terms: Terms,
    pub algebra: Algebra,
    facts: Facts,
    /// The conditions of facts and moves, once gates are being built.
    leaves: FxHashMap<TermId, Condition>,
    /// Those of the procedures, then those of the indexes.
    tables: Vec<ConditionalAnswerTable>,
    changed: Reads,
    open: OpenCalls,
    /// Bytes in the rows of the joins that wait for a call.
    waiting_bytes: usize,
    work: usize,
    next_check: usize,
    work_limit: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, plans: &'a Plans, terms: Terms, meter: &'a Meter<'a>) -> Self {
        let procedures = plans
            .procedures
            .iter()
            .map(|procedure| ConditionalAnswerTable::new(procedure.input_count, procedure.reads));
        let indexes = plans.indexes.iter().map(|spec| {
            ConditionalAnswerTable::new(spec.key_count, Reads::of(spec.relation, &program.relations))
        });
        Self {
            program,
            plans,
            meter,
            terms,
            algebra: Algebra { graph: None },
            facts: Facts::new(program, plans),
            leaves: FxHashMap::default(),
            tables: procedures.chain(indexes).collect(),
            changed: Reads::default(),
            open: OpenCalls::default(),
            waiting_bytes: 0,
            work: 0,
            next_check: 0,
            work_limit: usize::MAX,
        }
    }

    pub fn allow_fact(&mut self, fact: TermId) {
        let relation = self.facts.add_fact(fact, self.program, &self.terms);
        self.changed.add(
            relation.map_or(Reads::UNNAMED_STATE, |relation| Reads::of(relation, &self.program.relations)),
        );
    }

    pub fn allow_move(&mut self, seat: TermId, action: TermId) {
        let does = self.does(seat, action);
        self.facts.add_move(does, self.program, &self.terms);
        self.changed.add(Reads::of(RelationId::MOVES, &self.program.relations));
    }

    pub fn does(&mut self, seat: TermId, action: TermId) -> TermId {
        self.terms.compound(self.program.does, &[seat, action])
    }

    /// From now on conditions are gates over `leaves`, which covers every allowed fact and move.
    pub fn start_building(&mut self, graph: Graph, leaves: Vec<(TermId, Lit)>) {
        self.algebra.graph = Some(graph);
        self.leaves = leaves.into_iter().map(|(term, lit)| (term, self.algebra.condition(lit))).collect();
        self.changed = Reads::EVERYTHING;
    }

    /// Makes questions fail once they have taken this many more rows.
    pub fn limit_work(&mut self, rows: usize) {
        self.work_limit = self.work + rows;
    }

    pub fn ask(&mut self, procedure: ProcedureId, inputs: &[TermId]) -> Grounded<Rc<Rows>> {
        let changed = std::mem::take(&mut self.changed);
        if !changed.is_static() {
            for table in self.tables.iter_mut().filter(|table| table.reads.overlaps(changed)) {
                *table = ConditionalAnswerTable::new(table.inputs.width(), table.reads);
            }
        }
        Ok(self.call(procedure, inputs)?.0)
    }

    /// The answers, and whether they are complete.
    fn call(&mut self, id: ProcedureId, inputs: &[TermId]) -> Grounded<(Rc<Rows>, bool)> {
        let number = self.tables[id.0].number(inputs);
        match self.tables[id.0].entries[number].status {
            Status::Complete => {}
            Status::Open(place) => self.open.read(place),
            Status::Stale => crate::deep(|| self.evaluate(id, number, inputs))?,
        }
        let entry = &self.tables[id.0].entries[number];
        Ok((Rc::clone(&entry.answers), entry.status == Status::Complete))
    }

    fn evaluate(&mut self, id: ProcedureId, number: usize, inputs: &[TermId]) -> Grounded<()> {
        let procedure = &self.plans.procedures[id.0];
        loop {
            let pass = self.open.begin((id.0, number));
            self.tables[id.0].entries[number].status = Status::Open(pass.place as u32);
            let mut answers = Rows::new(procedure.output_count);
            for body in &procedure.bodies {
                self.run(procedure, body, inputs, &mut answers)?;
            }
            let mut answers = answers.merged(&mut self.algebra);
            let entry = &mut self.tables[id.0].entries[number];
            entry.is_recursive |= self.open.is_in_cycle();
            let known = Rc::clone(&entry.answers);
            if entry.is_recursive {
                answers = self.as_recursive(procedure, &known, &answers);
            }
            let grew = answers.len() > known.len();
            if grew {
                self.tables[id.0].store(number, answers);
            }
            let set =
                |(table, number): (usize, usize), status| self.tables[table].entries[number].status = status;
            if !matches!(self.open.end(&pass, grew, false, set), PassOutcome::Repeat) {
                return Ok(());
            }
        }
    }

    /// In a cycle an answer's condition is a node that stays the same from pass to pass, while its
    /// meaning is that of the latest pass. So the passes need only go on while answers are new.
    fn as_recursive(&mut self, procedure: &Procedure, known: &Rows, found: &Rows) -> Rows {
        let mut answers = Rows::new(procedure.output_count);
        let mut places = Tuples::new(procedure.output_count);
        for (values, condition) in known.iter() {
            places.insert(values);
            answers.push(values.iter().copied(), condition);
        }
        for (values, condition) in found.iter() {
            let meaning = self.algebra.lit(condition);
            let (place, is_new) = places.insert(values);
            match &mut self.algebra.graph {
                Some(graph) if !procedure.reads.is_static() => {
                    if is_new {
                        answers.push(values.iter().copied(), Condition::on_state(graph.recursive()));
                    }
                    let node = graph.and(answers.conditions[place].parts());
                    graph.define(node, meaning);
                }
                _ if !is_new => {}
                _ if procedure.reads.is_static() => answers.push(values.iter().copied(), Condition::ALWAYS),
                _ => answers.push(values.iter().copied(), Algebra::maybe()),
            }
        }
        answers
    }

    fn run(
        &mut self,
        procedure: &Procedure,
        body: &Body,
        inputs: &[TermId],
        answers: &mut Rows,
    ) -> Grounded<()> {
        let trouble =
            |trouble: Trouble| NoCircuit::Rules(trouble.diagnose(self.program, procedure, body.span));
        let mut frame: SmallVec<[TermId; 16]> = inputs.into();
        frame.resize(body.var_count, TermId::NIL);
        let mut rows = Rows::new(0);
        rows.push([], Condition::ALWAYS);
        let mut columns: &[usize] = &[];
        for step in &body.steps {
            let mut joined = Rows::new(step.live.len());
            self.waiting_bytes += rows.bytes();
            for (values, condition) in rows.iter() {
                columns.iter().zip(values).for_each(|(&var, &value)| frame[var] = value);
                let before = joined.len();
                self.join(step, &mut frame, condition, &mut joined, &trouble)?;
                // Merging them takes as much again.
                self.spend(1 + joined.len() - before, 2 * joined.bytes())?;
            }
            self.waiting_bytes -= rows.bytes();
            if joined.len() == 0 {
                return Ok(());
            }
            rows = if step.forgets { joined.merged(&mut self.algebra) } else { joined };
            columns = &step.live;
        }
        let outputs = body.outputs.as_ref().ok_or_else(|| trouble(Trouble::Unbound))?;
        for (values, condition) in rows.iter() {
            columns.iter().zip(values).for_each(|(&var, &value)| frame[var] = value);
            answers.push(self.build_all(outputs, &frame, &trouble)?, condition);
            self.spend(1, 2 * answers.bytes())?;
        }
        Ok(())
    }

    /// Adds the solutions of `step` that extend one row to `joined`.
    fn join(
        &mut self,
        step: &Step,
        frame: &mut [TermId],
        so_far: Condition,
        joined: &mut Rows,
        trouble: &impl Fn(Trouble) -> NoCircuit,
    ) -> Grounded<()> {
        let always = |value| (value, Condition::ALWAYS);
        let (candidates, matcher): (SmallVec<[_; 1]>, _) = match &step.action {
            Action::Lookup { index, key, outputs } => {
                let found = self.look_up(*index, &key.iter().map(|&var| frame[var]).collect::<Inputs>());
                self.join_answers(step, &found, outputs, frame, so_far, joined);
                return Ok(());
            }
            Action::Call { procedure, inputs, outputs } => {
                let found = self.call_from(*procedure, inputs, frame, step.negated, trouble)?;
                self.join_answers(step, &found, outputs, frame, so_far, joined);
                return Ok(());
            }
            Action::Match { value, against } => {
                ([always(value.build(frame, &mut self.terms))].into(), Some(against))
            }
            Action::Builtin { builtin, .. } if builtin.is_volatile() => {
                return Err(NoCircuit::Unsupported("`random` or `timestamp`"));
            }
            Action::Builtin { builtin, inputs, result } => {
                let inputs = self.build_all(inputs, frame, trouble)?;
                (builtin.apply(&mut self.terms, &inputs).map(always).into_iter().collect(), result.as_ref())
            }
            Action::Member { list, element } => {
                let list = list.build(frame, &mut self.terms);
                (self.terms.list(list).into_iter().flatten().map(always).collect(), Some(element))
            }
            Action::Aggregate { kind, procedure, inputs, result } => {
                let found = self.call_from(*procedure, inputs, frame, true, trouble)?;
                (self.aggregate(*kind, &found)?.into(), Some(result))
            }
        };
        let mut holds = so_far;
        for (value, condition) in candidates {
            if matcher.is_some_and(|matcher| !matcher.matches(value, frame, &self.terms)) {
            } else if step.negated {
                let fails = self.algebra.not(condition);
                holds = self.algebra.and(holds, fails);
            } else {
                joined.push(step.live.iter().map(|&var| frame[var]), self.algebra.and(so_far, condition));
            }
        }
        if step.negated {
            joined.push(step.live.iter().map(|&var| frame[var]), holds);
        }
        Ok(())
    }

    fn join_answers(
        &mut self,
        step: &Step,
        found: &Rows,
        outputs: &[usize],
        frame: &mut [TermId],
        so_far: Condition,
        joined: &mut Rows,
    ) {
        if step.negated {
            let fails = self.algebra.not(found.conditions.first().copied().unwrap_or(Condition::NEVER));
            return joined.push(step.live.iter().map(|&var| frame[var]), self.algebra.and(so_far, fails));
        }
        for (values, condition) in found.iter() {
            outputs.iter().zip(values).for_each(|(&var, &value)| frame[var] = value);
            joined.push(step.live.iter().map(|&var| frame[var]), self.algebra.and(so_far, condition));
        }
    }

    fn call_from(
        &mut self,
        id: ProcedureId,
        inputs: &[Pattern],
        frame: &[TermId],
        needs_all: bool,
        trouble: &impl Fn(Trouble) -> NoCircuit,
    ) -> Grounded<Rc<Rows>> {
        if self.open.len() >= MAX_CALL_DEPTH {
            return Err(trouble(Trouble::TooDeep));
        }
        let inputs = self.build_all(inputs, frame, trouble)?;
        match self.call(id, &inputs)? {
            (_, false) if needs_all => Err(trouble(Trouble::NegativeCycle)),
            (answers, _) => Ok(answers),
        }
    }

    fn look_up(&mut self, index: IndexId, key: &[TermId]) -> Rc<Rows> {
        let spec = &self.plans.indexes[index.0];
        let table = &mut self.tables[self.plans.procedures.len() + index.0];
        let number = table.number(key);
        if table.entries[number].status != Status::Complete {
            let mut rows = Rows::new(spec.output_count);
            let first = self.facts.first(index, spec, key, self.program, &self.terms);
            for row in std::iter::successors(first, |&row| self.facts.next(index, row)) {
                let condition = match table.reads.is_static() {
                    true => Condition::ALWAYS,
                    false => {
                        self.leaves.get(&self.facts.fact(index, row)).copied().unwrap_or(Algebra::maybe())
                    }
                };
                rows.push(self.facts.outputs(index, row, spec.output_count).iter().copied(), condition);
            }
            table.store(number, rows.merged(&mut self.algebra));
            table.entries[number].status = Status::Complete;
        }
        Rc::clone(&table.entries[number].answers)
    }

    fn aggregate(&mut self, kind: Aggregate, found: &Rows) -> Grounded<Vec<(TermId, Condition)>> {
        self.work += found.len();
        match kind {
            Aggregate::Count => {
                let counts = self.algebra.counts(&found.conditions).into_iter();
                Ok(counts
                    .filter_map(|(count, when)| Some((self.terms.of_number(count as f64)?, when)))
                    .collect())
            }
            Aggregate::List if found.conditions.iter().all(|&condition| condition == Condition::ALWAYS) => {
                let elements: Vec<_> = found.iter().map(|(values, _)| values[0]).collect();
                Ok(vec![(self.terms.of_list(&elements), Condition::ALWAYS)])
            }
            Aggregate::List => Err(NoCircuit::Unsupported("`setofall` over facts that change")),
        }
    }

    fn build_all(
        &mut self,
        patterns: &[Pattern],
        frame: &[TermId],
        trouble: &impl Fn(Trouble) -> NoCircuit,
    ) -> Grounded<Inputs> {
        let built: Inputs = patterns.iter().map(|pattern| pattern.build(frame, &mut self.terms)).collect();
        match built.iter().any(|&term| self.terms.size(term) > MAX_TERM_SIZE) {
            true => Err(trouble(Trouble::TermTooLarge)),
            false => Ok(built),
        }
    }

    #[inline]
    fn spend(&mut self, rows: usize, bytes_in_hand: usize) -> Grounded<()> {
        self.work += rows;
        if self.work < self.next_check {
            return Ok(());
        }
        self.next_check = self.work + WORK_BETWEEN_CHECKS;
        if self.work > self.work_limit {
            return Err(NoCircuit::TooLarge("ground rules"));
        }
        let tables: usize = self.tables.iter().map(|table| table.bytes).sum();
        let gates = self.algebra.graph.as_ref().map_or(0, Graph::bytes);
        self.meter
            .check(tables + gates + self.terms.len() * BYTES_PER_TERM + self.waiting_bytes + bytes_in_hand)
    }
}
