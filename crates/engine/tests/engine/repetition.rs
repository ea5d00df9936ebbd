//! Repetition rules, on both engines.

use anygame_engine::{Game, perft};
use anygame_rules::Rules;

use crate::{after, compiled, interpreted, legal};

/// A walk on a triangle, which counts its steps.
const TRIANGLE: &str = "role(p) init(control(p)) init(at(a)) init(step(0)) spot(a) spot(b) spot(c)
    legal(go(B)) :- at(A) & spot(B) & distinct(A,B)
    go(B) :: at(A) & step(N) & plus(N,1,M) ==> ~at(A) & at(B) & ~step(N) & step(M)
    goal(p,N) :- step(N)
    terminal :- step(9)";

fn both(rules: &str) -> [Game; 2] {
    [interpreted, compiled].map(|load| load(&format!("{TRIANGLE} {rules}")))
}

#[test]
fn a_game_ends_when_a_position_comes_up_for_the_nth_time() {
    for game in both("repetition(ends,3) repetition(ignores,step)") {
        let mut machine = game.machine();
        let mut state = game.initial_state();
        for action in ["go(b)", "go(a)", "go(c)", "go(a)"] {
            assert!(!machine.is_over(&state).unwrap());
            state = after(&mut machine, &state, &[action]);
        }
        assert_eq!(
            (game.final_repeats(&state), &machine.turn(&state).unwrap().goals[..]),
            (Some(3), &[4.0][..])
        );
        assert_eq!(machine.facts(&state), ["at(a)", "control(p)", "step(4)"]);
        assert!(!machine.is_over(&game.without_path(&state)).unwrap());
    }
}

#[test]
fn a_forbidden_repetition_is_not_legal_and_facts_count_unless_ignored() {
    for game in both("repetition(forbidden) repetition(ignores,step)") {
        let mut machine = game.machine();
        let state = after(&mut machine, &game.initial_state(), &["go(b)"]);
        assert_eq!(legal(&mut machine, &state), [["go(c)"]]);
        assert_eq!(perft(&game, 3).unwrap(), [2, 2, 0]);
    }
    assert!(both("repetition(forbidden)").iter().all(|game| perft(game, 3).unwrap() == [2, 4, 8]));
}

#[test]
fn a_path_carries_over_to_the_circuit() {
    let slow = interpreted(&format!("{TRIANGLE} repetition(forbidden) repetition(ignores,step)"));
    let state = after(&mut slow.machine(), &slow.initial_state(), &["go(b)"]);
    let mut machine = slow.compiled(&Default::default()).unwrap().machine();
    let adopted = machine.adopt(&slow, &state);
    assert_eq!(legal(&mut machine, &adopted), [["go(c)"]]);
}

#[test]
fn a_wrong_repetition_rule_is_an_error_at_its_line() {
    for rule in [
        "repetition(ends,1)",
        "repetition(ends,x)",
        "repetition(ignores,step(N))",
        "repetition(forbidden) :- at(a)",
    ] {
        let error = Game::interpreted(&Rules::parse(&format!("role(p)\n{rule}")).unwrap()).unwrap_err();
        assert_eq!((error.code, error.line), ("bad-repetition", 2));
    }
}
