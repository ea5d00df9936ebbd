//! One game at a time for the environments: the caller takes the actions of some roles, and players take the others'.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::random::chain;
use anygame_engine::{Encoding, Move, Pick, Role, reward};
use anygame_players::{Player, PlayerError, SearchControl};
use anygame_referee::driver::game_for_player;
use anygame_referee::viewpoint::Deductions;
use anygame_referee::{Ending, Event, Match, MatchError, Next, SeatKind, Settings, Viewer, salted};
use numpy::PyReadwriteArray1;
use parking_lot::ReentrantMutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors;
use crate::game::Game;
use crate::guest::{self, Raised};
use crate::interrupt::Interrupt;
use crate::loaded::{Loaded, carried};
use crate::state::State;

/// A game that ends this often before the caller is asked is taken never to ask.
const MAX_DEALS: u64 = 1000;
const START_CLOCK: Duration = Duration::from_secs(10);

struct Play {
    loaded: Arc<Loaded>,
    encoding: Arc<Encoding>,
    game_match: Match,
    /// By role, as are the next three. It plays unless the caller has the role.
    opponents: Vec<Option<Box<dyn Player>>>,
    is_callers: Vec<bool>,
    /// With hidden information, a role's observation.
    known: Vec<Vec<u8>>,
    begun: Vec<Option<usize>>,
    /// The caller's roles that have yet to choose in this step.
    asked: Vec<Role>,
    /// The roles have heard of all that led to the first so many states.
    states_told: usize,
    has_overflow: bool,
    /// Whether it has stopped because no legal move has a number.
    is_cut_short: bool,
    play_clock: Duration,
    deductions: Deductions,
}

fn of_opponent(error: PlayerError) -> PyErr {
    match error.downcast::<Raised>() {
        Ok(raised) => raised.exception,
        Err(error) => PyRuntimeError::new_err(format!("the opponent failed: {error}")),
    }
}

impl Play {
    fn reset(&mut self, seed: u64, interrupt: &Interrupt) -> PyResult<()> {
        for deal in 0..MAX_DEALS {
            self.deal(chain(seed, deal))?;
            self.play_on(interrupt)?;
            if !self.asked.is_empty() {
                return Ok(());
            }
        }
        Err(errors::refusal(format!(
            "{} ends before the agent is asked for a move",
            self.loaded.identity.name
        )))
    }

    fn deal(&mut self, seed: u64) -> PyResult<()> {
        let game = salted(self.encoding.game(), seed, None);
        self.game_match = Match::new(&game).map_err(|diagnostic| self.loaded.in_rules(diagnostic))?;
        self.game_match.skip_running_goals();
        let seat = |role| if game.is_chance(role) { SeatKind::Chance } else { SeatKind::Relayed };
        let settings = Settings { seats: game.roles().map(seat).collect(), seed, ..Settings::default() };
        self.game_match.seat(settings, Duration::ZERO);
        self.known.iter_mut().for_each(|known| known.fill(0));
        self.begun.fill(None);
        self.states_told = 0;
        self.has_overflow = false;
        self.is_cut_short = false;
        self.deductions = Deductions::default();
        for role in game.roles() {
            if let Some(opponent) = self.opponent(role) {
                let seed = chain(!seed, role.index() as u64);
                let deadline = Instant::now() + START_CLOCK;
                opponent.start(&game_for_player(&game, seed), role, seed, deadline).map_err(of_opponent)?;
            }
        }
        Ok(())
    }

    fn opponent(&mut self, role: Role) -> Option<&mut Box<dyn Player>> {
        self.opponents[role.index()].as_mut().filter(|_| !self.is_callers[role.index()])
    }

    fn apply(&mut self, event: Event) -> PyResult<()> {
        self.game_match.apply(event, Duration::ZERO).map_err(|error| self.loaded.error(error))?;
        let fault = self.game_match.referee_view().end().and_then(|end| end.diagnostic.clone());
        fault.map_or(Ok(()), |diagnostic| Err(self.loaded.error(MatchError::Rules(diagnostic))))
    }

    /// Until the caller is asked, or the game ends.
    fn play_on(&mut self, interrupt: &Interrupt) -> PyResult<()> {
        self.asked.clear();
        while self.asked.is_empty() && interrupt.checkpoint() {
            self.tell();
            let roles = match self.game_match.next() {
                Next::Ask { roles, .. } => roles,
                Next::Over => break,
                _ => {
                    self.apply(Event::Tick)?;
                    continue;
                }
            };
            let turn = self.game_match.referee_view().turn().clone();
            let asked = self.encoding.asked_seats(&turn);
            for role in roles {
                let legal = turn.moves_of(role);
                if !asked.iter().any(|&seat| turn.seat(seat).0 == role) {
                    self.apply(Event::Move(role, legal[0]))?;
                } else if self.is_callers[role.index()] {
                    self.asked.push(role);
                    self.has_overflow |= !self.encoding.has_numbers_for(legal);
                    self.is_cut_short |= self.encoding.offer(legal, None).is_empty();
                } else {
                    let action = self.ask_opponent(role);
                    interrupt.take()?;
                    self.apply(Event::Move(role, action?))?;
                }
            }
        }
        if self.is_cut_short {
            self.asked.clear();
        }
        interrupt.take()
    }

    fn ask_opponent(&mut self, role: Role) -> PyResult<Move> {
        let view = self.game_match.view(Viewer::Seat(role));
        let legal = view.legal_moves(role);
        let deadline = Instant::now() + self.play_clock;
        let opponent =
            self.opponents[role.index()].as_mut().ok_or_else(|| errors::refusal("a role has no player"))?;
        match view.open() {
            Some(view) => opponent.choose(view.state(), &legal, deadline),
            None => opponent.choose_unseen(&legal, deadline),
        }
        .map_err(of_opponent)
    }

    /// Tells each role what it may know of the steps that it has not heard of.
    fn tell(&mut self) {
        let whole = self.game_match.referee_view();
        let first = std::mem::replace(&mut self.states_told, whole.step() + 1);
        for role in whole.game().player_roles() {
            let is_callers = self.is_callers[role.index()];
            let mut opponent = self.opponents[role.index()].as_mut().filter(|_| !is_callers);
            for learnt in whole.as_seen_by(Viewer::Seat(role)).observations_from(first) {
                match &mut opponent {
                    Some(opponent) => opponent.perceive(&learnt),
                    None => {
                        self.has_overflow |=
                            !self.encoding.perceive(role, &learnt, &mut self.known[role.index()])
                    }
                }
            }
            if let Some(opponent) = opponent.filter(|_| !whole.game().is_hidden()) {
                for step in whole.steps_from(first.saturating_sub(1)) {
                    opponent
                        .observe(&step.iter().map(|record| (record.role, record.action)).collect::<Vec<_>>());
                }
            }
        }
    }

    fn offer(&self, role: Role) -> Vec<(usize, Pick)> {
        let legal = self.game_match.referee_view().turn().moves_of(role);
        self.encoding.offer(if self.asked.contains(&role) { legal } else { &[] }, self.begun[role.index()])
    }

    /// Gives the roles whose illegal actions have ended the game.
    fn act(
        &mut self,
        actions: &[(Role, i64)],
        forfeits: bool,
        interrupt: &Interrupt,
    ) -> PyResult<Vec<usize>> {
        let (mut picks, mut illegal) = (Vec::new(), Vec::new());
        for &(role, action) in actions {
            match self.offer(role).into_iter().find(|&(offered, _)| offered as i64 == action) {
                Some(pick) => picks.push((role, pick)),
                None => illegal.push((role, action)),
            }
        }
        let Some(&(role, action)) = illegal.first() else {
            let played = self.take(picks, interrupt);
            // A step that was broken off leaves no game to go on with.
            return played.inspect_err(|_| self.asked.clear()).map(|()| Vec::new());
        };
        if self.asked.is_empty() {
            return Err(PyRuntimeError::new_err("no game is under way; call reset"));
        }
        if !forfeits {
            let name = self.encoding.game().role_name(role);
            return Err(errors::illegal_move(format!("action {action} is not legal for {name} here"), None));
        }
        self.asked.clear();
        self.apply(Event::Resign(role))?;
        Ok(illegal.into_iter().map(|(role, _)| role.index()).collect())
    }

    fn take(&mut self, picks: Vec<(Role, (usize, Pick))>, interrupt: &Interrupt) -> PyResult<()> {
        for (role, (action, pick)) in picks {
            self.begun[role.index()] = (pick == Pick::FirstPart).then_some(action);
            if let Pick::Whole(action) = pick {
                self.asked.retain(|&other| other != role);
                self.apply(Event::Move(role, action))?;
            }
        }
        if self.asked.is_empty() { self.play_on(interrupt) } else { Ok(()) }
    }

    /// The rewards, and whether the rules did not end the game.
    fn result(&self) -> PyResult<Option<(Vec<f32>, bool)>> {
        let view = self.game_match.referee_view();
        let rewards = |goals: &[f64]| goals.iter().copied().map(reward).collect();
        if self.is_cut_short {
            let turn =
                view.scored_turn(view.state()).map_err(|diagnostic| self.loaded.in_rules(diagnostic))?;
            return Ok(Some((rewards(&turn.goals), true)));
        }
        Ok(view
            .end()
            .map(|end| (rewards(&end.goals), end.ending == Ending::Fault && view.turn().ending.is_none())))
    }
}

#[pyclass(frozen, module = "anygame._native")]
pub struct Episode {
    loaded: Arc<Loaded>,
    /// It is locked only without the GIL. An opponent in Python may come back here on the same thread.
    play: ReentrantMutex<RefCell<Play>>,
}

impl Episode {
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Play) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| match self.play.lock().try_borrow_mut() {
            Ok(mut play) => work(&mut play),
            Err(_) => Err(PyRuntimeError::new_err(
                "an opponent must go by the state that it is given, and not ask the environment",
            )),
        })
    }

    /// For work in which opponents think.
    fn run_interruptibly<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Play, &Interrupt) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let interrupt = Arc::new(Interrupt::new());
        self.run(py, |play| {
            for opponent in play.opponents.iter_mut().flatten() {
                opponent.set_control(Some(Arc::clone(&interrupt) as Arc<dyn SearchControl>));
            }
            work(play, &interrupt)
        })
    }
}

#[pymethods]
impl Episode {
    /// `opponents` are by role.
    #[new]
    fn new(
        py: Python<'_>,
        game: &Game,
        opponents: Vec<Option<Bound<'_, PyAny>>>,
        play_clock: f64,
    ) -> PyResult<Self> {
        let loaded = &game.loaded;
        let encoding = Arc::clone(loaded.encoding(py)?);
        let roles = loaded.game.roles().len();
        let opponent = |entrant: &Option<Bound<'_, PyAny>>| {
            let player = entrant.as_ref().map(|entrant| guest::opponent(entrant, loaded)).transpose()?;
            match player.as_ref().is_some_and(|player| player.is_remote()) {
                true => Err(errors::refusal("an opponent must be a built-in player or a Python object")),
                false => Ok(player),
            }
        };
        let play = Play {
            loaded: Arc::clone(loaded),
            game_match: Match::new(encoding.game()).map_err(|diagnostic| loaded.in_rules(diagnostic))?,
            opponents: opponents.iter().map(opponent).collect::<PyResult<_>>()?,
            is_callers: vec![false; roles],
            known: vec![vec![0; encoding.columns().len()]; roles],
            begun: vec![None; roles],
            asked: Vec::new(),
            states_told: 0,
            has_overflow: false,
            is_cut_short: false,
            play_clock: Duration::from_secs_f64(play_clock),
            deductions: Deductions::default(),
            encoding,
        };
        Ok(Self { loaded: Arc::clone(loaded), play: ReentrantMutex::new(RefCell::new(play)) })
    }

    /// Begins a game in which the caller has these roles.
    fn reset(&self, py: Python<'_>, seed: u64, roles: Vec<usize>) -> PyResult<()> {
        self.run_interruptibly(py, |play, interrupt| {
            play.is_callers.iter_mut().enumerate().for_each(|(role, is)| *is = roles.contains(&role));
            play.reset(seed, interrupt).inspect_err(|_| play.asked.clear())
        })
    }

    /// Takes the actions of some roles that are asked. Without `forfeits`, an illegal one is an error.
    fn act(&self, py: Python<'_>, actions: Vec<(usize, i64)>, forfeits: bool) -> PyResult<Vec<usize>> {
        let actions = actions.into_iter().map(|(role, action)| Ok((self.loaded.role(role)?, action)));
        let actions = actions.collect::<PyResult<Vec<_>>>()?;
        self.run_interruptibly(py, |play, interrupt| play.act(&actions, forfeits, interrupt))
    }

    fn asked(&self, py: Python<'_>) -> PyResult<Vec<usize>> {
        self.run(py, |play| Ok(play.asked.iter().map(|role| role.index()).collect()))
    }

    fn result(&self, py: Python<'_>) -> PyResult<Option<(Vec<f32>, bool)>> {
        self.run(py, |play| play.result())
    }

    /// The arrays are all zeros. Gives whether all that the game has met has a number.
    fn observe(
        &self,
        py: Python<'_>,
        role: usize,
        mut observation: PyReadwriteArray1<'_, u8>,
        mut legal: PyReadwriteArray1<'_, i8>,
    ) -> PyResult<bool> {
        let (role, observation, legal) =
            (self.loaded.role(role)?, observation.as_slice_mut()?, legal.as_slice_mut()?);
        self.run(py, |play| {
            let view = play.game_match.referee_view();
            match view.game().is_hidden() {
                true => observation.copy_from_slice(&play.known[role.index()]),
                false => {
                    play.has_overflow |= !play.encoding.write_state(view.game(), view.state(), observation)
                }
            }
            play.begun[role.index()].inspect(|&first| play.encoding.write_begun(first, observation));
            play.offer(role).into_iter().for_each(|(action, _)| legal[action] = 1);
            Ok(!play.has_overflow)
        })
    }

    /// The facts to draw for a role, in a game with hidden information.
    fn known_facts(&self, py: Python<'_>, role: usize) -> PyResult<Vec<String>> {
        let role = self.loaded.role(role)?;
        self.run(py, |Play { game_match, deductions, .. }| {
            let view = game_match.view(Viewer::Seat(role));
            Ok(deductions.position(view, view.step()).state)
        })
    }

    fn state(&self, py: Python<'_>) -> PyResult<State> {
        let state = self.run(py, |play| {
            let view = play.game_match.referee_view();
            Ok(self.loaded.with_machine(|machine| carried(machine, view.game(), view.state())))
        })?;
        State::new(py, &self.loaded, state)
    }
}
