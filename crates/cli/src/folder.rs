//! `anygame new` and `anygame import`, which both make a game folder.

use std::path::{Path, PathBuf};

use anygame_catalog::{self as catalog, GameFiles};
use anygame_rules::Rules;
use anygame_store::GameTexts;
use serde_json::json;

use super::data::DataArgs;
use super::failure::{CommandResult, Failure};
use super::import;
use super::load::in_rulesheet;
use super::output::{Report, warn, write_file};

#[derive(clap::Args)]
pub struct NewArgs {
    /// The folder to make, whose name becomes the game's
    name: PathBuf,
}

#[derive(clap::Args)]
pub struct ImportArgs {
    /// A folder with games in or below it; or a Gamemaster page, saved as HTML or as text
    #[arg(value_name = "FOLDER|PAGE")]
    page: PathBuf,
    /// For a page, the folder to make
    dir: Option<PathBuf>,
    #[command(flatten)]
    data: DataArgs,
}

pub fn new(args: &NewArgs) -> CommandResult<Report> {
    let name = args.name.file_name().unwrap_or_default().to_string_lossy();
    catalog::check_name(&name)?;
    write(&catalog::template(&name), &args.name, None)
}

pub fn import(args: &ImportArgs) -> CommandResult<Report> {
    let dir = match &args.dir {
        Some(dir) => dir,
        None if args.page.is_file() => {
            return Err(Failure::usage("for one page, also name the folder to make"));
        }
        None => return import::run(&args.page, &args.data),
    };
    let files = GameFiles::read(&args.page)?;
    if !["role(", "(role "].iter().any(|mark| files.texts.rulesheet.to_lowercase().contains(mark)) {
        return Err(format!("{} has no rulesheet: nothing in it declares a role", args.page.display()).into());
    }
    files.warning().inspect(|warning| warn(warning));
    let report = write(&files.texts, dir, files.warning())?;
    // It is written all the same, so that the fault can be mended there.
    let origin = dir.join(catalog::folder_contents(&files.texts)[0].name).display().to_string();
    Rules::parse(&files.texts.rulesheet)
        .map_err(|error| in_rulesheet(&GameFiles { origin, ..files }, error))?;
    Ok(report)
}

fn write(texts: &GameTexts, folder: &Path, warning: Option<String>) -> CommandResult<Report> {
    let contents = catalog::folder_contents(texts);
    if let Some(taken) = ["rules.hrf", "rules.kif"]
        .into_iter()
        .chain(contents.iter().map(|file| file.name))
        .map(|name| folder.join(name))
        .find(|path| path.exists())
    {
        return Err(format!("{} exists already; choose another folder", taken.display()).into());
    }
    std::fs::create_dir_all(folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    contents.iter().try_for_each(|file| write_file(&folder.join(file.name), file.text))?;
    let names: Vec<_> = contents.iter().map(|file| file.name).collect();
    let game = if folder.to_str().is_some_and(catalog::is_reserved) {
        Path::new(".").join(folder)
    } else {
        folder.to_owned()
    };
    Ok(Report {
        text: format!(
            "wrote {} in {}\nnext: anygame check {}",
            names.join(", "),
            folder.display(),
            game.display()
        ),
        json: json!({ "folder": folder.to_string_lossy(), "files": names, "warnings": Vec::from_iter(warning) }),
    })
}
