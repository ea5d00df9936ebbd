//! The shipped games.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{json, run, test_game};

fn shipped() -> Vec<Value> {
    json(&["games"])["games"].as_array().unwrap().clone()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn assert_is_clean_and_compiled(name: &str) {
    let report = json(&["bench", name, "--seconds", "0.01", "--engine", "circuit"]);
    assert!(report["playouts_per_second"].as_f64().unwrap() > 0.0, "{name}");
    assert_eq!(json(&["check", name, "--seconds", "0.5"])["diagnostics"], json!([]), "{name}");
}

#[test]
fn every_game_runs_on_the_circuit_and_has_no_warning() {
    assert!(shipped().len() >= 30);
    shipped().iter().for_each(|game| assert_is_clean_and_compiled(text(&game["name"])));
}

#[test]
#[ignore = "compiles many games"]
fn so_does_every_variant() {
    for game in shipped() {
        for variant in game["variants"].as_array().unwrap() {
            assert_is_clean_and_compiled(&format!("{}:{}", text(&game["name"]), text(variant)));
        }
    }
}

#[test]
fn every_game_has_a_board_and_a_description_that_agrees_with_its_rules() {
    for game in shipped() {
        let name = text(&game["name"]);
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("games").join(name);
        assert_eq!(folder.join("style.js").exists(), !game["founding"].is_null(), "{name}");
        assert_eq!(folder.join("board.hrf").exists(), folder.join("rules.hrf").exists(), "{name}");
        let description = std::fs::read_to_string(folder.join("description.md")).unwrap();
        let preview = description.lines().find_map(|line| line.strip_prefix("preview:")).expect(name);
        let position = json(&["show", name, "--moves", preview]);
        let roles = position["goals"].as_object().unwrap();
        let has_dice = roles.contains_key("random");
        let luck = if position.get("percepts").is_some() {
            "hidden"
        } else if has_dice {
            "dice"
        } else {
            "none"
        };
        assert_eq!(
            (&game["players"], &game["luck"]),
            (&json!(roles.len() - usize::from(has_dice)), &json!(luck)),
            "{name}"
        );
        assert!(game["minutes"].is_number() && game["result"].is_string() && game["summary"] != "", "{name}");
    }
}

/// A position, and what is known of it from elsewhere.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    about: String,
    game: Option<String>,
    state: Option<String>,
    #[serde(default)]
    moves: String,
    perft: Option<Vec<u64>>,
    legal: Option<Vec<String>>,
    goals: Option<BTreeMap<String, f64>>,
    #[serde(default)]
    facts: Vec<String>,
}

impl Case {
    fn check(&self, game: &str) {
        let mut position = vec![self.game.as_deref().unwrap_or(game), "--moves", &self.moves];
        position.extend(self.state.iter().flat_map(|state| ["--state", state]));
        let about = format!("{game}: {}", self.about);
        if let Some(counts) = &self.perft {
            let depth = counts.len().to_string();
            assert_eq!(
                json(&[&["perft"], &position[..], &[&depth]].concat())["counts"],
                json!(counts),
                "{about}"
            );
        }
        let line = json(&[&["show"], &position[..]].concat());
        if let Some(mut legal) = self.legal.clone() {
            legal.sort();
            let found: Vec<_> = line["legal"]
                .as_object()
                .into_iter()
                .flatten()
                .flat_map(|(_, moves)| moves.as_array().unwrap())
                .collect();
            assert_eq!(json!(found), json!(legal), "{about}");
        }
        for (role, goal) in self.goals.iter().flatten() {
            assert_eq!(
                (&line["terminal"], line["goals"][role].as_f64()),
                (&json!(true), Some(*goal)),
                "{about}"
            );
        }
        let state = line["state"].as_array().unwrap();
        assert!(self.facts.iter().all(|fact| state.contains(&json!(fact))), "{about}: {line}");
        assert!(
            self.perft.is_some() || self.legal.is_some() || self.goals.is_some() || !self.facts.is_empty(),
            "{about}"
        );
    }
}

#[test]
fn published_counts_and_rare_rules_come_out_right() {
    for path in Path::new(&test_game("library")).read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let file: BTreeMap<String, Vec<Case>> =
            toml::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        file["case"].iter().for_each(|case| case.check(path.file_stem().unwrap().to_str().unwrap()));
    }
}

#[test]
fn chess_is_read_and_written_in_algebraic_notation() {
    let shown = run(&["show", "chess", "--moves", "e4 e5 Nf3 Nc6 Bc4 Bc5 O-O Nf6 d3 d6"]).out;
    assert!(
        shown.contains("1  R  N  B  Q  .  R  K  .") && shown.contains(" Nbd2 ") && shown.contains(" Bxf7"),
        "{shown}"
    );
    let played = crate::run_with_input(&["match", "chess", "human", "human", "--moves", "f3 e5 g4"], "qh4\n");
    assert!(played.err.contains("4. black plays Qh4#"), "{}", played.err);
}

#[test]
fn a_pair_in_liars_dice_is_drawn_as_two_dice() {
    let shown = run(&["show", "liarsdice", "--state", "die(red,1,2) die(red,2,2) control(red)"]).out;
    assert!(shown.contains("cup red: [2] [2]\n"), "{shown}");
}
