//! A model's file. `docs/training.md` gives the format.

use std::sync::{Arc, OnceLock};

use anygame_engine::Game;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::key::{digest, is_key, key_of};
use crate::approach::Approach;
use crate::evaluator::GoalRange;
use crate::learning::trainer::Experience;
use crate::network::evaluator::Network;
use crate::network::features::{Features, Unlearnable};
use crate::network::row::{Row, WIDTH};

const MAGIC: &[u8] = b"anygame model\n";
const VERSION: u8 = 1;
/// More than the largest network takes, unpacked.
pub const MAX_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error("it is not a model's file")]
    Foreign,
    #[error("it has format {0}, and this version of anygame reads only format {VERSION}")]
    Newer(u8),
    #[error("it is damaged or cut short")]
    Damaged,
    #[error("it was trained on other rules")]
    OtherRules,
}

/// A test of the network in training against the one that was last kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// Of training, in all runs.
    pub seconds: f64,
    /// Of self-play, in all runs.
    pub positions: u64,
    pub matches: u64,
    /// Of the match points.
    pub share: f64,
    /// Half the width of that share's 95% interval.
    pub margin: f64,
    /// Elo points above the untrained network, as the sum of the gains of those that were kept.
    pub rating: f64,
    pub kept: bool,
}

/// All that a model has but its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub rules_key: String,
    /// Whether the gates of the legal moves are among its features.
    pub has_gates: bool,
    pub goals: GoalRange,
    /// Whether two roles take turns with opposed goals.
    pub is_duel: bool,
    pub approach: Approach,
    pub experience: Experience,
    pub checkpoints: Vec<Checkpoint>,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    description: Description,
    /// Of the rows that are not all 0.
    names: Vec<String>,
    /// Row by row.
    weights: Vec<i16>,
}

pub struct Model {
    contents: Contents,
    /// Packed when first asked for, which what is learnt in a start clock never is.
    bytes: OnceLock<Vec<u8>>,
    /// For the game that last asked for it.
    network: Mutex<Option<Arc<Network>>>,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Model").field(&self.name()).finish()
    }
}

impl Model {
    pub(crate) fn new(network: &Arc<Network>, description: Description) -> Self {
        let mut contents = Contents { description, names: Vec::new(), weights: Vec::new() };
        for (name, row) in network.features.row_names().into_iter().zip(&network.rows) {
            if *row != Row::default() {
                contents.names.push(name);
                contents.weights.extend(row.0);
            }
        }
        Self { contents, bytes: OnceLock::new(), network: Mutex::new(Some(Arc::clone(network))) }
    }

    pub fn read(bytes: Vec<u8>) -> Result<Self, ModelError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(ModelError::Foreign)?;
        let (&version, rest) = rest.split_first().ok_or(ModelError::Damaged)?;
        if version > VERSION {
            return Err(ModelError::Newer(version));
        }
        let unpack = || {
            let (_, packed) = rest.split_first_chunk().filter(|&(sum, packed)| *sum == digest(packed))?;
            let plain = miniz_oxide::inflate::decompress_to_vec_with_limit(packed, MAX_BYTES).ok()?;
            let contents: Contents = postcard::from_bytes(&plain).ok()?;
            let GoalRange { low, high, slope } = contents.description.goals;
            let is_sound = version == VERSION
                && is_key(&contents.description.rules_key)
                && low < high
                && slope > 0.0
                && (high - low).is_finite();
            (is_sound && contents.weights.len() == contents.names.len() * WIDTH).then_some(contents)
        };
        Ok(Self {
            contents: unpack().ok_or(ModelError::Damaged)?,
            bytes: bytes.into(),
            network: Mutex::default(),
        })
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.get_or_init(|| {
            let plain = postcard::to_allocvec(&self.contents).expect("it has only lists, text and numbers");
            let packed = miniz_oxide::deflate::compress_to_vec(&plain, 1);
            [MAGIC, &[VERSION], &digest(&packed), &packed].concat()
        })
    }

    /// A hash of its file, which `model=` takes.
    pub fn name(&self) -> String {
        key_of(&self.bytes()[..MAGIC.len() + 1 + 32])
    }

    pub fn description(&self) -> &Description {
        &self.contents.description
    }

    /// A feature that it does not know gets no weight.
    pub(crate) fn network(&self, game: &Game) -> Result<Arc<Network>, Unlearnable> {
        if let Some(known) = self.network.lock().clone().filter(|known| known.features.game.is_same(game)) {
            return Ok(known);
        }
        let Contents { description, names, weights } = &self.contents;
        let features = Arc::new(Features::new(game, description.has_gates)?);
        let known: FxHashMap<_, _> = names.iter().zip(weights.as_chunks().0).collect();
        let row = |name| known.get(name).map_or_else(Row::default, |&&weights| Row(weights));
        let rows = features.row_names().iter().map(row).collect();
        let network = Arc::new(Network { rows, features, goals: description.goals });
        Ok(Arc::clone(self.network.lock().insert(network)))
    }
}
