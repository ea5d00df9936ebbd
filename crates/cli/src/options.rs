//! Values that the options of several commands take.

use std::time::Duration;

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds: &f64| *seconds > 0.0 && *seconds <= 1e7);
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, above 0 and up to 10000000, such as 0.5")
}

/// As many as were asked for, or else all.
pub fn cores(wanted: Option<u16>) -> usize {
    wanted.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
}

/// Where `anygame serve` is unless it is told otherwise.
pub const DEFAULT_SITE: &str = "http://127.0.0.1:8080";

/// A server's address, without the slash at its end.
pub fn site(text: &str) -> Result<String, &'static str> {
    let host =
        text.strip_prefix("http://").or(text.strip_prefix("https://")).map(|rest| rest.trim_end_matches('/'));
    let is_site = host.is_some_and(|host| {
        !host.is_empty() && !host.contains(|c: char| c.is_whitespace() || "/?#".contains(c))
    });
    is_site
        .then(|| text.trim_end_matches('/').to_owned())
        .ok_or("expected an address without a path, such as https://games.example")
}

pub fn token(text: &str) -> Result<String, &'static str> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic()))
        .then(|| text.to_owned())
        .ok_or("expected ASCII without spaces")
}
