//! Matches on the server: sharing the computer, aborting, and results that stand.

use serde_json::{Value, json};

use crate::server::serve;
use crate::service::{Service, wait_until};
use crate::{Scratch, test_game};

fn view(server: &Service, created: &Value) -> Value {
    server.api(&format!("GET /api/matches/{}", created["match"]["id"]), &Value::Null)
}

/// Gives the status.
fn post(server: &Service, created: &Value, action: &str, headers: &str, body: &Value) -> u16 {
    server
        .request(
            &format!("POST /api/matches/{}/{action}", created["match"]["id"]),
            headers,
            &body.to_string(),
        )
        .0
}

fn against_computer(server: &Service) -> Value {
    let seats = json!({ "x": { "kind": "person" }, "o": { "kind": "computer", "level": "easy" } });
    let created = server.api("POST /api/matches", &json!({ "game": "tictactoe", "seats": seats }));
    assert_eq!(
        post(
            server,
            &created,
            "moves",
            "",
            &json!({ "key": created["keys"]["x"], "step": 0, "move": "mark(1,1)" })
        ),
        200
    );
    wait_until(|| view(server, &created)["step"] == 2);
    created
}

#[test]
fn long_searches_hold_nobody_up_and_their_creator_or_the_operator_can_abort_them() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &["--token", "sesame"]);
    let operator = "Authorization: Bearer sesame\r\n";
    let slow = json!({ "kind": "computer", "seconds": 60 });
    let start = |black: &Value| {
        server.api(
            "POST /api/matches",
            &json!({ "game": "skirmish", "seats": { "white": slow, "black": black } }),
        )
    };
    let cores = std::thread::available_parallelism().unwrap().get().clamp(2, 8);
    let hogs: Vec<_> = (0..cores).flat_map(|_| [start(&slow), start(&json!({ "kind": "person" }))]).collect();

    let easy = against_computer(&server);
    server.api(&format!("GET /api/matches/{}/steps/2/analysis", easy["match"]["id"]), &Value::Null);
    assert_eq!(server.request("POST /api/games/tictactoe/position", operator, r#"{"moves":[]}"#).0, 200);
    // All that happened within their first moves.
    assert!(hogs.iter().all(|hog| view(&server, hog)["step"] == 0));

    assert_eq!(post(&server, &hogs[0], "abort", "", &json!({})), 401);
    assert_eq!(post(&server, &hogs[0], "abort", "", &json!({ "creator_key": hogs[1]["creator_key"] })), 403);
    assert_eq!(post(&server, &hogs[0], "abort", "", &json!({ "creator_key": hogs[0]["creator_key"] })), 200);
    assert_eq!(post(&server, &hogs[1], "abort", operator, &json!({})), 200);
    assert_eq!(post(&server, &hogs[1], "abort", operator, &json!({})), 409);
    drop(server);
    let aborted = view(&serve(&scratch, &[]), &hogs[0]);
    assert_eq!(
        (&aborted["verdict"]["ending"], &aborted["goals"], &aborted["outcomes"]),
        (&json!("abort"), &Value::Null, &json!({}))
    );
}

#[test]
fn a_resignation_stands_and_a_rematch_belongs_to_its_series() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    let created = against_computer(&server);
    let key = json!({ "key": created["keys"]["x"] });
    assert_eq!(view(&server, &created)["take_back"], json!({ "x": 0 }));
    assert_eq!(
        ["resign", "rematch", "take-back"].map(|action| post(&server, &created, action, "", &key)),
        [200, 200, 409]
    );
    let ended = view(&server, &created);
    assert_eq!((&ended["outcomes"], &ended["take_back"]), (&json!({ "x": "loss", "o": "win" }), &json!({})));
    let rematch = json!({ "match": { "id": ended["rematch"] } });
    assert_eq!(view(&server, &rematch)["series"], ended["id"]);
    assert_eq!(post(&server, &rematch, "abort", "", &json!({ "creator_key": created["creator_key"] })), 200);
}

#[test]
fn each_match_has_a_secret_of_its_own_that_is_never_shown() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    server.api(
        "PUT /api/games/wager",
        &json!({ "rulesheet": std::fs::read_to_string(test_game("wager.kif")).unwrap() }),
    );
    let tosses = (0..40).map(|_| {
        let created = server.api(
            "POST /api/matches",
            &json!({ "game": "wager", "seats": { "gambler": { "kind": "person" } } }),
        );
        post(
            &server,
            &created,
            "moves",
            "",
            &json!({ "key": created["keys"]["gambler"], "step": 0, "move": "bet" }),
        );
        let ended = view(&server, &created);
        assert!(!ended.to_string().contains("secret"));
        ended["history"][1]["random"].to_string()
    });
    assert_eq!(tosses.collect::<std::collections::HashSet<_>>().len(), 2);
    let store = anygame_store::Store::peek(scratch.path("data").as_ref()).unwrap().unwrap();
    let [first, second] = [1, 2].map(|id| store.load_match(id).unwrap().unwrap().row.secret.unwrap());
    assert_ne!(first, second);
}
