//! The facts that currently hold, and the indexes through which rules find them.

use crate::plan::{IndexId, IndexSpec, Plans};
use crate::program::{Program, Relation, RelationId};
use crate::terms::{TermId, Terms, Tuples};

const NONE: u32 = u32::MAX;

/// A fact within an index. Rows with one key form a chain.
#[derive(Clone, Copy)]
pub struct Row(u32);

#[derive(Clone, Default)]
struct Members {
    /// Places in `Facts::seen`, in order.
    facts: Vec<u32>,
    /// Goes up at every change.
    version: u64,
}

/// A fact is matched once, when the index first meets it. A new state only relinks the chains.
#[derive(Clone)]
struct Index {
    keys: Tuples,
    /// For each key, the version at which its chain was linked, and the chain's first row.
    chains: Vec<(u64, u32)>,
    /// For each place in `Facts::seen`: nothing yet, no match, or the row.
    row_of: Vec<Option<Option<Row>>>,
    /// For each row: its key, the next row, and its fact.
    links: Vec<(u32, u32, TermId)>,
    outputs: Vec<TermId>,
    version: u64,
}

#[derive(Clone)]
pub struct Facts {
    /// The state facts and moves met so far.
    seen: Vec<TermId>,
    /// For each term: its place in `seen`, and its relation.
    places: Vec<(u32, u32)>,
    relations: Vec<Members>,
    /// The relations that hold a state fact now.
    filled: Vec<usize>,
    indexes: Vec<Index>,
}

impl Facts {
    pub fn new(program: &Program, plans: &Plans) -> Self {
        let members = |relation: &Relation| match relation {
            Relation::Table(facts) => Members { facts: (0..facts.len() as u32).collect(), version: 1 },
            _ => Members::default(),
        };
        let index = |spec: &IndexSpec| {
            let (chains, row_of, links, outputs) = Default::default();
            Index { keys: Tuples::new(spec.key_count), chains, row_of, links, outputs, version: 0 }
        };
        Self {
            seen: Vec::new(),
            places: Vec::new(),
            relations: program.relations.iter().map(members).collect(),
            filled: Vec::new(),
            indexes: plans.indexes.iter().map(index).collect(),
        }
    }

    pub fn seen_count(&self) -> usize {
        self.seen.len()
    }

    pub fn clear_state(&mut self) {
        while let Some(relation) = self.filled.pop() {
            self.clear(relation);
        }
        self.clear(RelationId::STATE.0);
    }

    pub fn clear_moves(&mut self) {
        self.clear(RelationId::MOVES.0);
    }

    fn clear(&mut self, relation: usize) {
        self.relations[relation].facts.clear();
        self.relations[relation].version += 1;
    }

    /// Adds a fact to the state. Returns its relation, if the rules read that by name.
    #[inline]
    pub fn add_fact(&mut self, fact: TermId, program: &Program, terms: &Terms) -> Option<RelationId> {
        let (place, relation) = self.place(fact, program, terms);
        self.push(RelationId::STATE.0, place);
        let relation = (relation != NONE).then_some(relation as usize)?;
        if self.relations[relation].facts.is_empty() {
            self.filled.push(relation);
        }
        self.push(relation, place);
        Some(RelationId(relation))
    }

    /// Adds a `does(Seat, Move)` fact.
    pub fn add_move(&mut self, does: TermId, program: &Program, terms: &Terms) {
        let (place, _) = self.place(does, program, terms);
        self.push(RelationId::MOVES.0, place);
    }

    #[inline]
    fn push(&mut self, relation: usize, place: u32) {
        let members = &mut self.relations[relation];
        members.facts.push(place);
        members.version += 1;
    }

    #[inline]
    fn place(&mut self, fact: TermId, program: &Program, terms: &Terms) -> (u32, u32) {
        if self.places.get(fact.index()).is_none_or(|&(place, _)| place == NONE) {
            self.places.resize(self.places.len().max(fact.index() + 1), (NONE, NONE));
            let relation = program.state_relations.get(&(terms.functor(fact), terms.args(fact).len()));
            self.places[fact.index()] = (self.seen.len() as u32, relation.map_or(NONE, |id| id.0 as u32));
            self.seen.push(fact);
        }
        self.places[fact.index()]
    }

    /// The first fact with this key, in the order in which the facts were added.
    #[inline(always)]
    pub fn first(
        &mut self,
        id: IndexId,
        spec: &IndexSpec,
        key: &[TermId],
        program: &Program,
        terms: &Terms,
    ) -> Option<Row> {
        let (index, members) = (&mut self.indexes[id.0], &self.relations[spec.relation.0]);
        if index.version != members.version {
            let facts = match &program.relations[spec.relation.0] {
                Relation::Table(facts) => facts,
                _ => &self.seen,
            };
            index.relink(spec, members, facts, terms);
        }
        let (version, first) = index.chains[index.keys.find(key)?];
        (version == index.version).then_some(Row(first))
    }

    #[inline]
    pub fn next(&self, id: IndexId, row: Row) -> Option<Row> {
        Some(self.indexes[id.0].links[row.0 as usize].1).filter(|&next| next != NONE).map(Row)
    }

    #[inline]
    pub fn outputs(&self, id: IndexId, row: Row, count: usize) -> &[TermId] {
        &self.indexes[id.0].outputs[row.0 as usize * count..][..count]
    }

    pub fn fact(&self, id: IndexId, row: Row) -> TermId {
        self.indexes[id.0].links[row.0 as usize].2
    }
}

impl Index {
    #[inline(never)]
    fn relink(&mut self, spec: &IndexSpec, members: &Members, facts: &[TermId], terms: &Terms) {
        self.version = members.version;
        self.row_of.resize(facts.len(), None);
        for &place in members.facts.iter().rev() {
            let known = self.row_of[place as usize];
            let Some(row) = known.unwrap_or_else(|| self.meet(spec, place as usize, facts, terms)) else {
                continue;
            };
            let link = &mut self.links[row.0 as usize];
            let chain = &mut self.chains[link.0 as usize];
            link.1 = if chain.0 == self.version { chain.1 } else { NONE };
            *chain = (self.version, row.0);
        }
    }

    #[cold]
    fn meet(&mut self, spec: &IndexSpec, place: usize, facts: &[TermId], terms: &Terms) -> Option<Row> {
        let mut values = smallvec::SmallVec::<[TermId; 8]>::from_elem(TermId::NIL, spec.var_count);
        let row = spec.pattern.matches(facts[place], &mut values, terms).then(|| {
            let (key, _) = self.keys.insert(&values[..spec.key_count]);
            self.chains.resize(self.keys.len(), (0, NONE));
            self.outputs.extend_from_slice(&values[spec.key_count..][..spec.output_count]);
            self.links.push((key as u32, NONE, facts[place]));
            Row(self.links.len() as u32 - 1)
        });
        self.row_of[place] = Some(row);
        row
    }
}
