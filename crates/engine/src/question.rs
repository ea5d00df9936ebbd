//! The questions that only games with chance or hidden information answer. Each gives a role a set of terms.

use crate::terms::TermId;

/// The name of the role that the referee plays.
pub const CHANCE: &str = "random";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// What a role sees of a state: Epilog's `sees`.
    Shown,
    /// What a role learns from moves made in a state: KIF's `sees`, or `nil` if Epilog's `hears` holds.
    Told,
    /// For chance, `odds(Move, Weight)` for those of its legal moves that have odds.
    Odds,
}

impl Question {
    pub const ALL: [Self; 3] = [Self::Shown, Self::Told, Self::Odds];

    pub fn is_put_to(self, is_chance: bool) -> bool {
        is_chance == (self == Self::Odds)
    }
}

/// One for each of [`Question::ALL`].
pub type ByQuestion<T> = [T; 3];

/// The answers that each question may give, with the role that gets each.
pub type PossibleAnswers = ByQuestion<Vec<(usize, TermId)>>;
