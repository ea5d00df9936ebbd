//! Training by whole rounds, which takes no notice of the clock.

use anygame_engine::random::Random;
use anygame_engine::{CircuitOptions, Kernel, State};
use anygame_rules::Rules;
use rand_core::SeedableRng;

use super::*;
use crate::choice::chosen_move;
use crate::evaluator::{Evaluator, Position, mover};
use crate::network::evaluator::NetworkEvaluator;
use crate::search::Resources;

const TICTACTOE: &str = include_str!("../../../../games/tictactoe/rules.hrf");
const CONNECT_FOUR: &str = include_str!("../../../../games/connectfour/rules.hrf");
const BREAKTHROUGH: &str = include_str!("../../../../games/breakthrough/rules.hrf");
const REVERSI: &str = include_str!("../../../../games/reversi/rules.hrf");
const PIG: &str = include_str!("../../../../games/pig/rules.hrf");
const CHASE: &str = include_str!("../../../../tests/games/chase.hrf");

/// Three roles take numbered stones in turn, and each scores the sum of its own.
const STONES: &str = "role(a) role(b) role(c) after(a,b) after(b,c) after(c,a) init(control(a))
    init(stone(N)) :- member(N,[1,2,3,4,5,6,7,8,9,10,11,12])
    init(score(R,0)) :- role(R)
    legal(take(N)) :- stone(N)
    take(N) :: control(R) & score(R,S) & plus(S,N,T) ==> ~stone(N) & ~score(R,S) & score(R,T)
    take(N) :: control(R) & after(R,S) ==> ~control(R) & control(S)
    terminal :- ~stone(_)
    goal(R,S) :- score(R,S)";

fn compiled(source: &str, kernel: Kernel) -> Game {
    let game = Game::interpreted(&Rules::parse(source).unwrap()).unwrap();
    game.compiled(&CircuitOptions { kernel, ..CircuitOptions::default() }).unwrap()
}

fn begin(source: &str) -> Course {
    Course::new(&compiled(source, Kernel::best()), None, 2, 1 << 26, 1, no_hurry()).unwrap()
}

fn no_hurry() -> Limits<'static> {
    Limits::until(Instant::now() + Duration::from_secs(100_000), None)
}

fn train(course: &mut Course, rounds: usize) {
    (0..rounds).for_each(|_| course.trainer.round(&mut course.machines, no_hurry()).unwrap());
}

/// The states of a random match, without the last.
fn random_match(machine: &mut Machine, seed: u64) -> Vec<State> {
    let mut random = Random::seed_from_u64(seed);
    let mut states = vec![machine.initial_state()];
    loop {
        let state = states.pop().unwrap();
        let turn = machine.turn(&state).unwrap();
        if turn.ending.is_some() || states.len() > 100 {
            return states;
        }
        let moves = machine.random_joint(&state, &turn, &mut random).unwrap();
        let next = machine.advance(&state, &moves).unwrap();
        states.extend([state, next]);
    }
}

#[test]
fn the_kind_of_game_and_its_symmetries_follow_from_the_rules() {
    // Its first column closes early, so the mirror image is another game.
    let lopsided = CONNECT_FOUR.replace("~cell(Column,6,_)", "~cell(Column,6,_) & ~blocked(Column)")
        + "blocked(1) :- cell(1,3,_)";
    for (source, symmetries, windows, is_duel) in [
        (TICTACTOE, 7, 4 + 8, true),
        (CONNECT_FOUR, 1, 30 + 69, true),
        (&lopsided, 0, 30 + 69, true),
        (BREAKTHROUGH, 1, 49, true),
        (REVERSI, 7, 49, true),
        (STONES, 0, 0, false),
    ] {
        let course = begin(source);
        let found = (
            course.symmetries().len(),
            course.network().features.windows.all.len(),
            course.description.is_duel,
        );
        assert_eq!(found, (symmetries, windows, is_duel), "{}", &source[..60]);
        assert!(course.symmetries().iter().all(|symmetry| symmetry.is_proved), "{}", &source[..60]);
    }
}

#[test]
fn a_symmetry_that_only_good_play_breaks_is_not_proved_and_is_dropped_once_self_play_breaks_it() {
    // Random play never takes all of these cells, and a player that has learnt anything does.
    let source = "role(a) init(control(a)) init(left(12))
        index(1) index(2) index(3) index(4) index(5) index(6)
        legal(take(X,Y)) :- index(X) & index(Y) & ~cell(X,Y)
        take(X,Y) :: left(N) & less(0,N) & minus(N,1,M) ==> cell(X,Y) & ~left(N) & left(M)
        terminal :- left(0)
        inner(X,Y) :- cell(X,Y) & member(X,[3,4])
        goal(a,99) :- countofall(p(X,Y),inner(X,Y),N) & less(9,N) & cell(3,1) & ~cell(4,6)
        goal(a,G) :- countofall(p(X,Y),inner(X,Y),N) & times(N,8,G)";
    let mut course = begin(source);
    assert_eq!(course.symmetries().iter().map(|symmetry| symmetry.is_proved).collect::<Vec<_>>(), [false; 3]);
    train(&mut course, 300);
    assert_eq!(course.symmetries().len(), 0);
}

#[test]
fn a_seed_trains_the_same_network_on_every_kernel_and_with_any_threads() {
    let trained = |(kernel, threads)| {
        let mut course =
            Course::new(&compiled(CONNECT_FOUR, kernel), None, threads, 1 << 26, 7, no_hurry()).unwrap();
        train(&mut course, 4);
        assert!(course.experience().steps > 0);
        Model::new(course.network(), course.description.clone()).name()
    };
    let names: Vec<_> = Kernel::available().chain([Kernel::Portable]).zip(1..).map(trained).collect();
    assert!(names.iter().all(|name| *name == names[0]), "{names:?}");
}

#[test]
fn an_update_by_a_moves_changes_gives_what_a_fresh_sum_does() {
    for source in [CONNECT_FOUR, BREAKTHROUGH, REVERSI] {
        let mut course = begin(source);
        train(&mut course, 4);
        let (network, machine) = (Arc::clone(course.network()), &mut course.machines[0]);
        let mut evaluator = NetworkEvaluator::new(Arc::clone(&network));
        let mut values = Vec::new();
        for state in [random_match(machine, 1), random_match(machine, 2)].concat() {
            let turn = &machine.turn(&state).unwrap();
            let position = Position { depth: 0, place: 0, state: &state, turn, mover: mover(turn) };
            values.push(evaluator.judge(position));
            assert_eq!(values.last(), Some(&NetworkEvaluator::new(Arc::clone(&network)).judge(position)));
        }
        assert!(values.iter().any(|&value| value != values[0]));
    }
}

#[test]
fn a_file_gives_back_the_network_that_was_saved() {
    let mut course = begin(CONNECT_FOUR);
    train(&mut course, 3);
    let saved = Model::new(course.network(), course.description.clone());
    let read = Model::read(saved.bytes().to_vec()).unwrap();
    assert!(read.network(&compiled(CONNECT_FOUR, Kernel::Portable)).unwrap().rows == course.network().rows);
    assert_eq!((read.name(), read.description()), (saved.name(), &course.description));
}

#[test]
fn training_beats_no_training_in_a_duel_with_dice_and_with_three_roles() {
    for (source, rounds) in
        [(CONNECT_FOUR, 60), (&PIG.replace("target(100)", "target(30)"), 80), (STONES, 80)]
    {
        let mut course = begin(source);
        let approach = usual_approach(course.description.is_duel);
        let holder = &approach.contestant(course.network());
        train(&mut course, rounds);
        let challenger = &approach.contestant(course.network());
        let is_duel = course.description.is_duel;
        let arena =
            Arena { challenger, holder, effort: Effort::Work(4), is_duel, seed: 1, limits: no_hurry() };
        let score = arena.play(&mut course.machines, 0..300).unwrap();
        assert!(score.share() - score.margin() > 0.5, "{score:?} in {}", &source[..40]);
    }
}

#[test]
fn every_guided_search_finds_a_win_in_three_that_its_network_knows_nothing_of() {
    let mut course = begin(CONNECT_FOUR);
    let (network, machine) = (Arc::clone(course.network()), &mut course.machines[0]);
    let mut state = machine.initial_state();
    for column in [3, 3, 4, 4] {
        let legal = machine.turn(&state).unwrap().seat(0).1.to_vec();
        let action = legal.into_iter().find(|&action| machine.move_text(action) == format!("drop({column})"));
        state = machine.advance(&state, &[action.unwrap()]).unwrap();
    }
    let turn = machine.turn(&state).unwrap();
    let (role, legal) = turn.seat(0);
    for approach in [Approach::AlphaBeta, Approach::Tree, Approach::TreeWithPlayouts] {
        let mut search = approach.searches(&network, Resources::alone(1 << 24)).remove(0);
        let mut random = Random::seed_from_u64(1);
        search.search(machine, &state, Limits { playouts: 200_000, ..no_hurry() }, &mut random).unwrap();
        let choice = machine.move_text(chosen_move(&*search, role, legal, &mut random));
        assert!(["drop(2)", "drop(5)"].contains(&choice.as_str()), "{approach}: {choice}");
        assert!(search.move_stats(role).iter().any(|stats| stats.value > 99.9), "{approach}");
    }
}

#[test]
fn no_guided_search_picks_a_move_that_repetition_bans() {
    let mut course = begin(&format!("{CHASE}\nrepetition(forbidden)"));
    let (network, machine) = (Arc::clone(course.network()), &mut course.machines[0]);
    let mut random = Random::seed_from_u64(1);
    let mut bans = 0;
    for (seed, approach) in (0..40).zip([Approach::AlphaBeta, Approach::Tree].into_iter().cycle()) {
        let mut search = approach.searches(&network, Resources::alone(1 << 20)).remove(0);
        for state in random_match(machine, seed) {
            let turn = machine.turn(&state).unwrap();
            let (role, legal) = turn.seat(0);
            bans += machine.turn(&machine.game().without_path(&state)).unwrap().seat(0).1.len() - legal.len();
            search.search(machine, &state, Limits { playouts: 100, ..no_hurry() }, &mut random).unwrap();
            let best = crate::choice::best_move(&search.move_stats(role));
            assert!(best.is_some_and(|best| legal.contains(&best)), "{approach} with seed {seed}");
        }
    }
    assert!(bans > 0);
}

#[test]
fn alpha_beta_hands_a_step_in_which_both_choose_to_the_tree_search() {
    let source = "(role a) (role b) (init open) (<= (legal ?r (say ?n)) (role ?r) (number ?n))
        (number 1) (number 2) (number 3) (<= (next (said ?r ?n)) (does ?r (say ?n))) (<= terminal (not (true open)))
        (<= (goal b 100) (true (said b 2))) (<= (goal b 0) (not (true (said b 2))))
        (<= (goal a 0) (true (said b 2))) (<= (goal a 100) (not (true (said b 2))))";
    let mut course = begin(source);
    let (network, machine) = (Arc::clone(course.network()), &mut course.machines[0]);
    let state = machine.initial_state();
    let turn = machine.turn(&state).unwrap();
    let (role, legal) = turn.seat(1);
    for seed in 0..8 {
        let mut search = Approach::AlphaBeta.searches(&network, Resources::alone(1 << 20)).remove(0);
        let mut random = Random::seed_from_u64(seed);
        search.search(machine, &state, Limits { playouts: 2000, ..no_hurry() }, &mut random).unwrap();
        assert_eq!(machine.move_text(chosen_move(&*search, role, legal, &mut random)), "say(2)");
    }
}

#[test]
fn giving_up_the_deep_search_goes_back_to_the_earlier_network_and_to_lookahead() {
    let mut course = begin(CONNECT_FOUR);
    let first = Arc::clone(course.network());
    train(&mut course, 3);
    course.give_up_deep_search(&first);
    assert!(course.network().rows != first.rows, "lookahead has nothing to give up");
    course.trainer.experience.positions = u32::MAX.into();
    assert!(course.trainer.searches_deeply());
    course.give_up_deep_search(&first);
    assert!(course.network().rows == first.rows && !course.trainer.searches_deeply());
}
