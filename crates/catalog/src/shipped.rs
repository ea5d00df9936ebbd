//! The games of `games/`, which are embedded in the binary.

use rust_embed::Embed;

/// The front page shows these first.
pub const FOUNDING: [&str; 3] = ["skirmish", "leafymcfairface", "wuzifei"];
/// With those, the games of the first release. Any later one gives way to a person's own game of its name.
const ALSO_RESERVED: [&str; 3] = ["connectfour", "skirmish50", "tictactoe"];

#[derive(Embed)]
#[folder = "../../games"]
struct Shipped;

pub fn shipped_file(game: &str, file: &str) -> Option<Vec<u8>> {
    Shipped::get(&format!("{game}/{file}")).map(|file| file.data.into_owned())
}

pub fn shipped_files(game: &str) -> impl Iterator<Item = String> {
    Shipped::iter().filter_map(move |path| Some(path.strip_prefix(game)?.strip_prefix('/')?.to_owned()))
}

pub fn shipped_text(game: &str, file: &str) -> Option<String> {
    String::from_utf8(shipped_file(game, file)?).ok()
}

pub fn shipped_names() -> impl Iterator<Item = String> {
    Shipped::iter().filter_map(|path| path.strip_suffix("/description.md").map(str::to_owned))
}

pub fn is_shipped(name: &str) -> bool {
    shipped_names().any(|other| other == name)
}

/// Whether a name always means the shipped game.
pub fn is_reserved(name: &str) -> bool {
    FOUNDING.contains(&name) || ALSO_RESERVED.contains(&name)
}
