//! Faults in what a rulesheet lets its roles know.

use std::time::Instant;

use anygame_engine::random::Random;
use anygame_engine::{JointMove, Move, Observation, Role, is_hidden};
use anygame_players::{Belief, Limits};
use anygame_referee::notation::write_line;
use anygame_referee::{Match, MatchError, Viewer};
use anygame_rules::{Severity, Term};
use rand_core::SeedableRng;

use super::Notes;
use super::play::Trial;
use crate::bindings::overlaps;
use crate::outline::Outline;

const MATCHES: u64 = 100;
const MAX_STEPS: usize = 200;

pub fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    for &name in if outline.is_kif { &["sees"][..] } else { &["sees", "hears"] } {
        if is_hidden(outline.rules) {
            outline.clauses_of((name, 2)).for_each(|clause| check_addressee(outline, clause.head, notes));
        } else if let Some(clause) = outline.clauses_of((name, 2)).next().filter(|_| !outline.is_read(name)) {
            notes.warn("not-hidden", clause.head.span, || {
                (
                    format!("`{name}` hides nothing here: every player sees the whole state"),
                    "add the fact `information(hidden)`".into(),
                )
            });
        }
    }
}

/// A slip in the head of `sees` or `hears` keeps a secret that was meant to be told.
fn check_addressee(outline: &Outline<'_>, head: &Term, notes: &mut Notes<'_>) {
    let [role, what] = &head.args[..] else { return };
    if !outline.arguments_of("role", 1).any(|other| overlaps(other, role)) {
        notes.warn("undefined", role.span, || {
            (
                format!("`{}` is no role, so this tells nobody anything", outline.show(role)),
                "name a role, or use a variable".into(),
            )
        });
    } else if head.name == "hears"
        && !outline.allows_any_move
        && !outline.moves().any(|action| overlaps(action, what))
    {
        notes.warn("undefined", what.span, || {
            (
                format!("`{}` is never a legal move, so nobody hears it", outline.show(what)),
                "spell it as its rule for `legal` does".into(),
            )
        });
    }
}

/// Plays random matches of a game with hidden information. That runs its rules for percepts, and in KIF shows whether
/// a role can work out its legal moves.
pub fn check_play(trial: &mut Trial<'_, '_, '_>) {
    let now = Instant::now();
    let deadline = now + trial.deadline.saturating_duration_since(now) / 2;
    for seed in (0..MATCHES).take_while(|_| trial.game.is_hidden() && Instant::now() < deadline) {
        let mut steps = Vec::new();
        let outcome = play(trial, seed, deadline, &mut steps);
        let line = write_line(&mut trial.seen.machine, &trial.game.initial_state(), &steps).ok();
        match outcome {
            Ok(None) => {}
            Ok(Some((role, action))) => return report(trial, role, action, line),
            Err(MatchError::Rules(error)) if error.code != "interrupted" => {
                return trial.notes.adopt(error, line);
            }
            Err(_) => return,
        }
    }
}

/// Stops where a role cannot know whether some move is legal.
fn play(
    trial: &mut Trial<'_, '_, '_>,
    seed: u64,
    deadline: Instant,
    steps: &mut Vec<JointMove>,
) -> Result<Option<(Role, Move)>, MatchError> {
    let mut random = Random::seed_from_u64(seed);
    let mut game_match = Match::new(trial.game)?;
    // Epilog tells a role its legal moves.
    let roles = trial.game.player_roles().into_iter().filter(|_| trial.outline.is_kif);
    let mut beliefs: Vec<_> = roles.map(|role| (role, Belief::new(trial.game, role, seed))).collect();
    while !game_match.referee_view().is_over() && steps.len() < MAX_STEPS && Instant::now() < deadline {
        let view = game_match.referee_view();
        for (role, belief) in &mut beliefs {
            for observation in view.as_seen_by(Viewer::Seat(*role)).observations_from(view.step()) {
                belief.perceive(&Observation { legal: None, ..observation });
            }
            belief.catch_up(Limits::until(deadline, None), trial.deadline)?;
            let legal = view.legal_moves(*role);
            for state in belief.states().filter(|_| !belief.is_lost()) {
                let other = trial.seen.machine.legal_moves(state, *role)?;
                if legal != other {
                    let is_doubtful = |action: &&Move| !(legal.contains(action) && other.contains(action));
                    return Ok(legal.iter().chain(&other).find(is_doubtful).map(|&action| (*role, action)));
                }
            }
        }
        steps.push(view.random_joint(&mut random)?);
        game_match.play_step(&steps[steps.len() - 1])?;
    }
    Ok(None)
}

fn report(trial: &mut Trial<'_, '_, '_>, role: Role, action: Move, line: Option<Vec<String>>) {
    let (name, text) = (trial.game.role_name(role), trial.seen.machine.move_text(action));
    let head = trial.outline.moves().find(|head| text.split('(').next() == Some(&head.name));
    let span = head.map_or(trial.place_of("legal"), |head| head.span);
    let words = || {
        (
            format!(
                "`{name}` cannot know whether `{text}` is legal, so the moves that a person is offered leak a secret"
            ),
            "let the role see what the move depends on, or make the move always legal and let it fail".into(),
        )
    };
    trial
        .notes
        .add(Severity::Warning, "unknowable-move", span, words)
        .into_iter()
        .for_each(|finding| finding.moves = line.clone());
}
