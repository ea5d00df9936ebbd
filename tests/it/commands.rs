//! `games`, `show`, `query`, `verify`, `perft` and `bench`.

use serde_json::json;

use crate::{ROSHAMBO, Scratch, assert_fails, json, run};

#[test]
fn show_gives_a_trace_line() {
    let line = json(&["show", "tictactoe", "--moves", "mark(1,1) mark(2, 1) mark(1,2) mark(2,2) mark(1,3)"]);
    assert_eq!((&line["step"], &line["terminal"]), (&json!(5), &json!(true)));
    assert_eq!((&line["goals"], line.get("legal")), (&json!({ "x": 100, "o": 0 }), None));
}

#[test]
fn simultaneous_moves_are_a_list() {
    let game = Scratch::new().file("game.kif", ROSHAMBO);
    assert_eq!(
        json(&["show", &game, "--moves", "[rock,paper]"])["goals"],
        json!({ "left": 0, "right": 100 })
    );
    assert_fails(&["show", &game, "--moves", "rock"], 1, "[left,right]");
}

#[test]
fn an_illegal_move_gets_its_reason() {
    for (moves, reason) in [
        ("mark(9,9)", "move 1: `mark(9,9)` is not legal for x"),
        ("mark(1,1) mark(1,1)", "move 2: `mark(1,1)` is not legal for o"),
        ("mark(X,Y)", "`X` is a variable"),
        ("mark(1,", "cannot read the move"),
    ] {
        assert_fails(&["show", "tictactoe", "--moves", moves], 1, reason);
    }
}

#[test]
fn a_broken_rulesheet_gets_its_place_and_cause() {
    let game = Scratch::new().file("broken.hrf", "role(a)\nlegal(go :- ready\n");
    assert_fails(&["show", &game], 1, "broken.hrf:2:");
    let report: serde_json::Value = serde_json::from_str(&run(&["show", &game, "--json"]).out).unwrap();
    assert_eq!(report["diagnostics"][0]["code"], "unclosed-bracket");
}

#[test]
fn wrong_input_and_wrong_usage_differ() {
    assert_fails(&["show", "nosuchgame"], 1, "there is no game");
    assert_fails(&["perft", "tictactoe", "deep"], 2, "deep");
    assert_fails(&["bench", "tictactoe", "--seconds", "NaN"], 2, "expected seconds");
}

#[test]
fn query_answers_and_applies() {
    let file = Scratch::new()
        .file("lamps.hrf", "dark(X) :- lamp(X) & ~on(X) lamp(b) lamp(a) lamp(c) press(X) :: on(X)");
    assert_eq!(run(&["query", &file, "dark(X)", "--state", "on(c)"]).out, "dark(a)\ndark(b)\n");
    assert_eq!(run(&["query", &file, "--do", "press(a)", "--state", "on(c)"]).out, "on(a)\non(c)\n");
    assert_fails(&["query", &file, "dark(X)", "--state", "on(Y)"], 1, "`Y` is a variable");
}

#[test]
fn past_the_budget_auto_falls_back_and_circuit_fails() {
    let tight = ["bench", "skirmish", "--seconds", "0.01", "--ground-memory", "0"];
    let ran = run(&tight);
    assert!(ran.out.contains("interpreter"));
    assert!(
        ran.err.contains("runs on the interpreter, which is slower, because grounding it takes more than")
    );
    assert_fails(&[&tight[..], &["--engine", "circuit"]].concat(), 1, "has no circuit");
}

#[test]
fn perft_does_not_wait_for_a_circuit_that_it_can_do_without() {
    let scratch = Scratch::new();
    let perft = |depth| json(&["perft", "skirmish", depth, "--data", &scratch.path("data")]);
    assert_eq!(perft("1"), json!({ "counts": [20], "engine": "interpreter" }));
    assert_eq!(perft("5")["counts"].as_array().unwrap()[..2], [20, 400]);
}

#[test]
fn verify_accepts_a_written_trace_and_finds_a_change() {
    let scratch = Scratch::new();
    let trace = scratch.path("trace.jsonl");
    json(&["match", "tictactoe", "random", "random", "--matches", "3", "--seed", "1", "--trace", &trace]);
    let text = std::fs::read_to_string(&trace).unwrap();
    for engine in ["interpreter", "circuit"] {
        let report = json(&["verify", "tictactoe", &trace, "--engine", engine]);
        assert_eq!(
            report,
            json!({ "states": text.lines().count(), "engine": engine, "wholly_compiled": engine == "circuit" })
        );
    }
    let changed = scratch.file("changed.jsonl", text.replacen("control(o)", "control(z)", 1));
    assert_fails(&["verify", "tictactoe", &changed], 1, "line 2 of the trace: match 0, step 1 differs");
    assert_fails(&["verify", "tictactoe", &changed], 1, "facts only in the trace: control(z)");
}
