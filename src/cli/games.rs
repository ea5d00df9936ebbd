//! `anygame games`

use serde_json::json;

use super::Report;
use crate::catalog;

pub fn run() -> Report {
    let (mut text, mut games) = (String::new(), Vec::new());
    for files in catalog::shipped_names().iter().filter_map(|name| catalog::shipped(name)) {
        let summary = files.description.field("summary").unwrap_or_default();
        text += &format!("{:<17}{summary}\n", files.name);
        games.push(files.summary());
    }
    Report { text, json: json!({ "games": games }) }
}
