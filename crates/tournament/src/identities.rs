//! Tells apart the different players who have had one name in different tournaments.

use std::collections::HashMap;

use anygame_protocol::PlayerConfig;
use anygame_store::{Store, StoreError};

use crate::plan::Plan;
use crate::results::MatchResult;

#[derive(Clone, Debug)]
struct Identity {
    config: PlayerConfig,
    label: String,
}

#[derive(Clone, Debug, Default)]
pub struct Identities {
    by_name: HashMap<String, Vec<Identity>>,
    /// By tournament and name.
    labels: HashMap<i64, HashMap<String, String>>,
}

impl Identities {
    /// The first to have had a name keeps it, and each other gets that of its first tournament after it.
    pub fn rename(
        &mut self,
        store: &Store,
        tournament: i64,
        result: &mut MatchResult,
    ) -> Result<(), StoreError> {
        if !self.labels.contains_key(&tournament) {
            let labels =
                store.tournament(tournament)?.map(|stored| self.label(stored.plan)).unwrap_or_default();
            self.labels.insert(tournament, labels);
        }
        for seat in &mut result.seats {
            if let Some(label) = self.labels[&tournament].get(&seat.player) {
                seat.player.clone_from(label);
            }
        }
        Ok(())
    }

    fn label(&mut self, plan: Plan) -> HashMap<String, String> {
        let mut labels = HashMap::new();
        for entrant in plan.players {
            let known = self.by_name.entry(entrant.name.clone()).or_default();
            let place =
                known.iter().position(|identity| identity.config == entrant.config).unwrap_or(known.len());
            if place == known.len() {
                let label = if place == 0 {
                    entrant.name.clone()
                } else {
                    format!("{} ({})", entrant.name, plan.name)
                };
                known.push(Identity { config: entrant.config, label });
            }
            labels.insert(entrant.name, known[place].label.clone());
        }
        labels
    }
}
