//! Games of chance, from the command line.

use serde_json::{Value, json};

use crate::{Scratch, assert_fails, json, run, test_game};

/// A safe 40, or 100 if a coin that is loaded three to one comes up right.
const GAMBLE: &str = "role(p) role(random) init(control(p))
    legal(keep) :- control(p)  legal(bet(S)) :- control(p) & side(S)  legal(show(S)) :- control(random) & side(S)
    side(heads) side(tails) odds(show(heads),3)
    keep :: score(40)
    bet(S) :: on(S) & ~control(p) & control(random)
    show(S) :: on(S) ==> score(100)
    show(S) :: ~on(S) ==> score(0)
    terminal :- score(_)  goal(p,N) :- score(N)";

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

pub fn codes(args: &[&str]) -> Vec<String> {
    let report: Value = serde_json::from_str(&run(&[&["check", "--json"], args].concat()).out).unwrap();
    report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| each["code"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn solve_gives_expected_values_also_where_play_goes_round_in_a_circle() {
    let scratch = Scratch::new();
    let retry = "role(p) role(random) init(control(random)) legal(again) legal(win) legal(lose) odds(win,3)
        win :: score(100)  lose :: score(0)  terminal :- score(_)  goal(p,N) :- score(N)";
    for (game, role, value) in [
        (test_game("coin.hrf"), "a", 50.0),
        (scratch.file("gamble.hrf", GAMBLE), "p", 75.0),
        (scratch.file("retry.hrf", retry), "p", 75.0),
        (test_game("pig.hrf"), "first", 61.555_855),
    ] {
        let solved = json(&["solve", &game, "--seconds", "600"]);
        assert!(
            solved["solved"] == true && (number(&solved["goals"][role]) - value).abs() < 1e-6,
            "{solved}"
        );
    }
}

#[test]
fn a_circle_that_a_player_can_keep_up_has_no_value() {
    let stall =
        "role(a) role(b) role(random) init(control(a)) legal(wait) :- control(a)  legal(toss) :- control(a)
        legal(up) :- control(random)  legal(down) :- control(random)  toss :: ~control(a) & control(random)
        up :: won(a)  down :: won(b)  terminal :- won(_)  goal(R,100) :- won(R)";
    let stuck =
        "role(p) role(random) init(control(random)) init(start) legal(heads) :- start  legal(tails) :- start
        legal(spin) :- ~start  heads :: won  tails :: ~start  terminal :- won  goal(p,100) :- won";
    let even = stall
        .replace("goal(R,100) :- won(R)", "goal(R,50) :- won(_) & role(R)  goal(R,100) :- ~won(_) & role(R)");
    let rich = "role(p) role(random) init(control(p)) legal(wait) :- control(p)  legal(toss) :- control(p)
        legal(up) :- control(random)  legal(down) :- control(random)  toss :: ~control(p) & control(random)
        up :: score(60)  down :: score(0)  terminal :- score(_)  goal(p,N) :- score(N)  goal(p,100) :- ~score(_)";
    for game in [stall, stuck, &even, rich] {
        let solved = json(&["solve", &Scratch::new().file("stall.hrf", game)]);
        assert!(
            solved["solved"] == false && solved["reason"].as_str().unwrap().contains("circle"),
            "{game}: {solved}"
        );
    }
    let poor = rich.replace("goal(p,100)", "goal(p,0)");
    assert_eq!(json(&["solve", &Scratch::new().file("poor.hrf", poor)])["goals"]["p"], 30);
}

#[test]
fn a_pass_that_changes_nothing_does_not_keep_the_search_from_the_dice() {
    let game =
        Scratch::new().file("idle.hrf", format!("{GAMBLE} legal(wait) :- control(p)  wait :: control(p)"));
    for seed in ["1", "2", "3"] {
        let report =
            json(&["analyse", &game, "--player", "mcts:playouts=20000", "--seed", seed, "--seconds", "0.5"]);
        assert_eq!(report["choice"], "bet(heads)");
    }
}

#[test]
fn the_referee_and_every_search_go_by_the_odds() {
    let game = Scratch::new().file("gamble.hrf", GAMBLE);
    for player in ["best:playouts=20000", "uct:playouts=2000", "alphabeta:playouts=1000"] {
        for seed in ["1", "2", "3"] {
            assert_eq!(
                json(&["analyse", &game, "--player", player, "--seed", seed, "--seconds", "0.1"])["choice"],
                "bet(heads)"
            );
        }
    }
    let report = json(&["match", &game, "random", "--matches", "3000", "--seed", "1"]);
    let player = &report["players"][0];
    assert!(
        (number(&player["mean_goal"]) - 140.0 / 3.0).abs() < 3.0 && number(&player["mean_goal_margin"]) < 2.0,
        "{report}"
    );
    assert_eq!((&report["distinct_matches"], &report["independent_matches"]), (&json!(5), &json!(3000)));
}

#[test]
fn a_player_given_for_epilogs_random_still_plays_it_with_a_warning() {
    let ran = run(&["match", &test_game("coin.hrf"), "random", "uct:playouts=9", "--json"]);
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    assert!(
        report["players"][1]["name"] == "uct:playouts=9"
            && ran.err.contains("the role `random` has a player")
    );
}

#[test]
fn the_built_in_random_follows_the_seed_replays_and_proves_nothing() {
    let (scratch, die) = (Scratch::new(), test_game("die.hrf"));
    let trace = scratch.path("trace.jsonl");
    let mean = |seed| {
        number(
            &json(&["match", &die, "random", "--matches", "600", "--seed", seed, "--trace", &trace])["players"]
                [0]["mean_goal"],
        )
    };
    assert!((mean("1") - 3.5).abs() < 0.3 && mean("1") == mean("1") && mean("1") != mean("2"));
    assert_eq!(json(&["verify", &die, &trace])["states"], 1200);
    assert!(json(&["solve", &die])["reason"].as_str().unwrap().contains("a role named `random`"));
    assert_eq!(json(&["analyse", &die, "--seconds", "0.1"])["proved"], false);
    let checked = run(&["check", &die]).out;
    assert!(checked.contains("role(random)") && !checked.contains("proved"), "{checked}");
}

#[test]
fn check_finds_bad_odds_and_no_fault_in_a_circle_that_needs_luck() {
    let scratch = Scratch::new();
    let with = |odds: &str| codes(&[&scratch.file("game.hrf", GAMBLE.replace("odds(show(heads),3)", odds))]);
    assert_eq!(with("odds(show(heads),3)"), [""; 0]);
    assert_eq!(with("odds(show(heads),0.75)"), ["bad-odds"]);
    assert_eq!(with("odds(show(S),0) :- side(S)"), ["bad-odds"]);
    assert_eq!(with("odds(flip(heads),3)"), ["unused-odds"]);
    assert_eq!(with("odds(keep,3)"), ["unused-odds"]);
    assert!(with("terminal :- evaluate(random(),2)").contains(&"builtin-random".to_owned()));
    assert!(!codes(&[&test_game("pig.hrf")]).contains(&"endless-play".to_owned()));
    assert_fails(
        &[
            "match",
            &scratch.file("game.hrf", GAMBLE.replace("heads),3", "heads),x")),
            "random",
            "--matches",
            "50",
        ],
        1,
        "bad-odds",
    );
}

#[test]
fn playtest_tells_luck_from_choice() {
    let scratch = Scratch::new();
    let luck = |game: &str| json(&["playtest", game, "--seconds", "2", "--seed", "1"])["luck"].clone();
    // The variance is 1689, of which the bets' 1875 counts for two thirds.
    for (game, share) in [(test_game("coin.hrf"), 1.0), (scratch.file("gamble.hrf", GAMBLE), 1250.0 / 1688.9)]
    {
        let luck = luck(&game);
        let margin = 2.0 * (number(&luck["high"]) - number(&luck["low"])) + 0.02;
        assert!((number(&luck["share"]) - share).abs() < margin, "{luck}");
    }
    // A player who searches always bets on heads, and then the coin decides all.
    assert!(number(&luck(&scratch.path("gamble.hrf"))["with_search"]["high"]) > 0.9);
    assert_eq!(luck("tictactoe"), Value::Null);
}
