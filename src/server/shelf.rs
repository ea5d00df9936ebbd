//! The games that are loaded, by their exact texts.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use anygame::{Diagnostic, Game, Player, Rules};
use anygame_engine::CircuitOptions;
use anygame_store::GameTexts;

use super::error::{ApiError, ApiResult};
use super::{App, lock};

const EDITIONS_KEPT: usize = 48;
/// Each may take a gigabyte.
const MAX_GROUNDINGS: usize = 2;

/// One version of a game, or a draft in the editor.
pub struct Edition {
    pub texts: GameTexts,
    /// Names it for as long as it stays loaded.
    pub draft_id: String,
    game: OnceLock<Result<Game, Diagnostic>>,
    grounding: OnceLock<Game>,
    /// Computers between moves, by their options. They keep what they have learnt of the game.
    pub idle_players: Mutex<Vec<(String, Box<dyn Player>)>>,
    pub sample: OnceLock<super::api::Sample>,
    /// Its id in the store, once a match has used it.
    pub version: OnceLock<i64>,
}

impl Edition {
    /// On the interpreter, which is ready at once.
    pub fn game(&self) -> ApiResult<&Game> {
        Ok(self.game.get_or_init(|| self.game_of_its_own()).as_ref().map_err(Clone::clone)?)
    }

    /// For questions whose terms should not stay in memory.
    pub fn game_of_its_own(&self) -> Result<Game, Diagnostic> {
        Game::interpreted(&Rules::parse(&self.texts.rulesheet)?)
    }

    /// Why the computer is slower than usual at this game, if it is.
    pub fn engine_note(&self) -> Option<String> {
        let reason = self.grounding.get()?.await_circuit(Instant::now())?.err()?;
        Some(format!("The computer plays this game on the interpreter, which is slower, because {reason}."))
    }
}

#[derive(Default)]
pub struct Shelf {
    /// The last used first.
    editions: Mutex<VecDeque<Arc<Edition>>>,
    groundings: Mutex<Vec<Game>>,
    hasher: RandomState,
}

/// Finds an edition, and makes it the last used.
fn promote(editions: &mut VecDeque<Arc<Edition>>, is_it: impl Fn(&Edition) -> bool) -> Option<Arc<Edition>> {
    let edition = editions.remove(editions.iter().position(|edition| is_it(edition))?)?;
    editions.push_front(Arc::clone(&edition));
    Some(edition)
}

impl Shelf {
    fn draft(&self, id: &str) -> Option<Arc<Edition>> {
        promote(&mut lock(&self.editions), |edition| edition.draft_id == id)
    }

    pub fn edition(&self, texts: &GameTexts) -> Arc<Edition> {
        let mut editions = lock(&self.editions);
        if let Some(known) = promote(&mut editions, |edition| edition.texts == *texts) {
            return known;
        }
        let (game, grounding, idle_players, sample, version) = Default::default();
        let draft_id = format!("~{:016x}", self.hasher.hash_one(texts));
        let edition = Arc::new(Edition {
            draft_id,
            texts: texts.clone(),
            game,
            grounding,
            idle_players,
            sample,
            version,
        });
        editions.push_front(Arc::clone(&edition));
        editions.truncate(EDITIONS_KEPT);
        edition
    }

    /// The game to search on. Its circuit is ordered now, unless too many are being built.
    pub fn for_search(&self, edition: &Edition) -> ApiResult<Game> {
        let (game, mut groundings) = (edition.game()?, lock(&self.groundings));
        groundings.retain(|game| game.await_circuit(Instant::now()).is_none());
        if edition.grounding.get().is_none() && groundings.len() < MAX_GROUNDINGS {
            groundings.push(
                edition
                    .grounding
                    .get_or_init(|| game.grounding_in_background(CircuitOptions::default()))
                    .clone(),
            );
        }
        Ok(edition.grounding.get().unwrap_or(game).clone())
    }
}

impl App {
    /// A game by its name, `@ID` for a stored version, or a draft's id.
    pub fn edition(&self, game: &str) -> ApiResult<Arc<Edition>> {
        let found = match game.strip_prefix('@').map(str::parse) {
            Some(Ok(id)) => self.store.texts_of_version(id)?.map(|texts| self.shelf.edition(&texts)),
            _ if game.starts_with('~') => self.shelf.draft(game),
            _ => self
                .catalog
                .named(game)
                .map_err(ApiError::refused)?
                .map(|files| self.shelf.edition(&files.texts)),
        };
        found.ok_or_else(|| ApiError::not_found(format!("there is no game called `{game}`")))
    }

    pub fn version_of(&self, edition: &Edition) -> ApiResult<i64> {
        let id = edition.version.get().copied().map_or_else(|| self.store.keep_texts(&edition.texts), Ok)?;
        Ok(*edition.version.get_or_init(|| id))
    }
}
