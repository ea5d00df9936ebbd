//! Starting matches, and playing them.

use std::sync::Arc;

use anygame::Game;
use anygame_arena::trace::ByRole;
use anygame_arena::transcript::{Played, Transcript};
use anygame_players::LEVELS;
use anygame_store::{Clock, Filter, MatchRow, Occupant, Seat};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::server::error::{ApiError, ApiResult, within};
use crate::server::routes::Nothing;
use crate::server::shelf::Edition;
use crate::server::table::Table;
use crate::server::view::{Heading, View};
use crate::server::{App, secret};

const PAGE: usize = 50;

#[derive(Serialize, JsonSchema)]
pub struct MatchList {
    pub matches: Vec<Heading>,
    /// The `before` of the next page, if there is one.
    pub next: Option<i64>,
}

pub fn list(app: &Arc<App>, _: &[String], filter: Filter) -> ApiResult<MatchList> {
    let rows = app.store.list_matches(&filter, PAGE + 1)?;
    Ok(MatchList {
        matches: rows.iter().take(PAGE).map(Heading::from).collect(),
        next: (rows.len() > PAGE).then(|| rows[PAGE - 1].id),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    #[serde(rename = "match")]
    id: i64,
    step: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMatch {
    game: String,
    /// A person, friend or computer for each role.
    seats: ByRole<Occupant>,
    clock: Option<Clock>,
    /// Begin with the first steps of another match of the same rules.
    from: Option<Origin>,
}

#[derive(Serialize, JsonSchema)]
pub struct Created {
    #[serde(rename = "match")]
    view: View,
    /// The secret of each person's and friend's seat. It is not shown again.
    keys: ByRole<String>,
}

fn seat(game: &Game, role: anygame::Role, wanted: &ByRole<Occupant>) -> ApiResult<Seat> {
    let name = game.role_name(role);
    let occupant = match wanted.get(&name) {
        _ if game.is_chance(role) => Occupant::Chance,
        None | Some(Occupant::Chance | Occupant::Recorded { .. }) => {
            return Err(ApiError::refused(format!(
                "`seats` needs a person, friend or computer for `{name}`"
            )));
        }
        Some(Occupant::Computer { level, seconds }) => {
            let (level, names) = (level.as_deref().unwrap_or("full"), LEVELS.map(|level| level.name));
            if !names.contains(&level) {
                return Err(ApiError::refused(format!("`level` must be one of {}", names.join(", "))));
            }
            Occupant::Computer {
                level: Some(level.to_owned()),
                seconds: Some(within("seconds", seconds.unwrap_or(1.0), 0.01..=60.0)?),
            }
        }
        Some(other) => other.clone(),
    };
    let key = matches!(occupant, Occupant::Person | Occupant::Friend)
        .then(secret)
        .transpose()
        .map_err(ApiError::failed)?;
    Ok(Seat { role: name, occupant, key })
}

pub fn create(app: &Arc<App>, _: &[String], request: NewMatch) -> ApiResult<Created> {
    let edition = app.edition(&request.game)?;
    let game = edition.game()?;
    if let Some((stranger, _)) = request.seats.0.iter().find(|(name, _)| game.role_named(name).is_none()) {
        return Err(ApiError::refused(format!("the game has no role called `{stranger}`")));
    } else if let Some(clock) = request.clock {
        within("the clock's seconds", clock.seconds, 1.0..=1e6)?;
        within("the clock's increment", clock.increment, 0.0..=1e6)?;
    }
    let seats = game.roles().map(|role| seat(game, role, &request.seats)).collect::<ApiResult<Vec<_>>>()?;
    let keys = ByRole(seats.iter().filter_map(|seat| Some((seat.role.clone(), seat.key.clone()?))).collect());
    let opening = request.from.map(|Origin { id, step }| {
        app.tables.get(&id.to_string())?.with(app, |table| {
            super::replay::ensure_no_advice(table)?;
            table.position(step)?;
            Ok(table
                .moves
                .iter()
                .filter(|played| played.step < step)
                .map(|played| Played { millis: 0, ..played.clone() })
                .collect())
        })
    });
    let id = open(app, edition, seats, request.clock, opening.transpose()?.unwrap_or_default())?;
    Ok(Created { view: view(app, &[id.to_string()], Nothing {})?, keys })
}

fn open(
    app: &App,
    edition: Arc<Edition>,
    seats: Vec<Seat>,
    clock: Option<Clock>,
    moves: Vec<Played>,
) -> ApiResult<i64> {
    app.tables.ensure_room()?;
    if seats.iter().any(|seat| matches!(seat.occupant, Occupant::Computer { .. })) {
        app.shelf.for_search(&edition)?;
    }
    let (game, version) = (edition.texts.name.clone(), app.version_of(&edition)?);
    let row = MatchRow {
        game,
        version,
        seed: crate::fresh_seed(),
        seats,
        clock,
        created: anygame_store::now(),
        ..MatchRow::default()
    };
    let mut table = Table::new(row, Transcript { moves, ..Transcript::default() }, edition)?;
    table.settle();
    let transcript =
        Transcript { moves: table.moves, errors: Vec::new(), verdict: table.row.verdict.clone() };
    app.store.add_matches(&[(table.row, transcript)])?[0]
        .ok_or_else(|| ApiError::failed("the match was not stored"))
}

pub fn view(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<View> {
    app.tables.get(&path[0])?.with(app, |table| table.view())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    keys: Vec<String>,
}

pub fn seats(app: &Arc<App>, path: &[String], Keys { keys }: Keys) -> ApiResult<ByRole<String>> {
    app.tables.get(&path[0])?.with(app, |table| {
        Ok(ByRole::new(
            table.record.game(),
            keys.into_iter().filter_map(|key| Some((table.role_of(&key).ok()?, key))),
        ))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMove {
    key: String,
    /// The step that the move is meant for.
    step: usize,
    #[serde(rename = "move")]
    action: String,
}

pub fn play(app: &Arc<App>, path: &[String], request: NewMove) -> ApiResult<View> {
    let mut was_in_time = true;
    let view = app.tables.get(&path[0])?.update(app, |table| {
        let count = table.moves.len();
        table
            .submit(&request.key, request.step, &request.action)
            .map(|()| was_in_time = table.moves.len() > count)
    })?;
    if was_in_time { Ok(view) } else { Err(ApiError::conflict("the time had run out")) }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Key {
    key: String,
}

pub fn take_back(app: &Arc<App>, path: &[String], Key { key }: Key) -> ApiResult<View> {
    app.tables.get(&path[0])?.update(app, |table| table.take_back(&key))
}

pub fn resign(app: &Arc<App>, path: &[String], Key { key }: Key) -> ApiResult<View> {
    app.tables.get(&path[0])?.update(app, |table| table.resign(&key))
}

/// Whoever asks first starts it, and the others find it in the view.
pub fn rematch(app: &Arc<App>, path: &[String], Key { key }: Key) -> ApiResult<View> {
    app.tables.get(&path[0])?.update(app, |table| {
        table.role_of(&key)?;
        if table.row.verdict.is_none() {
            return Err(ApiError::conflict("the match is not over"));
        } else if table.row.rematch.is_none() {
            let (chance, mut seats): (Vec<_>, Vec<_>) =
                table.row.seats.iter().cloned().partition(|seat| seat.occupant == Occupant::Chance);
            let roles: Vec<_> = seats.iter().map(|seat| seat.role.clone()).collect();
            seats.rotate_right(1);
            seats.iter_mut().zip(roles).for_each(|(seat, role)| seat.role = role);
            let id =
                open(app, Arc::clone(&table.edition), [seats, chance].concat(), table.row.clock, Vec::new())?;
            app.store.set_rematch(table.row.id, id)?;
            table.row.rematch = Some(id);
        }
        Ok(())
    })
}
