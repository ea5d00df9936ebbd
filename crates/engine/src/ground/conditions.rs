//! The conditions under which the grounder's partial solutions hold.

use super::binary::Binary;
use crate::ground_logic::Count;
use crate::logic::{Graph, Lit};
use crate::terms::{TermId, Tuples};

/// A conjunction of two parts. Keeping the moves apart lets solutions that differ only in the move
/// merge into one set without a gate for each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Condition {
    state: Lit,
    moves: Lit,
}

impl Condition {
    pub const ALWAYS: Self = Self::on_state(Lit::TRUE);
    pub const NEVER: Self = Self::on_state(Lit::FALSE);

    pub const fn on_state(state: Lit) -> Self {
        Self { state, moves: Lit::TRUE }
    }

    pub fn parts(self) -> [Lit; 2] {
        [self.state, self.moves]
    }

    pub fn is_never(self) -> bool {
        self.state == Lit::FALSE || self.moves == Lit::FALSE
    }
}

/// Combines conditions. Without a graph it knows only "always", "never" and "maybe", which is
/// enough to find out what can happen.
#[derive(Default)]
pub struct Algebra {
    pub graph: Option<Graph>,
    /// The definitions of the graph's loop values.
    pub loops: Vec<Lit>,
    pub counts: Vec<Count>,
    /// Set within calls with a choice, which tend to ask "any but this one" many times. Elsewhere it hinders factoring.
    pub shares_disjunctions: bool,
}

impl Algebra {
    pub fn maybe() -> Condition {
        Condition::on_state(Lit::of(1))
    }

    pub fn condition(&self, lit: Lit) -> Condition {
        match &self.graph {
            Some(graph) if graph.is_moves(lit) => Condition { state: Lit::TRUE, moves: lit },
            _ => Condition::on_state(lit),
        }
    }

    pub fn lit(&mut self, condition: Condition) -> Lit {
        self.both(condition.state, condition.moves)
    }

    #[inline]
    fn both(&mut self, left: Lit, right: Lit) -> Lit {
        match (left, right, &mut self.graph) {
            (Lit::TRUE, other, _) | (other, Lit::TRUE, _) => other,
            (Lit::FALSE, ..) | (_, Lit::FALSE, _) => Lit::FALSE,
            (.., Some(graph)) => graph.and([left, right]),
            (.., None) => left,
        }
    }

    #[inline]
    pub fn and(&mut self, left: Condition, right: Condition) -> Condition {
        match self.both(left.moves, right.moves) {
            Lit::FALSE => Condition::NEVER,
            moves => Condition { state: self.both(left.state, right.state), moves },
        }
    }

    pub fn not(&mut self, condition: Condition) -> Condition {
        let lit = self.lit(condition);
        self.condition(!lit)
    }

    pub fn or(&mut self, alternatives: &mut [Condition]) -> Condition {
        if alternatives.contains(&Condition::ALWAYS) {
            return Condition::ALWAYS;
        }
        let (Some(graph), [_, _, ..]) = (&mut self.graph, &alternatives) else { return alternatives[0] };
        alternatives.sort_unstable();
        let unite = |equal: &[Condition]| (graph.or(equal.iter().map(|each| each.moves)), equal[0].state);
        let mut by_moves: Vec<_> = alternatives.chunk_by(|a, b| a.state == b.state).map(unite).collect();
        by_moves.sort_unstable();
        let unite = |equal: &[(Lit, Lit)]| Condition {
            state: match self.shares_disjunctions {
                true => graph.shared_or(equal.iter().map(|each| each.1)),
                false => graph.or(equal.iter().map(|each| each.1)),
            },
            moves: equal[0].0,
        };
        match by_moves.chunk_by(|a, b| a.0 == b.0).map(unite).collect::<Vec<_>>()[..] {
            [only] => only,
            ref terms => {
                let terms: Vec<_> = terms.iter().map(|term| graph.and([term.state, term.moves])).collect();
                Condition::on_state(graph.or(terms))
            }
        }
    }

    /// The number of the conditions that hold.
    pub fn count(&mut self, conditions: &[Condition]) -> Binary {
        let open = conditions.iter().filter(|&&each| each != Condition::ALWAYS);
        let open: Vec<_> = open.map(|&each| self.lit(each)).collect();
        let number = Binary::count(conditions.len() - open.len(), open.clone(), self.graph.as_mut());
        if !number.digits.is_empty() {
            self.counts.push(Count { inputs: open, digits: number.digits.clone() });
        }
        number
    }
}

/// Tuples, each with the condition under which it holds.
#[derive(Clone, Default)]
pub struct Rows {
    width: usize,
    values: Vec<TermId>,
    pub conditions: Vec<Condition>,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.conditions.len()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn has_symbolic(&self, column: usize) -> bool {
        self.iter().any(|(values, _)| super::symbolic::is_symbolic(values[column]))
    }

    pub fn extend(&mut self, more: &Self) {
        self.values.extend_from_slice(&more.values);
        self.conditions.extend_from_slice(&more.conditions);
    }

    /// In groups that agree on all the other columns.
    pub fn grouped_apart_from(&self, columns: &[usize]) -> Vec<Self> {
        let mut keys = Tuples::new(self.width - columns.len());
        let mut groups = Vec::new();
        let mut key = Vec::new();
        for (values, condition) in self.iter() {
            key.clear();
            key.extend(
                (0..self.width).filter(|column| !columns.contains(column)).map(|column| values[column]),
            );
            let (group, _) = keys.insert(&key);
            groups.resize_with(keys.len(), || Self::new(self.width));
            groups[group].push(values.iter().copied(), condition);
        }
        groups
    }

    /// In parts whose conditions have the same moves.
    pub fn split_by_moves(&self) -> Vec<Self> {
        let mut parts = std::collections::BTreeMap::new();
        for (values, condition) in self.iter() {
            parts
                .entry(condition.moves)
                .or_insert_with(|| Self::new(self.width))
                .push(values.iter().copied(), condition);
        }
        parts.into_values().collect()
    }

    pub fn bytes(&self) -> usize {
        64 + 4 * self.values.capacity() + 8 * self.conditions.capacity()
    }

    pub fn push(&mut self, values: impl IntoIterator<Item = TermId>, condition: Condition) {
        if !condition.is_never() {
            self.values.extend(values);
            self.conditions.push(condition);
        }
    }

    pub fn get(&self, row: usize) -> &[TermId] {
        &self.values[row * self.width..][..self.width]
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[TermId], Condition)> {
        (0..self.len()).map(|row| (self.get(row), self.conditions[row]))
    }

    /// Each distinct tuple once, in order of appearance, with the disjunction of its conditions.
    pub fn merged(self, algebra: &mut Algebra) -> Self {
        if self.len() < 2 {
            return self;
        }
        let mut distinct = Tuples::new(self.width);
        let groups: Vec<_> = self.iter().map(|(values, _)| distinct.insert(values).0 as u32).collect();
        if distinct.len() == self.len() {
            return self;
        }
        // A counting sort by group.
        let mut starts = vec![0; distinct.len() + 1];
        groups.iter().for_each(|&group| starts[group as usize] += 1);
        (1..starts.len()).for_each(|group| starts[group] += starts[group - 1]);
        let mut sorted = vec![Condition::NEVER; self.len()];
        for (&group, &condition) in groups.iter().zip(&self.conditions) {
            starts[group as usize] -= 1;
            sorted[starts[group as usize]] = condition;
        }
        let conditions = starts.windows(2).map(|range| algebra.or(&mut sorted[range[0]..range[1]])).collect();
        Self { width: self.width, values: distinct.values().to_vec(), conditions }
    }
}
