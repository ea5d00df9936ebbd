//! Finds the games in a tree of files, such as a copy of Gamemaster or of the ggp.org repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anygame_rules::text::decode;
use anygame_rules::{MAX_SOURCE_BYTES, page};
use anygame_store::GameTexts;

use crate::description::{Description, plain_prose};
use crate::error::CatalogError;
use crate::files::{GameFiles, RULESHEETS, read_bytes};
use crate::images::{files_below, image_type};

const MAX_DEPTH: usize = 12;
const METADATA: &str = "METADATA";
const RULESHEET_TYPES: [&str; 3] = ["hrf", "kif", "gdl"];

type Reader<'a> = Box<dyn Fn(&str) -> Result<Vec<u8>, CatalogError> + 'a>;

/// Files by their paths, which have `/` between their folders.
pub struct Collection<'a> {
    paths: BTreeSet<String>,
    read: Reader<'a>,
}

/// A game, or why what looked like one is none.
pub struct Find {
    pub path: String,
    pub texts: Result<GameTexts, String>,
    /// Its files that are of no use here, each with the reason.
    pub left_out: Vec<(String, &'static str)>,
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn joined(folder: &str, file: &str) -> String {
    if folder.is_empty() { file.to_owned() } else { format!("{folder}/{file}") }
}

fn version_number(folder: &str) -> Option<u32> {
    split(folder).1.strip_prefix('v')?.parse().ok()
}

impl<'a> Collection<'a> {
    /// The paths start with the folder's own name, which a game in it may need.
    pub fn in_folder(folder: &Path) -> Result<Self, CatalogError> {
        let unreadable = |cause| CatalogError::Unreadable { path: folder.to_owned(), cause };
        let folder = folder.read_dir().and_then(|_| folder.canonicalize()).map_err(unreadable)?;
        let name = folder.file_name().map_or("games".into(), |name| name.to_string_lossy().into_owned());
        let paths =
            files_below(&folder, MAX_DEPTH).into_iter().map(|path| format!("{name}/{path}")).collect();
        Ok(Self {
            paths,
            read: Box::new(move |path| read_bytes(&folder.join(&path[name.len() + 1..]), MAX_SOURCE_BYTES)),
        })
    }

    pub fn of_files(files: &'a BTreeMap<String, Vec<u8>>) -> Self {
        Self { paths: files.keys().cloned().collect(), read: Box::new(|path| Ok(files[path].clone())) }
    }

    pub fn bytes(&self, path: &str) -> Result<Vec<u8>, CatalogError> {
        (self.read)(path)
    }

    fn text(&self, path: &str) -> Result<Option<String>, CatalogError> {
        self.paths.contains(path).then(|| Ok(decode(&self.bytes(path)?))).transpose()
    }

    /// The first of these that is there and can be read.
    fn first_text(&self, paths: &[String]) -> Option<String> {
        paths.iter().find_map(|path| self.text(path).ok()?)
    }

    fn has(&self, folder: &str, file: &str) -> bool {
        self.paths.contains(&joined(folder, file))
    }

    fn is_game_folder(&self, folder: &str) -> bool {
        RULESHEETS[..2].iter().any(|file| self.has(folder, file))
    }

    /// Whether a folder belongs to a game of ggp.org, as its own or that of a version.
    fn is_in_repository(&self, folder: &str) -> bool {
        self.has(folder, METADATA)
            || (version_number(folder).is_some() && self.has(split(folder).0, METADATA))
    }

    pub fn games(&self) -> impl Iterator<Item = Find> {
        self.paths.iter().filter_map(|path| {
            let (folder, file) = split(path);
            let (stem, kind) = file
                .rsplit_once('.')
                .map_or((file, String::new()), |(stem, kind)| (stem, kind.to_lowercase()));
            let mut left_out = Vec::new();
            let texts = if file == METADATA
                && !(version_number(folder).is_some() && self.has(split(folder).0, METADATA))
            {
                self.repository_game(folder, &mut left_out)
            } else if self.is_in_repository(folder) {
                return None;
            } else if self.is_game_folder(folder) {
                RULESHEETS.iter().find(|file| self.has(folder, file)).filter(|own| **own == file)?;
                let files =
                    GameFiles::of_folder(split(folder).1, folder, |file| self.text(&joined(folder, file)));
                files.map(|files| files.texts).map_err(|error| error.to_string())
            } else if RULESHEET_TYPES.contains(&&*kind) && !stem.ends_with(".board") {
                self.lone_rulesheet(path, folder, stem)
            } else if ["html", "htm"].contains(&&*kind) || stem.ends_with(".page") {
                self.page(path, stem.trim_end_matches(".page"))
            } else {
                return None;
            };
            let is_disabled = path.split('/').any(|folder| folder == "disabled_games");
            let texts = if is_disabled { Err("its repository has disabled it".to_owned()) } else { texts };
            Some(Find { path: if file == METADATA { folder } else { path }.to_owned(), texts, left_out })
        })
    }

    /// Each with its path, and the folder and the file by which a stylesheet asks for it.
    pub fn images(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        self.paths.iter().filter(|path| image_type(path).is_some()).filter_map(|path| {
            let in_library =
                path.rsplit_once("/library/").map(|(_, rest)| rest).or(path.strip_prefix("library/"));
            let has_rules = |folder: &str| {
                let mut below =
                    self.paths.range(joined(folder, "")..).take_while(|other| other.starts_with(folder));
                below.any(|other| split(other).0 == folder && other.ends_with(".hrf"))
            };
            let in_game = || {
                let mut cuts = path.rmatch_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..]));
                cuts.find(|(folder, _)| has_rules(folder)).map(|(folder, file)| (split(folder).1, file))
            };
            let (folder, file) = in_library.and_then(|rest| rest.split_once('/')).or_else(in_game)?;
            Some((&**path, folder, file))
        })
    }

    fn page(&self, path: &str, name: &str) -> Result<GameTexts, String> {
        let text = self.text(path).map_err(|error| error.to_string())?.unwrap_or_default();
        page::read(&text).ok_or("it is no page of a game")?;
        Ok(GameFiles::of_text(name, path, &text).texts)
    }

    /// Gamemaster calls a game's files after the game, or after what they are.
    fn lone_rulesheet(&self, path: &str, folder: &str, stem: &str) -> Result<GameTexts, String> {
        let is_generic = stem == "rulesheet" && !folder.is_empty();
        let name = if is_generic { split(folder).1 } else { stem };
        let beside = |generic: &str, kinds: &[&str]| {
            let stems =
                [name, generic].into_iter().take(if is_generic || name == split(folder).1 { 2 } else { 1 });
            let paths: Vec<_> = stems
                .flat_map(|stem| kinds.iter().map(move |kind| joined(folder, &format!("{stem}.{kind}"))))
                .collect();
            self.first_text(&paths)
        };
        let rulesheet = self.text(path).map_err(|error| error.to_string())?.unwrap_or_default();
        Ok(GameTexts {
            stylesheet: beside("stylesheet", &["js"]),
            board: self.first_text(&[joined(folder, &format!("{stem}.board.hrf"))]),
            description: beside("description", &["md"])
                .or(beside("description", &["txt"]).map(|text| plain_prose(&text)))
                .unwrap_or_default(),
            ..GameFiles::of_text(name, path, &rulesheet).texts
        })
    }

    /// A version's folder has only the files that differ from the version before.
    fn repository_game(
        &self,
        folder: &str,
        left_out: &mut Vec<(String, &'static str)>,
    ) -> Result<GameTexts, String> {
        let below = self
            .paths
            .range(joined(folder, "")..)
            .take_while(|path| path.starts_with(folder))
            .map(|path| split(path).0);
        let versions: BTreeMap<_, _> = below
            .filter(|other| split(other).0 == folder)
            .filter_map(|other| Some((version_number(other)?, other)))
            .collect();
        let newest = |file: &str| {
            versions
                .values()
                .rev()
                .chain([&folder])
                .map(|folder| joined(folder, file))
                .find(|path| self.paths.contains(path))
        };
        let text = |file: &str| self.first_text(&[newest(file)?]);
        let metadata: serde_json::Value = serde_json::from_str(&text(METADATA).unwrap_or_default())
            .map_err(|error| format!("its METADATA cannot be read: {error}"))?;
        let field = |key: &str| metadata[key].as_str();
        let reasons = [
            ("stylesheet", "it is XSLT, so the automatic board is used"),
            ("user_interface", "it runs only on ggp.org"),
        ];
        left_out.extend(reasons.into_iter().filter_map(|(key, reason)| Some((newest(field(key)?)?, reason))));
        let rulesheet =
            field("rulesheet").and_then(text).ok_or("the rulesheet that its METADATA names is missing")?;
        let prose = field("description")
            .map(|file| text(file).unwrap_or_else(|| file.to_owned()))
            .unwrap_or_default();
        let fields = [("title", field("gameName")), ("author", field("curator"))];
        Ok(GameTexts {
            description: Description::with_fields(
                &plain_prose(&prose),
                fields.into_iter().filter_map(|(key, value)| Some((key, value?.to_owned()))),
            ),
            ..GameFiles::of_text(split(folder).1, folder, &rulesheet).texts
        })
    }
}
