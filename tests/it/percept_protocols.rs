//! The protocols for hidden information, both ways.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use serde_json::json;

use crate::service::Service;
use crate::{ROSHAMBO, Scratch, assert_fails, json, test_game};

/// With one outcome for chance, so that the messages are always the same.
const PEEK: &str = "(role p) (role random) (init (at 0)) (legal random (roll 6)) (legal p (say hi))
    (<= (sees p (face ?n)) (does random (roll ?n)) (true (at 0))) (<= (sees p more) (true (at 0)))
    (<= (next (at 1)) (true (at 0))) (<= (next (at 2)) (true (at 1))) (<= terminal (true (at 2))) (goal p 100)";
const PEEK_IN_EPILOG: &str = "role(p) role(random) information(hidden) init(control(random))
    legal(roll(6)) :- control(random)  legal(say(hi)) :- control(p)
    roll(N) :: face(N) & ~control(random) & control(p)  say(_) :: done
    sees(p,start) :- ~face(_)  sees(p,face(N)) :- face(N)  terminal :- done  goal(p,100)";

/// All that the first player is sent in a match, with `ID` for the match's id. It always gives `reply`.
fn messages(game: &str, ending: &str, reply: &'static str, more: &[&str]) -> Vec<String> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}{ending}", listener.local_addr().unwrap());
    let (sender, received) = mpsc::channel();
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let (mut reader, mut head) = (BufReader::new(stream.unwrap()), String::new());
            while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap() > 0 {}
            let mut body = vec![0; head.split("Content-Length: ").nth(1).unwrap().trim().parse().unwrap()];
            reader.read_exact(&mut body).unwrap();
            let body = String::from_utf8(body).unwrap();
            let answer = if body.to_lowercase().trim_start_matches('(').starts_with("start") {
                "ready"
            } else {
                reply
            };
            let id = body.split([' ', '(', ',', ')']).find(|word| word.starts_with('m')).unwrap();
            sender.send(body.replace(id, "ID")).unwrap();
            write!(reader.get_mut(), "HTTP/1.0 200 OK\r\n\r\n{answer}").unwrap();
        }
    });
    json(&[&["match", game, &url, "--play-clock", "60"], more].concat());
    received.try_iter().collect()
}

#[test]
fn the_referee_speaks_both_dresden_forms_and_tells_of_a_replaced_move() {
    let game = Scratch::new().file("peek.kif", PEEK);
    let later = ["(PLAY ID 0 NIL NIL)", "(PLAY ID 1 (say hi) ((face 6) more))", "(STOP ID 2 (say hi) ())"];
    assert_eq!(messages(&game, "", "(SAY HI)", &[])[1..], later);
    assert_eq!(messages(&game, "#gdl2", "(say bye)", &[])[1..], later);
    assert_eq!(
        messages(&game, "/#gdl2-2011", "(say hi)", &[])[1..],
        ["(PLAY ID NIL)", "(PLAY ID ((face 6) more))", "(STOP ID ())"]
    );
}

#[test]
fn a_classic_game_gains_a_rule_for_a_player_that_speaks_only_gdl2() {
    let game = Scratch::new().file("hands.kif", ROSHAMBO);
    let sent = messages(&game, "#gdl2", "rock", &["random"]);
    assert!(sent[0].contains("(sees ?role (did ?mover ?move))"));
    assert!(sent[2].starts_with("(STOP ID 1 rock ((did left rock) (did right "), "{sent:?}");
}

#[test]
fn the_referee_speaks_our_form_for_epilog_and_sends_an_opening_step_by_step() {
    let game = Scratch::new().file("peek.hrf", PEEK_IN_EPILOG);
    let expected = [
        "play(ID,0,nil,[start],random,[])",
        "play(ID,1,nil,[face(6)],p,[say(hi)])",
        "stop(ID,2,say(hi),[face(6)],nil,[])",
    ];
    assert_eq!(messages(&game, "", "say(hi)", &[])[1..], expected);
    assert_eq!(messages(&game, "", "say(hi)", &["--openings", "1"])[1..], expected);
}

#[test]
fn our_player_follows_our_referee_in_every_form_without_an_error() {
    let player = Service::of(&["player", "best:playouts=2000", "--port", "0"]);
    let scratch = Scratch::new();
    // The legal moves follow from a roll, which the player must get right.
    let rolled = "role(p) init(control(p)) init(n(0)) legal(go(N)) :- n(N)
        go(N) :: random(X) & evaluate(plus(N,1,floor(times(9,X))),M) ==> ~n(N) & n(M)  terminal :- n(N) & less(30,N)";
    for (game, ending, more) in [
        (test_game("doors.kif"), "", &[][..]),
        (test_game("doors.kif"), "#gdl2-2011", &[]),
        (test_game("courier.kif"), "", &["random"]),
        (test_game("pawns.kif"), "#gdl2", &["random", "--openings", "2"]),
        (test_game("phantom.hrf"), "", &["random", "--rotate", "--openings", "3"]),
        ("tictactoe".to_owned(), "", &["random", "--rotate", "--openings", "3"]),
        (scratch.file("rolled.hrf", rolled), "", &[]),
    ] {
        let report = json(
            &[&["match", &game, &(player.url() + ending), "--matches", "4", "--play-clock", "60"], more]
                .concat(),
        );
        assert_eq!(report["errors"], json!([]), "{game}{ending}");
    }
}

#[test]
fn our_player_understands_capitals_repeats_and_a_game_without_percepts() {
    let player = Service::of(&["player", "best:playouts=20000", "--port", "0"]);
    let say = |message: &str| player.request("POST /", "", message);
    let doors =
        std::fs::read_to_string(test_game("doors.kif")).unwrap().split_once('\n').unwrap().1.to_uppercase();
    assert_eq!(say(&format!("(START a GUEST ({doors}) 60 60)")).1, "ready");
    assert!(say("(PLAY a 0 NIL NIL)").1.starts_with("(PICK "));
    assert_eq!(say("(PLAY a 1 (PICK B) ())").1, "NOOP");
    assert_eq!(say("(PLAY a 2 NOOP ((EMPTY ?X) ))").0, 400);
    assert_eq!([0; 2].map(|_| say("(PLAY a 2 NOOP ((EMPTY C) ))").1), ["SWITCH"; 2]);
    assert_eq!(say("(STOP a 3 SWITCH ())").1, "done");

    say(&format!("(START missed GUEST ({doors}) 60 60)"));
    say("(PLAY missed 0 NIL NIL)");
    assert_eq!(say("(PLAY missed 99999999 NOOP ())").0, 400);
    assert!(["SWITCH", "STAY"].contains(&&*say("(PLAY missed 2 NOOP ((EMPTY C) ))").1));
    say("(ABORT missed)");

    let blind = doors.lines().filter(|line| !line.contains("SEES")).collect::<String>();
    for (id, second) in [("b", "1 (PICK A) ()"), ("c", "()")] {
        say(&format!("(START {id} GUEST ({blind}) 60 60)"));
        say(&format!("(PLAY {id} {})", if id == "b" { "0 NIL NIL" } else { "NIL" }));
        assert_eq!(say(&format!("(PLAY {id} {second})")).1, "NOOP");
    }
}

#[test]
fn a_gamemaster_script_is_refused_a_hidden_game() {
    let scratch = Scratch::new();
    let script = format!("js:{}", scratch.file("player.js", "function play() { return 'pass' }"));
    for library in ["epilog.js", "general.js", "localstorage.js"] {
        scratch.file(library, "");
    }
    assert_fails(
        &["match", &test_game("kuhn.hrf"), &script, "random", "--js-library", &scratch.path("")],
        1,
        "hides information",
    );
}
