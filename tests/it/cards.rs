//! Games with hidden information, from the command line.

use serde_json::{Value, json};

use crate::dice::{codes, number};
use crate::{Scratch, assert_fails, code_in_docs, json, run, run_with_input, test_game};

/// A number from 1 to 4 is hidden. Two questions can find it, and a third costs.
const GUESS: &str = "role(p) role(random) information(hidden) init(control(random)) init(asked(0))
    number(1) number(2) number(3) number(4)
    legal(hide(N)) :- control(random) & number(N)
    legal(ask(N)) :- control(p) & number(N) & ~asked(2)
    legal(name(N)) :- control(p) & number(N)
    hide(N) :: secret(N) & ~control(random) & control(p)
    ask(N) :: asked(K) & plus(K,1,L) ==> ~asked(K) & asked(L) & question(N)
    name(N) :: named(N)
    sees(p,below(N)) :- question(N) & secret(M) & less(M,N)
    terminal :- named(_)
    goal(p,100) :- named(N) & secret(N)
    goal(p,0) :- named(N) & ~secret(N)";

fn mean_goal(args: &[&str]) -> f64 {
    let report = json(&[&["match"], args, &["--seed", "1", "--play-clock", "600"]].concat());
    assert_eq!(report["errors"], json!([]));
    number(&report["players"][0]["mean_goal"])
}

#[test]
fn solve_finds_the_known_values_on_both_engines() {
    for (game, role, value) in
        [("kuhn.hrf", "first", 50.0 - 25.0 / 18.0), ("doors.kif", "guest", 200.0 / 3.0)]
    {
        for engine in ["interpreter", "circuit"] {
            let solved = json(&["solve", &test_game(game), "--engine", engine, "--seconds", "600"]);
            let gap = (number(&solved["goals"][role]) - value).abs();
            assert!(
                solved["solved"] == true
                    && gap <= 2.0 * number(&solved["exploitability"]) + 1e-6
                    && gap < 1e-4,
                "{solved}"
            );
        }
    }
    let solved =
        json(&["solve", &test_game("liarsdice.hrf"), "--exploitability", "0.05", "--seconds", "600"]);
    assert!((number(&solved["goals"]["first"]) - (50.0 - 350.0 / 258.0)).abs() <= 0.1, "{solved}");
}

#[test]
fn the_exploitability_of_uniform_play_is_the_known_one() {
    let solved = json(&["solve", &test_game("kuhn.hrf"), "--exploitability", "100"]);
    assert!((number(&solved["exploitability"]) - 25.0 * 11.0 / 24.0).abs() < 1e-9, "{solved}");
    assert_eq!(solved["goals"]["first"], 50.0 + 25.0 * 0.125);
}

#[test]
fn solve_says_why_it_cannot() {
    let reason = |args: &[&str]| {
        json(&[&["solve", "--seconds", "600"], args].concat())["reason"].as_str().unwrap().to_owned()
    };
    assert!(reason(&[&test_game("phantom.hrf")]).contains("more than 20 million"));
    assert!(reason(&[&test_game("courier.kif")]).contains("opposed goals"));
    assert!(reason(&[&test_game("kuhn.hrf"), "--moves", "deal(1,2)"]).contains("from its start"));
    assert_fails(&["solve", "tictactoe", "--save", "never.json"], 2, "hidden information");
}

#[test]
fn the_flag_hides_a_game_that_has_no_percepts() {
    let scratch = Scratch::new();
    let rules = GUESS.replace("information(hidden)", "").replace("sees(p,", "unseen(p,");
    let game = scratch.file("blind.hrf", rules);
    assert_eq!(
        [json(&["solve", &game]), json(&["solve", &game, "--hidden"])]
            .map(|solved| number(&solved["goals"]["p"])),
        [100.0, 25.0]
    );
}

#[test]
fn a_saved_strategy_is_played_and_only_for_its_own_rules() {
    let (scratch, kuhn) = (Scratch::new(), test_game("kuhn.hrf"));
    let path = scratch.path("kuhn.json");
    json(&["solve", &kuhn, "--save", &path]);
    let mut file: Value = serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
    let bluff =
        file["choices"].as_array().unwrap().iter().find(|choice| {
            choice["knows"] == json!(["", "sees holds(second,1)", "pass, sees holds(second,1)"])
        });
    assert!((number(&bluff.unwrap()["play"]["bet"]) - 1.0 / 3.0).abs() < 1e-3);

    // No search would fold every hand.
    let edit = |file: &mut Value, play: Value| {
        file["choices"].as_array_mut().unwrap().iter_mut().for_each(|choice| choice["play"] = play.clone());
        format!("strategy:{}", scratch.file("edited.json", file.to_string()))
    };
    let [meek, bold] = [json!({ "pass": 1 }), json!({ "bet": 1 })]
        .map(|play| std::fs::read_to_string(&edit(&mut file, play)[9..]).unwrap());
    let [meek, bold] = [("meek.json", meek), ("bold.json", bold)]
        .map(|(name, text)| format!("strategy:{}", scratch.file(name, text)));
    assert_eq!(mean_goal(&[&kuhn, &meek, &bold, "--matches", "20"]), 25.0);

    assert_eq!(
        json(&["analyse", &kuhn, "--moves", "deal(3,1)", "--player", &meek, "--seconds", "0.1"])["choice"],
        "pass"
    );

    assert_fails(&["match", &test_game("liarsdice.hrf"), &meek, "random"], 1, "other rules");
    assert_fails(&["match", &kuhn, &format!("strategy:{kuhn}"), "random"], 1, "not a strategy");
    assert_fails(&["match", &kuhn, &edit(&mut file, json!({ "bet": -1 })), "random"], 1, "above 0");
    assert_fails(&["match", &kuhn, "strategy:missing.json", "random"], 1, "missing.json");
}

#[test]
fn the_search_switches_doors_and_so_does_the_plan() {
    for player in ["best", "mcts:playouts=100000"] {
        let args = [
            "analyse",
            &test_game("doors.kif"),
            "--moves",
            "[pick(a),hide(a)] open(b)",
            "--player",
            player,
            "--seed",
            "1",
        ];
        assert_eq!(json(&args)["choice"], "switch");
    }
}

#[test]
fn the_search_pays_for_information_and_determinisation_does_not() {
    let rules = GUESS.replace(
        "goal(p,100) :- named(N)",
        "goal(p,G) :- asked(K) & evaluate(minus(100,times(5,K)),G) & named(N)",
    );
    let game = Scratch::new().file("guess.hrf", rules);
    let mean = |player| mean_goal(&[&game, player, "--matches", "12"]);
    assert_eq!([mean("best"), mean("mcts:playouts=300000")], [90.0, 90.0]);
    assert!(mean("uct:playouts=8000") < 70.0);
}

#[test]
fn the_search_keeps_a_secret_and_determinisation_does_not() {
    let faces_own_house = |player: &str, seed: usize| {
        let house = ["west", "east"][seed % 2];
        let args =
            ["analyse", &test_game("courier.kif"), "--moves", &format!("send({house})"), "--player", player];
        json(&[&args[..], &["--seed", &seed.to_string(), "--seconds", "0.2"]].concat())["choice"]
            == format!("face({house})")
    };
    let count = |player| (0..16).filter(|&seed| faces_own_house(player, seed)).count();
    assert!(count("mcts:playouts=100000") <= 13 && count("alphabeta:playouts=5000") == 16);
}

#[test]
fn a_trace_has_the_percepts_and_verify_compares_them() {
    let scratch = Scratch::new();
    let trace = scratch.path("trace.jsonl");
    for (game, right, wrong, complaint) in [
        ("doors.kif", "empty(", "full(", "percepts only in the trace: guest:full("),
        (
            "kuhn.hrf",
            "\"second\":[\"holds(second",
            "\"second\":[\"holds(first",
            "percepts only by the rules: second:holds(second",
        ),
        (
            "kuhn.hrf",
            "\"hears\":[]",
            "\"hears\":[\"first\"]",
            "roles that hear the move only in the trace: first",
        ),
    ] {
        let game = test_game(game);
        json(&["match", &game, "--matches", "3", "--trace", &trace]);
        assert_eq!(json(&["verify", &game, &trace])["wholly_compiled"], true);
        let forged =
            scratch.file("forged.jsonl", std::fs::read_to_string(&trace).unwrap().replace(right, wrong));
        assert_fails(&["verify", &game, &forged], 1, complaint);
    }
}

#[test]
fn a_person_at_the_terminal_sees_the_deal_only_after_the_match() {
    let ran = run_with_input(&["match", &test_game("kuhn.hrf"), "human", "random"], "raise\npass\npass\n");
    let (during, after) = ran.err.split_once("random plays deal ").unwrap();
    assert!(
        during.contains("holds(first,")
            && during.contains("`raise` is not legal")
            && !during.contains("holds(second"),
        "{during}"
    );
    assert!(after.contains("first plays pass") && !after.contains("first's move"), "{after}");
}

#[test]
fn check_finds_what_is_not_hidden_and_what_cannot_be_known() {
    let scratch = Scratch::new();
    for game in ["doors.kif", "courier.kif", "kuhn.hrf"] {
        assert_eq!(codes(&[&test_game(game)]), [""; 0], "{game}");
    }
    assert!(
        codes(&[&scratch.file("open.hrf", GUESS.replace("information(hidden)", ""))])
            .contains(&"not-hidden".to_owned())
    );
    let doors = std::fs::read_to_string(test_game("doors.kif")).unwrap();
    let leaky = scratch.file(
        "leaky.kif",
        doors.replace("guest stay) (true (stage decide))", "guest stay) (true (stage decide)) won"),
    );
    assert!(
        run(&["check", &leaky, "--seconds", "20"])
            .out
            .contains("`guest` cannot know whether `stay` is legal")
    );
}

#[test]
fn check_finds_a_percept_that_reaches_nobody() {
    let scratch = Scratch::new();
    for (slip, code) in
        [("sees(q,hint)", "undefined"), ("hears(p,hid(1))", "undefined"), ("sees(hint)", "wrong-arity")]
    {
        assert_eq!(codes(&[&scratch.file("slip.hrf", format!("{GUESS} {slip}"))]), [code], "{slip}");
    }
}

#[test]
fn no_command_writes_over_the_rulesheet() {
    let game = Scratch::new().file("guess.hrf", GUESS);
    for (command, flag) in [("solve", "--save"), ("match", "--trace"), ("playtest", "--report")] {
        assert_fails(&[command, &game, flag, &game], 2, "is the game itself");
    }
    assert_eq!(std::fs::read_to_string(game).unwrap(), GUESS);
}

#[test]
fn the_manuals_games_are_sound_and_have_the_values_that_it_gives() {
    let scratch = Scratch::new();
    for (fence, file, role, value) in
        [("prolog dice", "a.hrf", "red", 57.375_256), ("prolog cards", "b.hrf", "south", 230.0 / 3.0)]
    {
        let game = scratch.file(file, code_in_docs("dice-and-cards.md", fence));
        assert_eq!(codes(&[&game]), [""; 0]);
        assert!(
            (number(&json(&["solve", &game, "--seconds", "600"])["goals"][role]) - value).abs() < 2e-4,
            "{fence}"
        );
    }
}
