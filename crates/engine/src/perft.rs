//! Perft: counts the sequences of moves, which fingerprints a game's rules.

use anygame_rules::Diagnostic;

use crate::{Game, Machine, State, Turn};

const BATCH: usize = 64;

/// For each length from 1 to `depth`, the number of sequences of joint moves.
pub fn perft(game: &Game, depth: usize) -> Result<Vec<u128>, Diagnostic> {
    perft_while(game, &game.initial_state(), depth, &|| true).map(Option::unwrap_or_default)
}

/// Gives `None` as soon as `goes_on` says no.
pub fn perft_while(
    game: &Game,
    start: &State,
    depth: usize,
    goes_on: &dyn Fn() -> bool,
) -> Result<Option<Vec<u128>>, Diagnostic> {
    let mut counts = vec![0; depth];
    Ok(count(&mut game.machine(), std::slice::from_ref(start), &mut counts, goes_on)?.then_some(counts))
}

/// Gives whether it finished.
fn count(
    machine: &mut Machine,
    states: &[State],
    counts: &mut [u128],
    goes_on: &dyn Fn() -> bool,
) -> Result<bool, Diagnostic> {
    let Some((here, deeper)) = counts.split_first_mut() else { return Ok(true) };
    let mut turns = vec![Turn::default(); states.len()];
    machine.inspect_all(&states.iter().collect::<Vec<_>>(), &mut turns, false)?;
    *here += turns.iter().map(|turn| turn.joint_count() as u128).sum::<u128>();
    let mut steps = states
        .iter()
        .zip(&turns)
        .flat_map(|(state, turn)| (0..turn.joint_count()).map(move |at| (state, turn.joint(at))));
    while !deeper.is_empty() {
        let batch: Vec<_> = steps.by_ref().take(BATCH).collect();
        if batch.is_empty() {
            break;
        }
        let mut next = vec![State::default(); batch.len()];
        machine.advance_all(
            &batch.iter().map(|(state, moves)| (*state, &moves[..])).collect::<Vec<_>>(),
            &mut next,
        )?;
        if !goes_on() || !crate::deep(|| count(machine, &next, deeper, goes_on))? {
            return Ok(false);
        }
    }
    Ok(true)
}
