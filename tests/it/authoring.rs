//! `import`, `new`, `playtest`, and files as people save them.

use serde_json::json;

use crate::shared::shared;
use crate::{ROSHAMBO, Scratch, assert_fails, json, run, test_game};

const RULES: &str = "% A café game\nrole(p) init(control(p))\nlegal(go(1)) legal(go(2))\n%%% what moves do\ngo(X) :: done\nterminal :- done\ngoal(p,100)\n";
const SCRIPT: &str = "// draws it\nfunction renderstate (state) {\n//alert('a; b');\nreturn document.createTextNode('http://a')}\n";

#[test]
fn files_as_people_save_them_give_the_same_game() {
    let scratch = Scratch::new();
    for text in [RULES, ROSHAMBO] {
        let expected = json(&["show", &scratch.file("plain", text)]);
        let utf16 = |unit: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect::<Vec<_>>()
        };
        let texts = [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace(' ', "\u{a0}"),
            text.replace(' ', "\t"),
            format!("My game:\n\n```prolog\n{text}```\n"),
        ];
        let encodings =
            [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), text.chars().map(|c| c as u8).collect()];
        for bytes in texts.map(String::into_bytes).into_iter().chain(encodings) {
            assert_eq!(
                json(&["show", &scratch.file("game.kif.txt", &bytes)]),
                expected,
                "{}",
                String::from_utf8_lossy(&bytes)
            );
        }
    }
}

#[test]
fn a_page_gives_its_game_as_html_as_text_and_without_its_line_breaks() {
    let scratch = Scratch::new();
    let text = format!(
        "Gamemaster\ntiny\nDescription\nGo *once*.\nRulesheet\n{RULES}Stylesheet\n{SCRIPT}Ownership\nThe project\n"
    );
    let manager = format!(
        "<html><script>{SCRIPT}</script><textarea id='library'>{}</textarea>",
        RULES.replace("go(X) ::", "go(X) :: true &amp;")
    );
    let pages = [format!("<p>{}", text.replace('\n', "<br>")), text.replace('\n', " "), manager, text];
    for (number, page) in pages.iter().enumerate() {
        let folder = scratch.path(&format!("game{number}"));
        let ran = run(&["import", &scratch.file("page", page), &folder]);
        assert_eq!((ran.status, ran.err.contains("lost its line breaks")), (0, number == 1), "{}", ran.err);
        for game in [&folder, &scratch.path("page")] {
            assert_eq!(json(&["show", game, "--moves", "go(2)"])["terminal"], true, "{page}");
        }
        let script = std::fs::read_to_string(format!("{folder}/style.js")).unwrap();
        assert!(script.lines().any(|line| line.trim_start().starts_with("function renderstate")), "{script}");
        assert!(
            script
                .lines()
                .any(|line| line.trim_start().starts_with("return document.createTextNode('http://a')}")),
            "{script}"
        );
    }
    assert_fails(&["import", &scratch.path("page"), &scratch.path("game0")], 1, "exists already");
    assert_fails(
        &["import", &scratch.file("page", "<html>Not found</html>"), &scratch.path("none")],
        1,
        "has no rulesheet",
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_pages_import_and_verify() {
    let scratch = Scratch::new();
    for game in ["skirmish", "leafymcfairface"] {
        json(&["import", &shared(&format!("seeds/{game}.page.txt")), &scratch.path(game)]);
        json(&["verify", &scratch.path(game), &shared(&format!("games/epilog/{game}.trace.jsonl"))]);
    }
}

#[test]
fn a_playtest_finds_the_winning_seat_and_what_never_comes_up() {
    let scratch = Scratch::new();
    let rules = std::fs::read_to_string(test_game("trio.hrf")).unwrap().replace("stones(7)", "stones(2)");
    let game = scratch.file(
        "<b>.hrf",
        rules + "action(take(1)) action(take(3))\ntake(N) :: stones(9) ==> rich\nterminal :- rich\n",
    );
    let outcome = json(&["playtest", &game, "--seconds", "3", "--report", &scratch.path("report.html")]);
    let wins = &outcome["random"]["seats"][0]["wins"];
    assert!(
        wins["low"].as_f64() < Some(60.0)
            && wins["high"].as_f64() > Some(40.0)
            && outcome["random"]["seats"][2]["wins"]["mean"] == 0.0
    );
    assert_eq!(outcome["coverage"]["unused_moves"], json!(["take(3)"]));
    assert_eq!(
        outcome["coverage"]["unused_rules"],
        json!([{ "line": 12, "head": "take(N)" }, { "line": 13, "head": "terminal" }])
    );
    let report = std::fs::read_to_string(scratch.path("report.html")).unwrap();
    assert!(report.contains("<svg") && report.contains("Playtest of &lt;b&gt;") && !report.contains("http"));
}
