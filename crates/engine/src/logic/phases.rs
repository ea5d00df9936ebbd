//! Proves a fixed order of turns, and gives each turn a circuit of its own.
//!
//! Sampled matches suggest facts whose truth depends only on the step number modulo some period.
//! Induction then keeps those that the logic itself carries from each step to the next.

use rustc_hash::FxHashSet;

use super::{Graph, Lit, Logic, Node, copy, image, same_leaf};
use crate::budget::{Meter, Obstacle};

const MAX_PERIOD: usize = 12;
/// The most gates in all phases together.
const MAX_TOTAL_SIZE: usize = 4_000_000;

/// Periods above 2 are tried only until this many gates have been copied for the proofs.
const MAX_COPIED: usize = 2_000_000;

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
    pub fn phases(&self, matches: &[Vec<Vec<usize>>], meter: &Meter<'_>) -> Result<Vec<Phase>, Obstacle> {
        let phases = self.proved_phases(matches, meter)?;
        let has_turns = |period| !guess(matches, period, self.outputs.next.len())[0].is_empty();
        if phases.len() == 1
            && (2..=MAX_PERIOD).any(has_turns)
            && let Some(assuming) = self.assuming_counters(matches)
        {
            return Ok(Some(assuming.proved_phases(matches, meter)?)
                .filter(|more| more.len() > 1)
                .unwrap_or(phases));
        }
        Ok(phases)
    }

    fn proved_phases(&self, matches: &[Vec<Vec<usize>>], meter: &Meter<'_>) -> Result<Vec<Phase>, Obstacle> {
        let mut best = vec![self.in_phase(Vec::new(), &[])];
        let size = self.size() + 1;
        let mut copied = 0;
        for period in 2..=MAX_PERIOD.min(MAX_TOTAL_SIZE / size).max(2) {
            let mut guess = guess(matches, period, self.outputs.next.len());
            while guess[0].len() > best[0].fixed.len() && (period == 2 || copied < MAX_COPIED) {
                copied += period * size;
                meter.check(0)?;
                let phases: Vec<_> = guess.iter().map(|fixed| self.in_phase(fixed.clone(), &[])).collect();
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
        // Only if the circuit makes every step, and the first state is live, is each state known to
        // follow from a live one by the logic of the phase before.
        if matches[0].len() == 1 || best.iter().any(|phase| phase.logic.outputs.escape != Lit::FALSE) {
            return Ok(best);
        }
        let before = (0..best.len()).map(|at| &best[(at + best.len() - 1) % best.len()].logic);
        let ruled_out: Vec<_> = before.map(|before| self.endings_left_alone_by(before)).collect();
        let narrowed = |(phase, ruled_out): (Phase, Vec<Lit>)| {
            if ruled_out.is_empty() { phase } else { self.in_phase(phase.fixed, &ruled_out) }
        };
        Ok(best.into_iter().zip(ruled_out).map(narrowed).collect())
    }

    /// The ways for the game to end that read only facts which `step` never changes. They did not
    /// hold before it, so they do not hold after: only the player who just moved can have a line.
    fn endings_left_alone_by(&self, step: &Logic) -> Vec<Lit> {
        let mut is_steady = vec![false; self.graph.len()];
        self.for_each_cycle(&[self.outputs.terminal], |members| {
            members.iter().for_each(|&member| is_steady[member] = true);
            let are_steady = members.iter().all(|&member| match self.graph.node(member) {
                leaf @ Node::Fact(fact) => {
                    !step.outputs.next[*fact].is_negated()
                        && step.graph.node(step.outputs.next[*fact].node()) == leaf
                }
                Node::And(_) | Node::Loop(_) => {
                    self.sources(member).iter().all(|source| is_steady[source.node()])
                }
                _ => false,
            });
            members.iter().for_each(|&member| is_steady[member] = are_steady);
        });
        let mut endings = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![self.outputs.terminal];
        while let Some(ending) = pending.pop() {
            endings.extend(is_steady[ending.node()].then_some(ending));
            pending.extend(
                self.graph
                    .conjuncts(!ending)
                    .into_iter()
                    .flatten()
                    .map(|&way| !way)
                    .filter(|&way| seen.insert(way)),
            );
        }
        endings.sort_unstable();
        endings
    }

    pub fn in_phase(&self, fixed: Fixed, known_false: &[Lit]) -> Phase {
        let with_facts = |leaf: &Node, graph: &mut Graph| match leaf {
            Node::Fact(fact) => match fixed.binary_search_by_key(fact, |&(known, _)| known) {
                Ok(place) => Lit::constant(fixed[place].1),
                Err(_) => graph.fact(*fact),
            },
            _ => same_leaf(leaf, graph),
        };
        let images = copy(
            &self.graph,
            &self.outputs.legal.concat(),
            known_false,
            &mut self.graph.empty_like(),
            with_facts,
        );
        let possible = |legal: &Vec<Lit>| {
            (0..legal.len()).filter(|&at| image(&images, legal[at]) != Lit::FALSE).collect()
        };
        let moves: Vec<Vec<usize>> = self.outputs.legal.iter().map(possible).collect();

        let mut outputs = self.outputs.clone();
        for (legal, kept) in outputs.legal.iter_mut().zip(&moves) {
            *legal = kept.iter().map(|&at| legal[at]).collect();
        }
        if let Some((seat, weights)) = &mut outputs.weights {
            *weights = moves[*seat].iter().map(|&at| weights[at].clone()).collect();
        }
        let mut graph = Graph::with_room_for(moves.iter().map(Vec::len).collect(), self.graph.len());
        let images = copy(&self.graph, &outputs.lits(), known_false, &mut graph, |leaf, graph| match leaf {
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
