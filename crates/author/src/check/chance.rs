//! Faults in how a rulesheet rolls its dice.

use anygame_engine::{Game, MAX_WEIGHT};

use super::Notes;
use crate::bindings::overlaps;
use crate::outline::Outline;

/// Odds that are worked out are checked in play.
pub fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let is_read =
        outline.clauses.iter().flat_map(|clause| &clause.literals).any(|literal| literal.atom.name == "odds");
    for clause in outline.clauses_of(("odds", 2)) {
        let [action, weight] = &clause.head.args[..] else { continue };
        let is_fit = |number: f64| number.fract() == 0.0 && (0.0..=f64::from(MAX_WEIGHT)).contains(&number);
        if !outline.has_chance() {
            if !is_read {
                notes.warn("unused-odds", clause.head.span, || {
                    let role = if outline.is_kif { "(role random)" } else { "role(random)" };
                    (
                        "these odds do nothing, since the game has no chance".into(),
                        format!("add `{role}`, and give it the move"),
                    )
                });
            }
        } else if !(weight.is_variable() || weight.args.is_empty() && weight.name.parse().is_ok_and(is_fit)) {
            notes.error("bad-odds", weight.span, || {
                (
                    format!("`{}` is no weight for a move", outline.show(weight)),
                    format!("write a whole number from 0 to {MAX_WEIGHT}; a move with 3 is three times as likely as one with 1"),
                )
            });
        } else if !outline.allows_any_move && !outline.moves().any(|head| overlaps(head, action)) {
            notes.warn("unused-odds", action.span, || {
                (
                    format!("`{}` has odds, but is never a legal move", outline.show(action)),
                    "spell it as its rule for `legal` does".into(),
                )
            });
        }
    }
}

pub fn builtin_random(game: &Game, notes: &mut Notes<'_>) {
    let Some(span) = game.random_call() else { return };
    notes.warn("builtin-random", span, || {
        (
            "this calls the built-in `random`, whose outcomes no player can weigh and no check can list"
                .into(),
            "add `role(random)`, give it control, and make each outcome one of its legal moves".into(),
        )
    });
}
