//! `anygame import FOLDER`

use std::collections::BTreeMap;
use std::path::Path;

use anygame_catalog::{Collection, ImportReport};
use serde_json::json;

use super::data::DataArgs;
use super::failure::CommandResult;
use super::output::{Report, counted};

/// How many of the files that were skipped for one reason are named, except with `--json`.
const PATHS_SHOWN: usize = 8;

pub fn run(folder: &Path, data: &DataArgs) -> CommandResult<Report> {
    let report = data.catalog().import(&Collection::in_folder(folder)?)?;
    if report.games.is_empty() && report.skipped.is_empty() && report.images == 0 {
        return Err(
            format!("there is no rulesheet, game folder or Gamemaster page in {}", folder.display()).into()
        );
    }
    Ok(Report { text: describe(&report, &data.folder().join("games")), json: json!(report) })
}

fn describe(report: &ImportReport, home: &Path) -> String {
    let mut text = String::new();
    for game in &report.games {
        text.extend(
            game.renamed.iter().map(|reason| format!("renamed {} to {}: {reason}\n", game.path, game.name)),
        );
    }
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    report
        .skipped
        .iter()
        .for_each(|skipped| by_reason.entry(&skipped.reason).or_default().push(&skipped.path));
    for (reason, paths) in by_reason {
        text += &format!("skipped, because {reason}:\n");
        text.extend(paths.iter().take(PATHS_SHOWN).map(|path| format!("  {path}\n")));
        if paths.len() > PATHS_SHOWN {
            text += &format!("  and {} more, which --json lists\n", paths.len() - PATHS_SHOWN);
        }
    }
    let styled = report.games.iter().filter(|game| game.has_stylesheet).count();
    let [games, images] = [counted(report.games.len(), "game"), counted(report.images, "image")];
    text + &format!(
        "Imported {games}, {styled} of them with a stylesheet, and {images}, into {}",
        home.display()
    )
}
