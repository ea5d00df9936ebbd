//! Traces: one JSON object for each state of some matches.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anygame_engine::{Ending, Game, Role};
use anygame_rules::text::{look_alike, tidy};
use anygame_rules::{Diagnostic, Dialect};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::record::scored_turn;
use crate::{Match, MatchError};

/// A goal, which JSON shows without a fraction if it is whole.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Goal(pub f64);

impl Serialize for Goal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 as i64 as f64 == self.0 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

/// A JSON object that keeps the roles in their order.
#[derive(Clone, Debug, PartialEq)]
pub struct ByRole<T>(pub Vec<(String, T)>);

impl<T> ByRole<T> {
    pub fn new(game: &Game, values: impl IntoIterator<Item = (Role, T)>) -> Self {
        Self(values.into_iter().map(|(role, value)| (game.role_name(role), value)).collect())
    }

    pub fn get(&self, role: &str) -> Option<&T> {
        self.0.iter().find(|(name, _)| name == role).map(|(_, value)| value)
    }
}

impl<T> Default for ByRole<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: JsonSchema> JsonSchema for ByRole<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        BTreeMap::<String, T>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        BTreeMap::<String, T>::json_schema(generator)
    }
}

impl<T: Serialize> Serialize for ByRole<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(role, value)| (role, value)))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ByRole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for ByRole<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a key for each role")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    #[serde(rename = "match")]
    pub match_number: usize,
    pub step: usize,
    pub state: Vec<String>,
    pub terminal: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goals: Option<ByRole<Goal>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legal: Option<ByRole<Vec<String>>>,
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    pub moves: Option<ByRole<String>>,
    /// On the last line of a match that ended against its rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

/// The line for the state after `step` steps of a match.
pub fn line(record: &mut Match, match_number: usize, step: usize) -> Result<Line, Diagnostic> {
    let (game, state) = (record.game().clone(), record.states()[step].clone());
    let fault = record.game_fault().filter(|_| step == record.steps().len());
    let played = record.steps().get(step).cloned();
    let machine = record.machine();
    let turn = scored_turn(machine, &state)?;
    let terminal = turn.ending == Some(Ending::Terminal);
    // KIF's goals mean nothing before the end.
    let has_goals = terminal || fault.is_some() || game.rules().dialect() == Dialect::Epilog;
    let mut texts = |moves: &[_]| {
        moves.iter().map(|&action| machine.move_text(action)).collect::<BTreeSet<_>>().into_iter().collect()
    };
    Ok(Line {
        match_number,
        step,
        terminal,
        goals: has_goals.then(|| ByRole::new(&game, game.roles().zip(turn.goals.iter().copied().map(Goal)))),
        legal: (!terminal)
            .then(|| ByRole::new(&game, turn.seats().map(|(role, moves)| (role, texts(moves))))),
        moves: played.map(|moves| {
            ByRole::new(&game, moves.into_iter().map(|(role, action)| (role, machine.move_text(action))))
        }),
        state: machine.facts(&state),
        fault: fault.map(|fault| fault.to_string()),
    })
}

/// Where and how a trace and a game disagree.
#[derive(Debug)]
pub struct Mismatch {
    /// Counted from 1.
    pub line: usize,
    pub problem: MatchError,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {} of the trace: {}", self.line, self.problem)
    }
}

/// A whole match, as the lines of a trace.
pub fn write(record: &mut Match, match_number: usize) -> Result<String, Diagnostic> {
    let last = record.steps().len();
    let text = |step| line(record, match_number, step).map(|line| format!("{}\n", serde_json::json!(line)));
    (0..=last).map(text).collect()
}

/// Replays a trace, and gives the number of states in it.
pub fn verify(game: &Game, trace: &str) -> Result<usize, Mismatch> {
    replay(game, trace, |_| ())
}

/// Verifies a trace, and shows each of its matches to `visit` when it has been replayed.
pub fn replay(game: &Game, trace: &str, mut visit: impl FnMut(&mut Match)) -> Result<usize, Mismatch> {
    let mut record = Match::new(game).map_err(|error| Mismatch { line: 1, problem: error.into() })?;
    let trace = tidy(trace);
    let mut states = 0;
    for (number, text) in trace.lines().enumerate().filter(|(_, text)| !text.trim().is_empty()) {
        let at_line = |problem| Mismatch { line: number + 1, problem };
        let expected = parse_line(text.trim()).map_err(at_line)?;
        if expected.step == 0 && states > 0 {
            visit(&mut record);
        }
        verify_line(&mut record, expected).map_err(at_line)?;
        states += 1;
    }
    if states == 0 {
        return Err(Mismatch { line: 1, problem: MatchError::Refused("the trace is empty".to_owned()) });
    }
    visit(&mut record);
    Ok(states)
}

fn parse_line(text: &str) -> Result<Line, MatchError> {
    serde_json::from_str(text).map_err(|error| {
        let cause =
            error.to_string().replace(" at line 1 column", " at column").replace("usize", "a whole number");
        let suspect = look_alike(text).map_or(String::new(), |note| format!("; {note}"));
        MatchError::Refused(format!("this is not a trace line: {cause}{suspect}"))
    })
}

fn verify_line(record: &mut Match, expected: Line) -> Result<(), MatchError> {
    let place = format!("match {}, step {}", expected.match_number, expected.step);
    if expected.step == 0 {
        record.rewind(0)?;
    } else if expected.step != record.steps().len() {
        return Err(MatchError::Refused(format!("{place} does not follow from the lines before it")));
    }
    let found = line(record, expected.match_number, expected.step)?;
    let differences = differences(&expected, &found, record);
    if !differences.is_empty() {
        let report = format!(
            "{place} differs\n  {}\n  the state by the rules: {}",
            differences.join("\n  "),
            found.state.join(" ")
        );
        return Err(MatchError::Refused(report));
    }
    let Some(played) = expected.moves else { return Ok(()) };
    let mut moves = Vec::new();
    for role in record.actors()? {
        let name = record.game().role_name(role);
        let text = played
            .get(&name)
            .ok_or_else(|| MatchError::Refused(format!("{place} has no move for {name}")))?;
        moves.push(record.find_move(role, text)?);
    }
    record.play(&moves)
}

fn differences(expected: &Line, found: &Line, record: &Match) -> Vec<String> {
    let mut differences = Vec::new();
    let mut compare = |what: &str, in_trace: &[String], by_rules: &[String]| {
        let [in_trace, by_rules] =
            [in_trace, by_rules].map(|texts| texts.iter().map(String::as_str).collect::<BTreeSet<_>>());
        for (side, only) in [("in the trace", &in_trace - &by_rules), ("by the rules", &by_rules - &in_trace)]
        {
            if !only.is_empty() {
                differences.push(format!("{what} only {side}: {}", Vec::from_iter(only).join(" ")));
            }
        }
    };
    compare("facts", &expected.state, &found.state);
    let [in_trace, by_rules] = [expected, found].map(|line| {
        let by_role = line.legal.iter().flat_map(|legal| &legal.0);
        by_role
            .flat_map(|(role, moves)| moves.iter().map(move |action| format!("{role}:{action}")))
            .collect::<Vec<_>>()
    });
    compare("legal moves", &in_trace, &by_rules);
    if let Some(goals) = &expected.goals {
        let in_trace: Vec<_> = goals.0.iter().map(|(role, goal)| format!("{role}:{}", goal.0)).collect();
        let game = record.game();
        let by_rules: Vec<_> = game
            .roles()
            .zip(record.goals())
            .map(|(role, goal)| format!("{}:{goal}", game.role_name(role)))
            .collect();
        compare("goals", &in_trace, &by_rules);
    }
    if expected.terminal != found.terminal {
        differences
            .push(format!("terminal: {} in the trace, {} by the rules", expected.terminal, found.terminal));
    }
    differences
}
