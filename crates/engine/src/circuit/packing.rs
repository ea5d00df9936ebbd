//! Stores exclusive facts in the lanes as a row and a column: 16 planes for a piece on a chess
//! board, in place of 64. Large circuits are limited by the cache, so this is worth extra gates.

use serde::{Deserialize, Serialize};

use super::grid::{Grid, Spelling, grouped};
use crate::kernel::{Block, Vector};
use crate::logic::{Logic, Plane};
use crate::terms::{TermId, Terms};

/// Smaller groups save too little.
const MIN_GROUP: usize = 16;
const MAX_ARGUMENTS: usize = 6;

#[derive(Serialize, Deserialize)]
pub struct Packing {
    pub groups: Vec<Vec<usize>>,
    /// For each group. The last cell, in a row and column of its own, stands for "none".
    #[serde(skip)]
    pub grids: Vec<Grid>,
    /// For each group, the planes of its rows and of its columns.
    pub lines: Vec<[Vec<usize>; 2]>,
    pub planes: Vec<Plane>,
    /// For each fact, two planes that both hold just when it does.
    pub facts: Vec<[usize; 2]>,
}

impl Packing {
    pub fn new(groups: Vec<Vec<usize>>, facts: &[TermId], terms: &Terms) -> Self {
        let mut packing = Self {
            groups,
            grids: Vec::new(),
            lines: Vec::new(),
            planes: Vec::new(),
            facts: vec![[usize::MAX; 2]; facts.len()],
        };
        for group in &packing.groups {
            let grid = Grid::compact(&group.iter().map(|&fact| facts[fact]).collect::<Vec<_>>(), terms);
            let none = packing.planes.len();
            packing.planes.push(Plane { facts: group.clone(), is_inverted: true });
            let lines = [(0, grid.row_count()), (1, grid.column_count())].map(|(axis, count)| {
                let first = packing.planes.len();
                packing.planes.resize(first + count - 1, Plane { facts: Vec::new(), is_inverted: false });
                for (&fact, cell) in group.iter().zip(&grid.cells) {
                    packing.facts[fact][axis] = first + cell[axis] as usize;
                    packing.planes[first + cell[axis] as usize].facts.push(fact);
                }
                (first..packing.planes.len()).chain([none]).collect()
            });
            packing.lines.push(lines);
            packing.grids.push(grid);
        }
        for (fact, planes) in
            packing.facts.iter_mut().enumerate().filter(|(_, planes)| planes[0] == usize::MAX)
        {
            *planes = [packing.planes.len(); 2];
            packing.planes.push(Plane { facts: vec![fact], is_inverted: false });
        }
        packing
    }

    /// Packs the lanes' facts into `planes`. Returns whether every lane's facts fit.
    #[inline(always)]
    pub fn pack<V: Vector>(&self, facts: &[Block], planes: &mut [Block]) -> bool {
        let mut clash = V::from(0);
        for (plane, packed) in self.planes.iter().zip(planes) {
            let mut any = V::from(0);
            for &fact in &plane.facts {
                clash = clash | (any & V::load(&facts[fact]));
                any = any | V::load(&facts[fact]);
            }
            *packed = if plane.is_inverted { !any } else { any }.block();
        }
        !clash.any()
    }
}

/// Groups of facts that the samples suggest are exclusive, and that every phase proves to stay so.
///
/// A candidate is the facts of one form that agree on some of their arguments.
/// `facts` are those within the bounds.
pub fn exclusive_groups(
    phases: &[&Logic],
    facts: &[TermId],
    samples: &[Vec<Vec<usize>>],
    terms: &Terms,
) -> Vec<Vec<usize>> {
    let spellings = Spelling::of_all(facts, terms);
    let mut groups = Vec::new();
    for shape in 0..spellings.iter().map(|spelling| spelling.shape + 1).max().unwrap_or(0) {
        let members: Vec<_> = (0..facts.len()).filter(|&fact| spellings[fact].shape == shape).collect();
        let arguments = spellings[members[0]].symbols.len();
        if members.len() < MIN_GROUP || arguments > MAX_ARGUMENTS {
            continue;
        }
        let partition = |shared: usize| {
            grouped(
                members.iter().map(|&fact| (spellings[fact].select(|place| shared >> place & 1 == 1), fact)),
            )
        };
        let mut partitions: Vec<_> = (0..1 << arguments).map(partition).collect();
        partitions.sort_by_key(Vec::len);
        partitions.dedup();
        let proved = |mut parts: Vec<Vec<usize>>| {
            parts
                .retain(|part| part.len() >= MIN_GROUP && phases.iter().all(|phase| phase.keeps_alike(part)));
            let holds = !parts.is_empty()
                && were_exclusive(&parts, facts.len(), samples)
                && parts.iter().all(|part| phases.iter().all(|phase| phase.keeps_exclusive(part)));
            holds.then_some(parts)
        };
        groups.extend(partitions.into_iter().find_map(proved).into_iter().flatten());
    }
    groups
}

fn were_exclusive(groups: &[Vec<usize>], fact_count: usize, samples: &[Vec<Vec<usize>>]) -> bool {
    let mut group_of = vec![None; fact_count];
    for (number, group) in groups.iter().enumerate() {
        group.iter().for_each(|&fact| group_of[fact] = Some(number));
    }
    let mut last_seen = vec![usize::MAX; groups.len()];
    samples.iter().flatten().enumerate().all(|(state, facts)| {
        facts
            .iter()
            .filter_map(|&fact| group_of[fact])
            .all(|group| std::mem::replace(&mut last_seen[group], state) != state)
    })
}
