//! `anygame train`, and the models that players, tournaments and the server use.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::server::serve;
use crate::service::wait_until;
use crate::{Ran, Scratch, anygame, assert_fails, json, tournaments};

const TICTACTOE: &str = include_str!("../../games/tictactoe/rules.hrf");

/// Gives the model's name and its file.
fn train(scratch: &Scratch, game: &str, more: &[&str]) -> (String, String) {
    let data = scratch.path("data");
    let report = json(&[&["train", game, "--seconds", "3", "--cores", "1", "--data", &data], more].concat());
    (report["model"].as_str().unwrap().to_owned(), report["path"].as_str().unwrap().to_owned())
}

fn series(scratch: &Scratch, game: &str, player: &str) -> Value {
    let options = ["--seed", "1", "--matches", "6", "--start-clock", "600", "--play-clock", "600"];
    json(
        &[&["match", game, player, "uct:playouts=30", "--data", &scratch.path("data")], &options[..]]
            .concat(),
    )
}

#[test]
fn a_model_is_found_by_its_rules_and_a_run_that_names_it_can_be_repeated() {
    let scratch = Scratch::new();
    let (name, path) = train(&scratch, "tictactoe", &[]);
    let model_of = |game: &str, player: &str| series(&scratch, game, player)["players"][0]["model"].clone();
    let reworded = scratch.file("reworded.hrf", format!("% Mine.\n{}", TICTACTOE.replace("Role", "Who")));
    let changed = scratch.file("changed.hrf", TICTACTOE.replace("init(control(x))", "init(control(o))"));
    assert_eq!(model_of(&reworded, "best:playouts=20"), name);
    assert_eq!(model_of("tictactoe", &format!("mcts:playouts=20,model={path}")), name);
    for (game, player) in [
        (&*changed, "best:playouts=20"),
        ("tictactoe", "best:playouts=20,model=none"),
        ("tictactoe", "best:level=easy"),
        ("tictactoe", "mcts:playouts=20"),
    ] {
        assert_eq!(model_of(game, player), Value::Null, "{player} in {game}");
    }

    let named = format!("best:playouts=20,model={name}");
    let before = series(&scratch, "tictactoe", &named);
    let (newer, _) = train(&scratch, "tictactoe", &["--fresh"]);
    assert_ne!(newer, name);
    assert_eq!(model_of("tictactoe", "best:playouts=20"), newer);
    assert_eq!(series(&scratch, "tictactoe", &named), before);
}

#[test]
fn a_damaged_or_mismatched_model_is_refused_with_the_reason() {
    let scratch = Scratch::new();
    let data = scratch.path("data");
    let (_, path) = train(&scratch, "tictactoe", &[]);
    let whole = fs::read(&path).unwrap();
    let with_byte = |place: usize, byte: u8| [&whole[..place], &[byte], &whole[place + 1..]].concat();
    let refuses = |game: &str, model: &str, reason: &str| {
        assert_fails(&["match", game, &format!("best:model={model}"), "random", "--data", &data], 1, reason);
    };
    refuses("connectfour", &path, "it was trained on other rules");
    refuses("tictactoe", &scratch.file("text", TICTACTOE), "it is not a model's file");
    refuses("tictactoe", &scratch.file("short", &whole[..whole.len() - 1]), "damaged or cut short");
    refuses("tictactoe", &scratch.file("flipped", with_byte(200, !whole[200])), "damaged or cut short");
    refuses("tictactoe", &scratch.file("newer", with_byte(14, 2)), "it has format 2");
    refuses("tictactoe", &data, "it is not a file");
    refuses("tictactoe", "0123456789abcdef", "there is no model 0123456789abcdef here");
    assert_fails(&["match", "tictactoe", &format!("uct:model={path}"), "random"], 2, "cannot have a model");
    assert_fails(&["train", "kuhn", "--data", &data], 1, "hides information");

    fs::write(&path, &whole[..100]).unwrap();
    assert_fails(&["match", "tictactoe", "best", "random", "--data", &data], 1, "damaged");
    assert_fails(&["train", "tictactoe", "--data", &data], 1, "--fresh begins a new one");
    assert_eq!(train(&scratch, "tictactoe", &["--fresh"]).1, path);
}

#[test]
fn a_killed_run_leaves_a_model_from_which_the_next_goes_on() {
    let scratch = Scratch::new();
    let data = scratch.path("data");
    let args = ["train", "connectfour", "--cores", "1", "--data", &data, "--seconds"];
    let mut first =
        anygame().args(args).args(["600", "--fresh"]).stderr(std::process::Stdio::null()).spawn().unwrap();
    let models = || fs::read_dir(Path::new(&data).join("models")).into_iter().flatten().flatten();
    wait_until(|| models().any(|file| file.path().extension().is_some_and(|end| end == "model")));
    assert_fails(&[&args[..], &["1"]].concat(), 1, "being trained already");
    first.kill().unwrap();
    first.wait().unwrap();

    let second = crate::run(&[&args[..], &["1", "--json"]].concat());
    assert!(second.err.contains("from the model"), "{}", second.err);
    let report: Value = serde_json::from_str(&second.out).unwrap();
    assert!(report["checkpoints"][0]["seconds"].as_f64().unwrap() > 3.0, "{report}");
    assert!(Path::new(report["path"].as_str().unwrap()).is_file());
}

#[test]
fn a_tournament_keeps_the_models_that_it_began_with() {
    let scratch = Scratch::new();
    let data = scratch.path("data");
    let run = |rounds: usize| {
        let players = ["best:playouts=20", "random"];
        let file = tournaments::file(
            &scratch,
            &["tictactoe", "connectfour"],
            &players,
            &format!("rounds = {rounds}"),
        );
        crate::run(&["tournament", &file, "--data", &data])
    };
    let first = run(1);
    assert!(first.err.contains("plays connectfour with the model") && !first.err.contains("plays tictactoe"));
    train(&scratch, "tictactoe", &[]);
    let (newer, _) = train(&scratch, "connectfour", &["--fresh"]);
    let second = run(2);
    let models = |ran: &Ran| ran.err.lines().filter(|line| line.contains("model")).collect::<String>();
    assert_eq!((second.status, models(&second)), (0, models(&first)));
    assert!(!second.err.contains(&newer));
}

#[test]
fn the_server_trains_one_game_at_a_time_and_takes_no_models_file() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    let status = || server.api("GET /api/games/tictactoe/training", &Value::Null);
    let start = |game: &str, body: Value| {
        server.request(&format!("POST /api/games/{game}/training"), "", &body.to_string()).0
    };
    assert_eq!(status(), json!({ "model": null, "checkpoints": [], "seconds_left": null, "failure": null }));
    assert_eq!(server.api("GET /api/games/skirmish/training", &Value::Null)["model"]["shipped"], true);
    let long = || json!({ "seconds": 600 });
    assert_eq!([start("kuhn", long()), start("tictactoe", json!({ "seconds": -1 }))], [422, 422]);
    assert_eq!(
        [start("tictactoe", long()), start("tictactoe", long()), start("pig", long())],
        [200, 200, 409]
    );
    wait_until(|| status()["model"]["shipped"] == false);
    server.api("DELETE /api/games/tictactoe/training", &Value::Null);
    wait_until(|| status()["seconds_left"].is_null());
    assert_eq!(status()["checkpoints"][0]["kept"], true);

    let register =
        |player: &str| server.request("PUT /api/players/own", "", &json!({ "player": player }).to_string());
    assert!(register("best:model=../secret").1.contains("only from the command line"));
    assert_eq!(register(&format!("best:model={}", status()["model"]["name"].as_str().unwrap())).0, 200);
}

#[test]
fn each_shipped_model_fits_its_games_rules() {
    let mut bytes = 0;
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/models")).unwrap().flatten() {
        let name = file.file_name().into_string().unwrap();
        let game = name.split('.').next().unwrap();
        let players = ["best:playouts=1", "random"];
        let report =
            json(&[&["match", game, "--start-clock", "600", "--play-clock", "600"], &players[..]].concat());
        assert!(report["players"][0]["model"].is_string(), "{name} is out of date; see docs/training.md");
        assert_eq!(report["errors"], json!([]));
        bytes += file.metadata().unwrap().len();
    }
    assert!((1..=5_000_000).contains(&bytes), "{bytes}");
}
