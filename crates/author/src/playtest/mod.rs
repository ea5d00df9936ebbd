//! Plays a game many times, to tell its author whether it is balanced, how long it lasts and how
//! much skill matters.

mod coverage;
mod report;
mod series;

use std::time::{Duration, Instant};

use anygame_engine::Game;
use anygame_referee::MatchError;
use schemars::JsonSchema;
use serde::Serialize;

pub use coverage::{Coverage, UnusedRule};
pub use series::{Estimate, SeatResult, Series};

/// The searching player's time is set so that about this many matches fit into its share.
const WANTED_MATCHES: f64 = 60.0;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Contest {
    pub opponent: String,
    pub matches: usize,
    /// The strong player's, over all seats.
    pub match_points: Estimate,
    pub goal: Estimate,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Playtest {
    pub engine: &'static str,
    pub random: Series,
    pub strong: Series,
    pub seconds_a_move: f64,
    /// Empty for a game of one role, where `random` and `strong` tell the same.
    pub skill: Vec<Contest>,
    pub coverage: Coverage,
    /// What an author should look at first.
    pub remarks: Vec<String>,
}

/// Takes about `time`, and longer only if a single match does.
pub fn playtest(game: &Game, time: Duration, seed: u64) -> Result<Playtest, MatchError> {
    let until = |share: f64| Instant::now() + time.mul_f64(share);
    let mut samples = coverage::Samples::default();
    let random = series::random(game, until(0.1), seed, &mut samples)?;
    let has_rivals = game.player_roles().len() > 1;
    let strong_share = if has_rivals { 0.4 } else { 0.8 };
    let choices = random.length.mean.clamp(1.0, 200.0) * random.choosers.max(1.0);
    let seconds_a_move =
        ((time.as_secs_f64() * strong_share / WANTED_MATCHES / choices * 1e4).ceil() / 1e4).clamp(0.001, 1.0);
    let searcher = |seconds: f64| {
        format!("{}:threads=1,memory=256,time={seconds}", if has_rivals { "mcts" } else { "best" })
    };
    let strong = series::among(game, &searcher(seconds_a_move), until(strong_share), seed, &mut samples)?;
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
                until(share),
                seed,
            )?);
        }
    }
    let coverage = coverage::measure(game, &samples, until(0.1));
    let mut playtest = Playtest {
        engine: game.engine_name(),
        random,
        strong,
        seconds_a_move,
        skill,
        coverage,
        remarks: Vec::new(),
    };
    playtest.remarks = playtest.remarks();
    Ok(playtest)
}

impl Playtest {
    fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        let faults = self.random.faults + self.strong.faults;
        if faults > 0 {
            remarks.push(format!("{faults} matches got stuck or never ended; `check` shows how."));
        }
        if let [_, _, ..] = self.strong.seats[..] {
            let best = self.strong.seats.iter().max_by(|a, b| a.wins.mean.total_cmp(&b.wins.mean));
            let leader = best.filter(|best| {
                self.strong
                    .seats
                    .iter()
                    .all(|other| other.role == best.role || other.wins.high < best.wins.low)
            });
            remarks.push(leader.map_or("Under strong play, no seat is clearly ahead.".to_owned(), |seat| {
                format!(
                    "Under strong play, {} is ahead: it wins {:.0}% of the matches.",
                    seat.role, seat.wins.mean
                )
            }));
            if self.strong.draws.low > 50.0 {
                remarks.push(format!(
                    "Strong play mostly draws: {:.0}% of the matches.",
                    self.strong.draws.mean
                ));
            }
        }
        let even = 100.0 / self.strong.seats.len() as f64;
        remarks.push(
            match (&self.skill[..], &self.strong.seats[..], &self.random.seats[..]) {
                ([_, slower], ..) if slower.match_points.low > even => {
                    "Skill matters, and more thought keeps paying."
                }
                ([random, _], ..) if random.match_points.low > even => {
                    "Skill matters against random moves; more thought showed no clear gain."
                }
                ([], [strong], [random]) if strong.goal.low > random.goal.high => {
                    "Skill matters: search scores more than random moves."
                }
                _ => "Search did not clearly beat random moves.",
            }
            .to_owned(),
        );
        remarks
    }
}
