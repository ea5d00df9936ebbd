//! Questions of one's own, planned once and asked in many states of a game.

use std::sync::Arc;
use std::time::Instant;

use anygame_rules::{Diagnostic, Term};

use super::solver::{Code, Solver};
use crate::game::{Game, Move, State};
use crate::plan::{Order, Planner, ProcedureId};
use crate::program::Builder;

/// The terms that it makes stay with the game, so a server should give it a game of its own.
pub struct Probe {
    game: Game,
    code: Arc<Code>,
    solver: Solver,
    procedures: Vec<ProcedureId>,
}

impl Probe {
    /// Each question is a template, and the conditions that fill it in.
    pub fn new(game: &Game, questions: &[(Term, Vec<Term>)], deadline: Instant) -> Result<Self, Diagnostic> {
        let mut terms = game.terms().clone();
        let mut builder = Builder::new(game.rules(), &mut terms)?;
        let predicates = questions.iter().map(|(template, body)| builder.question(template, body));
        let predicates = predicates.collect::<Result<Vec<_>, _>>()?;
        let program = builder.finish();
        let mut planner = Planner::new(&program, &terms, Order::Written);
        let procedures = planner.entries(&predicates, 0)?;
        let code = Arc::new(Code { plans: planner.finish(), program });
        let mut solver = Solver::new(Arc::clone(&code), terms);
        solver.deadline = Some(deadline);
        Ok(Self { game: game.clone(), code, solver, procedures })
    }

    /// Goes to a state, in which these moves are being made: one for each seat, or none.
    pub fn visit(&mut self, state: &State, moves: &[Move]) {
        let mut facts = Vec::new();
        self.game.facts_of(state, &mut self.solver.terms, &mut facts);
        self.solver.set_state(&facts);
        self.solver
            .set_moves(self.game.definition.seats.iter().copied().zip(moves.iter().map(|action| action.0)));
    }

    pub fn holds(&mut self, question: usize) -> Result<bool, Diagnostic> {
        Ok(self.solver.ask(&self.code, self.procedures[question], &[])?.0 > 0)
    }

    /// The distinct answers, in the order of their first proofs.
    pub fn answers(&mut self, question: usize) -> Result<Vec<Term>, Diagnostic> {
        let found = self.solver.ask(&self.code, self.procedures[question], &[])?.1.to_vec();
        Ok(found.into_iter().map(|id| self.solver.terms.written(id)).collect())
    }
}
