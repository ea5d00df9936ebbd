//! Finds the lines whose filling ends a game. The circuit has a gate for each line and kind of piece.

use std::collections::{BTreeMap, BTreeSet};

use anygame_engine::Game;
use rustc_hash::FxHashMap;

use super::spelling::Spelling;

const LENGTHS: std::ops::RangeInclusive<usize> = 3..=6;

pub struct Line {
    /// That of its facts.
    pub shape: String,
    /// The facts of one of its gates, in rising order.
    pub gate: Vec<usize>,
    /// By kind of piece and by cell, the fact if there is one.
    pub facts: Vec<Vec<Option<usize>>>,
}

/// By name, but for those of a relation with more than `max_kinds` kinds of piece.
pub fn find_lines(game: &Game, facts: &[Spelling], max_kinds: usize) -> BTreeMap<String, Line> {
    let gates =
        game.ground_logic().map(|logic| logic.ending_conjunctions(*LENGTHS.end())).unwrap_or_default();
    let mut by_shape = BTreeMap::<&str, Vec<&[usize]>>::new();
    for gate in gates.iter().filter(|gate| LENGTHS.contains(&gate.len())) {
        let shape = &facts[gate[0]].shape;
        if gate.iter().all(|&fact| facts[fact].shape == *shape) {
            by_shape.entry(shape).or_default().push(gate);
        }
    }
    let numbers: FxHashMap<_, _> = facts.iter().zip(0..).collect();
    // A cell and a kind each have the arguments that the other leaves empty.
    let fact_at = |cell: &Spelling, kind: &[String]| {
        let args = cell.args.iter().zip(kind).map(|(own, kind)| format!("{own}{kind}")).collect();
        numbers.get(&Spelling { shape: cell.shape.clone(), args }).copied()
    };
    let mut lines = BTreeMap::new();
    for (shape, gates) in by_shape {
        let is_of_kind = kind_arguments(&gates, facts);
        let kinds: BTreeSet<_> =
            gates.iter().map(|gate| facts[gate[0]].keeping(|arg| is_of_kind[arg]).args).collect();
        for gate in gates.iter().filter(|_| kinds.len() <= max_kinds) {
            let cells: Vec<_> =
                gate.iter().map(|&fact| facts[fact].keeping(|arg| !is_of_kind[arg])).collect();
            let names: Vec<_> = cells.iter().map(|cell| cell.args.join(",")).collect();
            lines.entry(format!("line {shape} {}", names.join(" "))).or_insert_with(|| Line {
                shape: shape.to_owned(),
                gate: gate.to_vec(),
                facts: kinds
                    .iter()
                    .map(|kind| cells.iter().map(|cell| fact_at(cell, kind)).collect())
                    .collect(),
            });
        }
    }
    lines
}

/// By argument, whether the facts of every gate agree in it. Those arguments make the kind of piece.
fn kind_arguments(gates: &[&[usize]], facts: &[Spelling]) -> Vec<bool> {
    let agrees = |gate: &[usize], arg: usize| {
        gate.iter().all(|&fact| facts[fact].args[arg] == facts[gate[0]].args[arg])
    };
    (0..facts[gates[0][0]].args.len()).map(|arg| gates.iter().all(|gate| agrees(gate, arg))).collect()
}
