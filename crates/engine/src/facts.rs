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

/// The rows that have one key, as a linked list.
#[derive(Clone, Copy)]
struct Chain {
    /// The index's version when the chain was linked. At any other, the chain is empty.
    version: u64,
    first_row: u32,
}

/// A row's place in its chain.
#[derive(Clone, Copy)]
struct Link {
    key: u32,
    next_row: u32,
    fact: TermId,
}

/// Where a term is filed as a fact.
#[derive(Clone, Copy)]
struct Location {
    /// In `Facts::seen`.
    place: u32,
    relation: u32,
}

impl Location {
    const UNSEEN: Self = Self { place: NONE, relation: NONE };
}

/// A fact is matched once, when the index first meets it. A new state only relinks the chains.
#[derive(Clone)]
struct Index {
    keys: Tuples,
    /// By key.
    chains: Vec<Chain>,
    /// For each place in `Facts::seen`: nothing yet, no match, or the row.
    row_of: Vec<Option<Option<Row>>>,
    /// By row.
    links: Vec<Link>,
    outputs: Vec<TermId>,
    version: u64,
}

#[derive(Clone)]
pub struct Facts {
    /// The state facts and moves met so far.
    seen: Vec<TermId>,
    /// By term.
    locations: Vec<Location>,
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
        let index = |spec: &IndexSpec| Index {
            keys: Tuples::new(spec.key_count),
            chains: Vec::new(),
            row_of: Vec::new(),
            links: Vec::new(),
            outputs: Vec::new(),
            version: 0,
        };
        Self {
            seen: Vec::new(),
            locations: Vec::new(),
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
        let Location { place, relation } = self.locate(fact, program, terms);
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
        let place = self.locate(does, program, terms).place;
        self.push(RelationId::MOVES.0, place);
    }

    #[inline]
    fn push(&mut self, relation: usize, place: u32) {
        let members = &mut self.relations[relation];
        members.facts.push(place);
        members.version += 1;
    }

    #[inline]
    fn locate(&mut self, fact: TermId, program: &Program, terms: &Terms) -> Location {
        if self.locations.get(fact.index()).is_none_or(|location| location.place == NONE) {
            self.locations.resize(self.locations.len().max(fact.index() + 1), Location::UNSEEN);
            let relation = program.state_relations.get(&(terms.functor(fact), terms.args(fact).len()));
            self.locations[fact.index()] =
                Location { place: self.seen.len() as u32, relation: relation.map_or(NONE, |id| id.0 as u32) };
            self.seen.push(fact);
        }
        self.locations[fact.index()]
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
        let index = &mut self.indexes[id.0];
        let members = &self.relations[spec.relation.0];
        if index.version != members.version {
            let facts = match &program.relations[spec.relation.0] {
                Relation::Table(facts) => facts,
                _ => &self.seen,
            };
            index.relink(spec, members, facts, terms);
        }
        let chain = index.chains[index.keys.find(key)?];
        (chain.version == index.version).then_some(Row(chain.first_row))
    }

    #[inline]
    pub fn next(&self, id: IndexId, row: Row) -> Option<Row> {
        Some(self.indexes[id.0].links[row.0 as usize].next_row).filter(|&next| next != NONE).map(Row)
    }

    #[inline]
    pub fn outputs(&self, id: IndexId, row: Row, count: usize) -> &[TermId] {
        &self.indexes[id.0].outputs[row.0 as usize * count..][..count]
    }

    pub fn fact(&self, id: IndexId, row: Row) -> TermId {
        self.indexes[id.0].links[row.0 as usize].fact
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
            let chain = &mut self.chains[link.key as usize];
            link.next_row = if chain.version == self.version { chain.first_row } else { NONE };
            *chain = Chain { version: self.version, first_row: row.0 };
        }
    }

    #[cold]
    fn meet(&mut self, spec: &IndexSpec, place: usize, facts: &[TermId], terms: &Terms) -> Option<Row> {
        let mut values = smallvec::SmallVec::<[TermId; 8]>::from_elem(TermId::NIL, spec.var_count);
        let row = spec.pattern.matches(facts[place], &mut values, terms).then(|| {
            let (key, _) = self.keys.insert(&values[..spec.key_count]);
            self.chains.resize(self.keys.len(), Chain { version: 0, first_row: NONE });
            self.outputs.extend_from_slice(&values[spec.key_count..][..spec.output_count]);
            self.links.push(Link { key: key as u32, next_row: NONE, fact: facts[place] });
            Row(self.links.len() as u32 - 1)
        });
        self.row_of[place] = Some(row);
        row
    }
}
