//! The search that teaches a young network: each role takes the move whose next position is best for it.
//!
//! In trials a small tree search taught less, since it mostly confirms the policy that it is given.

use std::sync::Arc;

use anygame_engine::random::{Random, fraction};
use anygame_engine::{Machine, Role, State};
use smallvec::SmallVec;

use crate::choice::deciding_seats;
use crate::evaluator::Judgements;
use crate::limits::Limits;
use crate::network::evaluator::{Network, NetworkEvaluator};
use crate::search::{MoveStats, Search, SearchResult};
use crate::successors::{Step, Successors};

/// Where chance or another player moves too, a move's value is the mean over this many draws of theirs.
const DRAWS: usize = 4;

pub struct Lookahead {
    evaluator: NetworkEvaluator,
    judgements: Judgements,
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
            judgements: Judgements::new(network.features.game.roles().len()),
            evaluator: NetworkEvaluator::new(network),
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
        let role_count = machine.game().roles().len();
        let turn = machine.turn(state)?;
        self.stats.clear();
        (self.goals, self.node_count) = (None, 0);

        // 1. Draw what the others may do: chance by its odds, and the players by the policy.
        let root = (std::slice::from_ref(state), std::slice::from_ref(&turn));
        self.judgements.make(&mut self.evaluator, root, &[0], true)?;
        let mut all = self.judgements.priors(0).iter().copied();
        let priors: Vec<Vec<f32>> =
            turn.seats().map(|(_, moves)| all.by_ref().take(moves.len()).collect()).collect();
        let seats = deciding_seats(machine.game(), &turn);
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
            let turns = self.successors.turns();
            let open: SmallVec<[_; 64]> =
                (0..turns.len()).filter(|&place| turns[place].ending.is_none()).collect();
            self.judgements.make(&mut self.evaluator, (self.successors.states(), turns), &open, false)?;
            let mut means = vec![0.0; tried.len() * role_count];
            let mut judged = 0;
            for (place, turn) in turns.iter().enumerate() {
                for (role, mean) in
                    means[place / draws.len() * role_count..][..role_count].iter_mut().enumerate()
                {
                    let goal = if turn.ending.is_some() {
                        turn.goals[role]
                    } else {
                        self.judgements.goals(judged)[role].into()
                    };
                    *mean += goal / draws.len() as f64;
                }
                judged += usize::from(turn.ending.is_none());
            }
            let outcomes = tried.iter().zip(means.chunks(role_count));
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
