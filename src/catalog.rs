//! Finds games: those shipped in the binary, rulesheet files and game folders.

use std::io::Read;
use std::path::Path;

use anygame_rules::MAX_SOURCE_BYTES;
use anygame_rules::text::decode;
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "games"]
struct Shipped;

const RULESHEETS: [&str; 2] = ["rules.hrf", "rules.kif"];

/// A game's texts, before any is parsed.
#[derive(Clone, Debug)]
pub struct GameFiles {
    pub name: String,
    /// What to call the rulesheet in a message.
    pub origin: String,
    pub rulesheet: String,
    pub description: Description,
    pub stylesheet: Option<String>,
}

/// `description.md`: Markdown, after optional `key: value` lines between two lines of `---`.
#[derive(Clone, Debug, Default)]
pub struct Description {
    fields: Vec<(String, String)>,
    pub markdown: String,
}

impl Description {
    fn parse(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let (header, markdown) =
            text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")).unwrap_or(("", &text));
        let fields = header.lines().filter_map(|line| line.split_once(':'));
        Self {
            fields: fields.map(|(key, value)| (key.trim().to_lowercase(), value.trim().to_owned())).collect(),
            markdown: markdown.trim().to_owned(),
        }
    }

    pub fn field(&self, key: &str) -> Option<&str> {
        self.fields.iter().find(|(other, _)| other == key).map(|(_, value)| &**value)
    }
}

impl GameFiles {
    pub fn title(&self) -> &str {
        self.description.field("title").unwrap_or(&self.name)
    }

    /// What a list of games says of it.
    pub fn summary(&self) -> serde_json::Value {
        serde_json::json!({ "name": self.name, "title": self.title(), "summary": self.description.field("summary").unwrap_or_default() })
    }

    /// A game folder, whose files `read` gives by name.
    fn from_folder(
        name: &str,
        origin: &str,
        read: impl Fn(&str) -> Result<Option<String>, String>,
    ) -> Result<Self, String> {
        let mut rulesheets = RULESHEETS.iter().filter_map(|file| Some((file, read(file).transpose()?)));
        let (file, rulesheet) =
            rulesheets.next().ok_or_else(|| format!("{origin} has no {}", RULESHEETS.join(" or ")))?;
        let description = Description::parse(&read("description.md")?.unwrap_or_default());
        let borrowed = || description.field("stylesheet").and_then(|game| shipped_text(game, "style.js"));
        Ok(Self {
            name: name.to_owned(),
            origin: Path::new(origin).join(file).display().to_string(),
            rulesheet: rulesheet?,
            stylesheet: read("style.js")?.or_else(borrowed),
            description,
        })
    }
}

pub fn shipped_file(game: &str, file: &str) -> Option<Vec<u8>> {
    Shipped::get(&format!("{game}/{file}")).map(|file| file.data.into_owned())
}

fn shipped_text(game: &str, file: &str) -> Option<String> {
    String::from_utf8(shipped_file(game, file)?).ok()
}

pub fn shipped_names() -> Vec<String> {
    let folder = |path: &str| {
        path.split_once('/').filter(|(_, file)| RULESHEETS.contains(file)).map(|(name, _)| name.to_owned())
    };
    let mut names: Vec<_> = Shipped::iter().filter_map(|path| folder(&path)).collect();
    names.sort();
    names
}

pub fn shipped(name: &str) -> Option<GameFiles> {
    GameFiles::from_folder(name, name, |file| Ok(shipped_text(name, file))).ok()
}

/// The game that a command's `GAME` names. A shipped name wins; write `./NAME` for a folder.
pub fn find(game: &str) -> Result<GameFiles, String> {
    if let Some(files) = shipped(game) {
        return Ok(files);
    }
    let path = Path::new(game);
    let Ok(full_path) =
        path.canonicalize().or_else(|error| if path.exists() { Ok(path.to_owned()) } else { Err(error) })
    else {
        return Err(format!(
            "there is no game, file or folder called `{game}`; the shipped games are {}",
            shipped_names().join(", ")
        ));
    };
    let name = if path.is_dir() { full_path.file_name() } else { full_path.file_stem() }
        .map_or(game.into(), |stem| stem.to_string_lossy());
    let optional = |path: &Path| path.exists().then(|| read_text(path, MAX_SOURCE_BYTES)).transpose();
    if path.is_dir() {
        return GameFiles::from_folder(&name, game, |file| optional(&path.join(file)));
    }
    Ok(GameFiles {
        name: name.into_owned(),
        origin: game.to_owned(),
        rulesheet: read_text(path, MAX_SOURCE_BYTES)?,
        description: Description::default(),
        stylesheet: optional(&path.with_extension("js"))?,
    })
}

/// Reads a text file in UTF-8, in UTF-16 with a byte-order mark, or else in Latin-1.
pub fn read_text(path: &Path, max_bytes: usize) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("cannot read {}: {error}", path.display()))? > max_bytes {
        return Err(format!("{} is larger than {} MB", path.display(), max_bytes >> 20));
    }
    Ok(decode(&bytes))
}
