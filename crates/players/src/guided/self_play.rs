//! Whole games in which a guided search plays every role, kept as examples to learn from.

use super::decision::{Decision, Rewards, extended};
use super::evaluator::{GuidedError, Rows};
use super::search::{GuidedSearch, write_policy};

/// A row for each choice that was made, in the order in which the searches ended.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    pub rows: Rows,
    /// By row and action, the share of the visits.
    pub policies: Vec<f32>,
    /// By row and role, the rewards at the end of its game.
    pub rewards: Vec<f32>,
    /// The action that was taken.
    pub actions: Vec<i64>,
    /// The number of its game.
    pub games: Vec<i64>,
}

impl GuidedSearch<'_> {
    /// After `temperature_steps` steps of a game, the most visited action is taken.
    pub fn self_play(&mut self, games: usize, temperature_steps: usize) -> Result<Examples, GuidedError> {
        let mut examples = Examples::default();
        let mut results = vec![Rewards::new(); games];
        let mut unstarted = 0..games;
        let mut under_way: Vec<(usize, Decision)> = Vec::new();
        while !(under_way.is_empty() && unstarted.is_empty()) {
            for game in unstarted.by_ref().take(self.settings.batch_size - under_way.len()) {
                let state = self.machine.varied_initial_state();
                under_way.push((game, Decision::at(&mut self.machine, self.encoding, state, 0)?));
            }
            let mut numbers = Vec::new();
            let mut roots = Vec::new();
            for (game, decision) in under_way.drain(..) {
                let decision = self.next_choice(decision)?;
                match decision.rewards {
                    Some(rewards) => results[game] = rewards,
                    None => {
                        numbers.push(game);
                        roots.push(decision);
                    }
                }
            }
            for (game, mut tree) in numbers.into_iter().zip(self.search(roots)?) {
                let is_early = tree.root().steps < temperature_steps;
                let places = self.pick(&mut tree, if is_early { self.settings.temperature } else { 0.0 });
                tree.root().describe(&self.machine, self.encoding, &mut examples.rows);
                for (choice, &place) in places.iter().enumerate() {
                    write_policy(
                        &mut tree,
                        choice,
                        extended(&mut examples.policies, self.encoding.actions().len()),
                    );
                    examples.actions.push(tree.root().choices[choice].offer[place].0 as i64);
                    examples.games.push(game as i64);
                }
                let roll = tree.root().roll(&places, &mut self.random);
                under_way.push((game, tree.root().after(&mut self.machine, self.encoding, &places, roll)?));
            }
        }
        examples.rewards = examples.games.iter().flat_map(|&game| results[game as usize].clone()).collect();
        Ok(examples)
    }

    /// Plays on until a player has a choice, or the game ends.
    fn next_choice(&mut self, mut decision: Decision) -> Result<Decision, GuidedError> {
        while decision.choices.is_empty() && decision.rewards.is_none() {
            let roll = decision.roll(&[], &mut self.random);
            decision = decision.after(&mut self.machine, self.encoding, &[], roll)?;
        }
        self.has_overflowed |= decision.has_overflow;
        Ok(decision)
    }
}
