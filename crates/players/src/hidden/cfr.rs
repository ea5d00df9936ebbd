//! Counterfactual regret minimisation on the sequence form, with exact exploitability.
//!
//! Two kinds take turns, and the better result counts: discounted CFR (Brown and Sandholm, 2019) is the quickest on
//! poker, and predictive CFR+ (Farina, Kroer and Sandholm, 2021) on most other games.

use std::ops::Range;

use super::sequence_form::{SequenceForm, Treeplex};
use super::strategy::Choice;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Discounted,
    Predictive,
}

/// One player's numbers, all by sequence.
struct Learner {
    /// Of each information set: its parent, and its own sequences.
    sets: Vec<(usize, Range<usize>)>,
    regrets: Vec<f64>,
    /// The probability of the sequence's last move.
    policy: Vec<f64>,
    /// The probability of all its moves: the realisation plan.
    plan: Vec<f64>,
    /// The weighted mean of the plans so far.
    average: Vec<f64>,
    values: Vec<f64>,
}

pub struct Cfr<'a> {
    form: &'a SequenceForm,
    kind: Kind,
    learners: [Learner; 2],
    pub rounds: usize,
    /// The sum of the rounds' weights in the average.
    weight: f64,
}

/// Of the average strategies.
#[derive(Clone, Copy)]
pub struct Measure {
    /// The first player's expected goal.
    pub value: f64,
    /// The mean of what the two players would gain by a best response.
    pub exploitability: f64,
}

impl Learner {
    fn new(treeplex: &Treeplex) -> Self {
        let span = |first: u32, count: usize| first as usize..first as usize + count;
        let sets: Vec<_> =
            treeplex.sets.iter().map(|set| (set.parent as usize, span(set.first, set.moves.len()))).collect();
        let zeros = vec![0.0; treeplex.sequence_count];
        let mut policy = zeros.clone();
        sets.iter().for_each(|(_, own)| policy[own.clone()].fill(1.0 / own.len() as f64));
        let mut this = Self {
            sets,
            policy,
            regrets: zeros.clone(),
            plan: zeros.clone(),
            average: zeros.clone(),
            values: zeros,
        };
        this.follow_policy(1.0);
        this
    }

    /// Works out the plan, and gives it this share of the average.
    fn follow_policy(&mut self, share: f64) {
        self.plan[0] = 1.0;
        for (parent, own) in &self.sets {
            let reach = self.plan[*parent];
            self.plan[own.clone()]
                .iter_mut()
                .zip(&self.policy[own.clone()])
                .for_each(|(plan, share)| *plan = reach * share);
        }
        self.average.iter_mut().zip(&self.plan).for_each(|(mean, plan)| *mean += share * (plan - *mean));
    }

    /// Passes `values` up the tree, and updates the regrets and the policy on the way.
    fn learn(&mut self, kind: Kind, round: f64) {
        let power = round * round.sqrt();
        let kept = power / (power + 1.0);
        for (parent, own) in self.sets.iter().rev() {
            let (values, regrets, policy) =
                (&self.values[own.clone()], &mut self.regrets[own.clone()], &mut self.policy[own.clone()]);
            let mean: f64 = values.iter().zip(&*policy).map(|(value, share)| value * share).sum();
            let mut total = 0.0;
            for ((value, regret), share) in values.iter().zip(regrets).zip(policy.iter_mut()) {
                let sum = *regret + value - mean;
                (*regret, *share) = match kind {
                    Kind::Discounted => (sum * if sum > 0.0 { kept } else { 0.5 }, sum.max(0.0)),
                    // The next regret is predicted to be like this one.
                    Kind::Predictive => (sum.max(0.0), (sum.max(0.0) + value - mean).max(0.0)),
                };
                total += *share;
            }
            if total > f64::MIN_POSITIVE {
                policy.iter_mut().for_each(|share| *share /= total);
            } else {
                policy.fill(1.0 / own.len() as f64);
            }
            self.values[*parent] += mean;
        }
    }

    /// The most that any plan makes of `values`.
    fn best_response(&mut self) -> f64 {
        for (parent, own) in self.sets.iter().rev() {
            self.values[*parent] +=
                self.values[own.clone()].iter().copied().fold(f64::NEG_INFINITY, f64::max);
        }
        self.values[0]
    }
}

impl<'a> Cfr<'a> {
    pub fn new(form: &'a SequenceForm, kind: Kind) -> Self {
        Self { form, kind, learners: form.players.each_ref().map(Learner::new), rounds: 0, weight: 0.0 }
    }

    /// Sets a player's values to its payoffs against the other's plan, or its average.
    fn face(&mut self, player: usize, is_average: bool) -> &mut Learner {
        let [first, second] = &mut self.learners;
        let (own, other, sign) = if player == 0 { (first, second, 1.0) } else { (second, first, -1.0) };
        let plan = if is_average { &other.average } else { &other.plan };
        own.values.fill(0.0);
        for (sequences, payoff) in &self.form.payoffs {
            own.values[sequences[player] as usize] += sign * payoff * plan[sequences[1 - player] as usize];
        }
        own
    }

    /// The players learn in turn, and later rounds count quadratically more.
    pub fn round(&mut self) {
        self.rounds += 1;
        let (kind, round) = (self.kind, self.rounds as f64);
        self.weight += round * round;
        let share = round * round / self.weight;
        for player in 0..2 {
            let learner = self.face(player, false);
            learner.learn(kind, round);
            learner.follow_policy(share);
        }
    }

    pub fn measure(&mut self) -> Measure {
        let first = self.face(0, true);
        let value = first.values.iter().zip(&first.average).map(|(value, share)| value * share).sum();
        let gains = first.best_response() + self.face(1, true).best_response();
        Measure { value, exploitability: (gains / 2.0).max(0.0) }
    }

    /// The average strategies. Where a player's own never leads, its latest policy stands in.
    pub fn choices(&self) -> Vec<Choice> {
        let mut choices = Vec::new();
        for (treeplex, learner) in self.form.players.iter().zip(&self.learners) {
            for (set, (_, own)) in treeplex.sets.iter().zip(&learner.sets) {
                let total: f64 = learner.average[own.clone()].iter().sum();
                let share = |sequence: usize| {
                    if total > 1e-30 { learner.average[sequence] / total } else { learner.policy[sequence] }
                };
                let moves = set.moves.iter().copied().zip(own.clone().map(share)).collect();
                choices.push(Choice {
                    key: set.key,
                    role: treeplex.role,
                    example: set.example.clone(),
                    moves,
                });
            }
        }
        choices
    }
}
