//! One match of a search against itself, turned into examples.

use anygame_engine::random::{Random, below, fraction};
use anygame_engine::{JointMove, Machine, Move, State, Turn};
use smallvec::SmallVec;

use super::example::{Example, SAMPLED_MOVES};
use crate::choice::{chosen_move, deciding_seats};
use crate::evaluator::mover;
use crate::limits::Limits;
use crate::network::evaluator::Network;
use crate::network::features::{Actions, Features};
use crate::search::{PLAYOUT_LIMIT, Search, SearchResult, unless_interrupted};

/// A match begins with up to this many random choices, and this share of its later ones are random too.
const MAX_OPENING: usize = 8;
const STRAYING: f64 = 0.06;
const LAMBDA: f32 = 0.7;

#[derive(Default)]
pub struct Played {
    pub examples: Vec<Example>,
    /// The positions that its searches made.
    pub node_count: usize,
    /// Its first state, and the moves from there.
    pub start: State,
    pub moves: Vec<JointMove>,
}

/// A step of the match, which may have had no search.
struct Step {
    /// It has the search's values, until the match is over.
    example: Example,
    /// Whether a move was random, so that what followed says nothing about this position.
    has_strayed: bool,
}

/// `limits` are for each move, but for their time.
pub fn play(
    machine: &mut Machine,
    network: &Network,
    search: &mut dyn Search,
    limits: Limits<'_>,
    random: &mut Random,
) -> SearchResult<Played> {
    let features = &*network.features;
    let shares = |goals: &[f64]| goals.iter().map(|&goal| network.goals.share(goal)).collect::<SmallVec<_>>();
    let mut steps = Vec::new();
    let mut node_count = 0;
    let start = machine.varied_initial_state();
    let mut line = Vec::new();
    let mut state = start.clone();
    let mut turn = machine.turn(&state)?;
    let mut random_steps = below(random, MAX_OPENING + 1);
    while turn.ending.is_none() && steps.len() < PLAYOUT_LIMIT {
        let mut moves = machine.random_joint(&state, &turn, random)?;
        let mut step = Step { example: unlabelled(features, &state, &turn), has_strayed: false };
        let choosers = deciding_seats(&features.game, &turn);
        if !choosers.is_empty() {
            unless_interrupted(search.search(machine, &state, limits, random))?;
            if limits.is_out_of_time() {
                return Err(machine.interrupted());
            }
            node_count += search.node_count();
            step.example.values = search.root_goals().map(|goals| shares(&goals)).unwrap_or_default();
            let taught = below(random, choosers.len());
            for (place, &seat) in choosers.iter().enumerate() {
                let (role, legal) = turn.seat(seat);
                let best = chosen_move(search, role, legal, random);
                if place == taught {
                    step.example.chooser = role.index() as u8;
                    step.example.moves = sampled_moves(features, legal, best, random);
                }
                let strays = random_steps > 0 || fraction(random) < STRAYING;
                let played = &mut moves[seat];
                *played = if strays { *played } else { best };
                step.has_strayed |= *played != best;
            }
            random_steps = random_steps.saturating_sub(1);
        }
        steps.push(step);
        state = machine.advance(&state, &moves)?;
        machine.inspect(&state, &mut turn)?;
        line.push(moves);
    }
    let examples = labelled(steps, shares(&machine.goals(&state)?));
    Ok(Played { examples, node_count, start, moves: line })
}

fn unlabelled(features: &Features, state: &State, turn: &Turn) -> Example {
    Example {
        facts: features.bits(state).into(),
        mover: mover(turn).index() as u8,
        gates: features
            .open_gates(turn, mover(turn))
            .iter()
            .map(|&action| features.actions_of(action))
            .collect(),
        chooser: 0,
        values: SmallVec::new(),
        moves: SmallVec::new(),
    }
}

/// The best move first, and then others by reservoir sampling.
fn sampled_moves(
    features: &Features,
    legal: &[Move],
    best: Move,
    random: &mut Random,
) -> SmallVec<[Actions; SAMPLED_MOVES]> {
    let mut sample = SmallVec::from_elem(features.actions_of(best), 1);
    for (seen, &action) in legal.iter().filter(|&&action| action != best).enumerate() {
        if sample.len() < SAMPLED_MOVES {
            sample.push(features.actions_of(action));
        } else if let Some(replaced) = sample.get_mut(1 + below(random, seen + 1)) {
            *replaced = features.actions_of(action);
        }
    }
    sample
}

/// TD(λ): a position's label is a blend of its own search's values and of the next position's label.
fn labelled(steps: Vec<Step>, mut later: SmallVec<[f32; 4]>) -> Vec<Example> {
    let label = |Step { mut example, has_strayed }| {
        let lambda = if has_strayed { 0.0 } else { LAMBDA };
        for (later, &own) in later.iter_mut().zip(&example.values) {
            *later = own + lambda * (*later - own);
        }
        example.values.clone_from(&later);
        example
    };
    steps.into_iter().rev().map(label).collect()
}
