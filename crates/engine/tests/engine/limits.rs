//! Rules that run away are stopped, and a spent budget leaves a game that still plays.

use std::time::{Duration, Instant};

use anygame_engine::{Budget, CircuitOptions, Game, Obstacle, perft};
use anygame_rules::Rules;

use crate::{interpreted, shipped};

#[test]
fn endless_recursion_is_an_error_at_its_rule() {
    for runaway in ["far(X) :- far(s(X))", "far(N) :- plus(N,1,M) & far(M)"] {
        let game = interpreted(&format!("role(p) init(control(p)) legal(go)\n{runaway}\nterminal :- far(0)"));
        let error = game.machine().is_over(&game.initial_state()).unwrap_err();
        assert_eq!(error.line, 2, "{error}");
    }
}

#[test]
fn a_game_without_a_role_is_refused() {
    assert_eq!(Game::new(&Rules::parse("").unwrap()).unwrap_err().code, "no-role");
}

#[test]
fn a_spent_budget_says_which() {
    let game = interpreted(&shipped("skirmish"));
    let reason = |budget| game.compiled(&CircuitOptions { budget, ..CircuitOptions::default() }).unwrap_err();
    let hurried = reason(Budget { time: Some(Duration::ZERO), ..Budget::default() });
    assert!(matches!(hurried.obstacle, Obstacle::OutOfTime(_)));
    assert!(matches!(
        reason(Budget { memory: 1000, ..Budget::default() }).obstacle,
        Obstacle::OutOfMemory(_)
    ));
    assert!(matches!(reason(Budget { work: 1000, ..Budget::default() }).obstacle, Obstacle::OutOfWork(_)));
}

#[test]
fn a_game_plays_while_it_is_grounded_and_its_states_carry_over() {
    let game = interpreted(&shipped("tictactoe")).grounding_in_background(CircuitOptions::default());
    assert_eq!(perft(&game, 2).unwrap(), [9, 72]);
    let fast = game.fastest_by(Instant::now() + Duration::from_secs(600));
    assert_eq!(fast.engine_name(), "circuit");
    assert_eq!(fast.machine().adopt(&game, &game.initial_state()), fast.initial_state());
}
