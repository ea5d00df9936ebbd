//! A solved game's strategy: how often to play each move in each information set. `docs/solving.md` has its file.

use std::collections::BTreeMap;

use anygame_engine::random::chain;
use anygame_engine::{Game, Machine, Move, Observation, Passage, Role};
use anygame_rules::Rules;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::search::SearchResult;

const FORMAT: u32 = 1;
/// A move that is played less often than this is left out.
const NEGLIGIBLE: f64 = 5e-10;

/// Why a strategy cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StrategyError {
    #[error("this is not a strategy that `solve --save` wrote: {0}")]
    Unreadable(String),
    #[error("the strategy has format {0}, which needs a newer anygame")]
    TooNew(u32),
    #[error("the strategy was solved for other rules; if it was solved with --hidden, play it with that too")]
    OtherRules,
}

/// What to do in one information set.
#[derive(Clone, Debug)]
pub struct Choice {
    pub key: u64,
    pub role: Role,
    /// The moves of one history that leads there, seat by seat and step by step.
    pub example: Box<[Move]>,
    pub moves: Vec<(Move, f64)>,
}

#[derive(Clone, Debug)]
pub struct Strategy {
    rules: u64,
    /// By history key, the keys of the moves and their probabilities.
    shares: FxHashMap<u64, SmallVec<[(u64, f64); 2]>>,
    /// Empty if it was read from a file.
    choices: Vec<Choice>,
}

#[derive(Serialize, Deserialize)]
struct File {
    format: u32,
    rules: String,
    choices: Vec<WrittenChoice>,
}

#[derive(Serialize, Deserialize)]
struct WrittenChoice {
    role: String,
    /// For people: what the role learnt at the opening and at each step.
    knows: Vec<String>,
    play: BTreeMap<String, f64>,
    key: String,
}

fn checksum(text: &str) -> u64 {
    text.bytes().fold(0, |key, byte| chain(key, byte.into()))
}

/// The rules as they print, so that comments and spacing do not count.
fn checksum_of_rules(rules: &Rules) -> u64 {
    checksum(&rules.to_string())
}

impl Strategy {
    pub(super) fn new(machine: &mut Machine, mut choices: Vec<Choice>) -> Self {
        let mut shares = FxHashMap::default();
        let mut move_keys = FxHashMap::default();
        for Choice { key, moves, .. } in &mut choices {
            moves.retain(|&(_, share)| share > NEGLIGIBLE);
            let keyed = |&(action, share): &(Move, f64)| {
                (*move_keys.entry(action).or_insert_with(|| checksum(&machine.move_text(action))), share)
            };
            shares.insert(*key, moves.iter().map(keyed).collect());
        }
        Self { rules: checksum_of_rules(machine.game().rules()), shares, choices }
    }

    /// How many information sets it has a choice for.
    pub fn size(&self) -> usize {
        self.shares.len()
    }

    pub fn check(&self, rules: &Rules) -> Result<(), StrategyError> {
        if self.rules == checksum_of_rules(rules) { Ok(()) } else { Err(StrategyError::OtherRules) }
    }

    /// The probability of each of `legal`, if the strategy knows this information set.
    pub(super) fn choice(&self, machine: &mut Machine, key: u64, legal: &[Move]) -> Option<Vec<(Move, f64)>> {
        let shares = self.shares.get(&key)?;
        let with_share = |&action: &Move| {
            let key = checksum(&machine.move_text(action));
            (action, shares.iter().find(|each| each.0 == key).map_or(0.0, |each| each.1))
        };
        Some(legal.iter().map(with_share).collect())
    }

    /// The text of its file, with a line for each choice. It must have been solved for `game`, and not read.
    pub fn write(&self, game: &Game) -> SearchResult<String> {
        let mut machine = game.machine();
        let mut lines = Vec::new();
        for Choice { key, role, example, moves } in &self.choices {
            let play = moves
                .iter()
                .map(|&(action, share)| (machine.move_text(action), (share * 1e9).round() / 1e9))
                .collect();
            let knows = knowledge(&mut machine, *role, example)?;
            lines.push(WrittenChoice {
                role: game.role_name(*role),
                knows,
                play,
                key: format!("{key:016x}"),
            });
        }
        lines.sort_by(|a, b| (&a.role, &a.knows, &a.key).cmp(&(&b.role, &b.knows, &b.key)));
        let lines: Vec<_> =
            lines.iter().map(|line| serde_json::to_string(line).unwrap_or_default()).collect();
        Ok(format!(
            "{{\"format\":{FORMAT},\"rules\":\"{:016x}\",\"choices\":[\n{}\n]}}\n",
            self.rules,
            lines.join(",\n")
        ))
    }

    pub fn read(text: &str) -> Result<Self, StrategyError> {
        let unreadable = |error: serde_json::Error| StrategyError::Unreadable(error.to_string());
        let value: serde_json::Value = serde_json::from_str(text).map_err(unreadable)?;
        if let Some(format) = value["format"].as_u64().filter(|&format| format > FORMAT.into()) {
            return Err(StrategyError::TooNew(format.try_into().unwrap_or(u32::MAX)));
        }
        let file: File = serde_json::from_value(value).map_err(unreadable)?;
        let hex = |text: &str| {
            u64::from_str_radix(text, 16)
                .map_err(|_| StrategyError::Unreadable(format!("`{text}` is not a key")))
        };
        let mut shares = FxHashMap::default();
        for WrittenChoice { key, play, .. } in &file.choices {
            if play.values().any(|&share| share < 0.0) || play.values().sum::<f64>() <= 0.0 {
                return Err(StrategyError::Unreadable(format!(
                    "the choice `{key}` needs probabilities that are above 0"
                )));
            }
            shares.insert(hex(key)?, play.iter().map(|(action, &share)| (checksum(action), share)).collect());
        }
        Ok(Self { rules: hex(&file.rules)?, shares, choices: Vec::new() })
    }
}

/// What the role learns along some moves, as text: a step's known move, and then the percepts.
fn knowledge(machine: &mut Machine, role: Role, moves: &[Move]) -> SearchResult<Vec<String>> {
    let spell = |machine: &mut Machine, Observation { action, percepts, .. }| {
        let action = action.map(|action| machine.move_text(action));
        let percepts: Vec<_> = percepts.into_iter().map(|percept| machine.percept_text(percept)).collect();
        let percepts = (!percepts.is_empty()).then(|| format!("sees {}", percepts.join(" ")));
        action.into_iter().chain(percepts).collect::<Vec<_>>().join(", ")
    };
    let mut state = machine.initial_state();
    let mut turn = machine.turn(&state)?;
    let opening = machine.observation(Passage { before: None, state: &state, turn: &turn }, Some(role))?;
    let mut knows = vec![spell(machine, opening)];
    for moves in moves.chunks(machine.game().seat_count()) {
        let next = machine.advance(&state, moves)?;
        let mover = std::mem::replace(&mut turn, machine.turn(&next)?).seat(0).0;
        let passage = Passage { before: Some((&state, mover, moves)), state: &next, turn: &turn };
        let observation = machine.observation(passage, Some(role))?;
        knows.push(spell(machine, observation));
        state = next;
    }
    Ok(knows)
}
