//! Selective alpha-beta in place of the tree search, under the same evaluator.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::{Role, State, reward};

use super::decision::Decision;
use super::encoded::EncodedEvaluator;
use super::evaluator::GuidedError;
use super::search::{Advice, GuidedSearch};
use crate::choice::{chosen_move, has_joint_choice};
use crate::limits::Limits;
use crate::negamax::deepening::Negamax;
use crate::negamax::table::SharedTable;
use crate::search::{Search, unless_interrupted};

const TABLE_BYTES: usize = 1 << 20;
const NO_HURRY: Duration = Duration::from_secs(10_000_000);

impl GuidedSearch<'_> {
    /// As `advise`, but one state after another, and each with an equal share of the time.
    pub fn advise_by_alpha_beta(
        &mut self,
        states: Vec<State>,
        role: Option<Role>,
    ) -> Result<Vec<Advice>, GuidedError> {
        let stop_at = self.settings.stop_at.unwrap_or_else(|| Instant::now() + NO_HURRY);
        let limits = Limits { stop_at, playouts: self.settings.simulations.max(1), control: None };
        let left = (1..=states.len()).rev();
        let advise = |(state, left)| self.advise_one(&state, role, limits.with_time_share(1.0 / left as f64));
        states.into_iter().zip(left).map(advise).collect()
    }

    fn advise_one(
        &mut self,
        state: &State,
        role: Option<Role>,
        limits: Limits<'_>,
    ) -> Result<Advice, GuidedError> {
        let root = Decision::at(&mut self.machine, self.encoding, state.clone(), 0)?;
        let role = self.chooser(&root, role)?;
        let Self { machine, encoding, evaluator, random, .. } = self;
        let turn = machine.turn(state)?;
        let game = encoding.game();
        if game.roles().len() != 2 || game.chance().is_some() || has_joint_choice(game, &turn) {
            return Err(GuidedError::NoDuel);
        }
        let evaluator = EncodedEvaluator::new(*evaluator, encoding, machine.interrupted());
        let mut search = Negamax::new(evaluator, Arc::new(SharedTable::new(TABLE_BYTES)));
        // If the time was up before the first move was searched, it takes one ply all the same.
        for limits in [limits, Limits { stop_at: Instant::now() + NO_HURRY, playouts: 1, ..limits }] {
            if search.root_goals().is_none() {
                unless_interrupted(search.search(machine, state, limits, random))?;
                search.evaluator.failure.take().map_or(Ok(()), |error| Err(GuidedError::Evaluator(error)))?;
            }
        }
        self.has_overflowed |= search.evaluator.has_overflowed;
        let goals = search.root_goals().unwrap_or_default();
        let action = chosen_move(&search, role, turn.moves_of(role), random);
        let mut policy = vec![0.0; encoding.actions().len()];
        encoding.actions_of(action).into_iter().flatten().take(1).for_each(|first| policy[first] = 1.0);
        Ok(Advice { role, action, policy, values: goals.into_iter().map(reward).collect() })
    }
}
