//! `anygame games`

use serde_json::json;

use super::data::DataArgs;
use super::failure::CommandResult;
use super::output::Report;

pub fn run(data: &DataArgs) -> CommandResult<Report> {
    let games = data.catalog().list()?;
    let width = games.iter().map(|game| game.name.len()).max().unwrap_or(0);
    let text = games.iter().map(|game| format!("{:width$}  {}\n", game.name, game.summary)).collect();
    Ok(Report { text, json: json!({ "games": games }) })
}
