//! A game's texts, to and from files.

use std::io::Read;
use std::path::Path;

use anygame_rules::text::{decode, tidy};
use anygame_rules::{Dialect, MAX_SOURCE_BYTES, page};
use anygame_store::GameTexts;

use crate::description::Description;
use crate::error::CatalogError;
use crate::names::check_name;
use crate::shipped::{is_shipped, shipped_text};

/// The first two are the proper names; editors and browsers make the others.
const RULESHEETS: [&str; 7] =
    ["rules.hrf", "rules.kif", "rules.gdl", "rules.txt", "rules.hrf.txt", "rules.kif.txt", "rules"];

/// A game's texts, before any is parsed.
#[derive(Clone, Debug)]
pub struct GameFiles {
    pub texts: GameTexts,
    /// What to call the rulesheet in a message.
    pub origin: String,
    /// Whether lost line breaks had to be guessed.
    pub was_relined: bool,
}

impl GameFiles {
    /// A rulesheet, or a saved page.
    pub fn of_text(name: &str, origin: &str, text: &str) -> Self {
        let Some(page) = page::read(text) else {
            let texts = GameTexts { name: name.to_owned(), rulesheet: tidy(text), ..GameTexts::default() };
            return Self { texts, origin: origin.to_owned(), was_relined: false };
        };
        let name = page.name.filter(|name| check_name(name).is_ok()).unwrap_or_else(|| name.to_owned());
        let author = page.ownership.split_whitespace().collect::<Vec<_>>().join(" ");
        // The page's text is plain, and its stars are no emphasis.
        let prose: String = page
            .description
            .chars()
            .flat_map(|c| "\\*_`[]#".contains(c).then_some('\\').into_iter().chain([c]))
            .collect();
        let description = format!("---\ntitle: {name}\nauthor: {author}\n---\n\n{prose}\n");
        let texts = GameTexts { name, rulesheet: page.rulesheet, stylesheet: page.stylesheet, description };
        Self { texts, origin: format!("the rulesheet in {origin}"), was_relined: page.was_relined }
    }

    /// A game folder, whose files `read` gives by name.
    pub(crate) fn of_folder(
        name: &str,
        origin: &str,
        read: impl Fn(&str) -> Result<Option<String>, CatalogError>,
    ) -> Result<Self, CatalogError> {
        let mut rulesheets = RULESHEETS.iter().filter_map(|file| Some((file, read(file).transpose()?)));
        let (file, rulesheet) =
            rulesheets.next().ok_or_else(|| CatalogError::NoRulesheet(origin.to_owned()))?;
        let mut files = Self::of_text(name, &Path::new(origin).join(file).display().to_string(), &rulesheet?);
        let GameTexts { rulesheet, stylesheet, description, .. } = files.texts;
        let description = read("description.md")?.unwrap_or(description);
        let stylesheet = read("style.js")?.or(stylesheet);
        files.texts =
            with_borrowed_stylesheet(GameTexts { name: name.to_owned(), rulesheet, stylesheet, description });
        Ok(files)
    }

    /// A folder, or a file and the `.js` beside it.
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

/// A variant may borrow a shipped game's stylesheet, by naming it in its description.
pub fn with_borrowed_stylesheet(mut texts: GameTexts) -> GameTexts {
    let borrowed = || {
        shipped_text(
            Description::parse(&texts.description).field("stylesheet").filter(|name| is_shipped(name))?,
            "style.js",
        )
    };
    texts.stylesheet = texts.stylesheet.take().or_else(borrowed);
    texts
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
        description,
    }
}

pub fn read_text(path: &Path, max_bytes: usize) -> Result<String, CatalogError> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| CatalogError::Unreadable { path: path.to_owned(), cause })? > max_bytes {
        return Err(CatalogError::TooLarge { path: path.to_owned(), max_bytes });
    }
    Ok(decode(&bytes))
}
