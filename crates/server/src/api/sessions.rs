//! A person's own account: joining, signing in and out, the password and the token.

use std::sync::Arc;

use anygame_course::{Accounts, CourseError, Session};
use anygame_store::Account;
use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::error::ApiResult;
use crate::extract::{Body, Client, Reply, Services};
use crate::permits::{Anyone, Member};
use crate::pool::blocking;
use crate::session_cookie::{WithSession, token_in};

#[derive(Serialize, JsonSchema)]
pub struct SessionView {
    /// Null unless the caller is signed in.
    account: Option<Account>,
}

type SessionReply = ApiResult<WithSession<SessionView>>;

pub async fn current(Anyone(caller): Anyone) -> Reply<SessionView> {
    Ok(Json(SessionView { account: caller.account().cloned() }))
}

async fn begin(
    app: Arc<App>,
    client: Client,
    work: impl FnOnce(&Accounts) -> Result<Session, CourseError> + Send + 'static,
) -> SessionReply {
    let its_app = Arc::clone(&app);
    let Session { account, token } =
        app.passwords.run(move || Ok(work(&its_app.course()?.accounts)?)).await?;
    Ok(WithSession { token: Some(token), site: client.site, reply: SessionView { account: Some(account) } })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    login: String,
    password: String,
}

pub async fn sign_in(
    State(app): Services,
    _: Anyone,
    client: Client,
    Body(given): Body<Credentials>,
) -> SessionReply {
    app.course()?.accounts.admit_guess(&given.login, client.address)?;
    begin(app, client, move |accounts| accounts.sign_in(&given.login, &given.password)).await
}

pub async fn sign_out(State(app): Services, _: Anyone, client: Client, headers: HeaderMap) -> SessionReply {
    if let Some(token) = token_in(&headers) {
        blocking(move || Ok(app.course()?.accounts.sign_out(&token)?)).await?;
    }
    Ok(WithSession { token: None, site: client.site, reply: SessionView { account: None } })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkKey {
    /// What follows `#` in the link.
    key: String,
}

pub async fn invited(State(app): Services, _: Anyone, Body(link): Body<LinkKey>) -> Reply<Account> {
    blocking(move || Ok(Json(app.course()?.accounts.invited(&link.key)?))).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Joining {
    key: String,
    password: String,
}

pub async fn join(
    State(app): Services,
    _: Anyone,
    client: Client,
    Body(given): Body<Joining>,
) -> SessionReply {
    begin(app, client, move |accounts| accounts.join(&given.key, &given.password)).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PasswordChange {
    old: String,
    new: String,
}

pub async fn change_password(
    State(app): Services,
    Member(account): Member,
    client: Client,
    Body(change): Body<PasswordChange>,
) -> SessionReply {
    app.course()?.accounts.admit_guess(&account.login, client.address)?;
    begin(app, client, move |accounts| accounts.change_password(&account.login, &change.old, &change.new))
        .await
}

#[derive(Serialize, JsonSchema)]
pub struct CommandToken {
    /// It is not shown again.
    token: String,
}

pub async fn new_token(State(app): Services, Member(account): Member) -> Reply<CommandToken> {
    blocking(move || Ok(Json(CommandToken { token: app.course()?.accounts.new_command_token(&account)? })))
        .await
}
