//! A course: accounts, submitted players, assignments, practice and the ladder. `docs/teaching.md` has the rules.
//!
//! Nothing here asks who is calling. That is for the server's routes.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod accounts;
mod assignments;
mod class_list;
mod course;
mod director;
mod error;
mod gradebook;
mod grading_queue;
mod guesses;
mod knockout;
mod ladder;
mod matchmaking;
mod names;
mod passwords;
mod practice;
mod submissions;
mod task;
mod terms;
mod trials;

pub use accounts::{Accounts, Invitation, SESSION_MILLIS, Session, new_account, new_key};
pub use assignments::{Assignment, AssignmentChange, NewAssignment};
pub use class_list::{ClassList, SkippedLine};
pub use course::{Course, Settings};
pub use error::CourseError;
pub use gradebook::{GradeRow, Gradebook};
pub use knockout::NewKnockout;
pub use ladder::{LadderRow, LadderSummary, NewLadder};
pub use names::{Names, player_config};
pub use practice::{NewPractice, PracticeSummary};
pub use submissions::Submissions;
pub use terms::TermsSummary;
