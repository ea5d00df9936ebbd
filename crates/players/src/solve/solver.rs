//! Picks the method that suits the game: beam search, alpha-beta or backward induction.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::random::Random;
use anygame_engine::{Game, Goals, JointMove, MAX_STEPS, Machine, Role, State, Turn};
use anygame_rules::Diagnostic;
use rand_core::SeedableRng;

use super::induction::Induction;
use super::unsolved::Unsolved;
use crate::alphabeta::deepening::AlphaBeta;
use crate::beam::widening::BeamSearch;
use crate::limits::Limits;
use crate::profile::GameProfile;
use crate::search::{Search, unless_interrupted};

/// Small games are solved outright within this, before the game is profiled.
const QUICK_ATTEMPT: Duration = Duration::from_millis(20);
const PROFILE_SHARE: f64 = 0.1;

#[derive(Clone, Debug, Default)]
pub struct Solution {
    /// If this is set, the goals and the line are the best that were found, or empty.
    pub unsolved: Option<Unsolved>,
    pub goals: Goals,
    pub line: Vec<JointMove>,
}

pub fn solve(game: &Game, state: &State, deadline: Instant, memory: usize) -> Result<Solution, Diagnostic> {
    let mut solver = Solver { machine: game.machine(), limits: Limits::until(deadline, None), memory };
    match solver.solve(state) {
        Ok(solution) => Ok(solution),
        Err(Unsolved::Rules(diagnostic)) => Err(diagnostic),
        Err(reason) => Ok(Solution { unsolved: Some(reason), ..Solution::default() }),
    }
}

struct Solver {
    machine: Machine,
    limits: Limits<'static>,
    memory: usize,
}

impl Solver {
    fn solve(&mut self, state: &State) -> Result<Solution, Unsolved> {
        let turn = self.machine.turn(state)?;
        let roles: Vec<_> = self.machine.game().roles().collect();
        if turn.ending.is_some() {
            return Ok(Solution { goals: turn.goals, ..Solution::default() });
        } else if roles.len() == 1 && !self.machine.game().is_chance(roles[0]) {
            return self.by_beam_search(state, roles[0]);
        }
        let deadline = self.limits.stop_at;
        if let Ok(solution) = self.by_induction(state, &turn, deadline.min(Instant::now() + QUICK_ATTEMPT)) {
            return Ok(solution);
        }
        let profile = GameProfile::measure(&mut self.machine, self.limits.with_time_share(PROFILE_SHARE))?;
        if profile.is_sequential_zero_sum()
            && let Some(solution) = self.by_alphabeta(state, profile, roles[0])?
        {
            return Ok(solution);
        }
        self.by_induction(state, &turn, deadline)
    }

    fn by_beam_search(&mut self, state: &State, role: Role) -> Result<Solution, Unsolved> {
        let mut search = BeamSearch::new(role, self.memory);
        let mut random = Random::seed_from_u64(0);
        self.machine.set_deadline(Some(self.limits.stop_at));
        let finished = unless_interrupted(search.search(&mut self.machine, state, self.limits, &mut random))?;
        let plan = search.into_plan().ok_or(if finished.is_some() {
            Unsolved::Repeats
        } else {
            Unsolved::OutOfTime
        })?;
        Ok(Solution {
            unsolved: (!plan.is_optimal).then_some(Unsolved::OutOfTime),
            goals: Goals::from_elem(plan.goal, 1),
            line: plan.steps.into_iter().map(|step| step.moves).collect(),
        })
    }

    fn by_induction(&mut self, state: &State, turn: &Turn, deadline: Instant) -> Result<Solution, Unsolved> {
        self.machine.set_deadline(Some(deadline));
        let mut induction = Induction::new(deadline, self.memory);
        let goals = induction.value(&mut self.machine, state, turn)?;
        self.machine.set_deadline(None);
        let mut line = Vec::new();
        let mut state = state.clone();
        while let Some(moves) = induction.best_step(&state, &self.machine.turn(&state)?) {
            state = self.machine.advance(&state, &moves)?;
            line.push(moves);
        }
        Ok(Solution { unsolved: None, goals, line })
    }

    /// Gives `None` if the game turns out not to be sequential and zero-sum after all.
    fn by_alphabeta(
        &mut self,
        state: &State,
        profile: GameProfile,
        role: Role,
    ) -> Result<Option<Solution>, Unsolved> {
        let sum = profile.constant_sum.unwrap_or_default();
        let mut search = AlphaBeta::new(Arc::new(profile), role, self.memory);
        self.machine.set_deadline(Some(self.limits.stop_at));
        let score = search.deepen(&mut self.machine, state, self.limits)?;
        if !search.seems_sequential_zero_sum() {
            return Ok(None);
        } else if !score.is_exact() {
            return Err(Unsolved::Repeats);
        }
        // The value is proved by now, so the line may run a little over the time.
        let limits = Limits { stop_at: self.limits.stop_at + Duration::from_secs(1), ..self.limits };
        self.machine.set_deadline(None);
        let mut line = Vec::new();
        let mut state = state.clone();
        while line.len() < MAX_STEPS
            && let Some(Some(moves)) =
                unless_interrupted(search.proved_step(&mut self.machine, &state, limits))?
        {
            state = self.machine.advance(&state, &moves)?;
            line.push(moves);
        }
        // The search counts in single precision; the ending has the goals as the rules give them.
        let turn = self.machine.turn(&state)?;
        let value = f64::from(score.value);
        let goals = if turn.ending.is_some() { turn.goals } else { Goals::from_slice(&[value, sum - value]) };
        Ok(Some(Solution { unsolved: None, goals, line }))
    }
}
