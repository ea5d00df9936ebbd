//! Refereed matches between the same players.

use std::sync::Arc;
use std::time::Duration;

use anygame_players::{Player, SearchControl};
use anygame_referee::driver::{self, Conditions, DiceSource};
use anygame_referee::series::Series;
use anygame_referee::tally::Tally;
use anygame_referee::transcript::ErrorNote;
use anygame_referee::{OpenView, fresh_seed};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::errors;
use crate::game::Game;
use crate::guest::player;
use crate::interrupt::Interrupt;
use crate::loaded::carried;
use crate::state::State;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Terms {
    matches: usize,
    rotate: bool,
    openings: usize,
    start_clock: f64,
    play_clock: f64,
    seed: Option<u64>,
    penalty: String,
}

/// `seats` has the place of each role's player.
fn record(view: OpenView<'_>, seats: Vec<usize>) -> Value {
    let game = view.game();
    let steps = view.steps_from(0).map(|step| -> Value {
        step.iter().map(|record| (game.role_name(record.role), view.move_text(record.action))).collect()
    });
    json!({
        "seats": seats,
        "goals": view.goals(),
        "steps": steps.collect::<Vec<_>>(),
        "errors": view.faults().map(|record| ErrorNote::new(game, record)).collect::<Vec<_>>(),
        "reason": view.end().and_then(|end| end.reason.as_ref()),
    })
}

fn score(tally: &Tally) -> Value {
    let Tally { wins, draws, losses, errors, .. } = *tally;
    json!({
        "wins": wins, "draws": draws, "losses": losses, "errors": errors, "share": tally.share(),
        "share_interval": tally.share_interval(), "mean_goal": tally.goal.value(), "goal_margin": tally.goal_margin(),
    })
}

/// Gives the results as JSON, and each match's last state.
#[pyfunction]
pub fn play(
    py: Python<'_>,
    game: &Game,
    entrants: Vec<Bound<'_, PyAny>>,
    terms: Terms,
) -> PyResult<(String, Vec<State>)> {
    let loaded = &game.loaded;
    let game = &loaded.fastest(py)?;
    let interrupt = Arc::new(Interrupt::new());
    let players = entrants.iter().map(|entrant| player(entrant, loaded, None, Some(&interrupt)));
    let mut players = players.collect::<PyResult<Vec<_>>>()?;
    let seed = terms.seed.unwrap_or_else(fresh_seed);
    let mut conditions = Conditions {
        start_clock: Duration::from_secs_f64(terms.start_clock),
        play_clock: Duration::from_secs_f64(terms.play_clock),
        seed,
        penalty: terms
            .penalty
            .parse()
            .map_err(|error| errors::refusal(format!("for the penalty, {error}")))?,
        dice: DiceSource::for_request(terms.seed),
    };
    let mut series = Series::new(game, seed, terms.rotate, terms.openings);
    let mut tallies = vec![Tally::default(); players.len()];
    let mut records = Vec::new();
    let mut states = Vec::new();
    for _ in 0..terms.matches {
        let fixture = series.next_fixture();
        conditions.seed = fixture.seed;
        let mut seated: Vec<_> = players.iter_mut().map(|player| &mut **player as &mut dyn Player).collect();
        let mut seats: Vec<_> = (0..seated.len()).collect();
        seated.rotate_right(fixture.shift);
        seats.rotate_right(fixture.shift);
        let played = py.detach(|| {
            let mut game_match = conditions.new_match(game)?;
            fixture.opening.play(&mut game_match)?;
            driver::run(&mut game_match, &mut seated, conditions, |_| interrupt.checkpoint())
                .map(|()| game_match)
        });
        interrupt.take()?;
        py.check_signals()?;
        let played = played.map_err(|error| loaded.error(error))?;
        let view = played.referee_view();
        tallies.rotate_right(fixture.shift);
        series.count(fixture, view, tallies.iter_mut());
        tallies.rotate_left(fixture.shift);
        records.push(record(view, seats));
        states.push(State::new(
            py,
            loaded,
            loaded.with_machine(|machine| carried(machine, game, view.state())),
        )?);
    }
    let scores: Vec<_> = tallies.iter().map(score).collect();
    Ok((
        json!({ "matches": records, "scores": scores, "distinct": series.distinct_matches(), "seed": seed })
            .to_string(),
        states,
    ))
}
