//! Worlds with weights: the particles of a particle filter.

use anygame_engine::State;
use anygame_engine::random::{Random, fraction};
use rustc_hash::FxHashMap;

use super::world::World;

#[derive(Clone, Default)]
pub struct Population {
    pub worlds: Vec<World>,
    /// By world, the sum of its weight and those before it.
    sums: Vec<f64>,
}

impl Population {
    pub fn push(&mut self, world: World, weight: f64) {
        self.sums.push(self.mass() + weight);
        self.worlds.push(world);
    }

    pub fn len(&self) -> usize {
        self.worlds.len()
    }

    pub fn is_empty(&self) -> bool {
        self.worlds.is_empty()
    }

    pub fn mass(&self) -> f64 {
        self.sums.last().copied().unwrap_or(0.0)
    }

    pub fn weight(&self, place: usize) -> f64 {
        self.sums[place] - place.checked_sub(1).map_or(0.0, |before| self.sums[before])
    }

    pub fn scale(&mut self, factor: f64) {
        self.sums.iter_mut().for_each(|sum| *sum *= factor);
    }

    /// A world drawn by its weight. There must be one.
    pub fn draw(&self, random: &mut Random) -> &World {
        let point = fraction(random) * self.mass();
        &self.worlds[self.sums.partition_point(|&sum| sum <= point).min(self.len() - 1)]
    }

    fn drain(&mut self) -> Vec<(World, f64)> {
        let weights: Vec<_> = (0..self.len()).map(|place| self.weight(place)).collect();
        std::mem::take(self).worlds.into_iter().zip(weights).collect()
    }

    /// Leaves at most about `most` worlds, with the same expected weights. Returns whether every state is still there.
    pub fn thin(&mut self, most: usize, random: &mut Random) -> bool {
        // A lost history only blurs what the others know, but a lost state may be the true one.
        if self.len() > most {
            self.merge_by_state(random);
        }
        let is_whole = self.len() <= most;
        if !is_whole {
            self.resample(most, random);
        }
        is_whole
    }

    fn merge_by_state(&mut self, random: &mut Random) {
        let mut places = FxHashMap::<State, usize>::default();
        let mut merged: Vec<(World, f64)> = Vec::new();
        for (world, weight) in self.drain() {
            let place = *places.entry(world.state.clone()).or_insert(merged.len());
            match merged.get_mut(place) {
                None => merged.push((world, weight)),
                Some((kept, total)) => {
                    *total += weight;
                    if fraction(random) * *total < weight {
                        *kept = world;
                    }
                }
            }
        }
        merged.into_iter().for_each(|(world, weight)| self.push(world, weight));
    }

    /// A heavy world stays as it is, and a light one takes its chance. No world is doubled.
    fn resample(&mut self, most: usize, random: &mut Random) {
        let least = self.mass() / most as f64;
        for (world, weight) in self.drain() {
            if fraction(random) * least < weight {
                self.push(world, weight.max(least));
            }
        }
    }
}
