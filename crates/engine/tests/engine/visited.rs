//! Searches that keep a list of the places they have been to.

use anygame_engine::{Budget, CircuitOptions};

use crate::agreement::assert_agreement;
use crate::scaling::{connection_game, size};
use crate::{compiled, interpreted};

const BOTH_WAYS: [&str; 3] = [
    "path(A,B) :- spot(A) & walk(A,B,[A])  walk(A,A,V) :- stone(A)
     walk(A,B,V) :- stone(A) & link(A,C) & ~member(C,V) & walk(C,B,C!V)",
    "path(A,B) :- spot(A) & walk(A,B,[])  walk(A,A,V) :- stone(A)
     walk(A,B,V) :- ~member(A,V) & stone(A) & link(A,C) & walk(C,B,A!V)",
    "path(c(X,Y),B) :- spot(c(X,Y)) & walk(X,Y,B,[])  walk(X,Y,c(X,Y),V) :- stone(c(X,Y))
     walk(X,Y,B,V) :- stone(c(X,Y)) & link(c(X,Y),c(U,W)) & ~member(p(U,W),V) & walk(U,W,B,p(U,W)!V)",
];

/// Seven places in a row, most of them marked, and a goal for marking a way along them.
fn row_game(lists: &str) -> String {
    let places: String =
        (1..=7).map(|at| format!("(id {at} n{at}) (name n{at}) (next_to {at} {}) ", at + 1)).collect();
    format!(
        "(role p) {places} (init (on 2)) (init (on 3)) (init (on 5))
        (<= (legal p (mark ?a)) (id ?a ?n) (not (true (on ?a))))
        (<= (next (on ?a)) (does p (mark ?a)))
        (<= (next (on ?a)) (true (on ?a)))
        (<= (near ?a ?b) (or (next_to ?a ?b) (next_to ?b ?a)) (true (on ?b)))
        (<= (way ?a ?b ?l) (id ?a ?n) (with ?n ?l ?m) (onward ?a ?b ?m))
        (<= (onward ?a ?b ?l) (near ?a ?b) (fits ?l))
        (<= (onward ?a ?b ?l) (near ?a ?c) (way ?c ?b ?l) (fits ?l))
        (<= (with ?n nil (list ?n nil)) (name ?n))
        (<= (with ?n (list ?h ?t) (list ?h ?u)) (name ?n) (name ?h) (distinct ?n ?h) (with ?n ?t ?u))
        (<= (goal p 100) (way 1 7 nil))
        (<= (goal p 50) (way 1 4 nil) (not (way 1 7 nil)))
        {lists}"
    )
}

const ANY_LIST: &str = "(fits nil) (<= (fits (list ?h ?t)) (name ?h) (fits ?t))";

#[test]
fn a_list_that_only_stops_circles_costs_nothing() {
    let plain = size(&compiled(&connection_game(6, "path(A,B) :- stone(A) & link(A,C) & path(C,B)")));
    for recursion in BOTH_WAYS {
        let budget = Budget { memory: 16 << 20, ..Budget::default() };
        let game = interpreted(&connection_game(6, recursion));
        let size = size(&game.compiled(&CircuitOptions { budget, ..CircuitOptions::default() }).unwrap());
        assert!(size < 8 * plain, "{size} against {plain} for {recursion}");
    }
}

#[test]
fn searches_with_such_lists_mean_the_same_everywhere() {
    let games =
        BOTH_WAYS.map(|recursion| connection_game(3, recursion)).into_iter().chain([row_game(ANY_LIST)]);
    assert_agreement((0..).zip(games), 4);
}

#[test]
fn a_list_that_bars_some_paths_is_kept() {
    let games = [
        connection_game(3, &BOTH_WAYS[0].replace("[A]", "[c(2,2)]")),
        connection_game(3, &BOTH_WAYS[1].replace("[]", "[A]")),
        connection_game(3, &BOTH_WAYS[2].replace("p(U,W)", "p(W)").replace("[]", "[p(2)]")),
        // No way has more than four places.
        row_game(
            "(<= (fits ?l) (not (long ?l))) (<= (long (list ?a (list ?b (list ?c (list ?d (list ?e ?t)))))) (name ?a))",
        ),
        // Only ways that go down from 5 to 4 are barred, which a path in the table's order would not show.
        row_game("(fits nil) (<= (fits (list ?h ?t)) (fits ?t) (not (bad ?h ?t))) (bad n5 (list n4 nil))")
            .replace("(way 1 4 nil)", "(way 6 3 nil)"),
    ];
    assert_agreement((0..).zip(games), 4);
}
