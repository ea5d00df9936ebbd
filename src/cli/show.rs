//! `anygame show`

use anygame_arena::trace::{self, Line};
use anygame_arena::{Match, notation};
use serde_json::json;

use super::load::{GameArgs, Loaded};
use super::{Outcome, Report};

const LABEL_WIDTH: usize = 8;
const LINE_WIDTH: usize = 100;

/// A game, and a position in it.
#[derive(clap::Args)]
#[group(id = "position")]
pub struct Args {
    /// The moves from the start, such as "mark(1,1) mark(2,2)"; [a,b] if several roles choose at once
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    moves: String,
    #[command(flatten)]
    pub game: GameArgs,
}

impl Args {
    pub fn replay(&self, loaded: &Loaded) -> Outcome<Match> {
        let mut record = Match::new(&loaded.game).map_err(|error| loaded.fault(error))?;
        notation::play_all(&mut record, &self.moves).map_err(|error| loaded.fault(error))?;
        Ok(record)
    }
}

pub fn run(args: &Args) -> Outcome<Report> {
    let loaded = args.game.load_for_a_glance()?;
    let mut record = args.replay(&loaded)?;
    let step = record.steps().len();
    let line = trace::line(&mut record, 0, step).map_err(|error| loaded.fault(error))?;
    Ok(Report { text: describe(&line), json: json!(line) })
}

fn describe(line: &Line) -> String {
    let mut text = labelled("step", [line.step.to_string()]) + &labelled("state", &line.state);
    if let Some(goals) = &line.goals {
        text += &labelled("goals", goals.0.iter().map(|(role, goal)| format!("{role}={}", goal.0)));
    }
    for (role, moves) in line.legal.iter().flat_map(|legal| &legal.0) {
        text += &labelled("legal", [&format!("{role}:")].into_iter().chain(moves));
    }
    text + line.fault.as_deref().unwrap_or(if line.terminal { "the game is over" } else { "" })
}

/// Words in lines of a readable width, to the right of a label.
pub fn labelled(label: &str, words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = format!("{label:<0$}", LABEL_WIDTH - 1);
    let mut width = text.len();
    for word in words {
        if width >= LABEL_WIDTH && width + word.as_ref().len() >= LINE_WIDTH {
            text += &format!("\n{:<1$}", "", LABEL_WIDTH - 1);
            width = LABEL_WIDTH - 1;
        }
        text += &format!(" {}", word.as_ref());
        width += 1 + word.as_ref().len();
    }
    text + "\n"
}
