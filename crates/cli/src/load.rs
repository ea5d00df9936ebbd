//! The `GAME` argument and the choice of engine, which most commands share.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anygame_board::Board;
use anygame_catalog::GameFiles;
use anygame_engine::{Budget, CircuitOptions, Game, Kernel, NoCircuit, is_hidden, with_hidden_information};
use anygame_referee::MatchError;
use anygame_rules::{Diagnostic, Rules};
use clap::ValueEnum;

use super::data::DataArgs;
use super::failure::{CommandResult, Failure};
use super::options::seconds;
use super::output::warn;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Engine {
    /// The circuit if it can be built within the budget, else the interpreter
    Auto,
    Interpreter,
    /// Fail rather than fall back
    Circuit,
}

#[derive(Clone, clap::Args)]
pub struct GameArgs {
    /// A shipped or stored game's name, a rulesheet (.hrf or .kif), a game folder or a saved Gamemaster page; :NAME after it picks a variant
    pub game: String,
    #[command(flatten)]
    pub data: DataArgs,
    /// Hide from each role all that `sees` does not tell it, as the fact information(hidden) does
    #[arg(long)]
    hidden: bool,
    /// The reasoner
    #[arg(long, value_enum, default_value = "auto", help_heading = "Engine")]
    pub engine: Engine,
    /// The instructions for the circuit: auto, avx512, avx2, neon or portable
    #[arg(long, default_value = "auto", help_heading = "Engine")]
    kernel: Kernel,
    /// A limit on the time for building the circuit, besides that on its work
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Engine")]
    ground_seconds: Option<Duration>,
    /// The memory that the grounder's tables may take
    #[arg(long, value_name = "MB", default_value_t = 1024, help_heading = "Engine")]
    ground_memory: u32,
    /// The facts that replace the opening.
    #[arg(skip)]
    state: Option<String>,
}

pub struct LoadedGame {
    pub files: GameFiles,
    pub game: Game,
    board: OnceCell<Option<Arc<Board>>>,
    plain_board: Board,
}

impl LoadedGame {
    /// The game's own, if it has one that works.
    pub fn board(&self) -> Option<&Arc<Board>> {
        self.board
            .get_or_init(|| {
                // An empty file is what a shell leaves for `anygame board GAME > GAME/board.hrf`.
                let text = self.files.texts.board.as_ref().filter(|text| !text.trim().is_empty())?;
                Board::new(text, self.game.rules()).inspect_err(warn_of_board).ok().map(Arc::new)
            })
            .as_ref()
    }

    /// The board that names its moves.
    pub fn namer(&self) -> &Board {
        self.board().map_or(&self.plain_board, |own| own)
    }

    /// Refuses a path for output that names the rulesheet.
    pub fn protect_from(&self, output: Option<&Path>) -> CommandResult<()> {
        let [output, own] = [output, Some(self.files.origin.as_ref())].map(|path| path?.canonicalize().ok());
        if output.is_some() && output == own {
            return Err(Failure::usage(format!(
                "{} is the game itself; name another file to write",
                self.files.origin
            )));
        }
        Ok(())
    }

    pub fn fault(&self, error: impl Into<MatchError>) -> Failure {
        match error.into() {
            MatchError::Rules(diagnostic) => in_rulesheet(&self.files, diagnostic),
            other => other.to_string().into(),
        }
    }
}

pub fn in_rulesheet(files: &GameFiles, diagnostic: Diagnostic) -> Failure {
    Failure::located(&files.origin, &files.texts.rulesheet, diagnostic)
}

pub fn warn_of_board(error: &Diagnostic) {
    warn(&format!("the game's board has a fault at {error}"));
}

pub fn warn_of_interpreter(name: &str, reason: &NoCircuit) {
    warn(&format!("{name} runs on the interpreter, which is slower, because {reason}"));
}

impl GameArgs {
    pub fn starting_from(self, state: Option<String>) -> Self {
        Self { state, ..self }
    }

    pub fn load(&self) -> CommandResult<LoadedGame> {
        self.load_with(self.ground_seconds)
    }

    /// Waits no longer than this for a circuit, unless the user has asked for one or given a time.
    pub fn load_within(&self, time: Duration) -> CommandResult<LoadedGame> {
        self.load_with(self.ground_seconds.or((self.engine == Engine::Auto).then_some(time)))
    }

    fn load_with(&self, time: Option<Duration>) -> CommandResult<LoadedGame> {
        let mut loaded = self.interpreted()?;
        // Rules without an end are refused here, before the grounder spends its budget on them.
        loaded.game.machine().turn(&loaded.game.initial_state()).map_err(|error| loaded.fault(error))?;
        if self.engine != Engine::Interpreter {
            let mut options = self.options()?;
            options.budget.time = time;
            match loaded.game.compiled(&options) {
                Ok(compiled) => loaded.game = compiled,
                Err(reason) if self.engine == Engine::Auto => {
                    warn_of_interpreter(&loaded.files.texts.name, &reason)
                }
                Err(reason) => {
                    return Err(
                        format!("{} has no circuit, because {reason}", loaded.files.texts.name).into()
                    );
                }
            }
        }
        Ok(loaded)
    }

    /// Like `load`, but on `auto` it returns at once, while the circuit is still being built.
    pub fn load_without_waiting(&self) -> CommandResult<LoadedGame> {
        if self.engine != Engine::Auto {
            return self.load();
        }
        let loaded = self.interpreted()?;
        Ok(LoadedGame { game: loaded.game.grounding_in_background(self.options()?), ..loaded })
    }

    /// For a few questions, which the interpreter answers before a circuit could be built.
    pub fn load_for_a_glance(&self) -> CommandResult<LoadedGame> {
        if self.engine == Engine::Circuit { self.load() } else { self.interpreted() }
    }

    pub fn files(&self) -> CommandResult<GameFiles> {
        let mut files = self.data.find(&self.game)?;
        // Rules that do not parse stay as they are, so that the error points into what was written.
        if self.hidden && Rules::parse(&files.texts.rulesheet).is_ok_and(|rules| !is_hidden(&rules)) {
            files.texts.rulesheet = with_hidden_information(&files.texts.rulesheet);
        }
        if let Some((state, Ok(rules))) =
            self.state.as_ref().map(|state| (state, Rules::parse(&files.texts.rulesheet)))
        {
            files.texts.rulesheet =
                rules.text_with_opening(state).map_err(|error| Failure::located("--state", state, error))?;
        }
        Ok(files)
    }

    fn interpreted(&self) -> CommandResult<LoadedGame> {
        let files = self.files()?;
        let game = Rules::parse(&files.texts.rulesheet).and_then(|rules| Game::interpreted(&rules));
        let game = game.map_err(|diagnostic| in_rulesheet(&files, diagnostic))?;
        Ok(LoadedGame {
            plain_board: Board::plain(game.rules().dialect()),
            board: OnceCell::new(),
            game,
            files,
        })
    }

    pub fn options(&self) -> CommandResult<CircuitOptions> {
        if !self.kernel.is_available() {
            let available: Vec<_> = Kernel::available().map(|kernel| kernel.to_string()).collect();
            return Err(format!(
                "the {} kernel cannot run on this machine, which has: {}",
                self.kernel,
                available.join(", ")
            )
            .into());
        }
        let budget = Budget {
            time: self.ground_seconds,
            memory: (self.ground_memory as usize) << 20,
            ..Budget::default()
        };
        Ok(CircuitOptions { kernel: self.kernel, budget, ..CircuitOptions::cached_in(&self.data.folder()) })
    }
}
