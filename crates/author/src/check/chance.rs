//! Faults in how a rulesheet rolls its dice.

use anygame_engine::{Game, MAX_WEIGHT};

use anygame_rules::{Severity, parse_term};

use super::play::Trial;
use super::{Basis, Notes};
use crate::bindings::overlaps;
use crate::outline::Outline;

pub const USE_THE_ROLE: &str =
    "add `role(random)`, give it control, and make each outcome one of its legal moves";

/// Odds that are worked out are checked in play.
pub fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let is_read = outline.is_read("odds");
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

/// Odds for a move that was only ever a player's.
pub fn check_play(trial: &mut Trial<'_, '_, '_>) {
    let (Some(chance), dialect) = (trial.game.chance(), trial.outline.rules.dialect()) else { return };
    let mut moves = Vec::new();
    for &(role, action) in trial.seen.first_legal.keys().filter(|_| trial.game.has_odds()) {
        moves
            .extend(parse_term(&trial.seen.machine.move_text(action), dialect).ok().map(|term| (role, term)));
    }
    for action in trial.outline.clauses_of(("odds", 2)).map(|clause| &clause.head.args[0]) {
        let mut owners =
            moves.iter().filter(|(_, legal)| overlaps(action, legal)).map(|&(role, _)| role).peekable();
        if owners.peek().is_some() && owners.all(|role| role != chance) {
            let words = || {
                let message =
                    format!("`{}` is a player's move, so its odds do nothing", trial.outline.show(action));
                (
                    message,
                    "let the move pass control to `random`, and give the odds to that role's moves".into(),
                )
            };
            let finding = trial.notes.add(Severity::Warning, "unused-odds", action.span, words);
            finding
                .filter(|_| !trial.seen.is_complete)
                .into_iter()
                .for_each(|finding| finding.basis = Basis::Sampled);
        }
    }
}

pub fn builtin_random(game: &Game, notes: &mut Notes<'_>) {
    let Some(span) = game.random_call() else { return };
    notes.warn("builtin-random", span, || {
        let harm = if game.is_hidden() { ", so the computer cannot tell what it may be facing" } else { "" };
        (
            format!("this calls the built-in `random`, whose outcomes no player can weigh and no check can list{harm}"),
            USE_THE_ROLE.into(),
        )
    });
}
