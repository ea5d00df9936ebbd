//! The reasoner that runs any rulesheet.

mod probe;
mod query;
mod solver;

use std::sync::Arc;
use std::time::Instant;

use anygame_rules::{Diagnostic, Dialect, Rules, Span};

pub use probe::Probe;
pub use query::{Queries, answer_query, apply_move, has_answer};
use solver::{Code, Solver};

use crate::plan::{GameProcedures, Order, Planner, ProcedureId};
use crate::program::{Builder, GamePredicates, Pattern, Program};
use crate::question::{ByQuestion, CHANCE, Question};
use crate::repetition::Repetition;
use crate::terms::{TermId, Terms};

const MAX_ROLES: usize = 64;

/// A game's rules, ready to run.
pub struct Definition {
    code: Arc<Code>,
    procedures: GameProcedures,
    public_questions: ByQuestion<Option<ProcedureId>>,
    init: ProcedureId,
    base: ProcedureId,
    /// Whether the order of a state's facts can show in an answer.
    lists_answers: bool,
    pub predicates: GamePredicates,
    pub terms: Terms,
    pub roles: Vec<TermId>,
    /// See [`GamePredicates`].
    pub seats: Vec<TermId>,
    /// In the order of their proofs.
    pub initial: Vec<TermId>,
    /// No role's goal is higher.
    pub goal_ceiling: f64,
    pub repetition: Option<Repetition>,
    /// The place of the role `random`.
    pub chance: Option<usize>,
    pub is_hidden: bool,
    /// Where the rules first call the built-in `random`.
    pub random_call: Option<Span>,
}

impl Definition {
    pub fn new(rules: &Rules) -> Result<Self, Diagnostic> {
        let mut terms = Terms::new(rules.dialect());
        let repetition = Repetition::of(rules, &mut terms)?;
        let mut builder = Builder::new(rules, &mut terms)?;
        let predicates = builder.game()?;
        let program = builder.finish();
        let mut planner = Planner::new(&program, &terms, Order::Written);
        let procedures = planner.game(&predicates)?;
        let setup = planner.entries(&[predicates.role, predicates.init, predicates.base], 0)?;
        let public_questions = planner.questions(predicates.public_questions)?;
        let lists_answers = program.lists_answers();
        let code = Arc::new(Code { plans: planner.finish(), program });

        let mut solver = Solver::new(Arc::clone(&code), terms);
        let roles = solver.ask(&code, setup[0], &[])?.1.to_vec();
        let initial = solver.ask(&code, setup[1], &[])?.1.to_vec();
        if roles.is_empty() {
            let example = if rules.dialect() == Dialect::Kif { "(role white)" } else { "role(white)" };
            let error = rules.error("no-role", Span::default(), "the game has no role");
            return Err(error.with_help(format!("declare each player, as in `{example}`")));
        } else if roles.len() > MAX_ROLES {
            return Err(rules.error(
                "too-large",
                Span::default(),
                format!("the game has more than {MAX_ROLES} roles"),
            ));
        }
        let seats = if predicates.control.is_some() { vec![TermId::NIL] } else { roles.clone() };
        Ok(Self {
            goal_ceiling: goal_ceiling(&code.program, &predicates, &solver.terms),
            chance: roles.iter().position(|&role| solver.terms.text(role) == CHANCE),
            is_hidden: crate::information::is_hidden(rules),
            random_call: code.program.random_call(),
            code,
            procedures,
            public_questions,
            init: setup[1],
            base: setup[2],
            lists_answers,
            predicates,
            terms: solver.terms,
            roles,
            seats,
            initial,
            repetition,
        })
    }

    pub fn program(&self) -> &Program {
        &self.code.program
    }

    pub fn answers(&self, question: Question) -> bool {
        self.procedures.questions[question as usize].is_some()
            && (question != Question::Odds || self.chance.is_some())
    }

    /// The seat that chance fills when it moves.
    pub fn chance_seat(&self) -> Option<usize> {
        self.chance.map(|role| if self.is_epilog() { 0 } else { role })
    }

    /// Whether one role moves at a time, facts stay until deleted, and the first of several goals counts.
    pub fn is_epilog(&self) -> bool {
        self.predicates.control.is_some()
    }
}

/// The highest value in a head of `goal`. If some are worked out, GDL's end at 100; Epilog's need not.
fn goal_ceiling(program: &Program, predicates: &GamePredicates, terms: &Terms) -> f64 {
    let unknown = if predicates.control.is_some() { f64::INFINITY } else { 100.0 };
    let clauses = predicates.goals.iter().flat_map(|case| &program.predicates[case.0].clauses);
    let value =
        |head: &Pattern| if let Pattern::Ground(id) = head { goal_value(*id, terms) } else { unknown };
    clauses.map(|clause| value(&clause.head[1])).fold(0.0, f64::max)
}

/// Puts facts or moves in the order that states keep, which is the same in every run.
pub fn canonicalise(ids: &mut Vec<TermId>, terms: &Terms) {
    ids.sort_unstable_by_key(|&id| (terms.fingerprint(id), id));
    ids.dedup();
}

/// Answers questions about one state at a time.
pub struct Interpreter {
    definition: Arc<Definition>,
    solver: Solver,
    /// The current state, in canonical order.
    facts: Vec<TermId>,
    is_in_story_order: bool,
    found: Vec<TermId>,
}

type Answer<T> = Result<T, Diagnostic>;

impl Interpreter {
    pub fn new(definition: Arc<Definition>, terms: Terms) -> Self {
        let solver = Solver::new(Arc::clone(&definition.code), terms);
        Self { definition, solver, facts: Vec::new(), is_in_story_order: false, found: Vec::new() }
    }

    pub fn terms(&mut self) -> &mut Terms {
        &mut self.solver.terms
    }

    pub fn work(&self) -> u64 {
        self.solver.work()
    }

    /// Questions still running at the deadline fail with the code `interrupted`.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.solver.deadline = deadline;
    }

    /// Changes what the built-in `random` gives from now on.
    pub fn set_salt(&mut self, salt: u64) {
        if self.solver.salt != salt {
            self.solver.salt = salt;
            self.facts.clear();
            self.solver.set_state(&[]);
        }
    }

    /// The initial facts under the present salt, in the order of their proofs.
    pub fn initial(&mut self) -> Answer<Vec<TermId>> {
        self.facts.clear();
        self.solver.set_state(&[]);
        Ok(self.solver.ask(&self.definition.code, self.definition.init, &[])?.1.to_vec())
    }

    /// Calls `visit` with each role that `question` is put to, and each answer, if `moves` are made.
    ///
    /// With `is_public` only one role is asked, and only what all roles learn alike.
    pub fn ask(
        &mut self,
        question: Question,
        moves: impl IntoIterator<Item = TermId>,
        is_public: bool,
        mut visit: impl FnMut(usize, TermId, &Terms),
    ) -> Answer<()> {
        let Definition { code, procedures, public_questions, seats, roles, chance, .. } = &*self.definition;
        let procedures = if is_public { public_questions } else { &procedures.questions };
        let Some(procedure) = procedures[question as usize] else { return Ok(()) };
        self.solver.set_moves(seats.iter().copied().zip(moves));
        let asked = (0..roles.len()).filter(|&role| question.is_put_to(Some(role) == *chance));
        let outcome = asked.take(if is_public { 1 } else { usize::MAX }).try_for_each(|role| {
            self.found.clear();
            self.found.extend_from_slice(self.solver.ask(code, procedure, &[roles[role]])?.1);
            self.found.iter().for_each(|&answer| visit(role, answer, &self.solver.terms));
            Ok(())
        });
        self.solver.set_moves([]);
        outcome
    }

    /// Makes `facts`, in canonical order, the current state.
    pub fn load(&mut self, facts: &[TermId]) {
        if self.facts != facts {
            self.facts.clear();
            self.facts.extend_from_slice(facts);
            self.solver.set_state(facts);
            self.is_in_story_order = false;
            if self.definition.lists_answers {
                self.use_story_order();
            }
        }
    }

    /// Gamemaster meets facts oldest first, but a state here has no history. So where order matters
    /// the initial facts come first, as written, and then the rest by their text.
    fn use_story_order(&mut self) {
        let initial = &self.definition.initial;
        let terms = &self.solver.terms;
        let mut facts = self.facts.clone();
        facts.sort_by_cached_key(|fact| {
            initial.iter().position(|other| other == fact).ok_or_else(|| terms.text(*fact))
        });
        self.solver.set_state(&facts);
        self.is_in_story_order = true;
    }

    fn first_answer(&mut self, procedure: ProcedureId, inputs: &[TermId]) -> Answer<Option<TermId>> {
        let (count, answers) = self.solver.ask(&self.definition.code, procedure, inputs)?;
        if count <= 1 || self.is_in_story_order {
            return Ok(answers.first().copied());
        }
        self.use_story_order();
        self.first_answer(procedure, inputs)
    }

    /// The facts that the rulesheet declares possible.
    pub fn declared_facts(&mut self) -> Answer<Vec<TermId>> {
        Ok(self.solver.ask(&self.definition.code, self.definition.base, &[])?.1.to_vec())
    }

    pub fn is_terminal(&mut self) -> Answer<bool> {
        Ok(self.solver.ask(&self.definition.code, self.definition.procedures.terminal, &[])?.0 > 0)
    }

    /// The role that fills `seat` in this state, if any does.
    pub fn occupant(&mut self, seat: usize) -> Answer<Option<usize>> {
        let Some(control) = self.definition.procedures.control else { return Ok(Some(seat)) };
        let mover = self.first_answer(control, &[])?;
        Ok(self.definition.roles.iter().position(|&role| Some(role) == mover))
    }

    pub fn legal(&mut self, seat: usize) -> Answer<&[TermId]> {
        let Definition { code, procedures, seats, .. } = &*self.definition;
        Ok(self.solver.ask(code, procedures.legal, &[seats[seat]])?.1)
    }

    pub fn goal(&mut self, role: usize) -> Answer<f64> {
        let role = self.definition.roles[role];
        let mut lowest: Option<f64> = None;
        for case in 0..self.definition.procedures.goals.len() {
            let procedure = self.definition.procedures.goals[case];
            if !self.definition.is_epilog() {
                self.found.clear();
                self.found.extend_from_slice(self.solver.ask(&self.definition.code, procedure, &[role])?.1);
                lowest = self
                    .found
                    .iter()
                    .map(|&id| goal_value(id, &self.solver.terms))
                    .chain(lowest)
                    .reduce(f64::min);
            } else if let Some(first) = self.first_answer(procedure, &[role])? {
                return Ok(goal_value(first, &self.solver.terms));
            }
        }
        Ok(lowest.unwrap_or(0.0))
    }

    /// Writes the state after each seat makes its move to `next`, in canonical order.
    pub fn advance(&mut self, moves: impl IntoIterator<Item = TermId>, next: &mut Vec<TermId>) -> Answer<()> {
        let Definition { code, procedures, seats, .. } = &*self.definition;
        self.solver.set_moves(seats.iter().copied().zip(moves));
        next.clear();
        if self.definition.is_epilog() {
            self.solver.gather(code, &procedures.deletions, &mut self.found)?;
            self.found.sort_unstable();
            next.extend(self.facts.iter().filter(|fact| self.found.binary_search(fact).is_err()));
        }
        self.solver.gather(code, &procedures.additions, &mut self.found)?;
        self.solver.set_moves([]);
        let terms = &self.solver.terms;
        if self.found.len() > next.len() {
            next.extend_from_slice(&self.found);
            canonicalise(next, terms);
            return Ok(());
        }
        let key = |&id: &TermId| (terms.fingerprint(id), id);
        for fact in &self.found {
            if let Err(place) = next.binary_search_by_key(&key(fact), key) {
                next.insert(place, *fact);
            }
        }
        Ok(())
    }
}

/// A goal that is not a number scores 0.
pub fn goal_value(id: TermId, terms: &Terms) -> f64 {
    terms.number(id).unwrap_or(0.0)
}
