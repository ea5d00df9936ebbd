//! The solver against brute force, on generated games with cycles and rare endings.

use std::fmt::Write;
use std::time::{Duration, Instant};

use anygame_engine::Game;
use anygame_engine::random::{Random, below};
use anygame_players::{Limits, Solution, Unsolved, solve};
use anygame_rules::Rules;
use rand_core::SeedableRng;

type Goals = [u32; 2];

const WIN: u32 = 100;
const OPPOSED: [Goals; 4] = [[WIN, 0], [0, WIN], [50, 50], [70, 30]];
const UNOPPOSED: [Goals; 3] = [[80, 80], [10, 10], [60, 90]];

enum Place {
    Ending(Goals),
    Choice { mover: usize, targets: Vec<usize> },
}

#[derive(Clone, Copy)]
struct Value {
    goals: Goals,
    steps: usize,
}

/// Two roles push a token along a random graph, from place 0.
struct Maze {
    places: Vec<Place>,
}

impl Maze {
    fn generate(seed: u64, has_cycles: bool) -> Self {
        const CHOICES: usize = 12;
        const PLACES: usize = 17;
        let random = &mut Random::seed_from_u64(seed);
        let mut places = Vec::new();
        for place in 0..CHOICES {
            let first = if has_cycles { place.saturating_sub(2) } else { place + 1 };
            let reach = 7.min(PLACES - first);
            let targets = (0..2 + below(random, 2)).map(|_| first + below(random, reach)).collect();
            places.push(Place::Choice { mover: below(random, 2), targets });
        }
        places.extend((CHOICES..PLACES - 1).map(|_| Place::Ending(OPPOSED[below(random, OPPOSED.len())])));

        // A rare ending lies down a corridor, in which each other move leads to a common one.
        let mover = below(random, 2);
        for place in PLACES - 1..PLACES + 15 {
            places.push(Place::Choice { mover, targets: vec![CHOICES, place + 1] });
        }
        places.push(Place::Ending(UNOPPOSED[below(random, UNOPPOSED.len())]));
        Self { places }
    }

    /// Each move also picks one of so many colours, which make the game larger and change nothing else.
    fn rules(&self, colours: usize) -> String {
        let mut text = "role(r0) role(r1) init(at(0)) init(colour(0))
            legal(go(Y,C)) :- at(X) & link(X,Y) & paint(C)
            go(Y,C) :: at(X) & colour(D) & control(R) & mover(Y,S)
                ==> ~at(X) & ~colour(D) & ~control(R) & at(Y) & colour(C) & control(S)\n"
            .to_owned();
        (0..colours).for_each(|colour| writeln!(text, "paint({colour})").unwrap());
        for (id, place) in self.places.iter().enumerate() {
            match place {
                Place::Ending([first, second]) => {
                    writeln!(text, "mover({id},r0) terminal :- at({id})").unwrap();
                    writeln!(text, "goal(r0,{first}) :- at({id})\ngoal(r1,{second}) :- at({id})").unwrap();
                }
                Place::Choice { mover, targets } => {
                    writeln!(text, "mover({id},r{mover})").unwrap();
                    targets.iter().for_each(|target| writeln!(text, "link({id},{target})").unwrap());
                    if id == 0 {
                        writeln!(text, "init(control(r{mover}))").unwrap();
                    }
                }
            }
        }
        text + "goal(r0,100) :- at(nowhere)\n"
    }

    /// Max^n to ever greater depths. A place has a value once its mover can win, or every move has one.
    fn brute_force(&self) -> Option<Value> {
        let mut values: Vec<Option<Value>> = vec![None; self.places.len()];
        for _ in 0..self.places.len() {
            let value_of = |place: &Place| match *place {
                Place::Ending(goals) => Some(Value { goals, steps: 0 }),
                Place::Choice { mover, ref targets } => {
                    let merit = |&Value { goals, steps }: &Value| {
                        let length = if goals[mover] < goals[1 - mover] { steps } else { usize::MAX - steps };
                        (goals[mover], WIN - goals[1 - mover], length)
                    };
                    let best = targets.iter().filter_map(|&target| values[target]).max_by_key(merit)?;
                    let are_all_known = targets.iter().all(|&target| values[target].is_some());
                    (best.goals[mover] == WIN || are_all_known)
                        .then_some(Value { steps: best.steps + 1, ..best })
                }
            };
            values = self.places.iter().map(value_of).collect();
        }
        values[0]
    }
}

fn interpreted(source: &str) -> Game {
    Game::interpreted(&Rules::parse(source).unwrap()).unwrap()
}

/// With six steps, where the file has seven, a test is eight times as quick.
fn short_truce() -> Game {
    let rules = include_str!("../../../tests/games/truce.hrf");
    interpreted(&rules.replace("(L,7)", "(L,6)").replace("[3,1,", "[1,"))
}

/// If it is solved, its line must be legal, and end with its goals.
fn solved(game: &Game) -> Solution {
    let mut state = game.initial_state();
    let solution =
        solve(game, &state, Limits::until(Instant::now() + Duration::from_secs(600), None), 1 << 30).unwrap();
    if solution.unsolved.is_none() {
        let mut machine = game.machine();
        for moves in &solution.line {
            state = machine.play(&state, moves).unwrap().unwrap();
        }
        assert!(machine.is_over(&state).unwrap(), "the line has no end");
        assert_eq!(machine.goals(&state).unwrap(), &solution.goals[..]);
    }
    solution
}

fn compare_with_brute_force(seeds: std::ops::Range<u64>, colours: usize) {
    for seed in seeds {
        let maze = Maze::generate(seed, seed % 2 == 1);
        let solution = solved(&interpreted(&maze.rules(colours)));
        let Some(expected) = maze.brute_force() else {
            assert!(matches!(solution.unsolved, Some(Unsolved::Repeats)), "seed {seed}: {solution:?}");
            continue;
        };
        assert!(solution.unsolved.is_none(), "seed {seed}: {solution:?}");
        assert_eq!(solution.goals[..], expected.goals.map(f64::from), "seed {seed}");
        if colours == 1 {
            assert_eq!(solution.line.len(), expected.steps, "seed {seed}");
        }
    }
}

#[test]
fn small_games_get_their_value_and_the_right_length() {
    compare_with_brute_force(0..300, 1);
}

#[test]
fn games_that_are_too_large_to_list_at_once_get_their_value() {
    compare_with_brute_force(0..8, 30);
}

#[test]
fn a_sum_that_was_only_sampled_proves_nothing() {
    let solution = solved(&short_truce());
    assert!(solution.unsolved.is_none());
    assert_eq!(solution.goals[..], [100.0, 100.0]);
}

#[test]
fn best_play_without_an_end_is_reported_as_such() {
    let solution = solved(&interpreted(include_str!("../../../tests/games/ring.hrf")));
    assert!(matches!(solution.unsolved, Some(Unsolved::Repeats)));
}

#[test]
fn the_line_is_the_shortest_win_against_the_longest_defence() {
    let solution = solved(&interpreted(include_str!("../../../tests/games/chase.hrf")));
    assert_eq!(solution.goals[..], [100.0, 0.0]);
    assert_eq!(solution.line.len(), 11);
}

#[test]
fn a_draw_that_only_alpha_beta_has_found_is_not_called_solved() {
    let game = short_truce();
    let deadline = Instant::now() + Duration::from_secs(600);
    let solution = solve(&game, &game.initial_state(), Limits::until(deadline, None), 1 << 20).unwrap();
    assert!(matches!(solution.unsolved, Some(Unsolved::MayNotBeZeroSum)));
    assert_eq!(solution.goals[..], [50.0, 50.0]);
}

#[test]
fn alpha_beta_wins_a_game_that_repeats_and_cannot_be_listed() {
    let chase = include_str!("../../../tests/games/chase.hrf");
    // The hunter may also count, without end.
    let counter = "init(tally(0))
        legal(count) :- control(hunter)
        count :: tally(N) & plus(N,1,M) ==> ~tally(N) & tally(M) & turn";
    let solution = solved(&interpreted(&format!("{chase}{counter}")));
    assert!(solution.unsolved.is_none());
    assert_eq!(solution.line.len(), 11);
}

#[test]
fn chance_and_simultaneous_moves_have_expected_values() {
    let deadline = Instant::now() + Duration::from_secs(600);
    for rules in
        [include_str!("../../../tests/games/wager.kif"), include_str!("../../../tests/games/roshambo.kif")]
    {
        let game = interpreted(rules);
        let solution = solve(&game, &game.initial_state(), Limits::until(deadline, None), 1 << 30).unwrap();
        assert!(solution.unsolved.is_none());
        assert!((solution.goals[0] - 50.0).abs() < 1e-9);
    }
}
