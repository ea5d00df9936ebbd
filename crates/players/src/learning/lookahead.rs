//! The search that teaches a network any game but a duel: each role takes the move whose next position is best for it.
//!
//! In trials a small tree search taught less, since it mostly confirms the policy that it is given.

use std::sync::Arc;

use anygame_engine::random::{Random, fraction};
use anygame_engine::{Machine, Role, State};
use smallvec::SmallVec;

use crate::limits::Limits;
use crate::network::evaluator::{Guide, Network};
use crate::search::{MoveStats, Search, SearchResult};
use crate::successors::{Step, Successors};

/// Where chance or another player moves too, a move's value is the mean over this many draws of theirs.
const DRAWS: usize = 4;

pub struct Lookahead {
    guide: Guide,
    successors: Successors,
    /// Each with the role whose move it is.
    stats: Vec<(Role, MoveStats)>,
    /// By role, after the first chooser's best move.
    goals: Option<Vec<f64>>,
    node_count: usize,
}

impl Lookahead {
    pub fn new(network: Arc<Network>) -> Self {
        Self {
            guide: Guide::new(network),
            successors: Successors::default(),
            stats: Vec::new(),
            goals: None,
            node_count: 0,
        }
    }
}

impl Search for Lookahead {
    /// Of each role's moves it tries as many as the limit on work, drawn by the policy.
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        limits: Limits<'_>,
        random: &mut Random,
    ) -> SearchResult {
        let game = machine.game().clone();
        let turn = machine.turn(state)?;
        let mut judged = SmallVec::<[f32; 4]>::from_elem(0.0, game.roles().len());
        self.stats.clear();
        (self.goals, self.node_count) = (None, 0);

        // 1. Draw what the others may do: chance by its odds, and the players by the policy.
        self.guide.judge(state, &turn, &mut judged);
        let priors: Vec<Vec<f32>> =
            turn.seats().map(|(role, moves)| self.guide.priors(role, moves).collect()).collect();
        let is_choice = |&seat: &usize| turn.seat(seat).1.len() > 1 && !game.is_chance(turn.seat(seat).0);
        let seats: Vec<_> = (0..priors.len()).filter(is_choice).collect();
        let mut draws = Vec::new();
        for _ in 0..if turn.choosers().count() > 1 { DRAWS } else { 1 } {
            let mut moves = machine.random_joint(state, &turn, random)?;
            seats
                .iter()
                .for_each(|&seat| moves[seat] = turn.seat(seat).1[likely(&priors[seat], 1, random)[0]]);
            draws.push(moves);
        }

        // 2. Try each player's moves against those.
        for &seat in &seats {
            let (role, legal) = turn.seat(seat);
            let tried = likely(&priors[seat], limits.playouts, random);
            let mut steps = Vec::new();
            for (&place, draw) in tried.iter().flat_map(|place| draws.iter().map(move |draw| (place, draw))) {
                let mut moves = draw.clone();
                moves[seat] = legal[place];
                steps.push(Step { state, moves });
            }
            self.successors.make_leniently(machine, &steps)?;
            self.node_count += steps.len();
            let mut means = vec![0.0; tried.len() * judged.len()];
            for (number, (next, turn)) in self.successors.iter().enumerate() {
                match turn.ending {
                    Some(_) => judged.iter_mut().zip(&turn.goals).for_each(|(own, &goal)| *own = goal as f32),
                    None => self.guide.judge(next, turn, &mut judged),
                }
                let mean = &mut means[number / draws.len() * judged.len()..];
                mean.iter_mut()
                    .zip(&judged)
                    .for_each(|(mean, &goal)| *mean += f64::from(goal) / draws.len() as f64);
            }
            let outcomes = tried.iter().zip(means.chunks(judged.len()));
            let best = outcomes.max_by(|(_, a), (_, b)| a[role.index()].total_cmp(&b[role.index()]));
            if let Some((&place, goals)) = best {
                self.stats.push((
                    role,
                    MoveStats { action: legal[place], visits: 1.0, value: goals[role.index()], proof: None },
                ));
                self.goals.get_or_insert_with(|| goals.to_vec());
            }
        }
        Ok(())
    }

    fn move_stats(&self, role: Role) -> Vec<MoveStats> {
        self.stats.iter().filter(|(owner, _)| *owner == role).map(|&(_, stats)| stats).collect()
    }

    fn node_count(&self) -> usize {
        self.node_count
    }

    fn root_goals(&self) -> Option<Vec<f64>> {
        self.goals.clone()
    }
}

/// Up to `count` different places, each drawn in proportion to its prior: an exponential race.
fn likely(priors: &[f32], count: usize, random: &mut Random) -> Vec<usize> {
    let mut places: Vec<_> = (0..priors.len()).collect();
    if count < places.len() {
        let time =
            |&prior: &f32| -crate::math::ln(1.0 - fraction(random)) / f64::from(prior.max(f32::MIN_POSITIVE));
        let times: Vec<_> = priors.iter().map(time).collect();
        places.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        places.truncate(count.max(1));
    }
    places
}
