//! `anygame analyse`

use std::time::{Duration, Instant};

use anygame_board::name_analysis;
use anygame_engine::{Move, Role};
use anygame_players::{Analyst, Limits, PlayerError, PlayerSpec};
use anygame_referee::analysis::{analyse, analyse_unseen};
use anygame_referee::{OpenView, Viewer, fresh_seed};
use serde_json::json;

use super::board::listed;
use super::failure::{CommandResult, Failure};
use super::options::seconds;
use super::output::{Report, labelled};
use super::position::PositionArgs;

const MEMORY: usize = 1 << 30;

#[derive(clap::Args)]
pub struct Args {
    /// How long to search
    #[arg(long, default_value = "1", value_parser = seconds)]
    seconds: Duration,
    /// With hidden information, the role by whose knowledge to judge [default: the first that has a choice]
    #[arg(long)]
    role: Option<String>,
    /// Also say which move this player would make for that role, in the same time: a built-in one, or strategy:FILE
    #[arg(long, value_parser = anygame_protocol::local_player)]
    player: Option<PlayerSpec>,
    /// Fixes what that player does at random [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    position: PositionArgs,
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let loaded = args.position.game().load()?;
    let game = &loaded.game;
    let position = args.position.replay(&loaded)?;
    let view = position.referee_view();
    let role = role(args, view)?;
    let models = args.position.game().data.models();
    let model = models.find(game.rules()).map_err(|error| error.to_string())?;
    let mut analyst = Analyst::new(game, MEMORY).guided_by(model.as_deref());
    let stop_at = Instant::now() + args.seconds;
    let analysis = match role.filter(|_| game.is_hidden()) {
        Some(role) => {
            let observations = view.as_seen_by(Viewer::Seat(role)).observations_from(0);
            analyse_unseen(game, role, &observations, Limits::until(stop_at, None), MEMORY)
        }
        None => analyse(&mut analyst, game, view.state(), stop_at),
    };
    let analysis = analysis.map_err(|error| loaded.fault(error))?;
    let mut analysis =
        analysis.ok_or_else(|| "the time was too short for one playout; raise --seconds".to_owned())?;
    name_analysis(loaded.namer(), game, &view.facts(view.state()), Some(view.state()), &mut analysis)
        .map_err(|error| loaded.fault(error))?;

    let proof = |is_proved| if is_proved { "proved" } else { "" };
    let goals = analysis
        .goals
        .iter()
        .filter(|(name, _)| game.chance() != game.role_named(name))
        .map(|(role, goal)| format!("{role}={goal:.1}"));
    let mut text = labelled("goals", goals.chain(analysis.proved.then(|| proof(true).to_owned())));
    text += &match role.filter(|_| game.is_hidden()) {
        Some(role) => labelled("", [format!("This goes by what {} knows.", game.role_name(role))]),
        None => labelled("line", listed(&analysis.notation)),
    };
    let width =
        analysis.moves.iter().map(|each| each.role.len() + each.name.chars().count()).max().unwrap_or(0) + 2;
    for each in &analysis.moves {
        let name = format!("{}: {}", each.role, each.name);
        let value = each.value.map_or("-".to_owned(), |value| format!("{value:.1}"));
        text += format!(
            "\n{name:width$}  {value:>6}  {:>3.0}% of the search  {}",
            100.0 * each.share,
            proof(each.proved)
        )
        .trim_end();
    }
    let mut json = json!(analysis);
    if let Some(spec) = &args.player {
        let role = role
            .filter(|&role| !view.legal(role).is_empty())
            .ok_or_else(|| "no player has a move here".to_owned())?;
        let spec = &spec.clone().with_models(&models);
        spec.model(game.rules()).map_err(|error| error.to_string())?;
        let choice =
            choice(args, spec, view, role).map_err(|error| format!("the player could not move: {error}"))?;
        let choice = view.move_text(choice);
        let name =
            analysis.moves.iter().find(|each| each.action == choice).map_or(&choice, |each| &each.name);
        text += &format!("\n\n{}", labelled("choice", [name]));
        json["choice"] = json!(choice);
    }
    Ok(Report { text, json })
}

/// `None` if the game has no player at all.
fn role(args: &Args, view: OpenView<'_>) -> CommandResult<Option<Role>> {
    let (game, turn) = (view.game(), view.turn());
    let mut roles = turn
        .choosers()
        .chain(turn.seats())
        .map(|(role, _)| role)
        .chain(game.roles())
        .filter(|&role| !game.is_chance(role));
    let Some(name) = &args.role else { return Ok(roles.next()) };
    let named = roles.find(|&role| game.role_name(role) == *name);
    named.map(Some).ok_or_else(|| Failure::usage(format!("the game has no player called `{name}`")))
}

fn choice(args: &Args, spec: &PlayerSpec, view: OpenView<'_>, role: Role) -> Result<Move, PlayerError> {
    let mut player = spec.build();
    player.start(view.game(), role, args.seed.unwrap_or_else(fresh_seed), Instant::now() + args.seconds)?;
    let (legal, deadline) = (view.legal_moves(role), Instant::now() + args.seconds);
    if !view.game().is_hidden() {
        return player.choose(view.state(), &legal, deadline);
    }
    view.as_seen_by(Viewer::Seat(role))
        .observations_from(0)
        .iter()
        .for_each(|observation| player.perceive(observation));
    player.choose_unseen(&legal, deadline)
}
