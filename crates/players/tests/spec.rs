//! The messages for players that are wrongly named.

use anygame_players::{PlayerError, PlayerSpec};

fn message(spec: &str) -> String {
    PlayerError::from(spec.parse::<PlayerSpec>().unwrap_err()).to_string()
}

#[test]
fn errors_say_what_was_wanted() {
    assert!(message("deep:time=1").starts_with("there is no player called `deep`; the players are best, "));
    for (spec, problem) in [
        ("uct:fast", "`fast` should be KEY=VALUE"),
        (
            "uct:a=1",
            "`a` is not an option; the options are engine, level, threads, playouts, time, memory, model and ponder",
        ),
        ("uct:engine=gpu", "`engine` must be auto, interpreter or circuit, not `gpu`"),
        ("uct:level=6", "`level` must be 1 to 5, or beginner, easy, medium, hard, full, not `6`"),
        ("uct:threads=0", "`threads` must be a whole number from 1 to 1024, not `0`"),
        ("uct:time=0", "`time` must be seconds, above 0, not `0`"),
    ] {
        assert_eq!(message(spec), format!("in the player `{spec}`, {problem}"));
    }
}
