//! The strengths at which a searching player can play.

/// A strength below the full one is a small search, and a softmax choice among its moves.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub name: &'static str,
    /// For each move; `None` at full strength.
    pub(crate) playouts: Option<usize>,
    /// In place of those, the positions that a network judges. The lower levels take no model, so they stay as weak as ever.
    pub(crate) guided_playouts: Option<usize>,
    /// A move this far below the best, as a share of the gap between best and worst, is half as likely.
    pub(crate) temperature: f64,
}

impl Level {
    pub fn takes_model(self) -> bool {
        self.playouts.is_none() || self.guided_playouts.is_some()
    }
}

/// Level 1 is first.
pub const LEVELS: [Level; 5] = [
    Level { name: "beginner", playouts: Some(1), guided_playouts: None, temperature: 0.5 },
    Level { name: "easy", playouts: Some(500), guided_playouts: None, temperature: 0.15 },
    Level { name: "medium", playouts: Some(3000), guided_playouts: None, temperature: 0.04 },
    Level { name: "hard", playouts: Some(40_000), guided_playouts: Some(100), temperature: 0.0 },
    Level { name: "full", playouts: None, guided_playouts: None, temperature: 0.0 },
];
