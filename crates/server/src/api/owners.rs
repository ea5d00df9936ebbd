//! Who owns a game, its matches and the registered players.

use anygame_store::Filter;
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Serialize;

use crate::api::games::GamePath;
use crate::error::ApiResult;
use crate::extract::{Path, Reply, Services};
use crate::permits::Class;
use crate::pool::blocking;

const LISTED: usize = 10;

/// A version of a game, or a match.
#[derive(Serialize, JsonSchema)]
pub struct Owned {
    /// A version's number, or a match's id.
    number: i64,
    /// In milliseconds since 1970.
    created: i64,
    /// An account's name. Null stands for the operator, or a visitor.
    owner: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct OwnedPlayer {
    name: String,
    owner: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Ownership {
    /// The name of whoever first saved it. Null for a game that is shipped, or the operator's.
    owner: Option<String>,
    /// The latest ten, like `matches`.
    versions: Vec<Owned>,
    /// Its public ones.
    matches: Vec<Owned>,
    /// Those that are registered for tournaments.
    players: Vec<OwnedPlayer>,
}

pub async fn ownership(State(app): Services, _: Class, Path(path): Path<GamePath>) -> Reply<Ownership> {
    blocking(move || {
        let game = app.games.texts(&path.game)?.name;
        let name = |account: Option<i64>| -> ApiResult<_> {
            Ok(account.map(|id| app.store.account(id)).transpose()?.flatten().map(|account| account.name))
        };
        let owned = |number, created, account| Ok(Owned { number, created, owner: name(account)? });
        let versions = app.store.authorships(&game)?;
        let matches = app.store.list_matches(&Filter { game: Some(game), ..Filter::default() }, LISTED)?;
        Ok(Json(Ownership {
            owner: name(versions.last().and_then(|first| first.author))?,
            versions: versions
                .iter()
                .take(LISTED)
                .map(|each| owned(each.version.number, each.version.created, each.author))
                .collect::<ApiResult<_>>()?,
            matches: matches
                .iter()
                .map(|row| owned(row.id, row.created, row.owner))
                .collect::<ApiResult<_>>()?,
            players: app
                .store
                .owners_of_players()?
                .into_iter()
                .map(|(name, owner)| OwnedPlayer { name, owner })
                .collect(),
        }))
    })
    .await
}
