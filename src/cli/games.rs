//! `anygame games`

use serde_json::json;

use super::data::DataArgs;
use super::{Outcome, Report};

pub fn run(data: &DataArgs) -> Outcome<Report> {
    let games = data.catalog().list()?;
    let width = games.iter().map(|game| game.name.len()).max().unwrap_or(0);
    let text = games.iter().map(|game| format!("{:width$}  {}\n", game.name, game.summary)).collect();
    Ok(Report { text, json: json!({ "games": games }) })
}
