//! What the built-in players, the solver and the analyst make of each kind of game.

use serde_json::{Value, json};

use crate::{Scratch, json, test_game};

fn play(game: &str, players: &[&str], matches: &str) -> Value {
    let options = [
        "--matches",
        matches,
        "--rotate",
        "--seed",
        "1",
        "--play-clock",
        "600",
        "--start-clock",
        "600",
        "--engine",
        "circuit",
    ];
    json(&[&["match", game], players, &options].concat())["players"].clone()
}

#[test]
fn the_solver_proves_each_kind_of_game() {
    for (game, goals) in [
        ("tictactoe".to_owned(), json!({ "x": 50, "o": 50 })),
        (test_game("pawns.kif"), json!({ "white": 0, "black": 100 })),
        (test_game("roshambo.kif"), json!({ "left": 50, "right": 50 })),
        (test_game("wager.kif"), json!({ "gambler": 50, "random": 0 })),
        (test_game("lock.hrf"), json!({ "thief": 100 })),
    ] {
        let solution = json(&["solve", &game, "--seconds", "600"]);
        assert_eq!((&solution["solved"], &solution["goals"]), (&json!(true), &goals), "{game}");
        let line: Vec<_> =
            solution["line"].as_array().unwrap().iter().map(|step| step.as_str().unwrap()).collect();
        assert_eq!(json(&["show", &game, "--moves", &line.join(" ")])["terminal"], true);
    }
    assert_eq!(json(&["solve", "skirmish", "--seconds", "0.05"])["solved"], false);
}

#[test]
fn alpha_beta_proves_a_win_that_is_too_deep_for_a_glance() {
    let solution =
        json(&["solve", "connectfour", "--moves", "drop(4) drop(4) drop(3) drop(3)", "--seconds", "600"]);
    assert_eq!(solution["goals"], json!({ "red": 100, "yellow": 0 }));
}

#[test]
fn the_analysis_proves_a_winning_move() {
    let analysis = json(&[
        "analyse",
        "tictactoe",
        "--moves",
        "mark(1,1) mark(2,1) mark(1,2) mark(2,2)",
        "--seconds",
        "600",
    ]);
    assert_eq!(
        (&analysis["proved"], &analysis["moves"][0]["move"], &analysis["line"]),
        (&json!(true), &json!("mark(1,3)"), &json!(["mark(1,3)"]))
    );
}

#[test]
fn the_searches_never_lose_at_tictactoe_on_any_engine_or_with_little_memory() {
    for player in [
        "mcts:playouts=300000",
        "mcts:playouts=300000,memory=1,threads=2",
        "mcts:playouts=5000,engine=interpreter",
        "alphabeta:playouts=100000",
    ] {
        assert_eq!(play("tictactoe", &[player, "uct:playouts=100"], "6")[0]["losses"], 0, "{player}");
    }
}

#[test]
fn a_puzzle_that_playouts_cannot_find_is_solved() {
    assert_eq!(play(&test_game("lock.hrf"), &["best:playouts=100000"], "1")[0]["mean_goal"], 100.0);
}

#[test]
fn chance_is_averaged_and_simultaneous_moves_are_mixed() {
    let scratch = Scratch::new();
    let moves = |game: &str, players: &[&str]| {
        let trace = scratch.path("trace");
        json(
            &[
                &[
                    "match",
                    &test_game(game),
                    "--matches",
                    "30",
                    "--seed",
                    "1",
                    "--play-clock",
                    "600",
                    "--engine",
                    "circuit",
                    "--trace",
                    &trace,
                ],
                players,
            ]
            .concat(),
        );
        std::fs::read_to_string(trace).unwrap()
    };
    assert_eq!(moves("wager.kif", &["best:playouts=20000"]).matches(r#""gambler":"bet""#).count(), 30);
    let hands = moves("roshambo.kif", &["best:playouts=2000", "random"]);
    assert!(
        ["rock", "paper", "scissors"]
            .iter()
            .all(|sign| hands.matches(&format!(r#""left":"{sign}""#)).count() >= 4)
    );
}

#[test]
fn each_of_three_roles_plays_for_itself() {
    let analysis =
        json(&["analyse", &test_game("trio.hrf"), "--moves", "take(2) take(2) take(1)", "--seconds", "600"]);
    assert_eq!(
        (&analysis["moves"][0]["move"], &analysis["goals"]["ann"]),
        (&json!("take(2)"), &json!(100.0))
    );
}

#[test]
fn a_higher_level_beats_a_lower() {
    let players = play("connectfour", &["best:level=hard", "best:level=beginner"], "8");
    assert_eq!(players[0]["wins"], 8);
}

#[test]
fn a_proved_move_does_not_hide_a_better_one() {
    let scratch = Scratch::new();
    let rules = std::fs::read_to_string(test_game("lock.hrf")).unwrap()
        + "legal(leave) :- place(1)\nleave :: left\nterminal :- left";
    let game = scratch.file("game.hrf", format!("goal(thief,60) :- left\n{rules}"));
    let analysis = json(&["analyse", &game, "--seconds", "60"]);
    assert_eq!(
        (&analysis["moves"][0]["move"], &analysis["goals"]["thief"]),
        (&json!("dial(3)"), &json!(100.0))
    );
}

#[test]
fn the_referee_and_every_search_honour_a_repetition_rule() {
    let (scratch, game) = (Scratch::new(), test_game("perpetual.hrf"));
    assert_eq!(json(&["solve", &game])["goals"]["weak"], 50);
    for player in ["best", "mcts", "alphabeta", "uct"].map(|name| format!("{name}:playouts=5000")) {
        let trace = scratch.path("trace.jsonl");
        let report = json(&["match", &game, &player, "random", "--trace", &trace, "--play-clock", "600"]);
        assert_eq!(report["players"][0]["mean_goal"], 50.0, "{player}");
        assert_eq!(json(&["verify", &game, &trace])["states"], 5);
    }
    assert_eq!(json(&["check", &game])["diagnostics"], json!([]));
}
