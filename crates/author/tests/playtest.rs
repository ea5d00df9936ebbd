//! What a playtest says when its time is short.

use std::time::Duration;

use anygame_author::playtest::{Playtest, playtest};
use anygame_engine::Game;
use anygame_rules::Rules;

fn played(source: &str, time: Duration) -> Playtest {
    playtest(&Game::interpreted(&Rules::parse(source).unwrap()).unwrap(), time, 1).unwrap()
}

/// In this game, searching players keep a match going for ever.
#[test]
fn a_match_is_broken_off_when_time_is_up_and_is_neither_a_result_nor_a_fault() {
    let outcome = played(include_str!("pig.hrf"), Duration::ZERO);
    for series in [&outcome.random, &outcome.strong] {
        assert_eq!(series.broken_off_at, Some(1));
        assert_eq!([series.matches, series.faults], [0, 0]);
    }
    assert!(outcome.skill.iter().all(|contest| contest.matches == 0));
    let summary = outcome.summary();
    assert!(summary.contains("too small to tell whether search beats random moves"), "{summary}");
    assert!(summary.contains("too small to tell whether a seat is ahead"), "{summary}");
    assert!(!summary.contains("clearly") && !summary.contains("0.0%"), "{summary}");
    assert!(!outcome.page("pig").contains("NaN"));
}

#[test]
fn one_match_of_a_puzzle_is_too_small_a_sample() {
    let rules = "role(p) init(control(p)) legal(go) go :: done terminal :- done goal(p,100)";
    let outcome = played(rules, Duration::ZERO);
    assert_eq!(outcome.strong.matches, 1);
    assert!(outcome.remarks[0].starts_with("The sample (1 match) is too small"), "{:?}", outcome.remarks);
}

#[test]
fn draws_among_three_roles_are_no_sign_of_skill() {
    let rules = "role(a) role(b) role(c) init(control(a)) legal(go) go :: done terminal :- done goal(R,50) :- role(R)";
    let outcome = played(rules, Duration::from_millis(200));
    assert!(!outcome.summary().contains("Skill matters"), "{:?}", outcome.remarks);
}
