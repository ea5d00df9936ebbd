//! The search of one node to a given depth: fail-soft principal variation search, with reductions.

use std::ops::Range;
use std::sync::LazyLock;

use anygame_engine::random::mix;
use anygame_engine::{JointMove, Machine, Move, Role, State, Turn};
use smallvec::SmallVec;

use super::score::{self, INFINITE, MAX_ESTIMATE, MAX_PLY};
use super::table::{Bound, Entry, SharedTable};
use crate::evaluator::{Evaluator, LOGIT_ONE, Position, mover};
use crate::hash_index::hash_of;
use crate::limits::Limits;
use crate::math::ln;
use crate::search::SearchResult;
use crate::successors::BATCH;

/// The seed adds less than this to each estimate, so that it decides between positions of nearly the same value.
const JITTER: u64 = 16;
/// Where states are stepped in batches, the first is this small, since its first move often refutes the node.
const FIRST_BATCH: usize = 16;
/// A history this long counts as one logit of the policy.
const MAX_HISTORY: i32 = 1 << 14;
const PICKED_MOVES: usize = 4;
const NODES_BETWEEN_CHECKS: usize = 64;
/// For each ply that is left, up to the depth below.
const FUTILITY_MARGIN: i32 = LOGIT_ONE / 2;
const FUTILITY_DEPTH: i32 = 4;
/// A move is pruned if it is later than this, and the next for each ply that is left.
const MAX_LATENESS: f32 = 2.0;
const LATENESS_A_PLY: f32 = 1.25;
/// In plies, for each logit of lateness and each unit of the depth's logarithm.
const REDUCTION: f32 = 0.5;
const QUIESCENCE_DEPTH: i32 = 4;
/// Beyond the horizon, a move is searched if its logit is this far ahead of all others.
const OBVIOUS_LEAD: i32 = 300;

static LOGARITHMS: LazyLock<[f32; 128]> =
    LazyLock::new(|| std::array::from_fn(|n| ln(n.max(1) as f64) as f32));

fn logarithm(number: usize) -> f32 {
    LOGARITHMS[number.min(127)]
}

/// The place of a move, in one number with a key to sort by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked(i64);

impl Ranked {
    fn new(key: i32, place: usize) -> Self {
        Self(i64::from(key) << 32 | place as i64)
    }

    fn place(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Scratch space, which each level of the recursion borrows.
struct Frame {
    logits: Vec<i32>,
    /// The moves' places, each with how promising it is. Those that have been searched are in order.
    order: Vec<Ranked>,
    /// A batch of children, as are the turns.
    states: Vec<State>,
    turns: Vec<Turn>,
}

impl Frame {
    /// How unlikely the move at this place in the order is to be the best, in logits.
    #[inline]
    fn lateness(&self, rank: usize) -> f32 {
        logarithm(rank + 1) + self.logits[self.order[rank].place()] as f32 / LOGIT_ONE as f32
    }
}

/// What a search keeps from one iteration and one move to the next.
#[derive(Default)]
pub struct Memory {
    #[expect(clippy::vec_box, reason = "a pointer is cheaper to move at every node")]
    frames: Vec<Box<Frame>>,
    /// The history heuristic, by a move's key and its role: how often it has been the best.
    history: Vec<[i32; 2]>,
    pub generation: u64,
    pub node_count: usize,
    next_check: usize,
    /// The root's best move so far, and its score.
    pub best: Option<(Move, i32)>,
}

impl Memory {
    pub fn begin_search(&mut self) {
        self.generation += 1;
        self.node_count = 0;
        self.next_check = 0;
        self.best = None;
    }

    fn history(&mut self, role: Role, action: Move) -> &mut i32 {
        if self.history.len() <= action.key() {
            self.history.resize(action.key() + 1, [0; 2]);
        }
        &mut self.history[action.key()][role.index() % 2]
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub state: &'a State,
    pub turn: &'a Turn,
    /// The role that maximises here. At an ending it is the parent's.
    pub mover: Role,
    pub ply: i32,
    /// In the batch of its siblings.
    pub place: usize,
}

impl<'a> Node<'a> {
    #[inline]
    fn position(self) -> Position<'a> {
        let Self { state, turn, mover, place, .. } = self;
        Position { depth: self.ply as usize, place, state, turn, mover }
    }
}

#[derive(Clone, Copy)]
pub struct Window {
    pub alpha: i32,
    pub beta: i32,
}

impl Window {
    fn is_null(self) -> bool {
        self.beta - self.alpha == 1
    }
}

/// A search under way. It borrows all that outlasts it.
pub struct Searcher<'a, E> {
    pub machine: &'a mut Machine,
    pub limits: Limits<'a>,
    pub evaluator: &'a mut E,
    pub table: &'a SharedTable,
    pub memory: &'a mut Memory,
    pub steps_singly: bool,
    pub seed: u64,
}

impl<E: Evaluator> Searcher<'_, E> {
    pub fn search(&mut self, node: Node<'_>, depth: i32, window: Window) -> SearchResult<i32> {
        if node.turn.ending.is_some() {
            let goal = node.turn.goals[node.mover.index()];
            return Ok(score::of_ending(goal, self.evaluator.goal_range(), node.ply));
        } else if depth <= -QUIESCENCE_DEPTH || node.ply >= MAX_PLY {
            return Ok(self.estimate(node));
        }
        let mut frame = self.memory.frames.pop().unwrap_or_else(|| {
            let batch = if self.steps_singly { 1 } else { BATCH };
            Box::new(Frame {
                logits: Vec::new(),
                order: Vec::new(),
                states: vec![State::default(); batch],
                turns: vec![Turn::default(); batch],
            })
        });
        let outcome = match depth > 0 {
            true => self.search_inner(node, depth, window, &mut frame),
            false => self.quiesce(node, depth, window, &mut frame),
        };
        self.memory.frames.push(frame);
        outcome
    }

    #[inline]
    fn estimate(&mut self, node: Node<'_>) -> i32 {
        let logit = self.evaluator.judge(node.position());
        (logit + (mix(self.seed ^ logit as u64) % JITTER) as i32).clamp(-MAX_ESTIMATE, MAX_ESTIMATE)
    }

    /// Quiescence search. Beyond the horizon the mover may stand pat, or play a move that the policy finds obvious.
    fn quiesce(
        &mut self,
        node: Node<'_>,
        depth: i32,
        window: Window,
        frame: &mut Frame,
    ) -> SearchResult<i32> {
        let estimate = self.estimate(node);
        if estimate >= window.beta {
            return Ok(estimate);
        }
        self.evaluator.policy(node.position(), node.mover, &mut frame.logits);
        let highest = frame.logits.iter().copied().max().unwrap_or(0);
        let mut likely =
            (0..frame.logits.len()).filter(|&place| frame.logits[place] > highest - OBVIOUS_LEAD);
        let (Some(place), None) = (likely.next(), likely.next()) else { return Ok(estimate) };
        frame.order.clear();
        frame.order.push(Ranked::new(0, place));
        self.make_children(node, 0..1, frame)?;
        let Some(child) = self.child(node, frame, 0) else { return Ok(estimate) };
        let window = Window { alpha: window.alpha.max(estimate), ..window };
        Ok(self.search_child(node, child, depth - 1, window)?.max(estimate))
    }

    fn search_inner(
        &mut self,
        node: Node<'_>,
        depth: i32,
        window: Window,
        frame: &mut Frame,
    ) -> SearchResult<i32> {
        // 1. Ask for the table's entry, which comes from memory while the next two steps run. As in other engines,
        //    its key leaves out how the position was reached.
        let key = mix(hash_of(self.machine.game().position(node.state)));
        self.table.prefetch(key);

        // 2. Reverse futility pruning: near the horizon, an estimate far above the window is believed.
        let estimate = self.estimate(node);
        let cautious = estimate - FUTILITY_MARGIN * depth;
        if window.is_null()
            && window.beta > -MAX_ESTIMATE
            && depth <= FUTILITY_DEPTH
            && cautious >= window.beta
        {
            return Ok(cautious);
        }

        // 3. Rank the moves.
        self.rank_moves(node, frame);

        // 4. Probe the transposition table.
        let entry = self.table.probe(key);
        if let Some(entry) = entry.filter(|entry| node.ply > 0 && window.is_null() && entry.depth >= depth) {
            let stored = score::nearer(entry.score, -node.ply);
            if entry.bound != if stored >= window.beta { Bound::Upper } else { Bound::Lower } {
                return Ok(stored);
            }
        }

        // 5. Check the limits. The root takes no notice of that on work, so the first iteration always gives a move.
        if self.memory.node_count >= self.memory.next_check {
            self.memory.next_check = self.memory.node_count + NODES_BETWEEN_CHECKS;
            if self.limits.are_reached(if node.ply > 0 { self.memory.node_count } else { 0 }) {
                return Err(self.machine.interrupted());
            }
        }

        // 6. Search the moves, the hash move first. If all are banned, the estimate stands.
        if let Some(hash_move) = entry.and_then(|entry| frame.order.get_mut(entry.choice)) {
            *hash_move = Ranked::new(-1, hash_move.place());
        }
        let Some((score, choice)) = self.search_moves(node, depth, window, frame)? else {
            return Ok(estimate);
        };

        // 7. Store the result.
        let bound = match score {
            _ if score >= window.beta => Bound::Lower,
            _ if score <= window.alpha => Bound::Upper,
            _ => Bound::Exact,
        };
        let choice = if bound == Bound::Upper { frame.order[0].place() } else { choice };
        let entry = Entry { score: score::nearer(score, node.ply), choice, depth, bound };
        self.table.store(key, entry, self.memory.generation);
        Ok(score)
    }

    /// By the policy and their history. Leaves in `logits` how far each falls short of the most promising.
    fn rank_moves(&mut self, node: Node<'_>, frame: &mut Frame) {
        let Frame { logits, order, .. } = frame;
        let moves = node.turn.moves_of(node.mover);
        self.evaluator.policy(node.position(), node.mover, logits);
        for (logit, &action) in logits.iter_mut().zip(moves) {
            *logit += *self.memory.history(node.mover, action) * LOGIT_ONE / MAX_HISTORY;
        }
        let highest = logits.iter().copied().max().unwrap_or(0);
        logits.iter_mut().for_each(|logit| *logit = highest - *logit);
        order.clear();
        order.extend(logits.iter().zip(0..).map(|(&shortfall, place)| Ranked::new(shortfall, place)));
    }

    /// Gives the best score, and the place of its move.
    fn search_moves(
        &mut self,
        node: Node<'_>,
        depth: i32,
        mut window: Window,
        frame: &mut Frame,
    ) -> SearchResult<Option<(i32, usize)>> {
        let moves = node.turn.moves_of(node.mover);
        let is_principal = !window.is_null();
        let next_depth = depth - i32::from(moves.len() > 1);
        let mut best = (-INFINITE, 0);
        let mut made = 0..0;
        let picked = if self.steps_singly { PICKED_MOVES } else { 0 };
        for rank in 0..moves.len() {
            // Most nodes search only a few moves, so those are picked out before the rest are sorted.
            let rest = &mut frame.order[rank..];
            if rank < picked {
                let least =
                    rest.iter().copied().min().and_then(|least| rest.iter().position(|&each| each == least));
                rest.swap(0, least.unwrap_or(0));
            } else if rank == picked {
                rest.sort_unstable();
            }
            let choice = frame.order[rank].place();

            // 1. Late move pruning. It spares a side that has found only losses, so a win that is found is real.
            let is_pruned =
                |rank| !is_principal && frame.lateness(rank) > MAX_LATENESS + LATENESS_A_PLY * depth as f32;
            if best.0 >= -MAX_ESTIMATE && is_pruned(rank) {
                break;
            }

            // 2. Make the move.
            if rank == made.end {
                let size = if rank == 0 && !is_principal { FIRST_BATCH } else { BATCH };
                let most = moves.len().min(rank + size.min(frame.states.len()));
                made = rank..(rank + 1..most)
                    .find(|&later| is_pruned(later) && !is_pruned(rank))
                    .unwrap_or(most);
                self.make_children(node, made.clone(), frame)?;
            }
            let Some(child) = self.child(node, frame, rank - made.start) else { continue };

            // 3. Late move reductions. A null window tries to show cheaply that a later move is no better, and only
            //    one that is gets the full depth, and then the full window.
            let mut score = window.alpha + 1;
            let null = Window { beta: window.alpha + 1, ..window };
            let is_scouted = best.0 > -INFINITE && next_depth > 0;
            if is_scouted {
                let reduction = frame.lateness(rank) * logarithm(depth as usize) * REDUCTION
                    - f32::from(is_principal) / 2.0;
                let reduction = (reduction as i32).clamp(0, next_depth - 1);
                score = self.search_child(node, child, next_depth - reduction, null)?;
                if score > window.alpha && reduction > 0 {
                    score = self.search_child(node, child, next_depth, null)?;
                }
            }
            if !is_scouted || (score > window.alpha && score < window.beta) {
                score = self.search_child(node, child, next_depth, window)?;
            }

            // 4. Keep the best, and stop at a beta cutoff.
            if score > best.0 {
                best = (score, choice);
            }
            if score > window.alpha {
                window.alpha = score;
                if node.ply == 0 {
                    self.memory.best = Some((moves[choice], score));
                }
                if score >= window.beta {
                    self.update_history(node, &frame.order[..=rank], depth);
                    break;
                }
            }
        }
        Ok((best.0 > -INFINITE).then_some(best))
    }

    /// A role may move twice in a row, so the side does not always change.
    #[inline]
    fn search_child(
        &mut self,
        node: Node<'_>,
        child: Node<'_>,
        depth: i32,
        window: Window,
    ) -> SearchResult<i32> {
        if child.mover == node.mover {
            return self.search(child, depth, window);
        }
        Ok(-self.search(child, depth, Window { alpha: -window.beta, beta: -window.alpha })?)
    }

    /// The child at this place in the frame's batch, which then counts as a node. `None` if its move is banned.
    #[inline]
    fn child<'f>(&mut self, node: Node<'_>, frame: &'f Frame, place: usize) -> Option<Node<'f>> {
        let (state, turn) = (&frame.states[place], &frame.turns[place]);
        if self.machine.game().is_banned(state) {
            return None;
        }
        self.memory.node_count += 1;
        let mover = if turn.ending.is_some() { node.mover } else { mover(turn) };
        Some(Node { state, turn, mover, ply: node.ply + 1, place })
    }

    /// Fills the frame's batch, and announces it.
    #[inline]
    fn make_children(&mut self, node: Node<'_>, ranks: Range<usize>, frame: &mut Frame) -> SearchResult {
        let count = ranks.len();
        self.step_to_children(node, ranks, frame)?;
        self.evaluator.announce(node.ply as usize + 1, &frame.states[..count], &frame.turns[..count])
    }

    #[inline]
    fn step_to_children(&mut self, node: Node<'_>, ranks: Range<usize>, frame: &mut Frame) -> SearchResult {
        let Frame { order, states, turns, .. } = frame;
        let joint_move = |ranked: &Ranked| -> JointMove {
            let action =
                |(role, moves): (Role, &[Move])| moves[if role == node.mover { ranked.place() } else { 0 }];
            node.turn.seats().map(action).collect()
        };
        if let [only] = &order[ranks.clone()] {
            match node.turn.seats().len() {
                1 => {
                    self.machine.advance_all(&[(node.state, &[node.turn.seat(0).1[only.place()]])], states)?
                }
                _ => self.machine.advance_all(&[(node.state, &joint_move(only))], states)?,
            }
            return self.machine.inspect_leniently(&[&states[0]], turns);
        }
        let moves: SmallVec<[_; BATCH]> = order[ranks].iter().map(joint_move).collect();
        let steps: SmallVec<[_; BATCH]> = moves.iter().map(|moves| (node.state, &moves[..])).collect();
        self.machine.advance_all(&steps, states)?;
        self.machine.inspect_leniently(&states[..moves.len()].iter().collect::<SmallVec<[_; BATCH]>>(), turns)
    }

    /// The last of `tried` caused a cutoff, which the others failed to. A deep search is the better evidence.
    fn update_history(&mut self, node: Node<'_>, tried: &[Ranked], depth: i32) {
        let moves = node.turn.moves_of(node.mover);
        let weight = (32 * depth * depth).min(MAX_HISTORY / 8);
        for (rank, ranked) in tried.iter().enumerate() {
            let history = self.memory.history(node.mover, moves[ranked.place()]);
            *history +=
                if rank + 1 == tried.len() { weight } else { -weight } - *history * weight / MAX_HISTORY;
        }
    }
}
