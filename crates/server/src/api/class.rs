//! The class, as a teacher manages it.

use anygame_course::{ClassList, CourseError, Invitation, SkippedLine, new_account};
use anygame_store::{Account, AccountFilter, Page};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::files::EncodedFile;
use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Body, Client, IdPath, Paging, Path, Query, Reply, Services, Upload};
use crate::permits::Operator;
use crate::pool::blocking;

#[derive(Serialize, JsonSchema)]
pub struct AccountPage {
    accounts: Vec<Account>,
    /// On all pages.
    total: usize,
}

pub fn account(app: &App, id: i64) -> ApiResult<Account> {
    app.course()?;
    Ok(app.store.account(id)?.ok_or(CourseError::NotFound("account"))?)
}

pub async fn list(State(app): Services, _: Operator, Query(paging): Query<Paging>) -> Reply<AccountPage> {
    blocking(move || {
        app.course()?;
        let (accounts, total) = app
            .store
            .accounts(AccountFilter { search: &paging.search, is_enrolled: false }, paging.page())?;
        Ok(Json(AccountPage { accounts, total }))
    })
    .await
}

#[derive(Serialize, JsonSchema)]
pub struct Invitations {
    invitations: Vec<Invitation>,
    /// The same, for a mail merge.
    csv: String,
}

fn invite(app: &App, accounts: Vec<Account>, client: &Client, replaces: bool) -> ApiResult<Invitations> {
    let invitations = app.course()?.accounts.invite(accounts, &client.site, replaces)?;
    Ok(Invitations { csv: Invitation::csv(&invitations), invitations })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPerson {
    login: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    teacher: bool,
}

pub async fn add(
    State(app): Services,
    _: Operator,
    client: Client,
    Body(new): Body<NewPerson>,
) -> Reply<Invitations> {
    blocking(move || {
        app.course()?;
        let added = app.store.add_accounts(&[new_account(&new.login, &new.name, new.teacher)?])?;
        if added.is_empty() {
            return Err(ApiError::conflict(format!(
                "there is already an account with the login {}",
                new.login.trim()
            )));
        }
        invite(&app, added, &client, true).map(Json)
    })
    .await
}

#[derive(Serialize, JsonSchema)]
pub struct ImportedClass {
    /// For the students who are new.
    #[serde(flatten)]
    added: Invitations,
    /// How many had accounts, which stay as they were.
    known: usize,
    skipped: Vec<SkippedLine>,
}

pub async fn import(
    State(app): Services,
    _: Operator,
    client: Client,
    Body(file): Upload<EncodedFile>,
) -> Reply<ImportedClass> {
    blocking(move || {
        app.course()?;
        let list = ClassList::read(&file.bytes()?)
            .map_err(|error| ApiError::refused(format!("{}: {error}", file.path)))?;
        let added = app.store.add_accounts(&list.students)?;
        let known = list.students.len() - added.len();
        Ok(Json(ImportedClass { added: invite(&app, added, &client, true)?, known, skipped: list.skipped }))
    })
    .await
}

pub async fn invite_the_rest(State(app): Services, _: Operator, client: Client) -> Reply<Invitations> {
    blocking(move || {
        let (mut students, _) =
            app.store.accounts(AccountFilter { search: "", is_enrolled: true }, Page::ALL)?;
        students.retain(|student| !student.joined);
        invite(&app, students, &client, false).map(Json)
    })
    .await
}

pub async fn new_link(
    State(app): Services,
    _: Operator,
    client: Client,
    Path(path): Path<IdPath>,
) -> Reply<Invitations> {
    blocking(move || invite(&app, vec![account(&app, path.id)?], &client, true).map(Json)).await
}

/// What is left out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AccountChange {
    name: Option<String>,
    teacher: Option<bool>,
    active: Option<bool>,
}

pub async fn change(
    State(app): Services,
    Operator(caller): Operator,
    Path(path): Path<IdPath>,
    Body(change): Body<AccountChange>,
) -> Reply<Account> {
    blocking(move || {
        let mut account = account(&app, path.id)?;
        account.name = change.name.unwrap_or(account.name);
        account.teacher = change.teacher.unwrap_or(account.teacher);
        account.active = change.active.unwrap_or(account.active);
        if caller.account_id() == Some(account.id) && !(account.teacher && account.active) {
            return Err(ApiError::conflict("that would lock you out; ask another teacher to do it"));
        }
        Ok(Json(app.course()?.update_account(account)?))
    })
    .await
}

pub async fn delete(State(app): Services, _: Operator, Path(path): Path<IdPath>) -> Reply<Account> {
    blocking(move || {
        let account = account(&app, path.id)?;
        if !app.store.delete_account(account.id)? {
            return Err(ApiError::conflict(format!(
                "{} has joined, and may have work here; deactivate the account instead",
                account.login
            )));
        }
        Ok(Json(account))
    })
    .await
}
