//! The value of a position under best play, by the method that suits the game.

mod induction;
mod matrix;

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::random::Random;
use anygame_engine::{Game, Goals, JointMove, MAX_STEPS, Machine, Role, State, Turn};
use anygame_rules::Diagnostic;
use rand_core::SeedableRng;

use induction::Induction;

use crate::allowance::Allowance;
use crate::alphabeta::AlphaBeta;
use crate::puzzle::Puzzle;
use crate::search::{Answer, Search, unless_interrupted};
use crate::study::Study;

/// Small games are solved outright within this, before anything is studied.
const GLANCE: Duration = Duration::from_millis(20);

/// Why no value was proved.
#[derive(Clone, Debug)]
pub enum Unsolved {
    OutOfTime,
    TooLarge,
    Repeats,
    NoSingleValue,
    Rules(Diagnostic),
}

impl From<Diagnostic> for Unsolved {
    fn from(error: Diagnostic) -> Self {
        if error.code == "interrupted" { Self::OutOfTime } else { Self::Rules(error) }
    }
}

impl fmt::Display for Unsolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfTime => "the time ran out",
            Self::TooLarge => "the game has more positions than fit in memory",
            Self::Repeats => "play can go round in a circle for ever",
            Self::NoSingleValue => {
                "roles choose at once, and not as two players with opposed goals, so no one value is right"
            }
            Self::Rules(diagnostic) => return diagnostic.fmt(f),
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Solution {
    /// If this is set, the goals and the line are the best that were found, or empty.
    pub unsolved: Option<Unsolved>,
    pub goals: Goals,
    pub line: Vec<JointMove>,
}

pub fn solve(game: &Game, state: &State, deadline: Instant, memory: usize) -> Answer<Solution> {
    let mut solver = Solver { machine: game.machine(), deadline, memory };
    match solver.solve(state) {
        Err(Unsolved::Rules(diagnostic)) => Err(diagnostic),
        outcome => {
            Ok(outcome.unwrap_or_else(|reason| Solution { unsolved: Some(reason), ..Solution::default() }))
        }
    }
}

struct Solver {
    machine: Machine,
    deadline: Instant,
    memory: usize,
}

impl Solver {
    fn solve(&mut self, state: &State) -> Result<Solution, Unsolved> {
        let (game, turn) = (self.machine.game().clone(), self.machine.turn(state)?);
        let roles: Vec<_> = game.roles().collect();
        if turn.ending.is_some() {
            return Ok(Solution { goals: turn.goals, ..Solution::default() });
        } else if roles.len() == 1 && !game.is_chance(roles[0]) {
            return self.puzzle(state, roles[0]);
        } else if let Ok(solution) = self.induction(state, &turn, self.deadline.min(Instant::now() + GLANCE))
        {
            return Ok(solution);
        }
        let now = Instant::now();
        let study = Study::new(&mut self.machine, now + self.deadline.saturating_duration_since(now) / 10)?;
        if study.is_duel() {
            self.machine.set_deadline(Some(self.deadline));
            if let Some(solution) = self.duel(state, Arc::new(study), roles[0])? {
                return Ok(solution);
            }
        }
        self.induction(state, &turn, self.deadline)
    }

    fn allowance(&self) -> Allowance {
        Allowance { stop_at: self.deadline, playouts: usize::MAX }
    }

    fn puzzle(&mut self, state: &State, role: Role) -> Result<Solution, Unsolved> {
        let (mut puzzle, allowance) = (Puzzle::new(self.machine.game(), role, self.memory), self.allowance());
        self.machine.set_deadline(Some(self.deadline));
        let finished = unless_interrupted(puzzle.search(
            &mut self.machine,
            state,
            allowance,
            &mut Random::seed_from_u64(0),
        ))?;
        let plan =
            puzzle.plan.ok_or(if finished.is_some() { Unsolved::Repeats } else { Unsolved::OutOfTime })?;
        Ok(Solution {
            unsolved: (!plan.is_best).then_some(Unsolved::OutOfTime),
            goals: Goals::from_elem(plan.goal, 1),
            line: plan.steps.into_iter().map(|(_, moves)| moves).collect(),
        })
    }

    fn induction(&mut self, state: &State, turn: &Turn, deadline: Instant) -> Result<Solution, Unsolved> {
        self.machine.set_deadline(Some(deadline));
        let mut induction = Induction::new(deadline, self.memory);
        let goals = induction.value(&mut self.machine, state, turn)?;
        self.machine.set_deadline(None);
        let (mut line, mut state) = (Vec::new(), state.clone());
        while let Some(moves) = induction.best_step(&state, &self.machine.turn(&state)?) {
            state = self.machine.advance(&state, &moves)?;
            line.push(moves);
        }
        Ok(Solution { unsolved: None, goals, line })
    }

    /// Gives `None` if the game turns out not to be a duel after all.
    fn duel(&mut self, state: &State, study: Arc<Study>, role: Role) -> Result<Option<Solution>, Unsolved> {
        let (sum, allowance) = (study.constant_sum.unwrap_or_default(), self.allowance());
        let mut search = AlphaBeta::new(study, role, self.memory);
        let finding = search.deepen(&mut self.machine, state, allowance)?;
        if search.is_not_a_duel {
            return Ok(None);
        } else if !finding.is_exact() {
            return Err(Unsolved::Repeats);
        }
        // The value is proved by now, so the line may run a little over the time.
        let allowance = Allowance { stop_at: allowance.stop_at + Duration::from_secs(1), ..allowance };
        self.machine.set_deadline(None);
        let (mut line, mut state) = (Vec::new(), state.clone());
        while line.len() < MAX_STEPS
            && let Some(Some(moves)) =
                unless_interrupted(search.proved_step(&mut self.machine, &state, allowance))?
        {
            state = self.machine.advance(&state, &moves)?;
            line.push(moves);
        }
        // The search counts in single precision; the ending has the goals as the rules give them.
        let (turn, value) = (self.machine.turn(&state)?, f64::from(finding.value));
        let goals = if turn.ending.is_some() { turn.goals } else { Goals::from_slice(&[value, sum - value]) };
        Ok(Some(Solution { unsolved: None, goals, line }))
    }
}
