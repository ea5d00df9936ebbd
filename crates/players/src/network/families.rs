//! Sets of rows that should learn from each other.

use anygame_engine::Role;
use rustc_hash::FxHashMap;

use super::features::Features;
use super::spelling::Spelling;

const MAX_ARGUMENTS: usize = 8;
/// Fewer values can each be learnt by itself.
const MIN_SCALE: usize = 9;

impl Features {
    /// A pattern in all its places, and the facts or actions that agree in all their arguments but one, or in their
    /// first or last few.
    pub fn families(&self) -> Vec<Vec<usize>> {
        let rows = |places: &[usize], row: &dyn Fn(usize) -> usize| {
            places.iter().copied().map(row).collect::<Vec<_>>()
        };
        let mut families = Vec::new();
        families.extend(
            self.windows.families().iter().map(|set| rows(set, &|place| self.first_pattern_row() + place)),
        );
        families.extend(similar(&self.facts).iter().map(|set| rows(set, &|fact| self.fact_row(fact))));
        for set in similar(&self.actions) {
            for role in self.game.player_roles().into_iter().map(Role::index) {
                families.push(rows(&set, &|action| self.policy_row(role, action)));
                families.extend(self.has_gates.then(|| rows(&set, &|action| self.gate_row(role, action))));
            }
        }
        families
    }

    /// The rows of facts that differ only in a number, such as a score, each with its number.
    pub fn scales(&self) -> Vec<Vec<(usize, f32)>> {
        let mut scales = FxHashMap::<Spelling, Vec<_>>::default();
        for (fact, term) in self.facts.iter().enumerate() {
            let spelling = Spelling::of(term);
            for (arg, text) in spelling.args.iter().enumerate().take(MAX_ARGUMENTS) {
                if let Ok(number) = text.parse::<i16>() {
                    scales
                        .entry(spelling.keeping(|other| other != arg))
                        .or_default()
                        .push((self.fact_row(fact), number));
                }
            }
        }
        let mut scales: Vec<_> = scales.into_values().filter(|scale| scale.len() >= MIN_SCALE).collect();
        scales.sort();
        scales
            .into_iter()
            .map(|scale| scale.into_iter().map(|(row, number)| (row, number.into())).collect())
            .collect()
    }
}

/// Sets of places in `terms`.
fn similar(terms: &[String]) -> Vec<Vec<usize>> {
    let mut sets = FxHashMap::<Spelling, Vec<usize>>::default();
    for (place, term) in terms.iter().enumerate() {
        let spelling = Spelling::of(term);
        let count = spelling.args.len();
        for arg in (0..count).filter(|_| (2..=MAX_ARGUMENTS).contains(&count)) {
            sets.entry(spelling.keeping(|other| other != arg)).or_default().push(place);
            if (1..count - 1).contains(&arg) {
                sets.entry(spelling.keeping(|other| other < arg)).or_default().push(place);
                sets.entry(spelling.keeping(|other| other > arg)).or_default().push(place);
            }
        }
    }
    // Two that differ in their owner alone are opposites.
    let mut sets: Vec<_> = sets.into_values().filter(|set| set.len() > 2).collect();
    sets.sort();
    sets.dedup();
    sets
}
