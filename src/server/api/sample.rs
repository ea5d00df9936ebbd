//! Some random play, from which a browser works out how to draw a game that has no stylesheet.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame::{Diagnostic, Game};
use anygame_engine::random::{Random, below};
use rand_core::SeedableRng;
use schemars::JsonSchema;
use serde::Serialize;

use crate::server::App;
use crate::server::error::ApiResult;
use crate::server::routes::Nothing;

const MAX_STEPS: usize = 1500;
const MAX_LENGTH: usize = 150;
const MAX_TERMS: usize = 5000;
const MAX_CHANGES: usize = 300;
const TIME: Duration = Duration::from_millis(600);

#[derive(Clone, Serialize, JsonSchema)]
pub struct Change {
    /// 0 is the first of a match.
    step: usize,
    moves: Vec<String>,
    added: Vec<String>,
    removed: Vec<String>,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Sample {
    roles: Vec<String>,
    initial: Vec<String>,
    /// All that were seen.
    facts: BTreeSet<String>,
    moves: BTreeSet<String>,
    /// What some steps did.
    changes: Vec<Change>,
}

pub fn sample(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<Sample> {
    let edition = app.edition(&path[0])?;
    let game = edition.game()?;
    let gather = || {
        let mut sample = Sample::default();
        // What was seen before the rules went wrong, or the time ran out, still serves.
        let _ = sample.gather(game);
        sample
    };
    Ok(edition.sample.get_or_init(gather).clone())
}

impl Sample {
    fn gather(&mut self, game: &Game) -> Result<(), Diagnostic> {
        let (mut machine, mut random, deadline) =
            (game.machine(), Random::seed_from_u64(0), Instant::now() + TIME);
        machine.set_deadline(Some(deadline + TIME));
        (self.roles, self.initial) =
            (game.roles().map(|role| game.role_name(role)).collect(), machine.facts(&game.initial_state()));
        self.facts.extend(self.initial.iter().cloned());
        let (mut state, mut facts, mut length) = (game.initial_state(), self.initial.clone(), 0);
        for _ in (0..MAX_STEPS).take_while(|_| Instant::now() < deadline) {
            let turn = machine.turn(&state)?;
            if turn.ending.is_some() || length == MAX_LENGTH {
                (state, facts, length) = (game.initial_state(), self.initial.clone(), 0);
                continue;
            }
            let legal =
                turn.seats().flat_map(|(_, moves)| moves).take(MAX_TERMS.saturating_sub(self.moves.len()));
            self.moves.extend(legal.map(|&action| machine.move_text(action)));
            let moves: Vec<_> =
                turn.seats().map(|(_, moves)| moves[below(&mut random, moves.len())]).collect();
            (state, length) = (machine.advance(&state, &moves)?, length + 1);
            let before = std::mem::replace(&mut facts, machine.facts(&state));
            let missing_from = |all: &[String], other: &[String]| {
                all.iter()
                    .filter(|fact| other.binary_search(fact).is_err())
                    .take(MAX_TERMS)
                    .cloned()
                    .collect::<Vec<_>>()
            };
            let change = Change {
                step: length - 1,
                moves: moves.iter().map(|&action| machine.move_text(action)).collect(),
                added: missing_from(&facts, &before),
                removed: missing_from(&before, &facts),
            };
            self.facts.extend(change.added.iter().take(MAX_TERMS.saturating_sub(self.facts.len())).cloned());
            self.changes.extend((self.changes.len() < MAX_CHANGES).then_some(change));
        }
        Ok(())
    }
}
