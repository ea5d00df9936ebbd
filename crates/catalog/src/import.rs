//! Puts the games of a collection into the data folder.

use std::collections::HashMap;

use anygame_engine::{CHANCE, is_hidden};
use anygame_rules::{Rules, Statement};
use anygame_store::GameTexts;
use schemars::JsonSchema;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::collection::{Collection, Find};
use crate::description::Description;
use crate::error::CatalogError;
use crate::files::folder_contents;
use crate::names::safe_name;

#[derive(Serialize, JsonSchema)]
pub struct ImportedGame {
    pub name: String,
    pub path: String,
    pub has_stylesheet: bool,
    /// Why it could not keep its name, if it could not.
    pub renamed: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct ImportReport {
    pub games: Vec<ImportedGame>,
    /// How many were kept.
    pub images: usize,
    /// Games, and single files of the games that were imported.
    pub skipped: Vec<Skipped>,
}

/// Adds what the front page filters by. An error is the reason why the rules are no game.
fn described(texts: GameTexts) -> Result<GameTexts, String> {
    let rules =
        Rules::parse(&texts.rulesheet).map_err(|error| format!("its rules have a fault at {error}"))?;
    let heads = rules.statements().iter().filter_map(Statement::head);
    let roles: Vec<_> = heads.filter_map(|head| head.args_of("role")).map(|args| &args[0]).collect();
    if roles.is_empty() {
        return Err("nothing in it declares a role".to_owned());
    }
    let players = roles.iter().filter(|role| role.name != CHANCE).count();
    let luck = if is_hidden(&rules) {
        "hidden"
    } else if players < roles.len() {
        "dice"
    } else {
        "none"
    };
    let players = roles.iter().all(|role| role.is_ground()).then(|| ("players", players.to_string()));
    let description =
        Description::with_fields(&texts.description, players.into_iter().chain([("luck", luck.to_owned())]));
    Ok(GameTexts { description, ..texts })
}

impl Catalog {
    /// It replaces nothing. An error means that the data folder failed, and what was imported until then stays.
    pub fn import(&self, collection: &Collection<'_>) -> Result<ImportReport, CatalogError> {
        let mut report = ImportReport::default();
        // In lower case, since some file systems take no notice of case.
        let mut taken: HashMap<_, _> =
            self.list()?.into_iter().map(|game| (game.name.to_lowercase(), game.name)).collect();
        for Find { path, texts, left_out } in collection.games() {
            match texts.and_then(described).and_then(|texts| Ok((self.free_name(&texts, &taken)?, texts))) {
                Err(reason) => report.skipped.push(Skipped { path, reason }),
                Ok((name, texts)) => {
                    self.write_folder(&name, &texts)?;
                    let reason = match taken.contains_key(&texts.name.to_lowercase()) {
                        true => format!("`{}` is taken", texts.name),
                        false => format!("`{}` cannot be a game's name", texts.name),
                    };
                    taken.insert(name.to_lowercase(), name.clone());
                    let renamed = (name != texts.name).then_some(reason);
                    report.games.push(ImportedGame {
                        name,
                        path,
                        has_stylesheet: texts.stylesheet.is_some(),
                        renamed,
                    });
                    report.skipped.extend(
                        left_out
                            .into_iter()
                            .map(|(path, reason)| Skipped { path, reason: reason.to_owned() }),
                    );
                }
            }
        }
        for (path, folder, file) in collection.images() {
            let new = collection
                .bytes(path)
                .and_then(|bytes| Ok((self.has_other_image(folder, file, &bytes)?, bytes)));
            let reason = match new {
                Ok((false, bytes)) => {
                    self.keep_image(folder, file, &bytes)?;
                    report.images += 1;
                    continue;
                }
                Ok(_) => "there is a different image of this name already".to_owned(),
                Err(error) => error.to_string(),
            };
            report.skipped.push(Skipped { path: path.to_owned(), reason });
        }
        Ok(report)
    }

    /// An error says that the game is there already.
    fn free_name(&self, texts: &GameTexts, taken: &HashMap<String, String>) -> Result<String, String> {
        let stem = safe_name(&texts.name);
        let mut name = stem.clone();
        for number in 2.. {
            let Some(other) = taken.get(&name.to_lowercase()) else { break };
            if self
                .named(other)
                .is_ok_and(|files| files.is_some_and(|files| files.texts.rulesheet == texts.rulesheet))
            {
                return Err("it is there already".to_owned());
            }
            name = format!("{stem}-{number}");
        }
        Ok(name)
    }

    /// Under a hidden name first, so that nobody sees half a game.
    fn write_folder(&self, name: &str, texts: &GameTexts) -> Result<(), CatalogError> {
        let [unfinished, path] =
            [format!(".{name}.part"), name.to_owned()].map(|name| self.data.join("games").join(name));
        let _ = std::fs::remove_dir_all(&unfinished);
        let written = std::fs::create_dir_all(&unfinished)
            .and_then(|()| {
                folder_contents(texts)
                    .iter()
                    .try_for_each(|file| std::fs::write(unfinished.join(file.name), file.text))
            })
            .and_then(|()| std::fs::rename(&unfinished, &path));
        written.map_err(|cause| CatalogError::Unwritable { path, cause })
    }
}
