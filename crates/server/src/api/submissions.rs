//! People's players, version by version.

use anygame_course::{CourseError, Submissions};
use anygame_protocol::{Language, PlayerFile, PlayerFiles};
use anygame_rules::text::decode;
use anygame_store::{Account, Submission, SubmittedFile};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::class::account;
use crate::api::files::{EncodedFile, zipped_folder};
use crate::app::App;
use crate::caller::Caller;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Body, Download, IdPath, Paging, Path, Query, Reply, Services, Upload};
use crate::permits::{Class, Member, Owner};
use crate::pool::blocking;

const MAX_BYTES_SHOWN: usize = 256 << 10;

/// For each language, why its players are refused here, or null.
#[derive(Serialize, JsonSchema)]
pub struct SandboxStatus {
    javascript: Option<String>,
    python: Option<String>,
}

pub async fn sandbox(State(app): Services, _: Class) -> Reply<SandboxStatus> {
    blocking(move || {
        app.course()?;
        let [javascript, python] = [Language::JavaScript, Language::Python].map(Submissions::obstacle_to);
        Ok(Json(SandboxStatus { javascript, python }))
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSubmission {
    /// A page, a script or a Python file, and any files that it needs. Their paths have no folders.
    files: Vec<EncodedFile>,
    /// The id of one to hand it in for.
    assignment: Option<i64>,
}

pub async fn upload(
    State(app): Services,
    Member(author): Member,
    Body(new): Upload<NewSubmission>,
) -> Reply<Submission> {
    blocking(move || {
        let files =
            new.files.iter().map(|file| Ok(PlayerFile { name: file.path.clone(), content: file.bytes()? }));
        let files = PlayerFiles::new(files.collect::<ApiResult<_>>()?).map_err(CourseError::from)?;
        Ok(Json(app.course()?.submit(&author, &files, new.assignment)?))
    })
    .await
}

#[derive(Serialize, JsonSchema)]
pub struct SubmissionPage {
    account: Account,
    /// The last to be uploaded first. That is the account's present player.
    submissions: Vec<Submission>,
    /// On all pages.
    total: usize,
}

pub async fn list(
    State(app): Services,
    Owner(caller): Owner,
    Path(IdPath { id }): Path<IdPath>,
    Query(paging): Query<Paging>,
) -> Reply<SubmissionPage> {
    caller.ensure_owns(Some(id))?;
    blocking(move || {
        let (submissions, total) = app.store.submissions_of(id, paging.page())?;
        Ok(Json(SubmissionPage { account: account(&app, id)?, submissions, total }))
    })
    .await
}

#[derive(Serialize, JsonSchema)]
pub struct SourceFile {
    name: String,
    bytes: usize,
    /// Null if it is not text, or is larger than 256 kB.
    text: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SubmissionDetails {
    #[serde(flatten)]
    submission: Submission,
    files: Vec<SourceFile>,
}

fn with_files(app: &App, caller: &Caller, id: i64) -> ApiResult<(Submission, Vec<SubmittedFile>)> {
    let submission = app.course()?.submissions().get(id)?;
    caller.ensure_owns(Some(submission.account))?;
    Ok((submission, app.store.submitted_files(id)?))
}

pub async fn details(
    State(app): Services,
    Owner(caller): Owner,
    Path(path): Path<IdPath>,
) -> Reply<SubmissionDetails> {
    blocking(move || {
        let (submission, files) = with_files(&app, &caller, path.id)?;
        let source = |SubmittedFile { name, content }| {
            let text = (content.len() <= MAX_BYTES_SHOWN).then(|| decode(&content));
            SourceFile { name, bytes: content.len(), text: text.filter(|text| !text.contains('\0')) }
        };
        Ok(Json(SubmissionDetails { submission, files: files.into_iter().map(source).collect() }))
    })
    .await
}

pub async fn download(
    State(app): Services,
    Owner(caller): Owner,
    Path(path): Path<IdPath>,
) -> ApiResult<Download> {
    blocking(move || {
        let (submission, files) = with_files(&app, &caller, path.id)?;
        let name = format!("{}-v{}", account(&app, submission.account)?.login, submission.number);
        zipped_folder(&name, files.iter().map(|file| (&*file.name, &*file.content))).map_err(ApiError::failed)
    })
    .await
}
