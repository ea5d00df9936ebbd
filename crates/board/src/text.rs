//! A picture as text, for the terminal.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::picture::{Colour, Look, Picture, Piece, Shape, SignKind, Space, Word};

/// Things less than this far apart in height share a line.
const SAME_ROW: f64 = 0.3;
const MIN_CELL_WIDTH: usize = 3;
/// Where something lies between the cells.
const HALVED_CELL_WIDTH: usize = 4;
const MAX_COLUMNS: f64 = 200.0;

/// Short signs for the pieces that have no obvious one, each by its description.
#[derive(Default)]
struct Legend(IndexMap<String, String>);

impl Legend {
    fn sign(&mut self, piece: &Piece) -> String {
        let text = piece.text.as_deref().unwrap_or_default();
        let chessman = |letter: &str| match piece.colour {
            Colour::White => Some(letter.to_uppercase()),
            Colour::Black => Some(letter.to_owned()),
            _ => None,
        };
        let obvious = match piece.look {
            Look::King | Look::Queen | Look::Rook | Look::Bishop | Look::Pawn => {
                chessman(&piece.look.word()[..1])
            }
            Look::Knight => chessman("n"),
            Look::Text => Some(text.to_owned()),
            Look::Disc if text.starts_with(char::is_alphabetic) && text.len() == 1 => Some(text.to_owned()),
            Look::Die => Some(format!("[{}]", piece.text.as_deref().unwrap_or("?"))),
            Look::Card => {
                let suit = piece.suit.map_or("", |suit| ["♠", "♥", "♦", "♣"][suit as usize]);
                Some(format!("[{text}{suit}]"))
            }
            Look::Back => Some("[#]".to_owned()),
            Look::Unknown => Some("?".to_owned()),
            _ => None,
        };
        obvious.unwrap_or_else(|| self.letter(piece) + if piece.look == Look::Disc { text } else { "" })
    }

    /// The first free one of the initials of its colour and its look.
    fn letter(&mut self, piece: &Piece) -> String {
        let [colour, look] = [piece.colour.word(), piece.look.word()];
        let first = match piece.look {
            Look::Cross => "x",
            Look::Ring => "o",
            Look::Tiger | Look::Goat | Look::Flame => &look,
            _ => &colour,
        };
        let letters = first[..1].to_uppercase() + &first[..1] + &look.to_uppercase() + &colour.to_uppercase();
        let free = letters
            .chars()
            .chain('A'..='Z')
            .map(String::from)
            .find(|sign| !self.0.values().any(|other| other == sign));
        self.0.entry(format!("{colour} {look}")).or_insert(free.unwrap_or("*".to_owned())).clone()
    }

    fn contents(&mut self, space: &Space) -> Vec<String> {
        let signs = |piece: &Piece| match (piece.look, piece.count) {
            (Look::Seed, count) => count.to_string(),
            (Look::Back | Look::Die, count @ ..=6) => vec![self.sign(piece); count].join(" "),
            (_, 1) => self.sign(piece),
            (_, count) => format!("{count}{}", self.sign(piece)),
        };
        space.pieces.iter().map(signs).collect()
    }
}

struct Mark {
    x: f64,
    y: f64,
    text: String,
}

/// A long, thin space that is filled, such as a wall.
fn bar(space: &Space) -> Option<String> {
    space.pieces.iter().find(|piece| piece.look == Look::Block)?;
    let length = (space.width.ceil() * HALVED_CELL_WIDTH as f64).min(MAX_COLUMNS) as usize;
    match space.width / space.height {
        2.0.. => Some("-".repeat(length.saturating_sub(1).max(1))),
        ..=0.5 => Some("|".to_owned()),
        _ => None,
    }
}

impl Picture {
    /// The board, its hands and its counters. Empty if it has none of those.
    pub fn text(&self) -> String {
        let mut legend = Legend::default();
        let (mut marks, mut bars, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for space in &self.spaces {
            if let Some(text) = bar(space) {
                bars.push(Mark { x: space.x, y: space.y, text });
                continue;
            }
            let contents = legend.contents(space);
            let text = match space.shape {
                Shape::Hand | Shape::Slot if contents.is_empty() => continue,
                Shape::Hand => {
                    notes.push(format!("{}: {}", space.label, contents.join(" ")));
                    continue;
                }
                Shape::Pit if contents.is_empty() => "0".to_owned(),
                _ if contents.is_empty() => ".".to_owned(),
                _ => contents.concat(),
            };
            // What lies on top hides what is below, as a won board does its middle cell.
            marks.retain(|mark: &Mark| (mark.x, mark.y) != (space.x, space.y));
            marks.push(Mark { x: space.x, y: space.y, text });
        }
        let widest = marks.iter().map(|mark| mark.text.chars().count()).max();
        for sign in self.signs.iter().filter(|_| widest.is_some()) {
            let x = if sign.kind == SignKind::Row { sign.x - 0.15 } else { sign.x };
            marks.push(Mark { x, y: sign.y, text: sign.text.clone() });
        }
        let has_halves = !bars.is_empty() || self.spaces.iter().any(|space| space.shape == Shape::Hexagon);
        marks.extend(bars);
        let cell_width =
            (widest.unwrap_or(1) + 1).max(if has_halves { HALVED_CELL_WIDTH } else { MIN_CELL_WIDTH });
        let mut lines = rows(marks, cell_width as f64);
        let counters = self.counters.iter().map(|counter| {
            format!(
                "{}{} {}",
                counter.role.as_ref().map_or(String::new(), |role| format!("{role}: ")),
                counter.label,
                counter.value
            )
        });
        let keys = legend.0.iter().filter(|(name, _)| !name.ends_with(" cross") && !name.ends_with(" ring"));
        let keys = keys.map(|(name, sign)| format!("{sign} {name}"));
        notes.extend([keys.collect::<Vec<_>>().join(", "), counters.collect::<Vec<_>>().join(", ")]);
        lines.extend(notes.into_iter().chain(self.messages.iter().cloned()).filter(|note| !note.is_empty()));
        lines.into_iter().map(|line| line.replace(char::is_control, " ") + "\n").collect()
    }
}

fn rows(mut marks: Vec<Mark>, cell_width: f64) -> Vec<String> {
    let start = |mark: &Mark| mark.x * cell_width - (mark.text.chars().count() / 2) as f64;
    let left = marks.iter().map(start).fold(f64::INFINITY, f64::min);
    marks.sort_by(|a, b| a.y.total_cmp(&b.y));
    let row = |marks: &[Mark]| {
        let mut by_column = BTreeMap::<usize, String>::new();
        for mark in marks {
            *by_column.entry((start(mark) - left).min(MAX_COLUMNS).round() as usize).or_default() +=
                &mark.text;
        }
        by_column.into_iter().fold(String::new(), |line, (column, text)| {
            let gap = column.checked_sub(line.chars().count()).unwrap_or(1);
            line + &" ".repeat(gap) + &text
        })
    };
    marks.chunk_by(|a, b| b.y - a.y < SAME_ROW).map(row).collect()
}
