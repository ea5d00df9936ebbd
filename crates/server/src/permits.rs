//! The rules of access. Each handler takes one of these types, which finds out its caller, refuses one whom the rule
//! shuts out, and states the rule as the route's `x-access` in the OpenAPI document.

use std::sync::Arc;

use aide::OperationInput;
use aide::generate::GenContext;
use aide::openapi::Operation;
use anygame_store::{Account, Audience, KeyHash, TokenKind};
use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;

use crate::access::bearer_token;
use crate::app::App;
use crate::caller::Caller;
use crate::error::{ApiError, ApiResult};
use crate::pool::blocking;
use crate::session_cookie;

/// The name in the document of the bearer token, which is the operator's or an account's.
pub const OPERATOR_SCHEME: &str = "operator";

pub struct Anyone(pub Caller);
/// Somebody with an account.
pub struct Member(pub Account);
/// The same, or the operator.
pub struct Class(pub Caller);
/// A teacher, the operator, or the account that owns the thing. The handler must check that, since only it knows whose
/// the thing is.
pub struct Owner(pub Caller);
/// A teacher or the operator.
pub struct Operator(pub Caller);
/// Somebody in the audience of the match that the path names.
pub struct MatchViewer(pub Caller);
/// Somebody in the audience of the tournament that the path names.
pub struct TournamentViewer;

async fn caller(parts: &Parts, app: &Arc<App>) -> ApiResult<Caller> {
    let bearer = bearer_token(&parts.headers);
    if app.access.is_operators(bearer) {
        return Ok(Caller::Operator);
    }
    let can_sign_in = app.has_accounts();
    let offered = [
        (bearer.map(KeyHash::of), TokenKind::Command),
        (session_cookie::token_in(&parts.headers).as_deref().map(KeyHash::of), TokenKind::Session),
    ];
    for (hash, kind) in offered {
        let Some(hash) = hash.filter(|_| can_sign_in) else { continue };
        let store = Arc::clone(&app.store);
        if let Some(account) = blocking(move || Ok(store.token_holder(&hash, kind)?)).await? {
            return Ok(Caller::Member(account));
        }
    }
    Ok(Caller::Visitor { can_sign_in })
}

async fn within(audience: Audience, parts: &Parts, app: &Arc<App>) -> ApiResult<Caller> {
    let caller = caller(parts, app).await?;
    caller.ensure_may_see(audience, None).map(|()| caller)
}

async fn id_in_path(parts: &mut Parts) -> ApiResult<i64> {
    let values = RawPathParams::from_request_parts(parts, &()).await.ok();
    let id = values.and_then(|values| values.iter().find(|(name, _)| *name == "id")?.1.parse().ok());
    id.ok_or_else(|| ApiError::not_found("there is nothing at this address"))
}

async fn match_viewer(parts: &mut Parts, app: &Arc<App>) -> ApiResult<Caller> {
    let caller = caller(parts, app).await?;
    if caller.is_operator() {
        return Ok(caller);
    }
    let (id, app) = (id_in_path(parts).await?, Arc::clone(app));
    blocking(move || app.ensure_may_see_match(&caller, id).map(|()| caller)).await
}

async fn tournament_viewer(parts: &mut Parts, app: &Arc<App>) -> ApiResult<()> {
    let (caller, id, app) = (caller(parts, app).await?, id_in_path(parts).await?, Arc::clone(app));
    blocking(move || app.ensure_may_see_tournament(&caller, id)).await
}

macro_rules! permit {
    ($type:ty, $rule:literal, needs_token: $needs_token:literal, |$parts:ident, $app:ident| $admit:expr) => {
        impl FromRequestParts<Arc<App>> for $type {
            type Rejection = ApiError;

            async fn from_request_parts($parts: &mut Parts, $app: &Arc<App>) -> ApiResult<Self> {
                $admit
            }
        }

        impl OperationInput for $type {
            fn operation_input(_: &mut GenContext, operation: &mut Operation) {
                operation.extensions.insert("x-access".to_owned(), $rule.into());
                if $needs_token {
                    operation.security.push([(OPERATOR_SCHEME.to_owned(), Vec::new())].into());
                }
            }
        }
    };
}

permit!(Anyone, "anyone", needs_token: false, |parts, app| caller(parts, app).await.map(Self));
permit!(Member, "account", needs_token: true, |parts, app| caller(parts, app).await?.member().cloned().map(Self));
permit!(Class, "class", needs_token: true, |parts, app| within(Audience::Class, parts, app).await.map(Self));
permit!(Owner, "owner", needs_token: true, |parts, app| within(Audience::Class, parts, app).await.map(Self));
permit!(Operator, "operator", needs_token: true, |parts, app| within(Audience::Private, parts, app).await.map(Self));
permit!(MatchViewer, "audience", needs_token: false, |parts, app| match_viewer(parts, app).await.map(Self));
permit!(TournamentViewer, "audience", needs_token: false, |parts, app| tournament_viewer(parts, app).await.map(|()| Self));
