//! Assignments, the ladder and the knockout.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Class, FLOOD, cells, encoded, picker, script};
use crate::nats::{free_port, nats_server};
use crate::service::{Service, wait_until};
use crate::{Scratch, assert_fails, json};

/// An assignment against players that always pick 1 and 2, of which the second needs all the points.
fn against_pickers(class: &Class, rounds: usize) -> i64 {
    let [one, two] =
        [1, 2].map(|number| format!("submission:{}", class.upload(&class.teacher, &picker(number), None)));
    class.assign(
        "First",
        json!([{ "name": "one", "player": one }, { "name": "two", "player": two, "threshold": 100 }]),
        rounds,
    )
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row["latest"][key].clone()).collect()
}

fn csv(class: &Class, assignment: i64, name: &str) -> String {
    class.get(&class.teacher, &format!("assignments/{assignment}/{name}.csv")).as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs Node and bubblewrap"]
fn grades_survive_a_kill_equal_a_recount_and_change_only_for_who_hands_in_again() {
    let mut class = Class::new(&[]);
    let assignment = against_pickers(&class, 3);
    let students = ["ann", "bob", "cy", "dee"].map(|login| class.student(login));
    (1..=3)
        .for_each(|number| _ = class.upload(&students[number - 1], &picker(number as u8), Some(assignment)));
    wait_until(|| cells(&csv(&class, assignment, "matches")).len() > 5);
    let before_kill = csv(&class, assignment, "matches");
    class.kill_and_restart(&[]);
    assert!(before_kill.lines().count() < 37);

    let rows = class.grades(assignment);
    assert_eq!(column(&rows, "grade"), json!([50.0, 50.0, 100.0, null]));
    assert_eq!(column(&rows, "score"), json!([25.0, 75.0, 100.0, null]));
    let matches = csv(&class, assignment, "matches");
    let replays = |csv: &str| -> BTreeSet<String> {
        cells(csv)[1..].iter().map(|row| row[11].split_once("/matches/").unwrap().1.to_owned()).collect()
    };
    assert!(replays(&matches).len() == 36 && replays(&matches).is_superset(&replays(&before_kill)));
    for row in &cells(&matches)[1..] {
        let played = class.get(&class.teacher, &format!("matches/{}", row[11].rsplit('/').nth(1).unwrap()));
        assert_eq!(played["seats"][row[7]]["name"], format!("{} v1", row[0]));
        assert_eq!(
            played["outcomes"][row[7]],
            ["loss", "draw", "win"][(2.0 * row[8].parse::<f64>().unwrap()) as usize]
        );
    }

    let before = csv(&class, assignment, "grades");
    class.upload(&students[0], &picker(3), Some(assignment));
    assert_eq!(column(&class.grades(assignment), "grade")[0], 100.0);
    let after = csv(&class, assignment, "grades");
    let changed: Vec<_> = before.lines().zip(after.lines()).map(|(old, new)| old != new).collect();
    assert_eq!(changed, [false, true, false, false, false]);
    assert_eq!(replays(&csv(&class, assignment, "matches")).difference(&replays(&matches)).count(), 12);

    // The same files are the same version, whose matches stand.
    class.upload(&students[0], &picker(1), Some(assignment));
    assert_eq!(csv(&class, assignment, "matches"), matches);
}

#[test]
#[ignore = "needs Node and bubblewrap"]
fn a_deadline_marks_or_refuses_what_comes_after_it_and_a_threshold_can_move() {
    let class = Class::new(&[]);
    let assignment = against_pickers(&class, 1);
    let ann = class.student("ann");
    class.upload(&ann, &picker(2), Some(assignment));
    let deadline = column(&class.grades(assignment), "handed_in")[0].take();
    let change = |accepts_late: bool, thresholds: Value| {
        let body = json!({ "name": "First", "deadline": deadline, "accepts_late": accepts_late, "thresholds": thresholds });
        class.ask(&class.teacher, &format!("PUT /api/assignments/{assignment}"), body)
    };
    change(false, json!([50, 100]));
    let late = json!({ "files": [encoded("player.js", &picker(3))], "assignment": assignment });
    class.assert_refused(&ann, "POST /api/submissions", late, 409, "takes nothing late");
    change(true, json!([50, 100]));
    class.upload(&ann, &picker(2), Some(assignment));
    assert_eq!(column(&class.grades(assignment), "late"), json!([false]));

    let token = class.ask(&ann, "POST /api/account/token", Value::Null)["token"].take();
    let file = class.scratch.file("mine.js", picker(3));
    let command = ["submit", &file, "--url", &class.server.url(), "--token", token.as_str().unwrap()];
    assert_fails(&command, 2, "give --assignment with one of `First`");
    assert_fails(&[&command[..5], &["wrong"]].concat(), 1, "the token is wrong");
    assert_eq!(json(&[&command[..], &["--assignment", "first"]].concat())["number"], 2);
    class.grades(assignment);
    let figures = || {
        let csv = csv(&class, assignment, "grades");
        let table = cells(&csv);
        ["grade", "late", "on_time_grade"]
            .map(|name| table[1][table[0].iter().position(|each| *each == name).unwrap()].to_owned())
    };
    assert_eq!(figures(), ["100", "yes", "50"]);
    change(true, json!([50, 50]));
    assert_eq!(figures(), ["100", "yes", "100"]);
}

#[test]
#[ignore = "needs Node and bubblewrap"]
fn the_ladder_rates_the_latest_versions_and_seeds_the_knockout() {
    let mut class = Class::new(&[]);
    let students = ["ann", "bob", "cy"].map(|login| class.student(login));
    (1..=3).for_each(|number| _ = class.upload(&students[number - 1], &picker(number as u8), None));
    class.start_ladder(6);
    let ranking = |class: &Class| {
        let ladder = class.settled_ladder();
        let rows = ladder["rows"].as_array().unwrap();
        assert!(rows.iter().all(|row| row["standing"]["matches"].as_u64() >= Some(6)), "{ladder}");
        rows.iter()
            .filter(|row| row["account"].is_number())
            .map(|row| row["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(ranking(&class), ["cy v1", "bob v1", "ann v1"]);
    let settled = class.settled_ladder();
    class.kill_and_restart(&[]);
    assert_eq!(class.settled_ladder(), settled);

    let id = class.knockout();
    let bracket = class.get(&students[0], &format!("tournaments/{id}/bracket"));
    let ties = |stage: usize| -> Vec<String> {
        let player =
            |each: &Value| format!("{} {} {}", each["name"].as_str().unwrap(), each["points"], each["won"]);
        bracket["stages"][stage]
            .as_array()
            .unwrap()
            .iter()
            .map(|tie| tie["players"].as_array().unwrap().iter().map(player).collect::<Vec<_>>().join(", "))
            .collect()
    };
    assert_eq!(ties(0), ["cy 0.0 true", "bob 2.0 true, ann 0.0 false"]);
    assert_eq!(ties(1), ["cy 2.0 true, bob 0.0 false"]);
    assert_eq!(
        bracket["boards"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|board| board["position"]["over"] == true)
            .count(),
        4
    );

    class.upload(&students[2], &script("return 'go(' + 1 + ')'"), None);
    let later = ranking(&class);
    assert!(later[0] == "bob v1" && later.contains(&"cy v2".to_owned()) && later.len() == 3, "{later:?}");
}

#[test]
#[ignore = "needs Node, bubblewrap and nats-server"]
fn workers_grade_and_rate_in_a_sandbox_and_only_if_they_allow_submissions() {
    let (scratch, port) = (Scratch::new(), free_port());
    let url = format!("nats://127.0.0.1:{port}");
    let _nats = nats_server(&scratch, port, &[]);
    let mut class = Class::in_folder(scratch, &["--nats", &url]);
    let assignment = class.assign("First", json!(["random"]), 1);
    let ann = class.student("ann");
    let _wary = Service::of(&["worker", "--nats", &url, "--cores", "1"]);
    class.trial(class.upload(&ann, &script(FLOOD), Some(assignment)));
    class.start_ladder(2);
    let page = || class.get(&class.teacher, &format!("assignments/{assignment}/grades"));
    wait_until(|| {
        page()["holdup"].as_str().is_some_and(|reason| reason.contains("no worker has been taking"))
    });
    assert_eq!(page()["waiting"], 2);
    class.kill_and_restart(&["--nats", &url]);

    let _worker = Service::of(&["worker", "--nats", &url, "--cores", "1", "--allow-submissions"]);
    assert_eq!(column(&class.grades(assignment), "errors"), json!([2]));
    let played = &class.get(&ann, &format!("assignments/{assignment}/grades/{}", ann.id))["latest"]["matches"]
        [0]["match"];
    assert_eq!(
        class.get(&ann, &format!("matches/{played}"))["errors"][0]["detail"],
        "it printed more than 16 MB"
    );
    assert!(
        class.get(&ann, &format!("matches/{played}/output"))["output"][0]["text"]
            .as_str()
            .unwrap()
            .starts_with("xxx")
    );
    assert_eq!(class.settled_ladder()["ladder"]["matches"], 2);
}
