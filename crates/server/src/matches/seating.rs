//! Who sits where, and what that means to the referee.

use std::time::Duration;

use anygame_course::new_key;
use anygame_engine::{Game, Role};
use anygame_players::LEVELS;
use anygame_referee::{ByRole, SeatKind, Settings, TimeControl};
use anygame_store::{KeyHash, MatchRow, Occupant, Seat};

use crate::error::{ApiError, ApiResult, within};

pub const DEFAULT_LEVEL: &str = "full";
pub const DEFAULT_SECONDS: f64 = 1.0;
pub const DEFAULT_PROGRAM_SECONDS: f64 = 5.0;

/// A seat for each role, and a new key for each person.
pub fn new_seats(game: &Game, wanted: &ByRole<Occupant>) -> ApiResult<(Vec<Seat>, ByRole<String>)> {
    if let Some(stranger) = wanted.keys().find(|name| game.role_named(name).is_none()) {
        return Err(ApiError::refused(format!("the game has no role called `{stranger}`")));
    }
    let is_filled =
        |role| wanted.get(&game.role_name(role)).is_some_and(|occupant| *occupant != Occupant::Chance);
    let game =
        &game.with_chance_seated().filter(|_| game.chance().is_some_and(is_filled)).unwrap_or(game.clone());
    let mut seats = game.roles().map(|role| new_seat(game, role, wanted)).collect::<ApiResult<Vec<_>>>()?;
    let mut keys = ByRole::new();
    for seat in seats.iter_mut().filter(|seat| matches!(seat.occupant, Occupant::Person | Occupant::Friend)) {
        let key = new_key()?;
        seat.key = Some(KeyHash::of(&key));
        keys.insert(seat.role.clone(), key);
    }
    Ok((seats, keys))
}

/// The game with a player for the role `random`, if these seats give it one.
pub fn with_chance_seated(game: &Game, seats: &[Seat]) -> Option<Game> {
    seat_of(game, seats, game.chance()?).filter(|seat| seat.occupant != Occupant::Chance)?;
    game.with_chance_seated()
}

fn new_seat(game: &Game, role: Role, wanted: &ByRole<Occupant>) -> ApiResult<Seat> {
    let name = game.role_name(role);
    let occupant = match wanted.get(&name) {
        _ if game.is_chance(role) => Occupant::Chance,
        None | Some(Occupant::Chance | Occupant::Recorded { .. }) => {
            return Err(ApiError::refused(format!(
                "`seats` needs a person, friend or computer for `{name}`"
            )));
        }
        Some(Occupant::Computer { level, seconds }) => {
            let level = level.as_deref().unwrap_or(DEFAULT_LEVEL);
            let names = LEVELS.map(|level| level.name);
            if !names.contains(&level) {
                return Err(ApiError::refused(format!("`level` must be one of {}", names.join(", "))));
            }
            let seconds = within("seconds", seconds.unwrap_or(DEFAULT_SECONDS), 0.01..=60.0)?;
            Occupant::Computer { level: Some(level.to_owned()), seconds: Some(seconds) }
        }
        Some(&Occupant::Program { submission, seconds }) => {
            let seconds = Some(within("seconds", seconds.unwrap_or(DEFAULT_PROGRAM_SECONDS), 0.1..=30.0)?);
            return Ok(Seat {
                submission: Some(submission),
                ..Seat::new(name, Occupant::Program { submission, seconds })
            });
        }
        Some(other) => other.clone(),
    };
    Ok(Seat::new(name, occupant))
}

/// Each occupant but chance moves on to the next role, and keeps its key.
pub fn shifted(seats: &[Seat]) -> Vec<Seat> {
    let (chance, mut players): (Vec<_>, Vec<_>) =
        seats.iter().cloned().partition(|seat| seat.occupant == Occupant::Chance);
    let roles: Vec<_> = players.iter().map(|seat| seat.role.clone()).collect();
    players.rotate_right(1);
    players.iter_mut().zip(roles).for_each(|(seat, role)| seat.role = role);
    [players, chance].concat()
}

/// Whether people play each other from afar, and so get no help.
pub fn is_between_friends(seats: &[Seat]) -> bool {
    seats.iter().any(|seat| seat.occupant == Occupant::Friend)
        && seats.iter().filter(|seat| seat.key.is_some()).count() > 1
}

pub fn has_person(seats: &[Seat]) -> bool {
    seats.iter().any(|seat| seat.key.is_some())
}

/// Such a match is private, and has no take-back, of which no protocol could tell the player.
pub fn has_program(seats: &[Seat]) -> bool {
    seats.iter().any(|seat| matches!(seat.occupant, Occupant::Program { .. }))
}

pub fn seat_of<'a>(game: &Game, seats: &'a [Seat], role: Role) -> Option<&'a Seat> {
    let name = game.role_name(role);
    seats.iter().find(|seat| seat.role == name)
}

pub fn settings(game: &Game, row: &MatchRow) -> Settings {
    let kind = |role| match seat_of(game, &row.seats, role).map(|seat| &seat.occupant) {
        Some(Occupant::Person | Occupant::Friend) => SeatKind::Person,
        Some(Occupant::Computer { .. }) => SeatKind::Computer,
        Some(Occupant::Program { .. }) => SeatKind::Program,
        Some(Occupant::Chance) => SeatKind::Chance,
        Some(Occupant::Recorded { .. }) | None => SeatKind::Relayed,
    };
    Settings {
        seats: game.roles().map(kind).collect(),
        time_control: row.clock.map_or(TimeControl::Unlimited, |clock| TimeControl::Fischer {
            initial: Duration::from_secs_f64(clock.seconds),
            increment: Duration::from_secs_f64(clock.increment),
        }),
        allows_take_back: has_person(&row.seats)
            && !is_between_friends(&row.seats)
            && !has_program(&row.seats),
        seed: row.seed,
        secret: row.secret,
        ..Settings::default()
    }
}
