//! Kinds of rule whose circuits must stay small.

use anygame_engine::{Budget, CircuitOptions, Game};

use crate::{after, compiled, interpreted, shipped};

pub fn size(game: &Game) -> usize {
    let summary = game.circuit_summary().unwrap();
    assert!(!summary.leaves_goals);
    summary.size
}

pub fn connection_game(side: usize, recursion: &str) -> String {
    let indexes: String = (1..=side).map(|index| format!("index({index}) ")).collect();
    format!(
        "role(p) init(control(p)) {indexes} way(1,0) way(0,1) way(-1,0) way(0,-1)
        spot(c(X,Y)) :- index(X) & index(Y)
        link(c(X,Y),c(U,V)) :- spot(c(X,Y)) & way(A,B) & plus(X,A,U) & plus(Y,B,V) & spot(c(U,V))
        top(c(X,1)) :- index(X)  bottom(c(X,{side})) :- index(X)
        legal(put(C)) :- spot(C) & ~stone(C)  put(C) :: stone(C)
        path(A,A) :- stone(A)  {recursion}
        terminal :- top(A) & path(A,B) & bottom(B)  goal(p,100) :- terminal"
    )
}

#[test]
fn a_path_between_two_edges_costs_in_step_with_the_board() {
    for recursion in
        ["path(A,B) :- stone(A) & link(A,C) & path(C,B)", "path(A,B) :- path(A,C) & link(C,B) & stone(B)"]
    {
        let [small, large] = [6, 12].map(|side| size(&compiled(&connection_game(side, recursion))));
        assert!(large < 5 * small, "{small} and {large} for {recursion}");
    }
}

#[test]
fn a_move_in_three_parts_costs_less_than_a_test_of_each() {
    let places: String = (1..=30).map(|place| format!("place({place}) ")).collect();
    let game = compiled(&format!(
        "role(p) init(control(p)) init(at(1)) init(at(2)) {places}
        free(A) :- place(A) & ~at(A) & ~wall(A)
        legal(go(A,B,C)) :- at(A) & free(B) & free(C)
        go(A,B,C) :: ~at(A) & at(B) & wall(C)"
    ));
    // To count and select a bit takes seven gates.
    assert!(game.circuit_summary().unwrap().gates_per_step < 3 * 30 * 30 * 30);
}

#[test]
fn sums_of_thousands_compile_and_add_up() {
    let game = compiled(
        "role(p) init(control(p)) init(cash(3000)) init(debt(1000)) init(lap(0))
        amount(1) amount(17) amount(230) amount(-111)
        legal(borrow(A)) :- amount(A)
        legal(repay) :- cash(C) & debt(D) & leq(D,C)
        borrow(A) :: cash(C) & plus(C,A,N) ==> ~cash(C) & cash(N)
        borrow(A) :: debt(D) & plus(D,A,N) ==> ~debt(D) & debt(N) & tick
        repay :: cash(C) & debt(D) & minus(C,D,N) ==> ~cash(C) & cash(N) & ~debt(D) & debt(0) & tick
        tick :: lap(R) & plus(R,1,N) ==> ~lap(R) & lap(N)
        terminal :- lap(12)
        goal(p,100) :- cash(C) & debt(D) & evaluate(times(D,3),T) & less(T,C)",
    );
    // A table of their sums would have millions.
    assert!(size(&game) < 150_000, "{}", size(&game));
    let mut machine = game.machine();
    let end = ["borrow(230)", "borrow(17)", "repay"]
        .iter()
        .fold(game.initial_state(), |state, action| after(&mut machine, &state, &[action]));
    assert_eq!(machine.facts(&end), ["cash(2000)", "control(p)", "debt(0)", "lap(3)"]);
    assert_eq!(machine.goals(&end).unwrap(), [100.0]);
}

#[test]
fn a_wide_board_with_arithmetic_grounds_in_little_memory() {
    let columns: String = (8..=140).map(|column| format!("column({column}) ")).collect();
    let budget = Budget { memory: 16 << 20, ..Budget::default() };
    let game = interpreted(&(shipped("connectfour") + &columns));
    assert!(size(&game.compiled(&CircuitOptions { budget, ..CircuitOptions::default() }).unwrap()) < 20_000);
}

#[test]
fn the_dearest_rule_is_named_with_its_line() {
    let source = connection_game(8, "\npath(A,B) :- stone(A) & link(A,C) & path(C,B)\n");
    let line = source.lines().position(|line| line.starts_with("path(A,B)")).unwrap() + 1;
    let dearest = compiled(&source).dearest_rules()[0].clone();
    assert_eq!((&*dearest.name, dearest.line), ("path", line));

    let budget = Budget { work: 20_000, ..Budget::default() };
    let game = interpreted(&shipped("skirmish"));
    let failure = game.compiled(&CircuitOptions { budget, ..CircuitOptions::default() }).unwrap_err();
    assert!(failure.to_string().contains(" at line "), "{failure}");
}

#[test]
fn a_fixed_recursion_that_narrows_a_join_is_asked_early() {
    let cells: String = (1..80).map(|cell| format!("(succ {cell} {}) ", cell + 1)).collect();
    let source = format!(
        "(role p) {cells}
        (<= (legal p (mark ?a)) (succ ?a ?b) (not (true (on ?a))))
        (<= (next (on ?a)) (does p (mark ?a)))
        (<= (next (on ?a)) (true (on ?a)))
        (run 1 2 3 4)
        (<= (run ?b ?c ?d ?e) (succ ?a ?b) (run ?a ?b ?c ?d) (succ ?d ?e))
        (<= terminal (true (on ?a)) (true (on ?b)) (true (on ?c)) (true (on ?d)) (run ?a ?b ?c ?d))
        (goal p 100)"
    );
    let budget = Budget { memory: 16 << 20, ..Budget::default() };
    let game =
        interpreted(&source).compiled(&CircuitOptions { budget, ..CircuitOptions::default() }).unwrap();
    assert!(game.circuit_summary().unwrap().gates_per_step < 2000);
}
