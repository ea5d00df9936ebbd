//! `format = "gauntlet"`, with no server.

use std::collections::{BTreeMap, BTreeSet};

use anygame_store::{Filter, Scope, Store};
use serde_json::{Value, json};

use super::{FLOOD, PICK, cells, picker, script};
use crate::outside::library;
use crate::tournaments::play;
use crate::{Scratch, assert_fails, code_in_docs, run, test_game};

fn file(scratch: &Scratch, rest: &str) -> String {
    scratch.file(
        "t.toml",
        format!("name = 'Week 1'\nformat = 'gauntlet'\nstart_clock = 600\nplay_clock = 600\n{rest}"),
    )
}

fn named(players: &[(&str, &str)]) -> String {
    let entries: Vec<_> =
        players.iter().map(|(name, player)| format!("{{ name = '{name}', player = '{player}' }}")).collect();
    format!("players = [{}]\n", entries.join(", "))
}

fn grade_of<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["grades"].as_array().unwrap().iter().find(|grade| grade["name"] == name).unwrap()
}

#[test]
fn only_the_matches_of_new_and_changed_players_are_played() {
    let scratch = Scratch::new();
    let games = ["tictactoe", &test_game("trio.hrf"), &test_game("lock.hrf")];
    let run_with = |rounds: usize, players: &[(&str, &str)], data: &str| {
        let rest = format!(
            "games = {games:?}\nopponents = ['random', 'uct:playouts=20']\nseed = 3\nrounds = {rounds}\n{}",
            named(players)
        );
        play(&scratch, &file(&scratch, &rest), data, &[])
    };
    // In a round: two opponents from two seats and from three, and one match alone.
    let each = 2 * (2 + 3) + 1;
    let counts = |report: &Value| ["new_matches", "matches"].map(|key| report[key].as_u64().unwrap() / each);
    let first = run_with(2, &[("ann", "uct:playouts=5"), ("bob", "random")], "data");
    assert_eq!(counts(&first), [4, 4]);
    let players = [("cy", "uct:playouts=9"), ("bob", "uct:playouts=200"), ("ann", "uct:playouts=5")];
    let second = run_with(2, &players, "data");
    assert_eq!((counts(&second), grade_of(&second, "ann")), ([4, 6], grade_of(&first, "ann")));
    assert_eq!(counts(&run_with(2, &players[..1], "data")), [0, 6]);
    let longer = run_with(3, &players, "data");
    let at_once = run_with(3, &players, "other");
    assert_eq!(
        (counts(&longer), &longer["grades"], &longer["standings"]),
        ([3, 9], &at_once["grades"], &at_once["standings"])
    );

    let other = file(
        &scratch,
        &format!("games = {games:?}\nopponents = ['random']\nrounds = 3\n{}", named(&players)),
    );
    assert_fails(&["tournament", &other, "--data", &scratch.path("data")], 1, "other opponents");
}

#[test]
fn all_get_the_same_seeds_and_openings_unless_a_game_has_chance_or_hides_something() {
    let scratch = Scratch::new();
    let players = named(&[("ann", "random"), ("bob", "random")]);
    let rest = format!(
        "games = ['connectfour', 'pig', 'kuhn']\nopponents = ['random']\nrounds = 2\nopenings = 6\n{players}"
    );
    play(&scratch, &file(&scratch, &rest), "data", &[]);
    let store = Store::peek(scratch.path("data").as_ref()).unwrap().unwrap();
    let mut seeds = BTreeMap::<_, BTreeSet<_>>::new();
    let mut openings = BTreeSet::new();
    for row in store.list_matches(&Filter { scope: Scope::Tournament(1), ..Filter::default() }, 100).unwrap()
    {
        let moves = store.load_match(row.id).unwrap().unwrap().transcript.moves;
        openings.extend(
            (row.game == "connectfour")
                .then(|| moves[..6].iter().map(|note| &*note.action).collect::<String>()),
        );
        seeds.entry(row.game).or_default().insert(row.seed);
    }
    assert_eq!(
        (["connectfour", "pig", "kuhn"].map(|game| seeds[game].len()), openings.len()),
        ([4, 8, 8], 2)
    );

    // Nor does a changed player meet the deals that its earlier version has seen.
    play(
        &scratch,
        &file(&scratch, &rest.replacen("player = 'random'", "player = 'best:playouts=1'", 1)),
        "data",
        &[],
    );
    let newest =
        store.list_matches(&Filter { scope: Scope::Tournament(1), ..Filter::default() }, 12).unwrap();
    assert!(newest.iter().all(|row| seeds[&row.game].contains(&row.seed) == (row.game == "connectfour")));
}

#[test]
fn mistakes_in_a_gauntlet_are_located() {
    let scratch = Scratch::new();
    for (rest, reason) in [
        ("games = ['tictactoe']\nplayers = ['random']", "give from 1 to 50 opponents"),
        ("games = ['tictactoe']\nopponents = ['random']", "give from 1 to 500 players"),
        (
            "games = [{ game = 'tictactoe', threshold = 101 }]\nplayers = ['uct']\nopponents = ['random']",
            "t.toml:5:9",
        ),
        ("games = [{ game = 'tictactoe', clock = 1 }]", "a game is a string, or"),
        ("games = ['tictactoe']\nopponents = ['random']\nplayer_folder = 'nowhere'", "cannot read"),
    ] {
        assert_fails(&["tournament", &file(&scratch, rest), "--data", &scratch.path("data")], 1, reason);
    }
}

#[test]
#[ignore = "needs Node and bubblewrap"]
fn a_folder_is_graded_in_a_sandbox_and_exported_safely() {
    let scratch = Scratch::new();
    scratch.file("pick.hrf", PICK);
    scratch.file("two.js", picker(2));
    scratch.file("in/=ann.js", picker(3));
    scratch.file("in/eve.js", script(FLOOD));
    scratch.file("in/bob/player.js", picker(2));
    scratch.file("in/cy.js", "function (");
    scratch.file("in/dee.html", "<script src='missing.js'></script>");
    scratch.file("in/notes.txt", "");
    let rest = "games = [{ game = 'pick.hrf', threshold = 60 }]\nopponents = ['js:two.js']\nplayer_folder = 'in'\npenalty = 'forfeit'";
    let exports = [
        "--grades",
        &scratch.path("grades.csv"),
        "--match-grades",
        &scratch.path("matches.csv"),
        "--url",
        "https://games.example/",
    ];
    let command = [
        "tournament",
        &file(&scratch, rest),
        "--data",
        &scratch.path("data"),
        "--js-library",
        &library(&scratch),
    ];
    let ran = run(&[&command[..], &exports].concat());
    assert!(
        ran.status == 0
            && ran.err.matches("it is left out").count() == 2
            && ran.out.contains("passed at 60%"),
        "{}",
        ran.err
    );
    let read = |name: &str| std::fs::read_to_string(scratch.path(name)).unwrap();
    let grades = read("grades.csv");
    let figures: Vec<_> = cells(&grades).iter().map(|row| row[..3].join(" ")).collect();
    assert_eq!(figures, ["player grade score", "'=ann 100 100", "bob 0 50", "cy 0 0", "eve 0 0"]);
    assert!(
        cells(&read("matches.csv"))[1..]
            .iter()
            .all(|row| row[8].starts_with("https://games.example/matches/"))
    );

    scratch.file("in/cy.js", picker(3));
    let report = crate::json(&command);
    assert_eq!((&report["new_matches"], &grade_of(&report, "cy")["grade"]), (&json!(2), &json!(100.0)));

    scratch.file("in/cy.js", "");
    let report = crate::json(&command);
    assert_eq!(["bob", "cy"].map(|name| &grade_of(&report, name)["outdated"]), [false, true]);
}

#[cfg(unix)]
#[test]
#[ignore = "needs Node"]
fn without_a_sandbox_a_folder_is_refused_unless_the_file_waives_it() {
    let scratch = Scratch::new();
    scratch.file("pick.hrf", PICK);
    scratch.file("in/ann.js", picker(3));
    // A `PATH` that has Node, but not bubblewrap.
    let node = std::process::Command::new("node").args(["-p", "process.execPath"]).output().unwrap().stdout;
    std::fs::create_dir(scratch.path("bin")).unwrap();
    std::os::unix::fs::symlink(String::from_utf8(node).unwrap().trim(), scratch.path("bin/node")).unwrap();
    let run_with = |wish: &str| {
        let rest = format!("games = ['pick.hrf']\nopponents = ['random']\nplayer_folder = 'in'\n{wish}");
        let args = [
            "tournament",
            &file(&scratch, &rest),
            "--data",
            &scratch.path("data"),
            "--js-library",
            &library(&scratch),
        ];
        let output = crate::anygame().args(args).env("PATH", scratch.path("bin")).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let (has_run, error) = run_with("");
    assert!(!has_run && error.contains("t.toml:7:") && error.contains("`sandbox = false` would"), "{error}");
    assert!(Store::peek(scratch.path("data").as_ref()).unwrap().is_none());
    let (has_run, error) = run_with("sandbox = false");
    assert!(has_run, "{error}");
}

#[test]
#[ignore = "needs Node and bubblewrap"]
fn the_file_in_the_docs_runs() {
    let scratch = Scratch::new();
    scratch.file("hand-ins/ann.js", picker(1));
    std::fs::rename(library(&scratch), scratch.path("vendor")).unwrap();
    let report =
        play(&scratch, &scratch.file("week1.toml", code_in_docs("teaching.md", "toml")), "data", &[]);
    assert_eq!((&report["new_matches"], report["tests"].as_array().unwrap().len()), (&json!(16), 4));
}
