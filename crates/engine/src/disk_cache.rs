//! Compiled games in a folder, so that each is compiled once.
//!
//! An entry is a checksum, all that the circuit depends on, and the circuit before it is assembled. Whatever is
//! wrong with an entry, or with the folder, the game is simply compiled again.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::budget::{NoCircuit, Obstacle};
use crate::circuit::Circuit;
use crate::costs::RuleCost;
use crate::game::CircuitOptions;
use crate::interpreter::Definition;
use crate::terms::{TermId, Terms};

/// The entries that were used longest ago go once they take more than this together.
const MAX_BYTES: u64 = 512 << 20;
const EXTENSION: &str = "circuit";

/// Its parts come before it in the list.
#[derive(Serialize, Deserialize)]
enum StoredTerm {
    Symbol(String),
    Compound(u32, Vec<u32>),
}

#[derive(Serialize, Deserialize)]
enum Outcome<C> {
    /// With the place in `terms` of each of the circuit's ids.
    Compiled { circuit: C, terms: Vec<StoredTerm>, places: Vec<u32> },
    /// Finding that out takes longest of all.
    TooLarge { reason: String, dearest: Vec<RuleCost> },
}

pub struct Entry {
    path: PathBuf,
    key: String,
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    FxBuildHasher.hash_one(bytes).to_le_bytes()
}

fn store_term(
    id: TermId,
    terms: &Terms,
    places: &mut FxHashMap<TermId, u32>,
    stored: &mut Vec<StoredTerm>,
) -> u32 {
    if let Some(&known) = places.get(&id) {
        return known;
    }
    let mut part = |id| crate::deep(|| store_term(id, terms, places, stored));
    let term = match terms.args(id) {
        [] => StoredTerm::Symbol(terms.name(id).to_owned()),
        args => StoredTerm::Compound(part(terms.functor(id)), args.iter().map(|&arg| part(arg)).collect()),
    };
    stored.push(term);
    *places.entry(id).or_insert(stored.len() as u32 - 1)
}

impl Entry {
    pub fn new(folder: &Path, definition: &Definition, options: &CircuitOptions) -> Self {
        let rules = &definition.program().rules;
        let CircuitOptions { kernel, optimises, budget, .. } = options;
        let settings =
            (env!("ANYGAME_COMPILER"), kernel, optimises, budget.work, budget.memory, rules.dialect());
        let key = format!("{settings:?}\n{}", rules.source());
        Self { path: folder.join(format!("{:016x}.{EXTENSION}", FxBuildHasher.hash_one(&key))), key }
    }

    pub fn load(&self, definition: &Definition) -> Option<Result<Circuit, NoCircuit>> {
        self.path.metadata().ok().filter(|about| about.is_file() && about.len() <= MAX_BYTES)?;
        let bytes = std::fs::read(&self.path).ok()?;
        let (_, body) = bytes.split_first_chunk().filter(|(sum, body)| **sum == checksum(body))?;
        let (_, rest) = postcard::take_from_bytes::<&str>(body).ok().filter(|(key, _)| *key == self.key)?;
        let outcome = postcard::from_bytes::<Outcome<Circuit>>(rest).ok()?;
        let _ = std::fs::File::options()
            .append(true)
            .open(&self.path)
            .and_then(|file| file.set_modified(SystemTime::now()));
        match outcome {
            Outcome::TooLarge { reason, dearest } => {
                Some(Err(NoCircuit { obstacle: Obstacle::Remembered(reason), dearest }))
            }
            Outcome::Compiled { mut circuit, terms: stored, places } => {
                let mut terms = definition.terms.clone();
                let mut ids = Vec::with_capacity(stored.len());
                for term in stored {
                    let id_at = |&place: &u32| ids.get(place as usize).copied();
                    ids.push(match term {
                        StoredTerm::Symbol(name) => terms.symbol(&name),
                        StoredTerm::Compound(functor, args) => terms
                            .compound(id_at(&functor)?, &args.iter().map(id_at).collect::<Option<Vec<_>>>()?),
                    });
                }
                for (id, place) in circuit.term_ids().zip(places) {
                    *id = *ids.get(place as usize)?;
                }
                circuit.terms = terms;
                Some(Ok(circuit.linked()))
            }
        }
    }

    pub fn save(&self, outcome: &mut Result<Circuit, NoCircuit>) {
        let outcome = match outcome {
            Ok(circuit) => {
                let ids: Vec<_> = circuit.term_ids().map(|id| *id).collect();
                let (mut known, mut terms) = Default::default();
                let places = ids
                    .into_iter()
                    .map(|id| store_term(id, &circuit.terms, &mut known, &mut terms))
                    .collect();
                Outcome::Compiled { circuit: &*circuit, terms, places }
            }
            Err(NoCircuit { obstacle: Obstacle::OutOfTime(_) | Obstacle::Cancelled, .. }) => return,
            Err(failure) => {
                Outcome::TooLarge { reason: failure.obstacle.to_string(), dearest: failure.dearest.clone() }
            }
        };
        if let Ok(body) = postcard::to_allocvec(&(&self.key, outcome)) {
            let _ = self.write(&[&checksum(&body), &body[..]].concat());
        }
    }

    fn write(&self, bytes: &[u8]) -> std::io::Result<()> {
        let folder = self.path.parent().ok_or(std::io::ErrorKind::NotFound)?;
        std::fs::create_dir_all(folder)?;
        // Under the same extension, so that one which is left half written goes in its turn.
        let unfinished = self.path.with_extension(format!("{}.{EXTENSION}", std::process::id()));
        std::fs::write(&unfinished, bytes)?;
        std::fs::rename(&unfinished, &self.path)?;
        evict(folder, MAX_BYTES)
    }
}

fn evict(folder: &Path, max_bytes: u64) -> std::io::Result<()> {
    let paths = folder.read_dir()?.flatten().map(|entry| entry.path());
    let described = |path: PathBuf| {
        let about = path
            .metadata()
            .ok()
            .filter(|_| path.extension().is_some_and(|extension| extension == EXTENSION))?;
        Some((about.modified().ok()?, about.len(), path))
    };
    let mut entries: Vec<_> = paths.filter_map(described).collect();
    entries.sort_unstable();
    let mut total = 0;
    for (_, bytes, path) in entries.into_iter().rev() {
        total += bytes;
        if total > max_bytes {
            std::fs::remove_file(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_entries_that_were_used_longest_ago_go_and_other_files_stay() {
        let folder = std::env::temp_dir().join(format!("anygame-evict-{}", std::process::id()));
        std::fs::create_dir_all(&folder).unwrap();
        let names = ["notes.txt", "old.circuit", "new.circuit", "newest.circuit"];
        for (age, name) in (0..).zip(names) {
            let file = std::fs::File::create(folder.join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1000 * age)).unwrap();
        }
        evict(&folder, 250).unwrap();
        assert_eq!(names.map(|name| folder.join(name).exists()), [true, false, true, true]);
        std::fs::remove_dir_all(folder).unwrap();
    }
}
