//! `anygame train`

use std::time::{Duration, Instant};

use anygame_players::{
    Checkpoint, Model, ModelStore, SearchControl, Training, TrainingError, TrainingSettings,
};
use anygame_referee::fresh_seed;
use serde_json::json;

use super::failure::CommandResult;
use super::interrupt;
use super::load::{Engine, GameArgs};
use super::options::{cores, seconds};
use super::output::{Report, counted, say};

const HEADING: &str = "    time    positions   against the last kept   matches   rating\n";

#[derive(clap::Args)]
pub struct Args {
    /// How long to train. Ctrl-C ends it sooner, and keeps what it has learnt
    #[arg(long, default_value = "300", value_parser = seconds)]
    seconds: Duration,
    /// Begin with nothing, and not from the game's model
    #[arg(long)]
    fresh: bool,
    /// How many cores to use [default: all]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    cores: Option<u16>,
    /// Fixes the first weights and the self-play [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    game: GameArgs,
}

struct UntilInterrupted;

impl SearchControl for UntilInterrupted {
    fn checkpoint(&self) -> bool {
        !interrupt::has_come()
    }
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let mut game_args = args.game.clone();
    // The reason why there is no circuit is then the error.
    if game_args.engine == Engine::Auto {
        game_args.engine = Engine::Circuit;
    }
    let loaded = game_args.load()?;
    let failure = |error| match error {
        TrainingError::Rules(diagnostic) => loaded.fault(diagnostic),
        TrainingError::Store(error) if error.is_unusable() => {
            format!("{error}; --fresh begins a new one").into()
        }
        other => other.to_string().into(),
    };
    let stop_at = Instant::now() + args.seconds;
    let models = args.game.data.models();
    let settings = TrainingSettings {
        threads: cores(args.cores),
        seed: args.seed.unwrap_or_else(fresh_seed),
        is_fresh: args.fresh,
    };
    let mut training = Training::new(&loaded.game, &models, settings).map_err(failure)?;
    say(&introduction(&loaded.files.texts.name, &training, settings));
    let first = training.model.clone();
    let earlier_count = training.checkpoints().len();
    interrupt::catch();
    training.run(stop_at, &UntilInterrupted, |checkpoint| say(&line(checkpoint))).map_err(failure)?;

    let is_new = training.model.as_ref().map(|model| model.name()) != first.map(|model| model.name());
    let text = match training.model.as_deref() {
        Some(model) if is_new => conclusion(model, &models),
        Some(model) => {
            format!("No network beat the model {}, which stays. It may take longer.", model.name())
        }
        None => return Err("the time was too short to learn anything; raise --seconds".to_owned().into()),
    };
    let json = json!({
        "model": training.model.as_ref().map(|model| model.name()),
        "path": training.model.as_ref().and_then(|model| models.path_of(model).ok()).filter(|path| path.exists()),
        "improved": is_new,
        "method": training.model.as_ref().map(|model| model.description().approach.to_string()),
        "checkpoints": training.checkpoints()[earlier_count..],
        "seed": settings.seed,
    });
    Ok(Report { text, json })
}

fn introduction(game: &str, training: &Training<'_>, settings: TrainingSettings) -> String {
    let origin =
        training.model.as_ref().map_or("nothing".to_owned(), |model| format!("the model {}", model.name()));
    let unproved = match training.unproved_symmetry_count() {
        0 => " (proved)".to_owned(),
        count => format!(" ({count} tested on play, and not proved)"),
    };
    let mut text = format!(
        "Training {game} from {origin} on {}. Features: {}. Symmetries: {}{unproved}.\n",
        counted(settings.threads, "core"),
        training.feature_count(),
        training.symmetry_count(),
    );
    if let Some(displaced) = &training.displaced {
        text +=
            &format!("The model that this replaces can still be had as best:model={}.\n", displaced.name());
    }
    text + HEADING
}

fn line(checkpoint: &Checkpoint) -> String {
    let Checkpoint { seconds, positions, matches, share, margin, rating, kept } = *checkpoint;
    let result =
        if matches == 0 { "-".to_owned() } else { format!("{:.0}% ± {:.0}", 100.0 * share, 100.0 * margin) };
    let verdict = if kept { "kept" } else { "not kept" };
    format!("{seconds:>6.0} s {positions:>12} {result:>23} {matches:>9} {rating:>+8.0}   {verdict}\n")
}

fn conclusion(model: &Model, models: &ModelStore) -> String {
    let path = models.path_of(model).unwrap_or_default();
    let approach = model.description().approach;
    format!(
        "Kept the model {} in {}.\n`best` now plays this game by {approach}.",
        model.name(),
        path.display()
    )
}
