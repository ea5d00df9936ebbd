//! What is wrong with a request.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::request::Unresolved;

/// What is wrong with a key of the request, or with one place in its list.
#[derive(Clone, Debug)]
pub struct Mistake {
    pub key: &'static str,
    pub place: Option<usize>,
    pub message: String,
}

impl Mistake {
    pub fn in_one_line(all: &[Self]) -> String {
        all.iter().map(|mistake| &*mistake.message).collect::<Vec<_>>().join("; ")
    }
}

#[derive(Default)]
pub struct Mistakes(pub Vec<Mistake>);

impl Mistakes {
    pub fn require(&mut self, holds: bool, key: &'static str, message: impl Into<String>) {
        self.0.extend((!holds).then(|| Mistake { key, place: None, message: message.into() }));
    }

    pub fn require_within<T: PartialOrd + std::fmt::Display>(
        &mut self,
        key: &'static str,
        value: T,
        range: RangeInclusive<T>,
    ) {
        self.require(
            range.contains(&value),
            key,
            format!("`{key}` must be from {} to {}", range.start(), range.end()),
        );
    }

    pub fn note<T>(&mut self, key: &'static str, place: usize, outcome: Result<T, Unresolved>) -> Option<T> {
        outcome
            .map_err(|error| self.0.push(Mistake { key, place: Some(place), message: error.to_string() }))
            .ok()
    }

    /// The clock called `name`, which is at `key` in the request.
    pub fn clock(&mut self, key: &'static str, name: &str, seconds: f64) -> Duration {
        self.require(
            seconds > 0.0 && seconds <= 1e7,
            key,
            format!("`{name}` must be seconds, above 0 and up to 10000000"),
        );
        Duration::try_from_secs_f64(seconds).unwrap_or_default()
    }
}
