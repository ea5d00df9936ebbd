//! The games that are loaded, by their exact texts.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

use anygame_board::Board;
use anygame_catalog::{Catalog, with_borrowed_looks};
use anygame_engine::{CachedGame, Game, GameCache, Role};
use anygame_players::{ModelStore, ProfileCache};
use anygame_referee::Match;
use anygame_referee::position::Position;
use anygame_store::{GameTexts, Store};
use lru::LruCache;
use parking_lot::Mutex;

use crate::boards::Boards;
use crate::error::{ApiError, ApiResult};

const GAMES_KEPT: NonZeroUsize = NonZeroUsize::new(48).unwrap();
/// Each may take a gigabyte.
const MAX_GROUNDINGS: usize = 2;

/// One version of a game, or a draft in the editor.
pub struct GameVersion {
    pub texts: GameTexts,
    /// Names it for as long as it stays loaded.
    pub draft_id: String,
    /// Shared by the versions that differ only in their other texts.
    pub rules: Arc<CachedGame>,
    /// What the computer has learnt of the game.
    pub profiles: Arc<ProfileCache>,
    /// How often it has been learnt while a person thought.
    pub lessons: AtomicUsize,
    pub models: Arc<ModelStore>,
    pub boards: Boards,
    opening: OnceLock<ApiResult<Position>>,
    /// Its id in the store, once a match has used it.
    stored_id: OnceLock<i64>,
}

impl GameVersion {
    pub fn game(&self) -> ApiResult<&Game> {
        Ok(self.rules.interpreted()?)
    }

    /// The rules may take long over it, or over failing, so it is worked out once.
    pub fn opening(&self) -> &ApiResult<Position> {
        self.opening.get_or_init(|| Ok(Position::at(Match::new(self.game()?)?.referee_view(), 0)?))
    }

    /// The board that names its moves.
    pub fn namer(&self) -> ApiResult<&Board> {
        Ok(self.boards.namer(&self.texts, self.game()?))
    }

    pub fn has_opening(&self) -> bool {
        self.opening.get().is_some()
    }

    /// Why the computer is slower than usual at this game, if it is.
    pub fn engine_note(&self) -> Option<String> {
        let reason = self.rules.circuit_failure()?;
        Some(format!("The computer plays this game on the interpreter, which is slower, because {reason}."))
    }
}

pub struct Games {
    pub catalog: Catalog,
    pub models: Arc<ModelStore>,
    store: Arc<Store>,
    cache: GameCache,
    /// By draft id.
    versions: Mutex<LruCache<String, Arc<GameVersion>>>,
    hasher: RandomState,
}

impl Games {
    pub fn new(store: &Arc<Store>) -> Self {
        Self {
            catalog: Catalog::of(store),
            models: ModelStore::in_data_folder(store.folder()),
            store: Arc::clone(store),
            cache: GameCache::new(GAMES_KEPT.get()).kept_in(Some(store.folder())),
            versions: Mutex::new(LruCache::new(GAMES_KEPT)),
            hasher: RandomState::new(),
        }
    }

    /// A game by its name, `@ID` for a stored version, or a draft's id.
    pub fn find(&self, game: &str) -> ApiResult<Arc<GameVersion>> {
        Ok(self.load(self.texts(game)?))
    }

    /// The same game's texts, without loading it.
    pub fn texts(&self, game: &str) -> ApiResult<GameTexts> {
        let found = match game.strip_prefix('@').map(str::parse) {
            Some(Ok(id)) => self.store.texts_of_version(id)?,
            _ if game.starts_with('~') => self.versions.lock().get(game).map(|draft| draft.texts.clone()),
            _ => self.catalog.named(game)?.map(|files| files.texts),
        };
        found.ok_or_else(|| ApiError::not_found(format!("there is no game called `{game}`")))
    }

    pub fn load(&self, texts: GameTexts) -> Arc<GameVersion> {
        let texts = with_borrowed_looks(texts);
        let draft_id = format!("~{:016x}", self.hasher.hash_one(&texts));
        if let Some(known) = self.versions.lock().get(&draft_id).filter(|known| known.texts == texts) {
            return Arc::clone(known);
        }
        let version = Arc::new(GameVersion {
            rules: self.cache.get(&texts.rulesheet),
            draft_id: draft_id.clone(),
            texts,
            profiles: Arc::default(),
            lessons: AtomicUsize::new(0),
            models: Arc::clone(&self.models),
            boards: Boards::default(),
            opening: OnceLock::new(),
            stored_id: OnceLock::new(),
        });
        // It is freed after the lock is released.
        let _evicted = self.versions.lock().push(draft_id, Arc::clone(&version));
        version
    }

    /// The game to search on. Its circuit is ordered now, unless too many are being built.
    pub fn for_search(&self, version: &GameVersion) -> ApiResult<Game> {
        Ok(self.cache.grounding_within(&version.rules, MAX_GROUNDINGS)?)
    }

    pub fn stored_id(&self, version: &GameVersion) -> ApiResult<i64> {
        let id =
            version.stored_id.get().copied().map_or_else(|| self.store.keep_texts(&version.texts), Ok)?;
        Ok(*version.stored_id.get_or_init(|| id))
    }
}

/// A role that takes a player, and so has a view.
pub fn player_named(game: &Game, name: &str) -> ApiResult<Role> {
    let role = game.role_named(name).filter(|&role| !game.is_chance(role));
    role.ok_or_else(|| ApiError::refused(format!("the game has no player called `{name}`")))
}
