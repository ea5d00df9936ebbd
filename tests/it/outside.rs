//! Players in other processes: mocks that misbehave, scripts, and `anygame player`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use serde_json::{Value, json};

use crate::service::Service;
use crate::{ROSHAMBO, Scratch, assert_fails, code_in_docs, json, test_game};

/// One move, so that each match has one outcome.
const ONE_STEP: &str =
    "role(p) init(control(p)) legal(go(1)) legal(go(2)) go(X) :: done terminal :- done goal(p,100)";

/// A player that insists on CRLF, says `ready` without a length, and leaves `play` to a function.
fn mock(play: fn(&mut TcpStream)) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let serve = move |mut stream: TcpStream| {
        let (mut reader, mut head) = (BufReader::new(stream.try_clone().unwrap()), String::new());
        while !head.ends_with("\r\n\r\n") {
            assert!(reader.read_line(&mut head).unwrap() > 0 && head.ends_with("\r\n"));
        }
        let mut body = vec![0; head.split("Content-Length: ").nth(1).unwrap().trim().parse().unwrap()];
        reader.read_exact(&mut body).unwrap();
        if body.to_ascii_lowercase().strip_prefix(b"(").unwrap_or(&body).starts_with(b"play") {
            play(&mut stream)
        } else {
            say(&mut stream, "READY")
        }
    };
    std::thread::spawn(move || {
        listener.incoming().for_each(|stream| drop(std::thread::spawn(move || serve(stream.unwrap()))))
    });
    url
}

fn say(stream: &mut TcpStream, body: &str) {
    let _ = write!(stream, "HTTP/1.0 200 OK\r\n\r\n{body}");
}

fn move_errors(game: &str, players: &[&str], more: &[&str]) -> Vec<Value> {
    let report = json(&[&["match", game], players, more].concat());
    report["errors"].as_array().unwrap().iter().filter(|error| !error["step"].is_null()).cloned().collect()
}

#[test]
fn each_way_of_failing_has_its_own_kind_of_error() {
    let scratch = Scratch::new();
    let game = scratch.file("game.hrf", ONE_STEP);
    let drip = |stream: &mut TcpStream| {
        while stream.write_all(b"H").is_ok() {
            std::thread::sleep(Duration::from_millis(50))
        }
    };
    let closed = format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    for (player, kind, reply) in [
        (mock(|_| std::thread::sleep(Duration::from_secs(30))), "late", None),
        (mock(drip), "late", Some("H")),
        (mock(|_| ()), "crashed", None),
        (mock(|stream| drop(stream.write_all(b"HTTP/1.1 500 Oh\r\n\r\nsorry"))), "crashed", Some("sorry")),
        (mock(|stream| drop(stream.write_all(b"\xff\x00garbage\n"))), "unparsable", Some("garbage")),
        (mock(|stream| say(stream, "go(1")), "unparsable", Some("go(1")),
        (mock(|stream| say(stream, &"a".repeat(50 << 20))), "unparsable", Some("aaa")),
        (mock(|stream| say(stream, "go(9)")), "illegal", Some("go(9)")),
        (mock(|stream| say(stream, "reply(1,go(X))")), "illegal", Some("go(X)")),
        (closed, "unreachable", None),
    ] {
        let errors =
            move_errors(&game, &[&player], &["--play-clock", if kind == "late" { "0.3" } else { "60" }]);
        assert_eq!((errors.len(), &errors[0]["kind"]), (1, &json!(kind)), "{errors:?}");
        assert!(
            errors[0]["seconds"].is_number()
                && reply.is_none_or(|reply| errors[0]["reply"].as_str().unwrap().contains(reply)),
            "{errors:?}"
        );
    }
}

#[test]
fn replies_in_capitals_in_chunks_or_without_a_length_are_understood() {
    let scratch = Scratch::new();
    let chunks = mock(|stream| {
        drop(stream.write_all(
            b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\nro\r\n2\r\nck\r\n0\r\n\r\n",
        ))
    });
    let report = json(&[
        "match",
        &scratch.file("game.kif", ROSHAMBO),
        &mock(|stream| say(stream, "PAPER\r\n")),
        &chunks,
        "--play-clock",
        "60",
    ]);
    assert_eq!((&report["errors"], &report["players"][0]["wins"]), (&json!([]), &json!(1)));
}

#[test]
fn an_error_costs_a_seeded_move_or_the_match() {
    let (scratch, wrong) = (Scratch::new(), mock(|stream| say(stream, "mark(9,9)")));
    let trace = |name: &str| {
        json(&["match", "tictactoe", &wrong, &wrong, "--seed", "3", "--trace", &scratch.path(name)]);
        std::fs::read_to_string(scratch.path(name)).unwrap()
    };
    assert_eq!(trace("a"), trace("b"));
    let report = json(&["match", "tictactoe", "random", &wrong, "--penalty", "forfeit"]);
    assert_eq!(
        (&report["players"][0]["mean_goal"], &report["players"][1]["errors"]),
        (&json!(100.0), &json!(1))
    );
}

#[test]
fn one_served_player_fills_every_seat_in_both_protocols() {
    let player = Service::of(&["player", "mcts:playouts=500", "--port", "0"]);
    let url = player.url();
    for (game, seats) in [("pawns.kif", 2), ("roshambo.kif", 2), ("wager.kif", 1), ("trio.hrf", 3)] {
        let report =
            json(&[&["match", &test_game(game), "--play-clock", "60"][..], &vec![&*url; seats]].concat());
        assert_eq!(report["errors"], json!([]), "{game}");
    }
}

#[test]
fn a_served_player_echoes_the_spelling_and_survives_nonsense() {
    let player = Service::of(&["player", "random", "--port", "0"]);
    let ask = |message: &str| player.request("POST /", "", message);
    assert_eq!(ask("( INFO )").1, "((name anygame) (status available))");
    assert_eq!(ask("(PLAY").0, 400);
    assert_eq!(ask("(START m1 R ((role R) (legal R (Go Far)) (<= terminal (true x))) 5 5)").1, "ready");
    assert_eq!(ask("(PLAY m1 NIL)").1, "(Go Far)");
    assert_eq!(ask("(PLAY m2 NIL)").1, "busy");
    assert!(player.exchange("GET /(abort%20m1) HTTP/1.0\n\n").ends_with("aborted"));
}

/// Stands in for Stanford's libraries: the messages, and just enough of a reasoner for `ONE_STEP`.
pub fn library(scratch: &Scratch) -> String {
    scratch.file("lib/epilog.js", "var nil = 'nil'; function definemorerules() {}");
    scratch.file("lib/general.js", "function findinits() {} function findcontrol() { return 'p' } function findlegalx() { return 'go(2)' }");
    scratch.file(
        "lib/localstorage.js",
        r"function doinitialize() { window.addEventListener('storage', function (event) {
            var [, id, verb, first] = /^message\((\d+),\w+,\w+,(\w+)\((\w*)/.exec(event.newValue);
            var answer = window[verb](first, []);
            if (answer) localStorage[manager] = `message(${id},${player},${manager},${answer})`;
        }) }",
    );
    scratch.path("lib")
}

#[test]
#[ignore = "needs Node"]
fn scripts_play_and_their_failures_are_told_apart() {
    let scratch = Scratch::new();
    let (game, library, documented) =
        (scratch.file("game.hrf", ONE_STEP), library(&scratch), code_in_docs("writing-players.md", "js"));
    for (play, options, kind) in [
        ("", "", None),
        ("var end = Date.now() + 200000; while (Date.now() < end); return 'go(1)'", ",speed=1000", None),
        ("throw new Error('oh')", "", Some("crashed")),
        ("process.getBuiltinModule('fs').readFileSync('Cargo.toml'); return 'go(1)'", "", Some("crashed")),
        ("for (var all = [];;) all.push(new Array(1e6).fill(1))", ",memory=64", Some("crashed")),
        ("for (;;);", "", Some("late")),
        ("return 'go(X)'", "", Some("illegal")),
    ] {
        let script = scratch.file(
            "player.js",
            if play.is_empty() {
                documented.clone()
            } else {
                format!("{documented}\nplay = function () {{ {play} }}")
            },
        );
        let clock = if kind == Some("late") { "0.3" } else { "60" };
        let errors = move_errors(
            &game,
            &[&format!("js:{script}{options}")],
            &["--js-library", &library, "--play-clock", clock],
        );
        assert_eq!(errors.first().map(|error| error["kind"].as_str().unwrap()), kind, "{play}: {errors:?}");
    }
}

#[test]
fn a_script_without_its_libraries_or_node_is_refused() {
    let scratch = Scratch::new();
    let player = format!("js:{}", scratch.file("player.js", "var player = 'a'"));
    assert_fails(&["match", "tictactoe", &player, "random"], 1, "--js-library");
    let output = crate::anygame()
        .args(["match", "tictactoe", &player, "random", "--js-library", &library(&scratch)])
        .env("PATH", "")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("needs Node"));
}

#[test]
fn an_interim_reply_a_byte_order_mark_and_a_redirect_to_its_own_path_are_understood() {
    static IS_FIRST: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(true);
    let scratch = Scratch::new();
    let game = scratch.file("game.hrf", ONE_STEP);
    let interim =
        mock(|stream| drop(stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\r\ngo(1)")));
    let moved = mock(|stream| match IS_FIRST.swap(false, std::sync::atomic::Ordering::Relaxed) {
        true => drop(stream.write_all(b"HTTP/1.1 308 Moved\r\nLocation: /play/\r\n\r\n")),
        false => say(stream, "go(1)"),
    });
    for player in [interim, moved, mock(|stream| say(stream, "\u{feff}reply(1,go(1))"))] {
        assert_eq!(move_errors(&game, &[&player], &["--play-clock", "60"]), [] as [Value; 0]);
    }
    let elsewhere =
        mock(|stream| drop(stream.write_all(b"HTTP/1.1 308 Moved\r\nLocation: https://127.0.0.1/\r\n\r\n")));
    let errors = move_errors(&game, &[&elsewhere], &["--play-clock", "60"]);
    assert!(
        errors[0]["detail"].as_str().unwrap().contains("redirects to `https://127.0.0.1/`"),
        "{errors:?}"
    );
}

#[test]
fn a_length_may_count_characters_or_bytes() {
    let player = Service::of(&["player", "random", "--port", "0"]);
    let start = "(START m r ((role r) (legal r (thé déjà 🂡)) (<= terminal (true x))) 5 5)";
    for length in [start.len(), start.encode_utf16().count()] {
        assert!(
            player
                .exchange(&format!("POST / HTTP/1.0\r\nContent-Length: {length}\r\n\r\n{start}"))
                .ends_with("ready")
        );
    }
}

#[test]
fn a_classic_player_that_is_told_a_second_gets_it() {
    let scratch = Scratch::new();
    let slow = mock(|stream| {
        std::thread::sleep(Duration::from_millis(30));
        say(stream, "rock");
    });
    let game = scratch.file("game.kif", ROSHAMBO);
    assert_eq!(move_errors(&game, &[&slow, &slow], &["--play-clock", "0.001"]), [] as [Value; 0]);
}

#[cfg(unix)]
#[test]
fn what_node_says_when_it_cannot_start_is_the_error() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    let node = scratch
        .file("bin/node", "#!/bin/sh\n[ $1 = --version ] && echo v20.0.0 || echo 'node: bad option' >&2");
    std::fs::set_permissions(node, std::fs::Permissions::from_mode(0o755)).unwrap();
    let player = format!("js:{}", scratch.file("player.html", "<script>var player = 'a'</script>"));
    let output = crate::anygame()
        .args(["match", "tictactoe", &player, "random"])
        .env("PATH", scratch.path("bin"))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("its process ended: node: bad option"));
}

#[test]
fn a_trace_marks_each_substituted_move_also_after_an_import() {
    let scratch = Scratch::new();
    let wrong = mock(|stream| say(stream, "mark(9,9)"));
    json(&["match", "tictactoe", "random", &wrong, "--play-clock", "60", "--trace", &scratch.path("trace")]);
    let trace = std::fs::read_to_string(scratch.path("trace")).unwrap();
    for line in trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        assert_eq!(line["errors"][0]["reply"] == "mark(9,9)", line["move"]["o"].is_string(), "{line}");
    }
    let server = crate::server::serve(&scratch, &[]);
    server.api("POST /api/traces", &json!({ "game": "tictactoe", "trace": trace }));
    assert_eq!(server.request("GET /api/matches/1/trace", "", "").1, trace);
}

#[test]
#[ignore = "needs Node"]
fn a_tournament_tries_its_outside_players_and_refuses_a_script_that_does_not_parse() {
    let scratch = Scratch::new();
    let (game, library) = (scratch.file("game.hrf", ONE_STEP), library(&scratch));
    let run = |script: String| {
        scratch.file("player.js", script);
        let file = crate::tournaments::file(&scratch, &[&game], &["js:player.js", "random"], "");
        crate::run(&["tournament", &file, "--js-library", &library, "--data", &scratch.path("data")])
    };
    let documented = code_in_docs("writing-players.md", "js");
    let broken = run(format!("{documented}\nfunction ("));
    assert!(
        broken.status == 1 && broken.err.contains("does not parse: player.js: SyntaxError"),
        "{}",
        broken.err
    );
    let throwing = run(format!("{documented}\nplay = function () {{ throw new Error('oh') }}"));
    assert!(throwing.err.contains("failed a trial before the run: crashed: Error: oh"), "{}", throwing.err);
    assert!(throwing.out.contains("Random moves were played for js:player.js"), "{}", throwing.out);
}
