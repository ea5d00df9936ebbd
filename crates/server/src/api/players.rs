//! The players registered for tournaments.

use std::collections::BTreeMap;

use anygame_course::player_config;
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::error::ApiError;
use crate::extract::{Body, Path, Reply, Services};
use crate::permits::Operator;
use crate::pool::blocking;

#[derive(Deserialize, JsonSchema)]
pub struct PlayerPath {
    name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Players {
    /// By name, the player that it stands for.
    players: BTreeMap<String, String>,
}

fn players(app: &App) -> Reply<Players> {
    Ok(Json(Players { players: app.store.players()? }))
}

pub async fn list(State(app): Services, _: Operator) -> Reply<Players> {
    blocking(move || players(&app)).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Registration {
    /// A built-in player with its options, or http://HOST:PORT.
    player: String,
}

pub async fn register(
    State(app): Services,
    Operator(caller): Operator,
    Path(PlayerPath { name }): Path<PlayerPath>,
    Body(Registration { player }): Body<Registration>,
) -> Reply<Players> {
    if name.trim() != name || name.len() > 64 || name.contains(char::is_control) {
        return Err(ApiError::refused(
            "a player's name is one line of up to 64 bytes, without spaces at its ends",
        ));
    }
    player_config(&player)?;
    blocking(move || {
        app.store.register_player(&name, &player, caller.account_id())?;
        players(&app)
    })
    .await
}

pub async fn remove(State(app): Services, _: Operator, Path(path): Path<PlayerPath>) -> Reply<Players> {
    blocking(move || {
        app.store.remove_player(&path.name)?;
        players(&app)
    })
    .await
}
