//! Who meets whom, batch by batch. The plan and the results of earlier batches fix each batch.
//!
//! A stored tournament is resumed by drawing its schedule again, so what a plan draws must never change.

use std::collections::HashSet;

use anygame_engine::random::{Random, below};
use rand_core::{RngCore, SeedableRng};

use crate::gauntlet::{Fixtures, identities, lanes};
use crate::pairing::{Pairing, opening_seed};
use crate::plan::{Format, Plan};
use crate::results::{Results, Score};
use crate::swiss::{Meetings, Round};

/// The tries that a Swiss round spends on avoiding repeated pairings.
const MAX_PAIRING_WORK: usize = 100_000;

/// A pairing before it has its number and seed.
struct Lineup {
    round: usize,
    game: usize,
    seats: Vec<usize>,
}

pub struct Schedule<'a> {
    plan: &'a Plan,
    /// A gauntlet's, with its players' identities.
    fixtures: Option<(Fixtures<'a>, Vec<String>)>,
    random: Random,
    /// In a gauntlet, the next fixture.
    next_slot: usize,
    round: usize,
    /// In a round robin, the next game of the round.
    game: usize,
    meetings: Meetings,
    /// In place of `meetings`, without lookahead.
    met: HashSet<(usize, usize)>,
    byes: Vec<usize>,
    /// The knockout's bracket, and the points and goals that each player had before its present tie.
    pub(crate) bracket: Vec<Option<usize>>,
    scores_before: Vec<Score>,
    /// By player, the number of knockout ties that it has come through.
    pub ties_won: Vec<usize>,
}

/// Each player sits in each seat once.
pub fn rotations(players: &[usize], roles: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..players.len())
        .map(move |first| (first..first + roles).map(|place| players[place % players.len()]).collect())
}

impl<'a> Schedule<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let count = plan.players.len();
        // The first in the file meets the last, and the first two can meet only in the final.
        let mut seeds = vec![0];
        while seeds.len() < count {
            seeds = seeds.iter().flat_map(|&seed| [seed, 2 * seeds.len() - 1 - seed]).collect();
        }
        let bracket = seeds.into_iter().map(|seed| (seed < count).then_some(seed)).collect();
        Self {
            plan,
            fixtures: plan.gauntlet.as_ref().map(|_| (Fixtures::new(plan), identities(plan))),
            random: Random::seed_from_u64(plan.seed),
            next_slot: 0,
            round: 0,
            game: 0,
            meetings: Meetings::new(count),
            met: HashSet::new(),
            byes: vec![0; count],
            bracket,
            scores_before: Vec::new(),
            ties_won: vec![0; count],
        }
    }

    /// The number of matches, unless the tournament stops early.
    pub fn most_matches(plan: &Plan) -> usize {
        if plan.gauntlet.is_some() {
            return Fixtures::new(plan).count().saturating_mul(lanes(plan).count());
        }
        let count = plan.players.len();
        let a_round = plan.games.iter().map(|game| match (plan.format, game.roles.len()) {
            (Format::RoundRobin, 2) => count * (count - 1),
            (Format::Swiss, 2) => count / 2 * 2,
            (Format::Swiss, roles) if roles <= count => count.div_ceil(roles) * roles,
            (Format::Knockout, _) => 2 * (count - 1),
            _ => count,
        });
        a_round.sum::<usize>().saturating_mul(plan.rounds)
    }

    /// Whether every match so far must be over before the next batch is drawn.
    pub fn needs_results(&self) -> bool {
        matches!(self.plan.format, Format::Swiss | Format::Knockout) || self.plan.stop_when_clear
    }

    /// `None` at the end.
    pub fn next_batch(&mut self, results: &Results) -> Option<Vec<Pairing>> {
        if let Some((fixtures, identities)) = &self.fixtures {
            self.next_slot += 1;
            return (self.next_slot <= fixtures.count())
                .then(|| fixtures.batch(self.next_slot - 1, identities));
        }
        let lineups = match self.plan.format {
            Format::Knockout => self.knockout_stage(results)?,
            _ if self.round == self.plan.rounds => return None,
            Format::Swiss => self.swiss_round(results),
            _ if self.plan.stop_when_clear && results.clear_leader().is_some() => return None,
            _ if self.plan.stop_when_clear => {
                // Looking less often as the rounds mount keeps many workers busy, at a quarter more matches at worst.
                let rounds = (self.round / 4).clamp(1, self.plan.rounds - self.round).min(1000);
                (0..rounds * self.plan.games.len()).flat_map(|_| self.round_robin_game()).collect()
            }
            _ => self.round_robin_game(),
        };
        let pairing = |Lineup { round, game, seats }| {
            self.next_slot += 1;
            // Whole in JSON, and in SQLite.
            let seed = self.random.next_u64() >> 11;
            Pairing {
                slot: self.next_slot - 1,
                game,
                seats,
                seed,
                opening_seed: opening_seed(self.plan, round, game),
            }
        };
        Some(lineups.into_iter().map(pairing).collect())
    }

    fn shuffled(&mut self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.plan.players.len()).collect();
        (1..order.len()).for_each(|place| order.swap(place, below(&mut self.random, place + 1)));
        order
    }

    fn round_robin_game(&mut self) -> Vec<Lineup> {
        let round = self.round;
        let game = self.game;
        let order = self.shuffled();
        self.game = (game + 1) % self.plan.games.len();
        self.round += usize::from(self.game == 0);
        let count = order.len();
        let lineups: Vec<_> = match self.plan.games[game].roles.len() {
            // Neighbours in this order seldom share a player, which suits players that take one match at a time.
            2 => (1..count)
                .flat_map(|gap| (0..count).map(move |first| (first, (first + gap) % count)))
                .map(|(a, b)| vec![order[a], order[b]])
                .collect(),
            roles => rotations(&order, roles).collect(),
        };
        lineups.into_iter().map(|seats| Lineup { round, game, seats }).collect()
    }

    fn swiss_round(&mut self, results: &Results) -> Vec<Lineup> {
        let round = self.round;
        self.round += 1;
        let mut ranking = self.shuffled();
        let bye_points = 2.0 * self.plan.games.iter().filter(|game| game.roles.len() == 2).count() as f64;
        let points = |player: usize| {
            results.score(&self.plan.players[player].name).points + bye_points * self.byes[player] as f64
        };
        ranking.sort_by(|&a, &b| points(b).total_cmp(&points(a)));
        let paired = if self.plan.looks_ahead {
            let Round { paired, bye } = self.meetings.pair(&ranking);
            bye.into_iter().for_each(|player| self.byes[player] += 1);
            paired
        } else {
            self.pair_without_lookahead(&ranking)
        };
        let mut lineups = Vec::new();
        for (game, planned) in self.plan.games.iter().enumerate() {
            let roles = planned.roles.len();
            let size = roles.min(ranking.len());
            let order = if roles == 2 { &paired } else { &ranking };
            // A last table that is short takes in those just above it.
            let groups =
                (0..order.len()).step_by(size).map(|first| &order[first.min(order.len() - size)..][..size]);
            lineups.extend(groups.flat_map(|group| rotations(group, roles)).map(|seats| Lineup {
                round,
                game,
                seats,
            }));
        }
        lineups
    }

    /// As the first release paired, for the tournaments that it began.
    fn pair_without_lookahead(&mut self, ranking: &[usize]) -> Vec<usize> {
        let mut paired = ranking.to_vec();
        if let Some(place) = (0..paired.len())
            .rev()
            .min_by_key(|&place| self.byes[paired[place]])
            .filter(|_| paired.len() % 2 == 1)
        {
            self.byes[paired.remove(place)] += 1;
        }
        let mut fresh = paired.clone();
        let mut work = MAX_PAIRING_WORK;
        if self.pair_afresh(&mut fresh, &mut work) {
            paired = fresh;
        } else {
            self.met.clear();
        }
        self.met.extend(paired.chunks(2).flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])]));
        paired
    }

    /// Reorders the players into pairs that have not met, each as near in rank as can be.
    fn pair_afresh(&self, players: &mut [usize], work: &mut usize) -> bool {
        for place in 1..players.len() {
            *work = work.saturating_sub(1);
            if *work > 0 && !self.met.contains(&(players[0], players[place])) {
                players[1..=place].rotate_right(1);
                if self.pair_afresh(&mut players[2..], work) {
                    return true;
                }
                players[1..=place].rotate_left(1);
            }
        }
        players.is_empty()
    }

    fn knockout_stage(&mut self, results: &Results) -> Option<Vec<Lineup>> {
        let scores: Vec<_> = self.plan.players.iter().map(|player| results.score(&player.name)).collect();
        if !self.scores_before.is_empty() && self.bracket.len() > 1 {
            let gain = |player: usize| {
                (
                    [
                        scores[player].points - self.scores_before[player].points,
                        scores[player].goal_sum - self.scores_before[player].goal_sum,
                    ]
                    .map(|gain| (gain * 1e4).round() as i64),
                    std::cmp::Reverse(player),
                )
            };
            self.bracket = self
                .bracket
                .chunks(2)
                .map(|tie| tie.iter().flatten().copied().max_by_key(|&player| gain(player)))
                .collect();
            self.bracket.iter().flatten().for_each(|&player| self.ties_won[player] += 1);
        }
        self.scores_before = scores;
        let mut lineups = Vec::new();
        for tie in self.bracket.chunks(2) {
            let [Some(a), Some(b)] = *tie else { continue };
            for round in 0..self.plan.rounds {
                for (game, planned) in self.plan.games.iter().enumerate() {
                    lineups.extend(rotations(&[a, b], planned.roles.len()).map(|seats| Lineup {
                        round,
                        game,
                        seats,
                    }));
                }
            }
        }
        (self.bracket.len() > 1).then_some(lineups)
    }
}
