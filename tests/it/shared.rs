//! Checks on other people's rulesheets and traces, which lie outside the project, in `../shared`.
//! `cargo test -- --ignored` runs them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::{Scratch, json, run};

pub fn shared(path: &str) -> String {
    format!("{}/../shared/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn rulesheets(folder: &str) -> Vec<PathBuf> {
    let paths = Path::new(&shared(folder)).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "hrf" || it == "kif")).collect();
    paths.sort();
    paths
}

/// Verifies each game that has a trace on both engines, and gives the names of those that are not wholly compiled.
fn verify_all(folder: &str, count: usize) -> Vec<String> {
    let games: Vec<_> =
        rulesheets(folder).into_iter().filter(|game| game.with_extension("trace.jsonl").exists()).collect();
    assert_eq!(games.len(), count);
    let mut interpreted = Vec::new();
    for game in games {
        let trace = game.with_extension("trace.jsonl");
        let verify = ["verify", game.to_str().unwrap(), trace.to_str().unwrap()];
        json(&[&verify[..], &["--engine", "interpreter"]].concat());
        if json(&verify)["wholly_compiled"] != true {
            interpreted.push(game.file_stem().unwrap().to_str().unwrap().to_owned());
        }
    }
    interpreted
}

#[test]
#[ignore = "needs ../shared"]
fn gamemasters_games_verify() {
    assert_eq!(verify_all("games/epilog", 65), ["badqueens", "queens"]);
}

#[test]
#[ignore = "needs ../shared"]
fn kif_games_verify() {
    assert_eq!(verify_all("games/kif", 89), [""; 0]);
}

#[test]
#[ignore = "needs ../shared"]
fn the_hard_games_verify_on_circuits() {
    assert_eq!(verify_all("games/hard", 13), [""; 0]);
}

#[test]
#[ignore = "needs ../shared"]
fn the_founding_games_verify() {
    for game in ["skirmish", "skirmish50", "leafymcfairface", "wuzifei"] {
        for engine in ["interpreter", "circuit"] {
            let trace = shared(&format!("seeds/{game}.trace.jsonl"));
            assert_eq!(json(&["verify", game, &trace, "--engine", engine])["engine"], engine);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn random_play_has_the_known_means() {
    for (game, length, goal) in [
        ("tictactoe", 7.626, 64.84),
        ("connectfour", 22.34, 55.73),
        ("breakthrough", 64.09, 50.93),
        ("leafymcfairface", 34.91, 18.47),
        ("skirmish", 34.0, 49.78),
    ] {
        let report = json(&["bench", &shared(&format!("games/epilog/{game}.hrf")), "--seconds", "0.5"]);
        let first_goal = report["mean_goals"].as_object().unwrap().values().next().unwrap();
        // Five standard errors of the widest of these, and the rounding of the known figures.
        let margin = 250.0 / report["playouts"].as_f64().unwrap().sqrt() + 0.03;
        assert!((report["mean_length"].as_f64().unwrap() - length).abs() < margin, "{game}: {report}");
        assert!((first_goal.as_f64().unwrap() - goal).abs() < margin, "{game}: {report}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn queries_answer_as_gamemaster_does() {
    let (scratch, mut wrong) = (Scratch::new(), Vec::new());
    let texts = |list: &Value| {
        list.as_array().unwrap().iter().map(|text| text.as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let cases = std::fs::read_to_string(shared("language/cases.jsonl")).unwrap();
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (file, state) =
            (scratch.file("case.hrf", case["rules"].as_str().unwrap()), texts(&case["state"]).join(" "));
        let (question, expected) = match case["query"].as_str() {
            Some(query) => (vec![query], &case["answers"]),
            None => (vec!["--do", case["move"].as_str().unwrap()], &case["next"]),
        };
        let ran = run(&[&["query", &file, "--state", &state][..], &question].concat());
        if ran.status != 0 || ran.out.lines().ne(texts(expected)) {
            wrong.push(format!("{line}\n{}{}", ran.out, ran.err));
        }
    }
    assert!(wrong.is_empty() && cases.lines().count() == 132, "{}", wrong.join("\n"));
}

/// Flags for the game that has no `sees`.
fn hiding(game: &Path) -> &'static [&'static str] {
    if game.ends_with("guess6.kif") { &["--hidden"] } else { &[] }
}

#[test]
#[ignore = "needs ../shared"]
fn the_hidden_games_verify_with_their_percepts() {
    let scratch = Scratch::new();
    let games = [rulesheets("games/hidden"), rulesheets("games/hidden/large")].concat();
    let mut interpreted = Vec::new();
    for game in games.iter().filter(|game| !game.ends_with("numberguessing.kif")) {
        let unpacked = || {
            Command::new("xz").arg("-dc").arg(game.with_extension("trace.jsonl.xz")).output().unwrap().stdout
        };
        let trace = scratch
            .file("trace", std::fs::read(game.with_extension("trace.jsonl")).unwrap_or_else(|_| unpacked()));
        let verify = [&["verify", game.to_str().unwrap(), &trace], hiding(game)].concat();
        json(&[&verify[..], &["--engine", "interpreter"]].concat());
        interpreted.extend((json(&verify)["wholly_compiled"] != true).then(|| game.file_stem().unwrap()));
    }
    assert_eq!(
        (games.len(), &interpreted[..]),
        (25, &["vacuumcleaner_random_big", "small_dominion"].map(OsStr::new)[..])
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_hidden_games_have_their_known_values() {
    for (name, role, value) in [
        ("montyhall", "candidate", 200.0 / 3.0),
        ("montyhall_20door", "candidate", 3710.0 / 39.0),
        ("guess6", "player", 66.5102),
        ("pennies", "alice", 50.0),
        ("mastermind2x3", "robot", 100.0),
        ("kuhn_poker", "first", 48.6111),
        ("leduc_poker", "first", 49.7432),
    ] {
        let game = shared(&format!("games/hidden/{name}.kif"));
        let solved = json(&[&["solve", &game, "--seconds", "600"], hiding(game.as_ref())].concat());
        assert!((solved["goals"][role].as_f64().unwrap() - value).abs() < 5e-5, "{name}: {solved}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn best_finds_every_number() {
    let rules = std::fs::read_to_string(shared("games/hidden/numberguessing.kif")).unwrap();
    let game = Scratch::new()
        .file("numbers.kif", rules.replace("(true secretnumber ?n)", "(true (secretnumber ?n))"));
    assert_eq!(
        json(&["match", &game, "--matches", "40", "--start-clock", "60"])["players"][0]["mean_goal"],
        100.0
    );
}
