//! `anygame serve`: what it stores, and what it refuses.

use std::process::Command;

use serde_json::{Value, json};

use crate::service::{Service, wait_until};
use crate::{ROSHAMBO, Scratch, assert_fails, json};

pub fn serve(scratch: &Scratch, more: &[&str]) -> Service {
    Service::of(&[&["serve", "--port", "0", "--data", &scratch.path("data")], more].concat())
}

fn start(server: &Service, game: &str, roles: [&str; 2]) -> Value {
    server.api(
        "POST /api/matches",
        &json!({ "game": game, "seats": { roles[0]: { "kind": "person" }, roles[1]: { "kind": "friend" } } }),
    )
}

/// Tries the first legal move, and gives the status and the reply.
fn play(server: &Service, created: &Value) -> (u16, String) {
    let view = server.api(&format!("GET /api/matches/{}", created["match"]["id"]), &Value::Null);
    let role = view["waiting"][0].as_str().unwrap();
    let body = json!({ "key": created["keys"][role], "step": view["step"], "move": view["legal"][role][0] });
    server.request(&format!("POST /api/matches/{}/moves", view["id"]), "", &body.to_string())
}

#[test]
fn fifty_matches_outlive_a_kill_with_every_acknowledged_move() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    let matches: Vec<_> = (0..50).map(|_| start(&server, "connectfour", ["red", "yellow"])).collect();
    let last_reply = |(number, created)| {
        (0..=number % 6).map(|_| play(&server, created).1).reduce(|_, later| later).unwrap()
    };
    let acknowledged: Vec<Value> = matches
        .iter()
        .enumerate()
        .map(last_reply)
        .map(|reply| serde_json::from_str(&reply).unwrap())
        .collect();
    drop(server);

    let server = serve(&scratch, &[]);
    for (created, before) in matches.iter().zip(acknowledged) {
        let after = server.api(&format!("GET /api/matches/{}", before["id"]), &Value::Null);
        assert_eq!((&after["history"], &after["state"]), (&before["history"], &before["state"]));
        assert_eq!(play(&server, created).0, 200);
    }
}

#[test]
fn a_hidden_move_and_the_rules_of_a_match_outlive_a_restart_and_a_new_version() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    server.api("PUT /api/games/hands", &json!({ "rulesheet": ROSHAMBO }));
    let created = start(&server, "hands", ["left", "right"]);
    play(&server, &created);
    let saved = server.api("PUT /api/games/hands", &json!({ "rulesheet": ROSHAMBO.replace("50", "49") }));
    assert_eq!(saved["versions"][0]["number"], 2);
    drop(server);

    let ended: Value = serde_json::from_str(&play(&serve(&scratch, &[]), &created).1).unwrap();
    assert_eq!(
        (&ended["history"], &ended["goals"]["left"]),
        (&json!([{ "left": "paper", "right": "paper" }]), &json!(50))
    );
    assert_eq!(
        json(&["show", "hands", "--moves", "[rock,rock]", "--data", &scratch.path("data")])["goals"]["left"],
        49
    );
}

#[cfg(unix)]
#[test]
fn a_full_disk_gives_an_error_and_no_damage() {
    let scratch = Scratch::new();
    // A limit on the size of files refuses writes as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 800; exec \"$0\" serve --port 0 --data \"$1\"";
    let server = Service::start(Command::new("sh").args([
        "-c",
        script,
        env!("CARGO_BIN_EXE_anygame"),
        &scratch.path("data"),
    ]));
    let matches: Vec<_> = (0..6).map(|_| start(&server, "skirmish", ["white", "black"])).collect();
    // A reader keeps the log from being emptied, so it fills however slowly the moves come.
    let reader = rusqlite::Connection::open(scratch.path("data/anygame.sqlite")).unwrap();
    reader.execute_batch("BEGIN; CREATE TEMP TABLE seen AS SELECT id FROM matches").unwrap();
    let mut replies = matches.iter().cycle().map(|created| play(&server, created));
    let (stored, (status, reply)) = replies.by_ref().enumerate().find(|(_, reply)| reply.0 != 200).unwrap();
    assert!(status == 507 && reply.contains("Is the disk full?"), "{status} {reply}");
    let steps = |server: &Service| {
        (1..=6)
            .map(|id| server.api(&format!("GET /api/matches/{id}"), &Value::Null)["step"].as_u64().unwrap())
            .sum::<u64>()
    };
    assert_eq!(steps(&server), stored as u64);
    drop((server, reader));

    let server = serve(&scratch, &[]);
    assert_eq!(steps(&server), stored as u64);
    assert!(matches.iter().all(|created| play(&server, created).0 == 200));
}

#[test]
fn a_store_from_a_newer_release_is_refused_untouched() {
    let scratch = Scratch::new();
    let file =
        scratch.file("t.toml", "name = 'a'\ngames = ['tictactoe']\nplayers = ['random', 'uct:playouts=1']");
    json(&["tournament", &file, "--data", &scratch.path("data")]);
    let path = scratch.path("data/anygame.sqlite");
    let mut bytes = std::fs::read(&path).unwrap();
    // The last byte of SQLite's user_version.
    bytes[63] += 1;
    std::fs::write(&path, &bytes).unwrap();
    assert_fails(&["tournament", &file, "--data", &scratch.path("data")], 1, "from a newer release");
    assert!(std::fs::read(&path).unwrap() == bytes);
}

#[test]
fn only_a_seats_key_moves_for_it_and_a_refusal_changes_nothing() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    let keys = &start(&server, "tictactoe", ["x", "o"])["keys"];
    for (key, step, action, status, reason) in [
        (&json!("0".repeat(32)), 0, "mark(1,1)", 403, "not the key"),
        (&keys["o"], 0, "mark(1,1)", 422, "not o's turn"),
        (&keys["x"], 0, "mark(9,9)", 422, "not legal"),
        (&keys["x"], 0, "mark(X,Y)", 422, "is a variable"),
        (&keys["x"], 1, "mark(1,1)", 409, "at step 0"),
    ] {
        let reply = server.request(
            "POST /api/matches/1/moves",
            "",
            &json!({ "key": key, "step": step, "move": action }).to_string(),
        );
        assert!(reply.0 == status && reply.1.contains(reason), "{reply:?}");
    }
    for path in ["/api/matches/1", "/api/matches"] {
        assert!(!server.request(&format!("GET {path}"), "", "").1.contains(keys["x"].as_str().unwrap()));
    }
    assert_eq!(server.api("GET /api/matches/1", &Value::Null)["step"], 0);
    assert_eq!(server.request("GET /api/matches/1/steps/0/analysis", "", "").0, 403);
    assert_fails(&["serve", "--port", "0", "--data", &scratch.path("data")], 1, "another `anygame serve`");
}

#[test]
fn other_sites_and_large_or_garbled_bodies_are_refused() {
    let scratch = Scratch::new();
    scratch.file("secret.svg", "secret");
    let server = serve(&scratch, &[]);
    assert_eq!(server.request("GET /api/games", "Host: evil.example\r\n", "").0, 403);
    for origin in ["http://evil.example", "null"] {
        assert_eq!(server.request("POST /api/matches", &format!("Origin: {origin}\r\n"), "{}").0, 403);
    }
    assert_eq!(server.request("POST /api/matches", "", &" ".repeat(66_000)).0, 413);
    assert_eq!(server.request("POST /api/matches", "", "{").0, 400);
    assert_eq!(server.request("GET /api/games/..%2F..", "", "").0, 404);
    assert!(!server.request("GET /library/..%2F../secret.svg", "", "").1.starts_with("secret"));
    let endless = json!({ "name": "a", "texts": { "rulesheet": "role(p) init(a) :- n(0) n(X) :- n(s(X))" } });
    assert!(server.api("POST /api/drafts", &endless)["game"]["fault"].is_string());
    for player in ["js:player.js", "python:player.py"] {
        let plan = json!({ "name": "a", "games": ["tictactoe"], "players": [player, "random"] });
        let (_, refusal) = server.request("POST /api/tournaments", "", &plan.to_string());
        assert!(refusal.contains("only from the command line"));
    }
}

#[test]
fn a_server_that_others_can_reach_wants_its_token_and_limits_the_rate() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &["--allow-host", "games.example", "--token", "sesame", "--rate", "3"]);
    for route in ["PUT /api/games/mine", "PUT /api/players/a", "POST /api/tournaments"] {
        assert_eq!(
            server.request(route, "Host: games.example\r\nAuthorization: Bearer guess\r\n", "{}").0,
            401
        );
    }
    assert_eq!(
        server.request("PUT /api/players/a", "Authorization: Bearer sesame\r\n", r#"{"player":"random"}"#).0,
        200
    );
    assert!((0..2000).any(|_| server.request("GET /api/template", "", "").0 == 429));
}

#[test]
fn every_reference_in_the_openapi_document_resolves() {
    let scratch = Scratch::new();
    let document = serve(&scratch, &[]).api("GET /api/openapi.json", &Value::Null);
    assert!(
        document["paths"]["/api/matches/{id}/moves"]["post"]["requestBody"].to_string().contains("\"key\"")
    );
    let text = document.to_string();
    let references: Vec<_> =
        text.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(references.len() > 30 && references.iter().all(|pointer| document.pointer(pointer).is_some()));
}

#[test]
fn a_query_whose_answers_are_a_vast_text_is_refused() {
    let scratch = Scratch::new();
    let digits: String = (0..5).map(|place| format!("member(X{place},[0,1,2,3,4,5,6,7,8,9]) & ")).collect();
    let body = json!({ "query": format!("{digits}distinct(X0,{})", "a".repeat(15_000)), "state": [] });
    let (status, reply) =
        serve(&scratch, &[]).request("POST /api/games/tictactoe/query", "", &body.to_string());
    assert!(status == 422 && reply.contains("more than 32 MB"), "{status}");
}

#[test]
fn a_missing_token_is_asked_for_on_a_connection_that_stays_open() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &["--token", "sesame"]);
    let body = json!({ "rulesheet": " ".repeat(1 << 20) }).to_string();
    let head = format!("HTTP/1.1\r\nHost: {}\r\n", server.address);
    let refused = format!("PUT /api/games/a {head}Content-Length: {}\r\n\r\n{body}", body.len());
    let replies = server.exchange(&format!(
        "{refused}GET /api/players {head}Authorization: bearer sesame\r\nConnection: close\r\n\r\n"
    ));
    let parts = ["HTTP/1.1 401", "www-authenticate: Bearer", "HTTP/1.1 200"];
    assert!(parts.iter().all(|part| replies.contains(part)), "{replies}");
}

#[test]
fn a_download_keeps_a_name_in_any_script() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    server.api(
        "POST /api/tournaments",
        &json!({ "name": "杯\"", "games": ["tictactoe"], "players": ["random", "random:"] }),
    );
    let reply = server.exchange(&format!(
        "GET /api/tournaments/1/standings.csv HTTP/1.0\r\nHost: {}\r\n\r\n",
        server.address
    ));
    assert!(reply.contains("filename=\"__.csv\"; filename*=UTF-8''%E6%9D%AF%22%2Ecsv"), "{reply}");
}

#[test]
fn only_the_newest_of_visitors_traces_are_kept_and_all_of_the_operators() {
    let scratch = Scratch::new();
    json(&["match", "tictactoe", "random", "random", "--matches", "200", "--trace", &scratch.path("trace")]);
    let body =
        json!({ "game": "tictactoe", "trace": std::fs::read_to_string(scratch.path("trace")).unwrap() })
            .to_string();
    let server = serve(&scratch, &["--token", "sesame"]);
    for headers in ["Authorization: Bearer sesame\r\n", "", "", ""] {
        assert_eq!(server.request("POST /api/traces", headers, &body).0, 200);
    }
    let statuses =
        [1, 200, 201, 400, 401, 800].map(|id| server.request(&format!("GET /api/matches/{id}"), "", "").0);
    assert_eq!(statuses, [200, 200, 404, 404, 200, 200]);
}

#[test]
fn a_saved_game_borrows_a_stylesheet_and_images_come_from_subfolders() {
    let scratch = Scratch::new();
    scratch.file("data/library/flags/images/red.svg", "<svg>red</svg>");
    scratch.file("data/library/secret.svg", "secret");
    let server = serve(&scratch, &[]);
    server.api(
        "PUT /api/games/mine",
        &json!({ "rulesheet": "role(x)", "description": "---\nstylesheet: wuzifei\n---\n" }),
    );
    let texts = json!({ "rulesheet": "role(x)", "description": "---\nstylesheet: tictactoe\n---\n" });
    assert_eq!(
        server.api("PUT /api/games/noughts", &texts)["texts"]["board"],
        include_str!("../../games/tictactoe/board.hrf")
    );
    let stylesheet = |game: &str| {
        server.api(&format!("GET /api/games/{game}"), &Value::Null)["texts"]["stylesheet"].clone()
    };
    assert_eq!(stylesheet("mine"), stylesheet("wuzifei"));
    assert_eq!(server.request("GET /library/flags/images/red.svg", "", "").1, "<svg>red</svg>");
    assert_ne!(server.request("GET /library/flags/images/../../secret.svg", "", "").1, "secret");
}

#[test]
fn a_tournament_resumes_at_a_corrected_address_is_rated_apart_from_a_namesake_and_can_be_deleted() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    let get = |path: &str| server.api(&format!("GET /api/{path}"), &Value::Null);
    let finish = |id: u32| wait_until(|| get(&format!("tournaments/{id}"))["running"] == false);
    let names = || {
        let mut names: Vec<_> = get("leaderboard")["standings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["name"].to_string())
            .collect();
        names.sort();
        names.join(" ").replace('"', "")
    };
    let closed =
        format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    for (id, name, player) in [(1, "Spring", "uct:playouts=1"), (2, "Autumn", &closed)] {
        server.api("PUT /api/players/ann", &json!({ "player": player }));
        let request = json!({ "name": name, "games": ["tictactoe"], "players": ["ann", "random"] });
        wait_until(|| server.request("POST /api/tournaments", "", &request.to_string()).0 == 200);
        finish(id);
    }
    assert_eq!(names(), "ann (Autumn) ann random");

    server.api("PUT /api/players/ann", &json!({ "player": format!("{closed}/corrected") }));
    wait_until(|| server.request("POST /api/tournaments/2/resume", "", "").0 == 200);
    finish(2);
    let store = anygame_store::Store::peek(scratch.path("data").as_ref()).unwrap().unwrap();
    assert!(store.tournament::<Value>(2).unwrap().unwrap().plan.to_string().contains("/corrected"));

    assert_eq!(get("matches/4")["tournament"], 2);
    assert_eq!(
        server.api("DELETE /api/tournaments/2", &Value::Null)["tournaments"].as_array().unwrap().len(),
        1
    );
    assert_eq!((names(), server.request("GET /api/matches/4", "", "").0), ("ann random".to_owned(), 404));
}

#[test]
fn matches_are_listed_by_player_opponent_and_result_over_several_pages() {
    let scratch = Scratch::new();
    let players = ["random", "random:", "uct:playouts=30"];
    let file = crate::tournaments::file(&scratch, &["tictactoe"], &players, "rounds = 40");
    let report = crate::tournaments::play(&scratch, &file, "data", &[]);
    let server = serve(&scratch, &[]);
    let count = |query: &str| {
        let page = |more: &str| server.api(&format!("GET /api/matches?{query}{more}"), &Value::Null);
        let pages = std::iter::successors(Some(page("")), |last| {
            last["next"].as_i64().map(|id| page(&format!("&before={id}")))
        });
        pages.map(|page| page["matches"].as_array().unwrap().len()).sum::<usize>()
    };
    assert_eq!(
        [count("tournament=1"), count("player=random"), count("player=random&opponent=random:")],
        [240, 160, 80]
    );
    let row = report["standings"].as_array().unwrap().iter().find(|row| row["name"] == "random").unwrap();
    for (result, column) in [("win", "wins"), ("draw", "draws"), ("loss", "losses")] {
        assert_eq!(row[column], count(&format!("player=random&result={result}")));
    }
}
