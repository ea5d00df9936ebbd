//! Starting matches, and playing them.

use std::sync::Arc;

use anygame_course::new_key;
use anygame_engine::Game;
use anygame_referee::transcript::{MoveNote, Transcript};
use anygame_referee::{ByRole, Event, SEATED_CHANCE, Time, Viewer, by_role};
use anygame_store::{Clock, KeyHash, Occupant, Seat};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::caller::Caller;
use crate::error::{ApiError, ApiResult, within};
use crate::extract::{Body, Path, Query, Reply, Services};
use crate::matches::listing::{MatchFilter, MatchPage};
use crate::matches::live_match::LiveMatch;
use crate::matches::seating::{has_program, new_seats, with_chance_seated};
use crate::matches::service::NewMatch;
use crate::matches::view::MatchView;
use crate::ownership::charge_for_draft;
use crate::permits::{Anyone, MatchViewer};
use crate::pool::blocking;

#[derive(Deserialize, JsonSchema)]
pub struct MatchPath {
    pub id: i64,
}

pub async fn list(
    State(app): Services,
    Anyone(caller): Anyone,
    Query(filter): Query<MatchFilter>,
) -> Reply<MatchPage> {
    blocking(move || filter.page(&app.store, &caller).map(Json)).await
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
pub struct MatchRequest {
    game: String,
    /// A person, friend, computer or program for each role.
    seats: ByRole<Occupant>,
    clock: Option<Clock>,
    /// Begin with the first steps of another match of the same rules.
    from: Option<Origin>,
}

/// Its keys are not shown again.
#[derive(Serialize, JsonSchema)]
pub struct CreatedMatch {
    #[serde(rename = "match")]
    view: MatchView,
    /// That of each person's and friend's seat.
    keys: ByRole<String>,
    /// Aborts the match, and any rematch.
    creator_key: String,
    warnings: Vec<String>,
}

/// A submitted player takes a seat only against its own author, or a teacher, and within their practice time.
fn admit_programs(app: &App, caller: &Caller, game: &Game, seats: &[Seat]) -> ApiResult<()> {
    let account = caller.member()?;
    let course = app.course()?;
    for id in seats.iter().filter_map(|seat| seat.submission) {
        let config = course.submissions().config(course.submissions().get_for(id, account)?.id)?;
        if let Some(objection) = config.objection_to(game.rules()) {
            return Err(ApiError::refused(format!("this player cannot play the game: {objection}")));
        }
    }
    let has = |wanted: Occupant| seats.iter().any(|seat| seat.occupant == wanted);
    if !has(Occupant::Person) || has(Occupant::Friend) {
        return Err(ApiError::refused("a match with a program needs a person at this screen, and no friend"));
    }
    Ok(course.practices().ensure_time_left(account.id)?)
}

fn opening(app: &App, caller: &Caller, Origin { id, step }: Origin) -> ApiResult<Transcript> {
    app.ensure_may_see_match(caller, id)?;
    app.matches.read(id, |live, _| {
        live.ensure_may_advise()?;
        let view = live.truth()?;
        live.ensure_step(step)?;
        let moves = view.moves().filter(|record| record.step < step);
        let moves = moves.map(|record| MoveNote { millis: 0, ..MoveNote::new(view, record) }).collect();
        Ok(Transcript { moves, salt: view.game().salt(), ..Transcript::default() })
    })
}

pub async fn create(
    State(app): Services,
    Anyone(caller): Anyone,
    Body(request): Body<MatchRequest>,
) -> Reply<CreatedMatch> {
    blocking(move || {
        let version = app.games.find(&request.game)?;
        let (seats, keys) = new_seats(version.game()?, &request.seats)?;
        if has_program(&seats) {
            admit_programs(&app, &caller, version.game()?, &seats)?;
        }
        charge_for_draft(&app, &caller, &request.game, &version)?;
        if let Some(clock) = request.clock {
            within("the clock's seconds", clock.seconds, 1.0..=1e6)?;
            within("the clock's increment", clock.increment, 0.0..=1e6)?;
        }
        let creator_key = new_key()?;
        let opening = request.from.map(|origin| opening(&app, &caller, origin)).transpose()?;
        let warnings = with_chance_seated(version.game()?, &seats)
            .map(|_| SEATED_CHANCE.to_owned())
            .into_iter()
            .collect();
        let new = NewMatch {
            version,
            seats,
            creator_key: Some(KeyHash::of(&creator_key)),
            owner: caller.account_id(),
            clock: request.clock,
            opening,
        };
        let view = app.matches.read(app.matches.create(new, None)?, LiveMatch::show)?;
        Ok(Json(CreatedMatch { view, keys, creator_key, warnings }))
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
pub struct Replayed {
    /// In a game with hidden information, show what this role knew. The match must be over.
    pub role: Option<String>,
}

impl Replayed {
    pub fn viewer(&self, live: &LiveMatch) -> ApiResult<Viewer> {
        self.role.as_ref().map_or(Ok(Viewer::Spectator), |name| live.viewer_named(name))
    }
}

pub async fn view(
    State(app): Services,
    _: MatchViewer,
    Path(MatchPath { id }): Path<MatchPath>,
    Query(replayed): Query<Replayed>,
) -> Reply<MatchView> {
    let look =
        move |live: &mut LiveMatch, now| live.show_to(replayed.viewer(live)?, replayed.role.is_some(), now);
    blocking(move || app.matches.read(id, look).map(Json)).await
}

pub async fn seat_view(
    State(app): Services,
    _: MatchViewer,
    Path(path): Path<MatchPath>,
    Body(seat): Body<SeatKey>,
) -> Reply<MatchView> {
    update(app, path, Some(seat.key), Box::new(|_, _| Ok(()))).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    keys: Vec<String>,
}

pub async fn seats(
    State(app): Services,
    _: MatchViewer,
    Path(MatchPath { id }): Path<MatchPath>,
    Body(Keys { keys }): Body<Keys>,
) -> Reply<ByRole<String>> {
    let find = move |live: &mut LiveMatch, _| {
        let seats = keys.into_iter().filter_map(|key| Some((live.role_of(&key).ok()?, key)));
        Ok(Json(by_role(live.view(Viewer::Spectator).game(), seats)))
    };
    blocking(move || app.matches.read(id, find)).await
}

#[derive(Serialize, JsonSchema)]
pub struct DueSeats {
    roles: Vec<String>,
}

pub async fn due(
    State(app): Services,
    _: MatchViewer,
    Path(MatchPath { id }): Path<MatchPath>,
    Body(Keys { keys }): Body<Keys>,
) -> Reply<DueSeats> {
    let find = move |live: &mut LiveMatch, _| {
        let own: Vec<_> = keys.iter().filter_map(|key| live.role_of(key).ok()).collect();
        let due = live.awaited().into_iter().filter(|role| own.contains(role));
        Ok(Json(DueSeats {
            roles: due.map(|role| live.view(Viewer::Spectator).game().role_name(role)).collect(),
        }))
    };
    blocking(move || app.matches.read(id, find)).await
}

type Change = Box<dyn FnOnce(&mut LiveMatch, Time) -> ApiResult<()> + Send>;

async fn update(app: Arc<App>, path: MatchPath, key: Option<String>, change: Change) -> Reply<MatchView> {
    blocking(move || app.matches.update(path.id, key.as_deref(), change).map(Json)).await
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

pub async fn play(
    State(app): Services,
    _: MatchViewer,
    Path(path): Path<MatchPath>,
    Body(new): Body<NewMove>,
) -> Reply<MatchView> {
    update(
        app,
        path,
        Some(new.key.clone()),
        Box::new(move |live, now| live.submit(&new.key, new.step, &new.action, now)),
    )
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SeatKey {
    pub key: String,
}

pub async fn take_back(
    State(app): Services,
    _: MatchViewer,
    Path(path): Path<MatchPath>,
    Body(seat): Body<SeatKey>,
) -> Reply<MatchView> {
    update(
        app,
        path,
        Some(seat.key.clone()),
        Box::new(move |live, now| live.apply(Event::TakeBack(live.role_of(&seat.key)?), now)),
    )
    .await
}

pub async fn resign(
    State(app): Services,
    _: MatchViewer,
    Path(path): Path<MatchPath>,
    Body(seat): Body<SeatKey>,
) -> Reply<MatchView> {
    update(
        app,
        path,
        Some(seat.key.clone()),
        Box::new(move |live, now| live.apply(Event::Resign(live.role_of(&seat.key)?), now)),
    )
    .await
}

/// Whoever asks first starts it, and the others find it in the view.
pub async fn rematch(
    State(app): Services,
    _: MatchViewer,
    Path(path): Path<MatchPath>,
    Body(seat): Body<SeatKey>,
) -> Reply<MatchView> {
    let matches = Arc::clone(&app.matches);
    update(
        app,
        path,
        Some(seat.key.clone()),
        Box::new(move |live, _| live.role_of(&seat.key).and_then(|_| matches.rematch(live))),
    )
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreatorKey {
    /// Without it, the caller must be the match's owner, a teacher or the operator.
    creator_key: Option<String>,
}

pub async fn abort(
    State(app): Services,
    MatchViewer(caller): MatchViewer,
    Path(path): Path<MatchPath>,
    Body(CreatorKey { creator_key }): Body<CreatorKey>,
) -> Reply<MatchView> {
    let abort = move |live: &mut LiveMatch, now| {
        match creator_key {
            None => caller.ensure_owns(live.row.owner)?,
            Some(offered) if live.row.creator_key == Some(KeyHash::of(&offered)) => {}
            Some(_) => return Err(ApiError::forbidden("that is not the key of this match's creator")),
        }
        live.apply(Event::Abort, now)
    };
    update(app, path, None, Box::new(abort)).await
}
