//! Ratings, against strengths that are known.

use anygame_engine::random::{Random, fraction};
use anygame_tournament::{MatchResult, Results, SeatResult};
use rand_core::SeedableRng;

fn outcome(seats: &[(&str, f64)]) -> MatchResult {
    MatchResult {
        has_dice: false,
        fingerprint: None,
        game: format!("for {}", seats.len()),
        seats: seats
            .iter()
            .map(|&(name, goal)| SeatResult {
                player: name.to_owned(),
                goal: Some(goal),
                ..SeatResult::default()
            })
            .collect(),
    }
}

fn duels(ratings: &[(&str, f64)], rounds: usize, random: &mut Random) -> Vec<MatchResult> {
    let pairs = (0..rounds).flat_map(|_| {
        ratings.iter().enumerate().flat_map(|(place, a)| ratings[..place].iter().map(move |b| (a, b)))
    });
    let duel = |(a, b): (&(&str, f64), &(&str, f64))| {
        let goal =
            if fraction(random) < 1.0 / (1.0 + 10_f64.powf((b.1 - a.1) / 400.0)) { 100.0 } else { 0.0 };
        outcome(&[(a.0, goal), (b.0, 100.0 - goal)])
    };
    pairs.map(duel).collect()
}

fn sum<'a>(outcomes: impl Iterator<Item = &'a MatchResult>) -> Results {
    let mut results = Results::default();
    outcomes.for_each(|outcome| results.add(outcome));
    results
}

#[test]
fn about_95_in_100_intervals_hold_the_true_rating() {
    let (truth, mut random, mut hits) =
        ([("a", 1700.0), ("b", 1550.0), ("c", 1450.0), ("d", 1300.0)], Random::seed_from_u64(1), 0);
    for _ in 0..250 {
        for row in sum(duels(&truth, 30, &mut random).iter()).standings().standings {
            hits += usize::from(
                truth
                    .iter()
                    .any(|&(name, rating)| name == row.name && (rating - row.rating).abs() < row.margin),
            );
        }
    }
    assert!((930..=975).contains(&hits), "{hits}");
}

#[test]
fn the_order_of_results_changes_nothing() {
    let mut outcomes =
        duels(&[("a", 1600.0), ("b", 1500.0), ("c", 1400.0)], 20, &mut Random::seed_from_u64(2));
    outcomes.extend([
        outcome(&[("a", 0.1), ("b", 0.2), ("c", 0.3)]),
        outcome(&[("a", 0.7)]),
        outcome(&[("b", 33.3)]),
        outcome(&[("a", 90.0)]),
    ]);
    assert_eq!(sum(outcomes.iter()).standings().csv(), sum(outcomes.iter().rev()).standings().csv());
}

#[test]
fn puzzles_rank_by_goal_and_an_unbeaten_rating_is_finite() {
    let outcomes = [("low", 10.0), ("high", 90.0), ("middle", 50.0)].map(|seat| outcome(&[seat]));
    let rows = sum(outcomes.iter().cycle().take(30)).standings().standings;
    assert_eq!(rows.iter().map(|row| &*row.name).collect::<Vec<_>>(), ["high", "middle", "low"]);
    assert!(rows[0].rating < 2500.0);
}

#[test]
fn the_sequential_test_seldom_parts_equals() {
    let mut random = Random::seed_from_u64(3);
    let is_ever_clear = |_: &usize| {
        let mut results = Results::default();
        duels(&[("a", 0.0), ("b", 0.0)], 200, &mut random).iter().any(|outcome| {
            results.add(outcome);
            results.clear_leader().is_some()
        })
    };
    assert!((0..400).filter(is_ever_clear).count() <= 20);
}
