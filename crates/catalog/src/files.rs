//! A game's texts, to and from files.

use std::io::Read;
use std::path::Path;

use anygame_rules::text::{decode, tidy};
use anygame_rules::{Dialect, MAX_SOURCE_BYTES, page};
use anygame_store::GameTexts;

use crate::description::{Description, plain_prose};
use crate::error::CatalogError;
use crate::names::check_name;
use crate::shipped::{is_shipped, shipped_text};
use crate::variants::{split_variant, variant_of, with_borrowed_looks};

/// The first two are the proper names; editors and browsers make the others.
pub(crate) const RULESHEETS: [&str; 7] =
    ["rules.hrf", "rules.kif", "rules.gdl", "rules.txt", "rules.hrf.txt", "rules.kif.txt", "rules"];

/// A game's texts, before any is parsed.
#[derive(Clone, Debug)]
pub struct GameFiles {
    pub texts: GameTexts,
    /// What to call the rulesheet in a message.
    pub origin: String,
    /// Whether lost line breaks had to be guessed.
    pub was_relined: bool,
    pub is_shipped: bool,
}

impl GameFiles {
    /// A rulesheet, or a saved page.
    pub fn of_text(name: &str, origin: &str, text: &str) -> Self {
        let Some(page) = page::read(text) else {
            let texts = GameTexts { name: name.to_owned(), rulesheet: tidy(text), ..GameTexts::default() };
            return Self { texts, origin: origin.to_owned(), was_relined: false, is_shipped: false };
        };
        let name = page.name.filter(|name| check_name(name).is_ok()).unwrap_or_else(|| name.to_owned());
        let author = page.ownership.split_whitespace().collect::<Vec<_>>().join(" ");
        let prose = plain_prose(&page.description);
        let description = format!("---\ntitle: {name}\nauthor: {author}\n---\n\n{prose}\n");
        let texts = GameTexts {
            name,
            rulesheet: page.rulesheet,
            stylesheet: page.stylesheet,
            description,
            board: None,
        };
        Self {
            texts,
            origin: format!("the rulesheet in {origin}"),
            was_relined: page.was_relined,
            is_shipped: false,
        }
    }

    /// A game folder, whose files `read` gives by name.
    pub(crate) fn of_folder(
        name: &str,
        origin: &str,
        read: impl Fn(&str) -> Result<Option<String>, CatalogError>,
    ) -> Result<Self, CatalogError> {
        let mut rulesheets = RULESHEETS.iter().filter_map(|file| Some((file, read(file).transpose()?)));
        let description = read("description.md")?;
        let mut files = match rulesheets.next() {
            Some((file, rulesheet)) => {
                Self::of_text(name, &Path::new(origin).join(file).display().to_string(), &rulesheet?)
            }
            None => {
                let header = Description::parse(description.as_deref().unwrap_or_default());
                let lender = header.field("rules").map(Self::shipped).transpose()?.flatten();
                Self {
                    is_shipped: false,
                    ..lender.ok_or_else(|| CatalogError::NoRulesheet(origin.to_owned()))?
                }
            }
        };
        files.texts = with_borrowed_looks(GameTexts {
            name: name.to_owned(),
            stylesheet: read("style.js")?.or(files.texts.stylesheet),
            board: read("board.hrf")?.map(|text| tidy(&text)).or(files.texts.board),
            description: description.unwrap_or(files.texts.description),
            rulesheet: files.texts.rulesheet,
        });
        Ok(files)
    }

    /// A shipped game, or a variant of one.
    pub(crate) fn shipped(name: &str) -> Result<Option<Self>, CatalogError> {
        let (game, variant) = split_variant(name);
        let files =
            is_shipped(game).then(|| Self::of_folder(game, game, |file| Ok(shipped_text(game, file))));
        files.map(|files| Self { is_shipped: true, ..files? }.varied(variant)).transpose()
    }

    pub(crate) fn varied(mut self, variant: Option<&str>) -> Result<Self, CatalogError> {
        if let Some(variant) = variant {
            self.texts = variant_of(self.texts, variant)?;
        }
        Ok(self)
    }

    /// A folder, or a file with the `.js` and the `.board.hrf` beside it.
    pub fn read(path: &Path) -> Result<Self, CatalogError> {
        let full_path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let origin = path.display().to_string();
        let name = if path.is_dir() { full_path.file_name() } else { full_path.file_stem() }
            .map_or((&origin).into(), |stem| stem.to_string_lossy());
        let optional = |path: &Path| path.is_file().then(|| read_text(path, MAX_SOURCE_BYTES)).transpose();
        if path.is_dir() {
            return Self::of_folder(&name, &origin, |file| optional(&path.join(file)));
        }
        let mut files = Self::of_text(&name, &origin, &read_text(path, MAX_SOURCE_BYTES)?);
        if files.texts.stylesheet.is_none() {
            files.texts.stylesheet = optional(&path.with_extension("js"))?;
        }
        files.texts.board = optional(&path.with_extension("board.hrf"))?.map(|text| tidy(&text));
        Ok(files)
    }

    pub fn warning(&self) -> Option<String> {
        self.was_relined.then(|| {
            format!(
                "{} had lost its line breaks, so the ends of its comments were guessed; read it through",
                self.origin
            )
        })
    }
}

pub struct FolderFile<'a> {
    pub name: &'static str,
    pub text: &'a str,
}

/// The files of a game's folder, the rulesheet first.
pub fn folder_contents(texts: &GameTexts) -> Vec<FolderFile<'_>> {
    let rulesheet = RULESHEETS[usize::from(Dialect::of(&texts.rulesheet) == Dialect::Kif)];
    [(rulesheet, &*texts.rulesheet), ("description.md", &*texts.description)]
        .into_iter()
        .chain(texts.stylesheet.as_deref().map(|text| ("style.js", text)))
        .chain(texts.board.as_deref().map(|text| ("board.hrf", text)))
        .map(|(name, text)| FolderFile { name, text })
        .collect()
}

/// A small game that works, for an author to start from.
pub fn template(name: &str) -> GameTexts {
    let description = include_str!("template/description.md").replace("{{name}}", name);
    GameTexts {
        name: name.to_owned(),
        rulesheet: include_str!("template/rules.hrf").to_owned(),
        stylesheet: None,
        board: None,
        description,
    }
}

pub fn read_text(path: &Path, max_bytes: usize) -> Result<String, CatalogError> {
    Ok(decode(&read_bytes(path, max_bytes)?))
}

pub(crate) fn read_bytes(path: &Path, max_bytes: usize) -> Result<Vec<u8>, CatalogError> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| CatalogError::Unreadable { path: path.to_owned(), cause })? > max_bytes {
        return Err(CatalogError::TooLarge { path: path.to_owned(), max_bytes });
    }
    Ok(bytes)
}
