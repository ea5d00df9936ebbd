//! `anygame match`

use serde_json::json;

use crate::{Scratch, assert_fails, json, run, run_with_input, test_game};

#[test]
fn search_beats_random_at_the_founding_games() {
    for game in ["skirmish", "wuzifei"] {
        let players = ["best:playouts=5000", "random"];
        let options =
            ["--matches", "4", "--rotate", "--seed", "1", "--play-clock", "600", "--start-clock", "600"];
        let report = json(&[&["match", game][..], &players, &options].concat());
        assert_eq!((&report["players"][0]["wins"], &report["players"][1]["losses"]), (&json!(4), &json!(4)));
    }
}

#[test]
fn a_seed_and_fixed_playouts_give_the_same_match_on_every_kernel() {
    let scratch = Scratch::new();
    let play = |seed, kernel| {
        let trace = scratch.path("trace.jsonl");
        let players =
            ["match", "connectfour", "best:playouts=20000", "uct:playouts=100", "--play-clock", "600"];
        json(&[&players[..], &["--seed", seed, "--kernel", kernel, "--trace", &trace]].concat());
        std::fs::read_to_string(trace).unwrap()
    };
    assert_eq!(play("5", "auto"), play("5", "portable"));
    assert_ne!(play("5", "auto"), play("6", "auto"));
}

#[test]
fn a_person_is_asked_again_after_an_illegal_move() {
    let moves = "mark(1,1)\nmark(1,1)\nmark(2,1)\nmark(1,2)\nmark(2,2)\nmark(1,3)\n";
    let ran = run_with_input(&["match", "tictactoe", "human", "human", "--json"], moves);
    assert!(ran.err.contains("`mark(1,1)` is not legal for o"), "{}", ran.err);
    let report: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((&report["players"][0]["wins"], &report["players"][1]["errors"]), (&json!(1), &json!(0)));
    assert_fails(&["match", "tictactoe", "human", "random"], 1, "left unfinished");
}

#[test]
fn a_dead_end_and_endless_play_are_faults_of_the_game() {
    let scratch = Scratch::new();
    for (rules, fault) in [("terminal :- done", "nobody can move"), ("legal(wait)", "after 10000 steps")] {
        let game = scratch.file("game.hrf", format!("role(p) init(control(p)) goal(p,7) {rules}"));
        let ran = run(&["match", &game, "random", "--json"]);
        assert!(ran.err.contains(fault), "{}", ran.err);
        let report: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
        assert_eq!((&report["game_faults"], &report["players"][0]["errors"]), (&json!(1), &json!(0)));
        assert_eq!(report["players"][0]["mean_goal"], 7.0);
    }
}

#[test]
fn wrong_players_are_wrong_usage() {
    assert_fails(&["match", "tictactoe", "best"], 2, "takes 2 player(s)");
    assert_fails(&["match", "tictactoe", "best", "wizard"], 2, "no player called `wizard`");
    assert_fails(&["match", "tictactoe", "best", "uct:threads=0"], 2, "`threads` must be");
}

#[test]
fn dice_follow_the_seed_as_they_always_have_but_only_if_it_was_asked_for() {
    let scratch = Scratch::new();
    let (game, trace) = (test_game("wager.kif"), scratch.path("trace.jsonl"));
    let play = |player: &str, more: &[&str]| {
        let report = json(&[&["match", &game, player, "--matches", "60", "--trace", &trace], more].concat());
        let lines = std::fs::read_to_string(&trace).unwrap();
        let lines = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let moves = lines.flat_map(|line| {
            ["gambler", "random"].map(|role| line["move"][role].as_str().map(str::to_owned))
        });
        (
            report["seed"].to_string(),
            moves.flatten().filter(|action| action != "noop").collect::<Vec<_>>().join(" "),
        )
    };
    // Nothing listens there, so the seed draws the gambler's moves too.
    let closed =
        format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let first_release =
        "bet toss(tails) bet toss(heads) bet toss(heads) keep keep keep bet toss(tails) bet toss(heads) keep";
    assert!(play(&closed, &["--seed", "5"]).1.starts_with(first_release));
    let (seed, unasked) = play("uct:playouts=2000", &[]);
    assert_ne!(play("uct:playouts=2000", &["--seed", &seed]).1, unasked);
}

#[test]
fn a_match_goes_on_to_its_whole_trace_when_its_output_is_closed() {
    let scratch = Scratch::new();
    let trace = scratch.path("trace.jsonl");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = crate::anygame();
    command.args(["match", "tictactoe", "random", "random", "--trace", &trace]);
    assert!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    assert!(std::fs::read_to_string(trace).unwrap().contains("\"terminal\":true"));
}

#[test]
fn repeats_get_no_interval_and_a_puzzle_no_losses() {
    let scratch = Scratch::new();
    let game =
        scratch.file("game.hrf", "role(p) init(control(p)) legal(go) go :: done terminal :- done goal(p,60)");
    let args = ["match", &game, "random", "--matches", "30"];
    let (text, report) = (run(&args).out, json(&args));
    assert!(
        text.contains("Only 1 of them") && !text.contains(['±', '%']) && !text.contains("losses"),
        "{text}"
    );
    assert_eq!(
        (&report["distinct_matches"], &report["players"][0]["mean_goal_margin"]),
        (&json!(1), &json!(null))
    );
}

#[test]
fn each_rotation_gets_the_same_opening_and_none_ends_the_match() {
    let scratch = Scratch::new();
    let args = [
        "match",
        "tictactoe",
        "random",
        "random",
        "--matches",
        "4",
        "--rotate",
        "--seed",
        "1",
        "--trace",
        &scratch.path("trace"),
    ];
    json(&[&args[..], &["--openings", "4"]].concat());
    let trace = std::fs::read_to_string(scratch.path("trace")).unwrap();
    let states: Vec<_> = trace
        .lines()
        .filter_map(|line| Some(line.split_once(r#""step":4,"#)?.1.split_once("terminal")?.0))
        .collect();
    assert!(states[0] == states[1] && states[2] == states[3] && states[1] != states[2]);
    let closed =
        format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let report = json(&["match", "tictactoe", &closed, &closed, "--openings", "100"]);
    assert!(report["errors"].as_array().unwrap().iter().any(|error| error["step"].is_number()));
}
