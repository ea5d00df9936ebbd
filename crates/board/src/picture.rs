//! A position as a board file has it drawn. Lengths are in cells, with x to the right and y downwards.

use schemars::JsonSchema;
use serde::Serialize;

/// Declares an enum whose variants a board file names in lower case.
macro_rules! words {
    ($name:ident: $($variant:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
        #[serde(rename_all = "lowercase")]
        pub enum $name { $($variant),* }

        impl Word for $name {
            const ALL: &[Self] = &[$(Self::$variant),*];
        }
    };
}
pub(crate) use words;

pub trait Word: Copy + std::fmt::Debug + 'static {
    const ALL: &[Self];

    fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

words!(Colour: White Black Grey Red Orange Yellow Green Teal Blue Purple Pink Brown Wood);
words!(Shape: Square Light Dark Hexagon Hole Point Slot Pit Spike Hand);
words!(Suit: Spades Hearts Diamonds Clubs);
words!(Look: Disc Crown Stone Peg Seed King Queen Rook Bishop Knight Pawn Tiger Goat Flame Star Dot Cross Ring Block Text Die Card Back Unknown Image);

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Piece {
    pub look: Look,
    pub colour: Colour,
    /// What is written on it: also a die's pips, a card's rank, and an image's `FOLDER/FILE`.
    pub text: Option<String>,
    pub suit: Option<Suit>,
    /// How many alike there are.
    pub count: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Space {
    /// Its term in the board file, which is the same in every position.
    pub id: String,
    /// What people call it.
    pub label: String,
    /// The name of its grid, if there are several.
    pub grid: Option<String>,
    pub shape: Shape,
    /// Of its centre.
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub tint: Option<Colour>,
    pub pieces: Vec<Piece>,
}

words!(LineKind: Link Block Edge);

/// A `link` lies under the spaces and an `edge` beside them. A `block` is a thick line over them.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Line {
    pub kind: LineKind,
    pub from: [f64; 2],
    pub to: [f64; 2],
    pub colour: Option<Colour>,
}

words!(SignKind: Column Row Coordinate Text);

/// A text on the board. When the board is turned round, a `column` keeps its y and a `row` its x.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Sign {
    pub kind: SignKind,
    pub text: String,
    /// Of its centre.
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Counter {
    pub role: Option<String>,
    pub label: String,
    pub value: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DrawnMove {
    /// Its term.
    #[serde(rename = "move")]
    pub action: String,
    pub name: String,
    /// Each is a way to make it: the spaces to click, by their places in `spaces`. With none, it needs a button.
    pub routes: Vec<Vec<usize>>,
    /// The picture for its button.
    pub icon: Option<Piece>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Picture {
    /// Null for the usual one.
    pub surface: Option<Colour>,
    /// A later one lies on top.
    pub spaces: Vec<Space>,
    pub lines: Vec<Line>,
    pub signs: Vec<Sign>,
    pub counters: Vec<Counter>,
    pub messages: Vec<String>,
    /// Those to be listed beside the board.
    pub facts: Vec<String>,
    /// The roles for which it is turned round.
    pub flipped_for: Vec<String>,
    /// The legal ones.
    pub moves: Vec<DrawnMove>,
    /// The places of the spaces that the last step's moves mark.
    pub last: Vec<usize>,
}
