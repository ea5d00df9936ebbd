//! What a student has for debugging: errors with their lines, output by step, and practice matches.

use serde_json::{Value, json};

use super::{Class, PICK, encoded, picker, script};
use crate::outside::library;
use crate::service::wait_until;
use crate::{Scratch, json};

const THROWER: &str = "console.log('thinking', { depth: 2 }); (function search() { null.depth })()";

#[test]
#[ignore = "needs Node and bubblewrap"]
fn a_trial_tells_an_exception_no_move_and_nonsense_apart() {
    let class = Class::new(&[]);
    let ann = class.student("ann");
    for (play, error) in [
        (
            THROWER,
            "crashed at step 1: TypeError: Cannot read properties of null (reading 'depth') (player.js, line 4)",
        ),
        ("return false", "no-move at step 1: it gave no move"),
        ("return 'mark(1,'", "unparsable at step 1"),
        (
            "return (",
            "crashed at the start: player.js: SyntaxError: Unexpected token '}' (player.js, line 5)",
        ),
    ] {
        let trial = class.trial(class.upload(&ann, &script(play), None));
        assert!(trial["error"].as_str().unwrap().starts_with(error), "{trial}");
        if play == THROWER {
            let output = class.get(&ann, &format!("matches/{}/output", trial["match"]));
            let text = output["output"][0]["text"].as_str().unwrap();
            assert!(
                text.starts_with("thinking { depth: 2 }\n") && text.contains("at search (player.js:4:"),
                "{text}"
            );
        }
    }
    for (files, reason) in [
        (json!([encoded("essay.pdf", "%PDF")]), "none was given"),
        (json!([encoded("a.html", "<script src='missing.js'></script>")]), "needs missing.js"),
    ] {
        class.assert_refused(&ann, "POST /api/submissions", json!({ "files": files }), 422, reason);
    }
}

#[test]
#[ignore = "needs Node and bubblewrap"]
fn practice_is_against_a_level_or_an_earlier_version_until_the_time_is_used_up() {
    let class = Class::new(&["--practice-minutes", "0.1"]);
    let (ann, bob) = (class.student("ann"), class.student("bob"));
    let [old, new] = [1, 3].map(|number| class.upload(&ann, &picker(number), None));
    let request = |submission: i64, opponent: &str| json!({ "submission": submission, "game": "pick", "role": "b", "opponent": opponent, "play_clock": 30 });
    let practise = |submission, opponent: &str| {
        class.ask(&ann, "POST /api/practice", request(submission, opponent));
        wait_until(|| class.get(&ann, "practice")["waiting"] == json!([]));
        class.get(&ann, "matches?mine=true&game=pick")["matches"][0].take()
    };
    let played = practise(new, &format!("submission:{old}"));
    assert_eq!((&played["seats"]["a"]["name"], &played["outcomes"]["b"]), (&json!("ann v1"), &json!("win")));
    assert_eq!(practise(new, "easy")["seats"]["a"]["name"], "easy");
    class.assert_refused(
        &ann,
        "POST /api/practice",
        request(new, "http://127.0.0.1:1"),
        422,
        "the opponent is",
    );
    let bobs = class.upload(&bob, &picker(2), None);
    class.assert_refused(
        &bob,
        "POST /api/practice",
        request(bobs, &format!("submission:{old}")),
        403,
        "somebody else's",
    );

    let slow = class.upload(&ann, &script("if (!this.slept) for (var end = Date.now() + 7000; Date.now() < end;); this.slept = true; return 'go(1)'"), None);
    assert!(practise(slow, "random")["verdict"]["reason"].as_str().unwrap().contains("are used up"));
    class.assert_refused(&ann, "POST /api/practice", request(new, "random"), 429, "are used up");
    class.ask(&bob, "POST /api/practice", request(bobs, "random"));
}

#[test]
#[ignore = "needs Node and bubblewrap"]
fn a_student_plays_their_own_player_at_the_board_across_a_restart() {
    let mut class = Class::new(&[]);
    let ann = class.student("ann");
    let counter = "this.heard = (this.heard || 0) + 1; console.log(this.heard); return ['mark(1,1)', 0, 'mark(1,2)', 0, 'nonsense'][this.heard - 1]";
    let program =
        json!({ "kind": "program", "submission": class.upload(&ann, &script(counter), None), "seconds": 30 });
    let created = class.ask(
        &ann,
        "POST /api/matches",
        json!({ "game": "tictactoe", "seats": { "x": program, "o": { "kind": "person" } } }),
    );
    let path = format!("matches/{}", created["match"]["id"]);
    let answer = |class: &Class, step: usize, action: &str| {
        wait_until(|| class.get(&ann, &path)["step"] == step);
        class.ask(
            &ann,
            &format!("POST /api/{path}/moves"),
            json!({ "key": created["keys"]["o"], "step": step, "move": action }),
        );
        wait_until(|| class.get(&ann, &path)["step"] == step + 2);
    };
    answer(&class, 1, "mark(3,3)");
    class.kill_and_restart(&[]);
    answer(&class, 3, "mark(3,2)");
    let view = class.get(&ann, &path);
    assert_eq!(
        (&view["history"][2]["x"], &view["errors"][0]["kind"], &view["take_back"]),
        (&json!("mark(1,2)"), &json!("illegal"), &json!({}))
    );
    let output = class.get(&ann, &format!("{path}/output"))["output"].take();
    let printed: Vec<_> =
        output.as_array().unwrap().iter().map(|note| json!([note["step"], note["text"]])).collect();
    assert_eq!(printed, (0..5).map(|step| json!([step, format!("{}\n", step + 1)])).collect::<Vec<Value>>());
}

#[test]
#[ignore = "needs Node"]
fn a_log_has_each_seats_output_by_step_with_its_errors() {
    let scratch = Scratch::new();
    let player = format!("js:{}", scratch.file("mine.js", script(THROWER)));
    let options = [
        "--js-library",
        &library(&scratch),
        "--log",
        &scratch.path("logs"),
        "--play-clock",
        "60",
        "--matches",
        "2",
        "--rotate",
    ];
    json(&[&["match", &scratch.file("pick.hrf", PICK), &player, "random"], &options[..]].concat());
    let log = std::fs::read_to_string(scratch.path("logs/match1-seat1-b.log")).unwrap();
    let second_step = log.split_once("--- step 1\n").unwrap().1;
    assert!(
        second_step.starts_with("thinking { depth: 2 }\n") && second_step.contains("(mine.js, line 4)]"),
        "{log}"
    );
    assert_eq!(std::fs::read_dir(scratch.path("logs")).unwrap().count(), 2);
}
