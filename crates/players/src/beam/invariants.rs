//! What random play suggests of all the states that a puzzle can reach. It is a guess, so it only ever guides a search.

use anygame_engine::random::Random;
use anygame_engine::{Encoding, Machine};
use rand_core::SeedableRng;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bits::{has_bit, set_bits};
use crate::limits::Limits;
use crate::network::spelling::Spelling;
use crate::search::SearchResult;

const STEPS: usize = 1000;
const MAX_ARGUMENTS: usize = 8;

pub struct Invariants {
    /// *Latches*: facts that hold for good once they do.
    pub latches: Vec<usize>,
    /// Sets of facts of which at most one holds.
    pub mutexes: Vec<Vec<usize>>,
}

/// The facts that differ only in one argument.
struct Group<'a> {
    /// Their shape, and that argument.
    class: (&'a str, usize),
    facts: Vec<usize>,
}

impl Invariants {
    /// One fact or group is seen too seldom, so all those of a relation stand or fall together.
    pub fn guess(machine: &mut Machine, limits: Limits<'_>) -> SearchResult<Self> {
        let game = machine.game().clone();
        let count = game.circuit_summary().map_or(0, |circuit| circuit.facts);
        let facts: Vec<_> =
            Encoding::new(&game).columns()[..count].iter().map(|each| Spelling::of(&each.term)).collect();
        let mut groups = Vec::new();
        let mut places = FxHashMap::default();
        let mut groups_of = vec![Vec::new(); count];
        for (number, fact) in facts.iter().enumerate() {
            for arg in (0..fact.args.len()).take(MAX_ARGUMENTS) {
                let place = *places.entry(fact.keeping(|other| other != arg)).or_insert(groups.len());
                groups.extend(
                    (place == groups.len()).then(|| Group { class: (&fact.shape, arg), facts: Vec::new() }),
                );
                groups[place].facts.push(number);
                groups_of[number].push(place);
            }
        }

        let mut deleted_shapes = FxHashSet::default();
        let mut shared_classes = FxHashSet::default();
        let mut last_held = vec![STEPS; groups.len()];
        let mut random = Random::seed_from_u64(0);
        let mut state = game.initial_state();
        for step in 0..STEPS {
            if limits.is_out_of_time() {
                return Err(machine.interrupted());
            }
            let held: Vec<_> = set_bits(&state.words()[..count.div_ceil(64)]).collect();
            for &group in held.iter().flat_map(|&fact| &groups_of[fact]) {
                shared_classes.extend(
                    (std::mem::replace(&mut last_held[group], step) == step).then_some(groups[group].class),
                );
            }
            let turn = machine.turn(&state)?;
            if turn.ending.is_some() {
                state = game.initial_state();
                continue;
            }
            let moves = machine.random_joint(&state, &turn, &mut random)?;
            state = machine.advance(&state, &moves)?;
            let gone = held.iter().filter(|&&fact| !has_bit(state.words(), fact));
            deleted_shapes.extend(gone.map(|&fact| &facts[fact].shape));
        }
        Ok(Self {
            latches: (0..count).filter(|&fact| !deleted_shapes.contains(&facts[fact].shape)).collect(),
            mutexes: groups
                .into_iter()
                .filter(|group| !shared_classes.contains(&group.class))
                .map(|group| group.facts)
                .collect(),
        })
    }
}
