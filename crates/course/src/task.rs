//! One of a course's matches, from its setup to its record.

use anygame_referee::fresh_seed;
use anygame_referee::transcript::Transcript;
use anygame_store::{Audience, StoredMatch};
use anygame_tournament::{Job, JobError, Pairing};

use crate::submissions::Submissions;
use crate::terms::Setup;

#[derive(Clone)]
pub struct Task {
    /// Its plan has the match's players.
    pub setup: Setup,
    pub pairing: Pairing,
    /// The account that alone may see it, beside the teachers. Without one, the class may.
    pub owner: Option<i64>,
}

/// With seeds of its own.
pub fn fresh_pairing(game: usize, seats: Vec<usize>) -> Pairing {
    Pairing { slot: 0, game, seats, seed: fresh_seed(), opening_seed: fresh_seed() }
}

impl Task {
    pub fn job(&self, slot: usize, submissions: &Submissions) -> Result<Job, JobError> {
        submissions
            .complete(Job { slot, ..Job::new(&self.setup.plan, &self.pairing) }, self.setup.plan.script_speed)
    }

    /// The ids of the versions that play.
    pub fn submissions(&self) -> impl Iterator<Item = i64> {
        self.pairing.seats.iter().filter_map(|&player| self.setup.plan.players[player].config.submission())
    }

    /// The causes of a version's errors stay with its author, unless that is the only student who sees the match.
    pub fn record(&self, transcript: Transcript, is_owners: impl Fn(i64) -> bool) -> StoredMatch {
        let StoredMatch { mut row, mut transcript } =
            self.pairing.record(&self.setup.plan, &self.setup.versions, transcript);
        row.owner = self.owner;
        row.audience = if self.owner.is_some() { Audience::Private } else { Audience::Class };
        let submission_of = |role: &str| row.seats.iter().find(|seat| seat.role == role)?.submission;
        transcript.confine_errors_to_output(|role| submission_of(role).is_some_and(|id| !is_owners(id)));
        StoredMatch { row, transcript }
    }
}
