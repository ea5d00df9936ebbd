//! Games that are made from others: variants, and those that borrow from a shipped game.

use anygame_rules::Rules;
use anygame_store::GameTexts;

use crate::description::Description;
use crate::error::CatalogError;
use crate::shipped::{is_shipped, shipped_text};

/// `go:7x7` is the game `go` and its variant `7x7`.
pub fn split_variant(name: &str) -> (&str, Option<&str>) {
    name.rsplit_once(':').map_or((name, None), |(game, variant)| (game, Some(variant)))
}

pub fn variant_of(mut texts: GameTexts, variant: &str) -> Result<GameTexts, CatalogError> {
    let description = Description::parse(&texts.description);
    let Some((name, facts)) = description.variants().find(|(name, _)| name.eq_ignore_ascii_case(variant))
    else {
        let known = description.variants().map(|(name, _)| name.to_owned()).collect();
        return Err(CatalogError::NoSuchVariant { game: texts.name, variant: variant.to_owned(), known });
    };
    texts.name = format!("{}:{name}", texts.name);
    // Rules that do not parse stay as they are, so that the error points into what was written.
    if let Ok(rules) = Rules::parse(&texts.rulesheet) {
        let replaced = rules.text_with_facts(facts);
        texts.rulesheet = replaced
            .map_err(|error| CatalogError::BadVariant { name: texts.name.clone(), reason: error.message })?;
    }
    Ok(texts)
}

/// What a game gets by naming a shipped one as its `stylesheet`: that one's stylesheet, or else its board.
fn loan(texts: &GameTexts, file: &str) -> Option<String> {
    let description = Description::parse(&texts.description);
    let lender = description.field("stylesheet").filter(|name| is_shipped(name))?;
    shipped_text(lender, file).filter(|_| file == "style.js" || shipped_text(lender, "style.js").is_none())
}

pub fn with_borrowed_looks(mut texts: GameTexts) -> GameTexts {
    if texts.stylesheet.is_none() && texts.board.is_none() {
        (texts.stylesheet, texts.board) = (loan(&texts, "style.js"), loan(&texts, "board.hrf"));
    }
    texts
}

/// The board, unless it is borrowed, and so not for the game's author to mend.
pub fn own_board(texts: &GameTexts) -> Option<&str> {
    texts.board.as_deref().filter(|_| texts.board != loan(texts, "board.hrf"))
}
