//! Questions to a rulesheet that need not be a whole game.

use std::sync::Arc;
use std::time::Instant;

use anygame_rules::{Diagnostic, Dialect, Rules, Span, Term};

use super::solver::{Code, Solver};
use crate::plan::{Order, Planner, ProcedureId};
use crate::program::{Builder, PredicateId, Program};
use crate::terms::{TermId, Terms};

/// A long word takes no room in a term, so few answers can be a vast text.
const MAX_ANSWER_BYTES: usize = 32 << 20;

/// The most symbols in one answer of [`Queries`], and in all those to one query.
const MAX_ANSWER_SIZE: u32 = 1500;
const MAX_TOTAL_SIZE: u32 = 1 << 20;

/// Queries that are planned once, and then asked in many states.
pub struct Queries {
    rules: Rules,
    code: Arc<Code>,
    terms: Terms,
    procedures: Vec<ProcedureId>,
}

impl Queries {
    pub fn new(rules: &Rules, queries: &[Term]) -> Result<Self, Diagnostic> {
        let mut terms = Terms::new(rules.dialect());
        let mut builder = Builder::new(rules, &mut terms)?;
        let predicates = queries.iter().map(|query| builder.query(query)).collect::<Result<Vec<_>, _>>()?;
        let program = builder.finish();
        let mut planner = Planner::new(&program, &terms, Order::Written);
        let procedures = planner.entries(&predicates, 0)?;
        let code = Arc::new(Code { plans: planner.finish(), program });
        Ok(Self { rules: rules.clone(), code, terms, procedures })
    }

    /// The instances of the query with this number that hold in `state`.
    pub fn ask<'a>(
        &self,
        query: usize,
        state: impl IntoIterator<Item = &'a Term>,
        deadline: Instant,
    ) -> Result<Vec<Term>, Diagnostic> {
        let mut terms = self.terms.clone();
        let facts = intern_all(&mut terms, state);
        let mut solver = Solver::new(Arc::clone(&self.code), terms);
        solver.deadline = Some(deadline);
        solver.set_state(&facts);
        let mut answers = Vec::new();
        solver.gather(&self.code, &self.procedures[query..=query], &mut answers)?;
        answers.sort_unstable();
        answers.dedup();
        let sizes = || answers.iter().map(|&id| solver.terms.size(id));
        if sizes().any(|size| size > MAX_ANSWER_SIZE) || sizes().fold(0, u32::saturating_add) > MAX_TOTAL_SIZE
        {
            return Err(self.rules.error("limit", Span::default(), "the answers are too many or too large"));
        }
        Ok(answers.iter().map(|&id| solver.terms.written(id)).collect())
    }
}

/// The distinct instances of `query` that hold in `state`, as sorted text.
pub fn answer_query(rules: &Rules, query: &Term, state: &[Term]) -> Result<Vec<String>, Diagnostic> {
    let mut terms = Terms::new(rules.dialect());
    let mut builder = Builder::new(rules, &mut terms)?;
    let predicate = builder.query(query)?;
    let program = builder.finish();
    let facts = intern_all(&mut terms, state);
    let ([answers], terms) = solve(program, terms, &facts, &[], [&[predicate]])?;
    sorted_text(rules, &answers, &terms)
}

/// The facts of the state after `moves`, one for each role that acts, as sorted text. Legality is
/// not checked.
pub fn apply_move(rules: &Rules, moves: &[Term], state: &[Term]) -> Result<Vec<String>, Diagnostic> {
    let is_kif = rules.dialect() == Dialect::Kif;
    let mut terms = Terms::new(rules.dialect());
    let seats = match is_kif {
        true => {
            let definition = super::Definition::new(rules)?;
            terms = definition.terms;
            definition.seats
        }
        false => vec![TermId::NIL],
    };
    if moves.len() != seats.len() {
        let message = format!("a step of this game takes {} move(s), not {}", seats.len(), moves.len());
        return Err(rules.error("wrong-arity", Span::default(), message));
    }
    let mut builder = Builder::new(rules, &mut terms)?;
    let effects = builder.game()?.effects;
    let program = builder.finish();
    let mut facts = intern_all(&mut terms, state);
    let moves: Vec<_> =
        seats.into_iter().zip(moves.iter().filter_map(|action| terms.intern(action))).collect();
    let ([added, deleted], terms) =
        solve(program, terms, &facts, &moves, [&effects.additions, &effects.deletions])?;
    facts.retain(|fact| !is_kif && !deleted.contains(fact));
    sorted_text(rules, &[facts, added].concat(), &terms)
}

/// Whether a predicate of one argument can be proved, without a fault, in the empty state.
pub fn has_answer(program: Program, terms: Terms, predicate: PredicateId) -> bool {
    solve(program, terms, &[], &[], [&[predicate]]).is_ok_and(|([answers], _)| !answers.is_empty())
}

/// The answers to each group of one-argument predicates.
fn solve<const GROUPS: usize>(
    program: Program,
    terms: Terms,
    facts: &[TermId],
    moves: &[(TermId, TermId)],
    groups: [&[PredicateId]; GROUPS],
) -> Result<([Vec<TermId>; GROUPS], Terms), Diagnostic> {
    let mut planner = Planner::new(&program, &terms, Order::Written);
    let procedures = groups.iter().map(|group| planner.entries(group, 0)).collect::<Result<Vec<_>, _>>()?;
    let code = Arc::new(Code { plans: planner.finish(), program });
    let mut solver = Solver::new(Arc::clone(&code), terms);
    solver.set_state(facts);
    solver.set_moves(moves.iter().copied());
    let mut answers = [const { Vec::new() }; GROUPS];
    for (group, found) in procedures.iter().zip(&mut answers) {
        solver.gather(&code, group, found)?;
    }
    Ok((answers, solver.terms))
}

fn intern_all<'a>(terms: &mut Terms, written: impl IntoIterator<Item = &'a Term>) -> Vec<TermId> {
    let mut seen = rustc_hash::FxHashSet::default();
    written.into_iter().filter_map(|term| terms.intern(term)).filter(|&id| seen.insert(id)).collect()
}

fn sorted_text(rules: &Rules, ids: &[TermId], terms: &Terms) -> Result<Vec<String>, Diagnostic> {
    let mut texts = Vec::new();
    let mut bytes = 0;
    for &id in ids {
        // A term's size counts a symbol once for each 16 letters, so this is known before it is printed.
        let text = (terms.size(id) as usize <= MAX_ANSWER_BYTES / 16).then(|| terms.text(id));
        bytes += text.as_ref().map_or(MAX_ANSWER_BYTES + 1, String::len);
        if bytes > MAX_ANSWER_BYTES {
            let message = format!("the answers take more than {} MB", MAX_ANSWER_BYTES >> 20);
            return Err(rules.error("limit", Span::default(), message).with_help("ask a narrower question"));
        }
        texts.extend(text);
    }
    texts.sort();
    texts.dedup();
    Ok(texts)
}
