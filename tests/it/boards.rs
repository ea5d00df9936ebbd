//! Boards, the names of moves and variants, from the command line and the API.

use serde_json::{Value, json};

use crate::server::serve;
use crate::{ROSHAMBO, Scratch, assert_fails, code_in_docs, json, run, run_with_input, test_game};

const NIM: &str = "role(a) role(b) other(a,b) other(b,a) heap(5) % the size\ninit(left(N)) :- heap(N)  init(control(a))
    legal(take(N)) :- member(N,[1,2]) & left(L) & leq(N,L)
    take(N) :: left(L) & minus(L,N,M) & control(R) & other(R,S) ==> ~left(L) & left(M) & ~control(R) & control(S)
    terminal :- left(0)  goal(R,0) :- control(R)  goal(R,100) :- role(R) & ~control(R)";

#[test]
fn the_board_in_the_docs_draws_what_they_show() {
    let scratch = Scratch::new();
    let game = scratch.file("noughts.hrf", include_str!("../../games/tictactoe/rules.hrf"));
    scratch.file("noughts.board.hrf", code_in_docs("boards.md", "prolog"));
    let expected = code_in_docs("boards.md", "console");
    assert!(run(&["show", &game, "--moves", "b2 a1"]).out.starts_with(expected.split_once('\n').unwrap().1));
}

#[test]
fn a_line_may_mix_names_of_several_words_with_terms() {
    let game = Scratch::new().file("nim.hrf", NIM);
    assert_eq!(
        json(&["show", &game, "--moves", "take 1, take(2) TAKE1"])["state"],
        json!(["control(b)", "left(1)"])
    );
    assert_fails(
        &["show", &game, "--moves", "take 1 grab"],
        1,
        "move 2: `grab` is not legal here; the moves are take 1, take 2",
    );
    let solved = run(&["solve", &game]).out;
    let line = solved.split_once("line").unwrap().1;
    assert!(
        line.trim().starts_with("take 2, ") && json(&["show", &game, "--moves", line])["terminal"] == true,
        "{solved}"
    );
    assert_eq!(json(&["solve", &game])["line"][0], "take(2)");
}

#[test]
fn moves_that_are_made_at_once_are_named_together() {
    let rules = "(role a) (role b) (<= (legal ?r (put 1 2)) (role ?r)) (<= (legal ?r (put 2 1)) (role ?r))
        (<= (next (did ?r ?m)) (does ?r ?m)) (<= terminal (true (did a ?m))) (goal a 50) (goal b 50)";
    let game = Scratch::new().file("both.kif", rules);
    assert_eq!(
        json(&["show", &game, "--moves", "[put 2,1 + put 1,2]"])["state"],
        json!(["did(a,put(2,1))", "did(b,put(1,2))"])
    );
    assert!(run(&["solve", &game]).out.contains(" + put "));
}

#[test]
fn commands_start_from_any_position() {
    let game = Scratch::new().file("nim.hrf", NIM);
    let state = ["--state", "left(3) control(b)"];
    assert_eq!(json(&[&["perft", &game, "2"], &state[..]].concat())["counts"], json!([2, 3]));
    assert_eq!(json(&["perft", &game, "1", "--moves", "take 2 take 2"])["counts"], json!([1]));
    assert_eq!(json(&[&["solve", &game], &state[..]].concat())["goals"]["a"], 100);
    assert_eq!(
        json(&[&["match", &game, "random", "random", "--moves", "take 2"], &state[..]].concat())["players"]
            [0]["wins"],
        1
    );
    assert_fails(&["show", &game, "--state", "left(N)"], 1, "is a variable");
    let kif = Scratch::new().file(
        "count.kif",
        "(role p) (INIT (at 0)) (<= (base ?f) (init ?f)) (legal p go) (<= terminal (true (at 9))) (goal p 0)",
    );
    assert_eq!(json(&["show", &kif, "--state", "at(9)"])["state"], json!(["at(9)"]));
}

#[test]
fn a_person_gets_help_and_hints_and_takes_moves_back() {
    let typed = "undo\n4\n3\nhelp\nundo\n9\n4\n3\n4\n3\n4\n3\nhint\n4\n";
    let ran = run_with_input(&["match", "connectfour", "human", "human", "--json"], typed);
    for said in [
        "no move to take back",
        "  undo ",
        "`9` is not legal",
        "Try 4: it is sure of 100 points",
        "7. red plays 4",
    ] {
        assert!(ran.err.contains(said), "{said}: {}", ran.err);
    }
    assert_eq!(ran.err.matches("1. red plays 4").count(), 2);
    let ran = run_with_input(&["match", &test_game("kuhn.hrf"), "human", "random"], "undo\nhint\nquit\n");
    assert!(ran.err.contains("cannot be taken back") && ran.err.contains("Try "), "{}", ran.err);
}

#[test]
fn an_author_saves_the_guess_and_is_shown_a_fault_in_it() {
    let scratch = Scratch::new();
    let game = scratch.path("fresh");
    json(&["new", &game]);
    let guess = run(&["board", &game]).out;
    scratch.file("fresh/board.hrf", &guess);
    assert_eq!(json(&["check", &game, "--seconds", "0.5"])["diagnostics"], json!([]));
    scratch.file("fresh/board.hrf", guess.replace("squares", "sqares"));
    let ran = run(&["check", &game, "--seconds", "0.5", "--json"]);
    let fault = &serde_json::from_str::<Value>(&ran.out).unwrap()["diagnostics"][0];
    assert_eq!(
        (ran.status, &fault["file"], &fault["code"], &fault["line"]),
        (1, &json!("board"), &json!("bad-board"), &json!(3))
    );
    assert!(run(&["show", &game]).err.contains("line 3, column 6"));
}

#[test]
fn a_variant_replaces_facts_and_a_wrong_one_is_explained() {
    let scratch = Scratch::new();
    scratch.file("nim/rules.hrf", NIM);
    scratch.file("nim/description.md", "---\nvariant Big: heap(9)\nvariant bad: heep(2)\n---\n");
    let game = scratch.path("nim");
    assert_eq!(json(&["show", &format!("{game}:big")])["state"], json!(["control(a)", "left(9)"]));
    assert_fails(&["show", &format!("{game}:huge")], 1, "no variant `huge`; it has big, bad");
    assert_fails(&["show", &format!("{game}:bad")], 1, "no fact like `heep(2)`");
    assert!(run(&["check", &game]).out.contains("bad-variant"));
    let length = |game| json(&["bench", game, "--seconds", "0.01"])["mean_length"].as_f64().unwrap().round();
    assert_eq!(["skirmish", "skirmish:50", "skirmish50"].map(length), [34.0, 50.0, 50.0]);
}

#[test]
fn only_the_first_six_names_win_over_a_persons_own_games() {
    let scratch = Scratch::new();
    for path in [
        "chess/rules.hrf",
        "tictactoe/rules.hrf",
        "data/games/hex/rules.hrf",
        "data/games/wuzifei/rules.hrf",
        "go/notes.txt",
    ] {
        scratch.file(path, NIM);
    }
    let server = serve(&scratch, &[]);
    let copy = json!({ "rulesheet": NIM, "description": include_str!("../../games/reversi/description.md") });
    assert_eq!(server.api("PUT /api/games/reversi", &copy)["shipped"], false);
    for (name, is_own) in [
        ("chess", true),
        ("hex", true),
        ("reversi", true),
        ("tictactoe", false),
        ("wuzifei", false),
        ("go", false),
    ] {
        let output = crate::anygame()
            .current_dir(scratch.path(""))
            .args(["show", name, "--json", "--data", "data"])
            .output()
            .unwrap();
        assert!(output.status.success(), "{name}");
        assert_eq!(String::from_utf8_lossy(&output.stdout).contains("left(5)"), is_own, "{name}");
    }
    server.api("DELETE /api/games/reversi", &Value::Null);
    assert_eq!(server.api("GET /api/games/reversi", &Value::Null)["shipped"], true);
}

#[test]
fn a_match_names_its_moves_also_after_a_take_back_and_a_restart() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    let seats = json!({ "x": { "kind": "person" }, "o": { "kind": "person" } });
    let keys =
        server.api("POST /api/matches", &json!({ "game": "tictactoe", "seats": seats }))["keys"].clone();
    let play = |action: &str| {
        server.api("POST /api/matches/1/moves", &json!({ "key": keys["x"], "step": 0, "move": action }))
    };
    assert_eq!(play("mark(1,3)")["notation"], json!([{ "x": "c1" }]));
    server.api("POST /api/matches/1/take-back", &json!({ "key": keys["x"] }));
    assert_eq!(play("mark(2,2)")["notation"], json!([{ "x": "b2" }]));
    drop(server);
    let server = serve(&scratch, &[]);
    let view = server.api("GET /api/matches/1", &Value::Null);
    assert_eq!(
        (&view["notation"], &view["history"]),
        (&json!([{ "x": "b2" }]), &json!([{ "x": "mark(2,2)" }]))
    );
    let analysis = server.api("GET /api/matches/1/steps/1/analysis", &Value::Null);
    assert_eq!(analysis["moves"][0]["name"].as_str().unwrap().len(), 2);
}

#[test]
fn a_board_that_fails_gives_way_to_the_automatic_one() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    server.api(
        "PUT /api/games/nim",
        &json!({ "rulesheet": NIM, "board": "space(heap,pit,0,0)\npieces(heap,seed,red,N) :- left(N)" }),
    );
    let draw = |fact: &str| {
        server
            .api("POST /api/games/nim/picture", &json!({ "state": [fact], "legal": ["take(1)", "take(1)"] }))
    };
    let drawn = draw("left(4)");
    assert_eq!(
        (&drawn["picture"]["spaces"][0]["pieces"][0]["count"], &drawn["automatic"]),
        (&json!(4), &json!(false))
    );
    assert_eq!(
        drawn["picture"]["moves"],
        json!([{ "move": "take(1)", "name": "take 1", "routes": [], "icon": null }])
    );
    let drawn = draw("left(many)");
    assert!(drawn["automatic"] == true && drawn["fault"].as_str().unwrap().starts_with("line 2"), "{drawn}");
    assert_eq!(draw("((")["automatic"], false);
    server.api("PUT /api/games/hands", &json!({ "rulesheet": ROSHAMBO }));
    assert_eq!(server.api("GET /api/games/hands/preview", &Value::Null)["automatic"], true);
}
