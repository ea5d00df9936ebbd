//! Symbolic values: one entry in a row that stands for many, of which the state picks one.
//!
//! A join lists every combination of its variables' values, so a sum of two scores takes a row for each pair. With
//! each score as one binary number it takes one row. Likewise a king's square can be handed to the rules that test
//! for check as one value, in place of 64 calls. A value is spelt out again wherever a step needs a real term.
//!
//! That is right only while at most one of the alternatives holds. Samples suggest it, and the circuit tests it: a
//! state in which it fails goes to the interpreter.
//!
//! A *set* needs no such promise, but may be handed on only once, to ask whether any of its members will do. That
//! turns a search from each square of an edge into one search from the whole edge.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::binary::Binary;
use super::conditions::{Algebra, Condition, Rows};
use super::signatures::Signatures;
use super::usage::Takes;
use crate::budget::Obstacle;
use crate::builtins::Operation;
use crate::logic::Lit;
use crate::terms::{TermId, Terms};

/// Ids from here on are not those of terms.
const FIRST_SYMBOLIC: usize = 1 << 31;
/// A table of fewer values is no dearer than their digits.
const MIN_VALUES: usize = 4;
const MAX_SPELT_VALUES: usize = 200_000;

/// Terms, each with the condition under which it is the one.
pub type Alternatives = Rc<[(TermId, Lit)]>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Value {
    Choice(Alternatives),
    Set(Alternatives),
    Number(Binary),
}

pub fn is_symbolic(id: TermId) -> bool {
    id.index() >= FIRST_SYMBOLIC
}

/// The symbolic values so far, and all that making or reading one takes.
pub struct Symbolics {
    pub terms: Terms,
    pub algebra: Algebra,
    pub signatures: Signatures,
    /// The conditions under which some value has several alternatives at once.
    pub clashes: Vec<Lit>,
    values: Vec<Value>,
    ids: FxHashMap<Value, TermId>,
    spelt: FxHashMap<TermId, Alternatives>,
}

impl Symbolics {
    pub fn new(terms: Terms, signatures: Signatures) -> Self {
        Self {
            terms,
            algebra: Algebra::default(),
            signatures,
            clashes: Vec::new(),
            values: Vec::new(),
            ids: FxHashMap::default(),
            spelt: FxHashMap::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// For when there is a graph: what was spelt before has no gates.
    pub fn forget_spellings(&mut self) {
        self.spelt.clear();
    }

    fn intern(&mut self, value: Value) -> TermId {
        *self.ids.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            TermId::from_index(FIRST_SYMBOLIC + self.values.len() - 1)
        })
    }

    pub fn of_number(&mut self, number: Binary) -> TermId {
        if number.low == number.high { self.numeral(number.low) } else { self.intern(Value::Number(number)) }
    }

    fn numeral(&mut self, value: i64) -> TermId {
        self.terms.of_number(value as f64).expect("it is finite")
    }

    pub fn is_number(&self, id: TermId) -> bool {
        is_symbolic(id) && matches!(self.values[id.index() - FIRST_SYMBOLIC], Value::Number(_))
    }

    pub fn is_choice(&self, id: TermId) -> bool {
        is_symbolic(id) && matches!(self.values[id.index() - FIRST_SYMBOLIC], Value::Choice(_))
    }

    /// Whether a step that takes these kinds of value can take this one.
    pub fn is_taken(&self, id: TermId, takes: Takes) -> bool {
        !is_symbolic(id)
            || matches!(
                (&self.values[id.index() - FIRST_SYMBOLIC], takes),
                (Value::Number(_), Takes::Number)
                    | (Value::Choice(_), Takes::Choice)
                    | (Value::Choice(_) | Value::Set(_), Takes::Set)
            )
    }

    /// A term counts only if it is a whole number as arithmetic spells it: `7`, and not `07`.
    fn number(&mut self, id: TermId) -> Option<Binary> {
        if is_symbolic(id) {
            let Value::Number(number) = &self.values[id.index() - FIRST_SYMBOLIC] else { return None };
            return Some(number.clone());
        }
        let number = Binary::constant(self.terms.number(id)?)?;
        (self.numeral(number.low) == id).then_some(number)
    }

    pub fn alternatives(&mut self, id: TermId) -> Result<Alternatives, Obstacle> {
        let number = match (&self.values[id.index() - FIRST_SYMBOLIC], self.spelt.get(&id)) {
            (Value::Choice(known) | Value::Set(known), _) | (_, Some(known)) => return Ok(Rc::clone(known)),
            (Value::Number(number), None) => number.clone(),
        };
        if number.values().len() > MAX_SPELT_VALUES {
            return Err(Obstacle::TooLarge("possible values of a number"));
        }
        let spell = |value| (self.numeral(value), number.is(value, self.algebra.graph.as_mut()));
        let spelt: Alternatives = number.values().map(spell).collect();
        self.spelt.insert(id, Rc::clone(&spelt));
        Ok(spelt)
    }

    /// The rows with real terms in all columns but the `kept` ones.
    pub fn spelt_out(&mut self, mut rows: Rows, kept: &[usize]) -> Result<Rows, Obstacle> {
        for column in (0..rows.width()).filter(|column| !kept.contains(column)) {
            if !rows.has_symbolic(column) {
                continue;
            }
            let mut spelt = Rows::new(rows.width());
            for (values, condition) in rows.iter() {
                let own = values[column];
                let alternatives =
                    if is_symbolic(own) { self.alternatives(own)? } else { [(own, Lit::TRUE)].into() };
                for &(term, when) in alternatives.iter() {
                    let values =
                        values.iter().enumerate().map(|(at, &value)| if at == column { term } else { value });
                    spelt.push(values, self.algebra.and(condition, self.algebra.condition(when)));
                }
                if spelt.len() > 100 * MAX_SPELT_VALUES {
                    return Err(Obstacle::TooLarge("possible values of a number"));
                }
            }
            rows = spelt.merged(&mut self.algebra);
        }
        Ok(rows)
    }

    /// Whether the rows differ just in which move is made, so that at most one holds.
    pub fn are_by_move(&mut self, rows: &Rows) -> bool {
        let parts = || rows.conditions.iter().map(|condition| condition.parts());
        parts().all(|[state, _]| state == Lit::TRUE)
            && self
                .algebra
                .graph
                .as_mut()
                .is_some_and(|graph| graph.several(parts().map(|[_, moves]| moves)) == Lit::FALSE)
    }

    /// Merges the rows that differ only in this column, by making a set of it.
    pub fn as_sets(&mut self, rows: &Rows, column: usize) -> Rows {
        let mut merged = Rows::new(rows.width());
        for group in rows.grouped_apart_from(&[column]) {
            if group.len() == 1 || group.has_symbolic(column) {
                merged.extend(&group);
                continue;
            }
            let members =
                group.iter().map(|(row, condition)| (row[column], self.algebra.lit(condition))).collect();
            let mut values = group.get(0).to_vec();
            values[column] = self.intern(Value::Set(members));
            merged.push(values, Condition::ALWAYS);
        }
        merged
    }

    /// One row of choices in place of `rows`, of which at most one should hold at a time.
    pub fn as_choices(&mut self, rows: &Rows) -> Rows {
        let lits: Vec<_> = rows.conditions.iter().map(|&condition| self.algebra.lit(condition)).collect();
        self.clashes.extend(self.algebra.graph.as_mut().map(|graph| graph.several(lits)));
        let mut choices = SmallVec::<[TermId; 4]>::new();
        for column in 0..rows.width() {
            let mut values = Rows::new(1);
            rows.iter().for_each(|(row, condition)| values.push([row[column]], condition));
            let values = values.merged(&mut self.algebra);
            let alternatives =
                values.iter().map(|(row, condition)| (row[0], self.algebra.lit(condition))).collect();
            choices.push(self.intern(Value::Choice(alternatives)));
        }
        let mut chosen = Rows::new(rows.width());
        chosen.push(choices, self.algebra.or(&mut rows.conditions.clone()));
        chosen
    }

    /// Merges the rows that differ only in these columns, by making binary numbers of them, where that pays.
    pub fn as_numbers(&mut self, rows: &Rows, columns: &[usize]) -> Rows {
        let mut merged = Rows::new(rows.width());
        for group in rows.grouped_apart_from(columns) {
            let mut by_moves = Rows::new(rows.width());
            for part in group.split_by_moves() {
                by_moves.extend(self.merge_by_state(&part, columns).as_ref().unwrap_or(&part));
            }
            merged.extend(self.merge_by_moves(&by_moves, columns).as_ref().unwrap_or(&by_moves));
        }
        merged
    }

    fn is_worth_merging(rows: &Rows, columns: &[usize]) -> bool {
        rows.len() >= MIN_VALUES
            || (rows.len() > 1 && columns.iter().any(|&column| rows.has_symbolic(column)))
    }

    fn merge_by_state(&mut self, rows: &Rows, columns: &[usize]) -> Option<Rows> {
        let selectors: Vec<_> = rows.conditions.iter().map(|condition| condition.parts()[0]).collect();
        let may_merge = Self::is_worth_merging(rows, columns)
            && !selectors.contains(&Lit::TRUE)
            && (self.algebra.graph.as_ref())
                .is_none_or(|graph| self.signatures.are_exclusive(selectors.iter().copied(), graph));
        may_merge.then(|| self.merge(rows, columns, &selectors))?
    }

    /// Sets of moves that share none are sure to be exclusive.
    fn merge_by_moves(&mut self, rows: &Rows, columns: &[usize]) -> Option<Rows> {
        let selectors: Vec<_> = rows.conditions.iter().map(|condition| condition.parts()[1]).collect();
        let may_merge = Self::is_worth_merging(rows, columns)
            && self.algebra.graph.as_mut()?.several(selectors.iter().copied()) == Lit::FALSE;
        may_merge.then(|| self.merge(rows, columns, &selectors))?
    }

    fn merge(&mut self, rows: &Rows, columns: &[usize], selectors: &[Lit]) -> Option<Rows> {
        let mut values = rows.get(0).to_vec();
        let mut clashes = Vec::new();
        for &column in
            columns.iter().filter(|&&column| rows.iter().any(|(row, _)| row[column] != rows.get(0)[column]))
        {
            let cases =
                rows.iter().zip(selectors).map(|((row, _), &when)| Some((when, self.number(row[column])?)));
            let cases = cases.collect::<Option<Vec<_>>>()?;
            let (number, clash) = Binary::select(&cases, self.algebra.graph.as_mut());
            values[column] = self.of_number(number);
            clashes.push(clash);
        }
        self.clashes.extend(clashes);
        let mut merged = Rows::new(rows.width());
        merged.push(values, self.algebra.or(&mut rows.conditions.clone()));
        Some(merged)
    }

    /// The result, and when there is one. `None` if the operands are not all whole numbers of a fair size.
    pub fn calculate(&mut self, operation: Operation, operands: &[TermId]) -> Option<(TermId, Lit)> {
        let operands = operands.iter().map(|&id| self.number(id)).collect::<Option<Vec<_>>>()?;
        let graph = &mut self.algebra.graph;
        if let (true, [a, b]) = (operation.is_test(), &operands[..]) {
            let least = i64::from(operation == Operation::Less);
            return Some((TermId::NIL, b.minus(a, graph.as_mut())?.is_at_least(least, graph.as_mut())));
        }
        let (first, rest) = operands.split_first()?;
        let result = rest.iter().try_fold(first.clone(), |a, b| match operation {
            Operation::Plus => a.plus(b, graph.as_mut()),
            Operation::Minus => a.minus(b, graph.as_mut()),
            Operation::Times => a.times(b, graph.as_mut()),
            Operation::Min | Operation::Max => {
                let is_a = a
                    .minus(b, graph.as_mut())?
                    .is_at_least(0, graph.as_mut())
                    .negated_if(operation == Operation::Min);
                Some(Binary::select(&[(is_a, a), (!is_a, b.clone())], graph.as_mut()).0)
            }
            Operation::Less | Operation::Leq => None,
        })?;
        Some((self.of_number(result), Lit::TRUE))
    }

    /// When the two are the same term. Neither is a choice.
    pub fn equality(&mut self, left: TermId, right: TermId) -> Result<Lit, Obstacle> {
        // Without a graph, different numbers of one range have one id.
        if (left == right && self.algebra.graph.is_some()) || !(is_symbolic(left) || is_symbolic(right)) {
            return Ok(Lit::constant(left == right));
        }
        let Some((left, right)) = self.number(left).zip(self.number(right)) else { return Ok(Lit::FALSE) };
        let difference = left
            .minus(&right, self.algebra.graph.as_mut())
            .ok_or(Obstacle::TooLarge("digits in a number"))?;
        Ok(difference.is(0, self.algebra.graph.as_mut()))
    }
}
