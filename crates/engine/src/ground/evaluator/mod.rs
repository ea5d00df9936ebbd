//! Runs procedures on all possible states at once, and keeps their answers in tables.

mod join;

use std::rc::Rc;

use anygame_rules::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::conditions::{Algebra, Condition, Rows};
use super::ledger::Ledger;
use super::signatures::Exclusion;
use super::symbolic::{Symbolics, is_symbolic};
use super::usage::BodyUsage;
use crate::budget::{Meter, Obstacle};
use crate::components::for_each_component;
use crate::costs::RuleCost;
use crate::facts::Facts;
use crate::logic::{Graph, Lit, Node};
use crate::plan::{IndexId, Plans, Procedure, ProcedureId};
use crate::program::{Pattern, Program, Reads, RelationId};
use crate::tabling::{MAX_CALL_DEPTH, MAX_TERM_SIZE, OpenCalls, PassOutcome, Status, Trouble};
use crate::terms::{TermId, Tuples};

const WORK_BETWEEN_CHECKS: usize = 1 << 14;
const BYTES_PER_TERM: usize = 120;

pub type Grounded<T> = Result<T, Obstacle>;
type Inputs = SmallVec<[TermId; 8]>;

#[derive(Default)]
struct Entry {
    status: Status,
    answers: Rc<Rows>,
    is_recursive: bool,
    /// For a look-up, that of its facts in the samples.
    exclusion: Exclusion,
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
    /// By procedure and body.
    usage: &'a [Vec<BodyUsage>],
    pub values: Symbolics,
    facts: Facts,
    /// The conditions of the facts that always hold and, once gates are being built, of all facts and moves.
    leaves: FxHashMap<TermId, Condition>,
    /// Those of the procedures, then those of the indexes.
    tables: Vec<ConditionalAnswerTable>,
    /// By procedure, whether its calls have come round in a circle and, once gates are being built, those below it.
    leads_to_cycle: Vec<bool>,
    changed: Reads,
    open: OpenCalls,
    /// Bytes in the rows of the joins that wait for a call.
    waiting_bytes: usize,
    work: usize,
    /// The part of it that the meter knows of.
    reported_work: usize,
    work_limit: usize,
    pub ledger: Ledger,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        program: &'a Program,
        plans: &'a Plans,
        usage: &'a [Vec<BodyUsage>],
        values: Symbolics,
        meter: &'a Meter<'a>,
    ) -> Self {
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
            usage,
            values,
            facts: Facts::new(program, plans),
            leaves: FxHashMap::default(),
            tables: procedures.chain(indexes).collect(),
            leads_to_cycle: vec![false; plans.procedures.len()],
            changed: Reads::default(),
            open: OpenCalls::default(),
            waiting_bytes: 0,
            work: 0,
            reported_work: 0,
            ledger: Ledger::default(),
            work_limit: usize::MAX,
        }
    }

    pub fn take_for_granted(&mut self, facts: &[TermId]) {
        self.leaves.extend(facts.iter().map(|&fact| (fact, Condition::ALWAYS)));
    }

    pub fn allow_fact(&mut self, fact: TermId) {
        let relation = self.facts.add_fact(fact, self.program, &self.values.terms);
        self.changed.add(
            relation.map_or(Reads::UNNAMED_STATE, |relation| Reads::of(relation, &self.program.relations)),
        );
    }

    pub fn allow_move(&mut self, seat: TermId, action: TermId) {
        let does = self.does(seat, action);
        self.facts.add_move(does, self.program, &self.values.terms);
        self.changed.add(Reads::of(RelationId::MOVES, &self.program.relations));
    }

    pub fn does(&mut self, seat: TermId, action: TermId) -> TermId {
        self.values.terms.compound(self.program.does, &[seat, action])
    }

    /// From now on conditions are gates over `leaves`, which covers every allowed fact and move.
    pub fn start_building(&mut self, graph: Graph, leaves: Vec<(TermId, Lit)>) {
        self.values.algebra.graph = Some(graph);
        for (term, lit) in leaves {
            self.leaves.entry(term).or_insert(self.values.algebra.condition(lit));
        }
        self.changed = Reads::EVERYTHING;
        self.values.forget_spellings();
        let procedures = &self.plans.procedures;
        let callees = |id: usize| {
            procedures[id]
                .bodies
                .iter()
                .flat_map(|body| &body.steps)
                .filter_map(|step| Some(step.action.procedure()?.0))
        };
        for_each_component(procedures.len(), 0..procedures.len(), callees, |members| {
            let leads =
                members.iter().flat_map(|&id| callees(id).chain([id])).any(|id| self.leads_to_cycle[id]);
            members.iter().for_each(|&id| self.leads_to_cycle[id] = leads);
        });
        // Even a fixed relation's answers have conditions if it was given a symbolic value.
        for table in
            self.tables.iter_mut().filter(|table| table.inputs.values().iter().any(|&id| is_symbolic(id)))
        {
            *table = ConditionalAnswerTable::new(table.inputs.width(), table.reads);
        }
    }

    /// Makes questions fail once they have taken this many more rows.
    pub fn limit_work(&mut self, rows: usize) {
        self.work_limit = self.work_limit.min(self.work.saturating_add(rows));
    }

    pub fn ask(&mut self, procedure: ProcedureId, inputs: &[TermId]) -> Grounded<Rc<Rows>> {
        let changed = std::mem::take(&mut self.changed);
        if !changed.is_static() {
            for table in self.tables.iter_mut().filter(|table| table.reads.overlaps(changed)) {
                *table = ConditionalAnswerTable::new(table.inputs.width(), table.reads);
            }
        }
        let answers = self.call(procedure, inputs)?.0;
        self.spelt_out(answers, &[])
    }

    /// The rules on which most of the work so far was spent.
    pub fn dearest(&mut self) -> Vec<RuleCost> {
        self.ledger.switch_to(Span::default(), self.work, self.values.algebra.graph.as_ref());
        self.ledger.dearest_in_work(&self.program.rules)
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
            for (body, usage) in procedure.bodies.iter().zip(&self.usage[id.0]) {
                let caller = self.ledger.switch_to(body.span, self.work, self.values.algebra.graph.as_ref());
                self.run(procedure, body, usage, inputs, &mut answers)?;
                self.ledger.switch_to(caller, self.work, self.values.algebra.graph.as_ref());
            }
            let mut answers = answers.merged(&mut self.values.algebra);
            let entry = &mut self.tables[id.0].entries[number];
            entry.is_recursive |= self.open.is_in_cycle();
            let known = Rc::clone(&entry.answers);
            if entry.is_recursive {
                self.leads_to_cycle[id.0] |= !procedure.reads.is_static() && !procedure.reads.has_moves();
                answers = self.values.spelt_out(answers, &[])?;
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
            let meaning = self.values.algebra.lit(condition);
            let (place, is_new) = places.insert(values);
            match &mut self.values.algebra.graph {
                Some(graph) if !procedure.reads.is_static() => {
                    if is_new {
                        answers.push(
                            values.iter().copied(),
                            Condition::on_state(graph.loop_value(self.values.algebra.loops.len())),
                        );
                        self.values.algebra.loops.push(Lit::FALSE);
                    }
                    let value = graph.and(answers.conditions[place].parts());
                    if let Node::Loop(number) = graph.node(value.node()) {
                        self.values.algebra.loops[*number] = meaning;
                    }
                }
                _ if !is_new => {}
                _ if procedure.reads.is_static() => answers.push(values.iter().copied(), Condition::ALWAYS),
                _ => answers.push(values.iter().copied(), Algebra::maybe()),
            }
        }
        answers
    }

    fn call_from(
        &mut self,
        id: ProcedureId,
        inputs: &[Pattern],
        frame: &[TermId],
        needs_all: bool,
        trouble: &impl Fn(Trouble) -> Obstacle,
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

    fn look_up(&mut self, index: IndexId, key: &[TermId]) -> &Entry {
        let spec = &self.plans.indexes[index.0];
        let table = &mut self.tables[self.plans.procedures.len() + index.0];
        let number = table.number(key);
        if table.entries[number].status != Status::Complete {
            let mut rows = Rows::new(spec.output_count);
            let first = self.facts.first(index, spec, key, self.program, &self.values.terms);
            for row in std::iter::successors(first, |&row| self.facts.next(index, row)) {
                let condition = match table.reads.is_static() {
                    true => Condition::ALWAYS,
                    false => {
                        self.leaves.get(&self.facts.fact(index, row)).copied().unwrap_or(Algebra::maybe())
                    }
                };
                rows.push(self.facts.outputs(index, row, spec.output_count).iter().copied(), condition);
            }
            table.store(number, rows.merged(&mut self.values.algebra));
            table.entries[number].status = Status::Complete;
            let facts = std::iter::successors(first, |&row| self.facts.next(index, row));
            table.entries[number].exclusion =
                self.values.signatures.exclusion(facts.map(|row| self.facts.fact(index, row)));
        }
        &table.entries[number]
    }

    fn build_all(
        &mut self,
        patterns: &[Pattern],
        frame: &[TermId],
        trouble: &impl Fn(Trouble) -> Obstacle,
    ) -> Grounded<Inputs> {
        let built: Inputs =
            patterns.iter().map(|pattern| pattern.build(frame, &mut self.values.terms)).collect();
        match built.iter().any(|&term| !is_symbolic(term) && self.values.terms.size(term) > MAX_TERM_SIZE) {
            true => Err(trouble(Trouble::TermTooLarge)),
            false => Ok(built),
        }
    }

    #[inline]
    fn spend(&mut self, rows: usize, bytes_in_hand: usize) -> Grounded<()> {
        self.work += rows;
        if self.work < self.reported_work + WORK_BETWEEN_CHECKS {
            return Ok(());
        }
        self.meter.spend(self.work - std::mem::replace(&mut self.reported_work, self.work));
        if self.work > self.work_limit {
            return Err(Obstacle::TooLarge("ground rules"));
        }
        let tables: usize = self.tables.iter().map(|table| table.bytes).sum();
        let gates = self.values.algebra.graph.as_ref().map_or(0, Graph::bytes);
        self.meter.check(
            tables + gates + self.values.terms.len() * BYTES_PER_TERM + self.waiting_bytes + bytes_in_hand,
        )
    }
}
