//! Lets an evaluator of rows serve the searches that a network serves.

use anygame_engine::{Encoding, Role, State, Turn};
use anygame_rules::Diagnostic;

use super::decision::extended;
use super::evaluator::{Estimates, RowEvaluator, Rows};
use crate::evaluator::{Evaluator, GoalRange, LOGIT_ONE, Position, mover};
use crate::math::ln;
use crate::player::PlayerError;
use crate::search::SearchResult;

/// A reward is a goal over 100.
const GOALS: GoalRange = GoalRange { low: 0.0, high: 100.0, slope: 1.0 };
/// Keeps logits finite.
const LEAST_SHARE: f32 = 1e-6;

#[derive(Default)]
struct Batch {
    /// By position, the row for its first seat. An ending has none.
    first_rows: Vec<usize>,
    estimates: Estimates,
}

pub struct EncodedEvaluator<'a> {
    rows: &'a mut dyn RowEvaluator,
    encoding: &'a Encoding,
    /// By depth.
    batches: Vec<Batch>,
    /// What breaks the search off if `rows` fails, and then why it did.
    interruption: Diagnostic,
    pub failure: Option<PlayerError>,
    /// Whether it has met a fact or move that has no number.
    pub has_overflowed: bool,
}

/// The mover is always asked, and others if they have a choice.
fn asked_roles(turn: &Turn) -> impl Iterator<Item = Role> {
    let mover = turn.ending.is_none().then(|| mover(turn));
    mover.into_iter().chain(turn.choosers().map(|(role, _)| role).filter(move |&role| Some(role) != mover))
}

fn logit(odds: f32) -> i32 {
    (ln(odds.into()) * f64::from(LOGIT_ONE)) as i32
}

impl<'a> EncodedEvaluator<'a> {
    pub fn new(rows: &'a mut dyn RowEvaluator, encoding: &'a Encoding, interruption: Diagnostic) -> Self {
        Self { rows, encoding, batches: Vec::new(), interruption, failure: None, has_overflowed: false }
    }

    fn rewards(&self, position: Position<'_>) -> &[f32] {
        let Batch { first_rows, estimates } = &self.batches[position.depth];
        let roles = self.encoding.game().roles().len();
        &estimates.values[first_rows[position.place] * roles..][..roles]
    }
}

impl Evaluator for EncodedEvaluator<'_> {
    fn goal_range(&self) -> GoalRange {
        GOALS
    }

    fn prefers_batches(&self) -> bool {
        true
    }

    fn announce(&mut self, depth: usize, states: &[State], turns: &[Turn]) -> SearchResult {
        let encoding = self.encoding;
        let mut rows = Rows::default();
        let mut first_rows = Vec::new();
        for (state, turn) in states.iter().zip(turns) {
            first_rows.push(rows.roles.len());
            for role in asked_roles(turn) {
                let observation = extended(&mut rows.observations, encoding.columns().len());
                let has_all = encoding.write_state(encoding.game(), state, observation);
                self.has_overflowed |= !has_all || !encoding.has_numbers_for(turn.moves_of(role));
                let legal = extended(&mut rows.legal, encoding.actions().len());
                encoding
                    .offer(turn.moves_of(role), None)
                    .into_iter()
                    .for_each(|(action, _)| legal[action] = 1);
                rows.roles.push(role.index() as i64);
            }
        }
        let estimates = self.rows.evaluate(rows).map_err(|error| {
            self.failure = Some(error);
            self.interruption.clone()
        })?;
        self.batches.resize_with(self.batches.len().max(depth + 1), Batch::default);
        self.batches[depth] = Batch { first_rows, estimates };
        Ok(())
    }

    fn judge(&mut self, position: Position<'_>) -> i32 {
        let share = self.rewards(position)[position.mover.index()].clamp(LEAST_SHARE, 1.0 - LEAST_SHARE);
        logit(share / (1.0 - share))
    }

    fn goals(&self, position: Position<'_>, goals: &mut [f32]) {
        goals.iter_mut().zip(self.rewards(position)).for_each(|(goal, reward)| *goal = GOALS.high * reward);
    }

    /// A move that is chosen in parts has the prior of its first.
    fn policy(&self, position: Position<'_>, role: Role, logits: &mut Vec<i32>) {
        let Batch { first_rows, estimates } = &self.batches[position.depth];
        let row = asked_roles(position.turn)
            .position(|asked| asked == role)
            .map(|at| first_rows[position.place] + at);
        let prior = |&action| {
            let first = self.encoding.actions_of(action)?.next()?;
            Some(estimates.priors[row? * self.encoding.actions().len() + first])
        };
        logits.clear();
        logits.extend(
            position
                .turn
                .moves_of(role)
                .iter()
                .map(|action| logit(prior(action).unwrap_or(0.0).max(LEAST_SHARE))),
        );
    }
}
