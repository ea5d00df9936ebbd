//! Alpha-beta with iterative deepening, for one role against all the others.
//!
//! The learnt value function judges the horizon and orders the moves. Beside each estimate goes
//! an interval that is proved, so a search that closes it has solved the position.

mod table;

use std::sync::Arc;
use std::time::Instant;

use anygame_engine::random::Random;
use anygame_engine::{JointMove, Machine, Move, Role, State, Turn};
use smallvec::SmallVec;

use table::{Bound, Entry, Table, key_of};

use crate::allowance::Allowance;
use crate::children::Children;
use crate::search::{Answer, Opinion, Search};
use crate::study::Study;

const MAX_DEPTH: usize = 1000;
/// Of the others' simultaneous replies to a move, at most this many are tried.
const MAX_REPLIES: usize = 256;

#[derive(Clone, Copy, Debug)]
pub struct Finding {
    pub value: f32,
    /// The true value is proved to lie between these.
    low: f32,
    high: f32,
}

impl Finding {
    pub fn is_exact(self) -> bool {
        self.low >= self.high
    }

    fn exactly(value: f32) -> Self {
        Self { value, low: value, high: value }
    }

    fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self { value: -self.value, low: -self.high, high: -self.low } } else { self }
    }
}

/// A choice within a step. The role chooses first, so that the others answer as if they knew its move.
#[derive(Clone, Copy)]
struct Point<'a> {
    state: &'a State,
    turn: &'a Turn,
    /// The place of the role's move, once it has chosen.
    own: Option<usize>,
}

pub struct AlphaBeta {
    study: Arc<Study>,
    role: Role,
    is_chance: Vec<bool>,
    /// What is known of any state before it is searched.
    unknown: Finding,
    table: Table,
    spare: Vec<Children>,
    /// By move's key, how often it has been the best.
    history: Vec<f32>,
    allowance: Allowance,
    positions: usize,
    /// The best choice at the root, as of the last move that was searched in full there.
    best: Option<(Move, Finding)>,
    /// Whether it has met an ending with another sum than the study's, or a choice that is not one player's.
    pub is_not_a_duel: bool,
}

impl AlphaBeta {
    pub fn new(study: Arc<Study>, role: Role, memory: usize) -> Self {
        let game = &study.game;
        let rivals: f64 =
            game.roles().filter(|&other| other != role).map(|other| game.goal_ceiling(other)).sum();
        let floor = study.constant_sum.map_or(f64::NEG_INFINITY, |sum| sum - rivals);
        Self {
            role,
            is_chance: game.roles().map(|role| game.is_chance(role)).collect(),
            unknown: Finding { value: 0.0, low: floor as f32, high: game.goal_ceiling(role) as f32 },
            table: Table::new(memory),
            spare: Vec::new(),
            history: Vec::new(),
            allowance: Allowance { stop_at: Instant::now(), playouts: 0 },
            positions: 0,
            best: None,
            is_not_a_duel: false,
            study,
        }
    }

    /// Deepens until the value is exact or the allowance is used.
    pub fn deepen(&mut self, machine: &mut Machine, state: &State, allowance: Allowance) -> Answer<Finding> {
        (self.allowance, self.positions, self.best) = (allowance, 0, None);
        self.history.iter_mut().for_each(|count| *count /= 4.0);
        let turn = machine.turn(state)?;
        let mut finding = self.glance(state, &turn);
        for depth in 1..=MAX_DEPTH {
            if finding.is_exact() {
                break;
            }
            self.table.renew();
            let window = [self.unknown.low, self.unknown.high];
            finding = self.choose(machine, self.point(state, &turn), depth, window, true)?;
        }
        Ok(if finding.is_exact() { Finding::exactly(finding.low) } else { finding })
    }

    /// In a duel, a step that keeps a state's value, if that can be proved.
    pub fn proved_step(
        &mut self,
        machine: &mut Machine,
        state: &State,
        allowance: Allowance,
    ) -> Answer<Option<JointMove>> {
        let (turn, goal) = (machine.turn(state)?, self.deepen(machine, state, allowance)?);
        let mut children = Children::default();
        children.make(
            machine,
            &(0..turn.joint_count()).map(|joint| (state, turn.joint(joint))).collect::<Vec<_>>(),
        )?;
        let is_rival = self.point(state, &turn).own.is_some();
        let window =
            if is_rival { [goal.value, goal.value.next_up()] } else { [goal.value.next_down(), goal.value] };
        for depth in (0..MAX_DEPTH).filter(|_| goal.is_exact() && turn.ending.is_none()) {
            for (joint, (child, child_turn)) in children.states().iter().zip(children.turns()).enumerate() {
                let finding = match depth {
                    1.. if child_turn.ending.is_none() => {
                        self.enter(machine, child, child_turn, depth, window)?
                    }
                    _ => self.glance(child, child_turn),
                };
                if finding.negated_if(is_rival).low >= goal.negated_if(is_rival).value {
                    return Ok(Some(turn.joint(joint)));
                }
            }
        }
        Ok(None)
    }

    fn point<'a>(&self, state: &'a State, turn: &'a Turn) -> Point<'a> {
        let must_wait = turn.moves_of(self.role).len() < 2 && turn.choosers().next().is_some();
        Point { state, turn, own: must_wait.then_some(0) }
    }

    /// A state's value without search.
    fn glance(&mut self, state: &State, turn: &Turn) -> Finding {
        if turn.ending.is_some() {
            self.is_not_a_duel |= self.study.constant_sum != Some(turn.goals.iter().sum());
            return Finding::exactly(turn.goals[self.role.index()] as f32);
        }
        Finding {
            value: self.study.model.cautious_value(&self.study.game, state, self.role.index()),
            ..self.unknown
        }
    }

    /// The step in which the role makes its move number `own`, and the others their reply number `reply`.
    fn step(&self, turn: &Turn, own: usize, mut reply: usize) -> JointMove {
        let pick = |(role, moves): (Role, &[Move])| {
            if role == self.role {
                return moves[own];
            }
            let action = moves[reply % moves.len()];
            reply /= moves.len();
            action
        };
        turn.seats().map(pick).collect()
    }

    fn enter(
        &mut self,
        machine: &mut Machine,
        state: &State,
        turn: &Turn,
        depth: usize,
        window: [f32; 2],
    ) -> Answer<Finding> {
        anygame_engine::deep(|| self.choose(machine, self.point(state, turn), depth, window, false))
    }

    fn choose(
        &mut self,
        machine: &mut Machine,
        point: Point<'_>,
        depth: usize,
        [alpha, beta]: [f32; 2],
        is_root: bool,
    ) -> Answer<Finding> {
        // 1. Look the point up.
        let key = key_of(point.state).wrapping_mul(2 * point.own.map_or(0, |own| own as u64 + 1) + 1);
        let known = self.table.get(key);
        if let Some(Entry { finding, bound, depth: known_depth, .. }) = known.filter(|_| !is_root) {
            let settles = match bound {
                Bound::Exact => true,
                Bound::AtLeast => finding.value >= beta,
                Bound::AtMost => finding.value <= alpha,
            };
            if finding.is_exact() || finding.low >= beta {
                return Ok(Finding { value: finding.low, ..finding });
            } else if finding.high <= alpha {
                return Ok(Finding { value: finding.high, ..finding });
            } else if settles && usize::from(known_depth) >= depth {
                return Ok(finding);
            }
        }
        if self.positions >= self.allowance.playouts || Instant::now() > self.allowance.stop_at {
            return Err(machine.interrupted());
        }

        // 2. Search its choices, with the signs turned so that the chooser maximises.
        let mut children = self.spare.pop().unwrap_or_default();
        let outcome = self.try_choices(
            machine,
            point,
            &mut children,
            depth,
            [alpha, beta],
            known.map(|entry| entry.best),
            is_root,
        );
        self.spare.push(children);
        let (mut finding, best) = outcome?;

        // 3. Remember the result. What was proved before still holds, but at the root a proof is no use without its move.
        if let Some(Entry { finding: old, .. }) = known.filter(|_| !is_root) {
            (finding.low, finding.high) = (finding.low.max(old.low), finding.high.min(old.high));
        }
        finding.value = finding.value.max(finding.low).min(finding.high);
        let bound = match finding.value {
            value if value >= beta => Bound::AtLeast,
            value if value <= alpha => Bound::AtMost,
            _ => Bound::Exact,
        };

        self.table.set(key, Entry { finding, bound, depth: depth as u16, best });
        Ok(finding)
    }

    #[expect(clippy::too_many_arguments, reason = "the frame of one recursion")]
    fn try_choices(
        &mut self,
        machine: &mut Machine,
        point: Point<'_>,
        children: &mut Children,
        depth: usize,
        [alpha, beta]: [f32; 2],
        known_best: Option<u32>,
        is_root: bool,
    ) -> Answer<(Finding, u32)> {
        let Point { state, turn, own } = point;
        let others = || turn.choosers().filter(|(role, _)| *role != self.role);
        let replies = others().map(|(_, moves)| moves.len()).fold(1, usize::saturating_mul);
        let is_rival = own.is_some();
        let is_chance = is_rival && others().all(|(role, _)| self.is_chance[role.index()]);
        let count = if is_rival {
            replies.min(MAX_REPLIES.max(others().next().map_or(1, |seat| seat.1.len())))
        } else {
            turn.moves_of(self.role).len().max(1)
        };
        let step = |choice| {
            own.map_or_else(
                || self.step(turn, choice, 0),
                |own| self.step(turn, own, choice * (replies / count)),
            )
        };
        let steps: Vec<_> = (0..count).map(|choice| (state, step(choice))).collect();
        let ends_step = is_rival || replies == 1;
        self.is_not_a_duel |= is_chance || !ends_step;
        let mut glances = SmallVec::<[Finding; 32]>::from_elem(self.unknown, count);
        if ends_step {
            children.make(machine, &steps)?;
            self.positions += count;
            for (glance, (state, turn)) in
                glances.iter_mut().zip(children.states().iter().zip(children.turns()))
            {
                *glance = self.glance(state, turn).negated_if(is_rival);
            }
        }
        let seat = turn
            .seats()
            .position(|(role, moves)| moves.len() > 1 && (role != self.role) == is_rival)
            .unwrap_or(0);
        let mut order: SmallVec<[usize; 32]> = (0..count).collect();
        if depth > 1 {
            let merit = |choice: usize| match known_best {
                _ if glances[choice].low >= self.unknown.negated_if(is_rival).high => f32::INFINITY,
                Some(best) if best as usize == choice => f32::MAX,
                _ => {
                    glances[choice].value
                        + self
                            .history
                            .get(steps[choice].1[seat].key())
                            .map_or(0.0, |count| count.sqrt().sqrt())
                }
            };
            let merits: SmallVec<[f32; 32]> = (0..count).map(merit).collect();
            order.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
        }

        let [mut alpha, beta] = if is_rival { [-beta, -alpha] } else { [alpha, beta] };
        let unknown = self.unknown.negated_if(is_rival);
        let (mut all, mut best) =
            (Finding::exactly(if is_chance { 0.0 } else { f32::NEG_INFINITY }), order[0]);
        for (tried, &choice) in order.iter().enumerate() {
            let mut look = |this: &mut Self, depth: usize, [alpha, beta]: [f32; 2]| {
                let window = if is_rival { [-beta, -alpha] } else { [alpha, beta] };
                let finding = match ends_step {
                    true if depth <= 1 || glances[choice].is_exact() => return Ok(glances[choice]),
                    true => this.enter(
                        machine,
                        &children.states()[choice],
                        &children.turns()[choice],
                        depth - 1,
                        window,
                    ),
                    false => this.choose(machine, Point { own: Some(choice), ..point }, depth, window, false),
                };
                finding.map(|finding| finding.negated_if(is_rival))
            };
            if is_chance {
                let (child, share) = (look(self, depth, [unknown.low, unknown.high])?, 1.0 / count as f32);
                all = Finding {
                    value: all.value + share * child.value,
                    low: all.low + share * child.low,
                    high: all.high + share * child.high,
                };
                continue;
            }
            // Later moves seldom win, so they are first only shown to be no better.
            let mut child = unknown;
            let is_scouted = tried > 0 && depth > 1 && alpha.next_up() < beta;
            if is_scouted {
                child = look(self, depth, [alpha, alpha.next_up()])?;
            }
            if !is_scouted || (child.value > alpha && child.value < beta) {
                child = look(self, depth, [alpha, beta])?;
            }
            // A value that is proved beats the same value hoped for.
            let is_surer = child.low >= all.value && child.low > all.low;
            (all.low, all.high) = (all.low.max(child.low), all.high.max(child.high));
            if child.value > all.value || is_surer {
                (all.value, best, alpha) = (child.value, choice, alpha.max(child.value));
                // When all is lost, the move that held out longest stays.
                if is_root && !is_rival && (child.high > unknown.low || self.best.is_none()) {
                    self.best = turn.moves_of(self.role).get(choice).map(|&action| (action, child));
                }
            }
            if alpha >= beta && tried + 1 < count {
                all.high = all.high.max(unknown.high);
                break;
            }
        }
        if count < replies && is_rival {
            all = Finding {
                value: all.value,
                low: if is_chance { unknown.low } else { all.low },
                high: unknown.high,
            };
        }
        let key = steps[best].1[seat].key();
        self.history.resize(self.history.len().max(key + 1), 0.0);
        self.history[key] += (depth * depth) as f32;
        Ok((all.negated_if(is_rival), best as u32))
    }
}

impl Search for AlphaBeta {
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        allowance: Allowance,
        _: &mut Random,
    ) -> Answer {
        self.deepen(machine, state, allowance).map(drop)
    }

    fn node_count(&self) -> usize {
        self.positions
    }

    fn opinions(&self, _: Role) -> Vec<Opinion> {
        let opinion = |(action, finding): (Move, Finding)| Opinion {
            action,
            visits: self.positions as f64,
            value: finding.value.into(),
            is_proved: finding.is_exact(),
        };
        self.best.map(opinion).into_iter().collect()
    }
}
