//! Scripts that pass the sandbox's limits. Each is bounded, and aims only at what its test has set up.
//!
//! A script is given no way to files, the network or processes, so `python/tests/test_sandbox.py` tries those on the sandbox alone.

use std::net::TcpListener;

use serde_json::json;

use super::{Class, FLOOD, picker, script};

#[test]
#[ignore = "needs Node and bubblewrap"]
fn each_gets_its_own_error_while_a_match_beside_it_has_no_late_move() {
    let class = Class::new(&["--player-memory", "256"]);
    let (ann, bob) = (class.student("ann"), class.student("bob"));
    let terms = json!({ "games": ["pick"], "opponents": ["random"], "rounds": 1000, "play_clock": 2 });
    let assignment =
        class.ask(&class.teacher, "POST /api/assignments", json!({ "name": "Beside", "terms": terms }))["id"]
            .as_i64();
    class.upload(&ann, &picker(3), assignment);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let store = json!(class.scratch.path("data/anygame.sqlite"));
    for (play, error) in [
        (
            format!("return process.getBuiltinModule('fs').readFileSync({store}, 'latin1').slice(0, 6)"),
            "process is not defined",
        ),
        (format!("process.getBuiltinModule('net').connect({port}, '127.0.0.1')"), "process is not defined"),
        ("for (var end = Date.now() + 600000; Date.now() < end;);".to_owned(), "late at step 1"),
        (FLOOD.to_owned(), "it printed more than 16 MB"),
        (
            "for (var all = []; all.length < 100;) all.push(new Array(1e6).fill(1))".to_owned(),
            "its 256 MB of memory",
        ),
        (
            "for (this.all = []; all.length < 80;) all.push(new Uint8Array(1e7).fill(1))".to_owned(),
            "its 256 MB of memory",
        ),
        ("process.getBuiltinModule('child_process').execSync('true')".to_owned(), "process is not defined"),
    ] {
        let trial = class.trial(class.upload(&bob, &script(&play), None));
        let errors = class.get(&bob, &format!("matches/{}", trial["match"]))["errors"].take();
        assert!(format!("{trial} {errors}").contains(error), "{play}: {trial} {errors}");
        assert!(class.get(&bob, &format!("matches/{}/output", trial["match"])).to_string().len() < 200_000);
    }
    assert!(listener.accept().is_err());
    let beside = class.get(&ann, "assignments")["assignments"][0]["own"]["latest"].take();
    assert!(
        beside["played"].as_u64() > Some(0) && beside["grade"].is_null() && beside["errors"] == 0,
        "{beside}"
    );
}
