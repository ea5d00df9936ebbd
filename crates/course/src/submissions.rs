//! Takes players in, and makes sandboxed players of them.

use std::path::PathBuf;
use std::sync::Arc;

use anygame_protocol::sandbox::Limits;
use anygame_protocol::{Language, PlayerConfig, PlayerFile, PlayerFiles};
use anygame_store::{Account, DAY, Store, Submission, SubmittedFile, now};
use anygame_tournament::{Entrant, Job, JobError, Plan, PlannedGame};

use crate::error::{CourseError, CourseResult};

/// For each student, in 24 hours.
const MOST_NEW_VERSIONS: u32 = 30;

pub struct Submissions {
    store: Arc<Store>,
    js_library: Option<PathBuf>,
    limits: Limits,
}

/// What a version is called in its matches.
pub fn label(submission: &Submission) -> String {
    format!("{} v{}", submission.author, submission.number)
}

pub fn entrant(submission: &Submission) -> Entrant {
    Entrant { name: label(submission), config: PlayerConfig::Submission(submission.id) }
}

pub fn language(submission: &Submission) -> Language {
    PlayerFiles::language_of(&submission.main_file)
}

pub fn ensure_can_play(language: Language, games: &[PlannedGame]) -> CourseResult {
    let objection = games.iter().find_map(|game| {
        Some(format!("this player cannot play {}: {}", game.name, game.objection_to(language)?))
    });
    objection.map_or(Ok(()), |reason| Err(CourseError::Invalid(reason)))
}

impl Submissions {
    pub fn new(store: &Arc<Store>, js_library: Option<PathBuf>, limits: Limits) -> Self {
        Self { store: Arc::clone(store), js_library, limits }
    }

    /// Why no player in this language is taken here, if none is. The first call tries the sandbox.
    pub fn obstacle_to(language: Language) -> Option<String> {
        language.require_sandbox().err().map(|error| error.to_string())
    }

    pub(crate) fn add(&self, author: &Account, files: &PlayerFiles) -> CourseResult<Submission> {
        if let Some(obstacle) = Self::obstacle_to(files.language()) {
            return Err(CourseError::Unavailable(format!(
                "this server takes no such upload, because {obstacle}"
            )));
        }
        files.config(self.js_library.as_deref())?;
        let stored =
            files.all().iter().cloned().map(|PlayerFile { name, content }| SubmittedFile { name, content });
        let most_new = if author.teacher { u32::MAX } else { MOST_NEW_VERSIONS };
        let added = self.store.add_submission(
            author.id,
            files.main_name(),
            &stored.collect::<Vec<_>>(),
            (most_new, now() - DAY),
        )?;
        added.ok_or_else(|| {
            CourseError::TooMany(format!("you have uploaded {MOST_NEW_VERSIONS} versions in 24 hours, which is the limit; any of those can still be handed in"))
        })
    }

    pub fn get(&self, id: i64) -> CourseResult<Submission> {
        self.store.submission(id)?.ok_or(CourseError::NotFound("version"))
    }

    /// One that this account may use: its own, or as a teacher anyone's.
    pub fn get_for(&self, id: i64, account: &Account) -> CourseResult<Submission> {
        let found = Some(self.get(id)?).filter(|found| account.teacher || found.account == account.id);
        found.ok_or_else(|| CourseError::Forbidden("that version is somebody else's".to_owned()))
    }

    /// It is always sandboxed.
    pub fn config(&self, id: i64) -> CourseResult<PlayerConfig> {
        let files = self
            .store
            .submitted_files(id)?
            .into_iter()
            .map(|SubmittedFile { name, content }| PlayerFile { name, content });
        Ok(PlayerFiles::new(files.collect())?.config(self.js_library.as_deref())?.sandboxed(self.limits))
    }

    /// Puts the code of the job's submissions in their places.
    pub fn complete(&self, mut job: Job, script_speed: Option<f64>) -> Result<Job, JobError> {
        for player in &mut job.players {
            if let Some(id) = player.submission() {
                *player = self
                    .config(id)
                    .map_err(|error| JobError::Submission(format!("submission {id}: {error}")))?;
                player.set_speed(script_speed.unwrap_or(1.0));
            }
        }
        Ok(job)
    }

    /// Refuses a plan with a version that cannot play one of its games.
    pub fn check_plan(&self, plan: &Plan) -> CourseResult {
        for Entrant { name, config } in &plan.players {
            if let Some(id) = config.submission() {
                ensure_can_play(language(&self.get(id)?), &plan.games)
                    .map_err(|error| CourseError::invalid(format!("{name}: {error}")))?;
            }
        }
        Ok(())
    }
}
