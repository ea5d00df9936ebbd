//! Questions about a game's positions.

use anygame_engine::random::Random;
use anygame_engine::{self as engine, MAX_STEPS, Scores};
use anygame_referee::{MatchError, notation};
use rand_core::SeedableRng;

use crate::diagnostic::Diagnostic;
use crate::game::Game;
use crate::handles::{Move, Role, State};
use crate::observation::Observation;
use crate::saved_state;

/// Answers questions about the states of one [`Game`].
///
/// A question fails if the rules go wrong while they run, such as by recursing without end, and with
/// the code `other-game` if it is about a state or move of another game.
pub struct Machine {
    game: Game,
    inner: engine::Machine,
}

// As for `Game`.
impl std::panic::UnwindSafe for Machine {}
impl std::panic::RefUnwindSafe for Machine {}

/// The results of some random playouts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playouts {
    /// How many were played.
    pub count: u64,
    /// By role.
    pub mean_goals: Vec<f64>,
    /// In steps.
    pub mean_length: f64,
}

impl Game {
    /// Scratch space for one thread.
    pub fn machine(&self) -> Machine {
        Machine { game: self.clone(), inner: self.inner.machine() }
    }
}

#[track_caller]
fn or_panic<T>(outcome: Result<T, Diagnostic>) -> T {
    match outcome {
        Ok(value) => value,
        Err(error) => panic!("{}", error.message),
    }
}

impl Machine {
    /// Whether play has ended: the state is terminal, or a role that must act has no move.
    pub fn is_over(&mut self, state: &State) -> Result<bool, Diagnostic> {
        self.inner.is_over(self.game.id.own_state(state)?).map_err(Diagnostic::wrap)
    }

    /// A role's moves, sorted by their text. Empty if it does not act, or if play has ended.
    pub fn legal_moves(&mut self, state: &State, role: Role) -> Result<Vec<Move>, Diagnostic> {
        let moves =
            self.inner.legal_moves(self.game.id.own_state(state)?, role.0).map_err(Diagnostic::wrap)?;
        Ok(self.game.id.wrap_moves(&moves))
    }

    /// Each role's goal as it stands, in the order of [`Game::roles`]. A missing goal is 0.
    pub fn goals(&mut self, state: &State) -> Result<Vec<f64>, Diagnostic> {
        self.inner.goals(self.game.id.own_state(state)?).map_err(Diagnostic::wrap)
    }

    /// The state after `moves`: one for each role that acts, in the order of the roles.
    /// Gives `None` if they are not that, or if one is illegal.
    pub fn play(&mut self, state: &State, moves: &[Move]) -> Result<Option<State>, Diagnostic> {
        let id = self.game.id;
        let next = self.inner.play(id.own_state(state)?, &id.own_moves(moves)?).map_err(Diagnostic::wrap)?;
        Ok(next.map(|state| id.wrap_state(&self.game.inner, &self.game.inner.without_path(&state))))
    }

    /// Chance's legal moves, sorted by their text, each with its probability. Empty if chance does not act.
    ///
    /// ```
    /// # use anygame::{Game, Rules};
    /// let rules = "role(a) role(random) init(control(random)) legal(sun) legal(rain) odds(sun,3)";
    /// let game = Game::new(&Rules::parse(rules)?)?;
    /// let odds = game.machine().odds(&game.initial_state())?;
    /// assert_eq!([odds[0].1, odds[1].1], [0.25, 0.75]);
    /// # Ok::<(), anygame::Diagnostic>(())
    /// ```
    pub fn odds(&mut self, state: &State) -> Result<Vec<(Move, f64)>, Diagnostic> {
        let state = self.game.id.own_state(state)?;
        let legal = self.game.inner.chance().map(|role| self.inner.legal_moves(state, role));
        let legal = legal.transpose().map_err(Diagnostic::wrap)?.unwrap_or_default();
        if legal.is_empty() {
            return Ok(Vec::new());
        }
        let odds = self.inner.odds(state, &legal).map_err(Diagnostic::wrap)?;
        Ok(self
            .game
            .id
            .wrap_moves(&legal)
            .into_iter()
            .zip((0..).map(|place| odds.probability(place)))
            .collect())
    }

    /// What a role of a game with hidden information learns if `moves` are played, as for [`Machine::play`].
    /// A player can compare that with what it did learn, to find the states that it may be in.
    pub fn observation(
        &mut self,
        state: &State,
        moves: &[Move],
        role: Role,
    ) -> Result<Option<Observation>, Diagnostic> {
        let (id, role) = (self.game.id, self.game.own_role(role)?);
        let (state, moves) = (id.own_state(state)?, id.own_moves(moves)?);
        let observe = |machine: &mut engine::Machine| {
            let Some(next) = machine.play(state, &moves)? else { return Ok(None) };
            let before = Some((state, machine.turn(state)?.seat(0).0, &moves[..]));
            let turn = machine.turn(&next)?;
            machine.observation(engine::Passage { before, state: &next, turn: &turn }, Some(role)).map(Some)
        };
        let observation = observe(&mut self.inner).map_err(Diagnostic::wrap)?;
        Ok(observation.map(|observation| Observation::wrap(id, &mut self.inner, observation)))
    }

    /// The facts of a state as sorted text, such as `cell(1,1,x)`.
    ///
    /// # Panics
    ///
    /// If the state is of another game.
    #[track_caller]
    pub fn facts(&mut self, state: &State) -> Vec<String> {
        self.inner.facts(or_panic(self.game.id.own_state(state)))
    }

    /// A move as text, such as `mark(1,1)`.
    ///
    /// # Panics
    ///
    /// If the move is of another game.
    #[track_caller]
    pub fn move_text(&mut self, action: Move) -> String {
        self.inner.move_text(or_panic(self.game.id.own_move(action)))
    }

    /// The legal move of `role` that `text` spells, with any spacing. In KIF it may be `(mark 1 1)`
    /// or `mark(1,1)`. If there is none, the error has the code `illegal-move` and says why.
    ///
    /// ```
    /// # let game = anygame::Game::new(&anygame::Rules::parse(include_str!("../games/tictactoe/rules.hrf"))?)?;
    /// let mut machine = game.machine();
    /// let x = game.roles().next().unwrap();
    /// let centre = machine.parse_move(&game.initial_state(), x, "mark(2, 2)")?;
    /// assert_eq!(machine.move_text(centre), "mark(2,2)");
    /// assert!(machine.parse_move(&game.initial_state(), x, "mark(4,4)").is_err());
    /// # Ok::<(), anygame::Diagnostic>(())
    /// ```
    pub fn parse_move(&mut self, state: &State, role: Role, text: &str) -> Result<Move, Diagnostic> {
        let turn = self.inner.turn(self.game.id.own_state(state)?).map_err(Diagnostic::wrap)?;
        match notation::read_move(&mut self.inner, &turn, self.game.own_role(role)?, text) {
            Ok(action) => Ok(self.game.id.wrap_move(action)),
            Err(MatchError::Rules(diagnostic)) => Err(Diagnostic::wrap(diagnostic)),
            Err(refusal) => Err(Diagnostic::unplaced("illegal-move", refusal.to_string())),
        }
    }

    /// A state as one line of text, which [`Machine::restore_state`] reads in any process, and in
    /// any later release.
    ///
    /// ```
    /// # use anygame::{Game, Rules};
    /// # let rules = Rules::parse(include_str!("../games/tictactoe/rules.hrf"))?;
    /// let first = Game::new(&rules)?;
    /// let text = first.machine().save_state(&first.initial_state())?;
    /// let second = Game::new(&rules)?;
    /// assert_eq!(second.machine().restore_state(&text)?, second.initial_state());
    /// # Ok::<(), anygame::Diagnostic>(())
    /// ```
    pub fn save_state(&mut self, state: &State) -> Result<String, Diagnostic> {
        let facts = self.inner.fact_terms(self.game.id.own_state(state)?);
        Ok(saved_state::write(self.game.inner.rules(), &facts))
    }

    /// Reads what [`Machine::save_state`] wrote for the same rules. Only their comments and layout may differ.
    pub fn restore_state(&mut self, text: &str) -> Result<State, Diagnostic> {
        let facts = saved_state::read(self.game.inner.rules(), text)?;
        let state =
            self.inner.state_with(&facts).ok_or_else(|| saved_state::damaged("a fact has a variable"))?;
        Ok(self.game.id.wrap_state(&self.game.inner, &state))
    }

    /// Plays at least `count` random games from a state, and at least one. Chance goes by its odds, and
    /// all other moves are alike. A circuit plays 512 at once, so it rounds up to that.
    /// A seed gives the same results on every processor.
    ///
    /// ```
    /// # let game = anygame::Game::new(&anygame::Rules::parse(include_str!("../games/tictactoe/rules.hrf"))?)?;
    /// let playouts = game.machine().playouts(&game.initial_state(), 100_000, 1)?;
    /// assert!((64.0..66.0).contains(&playouts.mean_goals[0]));
    /// # Ok::<(), anygame::Diagnostic>(())
    /// ```
    pub fn playouts(&mut self, state: &State, count: u64, seed: u64) -> Result<Playouts, Diagnostic> {
        let state = self.game.id.own_state(state)?;
        let mut random = Random::seed_from_u64(seed);
        let mut scores = Scores::default();
        let mut sums = vec![0.0; self.game.roles().len()];
        let mut played = 0;
        let mut steps = 0;
        while played < count.max(1) {
            let wanted = (count - played).try_into().unwrap_or(usize::MAX);
            self.inner
                .playouts(&[state], wanted, MAX_STEPS, &mut random, &mut scores)
                .map_err(Diagnostic::wrap)?;
            sums.iter_mut().zip(&scores.sums).for_each(|(sum, more)| *sum += more);
            played += scores.each as u64;
            steps += scores.steps;
        }
        let mean_goals = sums.into_iter().map(|sum| sum / played as f64).collect();
        Ok(Playouts { count: played, mean_goals, mean_length: steps as f64 / played as f64 })
    }
}
