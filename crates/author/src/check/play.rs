//! Faults that only show in play.

use std::time::{Duration, Instant};

use anygame_engine::{Ending, Game, MAX_STEPS, Probe};
use anygame_rules::{Severity, Span, Term, parse_term};

use super::exploration::{Exploration, Place};
use super::{Basis, Extent, Notes, chance, declarations, knowledge};
use crate::bindings::{call, overlaps, variable};
use crate::outline::Outline;

const MAX_ENDINGS: usize = 20_000;

/// What the checks of play share.
pub struct Trial<'a, 'b, 'c> {
    pub outline: &'b Outline<'a>,
    pub game: &'b Game,
    pub seen: Exploration,
    pub notes: &'b mut Notes<'c>,
    /// For the questions that follow the exploration.
    pub deadline: Instant,
}

pub fn check(outline: &Outline<'_>, game: &Game, deadline: Instant, notes: &mut Notes<'_>) -> Extent {
    let reserve = deadline.saturating_duration_since(Instant::now()) / 3;
    let mut seen = Exploration::new(game, deadline - reserve);
    // Each call of the built-in `random` had one outcome of many.
    seen.is_complete &= game.random_call().is_none();
    let mut trial = Trial {
        outline,
        game,
        seen,
        notes,
        deadline: Instant::now() + reserve.max(Duration::from_millis(200)),
    };
    if let Some((error, step)) = trial.seen.failure.take() {
        let line = step.and_then(|(place, moves)| trial.seen.line(&trial.seen.way_to(place), Some(moves)));
        trial.notes.adopt(error, line);
    } else {
        trial.dead_ends();
        trial.endless_play();
        trial.idle_roles();
        declarations::check(&mut trial);
        chance::check_play(&mut trial);
        knowledge::check_play(&mut trial);
        trial.goals();
    }
    Extent { positions: trial.seen.positions.len(), complete: trial.seen.is_complete }
}

impl Trial<'_, '_, '_> {
    /// The first statement about a relation, or else the start of the text.
    pub fn place_of(&self, name: &str) -> Span {
        self.outline
            .clauses
            .iter()
            .find(|clause| clause.head.name == name)
            .map_or(Span::default(), |clause| clause.head.span)
    }

    pub fn witness(
        &mut self,
        severity: Severity,
        code: &'static str,
        span: Span,
        way: &[Place],
        words: (String, String),
    ) {
        if let Some(finding) = self.notes.add(severity, code, span, || words) {
            finding.moves = self.seen.line(way, None);
        }
    }

    fn role_term(&self, name: &str) -> Term {
        parse_term(name, self.outline.rules.dialect()).unwrap_or_else(|_| call(name, []))
    }

    fn dead_ends(&mut self) {
        let Some(&place) =
            self.seen.order.iter().find(|&&place| self.seen.positions[place].ending == Some(Ending::Stuck))
        else {
            return;
        };
        let who = if self.outline.is_kif { "a role has no legal move" } else { "nobody can move" };
        let words = (
            format!("the game can get stuck: it is not over, yet {who}"),
            "make this position terminal, or add a move that passes".into(),
        );
        self.witness(Severity::Error, "dead-end", self.place_of("terminal"), &self.seen.way_to(place), words);
    }

    fn endless_play(&mut self) {
        let span = self.place_of("terminal");
        let help = "count the steps, and end the game at a limit".to_owned();
        if let Some((way, length)) = self.seen.repetition() {
            let message =
                format!("play can go on for ever: the last {length} step(s) of this line repeat a position");
            self.witness(Severity::Warning, "endless-play", span, &way, (message, help));
        } else if self.seen.ran_on {
            let words = || (format!("a random match was still not over after {MAX_STEPS} steps"), help);
            self.notes
                .add(Severity::Error, "endless-play", span, words)
                .into_iter()
                .for_each(|finding| finding.basis = Basis::Sampled);
        }
    }

    fn idle_roles(&mut self) {
        let has_ended = self.seen.positions.iter().any(|position| position.ending.is_some());
        let needed = if self.outline.is_kif { 2 } else { 1 };
        if self.seen.widest.iter().all(|&moves| moves < needed)
            || !(has_ended || self.seen.positions.len() > 1000)
        {
            return;
        }
        for role in self.game.roles().filter(|role| self.seen.widest[role.index()] < needed) {
            let name = self.game.role_name(role);
            let term = self.role_term(&self.game.role_name(role));
            let span = self
                .outline
                .arguments_of("role", 1)
                .find(|other| overlaps(other, &term))
                .map_or(Span::default(), |role| role.span);
            let words = || match self.outline.is_kif {
                true => (
                    format!("`{name}` never has a choice of moves"),
                    "look at its rules for `legal`, and at how the turn passes".into(),
                ),
                false => (
                    format!("`{name}` never has control"),
                    "have the moves delete the old `control` and add the new".into(),
                ),
            };
            if let Some(finding) =
                self.notes.add(Severity::Warning, "idle-role", span, words).filter(|_| !self.seen.is_complete)
            {
                finding.basis = Basis::Sampled;
            }
        }
    }

    fn goals(&mut self) {
        let roles: Vec<_> =
            self.game.roles().map(|role| self.role_term(&self.game.role_name(role))).collect();
        let questions: Vec<_> = roles
            .iter()
            .map(|role| (variable("N"), vec![call("goal", [role.clone(), variable("N")])]))
            .collect();
        let Ok(mut probe) = Probe::new(self.game, &questions, self.deadline) else {
            self.seen.is_complete = false;
            return;
        };
        let endings = self
            .seen
            .order
            .iter()
            .copied()
            .filter(|&place| self.seen.positions[place].ending == Some(Ending::Terminal));
        let mut reported = Vec::new();
        for (count, place) in endings.collect::<Vec<_>>().into_iter().enumerate() {
            // An ending whose goals go unread makes the whole check a sample.
            if count == MAX_ENDINGS || Instant::now() > self.deadline {
                self.seen.is_complete = false;
                return;
            }
            probe.visit(&self.seen.positions[place].state, &[]);
            for (number, role) in roles.iter().enumerate().filter(|&(number, _)| {
                self.game.roles().nth(number).is_some_and(|role| !self.game.is_chance(role))
            }) {
                let Ok(values) = probe.answers(number) else {
                    self.seen.is_complete = false;
                    continue;
                };
                if let Some((code, words)) =
                    self.goal_fault(role, &values).filter(|(code, _)| !reported.contains(code))
                {
                    reported.push(code);
                    let asked = call("goal", [role.clone(), values.last().cloned().unwrap_or(variable("N"))]);
                    let rule =
                        self.outline.clauses_of(("goal", 2)).find(|clause| overlaps(clause.head, &asked));
                    let severity = if self.outline.is_kif { Severity::Error } else { Severity::Warning };
                    self.witness(
                        severity,
                        code,
                        rule.map_or(self.place_of("goal"), |rule| rule.head.span),
                        &self.seen.way_to(place),
                        words,
                    );
                }
            }
        }
    }

    fn goal_fault(&self, role: &Term, values: &[Term]) -> Option<(&'static str, (String, String))> {
        let role = || self.outline.show(role);
        let show = |value| self.outline.show(value);
        let winner = if self.outline.is_kif { "the lowest" } else { "the first" };
        Some(match values {
            [] => (
                "missing-goal",
                (
                    format!("the game can end with no goal for `{}`, who then scores 0", role()),
                    "add a rule for `goal` that covers this ending".into(),
                ),
            ),
            [first, second, ..] => (
                "double-goal",
                (
                    format!(
                        "`{}` can score both {} and {}, and {winner} counts",
                        role(),
                        show(first),
                        show(second)
                    ),
                    "make the rules for `goal` exclude each other".into(),
                ),
            ),
            [only] if !only.name.parse().is_ok_and(|goal: f64| (0.0..=100.0).contains(&goal)) => (
                "bad-goal",
                (
                    format!("`{}` can end with the goal `{}`", role(), show(only)),
                    "a goal is a number from 0 to 100".into(),
                ),
            ),
            _ => return None,
        })
    }
}
