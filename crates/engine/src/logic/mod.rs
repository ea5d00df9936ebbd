//! A ground game as Boolean logic, and the passes that shrink it.

mod change;
mod clocks;
mod counters;
mod cycles;
mod exclusive;
mod factor;
mod graph;
mod implied;
mod legality;
mod loops;
mod phases;
mod share;
mod simulation;

use std::collections::BTreeMap;

pub use change::Change;
pub use clocks::clock_facts;
pub use exclusive::Plane;
pub use graph::{Graph, Lit, Node, complement};
pub use implied::Implications;
pub use loops::Loops;
pub use phases::Phase;
pub use simulation::Simulation;

use crate::budget::{Meter, Obstacle};
use crate::question::ByQuestion;

/// In a small circuit, the registers that tries tie up cost more than the gates that they save.
const MIN_SPLIT_SIZE: usize = 8000;

/// Rows of a seat's grid of moves that are counted as one. At most one of their guards should hold.
#[derive(Clone)]
pub struct RowGroup {
    /// Each with its guard.
    pub rows: Vec<(usize, Lit)>,
    /// Each with whether it has a legal move in one of those rows. A lone row's guard is taken for granted.
    pub columns: Vec<(usize, Lit)>,
}

/// What a [`crate::question::Question`] gives.
#[derive(Clone, Default)]
pub struct Answers {
    /// Only the interpreter knows them.
    pub escape: Lit,
    /// For each of [`crate::ground::GroundGame::answers`], whether it is given.
    pub given: Vec<Lit>,
}

impl Answers {
    /// The escape, then the others.
    pub fn lits(&self) -> Vec<Lit> {
        [&[self.escape], &self.given[..]].concat()
    }
}

#[derive(Clone, Default)]
pub struct Outputs {
    pub terminal: Lit,
    /// The circuit is not valid for this state, and the interpreter must take it.
    pub escape: Lit,
    /// Likewise, for the goals alone.
    pub goal_escape: Lit,
    /// For each role, whether it fills Epilog's one seat. Empty for KIF.
    pub control: Vec<Lit>,
    /// By seat and move.
    pub legal: Vec<Vec<Lit>>,
    /// The same again, for the seats whose moves are chosen part by part.
    pub row_groups: BTreeMap<usize, Vec<RowGroup>>,
    /// That a seat has no legal move, if the rules ask. A playout gets that from its count of them.
    pub stuck: BTreeMap<usize, Lit>,
    /// Conditions that often hold in no lane at all, the rarest first.
    pub guards: Vec<Lit>,
    /// For each role, its values other than 0. At most one holds.
    pub goals: Vec<Vec<(f64, Lit)>>,
    /// If there are odds, chance's seat and for each of its moves the binary digits of its weight.
    pub weights: Option<(usize, Vec<Vec<Lit>>)>,
    pub answers: ByQuestion<Option<Answers>>,
    /// By fact.
    pub next: Vec<Lit>,
    /// The definition of each [`Node::Loop`].
    pub loops: Vec<Lit>,
}

impl Outputs {
    fn lits_mut(&mut self) -> impl Iterator<Item = &mut Lit> {
        let goals = self.goals.iter_mut().flatten().map(|(_, lit)| lit);
        let flags = [&mut self.terminal, &mut self.escape, &mut self.goal_escape].into_iter();
        let groups = self.row_groups.values_mut().flatten();
        let parts =
            groups.flat_map(|group| group.rows.iter_mut().chain(&mut group.columns)).map(|(_, lit)| lit);
        flags
            .chain(&mut self.control)
            .chain(self.legal.iter_mut().flatten())
            .chain(parts)
            .chain(&mut self.guards)
            .chain(self.stuck.values_mut())
            .chain(goals)
            .chain(self.weights.iter_mut().flat_map(|(_, weights)| weights.iter_mut().flatten()))
            .chain(
                self.answers
                    .iter_mut()
                    .flatten()
                    .flat_map(|each| each.given.iter_mut().chain([&mut each.escape])),
            )
            .chain(&mut self.next)
            .chain(&mut self.loops)
    }

    pub fn weights_of(&self, seat: usize) -> Option<&[Vec<Lit>]> {
        self.weights.as_ref().filter(|(weighted, _)| *weighted == seat).map(|(_, weights)| &weights[..])
    }

    pub fn lits(&self) -> Vec<Lit> {
        self.clone().lits_mut().map(|lit| *lit).collect()
    }

    /// What a playout works out in order to count the legal moves.
    pub fn legal_parts(&self) -> Vec<Lit> {
        let of_seat = |(seat, legal): (usize, &Vec<Lit>)| match self.row_groups.get(&seat) {
            Some(groups) => groups
                .iter()
                .flat_map(|group| group.rows.iter().chain(&group.columns))
                .map(|line| line.1)
                .collect(),
            None => legal.clone(),
        };
        self.legal.iter().enumerate().flat_map(of_seat).collect()
    }

    /// Those that are wanted for their own sake, which the loops' definitions are not.
    fn results(&self) -> Vec<Lit> {
        let mut lits = self.lits();
        lits.truncate(lits.len() - self.loops.len());
        lits
    }

    fn map(&self, mut replace: impl FnMut(Lit) -> Lit) -> Self {
        let mut mapped = self.clone();
        mapped.lits_mut().for_each(|lit| *lit = replace(*lit));
        mapped
    }
}

#[derive(Clone)]
pub struct Logic {
    pub graph: Graph,
    pub outputs: Outputs,
}

/// `lit`, once each node has become the literal that `images` gives for it.
pub fn image(images: &[Lit], lit: Lit) -> Lit {
    images[lit.node()].negated_if(lit.is_negated())
}

/// How often each node is used by `roots` and the nodes that they need. The graph has no cycles.
pub fn count_uses(graph: &Graph, roots: &[Lit]) -> Vec<u32> {
    let mut uses = vec![0; graph.len()];
    roots.iter().for_each(|lit| uses[lit.node()] += 1);
    for node in (0..graph.len()).rev() {
        if uses[node] > 0 {
            graph.inputs(node).iter().for_each(|input| uses[input.node()] += 1);
        }
    }
    uses
}

/// Copies what `roots` need of `from` into `to`, with `leaf` giving the images of facts and moves.
/// The literals in `known_false`, which is sorted, become constants.
fn copy(
    from: &Graph,
    roots: &[Lit],
    known_false: &[Lit],
    to: &mut Graph,
    mut leaf: impl FnMut(&Node, &mut Graph) -> Lit,
) -> Vec<Lit> {
    let mut images = vec![Lit::FALSE; from.len()];
    for (node, _) in count_uses(from, roots).into_iter().enumerate().skip(1).filter(|&(_, uses)| uses > 0) {
        images[node] = match (known_false.binary_search_by_key(&node, |lit| lit.node()), from.node(node)) {
            (Ok(place), _) => Lit::constant(known_false[place].is_negated()),
            (_, Node::And(inputs)) => to.and(inputs.iter().map(|&input| image(&images, input))),
            (_, other) => leaf(other, to),
        };
    }
    images
}

fn same_leaf(leaf: &Node, graph: &mut Graph) -> Lit {
    match leaf {
        Node::Fact(fact) => graph.fact(*fact),
        Node::Moves(seat, set) => graph.moves(*seat, set.to_vec()),
        Node::Loop(number) => graph.loop_value(*number),
        _ => Lit::FALSE,
    }
}

impl Logic {
    /// Whether the interpreter works out every goal.
    pub fn leaves_goals(&self) -> bool {
        self.outputs.goal_escape == Lit::TRUE
    }

    /// The number of two-input gates that the outputs need.
    pub fn size(&self) -> usize {
        let uses = count_uses(&self.graph, &self.outputs.lits());
        (0..self.graph.len())
            .filter(|&node| uses[node] > 0)
            .map(|node| self.graph.inputs(node).len().saturating_sub(1))
            .sum()
    }

    /// The smallest equivalent that the passes find.
    pub fn optimised(&self, meter: &Meter<'_>) -> Result<Self, Obstacle> {
        let mut smallest = self.assuming_legal_moves().factored(false).assuming_legal_moves();
        let mut size = smallest.size();
        // Opening shared conjunctions finds a ray's flood fill, but elsewhere can lose sharing.
        for opens_shared in [true, false, false] {
            meter.check(0)?;
            let candidate = smallest.factored(opens_shared);
            let candidate_size = candidate.size();
            if candidate_size < size {
                smallest = candidate;
                size = candidate_size;
            } else if !opens_shared {
                break;
            }
        }
        let shared = smallest.with_shared_subsets();
        if size < MIN_SPLIT_SIZE {
            return Ok(shared);
        }
        let split = shared.with_shared_tries();
        // Splitting hides from later passes what belongs together, so it must gain a fair amount.
        Ok(if split.size() * 100 < shared.size() * 95 { split } else { shared })
    }
}
