//! One match on the server: who sits where, and what has been played.

use std::collections::HashSet;

use anygame::{Game, Match, Move, Role, State};
use anygame_arena::notation::read_move;
use anygame_arena::trace::{self, ByRole, Goal};
use anygame_engine::random::{Random, below};
use axum::http::StatusCode;
use rand_core::SeedableRng;
use serde::{Deserialize, Serialize};

use super::error::{ApiError, ApiResult};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Seat {
    Person,
    Computer {
        /// For each move.
        #[serde(default = "one_second")]
        seconds: f64,
    },
    /// A KIF role named `random`, which the referee plays.
    #[serde(skip_deserializing)]
    Chance,
}

fn one_second() -> f64 {
    1.0
}

/// What anyone may see of a match. A move shows only once all of its step's moves are in.
#[derive(Clone, Serialize)]
pub struct View {
    pub id: String,
    game: String,
    seats: ByRole<Seat>,
    step: usize,
    /// Oldest first, as Gamemaster's stylesheets expect.
    state: Vec<String>,
    over: bool,
    goals: Option<ByRole<Goal>>,
    legal: ByRole<Vec<String>>,
    /// The roles that have yet to move in this step.
    waiting: Vec<String>,
    history: Vec<ByRole<String>>,
    /// A fault of the game that ended or stopped the match.
    fault: Option<String>,
}

pub struct Table {
    id: String,
    game_name: String,
    record: Match,
    seats: Vec<Seat>,
    /// By role: the secret that lets a person move.
    keys: Vec<Option<String>>,
    /// By role: its move in this step, once made.
    chosen: Vec<Option<Move>>,
    facts: Vec<String>,
    history: Vec<ByRole<String>>,
    random: Random,
    stopped_by: Option<String>,
}

/// 128 random bits in hexadecimal.
fn secret() -> ApiResult<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| ApiError(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

impl Table {
    pub fn new(game_name: &str, game: &Game, seats: Vec<Seat>) -> ApiResult<Self> {
        let mut record = Match::new(game)?;
        let mut table = Self {
            id: secret()?[..16].to_owned(),
            game_name: game_name.to_owned(),
            facts: record.machine().initial_facts(),
            record,
            keys: seats
                .iter()
                .map(|&seat| (seat == Seat::Person).then(secret).transpose())
                .collect::<ApiResult<_>>()?,
            chosen: vec![None; seats.len()],
            seats,
            history: Vec::new(),
            random: Random::seed_from_u64(crate::fresh_seed()),
            stopped_by: None,
        };
        table.play_what_is_settled();
        Ok(table)
    }

    pub fn keys(&self) -> ByRole<String> {
        let game = self.record.game();
        ByRole::new(game, game.roles().filter_map(|role| Some((role, self.keys[role.index()].clone()?))))
    }

    pub fn is_over(&self) -> bool {
        self.waiting().is_empty()
    }

    fn waiting(&self) -> Vec<Role> {
        let actors = self.record.actors().ok().filter(|_| self.stopped_by.is_none());
        actors.into_iter().flatten().filter(|role| self.chosen[role.index()].is_none()).collect()
    }

    /// A computer that must move: its role and time, the state and its moves.
    pub fn computer_to_move(&mut self) -> Option<(Role, f64, State, Vec<Move>)> {
        self.waiting().into_iter().find_map(|role| {
            let Seat::Computer { seconds } = self.seats[role.index()] else { return None };
            Some((
                role,
                seconds,
                self.record.state().clone(),
                self.record.legal(role).into_iter().map(|(_, action)| action).collect(),
            ))
        })
    }

    /// A person's move. `step` guards against a move meant for a position that has passed.
    pub fn submit(&mut self, key: &str, step: usize, text: &str) -> ApiResult<()> {
        // Compared in full, so that the time taken says nothing of the key.
        let is_key = |own: &String| {
            own.len() == key.len() && own.bytes().zip(key.bytes()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
        };
        let role =
            self.record.game().roles().find(|role| self.keys[role.index()].as_ref().is_some_and(is_key));
        let role = role.ok_or_else(|| ApiError::forbidden("that is not the key of a seat in this match"))?;
        let conflict = |reason: String| Err(ApiError(StatusCode::CONFLICT, reason));
        if let Some(reason) = &self.stopped_by {
            return conflict(reason.clone());
        } else if step != self.history.len() {
            return conflict(format!("the match is at step {}, not {step}", self.history.len()));
        } else if self.chosen[role.index()].is_some() {
            return conflict("this seat has already moved in this step".to_owned());
        }
        let action = read_move(&mut self.record, role, text)?;
        self.choose(role, action);
        Ok(())
    }

    pub fn choose(&mut self, role: Role, action: Move) {
        self.chosen[role.index()] = Some(action);
        self.play_what_is_settled();
    }

    pub fn stop(&mut self, reason: String) {
        self.stopped_by = Some(reason);
    }

    /// Makes the moves of chance and of roles that only mark time, and plays each complete step.
    fn play_what_is_settled(&mut self) {
        while let (Ok(actors), None) = (self.record.actors(), &self.stopped_by) {
            let legal: Vec<_> = actors.iter().map(|&role| self.record.legal(role)).collect();
            for (role, moves) in actors.iter().zip(&legal) {
                if self.seats[role.index()] == Seat::Chance || (moves.len() == 1 && actors.len() > 1) {
                    self.chosen[role.index()]
                        .get_or_insert_with(|| moves[below(&mut self.random, moves.len())].1);
                }
            }
            let Some(moves) = actors.iter().map(|role| self.chosen[role.index()]).collect::<Option<Vec<_>>>()
            else {
                return;
            };
            self.chosen.fill(None);
            if let Err(error) = self.record.play(&moves) {
                return self.stop(ApiError::from(error).1);
            }
            let (game, state) = (self.record.game().clone(), self.record.state().clone());
            let machine = self.record.machine();
            self.history.push(ByRole::new(
                &game,
                actors.into_iter().zip(moves.iter().map(|&action| machine.move_text(action))),
            ));
            let facts = machine.facts(&state);
            self.facts.retain(|fact| facts.binary_search(fact).is_ok());
            let survivors: HashSet<_> = self.facts.iter().cloned().collect();
            self.facts.extend(facts.into_iter().filter(|fact| !survivors.contains(fact)));
        }
    }

    pub fn view(&mut self) -> ApiResult<View> {
        let line = trace::line(&mut self.record, 0, self.history.len())?;
        let (game, over) = (self.record.game(), self.is_over());
        Ok(View {
            id: self.id.clone(),
            game: self.game_name.clone(),
            seats: ByRole::new(game, game.roles().zip(self.seats.iter().copied())),
            step: line.step,
            state: self.facts.clone(),
            over,
            goals: line.goals,
            legal: line.legal.filter(|_| !over).unwrap_or(ByRole(Vec::new())),
            waiting: self.waiting().into_iter().map(|role| game.role_name(role)).collect(),
            history: self.history.clone(),
            fault: self.stopped_by.clone().or(line.fault),
        })
    }
}
