//! The moves of a submitted player whose author plays it at the board.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_course::Course;
use anygame_engine::{Game, Move, Observation, Role};
use anygame_players::{Player, PlayerError};
use anygame_referee::driver::{fault_of, game_for_player};
use anygame_referee::transcript::OutputNote;
use anygame_referee::{Event, MoveSource, Viewer};
use anygame_store::{Occupant, Store};
use lru::LruCache;
use parking_lot::Mutex;

use crate::error::{ApiError, ApiResult};
use crate::matches::live_match::LiveMatch;
use crate::matches::seating::DEFAULT_PROGRAM_SECONDS;
use crate::pool::Pool;

/// Each may hold all the memory that its sandbox allows. One that has to go is started again when it is next due.
const PROCESSES_KEPT: NonZeroUsize = NonZeroUsize::new(8).unwrap();
const IDLE_TIME: Duration = Duration::from_secs(300);
const LEAST_START_CLOCK: Duration = Duration::from_secs(5);
const MAX_WAITING: usize = 1000;

/// All that the player is told, which comes from its seat's view.
pub struct ProgramTask {
    match_id: i64,
    /// The account whose practice this is.
    owner: i64,
    submission: i64,
    role: Role,
    clock: Duration,
    game: Game,
    step: usize,
    /// By step. Empty if the game hides information, as `observations` is if it does not.
    moves: Vec<Vec<(Role, Move)>>,
    observations: Vec<Observation>,
    legal: Vec<Move>,
    /// The last step in which it was asked for a move.
    last_asked: Option<usize>,
}

impl ProgramTask {
    pub fn new(live: &LiveMatch, role: Role) -> Option<Self> {
        let Occupant::Program { submission, seconds } = live.seat(role)?.occupant else { return None };
        let view = live.view(Viewer::Seat(role));
        let steps = view.open().into_iter().flat_map(|view| view.steps_from(0));
        Some(Self {
            match_id: live.row.id,
            owner: live.row.owner?,
            submission,
            role,
            clock: Duration::from_secs_f64(seconds.unwrap_or(DEFAULT_PROGRAM_SECONDS)),
            game: game_for_player(view.game(), live.row.seed),
            step: view.step(),
            moves: steps
                .map(|records| records.iter().map(|record| (record.role, record.action)).collect())
                .collect(),
            observations: view.observations_from(0),
            legal: view.legal_moves(role),
            last_asked: live.last_step_of(role, &[MoveSource::Chosen, MoveSource::Substituted]),
        })
    }

    /// It gets one message for each step that it has not heard of, and the last of those asks for its move.
    fn ask(&self, seated: &mut Seated) -> Result<Move, PlayerError> {
        loop {
            let step = seated.next_step;
            seated.next_step += 1;
            self.observations.get(step).inspect(|observation| seated.player.perceive(observation));
            step.checked_sub(1)
                .and_then(|before| self.moves.get(before))
                .inspect(|moves| seated.player.observe(moves));
            if step >= self.step {
                return seated.player.choose_unseen(&self.legal, Instant::now() + self.clock);
            }
            seated.player.stand_by(Instant::now() + self.clock);
        }
    }
}

struct Seated {
    player: Box<dyn Player>,
    next_step: usize,
    used_at: Instant,
}

pub struct Programs {
    store: Arc<Store>,
    course: Option<Arc<Course>>,
    /// A clock starts only once its player has a core.
    turns: Pool,
    /// By match and role.
    seated: Mutex<LruCache<(i64, Role), Seated>>,
}

impl Programs {
    pub fn new(store: &Arc<Store>, course: Option<Arc<Course>>, cores: usize) -> Self {
        Self {
            store: Arc::clone(store),
            course,
            turns: Pool::with_queue(cores, MAX_WAITING),
            seated: Mutex::new(LruCache::new(PROCESSES_KEPT)),
        }
    }

    pub async fn next_event(self: Arc<Self>, task: ProgramTask) -> Event {
        let this = Arc::clone(&self);
        let answer = self.turns.run(move || this.play(&task)).await;
        answer.unwrap_or_else(|error| Event::Fail(format!("the player could not go on: {error}")))
    }

    /// Ends the processes of this match, and any that have long been idle.
    pub fn dismiss(&self, match_id: Option<i64>) {
        let mut seated = self.seated.lock();
        let unwanted = seated
            .iter()
            .filter(|((id, _), each)| Some(*id) == match_id || each.used_at.elapsed() > IDLE_TIME);
        for key in unwanted.map(|(key, _)| *key).collect::<Vec<_>>() {
            seated.pop(&key);
        }
    }

    fn play(&self, task: &ProgramTask) -> ApiResult<Event> {
        let course =
            self.course.as_ref().ok_or_else(|| ApiError::refused("this server has no accounts any more"))?;
        course.practices().ensure_time_left(task.owner)?;
        let began = Instant::now();
        let key = (task.match_id, task.role);
        let role = task.game.role_name(task.role);
        let mut output = Vec::new();
        let kept = self.seated.lock().pop(&key).filter(|seated| seated.next_step <= task.step);
        let mut seated = match kept {
            Some(seated) => seated,
            None => {
                let config = course.submissions().config(task.submission)?;
                let mut player = config.build(Some(1), &Arc::default()).map_err(ApiError::busy)?;
                let start_clock = task.clock.max(LEAST_START_CLOCK);
                player.set_clocks(start_clock, task.clock);
                if let Err(error) = player.start(&task.game, task.role, 0, Instant::now() + start_clock) {
                    output.push(OutputNote::of_fault(None, &role, &fault_of(error)));
                }
                Seated { player, next_step: 0, used_at: began }
            }
        };
        let answer = task.ask(&mut seated);
        output.extend(OutputNote::taken_from(&mut *seated.player, &role));
        // A player that is started again goes through steps whose output is stored already.
        output.retain(|note| task.last_asked.is_none() || note.step > task.last_asked);
        self.seated.lock().put(key, Seated { used_at: Instant::now(), ..seated });
        self.store.add_output(task.match_id, &output)?;
        course.practices().charge(task.owner, began.elapsed())?;
        Ok(answer.map_or_else(
            |error| Event::Fault(task.role, fault_of(error)),
            |action| Event::Move(task.role, action),
        ))
    }
}
