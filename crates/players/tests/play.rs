//! How the searching players choose their moves, where the right choice is known.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anygame_engine::{CircuitOptions, Game};
use anygame_players::{Player, PlayerSpec};
use anygame_rules::Rules;

const CHASE: &str = include_str!("../../../tests/games/chase.hrf");
const RING: &str = include_str!("../../../tests/games/ring.hrf");
const SEARCHES: [&str; 4] = [
    "best:playouts=20000",
    "mcts:playouts=20000",
    "mcts:playouts=20000,threads=2",
    "alphabeta:playouts=20000",
];

/// The first role picks a road of 2, 4 or 6 steps. `WINNER` then wins by walking it, unless it resigns.
const ROADS: &str = "role(a) role(b) other(a,b) other(b,a) init(control(a)) init(start)
    road(2) road(4) road(6)
    before(1,0) before(2,1) before(3,2) before(4,3) before(5,4) before(6,5)
    legal(take(N)) :- start & road(N)
    legal(walk) :- ~start
    legal(resign) :- ~start
    take(N) :: ~start & left(N) & ~control(a) & control(WINNER)
    walk :: left(N) & before(N,M) ==> ~left(N) & left(M)
    resign :: resigned
    terminal :- left(0)
    terminal :- resigned
    goal(WINNER,100) :- left(0)
    goal(R,100) :- resigned & other(WINNER,R)";

fn compiled(source: &str) -> Game {
    let options = CircuitOptions::default();

    Game::interpreted(&Rules::parse(source).unwrap()).unwrap().compiled(&options).unwrap()
}

fn players(game: &Game, spec: &str) -> Vec<Box<dyn Player>> {
    let spec: PlayerSpec = spec.parse().unwrap();
    game.roles().map(|_| spec.build()).collect()
}

/// The moves of a match, until it ends or has had `limit` steps.
fn play(game: &Game, players: &mut [Box<dyn Player>], seed: u64, limit: usize) -> Vec<String> {
    let deadline = Instant::now() + Duration::from_secs(100_000);
    for (role, player) in game.roles().zip(&mut *players) {
        player.start(game, role, 2 * seed + role.index() as u64, deadline).unwrap();
    }
    let mut machine = game.machine();
    let mut state = game.initial_state();
    let mut line = Vec::new();
    while line.len() < limit && !machine.is_over(&state).unwrap() {
        let turn = machine.turn(&state).unwrap();
        let (role, legal) = turn.seat(0);
        let action = players[role.index()].choose(&state, legal, deadline).unwrap();
        line.push(machine.move_text(action));
        state = machine.advance(&state, &[action]).unwrap();
    }
    line
}

#[test]
fn an_open_move_is_preferred_to_a_proved_loss() {
    let game = compiled(RING);
    for spec in SEARCHES {
        let mut players = players(&game, &spec.replace("20000", "3000"));
        for seed in 0..3 {
            assert_eq!(play(&game, &mut players, seed, 40).len(), 40, "{spec}, seed {seed}");
        }
    }
}

#[test]
fn a_won_game_is_won_by_the_shortest_way_although_positions_repeat() {
    let game = compiled(CHASE);
    for spec in SEARCHES {
        let mut players = players(&game, spec);
        for seed in 0..5 {
            let line = play(&game, &mut players, seed, 100);
            assert_eq!(line.len(), 11, "{spec}, seed {seed}: {line:?}");
        }
    }
}

#[test]
fn a_win_is_hastened_and_a_loss_is_put_off() {
    for (winner, expected) in [("a", "take(2)"), ("b", "take(6)")] {
        let game = compiled(&ROADS.replace("WINNER", winner));
        for spec in SEARCHES {
            let mut players = players(&game, spec);
            for seed in 0..4 {
                assert_eq!(play(&game, &mut players, seed, 1), [expected], "{spec}, seed {seed}");
            }
        }
    }
}

#[test]
fn the_seed_decides_between_moves_that_are_as_good() {
    let game = compiled(include_str!("../../../games/connectfour/rules.hrf"));
    let mut players = players(&game, "alphabeta:playouts=300");
    let matches: HashSet<_> = (0..30).map(|seed| play(&game, &mut players, seed, 42)).collect();
    assert!(matches.len() >= 15, "{} distinct matches", matches.len());
    assert!(matches.contains(&play(&game, &mut players, 0, 42)));
}

#[test]
fn a_puzzle_in_which_no_playout_scores_is_solved_by_its_goals_logic() {
    // A Latin square with two givens.
    let source = "role(a) init(control(a)) init(cell(1,1,4)) init(cell(3,2,4))
        index(1) index(2) index(3) index(4) index(5) index(6)
        open(X,Y) :- index(X) & index(Y) & ~cell(X,Y,_)
        legal(write(X,Y,N)) :- open(X,Y) & index(N)
        write(X,Y,N) :: cell(X,Y,N)
        repeats :- cell(X,Y,N) & index(I) & (cell(I,Y,N) & distinct(I,X) | cell(X,I,N) & distinct(I,Y))
        terminal :- ~open(_,_)
        goal(a,100) :- ~repeats";
    let game = compiled(source);
    let line = play(&game, &mut players(&game, "best:playouts=2000000"), 1, 100);
    let mut cells: Vec<Vec<char>> =
        line.iter().map(|text| text.chars().filter(char::is_ascii_digit).collect()).collect();
    cells.extend([vec!['1', '1', '4'], vec!['3', '2', '4']]);
    for axis in 0..2 {
        assert_eq!(
            cells.iter().map(|cell| (cell[axis], cell[2])).collect::<HashSet<_>>().len(),
            36,
            "{line:?}"
        );
    }
}
