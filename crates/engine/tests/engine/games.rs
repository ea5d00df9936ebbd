//! Whole games, on both engines.

use anygame_engine::{Ending, Machine, State, perft};

use crate::{after, compiled, interpreted, legal, shipped};

fn on_both_engines(source: &str, check: impl Fn(&mut Machine, State)) {
    for game in [interpreted(source), compiled(source)] {
        check(&mut game.machine(), game.initial_state());
    }
}

fn solo(source: &str, check: impl Fn(&mut Machine, State)) {
    on_both_engines(&format!("role(p) init(control(p)) {source}"), check);
}

#[test]
fn shipped_games_have_their_move_counts() {
    for (name, counts) in [
        ("skirmish", &[20, 400, 8902][..]),
        ("leafymcfairface", &[2, 4, 8, 16, 40, 100, 240, 576, 1440, 3600]),
        ("wuzifei", &[25, 551, 13_487, 311_640, 7_431_834]),
        ("tictactoe", &[9, 72, 504, 3024, 15_120, 54_720, 148_176, 200_448, 127_872]),
        ("connectfour", &[7, 49, 343, 2401, 16_807, 117_649, 823_536]),
    ] {
        let game = compiled(&shipped(name));
        assert_eq!(perft(&game, counts.len()).unwrap(), counts, "{name}");
        assert_eq!(perft(&game.without_circuit(), 3).unwrap(), counts[..3], "{name}");
    }
}

#[test]
fn recursion_over_a_cycle_loses_no_move() {
    let rules = "e(a,b) e(b,a) e(b,c) r(X,Y) :- e(X,Y) r(X,Z) :- r(X,Y) & e(Y,Z) legal(go(Y)) :- r(a,Y)";
    solo(rules, |machine, start| assert_eq!(legal(machine, &start), [["go(a)", "go(b)", "go(c)"]]));
}

#[test]
fn a_cycle_in_the_state_does_not_hold_itself_up() {
    let rules = "init(wire(s,a)) init(wire(a,b)) init(wire(b,a))
        live(s) live(Y) :- live(X) & wire(X,Y)
        legal(cut(X,Y)) :- wire(X,Y)  cut(X,Y) :: ~wire(X,Y)  terminal :- ~live(b)";
    solo(rules, |machine, start| {
        for (action, is_over) in [("cut(s,a)", true), ("cut(b,a)", false)] {
            let next = after(machine, &start, &[action]);
            assert_eq!(machine.is_over(&next).unwrap(), is_over);
        }
    });
}

#[test]
fn an_effect_that_always_happens_is_kept() {
    solo("legal(go) go :: done terminal :- done goal(p,100)", |machine, start| {
        assert!(!machine.is_over(&start).unwrap());
        let end = after(machine, &start, &["go"]);
        assert!(machine.is_over(&end).unwrap());
        assert_eq!(machine.goals(&end).unwrap(), [100.0]);
    });
}

#[test]
fn empty_brackets_name_the_bare_atom() {
    solo("legal(go) init(alive) terminal :- ~alive()", |machine, start| {
        assert!(!machine.is_over(&start).unwrap());
    });
}

#[test]
fn a_live_state_without_a_move_is_a_dead_end() {
    solo("terminal :- done", |machine, start| {
        assert_eq!(machine.turn(&start).unwrap().ending, Some(Ending::Stuck));
    });
}

#[test]
fn of_several_goals_epilog_takes_the_first_and_kif_the_lowest() {
    solo("role(q) terminal goal(p,70) goal(p,20)", |machine, start| {
        assert_eq!(machine.goals(&start).unwrap(), [70.0, 0.0]);
    });
    on_both_engines("(role p) (role q) terminal (goal p 70) (goal p 20)", |machine, start| {
        assert_eq!(machine.goals(&start).unwrap(), [20.0, 0.0]);
    });
}

#[test]
fn an_illegal_move_is_not_played() {
    on_both_engines(&shipped("tictactoe"), |machine, start| {
        let first = machine.turn(&start).unwrap().joint(0);
        let next = machine.play(&start, &first).unwrap().unwrap();
        assert_eq!(machine.play(&next, &first).unwrap(), None);
        assert_eq!(machine.play(&next, &[]).unwrap(), None);
    });
}

#[test]
fn a_counter_plays_on_past_a_wrong_declared_bound() {
    let rules = "base(n(0)) base(n(1)) base(n(2)) base(control(p)) action(other)
        init(n(0)) legal(up) legal(quit) up :: n(N) & plus(N,1,M) ==> ~n(N) & n(M)
        quit :: over  terminal :- over  goal(p,N) :- n(N)";
    solo(rules, |machine, mut state| {
        for count in 1..=3000 {
            state = after(machine, &state, &["up"]);
            assert_eq!(machine.goals(&state).unwrap(), [f64::from(count)]);
        }
        assert_eq!(machine.facts(&state), ["control(p)", "n(3000)"]);
    });
}

#[test]
fn kif_roles_move_at_once_and_facts_do_not_persist() {
    let rules = "(role a) (role b) (role c) (init fresh)
        (<= (legal ?r (say 1)) (role ?r)) (<= (legal ?r (say 2)) (role ?r))
        (<= (next (said ?r ?n)) (does ?r (say ?n))) (<= terminal (not (true fresh)))
        (<= (goal ?r 100) (true (said ?r ?n)) (not (echo ?r ?n)))
        (<= (echo ?r ?n) (role ?r) (true (said ?q ?n)) (distinct ?r ?q))";
    on_both_engines(rules, |machine, start| {
        let end = after(machine, &start, &["say(1)", "say(2)", "say(1)"]);
        assert_eq!(machine.facts(&end), ["said(a,1)", "said(b,2)", "said(c,1)"]);
        assert_eq!(machine.goals(&end).unwrap(), [0.0, 100.0, 0.0]);
    });
}
