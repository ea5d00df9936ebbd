//! Finds faults in a game's files other than its rulesheet.

use std::path::Path;
use std::time::Duration;

use anygame_engine::Game;
use anygame_rules::{Diagnostic, Rules, Span};
use anygame_store::GameTexts;

use crate::catalog::Catalog;
use crate::description::Description;
use crate::variants::own_board;

/// The board is tried for this share of the time for playing.
const BOARD_SHARE: f64 = 0.2;

impl Catalog {
    /// Each comes with the kind of its file. `home` is the game's own folder.
    pub fn check_other_files(
        &self,
        texts: &GameTexts,
        home: Option<&Path>,
        play_time: Option<Duration>,
    ) -> Vec<(&'static str, Diagnostic)> {
        let images = self.missing_images(texts.stylesheet.as_deref().unwrap_or_default(), home);
        let mut faults: Vec<_> = images.into_iter().map(|fault| ("stylesheet", fault)).collect();
        let Ok(rules) = Rules::parse(&texts.rulesheet) else { return faults };
        let board = own_board(texts).and_then(|text| {
            anygame_board::check(
                text,
                &Game::interpreted(&rules).ok()?,
                play_time.unwrap_or_default().mul_f64(BOARD_SHARE),
            )
            .err()
        });
        faults.extend(board.map(|fault| ("board", fault)));
        for (name, facts) in Description::parse(&texts.description).variants() {
            if let Err(error) = rules.text_with_facts(facts) {
                let start = texts.description.find(facts).unwrap_or(0);
                let span = Span::new(start + error.span.start, start + error.span.end);
                let message = format!("the variant `{name}` cannot be made: {}", error.message);
                faults.push((
                    "description",
                    Diagnostic::error("bad-variant", &texts.description, span, message),
                ));
            }
        }
        faults
    }
}
