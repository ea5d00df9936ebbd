//! Plays a game many times, to tell its author whether it is balanced, how long it lasts and how
//! much skill matters.

mod coverage;
mod luck;
mod remarks;
mod report;
mod series;

use std::time::{Duration, Instant};

use anygame_engine::Game;
use anygame_referee::MatchError;
use schemars::JsonSchema;
use serde::Serialize;

pub use coverage::{Coverage, UnusedRule};
pub use luck::{Luck, LuckShare};
use series::Period;
pub use series::{Estimate, SeatResult, Series};

/// The searching player's time is set so that about this many matches fit into its share.
const WANTED_MATCHES: f64 = 60.0;
/// In steps. Longer matches do not shorten the time for a move any further.
const LONG_MATCH: f64 = 200.0;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Contest {
    pub opponent: String,
    pub matches: usize,
    /// The strong player's, over all seats.
    pub match_points: Estimate,
    pub goal: Estimate,
    /// The mean match points of all seats, which is what a player no better than the others gets.
    #[serde(skip)]
    pub par: f64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Playtest {
    pub engine: &'static str,
    pub random: Series,
    pub strong: Series,
    pub seconds_a_move: f64,
    /// Empty for a game of one role, where `random` and `strong` tell the same.
    pub skill: Vec<Contest>,
    /// Null if the game has no role `random`, or there was too little to go by.
    pub luck: Option<Luck>,
    pub coverage: Coverage,
    /// What an author should look at first.
    pub remarks: Vec<String>,
}

/// Takes about `time`, and at most half as long again, unless single steps are slow.
pub fn playtest(game: &Game, time: Duration, seed: u64) -> Result<Playtest, MatchError> {
    let period = |share: f64| Period::from_now(time.mul_f64(share));
    let mut samples = coverage::Samples::default();
    let random = series::random(game, period(0.1), seed, &mut samples)?;
    let has_rivals = game.player_roles().len() > 1;
    let strong_share = if has_rivals { 0.4 } else { 0.8 };
    let length = if random.matches == 0 { LONG_MATCH } else { random.length.mean };
    let choices = length.clamp(1.0, LONG_MATCH) * random.choosers.max(1.0);
    let seconds_a_move =
        ((time.as_secs_f64() * strong_share / WANTED_MATCHES / choices * 1e4).ceil() / 1e4).clamp(0.001, 1.0);
    let searcher = |seconds: f64| {
        format!("{}:threads=1,memory=256,time={seconds}", if has_rivals { "mcts" } else { "best" })
    };
    let strong = series::among(game, &searcher(seconds_a_move), period(strong_share), seed, &mut samples)?;
    let mut skill = Vec::new();
    for (label, opponent, share) in [
        ("random moves", "random".to_owned(), 0.15),
        ("a tenth of its time", searcher(seconds_a_move / 10.0), 0.25),
    ] {
        if has_rivals {
            skill.push(series::contest(
                game,
                [&searcher(seconds_a_move), &opponent],
                label,
                period(share),
                seed,
            )?);
        }
    }
    let luck = luck::measure(game, seed, time.mul_f64(0.2))?;
    let coverage = coverage::measure(game, &samples, Instant::now() + time.mul_f64(0.1));
    let mut playtest = Playtest {
        engine: game.engine_name(),
        random,
        strong,
        seconds_a_move,
        skill,
        luck,
        coverage,
        remarks: Vec::new(),
    };
    playtest.remarks = playtest.remarks();
    Ok(playtest)
}
