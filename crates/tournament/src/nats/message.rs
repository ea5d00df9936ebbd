//! What goes over the queues.

use anygame_protocol::{Language, PlayerConfig};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The first byte of a message, which deflated JSON follows.
const FORMAT: u8 = 1;
const MAX_UNPACKED: usize = 256 << 20;

/// The outside players that a job has, or that a worker takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RemoteKinds {
    pub js: bool,
    pub http: bool,
    pub python: bool,
    pub sandboxed_js: bool,
    pub sandboxed_python: bool,
}

impl RemoteKinds {
    /// Every mix. Those that fewer workers may take come before those that they include.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..32).rev().map(|bits| {
            let [http, js, python, sandboxed_js, sandboxed_python] =
                [1, 2, 4, 8, 16].map(|bit| bits & bit != 0);
            Self { js, http, python, sandboxed_js, sandboxed_python }
        })
    }

    pub(crate) fn of<'a>(players: impl IntoIterator<Item = &'a PlayerConfig>) -> Self {
        let mut kinds = Self::default();
        for player in players {
            match (player, player.language()) {
                (PlayerConfig::Http(_), _) => kinds.http = true,
                (PlayerConfig::Sandboxed { .. }, Some(Language::JavaScript)) => kinds.sandboxed_js = true,
                (PlayerConfig::Sandboxed { .. }, Some(Language::Python)) => kinds.sandboxed_python = true,
                (_, Some(Language::JavaScript)) => kinds.js = true,
                (_, Some(Language::Python)) => kinds.python = true,
                (_, None) => {}
            }
        }
        kinds
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        let all = [
            (self.js, "js"),
            (self.http, "http"),
            (self.python, "python"),
            (self.sandboxed_js, "sandboxedjs"),
            (self.sandboxed_python, "sandboxedpython"),
        ];
        all.into_iter().filter_map(|(is_there, name)| is_there.then_some(name))
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        other.names().all(|name| self.names().any(|own| own == name))
    }

    /// Each mix has a subject of its own, so a worker is offered only what it may run.
    pub(crate) fn subject(self) -> String {
        if self == Self::default() {
            "builtin".to_owned()
        } else {
            self.names().collect::<Vec<_>>().join("-")
        }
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
