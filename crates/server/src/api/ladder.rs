//! The class's standing ladder.

use anygame_course::{LadderRow, LadderSummary, NewLadder};
use anygame_store::Page;
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::caller::Caller;
use crate::extract::{Body, Paging, Query, Reply, Services};
use crate::permits::{Class, Operator};
use crate::pool::blocking;

#[derive(Serialize, JsonSchema)]
pub struct LadderPage {
    /// Null until a teacher has started one.
    ladder: Option<LadderSummary>,
    /// The highest rating first.
    rows: Vec<LadderRow>,
    /// On all pages.
    total: usize,
    /// The caller's, whatever its page.
    own: Option<LadderRow>,
}

fn page_of(app: &App, caller: &Caller, paging: &Paging) -> Reply<LadderPage> {
    let (ladder, all) = app.course()?.ladder().summary().unzip();
    let all = all.unwrap_or_default();
    let search = paging.search.to_lowercase();
    let found = || all.iter().filter(|row| search.is_empty() || row.name.to_lowercase().contains(&search));
    let Page { offset, size } = paging.page();
    Ok(Json(LadderPage {
        ladder,
        rows: found().skip(offset as usize).take(size as usize).cloned().collect(),
        total: found().count(),
        own: all.iter().find(|row| row.account.is_some() && row.account == caller.account_id()).cloned(),
    }))
}

pub async fn page(
    State(app): Services,
    Class(caller): Class,
    Query(paging): Query<Paging>,
) -> Reply<LadderPage> {
    blocking(move || page_of(&app, &caller, &paging)).await
}

pub async fn start(
    State(app): Services,
    Operator(caller): Operator,
    Body(new): Body<NewLadder>,
) -> Reply<LadderPage> {
    blocking(move || {
        app.course()?.ladder().start(&new)?;
        page_of(&app, &caller, &Paging::default())
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LadderChange {
    matches_each: u32,
    paused: bool,
}

pub async fn change(
    State(app): Services,
    Operator(caller): Operator,
    Body(change): Body<LadderChange>,
) -> Reply<LadderPage> {
    blocking(move || {
        app.course()?.ladder().change(change.matches_each, change.paused)?;
        page_of(&app, &caller, &Paging::default())
    })
    .await
}
