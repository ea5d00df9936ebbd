//! What goes over the queues.

use anygame_protocol::PlayerConfig;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::job::Job;

/// The first byte of a message, which deflated JSON follows.
const FORMAT: u8 = 1;
/// That of a job with an opening. A worker of the first release would skip the opening, so it must refuse the job.
const FORMAT_WITH_OPENING: u8 = 2;
const MAX_UNPACKED: usize = 256 << 20;

/// The outside players that a job has, or that a worker takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RemoteKinds {
    pub js: bool,
    pub http: bool,
}

impl RemoteKinds {
    pub(crate) fn of(job: &Job) -> Self {
        let has = |is_kind: fn(&PlayerConfig) -> bool| job.players.iter().any(is_kind);
        Self {
            js: has(|player| matches!(player, PlayerConfig::Script(_))),
            http: has(|player| matches!(player, PlayerConfig::Http(_))),
        }
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        self.js >= other.js && self.http >= other.http
    }

    /// Each mix has a subject of its own, so a worker is offered only what it may run.
    pub(crate) fn subject(self) -> &'static str {
        ["builtin", "js", "http", "js-http"][usize::from(self.js) + 2 * usize::from(self.http)]
    }
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    /// The tournament's, which names the subject for the result.
    pub tag: String,
    pub job: Job,
}

impl Order {
    pub fn pack(&self) -> Vec<u8> {
        pack_as(if self.job.opening.steps > 0 { FORMAT_WITH_OPENING } else { FORMAT }, self)
    }
}

pub fn pack(value: &impl Serialize) -> Vec<u8> {
    pack_as(FORMAT, value)
}

fn pack_as(format: u8, value: &impl Serialize) -> Vec<u8> {
    [vec![format], miniz_oxide::deflate::compress_to_vec(&serde_json::to_vec(value).unwrap_or_default(), 1)]
        .concat()
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let [FORMAT | FORMAT_WITH_OPENING, deflated @ ..] = bytes else { return None };
    serde_json::from_slice(&miniz_oxide::inflate::decompress_to_vec_with_limit(deflated, MAX_UNPACKED).ok()?)
        .ok()
}
