//! Random playouts in the lanes.

use anygame_engine::random::Random;
use anygame_engine::{CircuitOptions, Game, Kernel, Scores, State};
use rand_core::SeedableRng;

use crate::{after, compiled, interpreted, shipped};

pub fn scores(game: &Game, starts: &[&State], each: usize, limit: usize) -> Scores {
    let mut scores = Scores::default();
    game.machine().playouts(starts, each, limit, &mut Random::seed_from_u64(7), &mut scores).unwrap();
    scores
}

#[test]
fn a_seed_gives_the_same_playouts_on_every_kernel() {
    for name in ["tictactoe", "leafymcfairface", "wuzifei"] {
        let game = interpreted(&shipped(name));
        let on = |kernel| {
            let game = game.compiled(&CircuitOptions { kernel, ..CircuitOptions::default() }).unwrap();
            scores(&game, &[&game.initial_state()], 2000, 1000)
        };
        let portable = on(Kernel::Portable);
        Kernel::available().for_each(|kernel| assert_eq!(on(kernel), portable, "{name} on {kernel}"));
    }
}

#[test]
fn random_tictactoe_has_its_exact_odds() {
    let game = compiled(&shipped("tictactoe"));
    let scores = scores(&game, &[&game.initial_state()], 1 << 20, 100);
    // Of 1260 equally likely cases, x wins 737 and 160 are drawn.
    assert!((scores.sums[0] / scores.each as f64 - 100.0 * 817.0 / 1260.0).abs() < 0.2);
    assert!((scores.steps as f64 / scores.each as f64 - 3203.0 / 420.0).abs() < 0.01);
}

#[test]
fn the_choice_of_move_passes_a_chi_square_test() {
    // A ragged grid of moves. Each has a role that scores 1 if it is played, which counts it.
    let moves: Vec<_> =
        (1..=7).flat_map(|x| (1..=9).map(move |y| (x, y))).filter(|(x, y)| x * y % 4 != 1).collect();
    let mut rules: String =
        moves.iter().map(|(x, y)| format!("role(at({x},{y})) init(open({x},{y})) ")).collect();
    rules += "role(p) init(control(p)) legal(go(X,Y)) :- open(X,Y)  go(X,Y) :: ~open(X,Y) & went(X,Y)
        terminal :- went(_,_)  goal(at(X,Y),1) :- went(X,Y)";
    let game = compiled(&rules);
    let scores = scores(&game, &[&game.initial_state()], 1 << 20, 10);
    let expected = scores.each as f64 / moves.len() as f64;
    let statistic: f64 =
        scores.sums[..moves.len()].iter().map(|count| (count - expected).powi(2) / expected).sum();
    let freedom = (moves.len() - 1) as f64;
    assert!((statistic - freedom).abs() < 3.5 * (2.0 * freedom).sqrt(), "{statistic} with {freedom} degrees");
}

#[test]
fn each_lane_plays_from_its_own_start() {
    let game = compiled(
        "role(p) init(control(p)) init(wait(0))
         legal(pick(N)) :- wait(0) & member(N,[10,30,80])  legal(idle(N)) :- ~wait(0) & member(N,[1,2])
         pick(N) :: prize(N) & ~wait(0)  idle(1) :: done  idle(2) :: true
         terminal :- done  goal(p,N) :- prize(N)",
    );
    let mut machine = game.machine();
    let starts =
        ["pick(80)", "pick(10)", "pick(30)"].map(|text| after(&mut machine, &game.initial_state(), &[text]));
    let scores = scores(&game, &starts.each_ref(), 1000, 100);
    assert_eq!(scores.sums, [80.0, 10.0, 30.0].map(|goal| goal * scores.each as f64));
}

#[test]
fn playouts_that_leave_the_circuit_are_finished_by_the_interpreter() {
    let game = compiled(
        "role(p) init(control(p)) base(n(0)) base(n(1)) init(n(0)) legal(up) legal(quit)
         up :: n(N) & plus(N,1,M) ==> ~n(N) & n(M)  quit :: n(N) & less(N,1) ==> over
         quit :: n(N) & less(0,N) & plus(N,1,M) ==> ~n(N) & n(M)  terminal :- over  goal(p,N) :- n(N)",
    );
    let start = after(&mut game.machine(), &game.initial_state(), &["up"]);
    let scores = scores(&game, &[&start; 256], 1, 300);
    assert_eq!(scores.sums, [301.0 * scores.each as f64; 256]);
}

#[test]
fn lanes_that_share_a_quota_play_just_that_many() {
    // It ends after one step or after forty, and always scores 1.
    let game = compiled(
        "role(p) init(control(p)) init(step(0)) legal(go) legal(stop) :- step(0)
        go :: step(N) & plus(N,1,M) ==> ~step(N) & step(M)  stop :: stopped
        terminal :- stopped | step(40)  goal(p,1)",
    );
    for each in [512, 1024, 5000] {
        let scores = scores(&game, &[&game.initial_state()], each, 100);
        assert_eq!(scores.sums, [scores.each as f64]);
        let mean_length = scores.steps as f64 / scores.each as f64;
        assert!((mean_length - 20.5).abs() < 4.0 * 19.5 / (each as f64).sqrt(), "{mean_length}");
    }
}
