//! The tables that results make.

use std::collections::{BTreeMap, BTreeSet};

use anygame_referee::FaultKind;
use schemars::JsonSchema;
use serde::Serialize;

use crate::ratings::{CrossTable, Points, Rating, fit};
use crate::results::{Record, Results};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Standing {
    pub name: String,
    pub matches: usize,
    /// On Elo's scale, with a mean of 1500.
    pub rating: f64,
    /// Half the width of the rating's 95% interval, which only independent matches narrow.
    pub margin: f64,
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
    pub mean_goal: f64,
    /// Errors in moves, by cause.
    pub errors: BTreeMap<FaultKind, usize>,
    /// Errors at the start, by cause. They cost nothing.
    pub start_errors: BTreeMap<FaultKind, usize>,
    /// The matches in which random moves were played for it. So far, its rating is not its own.
    pub substituted_matches: usize,
    /// The cross table's row: the percentage of the points that it took from each rival that it met.
    pub against: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Standings {
    /// The highest rating first.
    pub standings: Vec<Standing>,
    pub by_game: BTreeMap<String, Vec<Standing>>,
    /// Those that are recorded, failed ones included.
    pub matches: usize,
    /// Those that could not be played, and count for nobody.
    pub failed: usize,
    /// All but those that repeat an earlier one, seat for seat and move for move.
    pub distinct_matches: usize,
    /// Those, and the repeats that had dice of their own. Only these narrow the intervals.
    pub independent_matches: usize,
}

impl Results {
    /// The table over all games, the highest rating first.
    pub fn overall(&self) -> Vec<Standing> {
        table(&self.games.values().collect::<Vec<_>>())
    }

    pub fn standings(&self) -> Standings {
        let by_game = self.games.iter().map(|(game, records)| (game.clone(), table(&[records]))).collect();
        Standings {
            standings: self.overall(),
            by_game,
            matches: self.matches,
            failed: self.failed,
            distinct_matches: self.matches - self.repeats,
            independent_matches: self.matches - self.foregone,
        }
    }
}

fn table(games: &[&BTreeMap<String, Record>]) -> Vec<Standing> {
    let names: Vec<_> =
        games.iter().flat_map(|records| records.keys()).collect::<BTreeSet<_>>().into_iter().collect();
    let versus = |name: &String, rival: &String| {
        let meetings = games
            .iter()
            .filter(|_| name != rival)
            .filter_map(|records| Some(records.get(name)?.versus(rival, records.get(rival)?, records.len())));
        meetings.fold(Points::default(), |sum, points| sum + points)
    };
    let cross: CrossTable =
        names.iter().map(|name| names.iter().map(|rival| versus(name, rival)).collect()).collect();
    let tenths = |value: f64| (value * 10.0).round() / 10.0;
    let standing = |(place, rating): (usize, Rating)| {
        let name = &names[place];
        let records = || games.iter().filter_map(|records| records.get(*name));
        let sum = |count: fn(&Record) -> usize| records().map(count).sum::<usize>();
        let by_kind = |counts: fn(&Record) -> &BTreeMap<FaultKind, usize>| {
            let mut all = BTreeMap::new();
            records().flat_map(counts).for_each(|(&kind, count)| *all.entry(kind).or_default() += count);
            all
        };
        let matches = sum(Record::matches);
        Standing {
            name: (*name).clone(),
            matches,
            rating: tenths(rating.value),
            margin: tenths(
                rating.margin
                    * (matches.max(1) as f64 / (matches - sum(|record| record.repeats)).max(1) as f64).sqrt(),
            ),
            wins: sum(|record| record.wins),
            draws: sum(|record| record.draws),
            losses: sum(|record| record.losses),
            mean_goal: tenths(records().map(Record::goal_sum).sum::<f64>() / matches.max(1) as f64),
            errors: by_kind(|record| &record.errors),
            start_errors: by_kind(|record| &record.start_errors),
            substituted_matches: sum(|record| record.substituted_matches),
            against: names
                .iter()
                .zip(&cross[place])
                .filter(|(_, points)| points.at_stake > 0.0)
                .map(|(&rival, points)| (rival.clone(), tenths(100.0 * points.taken / points.at_stake)))
                .collect(),
        }
    };
    let mut rows: Vec<_> = fit(&cross).into_iter().enumerate().map(standing).collect();
    rows.sort_by(|a, b| b.rating.total_cmp(&a.rating).then(b.mean_goal.total_cmp(&a.mean_goal)));
    rows
}
