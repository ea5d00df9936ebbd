//! A Gamemaster player, read from its page or script: `js:FILE,speed=10,memory=2048`.

use std::path::Path;

use anygame_rules::html::{Piece, attribute, pieces};
use anygame_rules::text::decode;
use serde::{Deserialize, Serialize};

use super::node::{Node, permission_flag};

const MAX_FILE_BYTES: u64 = 16 << 20;
/// What a bare script can count on, as the usual player page loads it.
const USUAL_LIBRARIES: [&str; 3] = ["epilog.js", "localstorage.js", "general.js"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Script {
    /// Names and texts, in the order in which they run.
    pub(super) sources: Vec<(String, String)>,
    pub(super) speed: f64,
    /// For its heap, in MB.
    pub(super) memory: u32,
}

fn read(path: &Path) -> Result<String, String> {
    match path.metadata() {
        Ok(about) if !about.is_file() || about.len() > MAX_FILE_BYTES => {
            Err(format!("{} is not a file of at most {} MB", path.display(), MAX_FILE_BYTES >> 20))
        }
        _ => std::fs::read(path)
            .map(|bytes| decode(&bytes))
            .map_err(|error| format!("cannot read {}: {error}", path.display())),
    }
}

/// Pages name their libraries by addresses of all kinds, so only the file's name counts. The player's own come first.
fn library(address: &str, page: &Path, folder: Option<&Path>) -> Result<(String, String), String> {
    let name =
        address.split(['?', '#']).next().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default();
    let mut places = page.parent().into_iter().chain(folder).map(|folder| folder.join(name));
    match (places.find(|path| path.is_file()), folder) {
        (Some(path), _) => Ok((name.to_owned(), read(&path)?)),
        (None, Some(folder)) => {
            Err(format!("{} needs {name}, which is not in {}", page.display(), folder.display()))
        }
        (None, None) => Err(format!(
            "{} needs Gamemaster's {name}; name the folder that has it with --js-library or ANYGAME_JS_LIBRARY",
            page.display()
        )),
    }
}

impl Script {
    pub fn load(mut text: &str, folder: &Path, js_library: Option<&Path>) -> Result<Self, String> {
        let mut script = Self { sources: Vec::new(), speed: 1.0, memory: 2048 };
        // A file's name may have commas too.
        while let Some((rest, (key, value))) =
            text.rsplit_once(',').and_then(|(rest, last)| Some((rest, last.split_once('=')?)))
        {
            let wrong = |wanted| format!("in the player `js:{text}`, `{key}` must be {wanted}");
            match key.trim() {
                "speed" => {
                    script.speed = value
                        .parse()
                        .ok()
                        .filter(|speed| (1.0..=10_000.0).contains(speed))
                        .ok_or_else(|| wrong("from 1 to 10000"))?
                }
                "memory" => {
                    script.memory = value
                        .parse()
                        .ok()
                        .filter(|&megabytes| megabytes >= 32)
                        .ok_or_else(|| wrong("at least 32 (MB)"))?
                }
                _ => return Err(wrong("speed or memory")),
            }
            text = rest;
        }
        let path = folder.join(text);
        let (name, content) =
            (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), read(&path)?);
        if !content.trim_start_matches('\u{feff}').trim_start().starts_with('<') {
            script.sources = USUAL_LIBRARIES
                .iter()
                .map(|name| library(name, &path, js_library))
                .collect::<Result<_, _>>()?;
            script.sources.extend([(name, content), ("onload".to_owned(), "doinitialize()".to_owned())]);
            return Ok(script);
        }
        let mut onload = None;
        for piece in pieces(&content) {
            match piece {
                Piece::Start { name: tag, attributes, content } if tag == "script" => {
                    script.sources.push(match attribute(attributes, "src") {
                        Some(address) => library(&address, &path, js_library)?,
                        None => (name.clone(), content.to_owned()),
                    })
                }
                Piece::Start { name: tag, attributes, .. } if tag == "body" => {
                    onload = attribute(attributes, "onload")
                }
                _ => {}
            }
        }
        if script.sources.is_empty() {
            return Err(format!("{name} has no script"));
        }
        script
            .sources
            .extend(onload.map(|code| ("onload".to_owned(), format!("(function () {{ {code} }})()"))));
        Ok(script)
    }

    pub fn channel(&self) -> Result<Node, String> {
        permission_flag()?;
        Ok(Node::new(self.clone()))
    }
}
