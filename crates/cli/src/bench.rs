//! `anygame bench`

use std::time::{Duration, Instant};

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, MAX_STEPS, Machine, Scores, State};
use anygame_referee::by_role;
use anygame_rules::Diagnostic;
use clap::ValueEnum;
use rand_core::SeedableRng;
use serde_json::json;

use super::failure::CommandResult;
use super::load::GameArgs;
use super::options::seconds;
use super::output::Report;

/// Batches grow until they take this long, so that starting and draining them costs little.
const BATCH_TIME: Duration = Duration::from_millis(100);
/// In `--path leaves`, as a search deep in its tree might ask.
const PLAYOUTS_A_LEAF: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Path {
    /// All lanes from the initial state
    Bulk,
    /// A different early position in each lane, with 16 playouts from each
    Leaves,
    /// One state at a time, on the programs that search steps with
    Single,
}

#[derive(clap::Args)]
pub struct Args {
    /// How long to measure
    #[arg(long, default_value = "2", value_parser = seconds)]
    seconds: Duration,
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// Which of the engine's paths to measure
    #[arg(long, value_enum, default_value = "bulk")]
    path: Path,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    game: GameArgs,
}

#[derive(Default)]
struct Totals {
    playouts: f64,
    steps: f64,
    goals: Vec<f64>,
    seconds: f64,
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let started = Instant::now();
    let loaded = args.game.load()?;
    let load_seconds = started.elapsed().as_secs_f64();
    let game = &loaded.game;
    let threads = std::thread::scope(|scope| {
        let seeds = (0..args.threads).map(|thread| args.seed.wrapping_add(thread.into()));
        let handles: Vec<_> = seeds.map(|seed| scope.spawn(move || measure(game, args, seed))).collect();
        handles
            .into_iter()
            .map(|handle| handle.join().expect("measuring does not panic"))
            .collect::<Result<Vec<_>, _>>()
    });
    let threads = threads.map_err(|error| loaded.fault(error))?;
    let total = |part: &dyn Fn(&Totals) -> f64| threads.iter().map(part).sum::<f64>();
    let playouts = total(&|each| each.playouts);
    let mean_length = total(&|each| each.steps) / playouts;
    let playout_rate = total(&|each| each.playouts / each.seconds);
    let state_rate = total(&|each| each.steps / each.seconds);
    let goals =
        by_role(game, game.roles().map(|role| (role, total(&|each| each.goals[role.index()]) / playouts)));

    let circuit = game.circuit_summary();
    let engine = circuit.map_or("interpreter".to_owned(), |circuit| {
        let goals = if circuit.leaves_goals { ", goals by the interpreter" } else { "" };
        format!(
            "circuit on {} ({} facts, {} gates a step{goals})",
            circuit.kernel, circuit.facts, circuit.gates_per_step
        )
    });
    let remark = game.cost_remark().map_or(String::new(), |remark| format!("\ncost         {remark}"));
    let goal_texts: Vec<_> = goals.iter().map(|(role, goal)| format!("{role} {goal:.2}")).collect();
    let text = format!(
        "engine       {engine}\nload         {load_seconds:.3} s\nplayouts/s   {}\nstates/s     {}\nmean length  {mean_length:.3}\nmean goals   {}{remark}",
        rate(playout_rate),
        rate(state_rate),
        goal_texts.join(", ")
    );
    let json = json!({
        "playouts_per_second": playout_rate,
        "states_per_second": state_rate,
        "mean_length": mean_length,
        "mean_goals": goals,
        "load_seconds": load_seconds,
        "engine": game.engine_name(),
        "kernel": circuit.map_or("none".to_owned(), |circuit| circuit.kernel.to_string()),
        "playouts": playouts as u64,
        "threads": args.threads,
        "circuit": circuit.map(|circuit| json!({
            "facts": circuit.facts,
            "phases": circuit.phases,
            "gates_per_step": circuit.gates_per_step,
            "goals_by_interpreter": circuit.leaves_goals,
            "dearest_rules": game.dearest_rules(),
        })),
    });
    Ok(Report { text, json })
}

fn rate(per_second: f64) -> String {
    match per_second {
        1e6.. => format!("{:.2} million", per_second / 1e6),
        100.0.. => format!("{per_second:.0}"),
        _ => format!("{per_second:.2}"),
    }
}

fn measure(game: &Game, args: &Args, seed: u64) -> Result<Totals, Diagnostic> {
    let mut machine = game.machine();
    let mut random = Random::seed_from_u64(seed);
    let starts = match args.path {
        Path::Leaves => (0..machine.lane_count())
            .map(|_| early_position(&mut machine, &mut random))
            .collect::<Result<_, _>>()?,
        _ => vec![game.initial_state()],
    };
    let starts: Vec<_> = starts.iter().collect();
    let mut totals = Totals { goals: vec![0.0; game.roles().len()], ..Totals::default() };
    let mut each = if args.path == Path::Leaves { PLAYOUTS_A_LEAF } else { 1 };
    let mut scores = Scores::default();
    let started = Instant::now();
    while totals.playouts == 0.0 || totals.seconds < args.seconds.as_secs_f64() {
        if args.path == Path::Single {
            scores = Scores { each, sums: vec![0.0; totals.goals.len()], steps: 0 };
            scores.steps =
                machine.playouts_singly(starts[0], each, MAX_STEPS, &mut random, &mut scores.sums)?;
        } else {
            machine.playouts(&starts, each, MAX_STEPS, &mut random, &mut scores)?;
        }
        totals.playouts += (scores.each * starts.len()) as f64;
        totals.steps += scores.steps as f64;
        let roles = totals.goals.len();
        for (role, total) in totals.goals.iter_mut().enumerate() {
            *total += scores.sums[role..].iter().step_by(roles).sum::<f64>();
        }
        let before = std::mem::replace(&mut totals.seconds, started.elapsed().as_secs_f64());
        if args.path != Path::Leaves
            && totals.seconds - before < BATCH_TIME.min(args.seconds / 8).as_secs_f64()
        {
            each = scores.each * 2;
        }
    }
    Ok(totals)
}

/// The state after two or three random steps.
fn early_position(machine: &mut Machine, random: &mut Random) -> Result<State, Diagnostic> {
    let mut state = machine.game().initial_state();
    for _ in 0..2 + below(random, 2) {
        let turn = machine.turn(&state)?;
        if turn.ending.is_some() {
            break;
        }
        state = machine.advance(&state, &turn.joint(below(random, turn.joint_count())))?;
    }
    Ok(state)
}
