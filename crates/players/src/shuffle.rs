//! The Fisher-Yates shuffle.

use anygame_engine::random::{Random, below};

pub fn shuffle<T>(items: &mut [T], random: &mut Random) {
    for place in 1..items.len() {
        items.swap(place, below(random, place + 1));
    }
}
