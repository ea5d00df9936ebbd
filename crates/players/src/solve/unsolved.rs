//! The ways in which solving a game can fail.

use anygame_rules::Diagnostic;

/// Why no value was proved.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unsolved {
    #[error("the time ran out")]
    OutOfTime,
    #[error("the game has more positions than fit in memory")]
    TooLarge,
    #[error("play can go round in a circle for ever")]
    Repeats,
    #[error("each role can force its goal, but an ending that was not searched may give both more")]
    MayNotBeZeroSum,
    #[error("roles choose at once, and not as two players with opposed goals, so no one value is right")]
    NoSingleValue,
    #[error(
        "the rules call the built-in `random`, whose outcomes no search can weigh; give the dice to a role named `random`"
    )]
    BuiltInRandom,
    #[error("the roles do not see the position, so only the whole game has a value, from its start")]
    Hidden,
    #[error("with hidden information, only one role or two with opposed goals have one right value")]
    NotOpposed,
    #[error("the game has {0}, which is the limit for solving with hidden information")]
    BeyondLimit(String),
    #[error(transparent)]
    Rules(Diagnostic),
}

impl From<Diagnostic> for Unsolved {
    fn from(error: Diagnostic) -> Self {
        if error.code == "interrupted" { Self::OutOfTime } else { Self::Rules(error) }
    }
}
