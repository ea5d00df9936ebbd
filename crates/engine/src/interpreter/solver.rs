//! Top-down evaluation with tabling: answers calls depth first, one solution at a time, and keeps
//! each call's answers in a table.

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use anygame_rules::Diagnostic;
use smallvec::SmallVec;

use crate::builtins::Builtin;
use crate::facts::Facts;
use crate::plan::{Action, Body, Plans, Procedure, ProcedureId, Step};
use crate::program::{Aggregate, Pattern, Program};
use crate::tabling::{MAX_CALL_DEPTH, MAX_TERM_SIZE, OpenCalls, PassOutcome, Status, Trouble};
use crate::terms::{TermId, Terms, Tuples};

/// The most steps, new terms and stored values that one question may take: a few seconds' worth.
const MAX_WORK: u64 = 80_000_000;
const MAX_NEW_TERMS: usize = 2_000_000;
const MAX_STORED: usize = 50_000_000;
/// Terms are never freed, so a game has a limit too.
const MAX_TERMS: usize = 20_000_000;
/// Between states, tables and indexes that have grown past this are dropped.
const MAX_KEPT: usize = 4_000_000;
const WORK_BETWEEN_CHECKS: u64 = 1 << 12;
/// Weeding out repeated partial solutions costs more than it saves until a rule has taken this long.
const WORK_BEFORE_WEEDING: u64 = 500;

type Inputs = SmallVec<[TermId; 8]>;

/// A program and its plans.
pub struct Code {
    pub program: Program,
    pub plans: Plans,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The entry is void unless this is its table's epoch.
    epoch: u64,
    status: Status,
    start: u32,
    count: u32,
}

struct AnswerTable {
    inputs: Tuples,
    entries: Vec<Entry>,
    answers: Vec<TermId>,
    epoch: u64,
    /// Which of the solver's epochs applies.
    lifetime: usize,
}

const FOR_EVER: usize = 0;
const ONE_STATE: usize = 1;
const ONE_MOVE: usize = 2;

/// One run of a body.
struct Run<'a> {
    procedure: &'a Procedure,
    body: &'a Body,
    /// Where its variables start in `Solver::values`.
    base: usize,
    /// Its place in `Solver::answers`.
    level: usize,
    weed_from: u64,
    /// For each step, the partial solutions that have passed it.
    passed: Option<Box<[Tuples]>>,
}

/// The totals at which the current question is given up.
#[derive(Clone, Copy, Default)]
struct Limits {
    work: u64,
    terms: usize,
    stored: usize,
}

pub struct Solver {
    code: Arc<Code>,
    pub terms: Terms,
    facts: Facts,
    tables: Vec<AnswerTable>,
    epochs: [u64; 3],
    open: OpenCalls,
    values: Vec<TermId>,
    /// The answers so far of each call that is running, the outermost first.
    answers: Vec<Tuples>,
    depth: usize,
    work: u64,
    next_check: u64,
    limits: Limits,
    stored: usize,
    random: u64,
    /// With the state, it seeds the built-in `random`.
    pub salt: u64,
    failure: Option<Diagnostic>,
    pub deadline: Option<Instant>,
}

impl Solver {
    pub fn new(code: Arc<Code>, terms: Terms) -> Self {
        Self {
            terms,
            facts: Facts::new(&code.program, &code.plans),
            tables: empty_tables(&code.plans),
            code,
            epochs: [1; 3],
            open: OpenCalls::default(),
            values: Vec::new(),
            answers: Vec::new(),
            depth: 0,
            work: 0,
            next_check: 0,
            limits: Limits::default(),
            stored: 0,
            random: 0,
            salt: 0,
            failure: None,
            deadline: None,
        }
    }

    /// Steps taken so far: a measure of effort that is the same on every machine.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Replaces the state by these distinct facts, which rules will meet in this order.
    pub fn set_state(&mut self, facts: &[TermId]) {
        if self.stored > MAX_KEPT || self.facts.seen_count() > MAX_KEPT / 16 {
            self.forget();
            self.facts = Facts::new(&self.code.program, &self.code.plans);
        }
        self.facts.clear_state();
        self.random = crate::random::mix(self.salt);
        for &fact in facts {
            self.terms.catch_up(fact);
            self.facts.add_fact(fact, &self.code.program, &self.terms);
            self.random = self.random.wrapping_add(self.terms.fingerprint(fact));
        }
        self.epochs[ONE_STATE] += 1;
        self.set_moves([]);
    }

    /// Replaces the moves being made by these pairs of a seat and its move.
    pub fn set_moves(&mut self, moves: impl IntoIterator<Item = (TermId, TermId)>) {
        self.facts.clear_moves();
        for (seat, action) in moves {
            self.terms.catch_up(action);
            let does = self.terms.compound(self.code.program.does, &[seat, action]);
            self.facts.add_move(does, &self.code.program, &self.terms);
        }
        self.epochs[ONE_MOVE] += 1;
    }

    /// The number of answers, and their outputs end to end, in the order of their first proofs.
    pub fn ask(
        &mut self,
        code: &Code,
        id: ProcedureId,
        inputs: &[TermId],
    ) -> Result<(usize, &[TermId]), Diagnostic> {
        self.limits = Limits {
            work: self.work + MAX_WORK,
            terms: (self.terms.len() + MAX_NEW_TERMS).min(MAX_TERMS),
            stored: self.stored + MAX_STORED,
        };
        self.values.clear();
        self.values.extend(inputs.iter().copied());
        let entry = self.call(code, id, 0);
        if let Some(failure) = self.failure.take() {
            self.forget();
            return Err(failure);
        }
        let length = entry.count as usize * code.plans.procedures[id.0].output_count;
        Ok((
            entry.count as usize,
            self.tables[id.0].answers.get(entry.start as usize..).map_or(&[], |rest| &rest[..length]),
        ))
    }

    /// Replaces `found` by the answers of procedures that have no input and one output.
    pub fn gather(
        &mut self,
        code: &Code,
        procedures: &[ProcedureId],
        found: &mut Vec<TermId>,
    ) -> Result<(), Diagnostic> {
        found.clear();
        for &procedure in procedures {
            found.extend(self.ask(code, procedure, &[])?.1.iter().copied());
        }
        Ok(())
    }

    fn forget(&mut self) {
        self.tables = empty_tables(&self.code.plans);
        self.open = OpenCalls::default();
        self.answers.clear();
        self.stored = 0;
    }

    /// Makes the call whose inputs are the values from `base` on, and takes those off.
    #[inline(always)]
    fn call(&mut self, code: &Code, id: ProcedureId, base: usize) -> Entry {
        let table = &mut self.tables[id.0];
        let epoch = self.epochs[table.lifetime];
        let (number, is_new) = table.inputs.insert(&self.values[base..]);
        if is_new {
            table.entries.push(Entry::default());
            self.stored += self.values.len() - base + 8;
        }
        let mut entry = table.entries[number];
        match entry.status {
            Status::Complete if entry.epoch == epoch => {}
            Status::Open(place) if entry.epoch == epoch => self.open.read(place),
            _ => {
                crate::deep(|| self.evaluate(code, id, number, base));
                entry = self.tables[id.0].entries[number];
            }
        }
        self.values.truncate(base);
        entry
    }

    #[inline(never)]
    fn evaluate(&mut self, code: &Code, id: ProcedureId, number: usize, base: usize) {
        let procedure = &code.plans.procedures[id.0];
        let width = procedure.output_count;
        let table = &mut self.tables[id.0];
        let epoch = self.epochs[table.lifetime];
        if table.epoch != epoch {
            table.epoch = epoch;
            self.stored -= table.answers.len();
            table.answers.clear();
        }
        let entry = &mut table.entries[number];
        if entry.epoch != epoch {
            *entry = Entry { epoch, ..Entry::default() };
        }
        let level = self.depth;
        self.depth += 1;
        if level == self.answers.len() {
            self.answers.push(Tuples::default());
        }
        self.answers[level].reset(width);
        for known in 0..entry.count as usize {
            self.answers[level].insert(&table.answers[entry.start as usize + known * width..][..width]);
        }
        self.values.resize(base + procedure.var_count, TermId::NIL);
        loop {
            let pass = self.open.begin((id.0, number));
            self.tables[id.0].entries[number].status = Status::Open(pass.place as u32);
            let known = self.answers[level].len();
            for body in &procedure.bodies {
                let weed_from = self.work + WORK_BEFORE_WEEDING;
                if self.solve(
                    code,
                    &body.steps,
                    &mut Run { procedure, body, base, level, weed_from, passed: None },
                ) {
                    break;
                }
            }
            let answers = &self.answers[level];
            let grew = answers.len() > known;
            if grew {
                let table = &mut self.tables[id.0];
                let entry = &mut table.entries[number];
                entry.start = table.answers.len() as u32;
                entry.count = answers.len() as u32;
                table.answers.extend(answers.values().iter().copied());
                self.stored += answers.values().len();
            }
            let is_certain = (width == 0 && grew) || self.failure.is_some();
            let set =
                |(table, number): (usize, usize), status| self.tables[table].entries[number].status = status;
            if !matches!(self.open.end(&pass, grew, is_certain, set), PassOutcome::Repeat) {
                break;
            }
        }
        self.depth -= 1;
    }

    /// Runs `steps` and records an answer for each solution. Returns whether to stop searching.
    ///
    /// It recurses only to try all but the last solution of a step.
    fn solve(&mut self, code: &Code, mut steps: &[Step], run: &mut Run<'_>) -> bool {
        let base = run.base;
        self.work += 1;
        if self.work >= self.next_check && self.is_over_limit(run) {
            return true;
        }
        while let Some((step, rest)) = steps.split_first() {
            self.work += 1;
            let holds = match &step.action {
                Action::Lookup { index, key, outputs } => {
                    let spec = &code.plans.indexes[index.0];
                    let frame = &self.values[base..];
                    let mut find =
                        |key: &[TermId]| self.facts.first(*index, spec, key, &code.program, &self.terms);
                    let first = match key[..] {
                        [] => find(&[]),
                        [a] => find(&[frame[a]]),
                        [a, b] => find(&[frame[a], frame[b]]),
                        _ => find(&key.iter().map(|&var| frame[var]).collect::<Inputs>()),
                    };
                    let mut row = first.filter(|_| !outputs.is_empty());
                    while let Some(current) = row {
                        for (var, &value) in
                            outputs.iter().zip(self.facts.outputs(*index, current, outputs.len()))
                        {
                            self.values[base + var] = value;
                        }
                        row = self.facts.next(*index, current);
                        if row.is_some() && self.proceed(code, step, rest, run) {
                            return true;
                        }
                    }
                    first.is_some()
                }
                Action::Call { procedure, inputs, outputs } => {
                    let Some(entry) = self.call_from(code, *procedure, inputs, step.negated, run) else {
                        return true;
                    };
                    for answer in 0..if outputs.is_empty() { 0 } else { entry.count as usize } {
                        let values = &self.tables[procedure.0].answers
                            [entry.start as usize + answer * outputs.len()..];
                        outputs.iter().zip(values).for_each(|(var, &value)| self.values[base + var] = value);
                        if answer + 1 < entry.count as usize && self.proceed(code, step, rest, run) {
                            return true;
                        }
                    }
                    entry.count > 0
                }
                Action::Match { value, against } => {
                    let value = value.build(&self.values[base..], &mut self.terms);
                    against.matches(value, &mut self.values[base..], &self.terms)
                }
                _ => return self.solve_rare(code, step, rest, run),
            };
            if holds == step.negated || self.is_weeded(step, rest, run) {
                return false;
            }
            steps = rest;
        }
        self.answer(run)
    }

    /// The other steps, kept apart so that the stack frame of `solve` stays small.
    #[inline(never)]
    fn solve_rare(&mut self, code: &Code, step: &Step, rest: &[Step], run: &mut Run<'_>) -> bool {
        let base = run.base;
        let (candidates, matcher): (Inputs, _) = match &step.action {
            Action::Builtin { builtin, inputs, result } => {
                let Some(top) = self.push_all(inputs, run) else { return true };
                let inputs: Inputs = self.values.drain(top..).collect();
                self.work += inputs.iter().map(|&input| u64::from(self.terms.size(input))).sum::<u64>();
                (self.apply(*builtin, &inputs).into_iter().collect(), result.as_ref())
            }
            Action::Member { list, element } => {
                let list = list.build(&self.values[base..], &mut self.terms);
                self.work += u64::from(self.terms.size(list));
                (self.terms.list(list).unwrap_or_default().into(), Some(element))
            }
            Action::Aggregate { kind, procedure, inputs, result } => {
                let Some(entry) = self.call_from(code, *procedure, inputs, true, run) else { return true };
                let answers =
                    &self.tables[procedure.0].answers[entry.start as usize..][..entry.count as usize];
                let value = match kind {
                    Aggregate::Count => self.terms.of_number(answers.len() as f64),
                    Aggregate::List => Some(self.terms.of_list(answers)),
                };
                (value.into_iter().collect(), Some(result))
            }
            _ => unreachable!("`solve` takes these itself"),
        };
        for candidate in candidates {
            if matcher.is_none_or(|matcher| matcher.matches(candidate, &mut self.values[base..], &self.terms))
            {
                if step.negated {
                    return false;
                } else if self.proceed(code, step, rest, run) {
                    return true;
                }
            }
        }
        step.negated && self.proceed(code, step, rest, run)
    }

    /// Makes a body's call. Gives `None` after a failure.
    #[inline(always)]
    fn call_from(
        &mut self,
        code: &Code,
        id: ProcedureId,
        inputs: &[Pattern],
        needs_all: bool,
        run: &Run<'_>,
    ) -> Option<Entry> {
        let base = self.push_all(inputs, run)?;
        if self.depth >= MAX_CALL_DEPTH {
            self.fail(Trouble::TooDeep, run);
            return None;
        }
        let entry = self.call(code, id, base);
        if needs_all && entry.status != Status::Complete {
            self.fail(Trouble::NegativeCycle, run);
        }
        self.failure.is_none().then_some(entry)
    }

    /// Builds terms on top of the values, and returns where they start.
    #[inline(always)]
    fn push_all(&mut self, patterns: &[Pattern], run: &Run<'_>) -> Option<usize> {
        let top = self.values.len();
        for pattern in patterns {
            let term = pattern.build(&self.values[run.base..], &mut self.terms);
            if self.terms.size(term) > MAX_TERM_SIZE {
                self.fail(Trouble::TermTooLarge, run);
                return None;
            }
            self.values.push(term);
        }
        Some(top)
    }

    #[inline(always)]
    fn proceed(&mut self, code: &Code, step: &Step, rest: &[Step], run: &mut Run<'_>) -> bool {
        !self.is_weeded(step, rest, run) && self.solve(code, rest, run)
    }

    /// Whether a solution of `step` that looks the same to `rest` came before this one.
    #[inline(always)]
    fn is_weeded(&mut self, step: &Step, rest: &[Step], run: &mut Run<'_>) -> bool {
        self.work > run.weed_from && step.forgets && rest.len() > 1 && self.is_repeat(step, rest.len(), run)
    }

    #[inline(never)]
    fn is_repeat(&mut self, step: &Step, remaining: usize, run: &mut Run<'_>) -> bool {
        let steps = &run.body.steps;
        let passed = &mut run
            .passed
            .get_or_insert_with(|| steps.iter().rev().map(|step| Tuples::new(step.live.len())).collect())
            [remaining];
        let live: Inputs = step.live.iter().map(|var| self.values[run.base + var]).collect();
        if passed.values().len() > MAX_KEPT / steps.len() {
            passed.reset(live.len());
        }
        !passed.insert(&live).1
    }

    #[inline(always)]
    fn answer(&mut self, run: &mut Run<'_>) -> bool {
        let Some(outputs) = &run.body.outputs else { return self.fail(Trouble::Unbound, run) };
        let Some(top) = self.push_all(outputs, run) else { return true };
        self.answers[run.level].insert(&self.values[top..]);
        self.values.truncate(top);
        outputs.is_empty()
    }

    fn apply(&mut self, builtin: Builtin, inputs: &[TermId]) -> Option<TermId> {
        match builtin {
            Builtin::Random => {
                // Seeded by the state, so that a match replays and both sides see the same moves.
                self.random = self.random.wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(1);
                self.terms.of_number((self.random >> 11) as f64 / (1_u64 << 53) as f64)
            }
            Builtin::Timestamp => {
                self.terms.of_number(SystemTime::UNIX_EPOCH.elapsed().ok()?.as_millis() as f64)
            }
            _ => builtin.apply(&mut self.terms, inputs),
        }
    }

    #[cold]
    fn is_over_limit(&mut self, run: &Run<'_>) -> bool {
        self.next_check = self.work + WORK_BETWEEN_CHECKS;
        let Limits { work, terms, stored } = self.limits;
        if self.work > work
            || self.terms.len() > terms
            || self.stored + self.answers[run.level].values().len() > stored
        {
            return self.fail(Trouble::TooMuchWork, run);
        }
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            && self.fail(Trouble::Interrupted, run)
    }

    #[cold]
    fn fail(&mut self, trouble: Trouble, run: &Run<'_>) -> bool {
        self.failure
            .get_or_insert_with(|| trouble.diagnose(&self.code.program, run.procedure, run.body.span));
        true
    }
}

fn empty_tables(plans: &Plans) -> Vec<AnswerTable> {
    let table = |procedure: &Procedure| AnswerTable {
        inputs: Tuples::new(procedure.input_count),
        entries: Vec::new(),
        answers: Vec::new(),
        epoch: 0,
        lifetime: match procedure.reads {
            reads if reads.is_static() => FOR_EVER,
            reads if reads.has_moves() => ONE_MOVE,
            _ => ONE_STATE,
        },
    };
    plans.procedures.iter().map(table).collect()
}
