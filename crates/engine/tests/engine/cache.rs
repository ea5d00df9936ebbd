//! Compiled games on disk.

use std::path::Path;
use std::time::Duration;

use anygame_engine::{CircuitOptions, Game, perft};

use crate::playouts::scores;
use crate::{interpreted, shipped};

#[test]
fn a_cached_game_plays_the_same_and_a_damaged_entry_is_rebuilt() {
    let data = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cached-games");
    let _ = std::fs::remove_dir_all(&data);
    let source = shipped("skirmish");
    // With no time to compile, only the cache can give a circuit.
    let load = |source: &str, time| {
        let mut options = CircuitOptions::cached_in(&data);
        options.budget.time = time;
        interpreted(source).compiled(&options)
    };
    let play = |game: Game| (perft(&game, 2).unwrap(), scores(&game, &[&game.initial_state()], 512, 100));
    let expected = play(load(&source, None).unwrap());
    assert_eq!(play(load(&source, Some(Duration::ZERO)).unwrap()), expected);
    assert!(load(&format!("{source} spare"), Some(Duration::ZERO)).is_err());

    let entry = data.join("circuits").read_dir().unwrap().next().unwrap().unwrap().path();
    let whole = std::fs::read(&entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 4;
    for damaged in [&flipped[..], &whole[..whole.len() - 9], &[]] {
        std::fs::write(&entry, damaged).unwrap();
        assert!(load(&source, Some(Duration::ZERO)).is_err());
    }
    load(&source, None).unwrap();
    assert_eq!(play(load(&source, Some(Duration::ZERO)).unwrap()), expected);
}
