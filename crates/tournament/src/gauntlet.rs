//! A gauntlet's matches. Every player has the same fixtures, so one player's never depend on who else is entered.

use anygame_store::LANES;
use sha2::{Digest, Sha256};

use crate::pairing::{Pairing, opening_seed};
use crate::plan::Plan;

/// The matches of one game against one opponent, which together pass or fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    pub game: usize,
    /// `None` in a game for one player.
    pub opponent: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Fixture {
    pub round: usize,
    pub test: usize,
    /// The graded player's. The opponent fills all the others.
    pub seat: usize,
}

pub struct Fixtures<'a> {
    pub plan: &'a Plan,
    pub tests: Vec<Test>,
    first_round: Vec<Fixture>,
}

/// Nothing of one such seed tells of another. It is whole in JSON.
fn derived_seed(plan: &Plan, purpose: &str, fixture: usize, identity: &str) -> u64 {
    let digest = Sha256::digest(format!("{} {purpose} {fixture} {identity}", plan.seed));
    digest.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes) >> 11)
}

impl<'a> Fixtures<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut tests = Vec::new();
        for (game, planned) in plan.games.iter().enumerate() {
            match planned.roles.len() {
                1 => tests.push(Test { game, opponent: None }),
                _ => tests.extend(
                    (0..plan.ungraded_players().len())
                        .map(|opponent| Test { game, opponent: Some(opponent) }),
                ),
            }
        }
        let seats = |test: usize| {
            (0..plan.games[tests[test].game].roles.len()).map(move |seat| Fixture { round: 0, test, seat })
        };
        Self { plan, first_round: (0..tests.len()).flat_map(seats).collect(), tests }
    }

    /// How many each player has.
    pub fn count(&self) -> usize {
        self.first_round.len().saturating_mul(self.plan.rounds)
    }

    pub fn get(&self, number: usize) -> Fixture {
        Fixture {
            round: number / self.first_round.len(),
            ..self.first_round[number % self.first_round.len()]
        }
    }

    /// `player` is a place in the plan. Where one replay would give away the others, its seeds go by `identity`,
    /// which must differ from player to player, and from version to version.
    pub fn pairing(&self, number: usize, player: usize, identity: &str) -> Pairing {
        let Fixture { round, test, seat } = self.get(number);
        let Test { game, opponent } = self.tests[test];
        let planned = &self.plan.games[game];
        let identity = (planned.has_chance || planned.is_hidden).then_some(identity);
        Pairing {
            slot: number,
            game,
            seats: (0..planned.roles.len())
                .map(|place| opponent.filter(|_| place != seat).unwrap_or(player))
                .collect(),
            seed: derived_seed(self.plan, "match", number, identity.unwrap_or_default()),
            opening_seed: identity.map_or(opening_seed(self.plan, round, game), |identity| {
                derived_seed(self.plan, "opening", number, identity)
            }),
        }
    }

    /// One fixture for all of the plan's graded players, in the order of their slots.
    pub fn batch(&self, number: usize, identities: &[String]) -> Vec<Pairing> {
        let pairing = |(player, lane): (usize, usize)| Pairing {
            slot: number * LANES + lane,
            ..self.pairing(number, player, &identities[player])
        };
        let mut batch: Vec<_> = lanes(self.plan).map(pairing).collect();
        batch.sort_by_key(|pairing| pairing.slot);
        batch
    }
}

/// By player, what [`Fixtures::pairing`] takes.
pub fn identities(plan: &Plan) -> Vec<String> {
    plan.players
        .iter()
        .map(|player| format!("{:x}", Sha256::digest(serde_json::to_vec(player).unwrap_or_default())))
        .collect()
}

/// Each graded player's place in the plan, with its lane.
pub fn lanes(plan: &Plan) -> impl Iterator<Item = (usize, usize)> {
    plan.gauntlet.iter().flat_map(|gauntlet| (gauntlet.opponents..).zip(gauntlet.lanes.iter().copied()))
}

/// How a gauntlet's players differ from those of its last run.
#[derive(Default)]
pub struct Turnover {
    /// Those of the players that have changed.
    pub retired_lanes: Vec<usize>,
    /// The names of those that are no longer entered. They stay, so that a slip loses no grade.
    pub absent: Vec<String>,
}

/// Gives each player that is unchanged since `earlier` its old lane, and each other a new one.
pub fn inherit_lanes(plan: &mut Plan, earlier: &Plan) -> Turnover {
    let mut turnover = Turnover::default();
    let Some(gauntlet) = &mut plan.gauntlet else { return turnover };
    let mut inherited = vec![None; gauntlet.lanes.len()];
    for (place, lane) in lanes(earlier) {
        let old = &earlier.players[place];
        match plan.players[gauntlet.opponents..].iter().position(|new| new.name == old.name) {
            Some(new) if plan.players[gauntlet.opponents + new].is_same(old) => inherited[new] = Some(lane),
            Some(_) => turnover.retired_lanes.push(lane),
            None => {
                turnover.absent.push(old.name.clone());
                plan.players.push(old.clone());
                inherited.push(Some(lane));
            }
        }
    }
    let mut unused = lanes(earlier).map(|(_, lane)| lane + 1).max().unwrap_or(0)..;
    gauntlet.lanes = inherited.into_iter().filter_map(|lane| lane.or_else(|| unused.next())).collect();
    turnover
}
