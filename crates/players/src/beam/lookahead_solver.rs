//! Finds values for the facts that pass a goal's test: DPLL with failed-literal lookahead.
//!
//! Each step tries both values of every open fact, many at once. A ground rule such as "this row has each digit once" is a
//! deep circuit, which that sees through. A clause-learning solver was tried, and learnt nothing of use from it.

use std::rc::Rc;

use anygame_engine::{Assignments, GoalTest};

use crate::limits::Limits;

/// In inputs of gates: about a second.
const MAX_WORK: usize = 200_000_000;

/// By variable.
type Values = Vec<Option<bool>>;

pub struct Solver<'a> {
    /// Sets of variables of which at most one holds.
    mutexes: Vec<Vec<usize>>,
    /// By variable.
    mutexes_of: Vec<Vec<usize>>,
    assignments: Assignments,
    work: usize,
    limits: Limits<'a>,
}

impl<'a> Solver<'a> {
    pub fn new(variable_count: usize, mutexes: Vec<Vec<usize>>, limits: Limits<'a>) -> Self {
        let mut mutexes_of = vec![Vec::new(); variable_count];
        for (number, mutex) in mutexes.iter().enumerate() {
            mutex.iter().for_each(|&variable| mutexes_of[variable].push(number));
        }
        Self { mutexes, mutexes_of, assignments: Assignments::default(), work: 0, limits }
    }

    /// Values for all the variables, with `known` among those that hold. `None` if there are none, or it gives up.
    pub fn solve(&mut self, test: GoalTest, known: impl Iterator<Item = usize>) -> Option<Vec<bool>> {
        let mut values = vec![None; self.mutexes_of.len()];
        known.for_each(|variable| self.assign(&mut values, variable, true));
        let mut open = vec![(Rc::new(test), values)];
        while let Some((test, mut values)) = open.pop() {
            let test = Rc::new(test.given(&values));
            let was_whole = values.iter().all(Option::is_some);
            if !self.look_ahead(&test, &mut values)? {
                continue;
            } else if was_whole {
                return values.into_iter().collect();
            }
            if let Some(variable) = self.most_constrained(&values) {
                let mut without = values.clone();
                without[variable] = Some(false);
                open.push((Rc::clone(&test), without));
                self.assign(&mut values, variable, true);
            }
            open.push((test, values));
        }
        None
    }

    /// The open variables that cannot hold if this one does.
    fn rivals(&self, values: &Values, variable: usize) -> Vec<usize> {
        let sharers = self.mutexes_of[variable].iter().flat_map(|&mutex| &self.mutexes[mutex]).copied();
        sharers.filter(|&other| other != variable && values[other].is_none()).collect()
    }

    fn assign(&self, values: &mut Values, variable: usize, value: bool) {
        values[variable] = Some(value);
        if value {
            self.rivals(values, variable).into_iter().for_each(|rival| values[rival] = Some(false));
        }
    }

    /// Fixes each variable that has only one value left. Gives whether the test may still pass, or `None` to give up.
    fn look_ahead(&mut self, test: &GoalTest, values: &mut Values) -> Option<bool> {
        let open: Vec<_> = (0..values.len()).filter(|&variable| values[variable].is_none()).collect();
        // Each variable has two lanes, and the last lane has the values as they are.
        for batch in open.chunks(Assignments::LANES / 2 - 1).chain(open.is_empty().then_some(&[][..])) {
            self.work += test.size() + 16 * values.len();
            if self.work > MAX_WORK || self.limits.is_out_of_time() {
                return None;
            }
            self.assignments.reset(values);
            let batch: Vec<_> =
                batch.iter().copied().filter(|&variable| values[variable].is_none()).collect();
            for (place, &variable) in batch.iter().enumerate() {
                self.assignments.set(2 * place, variable, false);
                self.assignments.set(2 * place + 1, variable, true);
                self.rivals(values, variable)
                    .into_iter()
                    .for_each(|rival| self.assignments.set(2 * place + 1, rival, false));
            }
            let passes: Vec<_> = test.may_pass(&mut self.assignments).collect();
            if passes.last() == Some(&false) {
                return Some(false);
            }
            for (&variable, &[without, with]) in batch.iter().zip(passes.as_chunks().0) {
                match values[variable] {
                    _ if with && without => {}
                    known if with == without || known == Some(without) => return Some(false),
                    _ => self.assign(values, variable, with),
                }
            }
        }
        Some(true)
    }

    /// One of the mutex with the fewest open variables, or else any that is open.
    fn most_constrained(&self, values: &Values) -> Option<usize> {
        let open = self
            .mutexes
            .iter()
            .map(|mutex| mutex.iter().copied().filter(|&variable| values[variable].is_none()));
        let fewest =
            open.filter(|open| open.clone().next().is_some()).min_by_key(|open| open.clone().count());
        fewest.and_then(|mut open| open.next()).or_else(|| values.iter().position(Option::is_none))
    }
}
