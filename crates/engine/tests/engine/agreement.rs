//! On generated games, the interpreter, the word programs, the step programs and the lanes all agree.

use std::collections::HashMap;
use std::io::Write;

use anygame_engine::random::{Random, below};
use anygame_engine::{CircuitOptions, Game, Kernel, Machine, State, Turn};
use anygame_rules::Rules;
use rand_core::SeedableRng;

use crate::generator::Generator;
use crate::playouts::scores;
use crate::{after, interpreted, legal};

const WALKS: usize = 4;
const WALK_LENGTH: usize = 12;

/// `ANYGAME_SEEDS=5000 cargo test generated` searches further.
fn generated() -> impl Iterator<Item = (u64, String)> {
    (0..seed_count()).map(|seed| (seed, Generator::game(Random::seed_from_u64(seed), seed % 2 == 1)))
}

pub fn seed_count() -> u64 {
    std::env::var("ANYGAME_SEEDS").map_or(200, |count| count.parse().unwrap())
}

/// A full batch runs on the step program, and one state on the word program.
fn assert_same_in_a_batch(machine: &mut Machine, state: &State) {
    let turn = machine.turn(state).unwrap();
    let mut turns = vec![Turn::default(); 64];
    machine.inspect_all(&[state; 64], &mut turns, true).unwrap();
    assert!(turns[63].seats().eq(turn.seats()) && turns[63].goals[..] == machine.goals(state).unwrap());
    if turn.ending.is_none() {
        let joints: Vec<_> = (0..64).map(|lane| turn.joint(7 * lane % turn.joint_count())).collect();
        let mut next = vec![State::default(); 64];
        machine
            .advance_all(&joints.iter().map(|moves| (state, &moves[..])).collect::<Vec<_>>(), &mut next)
            .unwrap();
        assert!((0..8).all(|lane| next[lane] == machine.advance(state, &joints[lane]).unwrap()));
    }
}

/// Random walks, as text. Returns the number of steps too.
fn transcript(game: &Game, seed: u64) -> (Vec<String>, usize) {
    let (mut machine, mut random) = (game.machine(), Random::seed_from_u64(seed));
    let (mut lines, mut steps) = (Vec::new(), 0);
    for _ in 0..WALKS {
        let mut state = game.initial_state();
        for _ in 0..WALK_LENGTH {
            let (ending, moves) = (machine.turn(&state).unwrap().ending, legal(&mut machine, &state));
            let goals = machine.goals(&state).unwrap();
            if game.circuit_summary().is_some() {
                assert_same_in_a_batch(&mut machine, &state);
            }
            lines.push(format!("{:?} {ending:?} {goals:?} {moves:?}", machine.facts(&state)));
            if ending.is_some() {
                break;
            }
            let actors = moves.iter().filter(|moves| !moves.is_empty());
            let chosen: Vec<_> = actors.map(|moves| &*moves[below(&mut random, moves.len())]).collect();
            state = after(&mut machine, &state, &chosen);
            steps += 1;
        }
    }
    (lines, steps)
}

/// For each role, the mean goal and the mean of its square after random play.
fn exact_moments(machine: &mut Machine, horizon: usize) -> Vec<[f64; 2]> {
    let mut moments = vec![[0.0; 2]; machine.game().roles().len()];
    let mut odds = HashMap::from([(machine.game().initial_state(), 1.0)]);
    for step in 0..=horizon {
        let mut next: HashMap<State, f64> = HashMap::new();
        for (state, chance) in odds {
            let turn = machine.turn(&state).unwrap();
            if turn.ending.is_some() || step == horizon {
                for (sums, goal) in moments.iter_mut().zip(machine.goals(&state).unwrap()) {
                    *sums = [sums[0] + chance * goal, sums[1] + chance * goal * goal];
                }
                continue;
            }
            for joint in 0..turn.joint_count() {
                *next.entry(machine.advance(&state, &turn.joint(joint)).unwrap()).or_default() +=
                    chance / turn.joint_count() as f64;
            }
        }
        odds = next;
    }
    moments
}

#[test]
fn generated_games_mean_the_same_everywhere() {
    let native =
        if cfg!(target_arch = "aarch64") { &[Kernel::Neon][..] } else { &[Kernel::Avx512, Kernel::Avx2] };
    for kernel in native.iter().filter(|kernel| !kernel.is_available()) {
        // Unlike `eprintln`, this shows even when the test passes.
        writeln!(std::io::stderr(), "note: the {kernel} kernel cannot run here, and is not tested").unwrap();
    }
    assert_agreement(generated(), 4);
}

#[test]
fn generated_games_with_cycles_sums_counts_and_wide_moves_mean_the_same_everywhere() {
    assert_agreement(
        (0..seed_count().div_ceil(8)).map(|seed| (seed, crate::boards::game(Random::seed_from_u64(seed)))),
        2,
    );
}

#[test]
fn generated_games_whose_moves_are_chosen_in_parts_mean_the_same_everywhere() {
    let game = |seed| (seed, crate::wide::game_of_wide_moves(Random::seed_from_u64(seed)));
    assert_agreement((0..seed_count().div_ceil(20)).map(game), 2);
}

#[test]
fn generated_games_whose_lanes_skip_by_the_step_mean_the_same_everywhere() {
    let game = |seed| (seed, crate::wide::game_of_steps(Random::seed_from_u64(seed)));
    assert_agreement((0..seed_count().div_ceil(40)).map(game), 3);
}

#[test]
fn the_moves_of_one_piece_are_equally_likely_wherever_it_stands() {
    let source = crate::shipped("leafymcfairface").replace(
        "goal(Role,Cells) :- score(Role,Cells)",
        "goal(Role,N) :- isplayer(X,Y,Role) & evaluate(times(X,X,Y),N)",
    );
    assert!(source.contains("times(X,X,Y)"));
    assert_agreement([(0, source)].into_iter(), 6);
}

#[test]
fn a_loop_for_the_goals_spoils_no_other_in_the_steps_that_skip_it() {
    let source = "role(p) init(control(p)) init(on(1)) init(on(2)) init(score(0))
        spot(1) spot(2) spot(3) spot(4) spot(5) spot(6)
        link(A,B) :- spot(A) & spot(B) & (plus(A,1,B) | plus(B,1,A))
        near(1)  near(B) :- near(A) & link(A,B) & on(A)
        far(6)  far(B) :- far(A) & link(A,B) & ~on(A)
        legal(flip(A)) :- near(A)
        flip(A) :: on(A) ==> ~on(A)
        flip(A) :: ~on(A) ==> on(A)
        flip(_) :: near(3) & score(N) & plus(N,10,M) ==> ~score(N) & score(M)
        goal(p,N) :- score(N) & ~far(1)";
    assert_agreement([(0, source.to_owned())].into_iter(), 4);
}

#[test]
fn a_fixed_test_of_many_cells_means_the_same_everywhere() {
    let source = "role(p) init(control(p)) init(next(1)) face(1) face(2) face(3) face(4) high(3) high(4)
        legal(roll(F)) :- face(F)
        roll(F) :: next(N) & plus(N,1,M) ==> die(N,F) & ~next(N) & next(M)
        terminal :- next(7)
        hand(A,B,C,D,E) :- high(A) & face(B) & high(C) & face(D) & face(E) & distinct(B,E)
        hand(A,B,C,D,E) :- face(A) & face(B) & face(C) & face(D) & ~high(D) & ~high(E) & face(E)
        goal(p,100) :- die(1,A) & die(2,B) & die(3,C) & die(4,D) & die(6,E) & hand(A,B,C,D,E)";
    assert_agreement((0..3).map(|seed| (seed, source.to_owned())), 6);
}

/// Playouts are cut at the horizon, so that their exact expectation can be worked out.
pub fn assert_agreement(sources: impl Iterator<Item = (u64, String)>, horizon: usize) {
    let (mut games, mut lasting) = (0, 0);
    for (seed, source) in sources {
        let game = interpreted(&source);
        let (expected, moments) = (transcript(&game, seed), exact_moments(&mut game.machine(), horizon));
        (games, lasting) = (games + 1, lasting + usize::from(expected.1 > 2 * WALKS));
        for optimises in [false, true] {
            let mut results = Vec::new();
            for kernel in Kernel::available() {
                let case = format!("seed {seed}, {kernel}, optimised {optimises}:\n{source}");
                let options = CircuitOptions { kernel, optimises, ..CircuitOptions::default() };
                let circuit = game.compiled(&options).expect(&case);
                assert_eq!(transcript(&circuit, seed), expected, "{case}");
                let scores = scores(&circuit, &[&circuit.initial_state()], 8192, horizon);
                for (sum, [mean, square]) in scores.sums.iter().zip(&moments) {
                    let count = scores.each as f64;
                    let deviation = ((square - mean * mean).max(0.0) / count).sqrt();
                    // Where a goal is very rare, a few sightings of it are within chance too.
                    let margin = 5.0 * deviation + if deviation > 1e-6 { 300.0 / count } else { 1e-6 };
                    assert!((sum / count - mean).abs() <= margin, "{} is not {mean}, {case}", sum / count);
                }
                let mut machine = circuit.machine();
                let mut random = Random::seed_from_u64(seed);
                let singly: Vec<_> = (0..50)
                    .map(|_| machine.playout(&circuit.initial_state(), 30, &mut random).unwrap())
                    .collect();
                let scores = (scores, singly);
                assert_eq!(results.first().unwrap_or(&scores), &scores, "{case}");
                results.push(scores);
            }
        }
    }
    assert!(lasting * 2 > games, "only {lasting} of {games} games last long enough to tell");
}

#[test]
fn generated_rulesheets_print_and_parse_back() {
    for (seed, source) in generated() {
        let rules = Rules::parse(&source).unwrap();
        assert_eq!(Rules::parse(&rules.to_string()).unwrap().statements(), rules.statements(), "seed {seed}");
    }
}
