//! Reads the arguments of a board's statements.

use anygame_rules::{Dialect, Term, infix, names};

use crate::picture::{Look, Piece, Word};
use crate::program::{Drawn, fault};

pub const MAX_SPACES: usize = 2500;
/// Keeps a slip from making a picture of any size.
const MAX_LENGTH: f64 = 1000.0;

pub fn printed(term: &Term) -> String {
    infix(term, Dialect::Epilog)
}

/// A symbol's spelling, without any quotes.
pub fn spelling(term: &Term) -> &str {
    term.name.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(&term.name)
}

/// `what` names the kind of word, for the error.
pub fn word<T: Word>(term: &Term, what: &str) -> Drawn<T> {
    let found = T::ALL.iter().find(|each| each.word() == term.name);
    found.copied().map_or_else(
        || {
            let all: Vec<_> = T::ALL.iter().map(|each| each.word()).collect();
            fault(term, format!("`{}` is no {what}; use one of {}", printed(term), all.join(", ")))
        },
        Ok,
    )
}

pub fn length(term: &Term) -> Drawn<f64> {
    match term.name.parse::<f64>() {
        Ok(value) if value.abs() <= MAX_LENGTH => Ok(value),
        _ => fault(term, format!("`{}` is no number from -{MAX_LENGTH} to {MAX_LENGTH}", printed(term))),
    }
}

pub fn size(term: &Term) -> Drawn<f64> {
    length(term).and_then(|size| if size > 0.0 { Ok(size) } else { fault(term, "a size must be above 0") })
}

pub fn count(term: &Term) -> Drawn<usize> {
    term.name.parse().or_else(|_| fault(term, format!("`{}` is no whole number from 0 up", printed(term))))
}

pub fn is_letter(value: &str) -> bool {
    matches!(value.as_bytes(), [b'a'..=b'z'])
}

pub fn is_list(term: &Term) -> bool {
    term.name == names::NIL || term.args_of(names::CONS).is_some()
}

pub fn list(term: &Term) -> Drawn<Vec<&Term>> {
    match is_list(term) {
        true => Ok(term.elements().collect()),
        false => fault(term, format!("`{0}` is no list; write `[{0}]`", printed(term))),
    }
}

/// A column, a row, or a place on a track.
pub struct Notch {
    pub value: Term,
    /// Unless it is called by its value.
    pub label: Option<String>,
}

pub fn axis(term: &Term) -> Drawn<Vec<Notch>> {
    let unlabelled = |value| Notch { value, label: None };
    let (mut notches, labels): (_, Vec<_>) = match (&*term.name, &term.args[..]) {
        ("span", [first, last]) => return Ok(span(first, last)?.into_iter().map(unlabelled).collect()),
        ("lettered", [inner]) => (axis(inner)?, ('a'..='z').map(String::from).collect()),
        ("labelled", [inner, labels]) => {
            (axis(inner)?, list(labels)?.into_iter().map(|label| spelling(label).to_owned()).collect())
        }
        _ if is_list(term) => return Ok(term.elements().cloned().map(unlabelled).collect()),
        _ => {
            return fault(
                term,
                format!("`{}` is not a list, `span`, `lettered` or `labelled`", printed(term)),
            );
        }
    };
    if labels.len() < notches.len() {
        return fault(term, format!("there are {} values, and only {} labels", notches.len(), labels.len()));
    }
    notches.iter_mut().zip(labels).for_each(|(notch, label)| notch.label = Some(label));
    Ok(notches)
}

fn span(first: &Term, last: &Term) -> Drawn<Vec<Term>> {
    let letter =
        |term: &Term| term.name.parse::<char>().ok().filter(char::is_ascii_lowercase).map(|c| c as i32);
    let letters = letter(first).zip(letter(last));
    let ends = letters.or(first.name.parse().ok().zip(last.name.parse().ok()));
    let Some((from, to)) = ends.filter(|&(from, to)| (from.abs_diff(to) as usize) < MAX_SPACES) else {
        return fault(
            first,
            format!("a span runs between two letters, or over at most {MAX_SPACES} whole numbers"),
        );
    };
    let name =
        |value: i32| if letters.is_some() { (value as u8 as char).to_string() } else { value.to_string() };
    let mut values: Vec<_> =
        (from.min(to)..=from.max(to)).map(|value| Term::symbol(name(value), first.span)).collect();
    if from > to {
        values.reverse();
    }
    Ok(values)
}

/// `text` reads what is written on it.
pub fn piece(look: &Term, colour: &Term, count: usize, text: impl Fn(&Term) -> String) -> Drawn<Piece> {
    let kind: Look = word(look, "look")?;
    let (fewest, most) = match kind {
        Look::Disc | Look::Die => (0, 1),
        Look::Text | Look::Image => (1, 1),
        Look::Card => (1, 2),
        _ => (0, 0),
    };
    if !(fewest..=most).contains(&look.args.len()) {
        let wanted = if fewest == most { most.to_string() } else { format!("{fewest} or {most}") };
        return fault(look, format!("`{}` takes {wanted} argument(s)", look.name));
    } else if kind == Look::Die && look.args.iter().any(|pips| !matches!(pips.name.parse(), Ok(0..=6_u8))) {
        return fault(look, format!("`{}` is no die: it shows 0 to 6 pips", printed(look)));
    }
    Ok(Piece {
        look: kind,
        colour: word(colour, "colour")?,
        text: look
            .args
            .first()
            .map(|arg| if arg.args.is_empty() { spelling(arg).to_owned() } else { text(arg) }),
        suit: look.args.get(1).map(|suit| word(suit, "suit")).transpose()?,
        count,
    })
}
