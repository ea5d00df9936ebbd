//! What goes over the queues.

use anygame_protocol::PlayerConfig;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The first byte of a message, which deflated JSON follows.
const FORMAT: u8 = 1;
const MAX_UNPACKED: usize = 256 << 20;

/// The outside players that a job has, or that a worker takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RemoteKinds {
    pub js: bool,
    pub http: bool,
    pub python: bool,
}

impl RemoteKinds {
    /// Every mix. Those that fewer workers may take come before those that they include.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..8).rev().map(|bits| Self { python: bits & 4 != 0, js: bits & 2 != 0, http: bits & 1 != 0 })
    }

    pub(crate) fn of<'a>(players: impl IntoIterator<Item = &'a PlayerConfig>) -> Self {
        players.into_iter().fold(Self::default(), |kinds, player| Self {
            js: kinds.js || matches!(player, PlayerConfig::Script(_)),
            http: kinds.http || matches!(player, PlayerConfig::Http(_)),
            python: kinds.python || matches!(player, PlayerConfig::Python(_)),
        })
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        self.js >= other.js && self.http >= other.http && self.python >= other.python
    }

    /// Each mix has a subject of its own, so a worker is offered only what it may run.
    pub(crate) fn subject(self) -> &'static str {
        const SUBJECTS: [&str; 8] =
            ["builtin", "js", "http", "js-http", "python", "js-python", "http-python", "js-http-python"];
        SUBJECTS[usize::from(self.js) + 2 * usize::from(self.http) + 4 * usize::from(self.python)]
    }
}

#[derive(Serialize, Deserialize)]
pub struct Order<Job> {
    /// The tournament's, which names the subject for the result.
    pub tag: String,
    pub job: Job,
}

impl<Job: DeserializeOwned> Order<Job> {
    pub fn unpack(bytes: &[u8]) -> Option<Self> {
        unpack(bytes).filter(|order: &Self| is_token(&order.tag))
    }
}

/// Whether it is safe as a part of a subject.
pub fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

pub fn pack(value: &impl Serialize) -> Vec<u8> {
    [vec![FORMAT], miniz_oxide::deflate::compress_to_vec(&serde_json::to_vec(value).unwrap_or_default(), 1)]
        .concat()
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let [FORMAT, deflated @ ..] = bytes else { return None };
    serde_json::from_slice(&miniz_oxide::inflate::decompress_to_vec_with_limit(deflated, MAX_UNPACKED).ok()?)
        .ok()
}
