//! A tournament that the first release stored is resumed as it was begun.

use anygame_protocol::PlayerConfig;
use anygame_referee::driver::DiceSource;
use anygame_tournament::{FoundGame, Plan, Resolver, Unresolved, file};

const STORED: &str = r#"{"name":"Cup","games":[{"name":"g","rulesheet":"role(old)","roles":["old"]}],
    "players":[{"name":"random","contestant":{"BuiltIn":"random"}}],"format":"round-robin","rounds":1,
    "start_clock":{"secs":10,"nanos":0},"play_clock":{"secs":1,"nanos":0},"penalty":"random","seed":9,"stop_when_clear":false}"#;
const FILE: &str = "name = 'Cup'\ngames = ['g']\nplayers = ['random']\n";

/// What has become of the game since.
enum Later {
    Shipped,
    EditedByOrganiser,
    Gone,
}

impl Resolver for Later {
    fn game(&mut self, name: &str) -> Result<FoundGame, Unresolved> {
        let is_shipped = matches!(self, Self::Shipped);
        let found = FoundGame { name: name.to_owned(), rulesheet: "role(new)".to_owned(), is_shipped };
        if matches!(self, Self::Gone) { Err("no such game".into()) } else { Ok(found) }
    }

    fn player(&mut self, text: &str) -> Result<PlayerConfig, Unresolved> {
        Ok(PlayerConfig::BuiltIn(text.to_owned()))
    }
}

#[test]
fn it_keeps_its_rules_seed_and_dice_unless_the_organiser_changed_them() {
    let stored: Plan = serde_json::from_str(STORED).unwrap();
    let resumed = |mut later: Later| file::parse(FILE).unwrap().plan(&mut later, Some(&stored)).unwrap();
    assert_eq!((stored.seed, stored.dice), (9, DiceSource::Seed));
    assert_eq!(resumed(Later::Shipped), stored);
    assert_eq!(resumed(Later::Gone), stored);
    assert_eq!(resumed(Later::EditedByOrganiser).change_from(&stored), Some("games or their rules"));
}

#[test]
fn a_new_tournaments_dice_follow_its_seed_only_if_it_gives_one() {
    let dice = |text: &str| file::parse(text).unwrap().plan(&mut Later::Shipped, None).unwrap().dice;
    assert_eq!([dice(FILE), dice(&format!("{FILE}seed = 1"))], [DiceSource::Secret, DiceSource::Seed]);
}

#[test]
fn a_shipped_game_in_place_of_ones_own_of_that_name_is_a_change() {
    let request = file::parse(FILE).unwrap();
    let mut own = request.plan(&mut Later::EditedByOrganiser, None).unwrap();
    own.games[0].rulesheet = "role(mine)".to_owned();
    assert!(request.plan(&mut Later::Shipped, Some(&own)).unwrap().change_from(&own).is_some());
}
