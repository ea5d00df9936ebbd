//! A course on a server, and a gauntlet from a file.

mod access;
mod accounts;
mod gauntlet;
mod grading;
mod practice;
mod sandbox;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::outside::library;
use crate::service::{Service, wait_until};
use crate::{Scratch, anygame, json};

/// Each role names a number, and the higher wins.
const PICK: &str = "role(a) role(b) init(control(a)) legal(go(1)) legal(go(2)) legal(go(3))
    go(X) :: control(a) ==> early(X) & ~control(a) & control(b)
    go(X) :: control(b) ==> late(X)
    terminal :- late(_)
    goal(a,100) :- early(X) & late(Y) & leq(Y,X) & distinct(X,Y)
    goal(b,100) :- early(X) & late(Y) & leq(X,Y) & distinct(X,Y)
    goal(R,50) :- role(R) & early(X) & late(X)";
/// Only a sandbox keeps this from making its move.
const FLOOD: &str = "for (var n = 0; n < 400; n++) console.log('x'.repeat(1e5)); return 'go(3)'";
const PASSWORD: &str = "correct horse";

/// A script whose `play` has this body, on line 4.
fn script(play: &str) -> String {
    format!(
        "var manager = 'manager', player = 'p';\nfunction start() {{ return 'ready' }}\nfunction play() {{\n{play}\n}}\nfunction stop() {{}} function abort() {{}}"
    )
}

fn picker(number: u8) -> String {
    script(&format!("return 'go({number})'"))
}

fn encoded(name: &str, content: &str) -> Value {
    json!({ "path": name, "content": BASE64_STANDARD.encode(content) })
}

/// The cells of a CSV file that has no comma within one.
fn cells(csv: &str) -> Vec<Vec<&str>> {
    csv.trim_start_matches('\u{feff}')
        .lines()
        .map(|line| line.split(',').map(|cell| cell.trim_matches('"')).collect())
        .collect()
}

#[derive(Clone, Default)]
struct Person {
    id: i64,
    /// What tells the server who it is.
    headers: String,
}

struct Class {
    scratch: Scratch,
    server: Service,
    teacher: Person,
}

fn serve(scratch: &Scratch, more: &[&str]) -> Service {
    let options =
        ["serve", "--accounts", "--port", "0", "--token", "sesame", "--data", &scratch.path("data")];
    Service::start(
        anygame()
            .args(options)
            .args(["--js-library", &library(scratch)])
            .args(more)
            .stderr(std::process::Stdio::null()),
    )
}

impl Class {
    fn new(more: &[&str]) -> Self {
        Self::in_folder(Scratch::new(), more)
    }

    fn in_folder(scratch: Scratch, more: &[&str]) -> Self {
        scratch.file("data/games/pick/rules.hrf", PICK);
        let mut this = Self { server: serve(&scratch, more), scratch, teacher: Person::default() };
        this.teacher =
            this.join(&json(&["invite", "teacher", "--teacher", "--data", &this.scratch.path("data")]));
        this
    }

    fn kill_and_restart(&mut self, more: &[&str]) {
        self.server.child.kill().unwrap();
        self.server.child.wait().unwrap();
        self.server = serve(&self.scratch, more);
    }

    /// The whole reply to a request that may set the cookie.
    fn exchange(&self, route: &str, headers: &str, body: &Value) -> String {
        let body = body.to_string();
        self.server.exchange(&format!(
            "{route} HTTP/1.0\r\nHost: localhost\r\n{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        ))
    }

    #[track_caller]
    fn session(&self, route: &str, headers: &str, body: &Value) -> Person {
        let reply = self.exchange(route, headers, body);
        let cookie = reply
            .split_once("set-cookie: ")
            .unwrap_or_else(|| panic!("{reply}"))
            .1
            .split(';')
            .next()
            .unwrap();
        let view: Value = serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap();
        Person {
            id: view["account"]["id"].as_i64().unwrap(),
            headers: format!("Cookie: other=1; {cookie}\r\n"),
        }
    }

    fn join(&self, invitation: &Value) -> Person {
        self.session("POST /api/join", "", &json!({ "key": key_of(invitation), "password": PASSWORD }))
    }

    fn student(&self, login: &str) -> Person {
        self.join(&self.ask(&self.teacher, "POST /api/accounts", json!({ "login": login }))["invitations"][0])
    }

    fn request(&self, who: &Person, route: &str, body: Value) -> (u16, String) {
        self.server.request(
            route,
            &who.headers,
            &if body.is_null() { String::new() } else { body.to_string() },
        )
    }

    #[track_caller]
    fn ask(&self, who: &Person, route: &str, body: Value) -> Value {
        let (status, reply) = self.request(who, route, body);
        assert_eq!(status, 200, "{route}: {reply}");
        serde_json::from_str(&reply).unwrap_or(reply.into())
    }

    /// `path` is below `/api/`.
    #[track_caller]
    fn get(&self, who: &Person, path: &str) -> Value {
        self.ask(who, &format!("GET /api/{path}"), Value::Null)
    }

    #[track_caller]
    fn assert_refused(&self, who: &Person, route: &str, body: Value, status: u16, reason: &str) {
        let found = self.request(who, route, body);
        assert!(found.0 == status && found.1.contains(reason), "{route}: {found:?}");
    }

    /// Gives the version's id.
    #[track_caller]
    fn upload(&self, who: &Person, script: &str, assignment: Option<i64>) -> i64 {
        let body = json!({ "files": [encoded("player.js", script)], "assignment": assignment });
        self.ask(who, "POST /api/submissions", body)["id"].as_i64().unwrap()
    }

    fn trial(&self, submission: i64) -> Value {
        let trial = || self.get(&self.teacher, &format!("submissions/{submission}"))["trial"].take();
        wait_until(|| !trial().is_null());
        trial()
    }

    /// Gives its id.
    fn assign(&self, name: &str, opponents: Value, rounds: usize) -> i64 {
        let terms = json!({ "games": ["pick"], "opponents": opponents, "rounds": rounds, "start_clock": 60, "play_clock": 60 });
        self.ask(&self.teacher, "POST /api/assignments", json!({ "name": name, "terms": terms }))["id"]
            .as_i64()
            .unwrap()
    }

    /// The rows, once no match waits.
    fn grades(&self, assignment: i64) -> Value {
        let page = || self.get(&self.teacher, &format!("assignments/{assignment}/grades"));
        wait_until(|| page()["waiting"] == 0);
        page()["rows"].take()
    }

    fn start_ladder(&self, matches_each: usize) {
        let terms =
            json!({ "games": ["pick"], "opponents": ["random"], "start_clock": 60, "play_clock": 60 });
        self.ask(&self.teacher, "POST /api/ladder", json!({ "terms": terms, "matches_each": matches_each }));
    }

    fn settled_ladder(&self) -> Value {
        wait_until(|| self.get(&self.teacher, "ladder")["ladder"]["settled"] == true);
        self.get(&self.teacher, "ladder")
    }

    /// Gives its id, once it is over.
    fn knockout(&self) -> i64 {
        let body = json!({ "name": "Last day", "terms": { "games": ["pick"], "start_clock": 60, "play_clock": 60 } });
        let id = self.ask(&self.teacher, "POST /api/knockouts", body)["id"].as_i64().unwrap();
        wait_until(|| self.get(&self.teacher, &format!("tournaments/{id}"))["conclusion"].is_string());
        id
    }
}

fn key_of(invitation: &Value) -> &str {
    invitation["link"].as_str().unwrap().split_once("/join#").unwrap().1
}
