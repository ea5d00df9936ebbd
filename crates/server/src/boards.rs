//! A game's boards, and the pictures that they have drawn.

use std::hash::{BuildHasher, Hash, RandomState};
use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use anygame_board::{Board, Picture, Sample, Scene, guess, play_line};
use anygame_catalog::Description;
use anygame_engine::Game;
use anygame_referee::viewpoint::Deductions;
use anygame_referee::{Match, Viewer};
use anygame_rules::Diagnostic;
use anygame_store::GameTexts;
use lru::LruCache;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{ApiError, ApiResult};
use crate::pool::Pool;

/// Every spectator of a match asks for the same picture at the same moment.
const MAX_WAITING: usize = 2000;
const PREVIEW_TIME: std::time::Duration = std::time::Duration::from_secs(5);

#[derive(Clone, Serialize, JsonSchema)]
pub struct Drawing {
    pub picture: Picture,
    /// Whether the board is a guess.
    pub automatic: bool,
    /// Why the game's own board could not draw this, with the place in its file.
    pub fault: Option<String>,
}

/// Each part is made when it is first needed.
#[derive(Default)]
pub struct Boards {
    own: OnceLock<Option<Result<Board, Diagnostic>>>,
    plain: OnceLock<Board>,
    automatic: OnceLock<Result<Board, Diagnostic>>,
    sample: OnceLock<Sample>,
}

impl Boards {
    fn own(&self, texts: &GameTexts, game: &Game) -> Option<&Result<Board, Diagnostic>> {
        self.own.get_or_init(|| texts.board.as_ref().map(|text| Board::new(text, game.rules()))).as_ref()
    }

    /// The one that names moves.
    pub fn namer(&self, texts: &GameTexts, game: &Game) -> &Board {
        let own = self.own(texts, game).and_then(|board| board.as_ref().ok());
        own.unwrap_or_else(|| self.plain.get_or_init(|| Board::plain(game.rules().dialect())))
    }

    pub fn has_sample(&self) -> bool {
        self.sample.get().is_some()
    }

    pub fn sample(&self, game: &Game) -> &Sample {
        self.sample.get_or_init(|| Sample::of(game))
    }

    /// With the game's own board if that is wanted and works, and else with the automatic one.
    pub fn draw(
        &self,
        texts: &GameTexts,
        game: &Game,
        scene: Scene<'_>,
        wants_own: bool,
    ) -> ApiResult<Drawing> {
        let draw = |board: &Result<Board, Diagnostic>| board.as_ref().map_err(Clone::clone)?.draw(scene);
        let fault = match self.own(texts, game).filter(|_| wants_own).map(draw) {
            Some(Ok(picture)) => return Ok(Drawing { picture, automatic: false, fault: None }),
            other => other.and_then(Result::err).map(|error| error.to_string()),
        };
        let automatic =
            self.automatic.get_or_init(|| Board::new(&guess(game, self.sample(game)), game.rules()));
        let picture = draw(automatic).or_else(|_| draw(&Board::of_facts(game.rules())));
        Ok(Drawing {
            picture: picture.map_err(|error| ApiError::refused(error.message))?,
            automatic: true,
            fault,
        })
    }

    /// The position that the description chooses, as the first player sees it.
    pub fn preview(&self, texts: &GameTexts, game: &Game) -> ApiResult<Drawing> {
        let mut game_match = Match::new(game)?;
        game_match.limit_rules(std::time::Instant::now() + PREVIEW_TIME);
        let line = Description::parse(&texts.description).field("preview").unwrap_or_default().to_owned();
        // A variant may not allow all of the line.
        let _ = play_line(self.namer(texts, game), &mut game_match, &line);
        let view = game_match.referee_view();
        let state = match game.player_roles().first().filter(|_| game.is_hidden()) {
            Some(&role) => {
                Deductions::default().position(view.as_seen_by(Viewer::Seat(role)), view.step()).state
            }
            None => view.facts(view.state()),
        };
        self.draw(texts, game, Scene { state: &state, ..Scene::default() }, true)
    }
}

/// Draws a few pictures at a time, and each only once.
pub struct PictureCache {
    pool: Pool,
    drawn: Arc<Mutex<LruCache<u64, Drawing>>>,
    hasher: RandomState,
}

impl PictureCache {
    pub fn new(cores: usize, kept: NonZeroUsize) -> Self {
        Self {
            pool: Pool::with_queue(cores, MAX_WAITING),
            drawn: Arc::new(Mutex::new(LruCache::new(kept))),
            hasher: RandomState::new(),
        }
    }

    /// `subject` must decide the picture.
    pub async fn get<S: Hash + Send + 'static>(
        &self,
        subject: S,
        draw: impl FnOnce(S) -> ApiResult<Drawing> + Send + 'static,
    ) -> ApiResult<Drawing> {
        let (key, drawn) = (self.hasher.hash_one(&subject), Arc::clone(&self.drawn));
        let known = drawn.lock().get(&key).cloned();
        if let Some(known) = known {
            return Ok(known);
        }
        let work = move || {
            let known = drawn.lock().get(&key).cloned();
            let drawing = known.map_or_else(|| draw(subject), Ok)?;
            drawn.lock().put(key, drawing.clone());
            Ok(drawing)
        };
        self.pool.run(work).await
    }
}
