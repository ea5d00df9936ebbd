//! Two matches that differ only in what a viewer cannot know look the same to it, by every route.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, Role};
use anygame_referee::{Match, Viewer, trace};
use anygame_rules::Rules;
use rand_core::SeedableRng;
use serde_json::{Map, Value, json};

use crate::server::serve;
use crate::service::{Service, wait_until};
use crate::{Scratch, test_game};

const IDS_AND_TIMES: [&str; 5] = ["id", "series", "created", "revision", "next"];

fn without_ids_and_times(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|name, _| !IDS_AND_TIMES.contains(&name.as_str()));
        // Whose times are shown still counts.
        fields
            .get_mut("times")
            .and_then(Value::as_object_mut)
            .into_iter()
            .flatten()
            .for_each(|(_, time)| *time = Value::Null);
        fields.values_mut().for_each(without_ids_and_times);
    }
    value.as_array_mut().into_iter().flatten().for_each(without_ids_and_times);
}

/// Enough of a WebSocket for a match's feed.
struct Feed(BufReader<TcpStream>);

impl Feed {
    fn open(server: &Service, id: &Value) -> Self {
        let mut stream = BufReader::new(TcpStream::connect(&server.address).unwrap());
        let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
        write!(
            stream.get_mut(),
            "GET /api/matches/{id}/live HTTP/1.1\r\nHost: {}\r\n{upgrade}\r\n\r\n",
            server.address
        )
        .unwrap();
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).unwrap() > 0 {}
        Self(stream)
    }

    fn send(&mut self, text: &str) {
        self.0
            .get_mut()
            .write_all(&[&[0x81, 0x80 | text.len() as u8, 0, 0, 0, 0], text.as_bytes()].concat())
            .unwrap();
    }

    /// Null once it is closed.
    fn receive(&mut self) -> Value {
        let mut read = |count: usize| {
            let mut bytes = vec![0; count];
            self.0.read_exact(&mut bytes).ok().map(|()| bytes)
        };
        let Some(head) = read(2) else { return Value::Null };
        let length = if head[1] == 126 {
            read(2).unwrap().iter().fold(0, |all, &byte| 256 * all + usize::from(byte))
        } else {
            head[1].into()
        };
        serde_json::from_slice(&read(length).unwrap()).unwrap_or_default()
    }
}

/// A random match of so many steps that is still going. Its last step and the next are the players' own.
fn random_match(game: &Game, steps: usize, random: &mut Random) -> Option<Match> {
    let mut game_match = Match::new(game).unwrap();
    for step in 0..=steps {
        let view = game_match.referee_view();
        let is_players = view.turn().choosers().next().is_some()
            && view.turn().choosers().all(|(role, _)| !game.is_chance(role));
        if view.is_over() || (step + 1 >= steps && !is_players) {
            return None;
        } else if step < steps {
            game_match.play_step(&view.random_joint(random).unwrap()).unwrap();
        }
    }
    Some(game_match)
}

/// Two matches that end in different states, and in which the viewer observes the same.
fn twins(game: &Game, viewer: Viewer, random: &mut Random) -> [Match; 2] {
    loop {
        let steps = 2 + below(random, 4);
        let Some(first) = random_match(game, steps, random) else { continue };
        let is_twin = |other: &Match| {
            other.referee_view().state() != first.referee_view().state()
                && other.view(viewer).observations_from(0) == first.view(viewer).observations_from(0)
        };
        if let Some(second) = (0..300).filter_map(|_| random_match(game, steps, random)).find(is_twin) {
            return [first, second];
        }
    }
}

/// Plays a match on the server, and gives all that is sent to the viewer on the way.
fn all_sent(server: &Service, name: &str, played: &Match, viewer: Option<Role>) -> Vec<Value> {
    let (view, steps) = (played.referee_view(), played.referee_view().step());
    let game = view.game();
    let imported =
        server.api("POST /api/traces", &json!({ "game": name, "trace": trace::write(view, 0).unwrap() }));
    let seats: Map<_, _> = game
        .player_roles()
        .into_iter()
        .map(|role| (game.role_name(role), json!({ "kind": "person" })))
        .collect();
    let created = server.api(
        "POST /api/matches",
        &json!({ "game": name, "seats": seats, "from": { "match": imported["ids"][0], "step": steps - 1 } }),
    );
    let id = &created["match"]["id"];
    let key_of = |role| &created["keys"][game.role_name(role)];
    let key = viewer.map_or(&Value::Null, key_of);
    let mut feed = Feed::open(server, id);
    let mut sent = vec![created["match"].clone(), feed.receive()];
    feed.send(&json!({ "key": key }).to_string());
    sent.push(feed.receive());

    // The viewer moves last, so a frame for another's move that waits would come in place of the next step's.
    let mut records = view.steps_from(steps - 1).next().unwrap().to_vec();
    records.retain(|record| !game.is_chance(record.role) && view.move_text(record.action) != "noop");
    records.sort_by_key(|record| Some(record.role) == viewer);
    for record in records {
        let body =
            json!({ "key": key_of(record.role), "step": steps - 1, "move": view.move_text(record.action) });
        let reply = server.api(&format!("POST /api/matches/{id}/moves"), &body);
        sent.extend((Some(record.role) == viewer).then_some(reply));
    }
    sent.push(feed.receive());
    assert_eq!(sent.last().unwrap()["step"], steps);

    let mut ask = |route: &str, body: Value| {
        let (method, path) = route.split_once(' ').unwrap();
        let (status, reply) =
            server.request(&format!("{method} /api/matches/{id}{path}"), "", &body.to_string());
        sent.push(json!([route, status, serde_json::from_str::<Value>(&reply).unwrap()]));
        status
    };
    let rival = game.role_name(game.player_roles()[0]);
    for path in [
        "/trace",
        "/steps/1/analysis",
        &format!("?role={rival}"),
        &format!("/steps/1?role={rival}"),
        &format!("/steps/1/analysis?role={rival}"),
    ] {
        assert_eq!(ask(&format!("GET {path}"), Value::Null), 403, "{path}");
    }
    assert_eq!(ask("GET ", Value::Null), 200);
    for step in 0..=steps + 1 {
        ask(&format!("GET /steps/{step}"), Value::Null);
        ask(&format!("POST /steps/{step}"), json!({ "key": key }));
    }
    ask("POST /view", json!({ "key": key }));
    ask("POST /due", json!({ "keys": [key] }));
    ask("POST /take-back", json!({ "key": key }));
    ask("POST /moves", json!({ "key": key, "step": steps, "move": "nonsense" }));
    let again = json!({ "game": name, "seats": seats, "from": { "match": id, "step": steps } });
    assert_eq!(server.request("POST /api/matches", "", &again.to_string()).0, 403);
    sent.push(server.api("GET /api/matches", &Value::Null)["matches"][0].clone());
    sent.iter_mut().for_each(without_ids_and_times);
    sent
}

fn upload(server: &Service, file: &str) -> (String, Game) {
    let (name, rules) = (file.split('.').next().unwrap(), std::fs::read_to_string(test_game(file)).unwrap());
    server.api(&format!("PUT /api/games/{name}"), &json!({ "rulesheet": rules }));
    (name.to_owned(), Game::interpreted(&Rules::parse(&rules).unwrap()).unwrap())
}

#[test]
fn matches_that_differ_only_in_what_a_viewer_cannot_know_look_the_same_to_it() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    let mut random = Random::seed_from_u64(0);
    for file in ["kuhn.hrf", "liarsdice.hrf", "phantom.hrf", "courier.kif"] {
        let (name, game) = upload(&server, file);
        for viewer in game.player_roles().into_iter().map(Viewer::Seat).chain([Viewer::Spectator]) {
            for _ in 0..3 {
                let [first, second] = twins(&game, viewer, &mut random)
                    .map(|played| all_sent(&server, &name, &played, viewer.role()));
                assert_eq!(first.len(), second.len());
                first
                    .iter()
                    .zip(&second)
                    .for_each(|(first, second)| assert_eq!(first, second, "{file}, {viewer:?}"));
            }
        }
    }
}

#[test]
fn a_person_plays_the_computer_by_what_is_certain_and_the_truth_comes_out_at_the_end() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    upload(&server, "courier.kif");
    let seats = json!({ "courier": { "kind": "computer", "seconds": 0.05 }, "guard": { "kind": "person" } });
    let created = server.api("POST /api/matches", &json!({ "game": "courier", "seats": seats }));
    let (path, key) = (format!("/api/matches/{}", created["match"]["id"]), &created["keys"]["guard"]);
    let own = |server: &Service| server.api(&format!("POST {path}/view"), &json!({ "key": key }));
    for step in [1, 2] {
        server
            .api(&format!("POST {path}/moves"), &json!({ "key": key, "step": step, "move": "mumble(east)" }));
        wait_until(|| own(&server)["step"] == step + 1);
    }
    drop(server);

    let server = serve(&scratch, &[]);
    let seen = own(&server);
    assert_eq!(
        (&seen["state"], &seen["viewpoint"]["exact"]),
        (&json!(["mumbled(east)", "time(3)"]), &json!(true))
    );
    let hint = server.api(&format!("POST {path}/steps/3/analysis"), &json!({ "key": key }));
    // Against a courier who may be lying, neither house is sure.
    assert!(
        hint["moves"]
            .as_array()
            .unwrap()
            .iter()
            .all(|each| each["role"] == "guard" && each["value"].as_f64() < Some(90.0)),
        "{hint}"
    );
    let mut feed = Feed::open(&server, &created["match"]["id"]);
    feed.receive();
    feed.send(r#"{"key":"wrong"}"#);
    assert_eq!(feed.receive(), Value::Null);

    let ended =
        server.api(&format!("POST {path}/moves"), &json!({ "key": key, "step": 3, "move": "watch(east)" }));
    assert!(
        ended["viewpoint"].is_null() && ended["history"][0]["random"].as_str().unwrap().starts_with("send(")
    );
    assert_eq!(server.api(&format!("GET {path}/steps/3?role=guard"), &Value::Null)["state"], seen["state"]);
    assert_eq!(server.request(&format!("GET {path}/trace"), "", "").0, 200);
}

#[test]
fn a_tournament_with_a_hidden_game_withholds_its_seeds_until_it_ends() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    upload(&server, "kuhn.hrf");
    let seeds = |name: &str, rounds: usize, is_ready: &dyn Fn(&Value) -> bool| {
        let request = json!({ "name": name, "games": ["kuhn"], "players": ["random", "uct:playouts=16"], "rounds": rounds, "seed": 7 });
        let id = server.api("POST /api/tournaments", &request)["id"].clone();
        let details = || server.api(&format!("GET /api/tournaments/{id}"), &Value::Null);
        wait_until(|| is_ready(&details()));
        let listed =
            server.api(&format!("GET /api/matches?tournament={id}"), &Value::Null)["matches"][0].clone();
        let shown = server.api(&format!("GET /api/matches/{}", listed["id"]), &Value::Null);
        (details(), [&details(), &listed, &shown].map(|each| each["seed"].is_number()))
    };
    let (ended, are_shown) = seeds("short", 100, &|details| details["conclusion"].is_string());
    assert!(
        are_shown == [true; 3]
            && ended["independent_matches"] == 200
            && ended["distinct_matches"].as_u64() <= Some(60)
    );
    assert_eq!(seeds("long", 5_000_000, &|details| details["matches"] != 0).1, [false; 3]);
    let request = json!({ "name": "file", "games": ["kuhn"], "players": ["random", "strategy:kuhn.json"] });
    assert!(
        server
            .request("POST /api/tournaments", "", &request.to_string())
            .1
            .contains("only from the command line")
    );
}
