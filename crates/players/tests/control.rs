//! A `SearchControl` can stop every kind of search, and changes none that it lets run.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anygame_engine::{Game, Move};
use anygame_players::{Analyst, Player, PlayerSpec, SearchControl};
use anygame_rules::Rules;

const CONNECT_FOUR: &str = "games/connectfour/rules.hrf";
const PUZZLE: &str = "tests/games/lock.hrf";
/// One player for each kind of search. `best` plays a puzzle by beam search.
const SEARCHES: [(&str, &str); 4] =
    [(CONNECT_FOUR, "mcts"), (CONNECT_FOUR, "uct"), (CONNECT_FOUR, "alphabeta"), (PUZZLE, "best")];

/// Counts its calls, and gives false once it has allowed so many.
struct Counter {
    allowed: usize,
    calls: AtomicUsize,
}

impl Counter {
    fn allowing(allowed: usize) -> Arc<Self> {
        Arc::new(Self { allowed, calls: AtomicUsize::new(0) })
    }

    fn calls(&self) -> usize {
        self.calls.load(Ordering::Relaxed)
    }
}

impl SearchControl for Counter {
    fn checkpoint(&self) -> bool {
        self.calls.fetch_add(1, Ordering::Relaxed) < self.allowed
    }
}

fn load(path: &str) -> Game {
    let source = std::fs::read_to_string(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    Game::interpreted(&Rules::parse(&source).unwrap()).unwrap()
}

fn distant_deadline() -> Instant {
    Instant::now() + Duration::from_secs(100_000)
}

fn started(game: &Game, spec: &str, control: Option<Arc<dyn SearchControl>>) -> Box<dyn Player> {
    let mut player = format!("{spec},engine=interpreter").parse::<PlayerSpec>().unwrap().build();
    player.set_control(control);
    player.start(game, game.roles().next().unwrap(), 1, distant_deadline()).unwrap();
    player
}

/// The player's first move, which must be legal.
fn first_move(game: &Game, player: &mut dyn Player) -> Move {
    let state = game.initial_state();
    let legal = game.machine().legal_moves(&state, game.roles().next().unwrap()).unwrap();
    let action = player.choose(&state, &legal, distant_deadline()).unwrap();
    assert!(legal.contains(&action));
    action
}

#[test]
fn each_search_stops_at_the_first_refusal_with_a_legal_move() {
    for (path, name) in SEARCHES {
        let game = load(path);
        for allowed in [0, 3] {
            // A puzzle would be solved in `start`, if that were not stopped too.
            let mut player = started(&game, &format!("{name}:playouts=100000"), Some(Counter::allowing(0)));
            let counter = Counter::allowing(allowed);
            player.set_control(Some(counter.clone()));
            first_move(&game, &mut *player);
            assert_eq!(counter.calls(), allowed + 1, "{name}");
        }
    }
}

#[test]
fn every_thread_is_stopped() {
    let game = load(CONNECT_FOUR);
    let counter = Counter::allowing(10);
    let mut player = started(&game, "mcts:playouts=100000,threads=2", Some(counter.clone()));
    first_move(&game, &mut *player);
    assert_eq!(counter.calls(), 12);
}

#[test]
fn a_control_that_never_refuses_changes_nothing() {
    for (path, name) in SEARCHES {
        let game = load(path);
        let spec = format!("{name}:playouts=100");
        let counter = Counter::allowing(usize::MAX);
        let mut controlled = started(&game, &spec, Some(counter.clone()));
        let mut free = started(&game, &spec, None);
        assert_eq!(first_move(&game, &mut *controlled), first_move(&game, &mut *free), "{name}");
        assert_eq!(controlled.nodes_searched(), free.nodes_searched(), "{name}");
        assert!(counter.calls() > 0, "{name}");
    }
}

#[test]
fn profiling_stops_and_the_control_is_kept_until_it_is_cleared() {
    let game = load(CONNECT_FOUR);
    let counter = Counter::allowing(20);
    let mut player = started(&game, "alphabeta:playouts=100", Some(counter.clone()));
    assert_eq!(counter.calls(), 22, "sampling and training are each refused once");

    first_move(&game, &mut *player);
    assert_eq!(player.nodes_searched(), 0);

    player.set_control(None);
    assert_eq!(Arc::strong_count(&counter), 1);
    first_move(&game, &mut *player);
    assert!(player.nodes_searched() >= 100);
}

#[test]
fn a_stopped_analyst_reports_what_it_has() {
    let game = load(CONNECT_FOUR);
    let counter = Counter::allowing(20);
    let mut analyst = Analyst::new(&game, 1 << 24);
    analyst.set_control(Some(counter.clone()));
    let analysis = analyst.analyse(&game, &game.initial_state(), distant_deadline()).unwrap().unwrap();
    assert_eq!(counter.calls(), 21);
    assert!(analysis.moves[0].value.is_some());
}
