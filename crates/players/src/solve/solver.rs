//! Picks the method that suits the game: beam search, retrograde analysis, alpha-beta or backward induction.

use std::sync::Arc;
use std::time::Duration;

use anygame_engine::random::Random;
use anygame_engine::{Game, Goals, JointMove, MAX_STEPS, Machine, Role, State, Turn};
use anygame_rules::Diagnostic;
use rand_core::SeedableRng;
use rustc_hash::FxHashSet;

use super::induction::Induction;
use super::retrograde::Retrograde;
use super::unsolved::Unsolved;
use crate::alphabeta::deepening::AlphaBeta;
use crate::beam::widening::BeamSearch;
use crate::limits::Limits;
use crate::profile::GameProfile;
use crate::search::{Search, unless_interrupted};

/// Games with up to this many steps between positions are solved outright, before they are profiled.
const SMALL_GAME: usize = 20_000;
const SMALL_GAME_SHARE: f64 = 0.1;
const PROFILE_SHARE: f64 = 0.1;
/// Alpha-beta makes this many positions for each that retrograde analysis makes beside it.
const ALPHABETA_WEIGHT: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Solution {
    /// If this is set, the goals and the line are the best that were found, or empty.
    pub unsolved: Option<Unsolved>,
    pub goals: Goals,
    pub line: Vec<JointMove>,
}

pub fn solve(game: &Game, state: &State, limits: Limits<'_>, memory: usize) -> Result<Solution, Diagnostic> {
    let mut solver = Solver { machine: game.machine(), limits, memory, retrograde: Retrograde::new(state) };
    match solver.solve(state) {
        Ok(solution) => Ok(solution),
        Err(Unsolved::Rules(diagnostic)) => Err(diagnostic),
        Err(reason) => Ok(Solution { unsolved: Some(reason), ..Solution::default() }),
    }
}

struct Solver<'a> {
    machine: Machine,
    limits: Limits<'a>,
    memory: usize,
    /// Its list of positions grows from one phase to the next.
    retrograde: Retrograde,
}

impl Solver<'_> {
    fn solve(&mut self, state: &State) -> Result<Solution, Unsolved> {
        let turn = self.machine.turn(state)?;
        let roles: Vec<_> = self.machine.game().roles().collect();
        if turn.ending.is_some() {
            return Ok(Solution { goals: turn.goals, ..Solution::default() });
        } else if self.machine.game().random_call().is_some() {
            return Err(Unsolved::BuiltInRandom);
        } else if self.machine.game().is_hidden() {
            return Err(Unsolved::Hidden);
        } else if roles.len() == 1 && !self.machine.game().is_chance(roles[0]) {
            return self.by_beam_search(state, roles[0]);
        }

        // 1. A small game is listed in full.
        if self.try_to_list(SMALL_GAME, self.limits.with_time_share(SMALL_GAME_SHARE))? {
            return self.by_retrograde_analysis(state);
        }

        // 2. The profile is only a sample, so it picks the method, and proves nothing.
        self.machine.set_deadline(None);
        let profile = GameProfile::measure(&mut self.machine, self.limits.with_time_share(PROFILE_SHARE))?;
        let has_chance = roles.iter().any(|&role| self.machine.game().is_chance(role));
        let forced = if profile.is_sequential_zero_sum() && !has_chance {
            self.by_alphabeta(state, profile, roles[0])?
        } else {
            None
        };

        // 3. What alpha-beta has not settled takes a search that prunes nothing but the alternatives to a win.
        match forced {
            Some(solution) if solution.unsolved.is_none() => Ok(solution),
            Some(solution) => match self.exhaustively(state, &turn) {
                Err(Unsolved::OutOfTime | Unsolved::TooLarge) => Ok(solution),
                Err(Unsolved::Repeats) => Ok(Solution { unsolved: Some(Unsolved::Repeats), ..solution }),
                outcome => outcome,
            },
            None => self.exhaustively(state, &turn),
        }
    }

    fn exhaustively(&mut self, state: &State, turn: &Turn) -> Result<Solution, Unsolved> {
        if !self.retrograde.is_complete() {
            match self.by_induction(state, turn) {
                Err(Unsolved::Repeats) => {}
                outcome => return outcome,
            }
            self.retrograde.explore(&mut self.machine, usize::MAX, self.limits, self.memory / 2)?;
        }
        self.by_retrograde_analysis(state)
    }

    /// Lists positions in the memory that the other methods leave. Returns whether it has them all.
    fn try_to_list(&mut self, steps: usize, limits: Limits<'_>) -> Result<bool, Unsolved> {
        match self.retrograde.explore(&mut self.machine, steps, limits, self.memory / 8) {
            Ok(()) | Err(Unsolved::OutOfTime | Unsolved::TooLarge) => Ok(self.retrograde.is_complete()),
            Err(reason) => Err(reason),
        }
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

    fn by_retrograde_analysis(&mut self, state: &State) -> Result<Solution, Unsolved> {
        let goals = self.retrograde.solve(self.machine.game(), self.limits)?.goals;
        let line = line_from(&mut self.machine, state, |state| self.retrograde.best_joint(state))?;
        Ok(Solution { unsolved: None, goals, line })
    }

    fn by_induction(&mut self, state: &State, turn: &Turn) -> Result<Solution, Unsolved> {
        self.machine.set_deadline(Some(self.limits.stop_at));
        let mut induction = Induction::new(self.limits, self.memory);
        let goals = induction.value(&mut self.machine, state, turn)?.goals;
        let line = line_from(&mut self.machine, state, |state| induction.best_joint(state))?;
        Ok(Solution { unsolved: None, goals, line })
    }

    /// The goals that the two roles can force. They are the game's value if one is its role's highest.
    /// If not, both roles might prefer an ending that was pruned.
    ///
    /// Gives `None` if the game is not sequential and zero-sum after all, or needs another method.
    fn by_alphabeta(
        &mut self,
        state: &State,
        profile: GameProfile,
        role: Role,
    ) -> Result<Option<Solution>, Unsolved> {
        let sum = profile.constant_sum.unwrap_or_default();
        let mut search = AlphaBeta::new(Arc::new(profile), role, self.memory);
        let Some(value) = self.forced_value(&mut search, state)? else { return Ok(None) };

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
        let goals = if turn.ending.is_some() { turn.goals } else { Goals::from_slice(&[value, sum - value]) };
        let game = self.machine.game();
        let is_won = game.roles().any(|role| goals[role.index()] >= game.goal_ceiling(role));
        let unsolved = (!is_won).then_some(Unsolved::MayNotBeZeroSum);
        Ok(search.seems_sequential_zero_sum().then_some(Solution { unsolved, goals, line }))
    }

    /// Alpha-beta would deepen for ever where best play never ends. So it takes ever longer turns with the
    /// listing of positions, and gives way if that is completed.
    fn forced_value(&mut self, search: &mut AlphaBeta, state: &State) -> Result<Option<f64>, Unsolved> {
        let mut steps = 4 * SMALL_GAME;
        loop {
            let limits = Limits { playouts: steps.saturating_mul(ALPHABETA_WEIGHT), ..self.limits };
            self.machine.set_deadline(Some(limits.stop_at));
            let score = unless_interrupted(search.deepen(&mut self.machine, state, limits))?;
            if !search.seems_sequential_zero_sum() {
                return Ok(None);
            } else if let Some(score) = score {
                return Ok(score.is_exact().then_some(score.value.into()));
            } else if limits.is_out_of_time() {
                return Err(Unsolved::OutOfTime);
            } else if self.try_to_list(steps, self.limits)? {
                return Ok(None);
            }
            steps = steps.saturating_mul(4);
        }
    }
}

/// The steps of best play, for as long as `best_joint` gives the number of a joint move.
fn line_from(
    machine: &mut Machine,
    state: &State,
    best_joint: impl Fn(&State) -> Option<u32>,
) -> Result<Vec<JointMove>, Diagnostic> {
    machine.set_deadline(None);
    let mut line = Vec::new();
    let mut state = state.clone();
    // Chance's likeliest moves may lead round in a circle.
    let mut seen = FxHashSet::default();
    while let Some(joint) = best_joint(&state).filter(|_| seen.insert(state.clone())) {
        let moves = machine.turn(&state)?.joint(joint as usize);
        state = machine.advance(&state, &moves)?;
        line.push(moves);
    }
    Ok(line)
}
