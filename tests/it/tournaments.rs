//! `anygame tournament` on one machine.

use serde_json::{Value, json};

use crate::service::{Service, wait_until};
use crate::{Scratch, anygame, assert_fails, code_in_docs, json, run, test_game};

pub fn file(scratch: &Scratch, games: &[&str], players: &[&str], rest: &str) -> String {
    scratch.file("t.toml", format!("name = 'Cup'\nseed = 7\nplay_clock = 600\nstart_clock = 600\ngames = {games:?}\nplayers = {players:?}\n{rest}"))
}

pub fn play(scratch: &Scratch, file: &str, data: &str, more: &[&str]) -> Value {
    json(&[&["tournament", file, "--data", &scratch.path(data)], more].concat())
}

/// How many matches the store in this folder has.
pub fn recorded(data: &str) -> i64 {
    let store = anygame_store::Store::peek(data.as_ref()).ok().flatten();
    store.and_then(|store| Some(store.list_matches(&Default::default(), 1).ok()?.first()?.id)).unwrap_or(0)
}

fn column(report: &Value, key: &str) -> Vec<Value> {
    report["standings"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

const LADDER: [&str; 3] = ["random", "uct:playouts=10", "mcts:playouts=20000"];

#[test]
fn a_round_robin_seats_everyone_alike_in_games_of_any_size() {
    let scratch = Scratch::new();
    let file = file(
        &scratch,
        &["tictactoe", &test_game("trio.hrf"), &test_game("lock.hrf"), &test_game("wager.kif")],
        &LADDER,
        "rounds = 4",
    );
    let report = play(&scratch, &file, "data", &[]);
    assert_eq!(
        (&report["matches"], column(&report, "matches")),
        (&json!(4 * (6 + 3 + 3 + 3)), vec![json!(4 * (4 + 3 + 1 + 1)); 3])
    );
    assert_eq!(report["by_game"]["tictactoe"][0]["name"], LADDER[2]);
    let store = anygame_store::Store::peek(scratch.path("data").as_ref()).unwrap().unwrap();
    let mut sittings = std::collections::HashMap::new();
    for seat in store.list_matches(&Default::default(), 1000).unwrap().into_iter().flat_map(|row| row.seats) {
        *sittings.entry((seat.role.clone(), format!("{:?}", seat.occupant))).or_insert(0) += 1;
    }
    assert!(
        sittings.iter().all(|((role, _), &count)| count == if role.len() == 1 { 8 } else { 4 }),
        "{sittings:?}"
    );
}

#[test]
fn a_run_that_is_killed_or_extended_ends_as_one_that_is_not() {
    let scratch = Scratch::new();
    for format in ["round-robin", "swiss"] {
        let (data, players) = (
            scratch.path(format),
            ["random", "uct:playouts=20", "uct:playouts=40", "uct:playouts=80", "uct:playouts=160"],
        );
        let rounds = |count| {
            file(&scratch, &["connectfour"], &players, &format!("rounds = {count}\nformat = '{format}'"))
        };
        let killed = Service::spawn(anygame().args(["tournament", &rounds(6), "--data", &data]));
        wait_until(|| recorded(&data) > 5);
        drop(killed);
        let resumed = play(&scratch, &rounds(7), format, &["--cores", "1"]);
        let whole = play(&scratch, &rounds(7), &format!("whole-{format}"), &["--cores", "3"]);
        assert_eq!(
            (&resumed["standings"], json!(recorded(&data))),
            (&whole["standings"], whole["matches"].clone())
        );
        assert_eq!(play(&scratch, &rounds(7), format, &[])["played"], 0);
        assert_fails(&["tournament", &rounds(2), "--data", &data], 1, "begun with other rounds");
    }
}

#[test]
fn a_swiss_avoids_repeats_and_a_knockout_finds_a_winner() {
    let scratch = Scratch::new();
    let players = [
        "random",
        "uct:playouts=1",
        "uct:playouts=2",
        "uct:playouts=3",
        "uct:playouts=4",
        "mcts:playouts=50000",
    ];
    let swiss = play(&scratch, &file(&scratch, &["connectfour"], &players, "format = 'swiss'"), "swiss", &[]);
    assert!(column(&swiss, "against").iter().all(|rivals| rivals.as_object().unwrap().len() == 3));
    let knockout =
        play(&scratch, &file(&scratch, &["connectfour"], &players, "format = 'knockout'"), "knockout", &[]);
    assert_eq!(
        (&knockout["matches"], &knockout["conclusion"]),
        (&json!(10), &json!("mcts:playouts=50000 won the knockout."))
    );
}

#[test]
fn a_sequential_test_stops_only_when_one_is_stronger() {
    let scratch = Scratch::new();
    let rest = "rounds = 100\nstop_when_clear = true";
    let uneven =
        play(&scratch, &file(&scratch, &["connectfour"], &["random", "uct:playouts=200"], rest), "a", &[]);
    assert!(
        uneven["matches"] == 8
            && uneven["conclusion"].as_str().unwrap().starts_with("uct:playouts=200 is the stronger"),
        "{uneven}"
    );
    let even = play(&scratch, &file(&scratch, &["tictactoe"], &["random", "random:"], rest), "b", &[]);
    assert_eq!(
        (&even["matches"], &even["conclusion"]),
        (&json!(200), &json!("Neither player is clearly stronger."))
    );
}

#[test]
fn errors_are_counted_by_cause_and_the_csv_is_safe() {
    let scratch = Scratch::new();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let text = format!(
        "name = 'a'\ngames = ['tictactoe']\npenalty = 'forfeit'\nplayers = ['random', {{ name = '=SUM(\"A\",1)', player = 'http://{closed}' }}]"
    );
    let report = play(&scratch, &scratch.file("t.toml", text), "data", &["--csv", &scratch.path("out.csv")]);
    assert_eq!(column(&report, "errors"), [json!({}), json!({ "unreachable": 2 })]);
    assert!(
        std::fs::read_to_string(scratch.path("out.csv")).unwrap().contains("\"\",2,\"'=SUM(\"\"A\"\",1)\",")
    );
}

#[test]
fn every_mistake_in_the_file_names_its_line_before_anything_is_played() {
    let scratch = Scratch::new();
    for (text, lines) in [
        (
            "name = 'a'\ngames = [\n'tictactoe',\n'chses']\nplayers = ['random',\n'random',\n'bset']\nplay_clock = 0",
            &[8, 4, 6, 7][..],
        ),
        ("name = 'a'\ngames = []\nplayers = []\nround = 2", &[4]),
        ("name = 'a'\ngames = [“tictactoe”]", &[2]),
    ] {
        let ran =
            run(&["tournament", &scratch.file("t.toml", text), "--data", &scratch.path("data"), "--json"]);
        let report: Value = serde_json::from_str(&ran.out).unwrap();
        assert_eq!(
            report["diagnostics"]
                .as_array()
                .unwrap()
                .iter()
                .map(|each| each["line"].as_u64().unwrap())
                .collect::<Vec<_>>(),
            lines,
            "{}",
            ran.err
        );
        assert_eq!(ran.err.contains("U+201C"), text.contains('“'));
    }
    assert!(!std::path::Path::new(&scratch.path("data")).exists());
}

#[test]
fn the_file_in_the_docs_runs_however_it_is_saved() {
    let scratch = Scratch::new();
    let text = format!("\u{feff}```toml\n{}```", code_in_docs("tournaments.md", "toml"))
        .replace('\n', "\r\n")
        .replace(" = ", "\u{a0}= ");
    let report = play(
        &scratch,
        &scratch.file("cup.txt", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        "data",
        &[],
    );
    assert_eq!(column(&report, "name").last().unwrap(), "random");
}

/// A stored tournament is resumed by drawing its schedule again, so these must stay as the first release drew them.
#[test]
fn a_seed_draws_the_pairings_that_it_always_has() {
    let scratch = Scratch::new();
    let players =
        ["a", "b", "c", "d", "e"].map(|name| format!("{{ name = '{name}', player = 'random' }}")).join(",");
    for (format, pairings) in [
        ("round-robin", "ca ae eb bd dc ce ab ed bc da cb ad ec ba de cd ac ea be db eba bac acd cde deb"),
        (
            "swiss",
            "ca ac eb be cae aec eca ebd bde deb dc cd ea ae dec ecd cde cab abc bca de ed cb bc dce ced edc eba bae aeb",
        ),
        ("knockout", "de ed ded ede ad da ada dad bc cb bcb cbc ac ca aca cac"),
    ] {
        let games = ["tictactoe", &test_game("trio.hrf")];
        let text =
            format!("name = 'a'\nseed = 7\nformat = '{format}'\ngames = {games:?}\nplayers = [{players}]");
        let file = scratch.file("t.toml", text);
        // Its plan is stored without the fields that the first release lacked, and then resumed.
        let draft = format!("draft-{format}");
        play(&scratch, &file, &draft, &[]);
        let open = |folder: &str| anygame_store::Store::open(scratch.path(folder).as_ref()).unwrap();
        let mut plan = open(&draft).tournament::<serde_json::Map<_, _>>(1).unwrap().unwrap().plan;
        plan.retain(|key, _| key != "looks_ahead" && key != "dice");
        let store = open(format);
        store.add_tournament("a", 0, &plan, Default::default()).unwrap();
        play(&scratch, &file, format, &[]);
        let mut rows = store.list_matches(&Default::default(), 100).unwrap();
        rows.sort_by_key(|row| row.slot.unwrap().slot);
        let name = |seat: &anygame_store::Seat| json!(seat.occupant)["name"].as_str().unwrap().to_owned();
        let found: Vec<String> = rows.iter().map(|row| row.seats.iter().map(name).collect()).collect();
        assert_eq!(found.join(" "), pairings);
    }
}

#[test]
fn failed_starts_are_counted_and_a_rating_that_rests_on_substituted_moves_is_flagged() {
    let scratch = Scratch::new();
    let closed =
        format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let file = file(&scratch, &["tictactoe"], &["mcts:playouts=50000", &closed], "rounds = 3");
    let report = play(&scratch, &file, "data", &["--csv", &scratch.path("out.csv")]);
    assert_eq!(column(&report, "start_errors"), [json!({}), json!({ "unreachable": 6 })]);
    assert_eq!(column(&report, "substituted_matches"), [0, 6]);
    assert!(std::fs::read_to_string(scratch.path("out.csv")).unwrap().ends_with(",6,6,0\r\n"));
    assert!(
        run(&["tournament", &file, "--data", &scratch.path("data")]).out.contains("in 6 of its 6 matches")
    );
}

#[test]
fn repeated_matches_are_counted_and_are_no_evidence() {
    let scratch = Scratch::new();
    // Whoever sees the better of two moves wins, so there are few ways for a match to go.
    let game = scratch.file("pick.hrf", "role(p) init(control(p)) legal(go(1)) legal(go(2)) go(X) :: did(X) terminal :- did(_) goal(p,100) :- did(1)");
    let report = play(
        &scratch,
        &file(&scratch, &[&game], &["uct:playouts=20", "random"], "rounds = 50\nstop_when_clear = true"),
        "data",
        &[],
    );
    assert_eq!([&report["matches"], &report["distinct_matches"]], [100, 3]);
    assert_eq!(report["conclusion"], "Neither player is clearly stronger.");
    assert!(column(&report, "margin").iter().all(|margin| margin.as_f64().unwrap() > 100.0), "{report}");
}

#[test]
fn both_orders_of_a_pair_get_the_same_opening_and_each_round_another() {
    let scratch = Scratch::new();
    play(
        &scratch,
        &file(&scratch, &["connectfour"], &["random", "random:"], "rounds = 2\nopenings = 6"),
        "data",
        &[],
    );
    let store = anygame_store::Store::peek(scratch.path("data").as_ref()).unwrap().unwrap();
    let mut matches: Vec<_> = (1..=4).map(|id| store.load_match(id).unwrap().unwrap()).collect();
    matches.sort_by_key(|stored| stored.row.slot.unwrap().slot);
    let openings: Vec<_> = matches.iter().map(|stored| &stored.transcript.moves[..6]).collect();
    assert!(openings[0] == openings[1] && openings[2] == openings[3] && openings[1] != openings[2]);
}

#[test]
fn openings_are_refused_where_they_would_repeat_a_secret_deal() {
    let scratch = Scratch::new();
    let file = file(&scratch, &[&test_game("kuhn.hrf")], &["random", "best"], "openings = 2");
    assert_fails(&["tournament", &file, "--data", &scratch.path("data")], 1, "the same deal");
}
