//! Assignments and their grades.

use std::sync::Arc;

use anygame_course::{
    Assignment, AssignmentChange, CourseError, GradeRow, Gradebook, NewAssignment, TermsSummary,
};
use anygame_store::{AssignmentRow, now};
use anygame_tournament::TestSummary;
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::class::account;
use crate::app::App;
use crate::caller::Caller;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Body, Client, Download, IdPath, Paging, Path, Query, Reply, Services};
use crate::permits::{Class, Member, Operator, Owner};
use crate::pool::blocking;

#[derive(Serialize, JsonSchema)]
pub struct AssignmentView {
    #[serde(flatten)]
    row: AssignmentRow,
    /// Whether the deadline has passed, by the server's clock.
    overdue: bool,
    terms: TermsSummary,
    tests: Vec<TestSummary>,
    /// For each student.
    matches_each: usize,
    /// The caller's, if it has an account.
    own: Option<GradeRow>,
}

fn view(app: &App, caller: &Caller, assignment: &Assignment) -> ApiResult<AssignmentView> {
    let fixtures = assignment.fixtures();
    Ok(AssignmentView {
        row: assignment.row.clone(),
        overdue: assignment.is_late(now()),
        terms: assignment.setup.summary(),
        tests: fixtures.summaries(),
        matches_each: fixtures.count(),
        own: caller
            .account()
            .map(|own| Gradebook::new(&app.store, assignment).row(own.clone(), false))
            .transpose()?,
    })
}

#[derive(Serialize, JsonSchema)]
pub struct AssignmentList {
    /// The newest first.
    assignments: Vec<AssignmentView>,
}

fn all(app: &App, caller: &Caller) -> Reply<AssignmentList> {
    let assignments = app.course()?.assignments().all();
    Ok(Json(AssignmentList {
        assignments: assignments.iter().map(|each| view(app, caller, each)).collect::<ApiResult<_>>()?,
    }))
}

pub async fn list(State(app): Services, Class(caller): Class) -> Reply<AssignmentList> {
    blocking(move || all(&app, &caller)).await
}

pub async fn details(
    State(app): Services,
    Class(caller): Class,
    Path(path): Path<IdPath>,
) -> Reply<AssignmentView> {
    blocking(move || view(&app, &caller, &*app.course()?.assignments().get(path.id)?).map(Json)).await
}

pub async fn add(
    State(app): Services,
    Operator(caller): Operator,
    Body(new): Body<NewAssignment>,
) -> Reply<AssignmentView> {
    blocking(move || view(&app, &caller, &*app.course()?.assignments().add(new)?).map(Json)).await
}

pub async fn change(
    State(app): Services,
    Operator(caller): Operator,
    Path(path): Path<IdPath>,
    Body(change): Body<AssignmentChange>,
) -> Reply<AssignmentView> {
    blocking(move || view(&app, &caller, &*app.course()?.assignments().change(path.id, change)?).map(Json))
        .await
}

pub async fn delete(
    State(app): Services,
    Operator(caller): Operator,
    Path(path): Path<IdPath>,
) -> Reply<AssignmentList> {
    blocking(move || {
        app.course()?.assignments().delete(path.id)?;
        app.matches.forget_recorded();
        all(&app, &caller)
    })
    .await
}

pub async fn retry(
    State(app): Services,
    Operator(caller): Operator,
    Path(path): Path<IdPath>,
) -> Reply<AssignmentView> {
    blocking(move || {
        let assignments = app.course()?.assignments();
        assignments.retry_failures(path.id)?;
        app.matches.forget_recorded();
        view(&app, &caller, &*assignments.get(path.id)?).map(Json)
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HandingIn {
    /// The id of one of the caller's versions.
    submission: i64,
}

pub async fn hand_in(
    State(app): Services,
    Member(account): Member,
    Path(path): Path<IdPath>,
    Body(given): Body<HandingIn>,
) -> Reply<AssignmentView> {
    let time = now();
    blocking(move || {
        let course = app.course()?;
        let submission = course.submissions().get(given.submission)?;
        if submission.account != account.id {
            return Err(ApiError::forbidden("that version is somebody else's"));
        }
        course.assignments().hand_in(path.id, &submission, time)?;
        view(&app, &Caller::Member(account), &*course.assignments().get(path.id)?).map(Json)
    })
    .await
}

#[derive(Serialize, JsonSchema)]
pub struct GradePage {
    rows: Vec<GradeRow>,
    /// The students on all pages.
    total: usize,
    /// Those of the whole class who have handed something in.
    handed_in: usize,
    /// The matches that have yet to be played.
    waiting: usize,
    /// The matches that have no result, and so hold up a grade until they are played again.
    failed: usize,
    /// Why matches are not being played, if some are not.
    holdup: Option<String>,
}

pub async fn grades(
    State(app): Services,
    _: Operator,
    Path(IdPath { id }): Path<IdPath>,
    Query(paging): Query<Paging>,
) -> Reply<GradePage> {
    blocking(move || {
        let course = app.course()?;
        // First, so that the rows are whole if nothing waits.
        let waiting = course.assignments().count_waiting(id);
        let (rows, total) = Gradebook::new(&app.store, &*course.assignments().get(id)?).rows(
            &paging.search,
            paging.page(),
            false,
        )?;
        Ok(Json(GradePage {
            rows,
            total,
            handed_in: app.store.count_hand_ins(id)?,
            waiting,
            failed: app.store.count_failed_matches(id)?,
            holdup: course.holdup(),
        }))
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
pub struct GradePath {
    id: i64,
    account: i64,
}

pub async fn grade(
    State(app): Services,
    Owner(caller): Owner,
    Path(path): Path<GradePath>,
) -> Reply<GradeRow> {
    caller.ensure_owns(Some(path.account))?;
    blocking(move || {
        let assignment = app.course()?.assignments().get(path.id)?;
        Ok(Json(Gradebook::new(&app.store, &assignment).row(account(&app, path.account)?, true)?))
    })
    .await
}

/// The file is called after the assignment and `contents`.
async fn export(
    app: Arc<App>,
    id: i64,
    contents: &'static str,
    write: impl FnOnce(&Gradebook<'_>) -> Result<String, CourseError> + Send + 'static,
) -> ApiResult<Download> {
    blocking(move || {
        let assignment = app.course()?.assignments().get(id)?;
        let csv = write(&Gradebook::new(&app.store, &assignment))?;
        Ok(Download::csv(&format!("{} {contents}", assignment.row.name), csv))
    })
    .await
}

pub async fn students_csv(
    State(app): Services,
    _: Operator,
    client: Client,
    Path(path): Path<IdPath>,
) -> ApiResult<Download> {
    export(app, path.id, "grades", move |gradebook| gradebook.students_csv(&client.site)).await
}

pub async fn matches_csv(
    State(app): Services,
    _: Operator,
    client: Client,
    Path(path): Path<IdPath>,
) -> ApiResult<Download> {
    export(app, path.id, "matches", move |gradebook| gradebook.matches_csv(&client.site)).await
}
