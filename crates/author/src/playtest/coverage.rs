//! The moves and rules that never came up.

use std::fmt::Write;
use std::time::Instant;

use anygame_engine::{Game, JointMove, Move, Probe};
use anygame_referee::Match;
use anygame_rules::{Rules, Statement, Term, infix, names, parse_term};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::bindings::{call, overlaps, variable};
use crate::check::variables::{bound_by_body, names_in};
use crate::outline::{Clause, Outline};

const MATCHES_KEPT: usize = 400;
const MARK: &str = "anygame_used";

#[derive(Default)]
pub struct Samples {
    /// Every move that was ever legal.
    pub legal: FxHashSet<Move>,
    matches: Vec<Vec<JointMove>>,
    first_of_series: usize,
}

impl Samples {
    pub fn keep(&mut self, steps: impl Iterator<Item = JointMove>) {
        if self.matches.len() < self.first_of_series + MATCHES_KEPT {
            self.matches.push(steps.collect());
        }
    }

    /// Begins another series, which gets as many matches kept.
    pub fn make_room(&mut self) {
        self.first_of_series = self.matches.len();
    }

    /// From both ends in turn, so that a short time sees both series.
    fn mixed(&self) -> impl Iterator<Item = &Vec<JointMove>> {
        self.matches.iter().zip(self.matches.iter().rev()).flat_map(|(a, b)| [a, b]).take(self.matches.len())
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct UnusedRule {
    pub line: usize,
    pub head: String,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Coverage {
    /// Declared in `action` or `input`, and never legal in any match.
    pub unused_moves: Vec<String>,
    /// Their conditions never held in the matches that were replayed for this.
    pub unused_rules: Vec<UnusedRule>,
    pub matches_replayed: usize,
}

/// The heads of the statements that never applied in so many matches.
struct Unused<'a> {
    heads: Vec<&'a Term>,
    matches: usize,
}

pub fn measure(game: &Game, samples: &Samples, deadline: Instant) -> Coverage {
    let outline = Outline::new(game.rules());
    let now = Instant::now();
    let unused_moves = unused_moves(&outline, game, samples, deadline).unwrap_or_default();
    let halfway = if outline.is_kif { deadline } else { now + deadline.saturating_duration_since(now) / 2 };
    let parts = [
        unused_views(&outline, game, samples, halfway),
        unused_operations(&outline, game, samples, deadline),
    ];
    // Both replay the matches in one order, so the shorter replay is what holds for all.
    let matches_replayed = parts.iter().flatten().map(|part| part.matches).min().unwrap_or(0);
    let mut unused: Vec<_> = parts.into_iter().flatten().flat_map(|part| part.heads).collect();
    unused.sort_by_key(|head| head.span.start);
    let unused_rules = unused
        .into_iter()
        .take(200)
        .map(|head| UnusedRule { line: outline.line_of(head), head: outline.show(head) })
        .collect();
    Coverage { unused_moves, unused_rules, matches_replayed }
}

fn unused_moves(
    outline: &Outline<'_>,
    game: &Game,
    samples: &Samples,
    deadline: Instant,
) -> Option<Vec<String>> {
    let query = if outline.is_kif {
        call("input", ["R", "M"].map(variable))
    } else {
        call("action", [variable("M")])
    };
    let mut declared = Probe::new(game, &[(variable("M"), vec![query])], deadline).ok()?.answers(0).ok()?;
    // Gamemaster's authors declare the operations that moves call, too.
    declared.retain(|action| outline.moves().any(|head| overlaps(head, action)));
    let mut machine = game.machine();
    let legal: FxHashSet<_> = samples.legal.iter().map(|&action| machine.move_text(action)).collect();
    Some(
        declared
            .iter()
            .map(|action| infix(action, game.rules().dialect()))
            .filter(|text| !legal.contains(text))
            .collect(),
    )
}

/// The rules whose bodies never held.
fn unused_views<'a>(
    outline: &Outline<'a>,
    game: &Game,
    samples: &Samples,
    deadline: Instant,
) -> Option<Unused<'a>> {
    // A rule that leans on its caller's bindings cannot be asked on its own.
    let stands_alone = |clause: &&Clause<'_>| {
        let bound = bound_by_body(clause.body());
        let mut is_safe = true;
        let mut so_far = Default::default();
        for condition in clause.body().iter().filter(|_| !outline.is_kif) {
            crate::check::variables::walk(condition, &mut so_far, &mut |atom, known| {
                is_safe &= !(outline.is_builtin(atom)
                    && names_in(atom).any(|name| {
                        !known.contains(name) && names_in(clause.head).any(|other| other == name)
                    }));
            });
        }
        is_safe && names_in(clause.head).all(|name| bound.contains(name))
    };
    let is_played = |clause: &&Clause<'_>| {
        !clause.body().is_empty() && !["base", "action", "input", "init"].contains(&&*clause.head.name)
    };
    let rules: Vec<_> = outline.clauses.iter().filter(is_played).filter(stands_alone).collect();
    let questions: Vec<_> = rules.iter().map(|rule| (call("yes", []), rule.body().to_vec())).collect();
    let mut probe = Probe::new(game, &questions, deadline + std::time::Duration::from_secs(1)).ok()?;
    let mut machine = game.machine();
    let mut pending: Vec<_> = (0..rules.len()).collect();
    let mut matches = 0;
    'replay: for steps in samples.mixed() {
        let mut state = game.initial_state();
        for moves in steps.iter().map(Some).chain([None]) {
            if Instant::now() >= deadline {
                break 'replay;
            }
            probe.visit(&state, moves.map_or(&[], |moves| moves));
            pending.retain(|&rule| probe.holds(rule) == Ok(false));
            state = moves.map_or(Ok(state.clone()), |moves| machine.advance(&state, moves)).ok()?;
        }
        matches += 1;
    }
    (matches > 0)
        .then(|| Unused { heads: pending.into_iter().map(|rule| rules[rule].head).collect(), matches })
}

/// Replays the matches in a copy of the game in which each operation leaves a mark when it acts.
fn unused_operations<'a>(
    outline: &Outline<'a>,
    game: &Game,
    samples: &Samples,
    deadline: Instant,
) -> Option<Unused<'a>> {
    let operations: Vec<_> = outline.clauses.iter().filter(|clause| clause.is_operation()).collect();
    let mut source = game.rules().source().to_owned();
    for (number, clause) in operations.iter().enumerate() {
        let Statement::Operation { head, effect } = clause.statement else { continue };
        let condition = effect
            .args_of(names::TRANSITION)
            .map_or("true".to_owned(), |parts| infix(&parts[0], game.rules().dialect()));
        write!(source, "\n. {} :: {condition} ==> {MARK}({number})", infix(head, game.rules().dialect()))
            .ok()?;
    }
    let marked = Game::interpreted(&Rules::parse(&source).ok().filter(|_| !operations.is_empty())?).ok()?;
    let mut original = game.machine();
    let mut used = FxHashSet::default();
    let mut matches = 0;
    'replay: for steps in samples.mixed() {
        let mut replay = Match::new(&marked).ok()?;
        for moves in steps {
            if Instant::now() >= deadline {
                break 'replay;
            }
            let view = replay.referee_view();
            let action = view.read_move(*view.waiting().first()?, &original.move_text(moves[0])).ok()?;
            replay.play_step(&[action]).ok()?;
        }
        let view = replay.referee_view();
        let marks = view.facts(view.state()).into_iter().filter(|fact| fact.starts_with(MARK));
        used.extend(marks.filter_map(|mark| {
            parse_term(&mark, game.rules().dialect()).ok()?.args.pop()?.name.parse::<usize>().ok()
        }));
        matches += 1;
    }
    let unused = operations.iter().enumerate().filter(|(number, _)| !used.contains(number));
    (!used.is_empty()).then(|| Unused { heads: unused.map(|(_, clause)| clause.head).collect(), matches })
}
