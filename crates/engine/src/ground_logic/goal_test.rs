//! "The game is over, and the role has its highest goal", in three-valued logic: for states that are only partly known.

use super::GroundLogic;
use crate::game::Role;
use crate::logic::{Lit, Node, image};

const WORDS: usize = 4;

/// A bit for each of several partial states.
type Lanes = [u64; WORDS];

/// The first node is false, the next is always unknown, and then come the variables and the gates.
const UNKNOWN: Lit = Lit::of(1);
const FIRST_VARIABLE: usize = 2;

/// A conjunction of older nodes for each gate. Its variables are facts, and a recursion's values count as unknown.
pub struct GoalTest {
    variable_count: usize,
    inputs: Vec<Lit>,
    /// By gate, where its inputs end.
    ends: Vec<u32>,
    result: Lit,
}

/// Many partial states, which differ a little from one.
#[derive(Default)]
pub struct Assignments {
    /// By node, the lanes in which it may hold, and those in which it may fail.
    possible: Vec<[Lanes; 2]>,
}

impl Assignments {
    pub const LANES: usize = 64 * WORDS;

    /// Gives every lane these values.
    pub fn reset(&mut self, values: &[Option<bool>]) {
        let lanes = |value: &Option<bool>| {
            [false, true].map(|barring| [u64::from(*value == Some(barring)).wrapping_sub(1); WORDS])
        };
        self.possible.clear();
        self.possible.extend([Some(false), None].iter().chain(values).map(lanes));
    }

    /// The variable is unknown so far.
    pub fn set(&mut self, lane: usize, variable: usize, value: bool) {
        self.possible[FIRST_VARIABLE + variable][usize::from(value)][lane / 64] &= !(1 << (lane % 64));
    }
}

impl GroundLogic {
    /// With the fact that each variable stands for. `None` if the role can score nothing.
    pub fn goal_test(&self, role: Role) -> Option<(GoalTest, Vec<usize>)> {
        let &(_, goal) = self.goals[role.index()].last().filter(|(value, _)| *value > 0.0)?;
        let cone = self.cone([self.terminal, goal]);
        let mut images = vec![UNKNOWN; self.nodes.len()];
        images[0] = Lit::FALSE;
        let mut facts = Vec::new();
        for &node in &cone {
            if let Node::Fact(fact) = self.nodes[node] {
                images[node] = Lit::of(FIRST_VARIABLE + facts.len());
                facts.push(fact);
            }
        }
        let mut test = GoalTest::new(facts.len());
        for &node in &cone {
            if let Node::And(inputs) = &self.nodes[node] {
                images[node] = test.and(inputs.iter().map(|&input| image(&images, input)));
            }
        }
        test.result = test.and([self.terminal, goal].into_iter().map(|lit| image(&images, lit)));
        Some((test, facts))
    }
}

impl GoalTest {
    fn new(variable_count: usize) -> Self {
        Self { variable_count, inputs: Vec::new(), ends: Vec::new(), result: UNKNOWN }
    }

    fn first_gate(&self) -> usize {
        FIRST_VARIABLE + self.variable_count
    }

    /// The inputs of its gates, together.
    pub fn size(&self) -> usize {
        self.inputs.len()
    }

    fn inputs_of(&self, gate: usize) -> &[Lit] {
        &self.inputs
            [gate.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[gate] as usize]
    }

    fn and(&mut self, inputs: impl Iterator<Item = Lit>) -> Lit {
        let first = self.inputs.len();
        self.inputs.extend(inputs.filter(|&input| input != Lit::TRUE));
        let known = match self.inputs[first..] {
            [] => Lit::TRUE,
            [only] => only,
            ref all if all.contains(&Lit::FALSE) => Lit::FALSE,
            _ => {
                self.ends.push(self.inputs.len() as u32);
                return Lit::of(self.first_gate() + self.ends.len() - 1);
            }
        };
        self.inputs.truncate(first);
        known
    }

    /// The smaller test that is left once these values, which are by variable, are known.
    #[must_use]
    pub fn given(&self, values: &[Option<bool>]) -> Self {
        let mut is_needed = vec![false; self.first_gate() + self.ends.len()];
        is_needed[self.result.node()] = true;
        for gate in (0..self.ends.len()).rev() {
            if is_needed[self.first_gate() + gate] {
                self.inputs_of(gate).iter().for_each(|input| is_needed[input.node()] = true);
            }
        }
        let mut smaller = Self::new(self.variable_count);
        let mut images = vec![Lit::FALSE, UNKNOWN];
        images.extend(
            values
                .iter()
                .zip(FIRST_VARIABLE..)
                .map(|(value, node)| value.map_or(Lit::of(node), Lit::constant)),
        );
        for (gate, &is_needed) in is_needed[self.first_gate()..].iter().enumerate() {
            let inputs = if is_needed { self.inputs_of(gate) } else { &[] };
            images.push(smaller.and(inputs.iter().map(|&input| image(&images, input))));
        }
        smaller.result = image(&images, self.result);
        smaller
    }

    /// By lane, whether it is not sure to fail.
    pub fn may_pass(&self, Assignments { possible }: &mut Assignments) -> impl Iterator<Item = bool> + use<> {
        for gate in 0..self.ends.len() {
            let [mut holds, mut fails] = [[!0; WORDS], [0; WORDS]];
            for input in self.inputs_of(gate) {
                let (sides, side) = (&possible[input.node()], usize::from(input.is_negated()));
                for word in 0..WORDS {
                    holds[word] &= sides[side][word];
                    fails[word] |= sides[1 - side][word];
                }
            }
            possible.push([holds, fails]);
        }
        let lanes = possible[self.result.node()][usize::from(self.result.is_negated())];
        (0..Assignments::LANES).map(move |lane| lanes[lane / 64] >> (lane % 64) & 1 == 1)
    }
}
