//! The search of one node to a fixed depth: fail-soft principal variation search, or expectimax.

use anygame_engine::random::Random;
use anygame_engine::{Machine, Move, Odds, Role, State, Turn};
use rand_core::SeedableRng;
use smallvec::SmallVec;

use super::evaluation::Evaluator;
use super::history::HistoryTable;
use super::node::{Choices, Node};
use super::score::{BoundedScore, Window};
use super::transposition::{Bound, Entry, TranspositionTable, key_of};
use crate::limits::Limits;
use crate::search::SearchResult;
use crate::shuffle::shuffle;
use crate::successors::Successors;

type ByChoice<T> = SmallVec<[T; 32]>;

#[derive(Clone, Copy)]
pub struct RootMove {
    pub action: Move,
    pub score: BoundedScore,
}

/// What a search has found so far, which stands even if it is interrupted.
#[derive(Default)]
pub struct Progress {
    pub node_count: usize,
    /// As of the last move that was searched in full at the root.
    pub best: Option<RootMove>,
    /// Whether it has met a choice that is not one player's alone.
    pub has_seen_joint_choice: bool,
}

/// A search under way. It borrows all that outlasts it.
pub struct Pvs<'a> {
    pub machine: &'a mut Machine,
    pub limits: Limits<'a>,
    pub role: Role,
    /// By role.
    pub is_chance: &'a [bool],
    pub evaluator: &'a mut Evaluator,
    pub table: &'a mut TranspositionTable,
    pub history: &'a mut HistoryTable,
    /// Scratch space, which each level of the recursion borrows.
    pub buffers: &'a mut Vec<Successors>,
    pub progress: &'a mut Progress,
    /// Shuffles the root's moves, of which the first wins an exact tie.
    pub root_seed: u64,
}

/// A node whose choices are being searched.
///
/// As in negamax, the scores and windows that go with it are the chooser's, who therefore maximises.
/// All others are the role's.
struct Frame<'a> {
    node: Node<'a>,
    depth: usize,
    choices: &'a Choices<'a>,
    /// By choice, if the choices end the step.
    successors: &'a Successors,
    /// By choice.
    static_scores: &'a [BoundedScore],
    /// What is known of any state before it is evaluated.
    unknown: BoundedScore,
}

struct Best {
    score: BoundedScore,
    choice: usize,
}

impl Pvs<'_> {
    /// Searches a state below the root.
    fn search_state(
        &mut self,
        state: &State,
        turn: &Turn,
        depth: usize,
        window: Window,
    ) -> SearchResult<BoundedScore> {
        anygame_engine::deep(|| self.search(Node::new(state, turn, self.role), depth, window))
    }

    pub fn search(&mut self, node: Node<'_>, depth: usize, window: Window) -> SearchResult<BoundedScore> {
        // 1. Probe the transposition table. The root takes only the hash move from it, since a score
        //    is no use there without its move.
        let key = key_of(node);
        let entry = self.table.probe(key);
        let hash_move = entry.map(|entry| entry.best_choice as usize);
        let entry = entry.filter(|_| !node.is_root);
        if let Some(score) = entry.and_then(|entry| entry.cutoff(depth, window)) {
            return Ok(score);
        }

        // 2. Check the limits.
        if self.limits.are_reached(self.progress.node_count) {
            return Err(self.machine.interrupted());
        }

        // 3. Search the choices.
        let mut successors = self.buffers.pop().unwrap_or_default();
        let outcome = self.search_choices(node, depth, window, hash_move, &mut successors);
        self.buffers.push(successors);
        let Best { mut score, choice } = outcome?;

        // 4. Store the result. What was proved before still holds.
        if let Some(old) = entry {
            score = score.tightened_by(old.score);
        }
        score.value = score.value.max(score.low).min(score.high);
        let bound = Bound::of(score.value, window);
        self.table.store(key, Entry { score, bound, depth: depth as u16, best_choice: choice as u32 });
        Ok(score)
    }

    fn search_choices(
        &mut self,
        node: Node<'_>,
        depth: usize,
        window: Window,
        hash_move: Option<usize>,
        successors: &mut Successors,
    ) -> SearchResult<Best> {
        // 1. Generate the choices.
        let is_min = node.is_min();
        let choices = node.choices(self.role, self.is_chance);
        self.progress.has_seen_joint_choice |= choices.is_chance || !choices.ends_step;

        // 2. Make and evaluate all successors before any is searched: a batch costs little more than one.
        let mut static_scores = ByChoice::from_elem(self.evaluator.unknown, choices.count());
        if choices.ends_step {
            successors.make(self.machine, &choices.steps)?;
            self.progress.node_count += choices.count();
            for (score, (state, turn)) in static_scores.iter_mut().zip(successors.iter()) {
                *score = self.evaluator.evaluate(state, turn).negated_if(is_min);
            }
        }
        let unknown = self.evaluator.unknown.negated_if(is_min);
        let frame =
            Frame { node, depth, choices: &choices, successors, static_scores: &static_scores, unknown };

        // 3. Order the moves, to get cutoffs early. At the horizon there is nothing left to save.
        let mut order: ByChoice<usize> = (0..choices.count()).collect();
        if node.is_root {
            shuffle(&mut order, &mut Random::seed_from_u64(self.root_seed));
        }
        if depth > 1 {
            self.order_moves(&frame, hash_move, &mut order);
        }

        // 4. Search them.
        let Best { mut score, choice } = if choices.is_chance {
            Best { score: self.expectimax(&frame, &order)?, choice: order[0] }
        } else {
            self.maximise(&frame, &order, window.negated_if(is_min))?
        };

        // 5. Give up the bounds that a reply outside the sample could break.
        if choices.is_sampled {
            score.high = unknown.high;
            if choices.is_chance {
                score.low = unknown.low;
            }
        }

        // 6. Update the history heuristic.
        self.history.reward(choices.action(choice), depth);
        let score = if choices.ends_step { score.one_step_earlier() } else { score };
        Ok(Best { score: score.negated_if(is_min), choice })
    }

    /// Immediate wins first, then the hash move, then the rest by static evaluation and history.
    fn order_moves(&self, frame: &Frame<'_>, hash_move: Option<usize>, order: &mut [usize]) {
        let priority = |(choice, score): (usize, &BoundedScore)| {
            if score.low >= frame.unknown.high {
                f32::INFINITY
            } else if hash_move == Some(choice) {
                f32::MAX
            } else {
                score.value + self.history.bonus(frame.choices.action(choice))
            }
        };
        let priorities: ByChoice<f32> = frame.static_scores.iter().enumerate().map(priority).collect();
        order.sort_by(|&a, &b| priorities[b].total_cmp(&priorities[a]));
    }

    /// The mean over chance's choices. Each counts towards it, so each gets the full window.
    fn expectimax(&mut self, frame: &Frame<'_>, order: &[usize]) -> SearchResult<BoundedScore> {
        let odds = match self.machine.lottery(frame.node.state, frame.node.turn)? {
            Some((_, odds)) => odds,
            None => Odds::even(order.len()),
        };
        let mut mean = BoundedScore::exactly(0.0);
        for &choice in order {
            let probability = odds.probability(choice) as f32;
            let child = self.search_child(frame, choice, frame.unknown.window())?;
            mean.value += probability * child.value;
            mean.low += probability * child.low;
            mean.high += probability * child.high;
            mean.low_steps = mean.low_steps.max(child.low_steps);
            mean.high_steps = mean.high_steps.max(child.high_steps);
        }
        Ok(mean)
    }

    /// The best of a player's choices.
    fn maximise(&mut self, frame: &Frame<'_>, order: &[usize], mut window: Window) -> SearchResult<Best> {
        let mut best = Best { score: BoundedScore::exactly(f32::NEG_INFINITY), choice: order[0] };
        for (tried, &choice) in order.iter().enumerate() {
            // 1. Principal variation search. Later moves seldom win, so a null window first tries to
            //    show that they are no better, and only those that are get a full search.
            let child = if tried > 0 && frame.depth > 1 && window.is_wider_than_null() {
                let scout = self.search_child(frame, choice, Window::just_above(window.alpha))?;
                if window.contains(scout.value) { self.search_child(frame, choice, window)? } else { scout }
            } else {
                self.search_child(frame, choice, window)?
            };

            // 2. Keep the best. A value that is proved beats the same value hoped for.
            let is_surer = child.low >= best.score.value && child.low > best.score.low;
            best.score.raise_low(child);
            best.score.high = best.score.high.max(child.high);
            best.score.high_steps = best.score.high_steps.max(child.high_steps);
            if child.value > best.score.value || is_surer {
                best.score.value = child.value;
                best.choice = choice;
                window.alpha = window.alpha.max(child.value);
                if frame.node.is_root && !frame.node.is_min() {
                    self.report_root_move(frame, choice, child);
                }
            }

            // 3. Beta cutoff. The choices left out could be worth anything.
            if window.alpha >= window.beta && tried + 1 < order.len() {
                best.score.high = best.score.high.max(frame.unknown.high);
                break;
            }
        }
        Ok(best)
    }

    #[inline]
    fn search_child(
        &mut self,
        frame: &Frame<'_>,
        choice: usize,
        window: Window,
    ) -> SearchResult<BoundedScore> {
        let is_min = frame.node.is_min();
        let window = window.negated_if(is_min);
        let score = if !frame.choices.ends_step {
            self.search(frame.node.after_own_move(choice), frame.depth, window)?
        } else if frame.depth <= 1 || frame.static_scores[choice].is_exact() {
            return Ok(frame.static_scores[choice]);
        } else {
            let state = &frame.successors.states()[choice];
            let turn = &frame.successors.turns()[choice];
            self.search_state(state, turn, frame.depth - 1, window)?
        };
        Ok(score.negated_if(is_min))
    }

    /// A proved loss displaces no move, since the rest of the iteration may find a better one.
    fn report_root_move(&mut self, frame: &Frame<'_>, choice: usize, score: BoundedScore) {
        if score.high > frame.unknown.low || self.progress.best.is_none() {
            let action = frame.node.turn.moves_of(self.role).get(choice);
            self.progress.best = action.map(|&action| RootMove { action, score });
        }
    }
}
