//! Guesses how a piece looks from its words.

use crate::picture::{Colour, Word};

const SPARE: [&str; 6] = ["red", "blue", "green", "orange", "purple", "teal"];
const SYNONYMS: [(&str, &str); 3] = [("cyan", "teal"), ("magenta", "pink"), ("gray", "grey")];
const CHESSMEN: [(char, &str); 6] =
    [('k', "king"), ('q', "queen"), ('r', "rook"), ('b', "bishop"), ('n', "knight"), ('p', "pawn")];
const MAX_LETTERS: usize = 4;

/// Such as `wk`: its colour, and its kind's letter.
fn abbreviation(text: &str) -> Option<(&'static str, char)> {
    match *text.as_bytes() {
        [side @ (b'w' | b'b'), kind] if b"kqrbnp".contains(&kind) => {
            Some((if side == b'w' { "white" } else { "black" }, kind.into()))
        }
        _ => None,
    }
}

fn colour_in(text: &str) -> Option<String> {
    let known = Colour::ALL
        .iter()
        .filter(|&&colour| colour != Colour::Wood)
        .map(|colour| (colour.word(), colour.word()));
    let known: Vec<_> =
        known.chain(SYNONYMS.map(|(word, colour)| (word.to_owned(), colour.to_owned()))).collect();
    let mut words = text.split(|c: char| !c.is_ascii_lowercase());
    words.find_map(|word| {
        known.iter().find(|(start, _)| word.starts_with(start)).map(|(_, colour)| colour.clone())
    })
}

/// A board file's `Look,Colour`. `text` has the piece's words, and `kinds` those of all pieces.
pub fn look_of(name: &str, text: &str, roles: &[String], kinds: &[String]) -> String {
    let words: Vec<_> = text.split(' ').collect();
    let white_kinds: String = kinds
        .iter()
        .filter_map(|kind| abbreviation(kind))
        .filter(|short| short.0 == "white")
        .map(|short| short.1)
        .collect();
    let short = abbreviation(text).filter(|_| !white_kinds.is_empty());
    let is_initial =
        |role: &str| text.len() == 1 && text.starts_with(char::is_alphabetic) && role.starts_with(text);
    let role = roles
        .iter()
        .position(|role| words.contains(&&**role) || *role == format!("{text}player") || is_initial(role));
    let role_name = role.map_or("", |role| &roles[role]);
    let colour = short
        .map(|short| short.0.to_owned())
        .or(colour_in(&format!("{text} {role_name} {name}")))
        .or(role.map(|role| SPARE[role % SPARE.len()].to_owned()));
    let is_chess = white_kinds.contains(['q', 'r', 'b', 'n']);
    let chessman = CHESSMEN.iter().find(|(letter, word)| match short {
        Some((_, kind)) => is_chess && kind == *letter,
        None => text.contains(word) || name.contains(word),
    });
    let spare =
        || SPARE[(roles.len() + kinds.iter().position(|kind| kind == text).unwrap_or(0)) % SPARE.len()];
    let label = match (chessman, short, text) {
        (Some((_, kind)), ..) => return format!("{kind},{}", colour.as_deref().unwrap_or("white")),
        (_, Some((side, 'k')), _) => return format!("crown,{side}"),
        (_, _, "x") => return "cross,red".to_owned(),
        (_, _, "o") => return "ring,blue".to_owned(),
        _ if colour.is_none() && text.parse::<i64>().is_ok() => return format!("text({text}),black"),
        (_, Some(_), _) => String::new(),
        _ if role.is_some() && words.len() == 1 => String::new(),
        _ => words.iter().filter(|word| **word != role_name).copied().collect::<Vec<_>>().join(" "),
    };
    let label = [colour.as_deref().unwrap_or("piece"), "piece", "player", "\""]
        .iter()
        .fold(label, |label, word| label.replace(word, ""));
    let label: String = label.trim_matches([' ', '_']).chars().take(MAX_LETTERS).collect();
    let colour = colour.as_deref().unwrap_or_else(|| spare());
    if label.is_empty() { format!("disc,{colour}") } else { format!("disc(\"{}\"),{colour}", label.trim()) }
}
