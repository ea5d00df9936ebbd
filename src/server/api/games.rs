//! Games and their texts.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};
use std::sync::Arc;

use anygame::Match;
use anygame_engine::answer_query;
use anygame_rules::text::tidy;
use anygame_rules::{Dialect, Term, parse_terms};
use anygame_store::{GameTexts, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::catalog::{self, Description, Summary};
use crate::server::App;
use crate::server::error::{ApiError, ApiResult};
use crate::server::routes::{Download, Nothing};
use crate::server::shelf::Edition;
use crate::server::view::{Position, Story};

const MAX_ANSWERS: usize = 10_000;

#[derive(Serialize, JsonSchema)]
pub struct GameList {
    games: Vec<Summary>,
}

pub fn list(app: &Arc<App>, _: &[String], _: Nothing) -> ApiResult<GameList> {
    Ok(GameList { games: app.catalog.list().map_err(ApiError::failed)? })
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Texts {
    pub rulesheet: String,
    pub stylesheet: Option<String>,
    /// Markdown, after optional lines of `title`, `summary`, `author` and `licence` between two of `---`.
    #[serde(default)]
    pub description: String,
}

impl Texts {
    pub fn named(self, name: &str) -> GameTexts {
        let stylesheet = self.stylesheet.filter(|text| !text.trim().is_empty());
        GameTexts {
            name: name.to_owned(),
            rulesheet: tidy(&self.rulesheet),
            stylesheet,
            description: self.description,
        }
    }
}

impl From<GameTexts> for Texts {
    fn from(GameTexts { rulesheet, stylesheet, description, .. }: GameTexts) -> Self {
        Self { rulesheet, stylesheet, description }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct GameDetails {
    #[serde(flatten)]
    summary: Summary,
    /// Names just these texts, for as long as the server has them loaded.
    id: String,
    texts: Texts,
    /// With the author's own markup escaped.
    description_html: String,
    author: Option<String>,
    licence: Option<String>,
    /// `epilog` or `kif`
    dialect: &'static str,
    /// Those that take a player.
    roles: Vec<String>,
    /// The names that its facts and rules define.
    relations: BTreeSet<String>,
    /// Null if the rules have a fault.
    opening: Option<Position>,
    fault: Option<String>,
    /// The saved versions of the game of this name, the newest first.
    versions: Vec<Version>,
}

impl GameDetails {
    /// A broken game still has a page, which says what is wrong.
    pub fn of(app: &App, edition: &Edition) -> ApiResult<Self> {
        let (texts, description) = (&edition.texts, Description::parse(&edition.texts.description));
        let opening =
            edition.game().and_then(|game| Ok(Story::default().position(&mut Match::new(game)?, 0)?));
        Ok(Self {
            summary: Summary::new(&texts.name, &texts.description),
            id: edition.draft_id.clone(),
            texts: texts.clone().into(),
            description_html: description.html(),
            author: description.field("author").map(str::to_owned),
            licence: description.field("licence").or(description.field("license")).map(str::to_owned),
            dialect: if Dialect::of(&texts.rulesheet) == Dialect::Kif { "kif" } else { "epilog" },
            roles: edition.game().map_or(Vec::new(), |game| {
                game.player_roles().into_iter().map(|role| game.role_name(role)).collect()
            }),
            relations: edition
                .game()
                .iter()
                .flat_map(|game| game.rules().statements())
                .filter_map(|statement| Some(statement.head()?.name.clone()))
                .collect(),
            fault: opening.as_ref().err().map(|error| error.1.clone()),
            opening: opening.ok(),
            versions: app.store.versions(&texts.name)?,
        })
    }
}

pub fn details(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<GameDetails> {
    GameDetails::of(app, &*app.edition(&path[0])?)
}

/// Work in progress may be saved, faults and all.
pub fn save(app: &Arc<App>, path: &[String], texts: Texts) -> ApiResult<GameDetails> {
    catalog::check_name(&path[0]).map_err(ApiError::refused)?;
    if catalog::is_shipped(&path[0]) {
        return Err(ApiError::conflict(format!(
            "`{}` is a shipped game; save yours under another name",
            path[0]
        )));
    }
    let texts = texts.named(&path[0]);
    app.store.save_game(&texts)?;
    GameDetails::of(app, &app.shelf.edition(&texts))
}

pub fn folder(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<Download> {
    let edition = app.edition(&path[0])?;
    let name = Some(&*edition.texts.name).filter(|name| catalog::check_name(name).is_ok()).unwrap_or("game");
    let pack = || -> zip::result::ZipResult<_> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (file, text) in catalog::folder_contents(&edition.texts) {
            archive.start_file(format!("{name}/{file}"), SimpleFileOptions::default())?;
            archive.write_all(text.as_bytes())?;
        }
        Ok(archive.finish()?.into_inner())
    };
    Ok(Download {
        name: format!("{name}.zip"),
        content: pack().map_err(|error| ApiError::failed(error.to_string()))?,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    query: String,
    /// The facts that hold.
    state: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Answers {
    /// The first 10,000, sorted.
    answers: Vec<String>,
}

pub fn one_term(text: &str, dialect: Dialect) -> ApiResult<Term> {
    let terms = parse_terms(text, dialect)
        .map_err(|error| ApiError::refused(format!("cannot read `{text}` at {error}")))?;
    <[Term; 1]>::try_from(terms)
        .map(|[term]| term)
        .map_err(|terms| ApiError::refused(format!("expected one term, but found {}", terms.len())))
}

pub fn query(app: &Arc<App>, path: &[String], question: Question) -> ApiResult<Answers> {
    let edition = app.edition(&path[0])?;
    let rules = edition.game()?.rules();
    let state =
        question.state.iter().map(|fact| one_term(fact, rules.dialect())).collect::<ApiResult<Vec<_>>>()?;
    let answers = answer_query(rules, &one_term(&question.query, rules.dialect())?, &state);
    let mut answers = answers.map_err(|error| ApiError::refused(error.message))?;
    answers.truncate(MAX_ANSWERS);
    Ok(Answers { answers })
}
