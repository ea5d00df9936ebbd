//! A student's practice matches.

use anygame_course::{NewPractice, PracticeSummary};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::App;
use crate::extract::{Body, IdPath, Path, Reply, Services};
use crate::permits::Member;
use crate::pool::blocking;

#[derive(Serialize, JsonSchema)]
pub struct PracticeStatus {
    /// The caller's that are not over. The others are among its matches.
    waiting: Vec<PracticeSummary>,
    /// What each account has in any 24 hours.
    quota_seconds: f64,
    seconds_left: f64,
    /// Whether the server has other work to finish first.
    held_up: bool,
}

fn status_of(app: &App, account: i64) -> Reply<PracticeStatus> {
    let course = app.course()?;
    let practices = course.practices();
    Ok(Json(PracticeStatus {
        waiting: practices.of(account)?,
        quota_seconds: practices.quota.as_secs_f64(),
        seconds_left: practices.time_left(account)?.as_secs_f64(),
        held_up: course.holdup().is_some(),
    }))
}

pub async fn status(State(app): Services, Member(account): Member) -> Reply<PracticeStatus> {
    blocking(move || status_of(&app, account.id)).await
}

pub async fn start(
    State(app): Services,
    Member(account): Member,
    Body(new): Body<NewPractice>,
) -> Reply<PracticeStatus> {
    blocking(move || {
        app.course()?.practices().add(&account, new)?;
        status_of(&app, account.id)
    })
    .await
}

pub async fn cancel(
    State(app): Services,
    Member(account): Member,
    Path(path): Path<IdPath>,
) -> Reply<PracticeStatus> {
    blocking(move || {
        app.course()?.practices().cancel(path.id, account.id)?;
        status_of(&app, account.id)
    })
    .await
}
