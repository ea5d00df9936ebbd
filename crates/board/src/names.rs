//! The names of moves: the plain guess, the choice among a move's notations, and reading what a person has typed.

use std::collections::HashMap;

use anygame_rules::{Term, names};

use crate::values::{is_letter, spelling};

/// Functors that only wrap a place or a piece, and add nothing to their arguments.
const WRAPPERS: [&str; 7] = ["at", "cell", "square", "piece", "pos", names::CONS, names::NIL];

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_square(word: &str) -> bool {
    word.split_at_checked(1).is_some_and(|(file, rank)| is_letter(file) && is_number(rank))
}

/// A term as a person would say it: `move(e,2,e,4)` is `e2–e4`, and `mark(1,3)` is `mark 1,3`.
pub fn plain_words(term: &Term) -> String {
    let is_said = |(place, part): &(usize, &Term)| match place {
        0 => part.args.is_empty() || !["move", names::CONS].contains(&&*part.name),
        _ => !WRAPPERS.contains(&&*part.name) || (part.args.is_empty() && part.name != names::NIL),
    };
    let words: Vec<_> = term.subterms().enumerate().filter(is_said).map(|(_, part)| spelling(part)).collect();
    let (mut text, mut rest, mut was_place) = (String::new(), &words[..], false);
    while let [first, others @ ..] = rest {
        let numbers = |words: &[&str]| words.iter().take_while(|word| is_number(word)).count();
        let (part, length) = match () {
            () if is_letter(first) && numbers(others) == 1 => (rest[..2].concat(), 2),
            () if is_number(first)
                && numbers(rest) % 2 == 0
                && (was_place || !text.ends_with(char::is_numeric)) =>
            {
                (rest[..2].join(","), 2)
            }
            () => (first.replace('_', " "), 1),
        };
        let is_place = length == 2 || is_square(first);
        text += if text.is_empty() {
            ""
        } else if was_place && is_place {
            "–"
        } else {
            " "
        };
        text += &part;
        (rest, was_place) = (&rest[length..], is_place);
    }
    text
}

type Normaliser = fn(&str) -> String;

/// Why a text names no one move.
#[derive(Debug)]
pub enum Unnamed {
    Unknown,
    /// With the names of those that it could mean.
    Ambiguous(Vec<String>),
}

/// The names of the legal moves of one position.
#[derive(Clone, Debug, Default)]
pub struct MoveNames {
    /// By move.
    names: Vec<String>,
    notations: Vec<Vec<String>>,
}

impl MoveNames {
    /// Each move has its term's text, and its notations in the order of preference.
    pub(crate) fn new(terms: &[String], notations: Vec<Vec<String>>) -> Self {
        let mut owners = HashMap::<&str, Option<usize>>::new();
        for (place, name) in
            notations.iter().enumerate().flat_map(|(place, own)| own.iter().map(move |name| (place, name)))
        {
            owners
                .entry(name)
                .and_modify(|owner| *owner = owner.filter(|&other| other == place))
                .or_insert(Some(place));
        }
        let unique = |(own, term): (&Vec<String>, &String)| {
            own.iter().find(|name| !name.is_empty() && owners[&name[..]].is_some()).unwrap_or(term).clone()
        };
        Self { names: notations.iter().zip(terms).map(unique).collect(), notations }
    }

    /// By move.
    pub fn all(&self) -> &[String] {
        &self.names
    }

    /// The place of the move that a person means. Each try is more lenient than the one before.
    pub fn find(&self, typed: &str) -> Result<usize, Unnamed> {
        let unmarked = typed.trim().trim_end_matches(['+', '#', '!', '?']);
        let tries: [(&str, Normaliser); 4] = [
            (typed, with_plain_signs),
            (unmarked, with_plain_signs),
            (unmarked, without_gaps),
            (unmarked, |text| without_gaps(text).to_lowercase()),
        ];
        for (typed, normalise) in tries {
            let wanted = normalise(typed);
            let fits = |place: &usize| self.notations[*place].iter().any(|name| normalise(name) == wanted);
            match (0..self.names.len()).filter(|_| !wanted.is_empty()).filter(fits).collect::<Vec<_>>()[..] {
                [] => {}
                [only] => return Ok(only),
                ref several => {
                    return Err(Unnamed::Ambiguous(
                        several.iter().map(|&place| self.names[place].clone()).collect(),
                    ));
                }
            }
        }
        Err(Unnamed::Unknown)
    }

    /// Why `typed` was refused, for a person.
    pub fn refusal(&self, typed: &str, reason: &Unnamed) -> String {
        const SHOWN: usize = 12;
        let (verdict, mut names) = match reason {
            Unnamed::Unknown => ("is not legal here; the moves are", self.names.clone()),
            Unnamed::Ambiguous(names) => ("could be any of", names.clone()),
        };
        // Those that begin most like it are likely what was meant.
        names.sort_by_key(|name| {
            usize::MAX - name.chars().zip(typed.chars()).take_while(|(a, b)| a == b).count()
        });
        let more =
            if names.len() > SHOWN { format!(" and {} more", names.len() - SHOWN) } else { String::new() };
        format!("`{typed}` {verdict} {}{more}", names[..names.len().min(SHOWN)].join(", "))
    }
}

/// As a keyboard has them.
fn with_plain_signs(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace(['–', '—', '−', '→'], "-").replace('×', "x")
}

fn without_gaps(text: &str) -> String {
    with_plain_signs(text).replace([' ', '-'], "")
}
