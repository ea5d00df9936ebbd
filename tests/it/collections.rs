//! `anygame import FOLDER`

use serde_json::{Value, json};

use crate::server::serve;
use crate::{ROSHAMBO, Scratch, assert_fails, json};

const TICTACTOE: &str = include_str!("../../games/tictactoe/rules.hrf");

fn pairs(list: &Value, keys: [&str; 2]) -> Vec<String> {
    let pair = |each: &Value| keys.map(|key| each[key].as_str().unwrap_or("-")).join(": ");
    list.as_array().unwrap().iter().map(pair).collect()
}

#[test]
fn every_kind_of_game_comes_in_once_with_a_report() {
    let scratch = Scratch::new();
    let script = "function renderstate(state) { return '../library/noughts/x.svg' }";
    let page =
        format!("<html><script>{script}</script><textarea id='library'>{TICTACTOE} page</textarea></html>");
    let metadata = r#"{"gameName": "Rock\n*paper*", "rulesheet": "r.kif", "stylesheet": "r.xsl", "description": "r.txt"}"#;
    for (path, text) in [
        ("broken.hrf", "role(x"),
        ("games/hands/METADATA", metadata),
        ("games/hands/r.kif", "(role old)"),
        ("games/hands/r.txt", "2 * 3"),
        ("games/hands/r.xsl", ""),
        ("games/hands/v2/r.kif", "(role older)"),
        ("games/hands/v10/r.kif", ROSHAMBO),
        ("dots/rules.hrf", "role(dot)"),
        ("dots/big/dot.svg", "<svg>dot</svg>"),
        ("index.html", "<html>Welcome</html>"),
        ("library/noughts/rulesheet.hrf", TICTACTOE),
        ("library/noughts/stylesheet.js", script),
        ("library/noughts/x.svg", "<svg>x</svg>"),
        ("my game!/rules.kif", ROSHAMBO),
        ("pages/tictactoe.html", &page),
    ] {
        scratch.file(&format!("all/{path}"), text);
    }
    let import = || json(&["import", &scratch.path("all"), "--data", &scratch.path("data")]);
    let report = import();
    let renamed = [
        "dots: -",
        "hands: -",
        "noughts: -",
        "my-game-: `my game!` cannot be a game's name",
        "tictactoe-2: `tictactoe` is taken",
    ];
    assert_eq!(pairs(&report["games"], ["name", "renamed"]), renamed);
    let skipped = pairs(&report["skipped"], ["path", "reason"]);
    let reasons = [
        "all/broken.hrf: its rules have a fault at line 1",
        "all/games/hands/r.xsl: it is XSLT",
        "all/index.html: it is no page",
    ];
    assert!(
        skipped.len() == 3 && skipped.iter().zip(reasons).all(|(found, start)| found.starts_with(start)),
        "{skipped:?}"
    );
    assert_eq!(import()["games"], json!([]));

    let server = serve(&scratch, &[]);
    let game = |name: &str| server.api(&format!("GET /api/games/{name}"), &Value::Null);
    let hands = game("hands");
    assert_eq!(
        [&hands["title"], &hands["players"], &hands["description_html"]],
        [&json!("Rock *paper*"), &json!(2), &json!("<p>2 * 3</p>\n")]
    );
    assert!(
        ["noughts", "tictactoe-2"]
            .iter()
            .all(|name| game(name)["texts"]["stylesheet"].as_str().unwrap().contains("renderstate"))
    );
    assert_eq!(server.request("GET /library/dots/big/dot.svg", "", "").1, "<svg>dot</svg>");
    assert_eq!(server.request("GET /library/noughts/x.svg", "", "").1, "<svg>x</svg>");
}

#[test]
fn paths_from_a_browser_cannot_leave_the_data_folder() {
    let scratch = Scratch::new();
    let server = serve(&scratch, &[]);
    // The content is `role(x)`.
    let files = ["../../rules.hrf", "/tmp/a.hrf", "library/../b.png", "library/c/../../../d.png"]
        .map(|path| json!({ "path": path, "content": "cm9sZSh4KQ==" }));
    let report = server.api("POST /api/collections", &json!({ "files": files }));
    assert_eq!(
        (pairs(&report["games"], ["name", "path"]), &report["images"]),
        (vec!["game: ../../rules.hrf".to_owned(), "a: /tmp/a.hrf".to_owned()], &json!(0))
    );
}

#[test]
fn a_wrong_path_is_explained() {
    let scratch = Scratch::new();
    assert_fails(&["import", &scratch.path("")], 1, "there is no rulesheet");
    assert_fails(&["import", &scratch.path("missing")], 1, "cannot read");
    assert_fails(&["import", &scratch.file("page.html", "")], 2, "name the folder to make");
}
