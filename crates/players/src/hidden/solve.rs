//! Solves a game with hidden information from its start: by CFR for two opposed players, and by a plan for one.

use anygame_engine::{Game, Goals, Machine, Role};
use anygame_rules::Diagnostic;

use super::cfr::{Cfr, Kind, Measure};
use super::plan::Planner;
use super::sequence_form::SequenceForm;
use super::strategy::Strategy;
use crate::limits::Limits;
use crate::solve::unsolved::Unsolved;

/// In goal points.
pub const DEFAULT_EXPLOITABILITY: f64 = 0.000_05;
/// Measuring costs about as much as a round, so it waits for this many.
const ROUNDS_BETWEEN_MEASURES: usize = 10;
/// The kind of CFR that is behind gets this share of the rounds of the other.
const TRAILING_SHARE: usize = 6;

#[derive(Clone, Copy)]
pub struct SolveLimits<'a> {
    pub limits: Limits<'a>,
    pub memory: usize,
    /// That at which to stop, in goal points.
    pub exploitability: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub histories: usize,
    pub information_sets: usize,
    pub rounds: usize,
    pub exploitability: f64,
}

#[derive(Clone, Debug, Default)]
pub struct HiddenSolution {
    /// If this is set, the rest is the best that was found, or empty.
    pub unsolved: Option<Unsolved>,
    /// Expected, if all follow the strategy. Chance's is 0 unless one role plays alone.
    pub goals: Goals,
    /// Exact. The game's value is within twice this of the goals.
    pub exploitability: Option<f64>,
    pub strategy: Option<Strategy>,
    /// Where two players' solving stopped.
    pub progress: Option<Progress>,
}

pub fn solve_hidden(
    game: &Game,
    limits: SolveLimits<'_>,
    report: impl FnMut(Progress),
) -> Result<HiddenSolution, Diagnostic> {
    let mut machine = game.machine();
    machine.set_deadline(Some(limits.limits.stop_at));
    let outcome = match game.player_roles()[..] {
        _ if game.random_call().is_some() => Err(Unsolved::BuiltInRandom),
        [role] => plan(&mut machine, role, limits),
        [first, second] => equilibrium(&mut machine, [first, second], limits, report),
        _ => Err(Unsolved::NotOpposed),
    };
    match outcome {
        Ok(solution) => Ok(solution),
        Err(Unsolved::Rules(diagnostic)) => Err(diagnostic),
        Err(reason) => Ok(HiddenSolution { unsolved: Some(reason), ..HiddenSolution::default() }),
    }
}

fn plan(
    machine: &mut Machine,
    role: Role,
    SolveLimits { limits, memory, .. }: SolveLimits<'_>,
) -> Result<HiddenSolution, Unsolved> {
    let (goals, choices) = Planner::new(machine, role, limits, memory).solve()?;
    let strategy = Some(Strategy::new(machine, choices));
    Ok(HiddenSolution { goals, exploitability: Some(0.0), strategy, ..HiddenSolution::default() })
}

fn equilibrium(
    machine: &mut Machine,
    roles: [Role; 2],
    SolveLimits { limits, memory, exploitability: target }: SolveLimits<'_>,
    mut report: impl FnMut(Progress),
) -> Result<HiddenSolution, Unsolved> {
    let form = SequenceForm::new(machine, roles, limits, memory)?;
    let information_sets = form.players.iter().map(|player| player.sets.len()).sum();
    let mut solvers = [Kind::Discounted, Kind::Predictive].map(|kind| {
        let mut solver = Cfr::new(&form, kind);
        (solver.measure(), solver)
    });
    let (Measure { value, exploitability }, solver, progress) = loop {
        let leader = usize::from(solvers[1].0.exploitability < solvers[0].0.exploitability);
        let rounds = solvers.each_ref().map(|(_, solver)| solver.rounds);
        let exploitability = solvers[leader].0.exploitability;
        let progress = Progress {
            histories: form.histories,
            information_sets,
            rounds: rounds[0] + rounds[1],
            exploitability,
        };
        if exploitability <= target || limits.is_out_of_time() {
            break (solvers[leader].0, &solvers[leader].1, progress);
        }
        report(progress);
        let (measure, solver) = &mut solvers[next_solver(&solvers)];
        for _ in (0..ROUNDS_BETWEEN_MEASURES).take_while(|_| !limits.is_out_of_time()) {
            solver.round();
        }
        *measure = solver.measure();
    };
    let mut goals = Goals::from_elem(0.0, machine.game().roles().len());
    goals[roles[0].index()] = value;
    goals[roles[1].index()] = form.goal_sum - value;
    Ok(HiddenSolution {
        unsolved: (exploitability > target).then_some(Unsolved::OutOfTime),
        goals,
        exploitability: Some(exploitability),
        strategy: Some(Strategy::new(machine, solver.choices())),
        progress: Some(progress),
    })
}

/// That which has done better for its rounds, unless the other is due.
fn next_solver(solvers: &[(Measure, Cfr<'_>); 2]) -> usize {
    let [first, second] = solvers.each_ref().map(|(measure, solver)| {
        let rounds = solver.rounds as f64;
        measure.exploitability * rounds * rounds.sqrt()
    });
    let better = usize::from(second < first);
    if solvers[1 - better].1.rounds * TRAILING_SHARE < solvers[better].1.rounds { 1 - better } else { better }
}
