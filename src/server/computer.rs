//! The computer's moves.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anygame::{Game, Move, PlayerError, Role, State};
use anygame_arena::transcript::Verdict;
use anygame_players::PlayerSpec;
use anygame_store::Occupant;

use super::error::{ApiError, ApiResult, blocking};
use super::shelf::Edition;
use super::table::Table;
use super::tables::OpenMatch;
use super::{App, lock};

/// Several searches run at once, so each takes one thread and little memory.
pub const SEARCH_MEMORY_MB: usize = 256;
/// For the circuit and the study of a game, which only its first move has to wait for.
const START_CLOCK: Duration = Duration::from_secs(2);
const PLAYERS_KEPT: usize = 4;
/// With a clock, a move takes at most this share of the time left.
const CLOCK_SHARE: f64 = 0.05;
const RETRY_DELAY: Duration = Duration::from_secs(2);

pub fn spec(level: Option<&str>, seconds: Option<f64>) -> String {
    format!(
        "best:threads=1,memory={SEARCH_MEMORY_MB},level={},time={}",
        level.unwrap_or("full"),
        seconds.unwrap_or(1.0)
    )
}

struct Task {
    edition: Arc<Edition>,
    spec: String,
    role: Role,
    state: State,
    legal: Vec<Move>,
    seed: u64,
    most_time: Duration,
    step_began: Instant,
}

fn next_task(table: &mut Table) -> Option<Task> {
    let computer = |role| match &table.seat(role)?.occupant {
        Occupant::Computer { level, seconds } => Some((role, spec(level.as_deref(), *seconds))),
        _ => None,
    };
    let (role, spec) = table.waiting().into_iter().find_map(computer)?;
    Some(Task {
        edition: Arc::clone(&table.edition),
        spec,
        role,
        state: table.record.state().clone(),
        legal: table.record.legal(role).into_iter().map(|(_, action)| action).collect(),
        seed: table.row.seed ^ ((table.step() * 64 + role.index()) as u64) << 32,
        most_time: Duration::from_secs_f64(
            table.row.clock.map_or(3600.0, |_| (CLOCK_SHARE * table.time(role)).max(0.02)),
        ),
        step_began: table.step_began,
    })
}

/// Sets the computer to work if a move of its is due. The caller holds the table.
pub fn wake(app: &Arc<App>, open: &Arc<OpenMatch>, table: &mut Table) {
    if !open.has_computer_at_work.load(Ordering::Relaxed)
        && let Some(task) = next_task(table)
    {
        open.has_computer_at_work.store(true, Ordering::Relaxed);
        tokio::spawn(take_turn(Arc::clone(app), Arc::clone(open), task));
    }
}

async fn take_turn(app: Arc<App>, open: Arc<OpenMatch>, task: Task) {
    let (turn, its_app, its_match) =
        (app.pool.turn_for_computer().await, Arc::clone(&app), Arc::clone(&open));
    let outcome = blocking(move || {
        let choice = think(&task, &its_app.shelf.for_search(&task.edition)?);
        drop(turn);
        its_match.update(&its_app, |table| enter(table, &task, choice))
    });
    // If the disk is full, say, it tries again for as long as anyone is there.
    let has_failed = outcome.await.is_err_and(|error| error.0.is_server_error());
    if has_failed {
        tokio::time::sleep(RETRY_DELAY).await;
    }
    open.has_computer_at_work.store(false, Ordering::Relaxed);
    if !has_failed || open.updates.receiver_count() > 0 {
        let _ = blocking(move || open.with(&app, |_| Ok(()))).await;
    }
}

fn enter(table: &mut Table, task: &Task, choice: Result<Move, PlayerError>) -> ApiResult<()> {
    if table.step_began != task.step_began || !table.waiting().contains(&task.role) {
        return Err(ApiError::conflict("the position has passed"));
    }
    match choice {
        Ok(action) => table.choose(task.role, action),
        Err(error) => {
            table.row.verdict = Some(Verdict::failed(format!("the computer could not move: {error}")))
        }
    }
    Ok(())
}

fn think(task: &Task, game: &Game) -> Result<Move, PlayerError> {
    let idle = || lock(&task.edition.idle_players);
    let known = {
        let mut idle = idle();
        idle.iter().position(|(spec, _)| *spec == task.spec).map(|place| idle.remove(place).1)
    };
    let mut player = known.map_or_else(|| task.spec.parse().map(|spec: PlayerSpec| spec.build()), Ok)?;
    // Alone, a player would spend its start clock on the opening position.
    let start_clock = if game.roles().len() == 1 { Duration::ZERO } else { START_CLOCK };
    game.await_circuit(Instant::now() + START_CLOCK - start_clock);
    player.start(game, task.role, task.seed, Instant::now() + start_clock)?;
    let choice = player.choose(&task.state, &task.legal, Instant::now() + task.most_time);
    // A match that waits for a person holds no tree.
    player.finish(false);
    let mut idle = idle();
    idle.insert(0, (task.spec.clone(), player));
    idle.truncate(PLAYERS_KEPT);
    choice
}
