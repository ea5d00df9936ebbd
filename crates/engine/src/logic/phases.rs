//! Proves a fixed order of turns, and gives each turn a circuit of its own.
//!
//! Sampled matches suggest facts whose truth depends only on the step number modulo some period.
//! Induction then keeps those that the logic itself carries from each step to the next.

use super::{Graph, Lit, Logic, Node, copy, image, same_leaf};
use crate::budget::{Meter, NoCircuit};

const MAX_PERIOD: usize = 12;
/// The most gates in all phases together.
const MAX_TOTAL_SIZE: usize = 4_000_000;

/// Facts with their known values, in rising order.
type Fixed = Vec<(usize, bool)>;

/// The game at the steps where some facts have known values. After each phase comes the next.
pub struct Phase {
    pub fixed: Fixed,
    /// For each seat, the moves that can be legal. The logic numbers them by their places here.
    pub moves: Vec<Vec<usize>>,
    pub logic: Logic,
}

impl Logic {
    /// `matches` holds the true facts of each state of some matches from the start.
    pub fn phases(&self, matches: &[Vec<Vec<usize>>], meter: &Meter<'_>) -> Result<Vec<Phase>, NoCircuit> {
        let mut best = vec![self.in_phase(Vec::new())];
        for period in 2..=MAX_PERIOD.min(MAX_TOTAL_SIZE / (self.size() + 1)) {
            let mut guess = guess(matches, period, self.outputs.next.len());
            while guess[0].len() > best[0].fixed.len() {
                meter.check(0)?;
                let phases: Vec<_> = guess.iter().map(|fixed| self.in_phase(fixed.clone())).collect();
                let is_carried = |place: usize| {
                    (0..period).all(|at| {
                        let (fact, value) = phases[(at + 1) % period].fixed[place];
                        phases[at].logic.outputs.next[fact] == Lit::constant(value)
                    })
                };
                let kept: Vec<_> = (0..guess[0].len()).filter(|&place| is_carried(place)).collect();
                if kept.len() == guess[0].len() {
                    best = phases;
                }
                guess = guess.iter().map(|fixed| kept.iter().map(|&place| fixed[place]).collect()).collect();
            }
        }
        Ok(best)
    }

    pub fn in_phase(&self, fixed: Fixed) -> Phase {
        let with_facts = |leaf: &Node, graph: &mut Graph| match leaf {
            Node::Fact(fact) => match fixed.binary_search_by_key(fact, |&(known, _)| known) {
                Ok(place) => Lit::constant(fixed[place].1),
                Err(_) => graph.fact(*fact),
            },
            _ => same_leaf(leaf, graph),
        };
        let images =
            copy(&self.graph, &self.outputs.legal.concat(), &mut self.graph.empty_like(), with_facts);
        let possible = |legal: &Vec<Lit>| {
            (0..legal.len()).filter(|&at| image(&images, legal[at]) != Lit::FALSE).collect()
        };
        let moves: Vec<Vec<usize>> = self.outputs.legal.iter().map(possible).collect();

        let mut outputs = self.outputs.clone();
        for (legal, kept) in outputs.legal.iter_mut().zip(&moves) {
            *legal = kept.iter().map(|&at| legal[at]).collect();
        }
        let mut graph = Graph::new(moves.iter().map(Vec::len).collect());
        let images = copy(&self.graph, &outputs.lits(), &mut graph, |leaf, graph| match leaf {
            Node::Moves(seat, set) => {
                let places = set
                    .iter()
                    .filter_map(|&action| moves[*seat as usize].binary_search(&(action as usize)).ok());
                graph.moves(*seat, places.map(|place| place as u32).collect())
            }
            _ => with_facts(leaf, graph),
        });
        Phase { logic: Self { outputs: outputs.map(|lit| image(&images, lit)), graph }, fixed, moves }
    }
}

/// For each phase, the facts that were constant in every phase but not the same in all.
fn guess(matches: &[Vec<Vec<usize>>], period: usize, fact_count: usize) -> Vec<Fixed> {
    let mut states = vec![0; period];
    let mut counts = vec![vec![0; fact_count]; period];
    for (step, facts) in matches.iter().flat_map(|states| states.iter().enumerate()) {
        states[step % period] += 1;
        facts.iter().for_each(|&fact| counts[step % period][fact] += 1);
    }
    let follows_phase = |&fact: &usize| {
        let always = (0..period).filter(|&at| counts[at][fact] == states[at]).count();
        let never = (0..period).filter(|&at| counts[at][fact] == 0).count();
        always > 0 && never > 0 && always + never == period
    };
    let facts: Vec<_> = (0..fact_count).filter(follows_phase).collect();
    counts.iter().map(|counts| facts.iter().map(|&fact| (fact, counts[fact] > 0)).collect()).collect()
}
