//! Facts and moves taken apart, so that those of one kind can be compared argument by argument.

/// `move(piece(white,2),c3)` has the shape `move(piece(?,?),??)`, and the arguments `white`, `2`, `c` and `3`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spelling {
    pub shape: String,
    pub args: Vec<String>,
}

impl Spelling {
    /// `text` is a term in either language.
    pub fn of(text: &str) -> Self {
        let is_delimiter = |c: char| "(),[]! ".contains(c);
        let is_prefix = text.starts_with('(');
        let mut spelling = Self { shape: String::new(), args: Vec::new() };
        for piece in text.split_inclusive(is_delimiter) {
            let (word, delimiter) = piece.split_at(piece.find(is_delimiter).unwrap_or(piece.len()));
            let is_functor = if is_prefix { spelling.shape.ends_with('(') } else { delimiter == "(" };
            if is_functor || word.is_empty() || word == text {
                spelling.shape += word;
            } else {
                spelling.push(word);
            }
            spelling.shape += delimiter;
        }
        spelling
    }

    /// A square such as `c3` counts as two arguments.
    fn push(&mut self, word: &str) {
        let is_square = |&(letter, number): &(&str, &str)| {
            letter.starts_with(|c: char| c.is_ascii_lowercase()) && number.parse::<u8>().is_ok()
        };
        let parts = word.split_at_checked(1).filter(is_square);
        for part in parts.map_or(vec![word], |(letter, number)| vec![letter, number]) {
            self.shape.push('?');
            self.args.push(part.to_owned());
        }
    }

    /// The same, with the arguments that `is_kept` refuses left empty.
    pub fn keeping(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        let kept = |(place, arg): (usize, &String)| if is_kept(place) { arg.clone() } else { String::new() };
        Self { shape: self.shape.clone(), args: self.args.iter().enumerate().map(kept).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_of_both_languages_come_apart() {
        for (text, shape, args) in [
            ("move(piece(white,2),c3)", "move(piece(?,?),??)", "white 2 c 3"),
            ("(move (piece white 2) c3)", "(move (piece ? ?) ??)", "white 2 c 3"),
            ("pass", "pass", ""),
            ("hand([é1,10])", "hand([?,?])", "é1 10"),
        ] {
            let spelling = Spelling::of(text);
            assert_eq!((spelling.shape.as_str(), spelling.args.join(" ").as_str()), (shape, args));
        }
    }
}
