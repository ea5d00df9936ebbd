//! A knockout's ties, as far as its stored matches have decided them.

use std::collections::HashMap;

use anygame_store::{Selection, Store, StoreError};
use schemars::JsonSchema;
use serde::Serialize;

use crate::plan::Plan;
use crate::results::Results;
use crate::schedule::Schedule;
use crate::stored::match_result;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Contender {
    pub name: String,
    /// From 1.
    pub seed: usize,
    /// In this tie, so far.
    pub points: f64,
    pub won: bool,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Tie {
    /// One for a bye, and none until the stage before is over.
    pub players: Vec<Contender>,
    /// The ids of those that are recorded.
    pub matches: Vec<i64>,
}

/// The ties of each stage, up to the final.
pub fn bracket(store: &Store, tournament: i64, plan: &Plan) -> Result<Vec<Vec<Tie>>, StoreError> {
    let mut schedule = Schedule::new(plan);
    let mut results = Results::default();
    let mut stages = Vec::<Vec<Tie>>::new();
    loop {
        let batch = schedule.next_batch(&results);
        for (tie, winner) in stages.last_mut().into_iter().flatten().zip(&schedule.bracket) {
            tie.players.iter_mut().for_each(|player| player.won = Some(player.seed - 1) == *winner);
        }
        let Some(batch) = batch else { return Ok(stages) };
        let before: Vec<_> = plan.players.iter().map(|player| results.score(&player.name).points).collect();
        let slots = batch.first().zip(batch.last()).map_or(0..0, |(first, last)| first.slot..last.slot + 1);
        let mut ids = HashMap::new();
        store.for_each_result(Selection::Slots { tournament, slots }, &mut |row, errors| {
            results.add(&match_result(row, row.verdict.as_ref(), errors));
            ids.extend(row.slot.map(|place| (place.slot, row.id)));
        })?;
        let contender = |&player: &usize| {
            let name = plan.players[player].name.clone();
            let points = ((results.score(&name).points - before[player]) * 100.0).round() / 100.0;
            Contender { name, seed: player + 1, points, won: false }
        };
        let tie = |places: &[Option<usize>]| {
            let own = batch.iter().filter(|pairing| places.contains(&Some(pairing.seats[0])));
            Tie {
                players: places.iter().flatten().map(contender).collect(),
                matches: own.filter_map(|pairing| ids.get(&pairing.slot).copied()).collect(),
            }
        };
        stages.push(schedule.bracket.chunks(2).map(tie).collect());
        if ids.len() < batch.len() {
            let later = (0..schedule.bracket.len().ilog2() - 1).rev();
            stages.extend(later.map(|depth| vec![Tie::default(); 1 << depth]));
            return Ok(stages);
        }
    }
}
