//! Why a move is legal, or why it is not.

use std::time::Instant;

use anygame_engine::{Game, Probe, Role, State};
use anygame_rules::{Diagnostic, Term, names, parse_term};
use schemars::JsonSchema;
use serde::Serialize;

use crate::bindings::{Bindings, call, fill, matches, overlaps, variable};
use crate::check::variables::bound_by_body;
use crate::outline::{Clause, Outline, signature};

const MAX_DEPTH: usize = 4;
const MAX_RULES_TRIED: usize = 150;
/// Of the rules that could have given a fact, and did not.
const MAX_RULES_SHOWN: usize = 8;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reason {
    pub text: String,
    pub holds: bool,
    /// Of the rule that this is about.
    pub line: Option<usize>,
    pub because: Vec<Reason>,
}

impl Reason {
    fn plain(text: String, holds: bool) -> Self {
        Self { text, holds, line: None, because: Vec::new() }
    }
}

struct Explainer<'a> {
    outline: Outline<'a>,
    game: &'a Game,
    state: &'a State,
    deadline: Instant,
    rules_tried: usize,
}

/// `role` matters only in KIF.
pub fn why(
    game: &Game,
    state: &State,
    role: Role,
    action: &Term,
    deadline: Instant,
) -> Result<Reason, Diagnostic> {
    let mut explainer =
        Explainer { outline: Outline::new(game.rules()), game, state, deadline, rules_tried: 0 };
    let role =
        Some(parse_term(&game.role_name(role), game.rules().dialect())?).filter(|_| explainer.outline.is_kif);
    let query = call("legal", role.into_iter().chain([action.clone()]));
    let holds = !explainer.solutions(&query, std::slice::from_ref(&query))?.is_empty();
    let mut reason = explainer.condition(&query, holds, 0)?;
    if game.machine().is_over(state)? {
        reason.because.insert(0, Reason::plain("the game is over, so no move can be made".to_owned(), false));
    }
    Ok(reason)
}

impl Explainer<'_> {
    fn solutions(&self, template: &Term, conditions: &[Term]) -> Result<Vec<Term>, Diagnostic> {
        let mut probe = Probe::new(self.game, &[(template.clone(), conditions.to_vec())], self.deadline)?;
        probe.visit(self.state, &[]);
        probe.answers(0)
    }

    /// Explains a condition that is known to hold or not.
    fn condition(&mut self, condition: &Term, holds: bool, depth: usize) -> Result<Reason, Diagnostic> {
        let mut reason = Reason::plain(
            format!("{} {}", self.outline.show(condition), if holds { "holds" } else { "does not hold" }),
            holds,
        );
        if let (Some([inner]), false) = (condition.args_of(names::NOT), holds) {
            let instance = self
                .solutions(inner, std::slice::from_ref(inner))
                .ok()
                .and_then(|found| found.into_iter().next());
            reason.because.push(self.condition(instance.as_ref().unwrap_or(inner), true, depth + 1)?);
            return Ok(reason);
        }
        let places = self
            .outline
            .clauses_of(signature(condition))
            .filter(|clause| !clause.is_fact() && overlaps(clause.head, condition));
        let rules: Vec<_> = places
            .map(|clause| (self.outline.line_of(clause.head), self.instance(clause, condition)))
            .take(MAX_RULES_TRIED)
            .collect();
        if rules.is_empty() && depth == 0 && !holds {
            reason
                .because
                .push(Reason::plain("no rule for legal has a head that fits this move".to_owned(), false));
        }
        for (line, body) in
            rules.into_iter().filter_map(|(line, body)| Some((line, body?))).filter(|_| depth < MAX_DEPTH)
        {
            self.rules_tried += 1;
            if self.rules_tried > MAX_RULES_TRIED || reason.because.len() == MAX_RULES_SHOWN {
                break;
            }
            let (met, body) = self.furthest(body);
            if holds && met < body.len() {
                continue;
            }
            let mut because = Vec::new();
            for (place, condition) in body.iter().enumerate().take(met + 1) {
                // When a rule fails, only its failing condition is worth opening.
                because.push(self.condition(
                    condition,
                    place < met,
                    if holds || place == met { depth + 1 } else { MAX_DEPTH },
                )?);
            }
            let text = format!("the rule at line {line} {}", if holds { "applies" } else { "fails" });
            reason.because.push(Reason { text, holds, line: Some(line), because });
            if holds {
                break;
            }
        }
        Ok(reason)
    }

    /// A rule's conditions, with what `goal` fixes filled in. In KIF the tests go last.
    fn instance(&self, clause: &Clause<'_>, goal: &Term) -> Option<Vec<Term>> {
        let mut bindings = Bindings::new();
        let mut fixed = clause.head.args.iter().zip(&goal.args).filter(|(_, given)| given.is_ground());
        let mut body: Vec<_> = fixed
            .all(|(pattern, given)| matches(pattern, given, &mut bindings))
            .then(|| clause.body().iter().map(|condition| fill(condition, &bindings)).collect())?;
        body.sort_by_key(|condition| {
            self.outline.is_kif && [names::NOT, names::OR, "distinct"].contains(&&*condition.name)
        });
        Some(body)
    }

    /// How many of the conditions can hold together, and all of them with one such solution filled in.
    fn furthest(&self, body: Vec<Term>) -> (usize, Vec<Term>) {
        for met in (1..=body.len()).rev() {
            let template = call("all", bound_by_body(&body[..met]).into_iter().map(variable));
            if let Some(solution) = self.solutions(&template, &body[..met]).unwrap_or_default().first() {
                let mut bindings = Bindings::new();
                matches(&template, solution, &mut bindings);
                return (met, body.iter().map(|condition| fill(condition, &bindings)).collect());
            }
        }
        (0, body)
    }
}
