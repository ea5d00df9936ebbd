//! Bit-slicing: drives 512 playouts at once, one in each bit of a vector.
//!
//! Every lane has its own start and plays the same number of playouts from it, one after another. If all have the
//! same start they share one quota, so that none stands idle. A fixed quota, unlike a fixed time, does not favour
//! short playouts.

mod results;

use std::time::Instant;

use super::Circuit;
use super::draw::LaneRandom;
use super::playout_program::{ADVANCE, CHECK, PlayoutProgram, SCORE};
use super::wiring::FIRST_FACT;
use crate::kernel::{Block, Memory, Task, Vector, transpose};
use crate::netlist::ACTIVE_SLOT;
use crate::random::Random;

pub const LANES: usize = 512;
/// The most playouts in a lane at one go, which keeps a lane's sums within a word.
pub const MAX_ROUNDS: usize = 1 << 20;
/// How often old refills are forgotten and the deadline is checked, in steps.
const STEPS_BETWEEN_REVIEWS: usize = 256;

/// A playout that left the circuit, and that the caller must finish.
pub struct Escaped {
    pub start: usize,
    pub state: Vec<u64>,
    pub steps: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BatchOutcome {
    Played,
    /// The deadline cut the batch short, which voids it.
    Interrupted,
    /// A start has two facts that the lanes take to be exclusive, so nothing was played.
    Unfit,
}

/// Some lanes that began a playout at the same step.
struct Refill {
    step: usize,
    lanes: Block,
}

/// One thread's scratch space, and the results of its last batch.
pub struct Lanes {
    memory: Memory<8>,
    /// The starts, by fact and then packed.
    facts: Memory<8>,
    starts: Memory<8>,
    /// The planes that are set in the first start.
    set_at_start: Vec<usize>,
    /// Role by role, the digits of each lane's sum of goal codes.
    sums: Vec<Block>,
    /// The digits of a counter that overflows when a lane has met its quota.
    rounds: Vec<Block>,
    /// With one start, how much of the lanes' common quota is yet to be handed out.
    unclaimed: u32,
    refills: Vec<Refill>,
    pub escaped: Vec<Escaped>,
    /// By role and start, the sum of the goals' codes. Escaped playouts add nothing.
    pub codes: Vec<u64>,
    pub steps: u64,
    pub outcome: BatchOutcome,
}

impl Lanes {
    pub fn new(circuit: &Circuit) -> Self {
        let slot_count =
            circuit.phases.iter().map(|phase| phase.playout.code.slot_count()).max().unwrap_or(0);
        let [memory, facts, starts] =
            [slot_count, 64 * circuit.words, circuit.packing.planes.len()].map(Memory::new);
        Self {
            memory,
            facts,
            starts,
            set_at_start: Vec::new(),
            sums: Vec::new(),
            rounds: Vec::new(),
            unclaimed: 0,
            refills: Vec::new(),
            escaped: Vec::new(),
            codes: Vec::new(),
            steps: 0,
            outcome: BatchOutcome::Played,
        }
    }
}

pub struct Batch<'a> {
    pub circuit: &'a Circuit,
    pub lanes: &'a mut Lanes,
    /// States and their phases. Each fills `copies` lanes in a row.
    pub starts: &'a [(&'a [u64], usize)],
    pub copies: usize,
    pub rounds: usize,
    /// Playouts end after this many steps.
    pub limit: usize,
    pub deadline: Option<Instant>,
    pub random: &'a mut Random,
}

impl Task for Batch<'_> {
    #[inline(always)]
    fn run<V: Vector>(mut self) {
        let Circuit { phases, slots, refill_at, .. } = self.circuit;
        let mut random = LaneRandom::<V>::new(self.random);
        let in_phase = self.prepare::<V>();
        let zero = V::from(0);
        if self.lanes.outcome == BatchOutcome::Unfit {
            return;
        }
        // A lane with playouts left is in just one of these.
        let mut waiting = zero;
        let mut live = zero;
        let mut finished = zero;
        for lanes in &in_phase {
            waiting = waiting | V::load(lanes);
        }
        // The number of live lanes, and that at or below which the idle ones are started again.
        let mut live_count = 0;
        let mut refill_below = 0;
        // After the lanes have drained, each phase in turn starts all that it has.
        let mut opening = 0;
        let mut step = 0;
        let mut next_review = 0;
        let mut phase = self.starts[0].1;
        loop {
            opening = if live_count == 0 { phases.len() } else { opening.max(1) - 1 };
            let startable = V::load(&in_phase[phase]);
            if (opening > 0 || live_count < refill_below) && ((waiting | finished) & startable).any() {
                waiting = waiting | self.harvest(finished);
                self.refill(waiting & startable, step);
                live = live | (waiting & startable);
                waiting = waiting & !startable;
                finished = zero;
                live_count = live.count();
                refill_below = refill_at
                    .map_or(0, |idle| (live | waiting).count() * (LANES as u32 - idle) / LANES as u32);
            }
            let program = &phases[phase].playout;
            phase = if phase + 1 == phases.len() { 0 } else { phase + 1 };
            if live_count == 0 {
                if (waiting | finished).any() {
                    continue;
                }
                break;
            }
            let mut done = zero;
            if step >= next_review {
                let overdue;
                (overdue, next_review) = self.lanes.review(live.block(), step, self.limit);
                done = V::load(&overdue);
                if step > 0 && self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    self.lanes.outcome = BatchOutcome::Interrupted;
                    return;
                }
            }

            let memory = self.lanes.memory.slots();
            run_section(program, CHECK, live, memory);
            let mut escaping = V::load(&memory[slots.escape]) & live;
            done = (done | V::load(&memory[slots.over])) & live & !escaping;
            if done.any() {
                memory[slots.done] = done.block();
                run_section(program, SCORE, done, memory);
                escaping = escaping | (V::load(&memory[slots.goal_escape]) & done);
            }
            if escaping.any() {
                self.escape(escaping.block(), step);
            }
            live = live & !(done | escaping);
            finished = finished | done | escaping;
            live_count = live.count();
            if live.any() {
                self.lanes.steps += u64::from(live_count);
                let memory = self.lanes.memory.slots();
                for draw in &program.draws {
                    let (last, index) = memory[draw.last.start..draw.index.end].split_at_mut(draw.last.len());
                    random.draw(last, live, index);
                }
                run_section(program, ADVANCE, live, memory);
            }
            step += 1;
        }
        if !self.has_one_start() {
            self.add_up::<V>();
        }
    }
}

impl Batch<'_> {
    fn has_one_start(&self) -> bool {
        self.copies == LANES
    }

    /// Loads the starts and clears the results. Returns the lanes that start in each phase.
    #[inline(always)]
    fn prepare<V: Vector>(&mut self) -> Vec<Block> {
        let mut in_phase = vec![Block::default(); self.circuit.phases.len()];
        let mut first = 0;
        for run in self.starts.chunk_by(|a, b| a.1 == b.1) {
            set_lanes(&mut in_phase[run[0].1], first, run.len() * self.copies);
            first += run.len() * self.copies;
        }
        for (word, planes) in self.lanes.facts.slots().chunks_exact_mut(64).enumerate() {
            let mut by_lane = [0; LANES];
            let words = self.starts.iter().map(|(state, _)| state[word]);
            // Runs of one are common, and the general loop is slow to start on them.
            match self.copies {
                1 => by_lane.iter_mut().zip(words).for_each(|(lane, word)| *lane = word),
                copies => by_lane.chunks_mut(copies).zip(words).for_each(|(lanes, word)| lanes.fill(word)),
            }
            let mut rows = [V::from(0); 64];
            for (bit, row) in rows.iter_mut().enumerate() {
                *row = V::load(&std::array::from_fn(|part| by_lane[64 * part + bit]));
            }
            transpose(&mut rows);
            for (plane, row) in planes.iter_mut().zip(rows) {
                *plane = row.block();
            }
        }
        self.clear_results();
        let lanes = &mut *self.lanes;
        lanes.refills.clear();
        lanes.escaped.clear();
        let fits = self.circuit.packing.pack::<V>(lanes.facts.slots(), lanes.starts.slots());
        let planes = &lanes.starts.slots()[..self.circuit.packing.planes.len()];
        lanes.set_at_start.clear();
        lanes.set_at_start.extend((0..planes.len()).filter(|&plane| has_lane(&planes[plane], 0)));
        lanes.steps = 0;
        lanes.outcome = if fits { BatchOutcome::Played } else { BatchOutcome::Unfit };
        in_phase
    }

    #[inline(always)]
    fn refill<V: Vector>(&mut self, starting: V, step: usize) {
        if starting.any() {
            let has_one_start = self.has_one_start();
            let facts = &mut self.lanes.memory.slots()[FIRST_FACT..][..self.circuit.packing.planes.len()];
            if has_one_start {
                for fact in &mut *facts {
                    *fact = (V::load(fact) & !starting).block();
                }
                for &plane in &self.lanes.set_at_start {
                    facts[plane] = (V::load(&facts[plane]) | starting).block();
                }
            } else {
                for (fact, start) in facts.iter_mut().zip(self.lanes.starts.slots()) {
                    *fact = starting.select(V::load(start), V::load(fact)).block();
                }
            }
            self.lanes.refills.push(Refill { step, lanes: starting.block() });
        }
    }

    #[cold]
    fn escape(&mut self, escaping: Block, step: usize) {
        for lane in (0..LANES).filter(|&lane| has_lane(&escaping, lane)) {
            let mut state = vec![0; self.circuit.words];
            let planes = &self.lanes.memory.slots()[FIRST_FACT..];
            for (fact, both) in self.circuit.packing.facts.iter().enumerate() {
                state[fact / 64] |=
                    u64::from(both.iter().all(|&plane| has_lane(&planes[plane], lane))) << (fact % 64);
            }
            let started = self
                .lanes
                .refills
                .iter()
                .rfind(|refill| has_lane(&refill.lanes, lane))
                .map_or(step, |refill| refill.step);
            self.lanes.escaped.push(Escaped { start: lane / self.copies, state, steps: step - started });
        }
    }
}

impl Lanes {
    /// The live lanes that have reached the limit, and the step at which to look again.
    #[inline(never)]
    fn review(&mut self, mut unseen: Block, step: usize, limit: usize) -> (Block, usize) {
        let mut overdue = Block::default();
        let mut next_review = step + STEPS_BETWEEN_REVIEWS.min(limit.max(1));
        // A live lane began at the latest refill that had it.
        for Refill { step: started, lanes } in self.refills.iter_mut().rev() {
            for word in 0..8 {
                lanes[word] &= unseen[word];
                unseen[word] &= !lanes[word];
                if step - *started >= limit {
                    overdue[word] |= lanes[word];
                } else if lanes[word] != 0 {
                    next_review = next_review.min(*started + limit);
                }
            }
        }
        self.refills.retain(|refill| refill.lanes != Block::default());
        (overdue, next_review)
    }
}

/// Only the `active` lanes' results are wanted.
#[inline(always)]
fn run_section<V: Vector>(program: &PlayoutProgram, section: usize, active: V, memory: &mut [Block]) {
    if program.can_skip {
        memory[ACTIVE_SLOT] = active.block();
    }
    program.code.run(section, memory);
}

fn has_lane(block: &Block, lane: usize) -> bool {
    block[lane / 64] >> (lane % 64) & 1 == 1
}

#[inline(always)]
fn set_lanes(block: &mut Block, mut first: usize, mut count: usize) {
    while count > 0 {
        let here = count.min(64 - first % 64);
        block[first / 64] |= u64::MAX >> (64 - here) << (first % 64);
        first += here;
        count -= here;
    }
}
