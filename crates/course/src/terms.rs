//! The terms on which a course's matches are played, as a teacher gives them and as they are kept.

use std::sync::Arc;

use anygame_players::ModelStore;
use anygame_protocol::PlayerConfig;
use anygame_referee::Penalty;
use anygame_store::{Store, Submission};
use anygame_tournament::{Entry, Format, GameEntry, Plan, Request, keep_games};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{CourseError, CourseResult};
use crate::names::Names;
use crate::submissions::{Submissions, entrant};

/// Each key is as in a tournament.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    pub games: Vec<GameEntry>,
    /// Each is a level, a built-in or registered player, or `submission:ID`.
    #[serde(default)]
    pub opponents: Vec<Entry>,
    pub threshold: Option<f64>,
    pub rounds: Option<usize>,
    pub start_clock: Option<f64>,
    pub play_clock: Option<f64>,
    #[serde(default)]
    pub penalty: Penalty,
    #[serde(default)]
    pub openings: usize,
    pub script_speed: Option<f64>,
}

impl Terms {
    /// Outside a gauntlet, the opponents are its first players.
    pub fn request(&self, name: &str, format: Format) -> Request {
        let Self {
            games,
            opponents,
            threshold,
            rounds,
            start_clock,
            play_clock,
            penalty,
            openings,
            script_speed,
        } = self.clone();
        let (opponents, players) =
            if format == Format::Gauntlet { (opponents, Vec::new()) } else { (Vec::new(), opponents) };
        Request {
            name: name.trim().to_owned(),
            games,
            players,
            format,
            opponents,
            threshold,
            rounds,
            start_clock,
            play_clock,
            penalty,
            openings,
            script_speed,
            ..Request::default()
        }
    }
}

/// The store keeps it as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub plan: Plan,
    /// By game, the id of its texts.
    pub versions: Vec<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct GameTerms {
    name: String,
    /// `@` and this name the exact texts that are played.
    version: i64,
    /// In seconds, like `play_clock`.
    start_clock: f64,
    play_clock: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct TermsSummary {
    games: Vec<GameTerms>,
    opponents: Vec<String>,
    rounds: usize,
    penalty: Penalty,
    openings: usize,
    script_speed: Option<f64>,
}

impl Setup {
    pub fn summary(&self) -> TermsSummary {
        let plan = &self.plan;
        let game = |(place, &version): (usize, _)| GameTerms {
            name: plan.games[place].name.clone(),
            version,
            start_clock: plan.clocks(place).start.as_secs_f64(),
            play_clock: plan.clocks(place).play.as_secs_f64(),
        };
        TermsSummary {
            games: self.versions.iter().enumerate().map(game).collect(),
            opponents: plan.players.iter().map(|player| player.name.clone()).collect(),
            rounds: plan.rounds,
            penalty: plan.penalty,
            openings: plan.openings,
            script_speed: plan.script_speed,
        }
    }
}

/// Makes setups of requests.
#[derive(Clone)]
pub struct Planner {
    pub store: Arc<Store>,
    pub models: Arc<ModelStore>,
    pub submissions: Arc<Submissions>,
}

impl Planner {
    pub fn names(&self) -> CourseResult<Names> {
        Names::new(&self.store, &self.models)
    }

    pub fn setup(&self, request: &Request, mut names: Names) -> CourseResult<Setup> {
        let plan = request.open_plan(&mut names)?;
        if let Some(player) =
            plan.players.iter().find(|player| matches!(player.config, PlayerConfig::Http(_)))
        {
            return Err(CourseError::invalid(format!(
                "`{}` is at an address, where it could change or fail, so it cannot be a fixed opponent",
                player.name
            )));
        }
        self.submissions.check_plan(&plan)?;
        Ok(Setup { versions: keep_games(&self.store, &plan, &names.found)?, plan })
    }

    /// For one match of a version, which becomes the plan's last player. No registered player can be its opponent.
    pub fn setup_for(&self, submission: &Submission, name: &str, terms: &Terms) -> CourseResult<Setup> {
        let mut setup =
            self.setup(&terms.request(name, Format::RoundRobin), self.names()?.without_registered())?;
        setup.plan.players.push(entrant(submission));
        Ok(setup)
    }
}
