//! Gives the nodes of flattened logic their bits, and puts their steps in order.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cubes::{Cube, Flattener};
use super::steps::{Bit, Literal, MoveWord, Product, StepMaker};
use crate::kernel::words::{Step, Word};
use crate::logic::{Graph, Lit, Node, Simulation};

/// Past these, a word program takes too long to build, and is no use.
const MAX_PRODUCTS: usize = 600_000;
const MAX_TABLE_WORDS: usize = 2 << 20;
/// Added to a node's sampled frequency, so that a fact is preferred as a guard, and a few samples prove little.
const FREQUENCY_MARGIN: f32 = 0.03;
/// A disjunction of more rare facts than this is best set from whichever is true.
const MAX_TESTED_WORDS: usize = 3;

/// A bit to set if any of the cubes holds.
pub struct Sum {
    pub target: Bit,
    pub cubes: Vec<Cube>,
}

pub struct Builder<'a> {
    graph: &'a Graph,
    simulation: &'a Simulation,
    /// By seat, the word with the number of its move, and how many moves it has.
    seats: Vec<(Word, usize)>,
    pub flattener: Flattener<'a>,
    pub maker: StepMaker,
    /// By node, where its value is kept.
    homes: FxHashMap<usize, Literal>,
    products: usize,
    /// Whether sets of moves have bits, like other nodes. Otherwise each move has steps of its own.
    has_move_bits: bool,
}

impl<'a> Builder<'a> {
    /// Memory begins with the state, whose bits have these frequencies.
    pub fn new(graph: &'a Graph, uses: &'a [u32], simulation: &'a Simulation, frequencies: &[f32]) -> Self {
        let mut maker = StepMaker::default();
        maker.frequencies.extend(frequencies);
        let flattener = Flattener::new(graph, uses);
        let mut this = Self {
            graph,
            simulation,
            seats: Vec::new(),
            flattener,
            maker,
            homes: FxHashMap::default(),
            products: 0,
            has_move_bits: false,
        };
        this.reserve(0);
        this
    }

    /// Whole words for this many bits. Gives the first.
    pub fn reserve(&mut self, bits: usize) -> Word {
        let first = self.maker.frequencies.len().div_ceil(64);
        self.maker.frequencies.resize(64 * (first + bits.div_ceil(64)), 1.0);
        first as Word
    }

    pub fn add_seat(&mut self, move_count: usize) {
        let word = self.reserve(64);
        self.seats.push((word, move_count));
    }

    /// Lets later sums read `lit` from this bit.
    pub fn provide(&mut self, lit: Lit, bit: Bit) {
        if !self.graph.inputs(lit.node()).is_empty() {
            self.homes.entry(lit.node()).or_insert(Literal { bit, is_negated: lit.is_negated() });
            self.flattener.is_stored[lit.node()] = true;
            self.maker.frequencies[bit as usize] = self.simulation.frequency(lit) + FREQUENCY_MARGIN;
        }
    }

    /// For a routine that cannot count on those before it.
    pub fn forget(&mut self) {
        self.homes.drain().for_each(|(node, _)| self.flattener.is_stored[node] = false);
    }

    /// Gives each of these sets of moves a bit. With few moves, that is quicker than a jump for each.
    pub fn look_up_moves(&mut self, sets: &[usize]) {
        for (seat, (source, move_count)) in self.seats.clone().into_iter().enumerate() {
            let own = |&node: &usize| match self.graph.node(node) {
                Node::Moves(owner, set) if *owner as usize == seat => Some((node, set)),
                _ => None,
            };
            for sets in sets.iter().filter_map(own).collect::<Vec<_>>().chunks(64) {
                let word = self.reserve(64);
                let mut values = vec![0; move_count.next_power_of_two().max(2)];
                for (place, (node, set)) in (0..).zip(sets) {
                    set.iter().for_each(|&action| values[action as usize] |= 1 << place);
                    self.homes.insert(*node, Literal { bit: 64 * word + place, is_negated: false });
                }
                self.maker.move_words.insert(word, MoveWord { source, values });
            }
        }
        self.has_move_bits = true;
    }

    /// The steps that work out the sums, and first all that they need.
    pub fn steps(&mut self, sums: Vec<Sum>) -> Option<Vec<Step>> {
        let mut needed = BTreeMap::<usize, (Lit, Vec<Cube>)>::new();
        let mut pending: Vec<_> =
            sums.iter().flat_map(|sum| &sum.cubes).flat_map(|cube| self.inputs(cube)).collect();
        while let Some(node) = pending.pop() {
            if let std::collections::btree_map::Entry::Vacant(entry) = needed.entry(node) {
                let (_, cubes) = entry.insert(self.definition(node));
                pending.extend(cubes.iter().flat_map(|cube| self.inputs(cube)));
                self.spend(cubes.len())?;
            }
        }
        let mut depths = FxHashMap::default();
        let mut levels: Vec<Vec<_>> = Vec::new();
        for (node, definition) in needed {
            let depth = definition
                .1
                .iter()
                .flat_map(|cube| self.inputs(cube))
                .map(|input| depths[&input] + 1)
                .max()
                .unwrap_or(0);
            depths.insert(node, depth);
            levels.resize_with(levels.len().max(depth + 1), Vec::new);
            levels[depth].push(definition);
        }
        let mut steps = Vec::new();
        for level in levels {
            let first = 64 * self.reserve(level.len());
            let mut sums = Vec::new();
            for ((lit, cubes), target) in level.into_iter().zip(first..) {
                self.homes.insert(lit.node(), Literal { bit: target, is_negated: lit.is_negated() });
                self.flattener.is_stored[lit.node()] = true;
                self.maker.frequencies[target as usize] = self.simulation.frequency(lit) + FREQUENCY_MARGIN;
                sums.push(Sum { target, cubes });
            }
            steps.extend(self.level(&sums)?);
        }
        steps.extend(self.level(&sums)?);
        Some(steps)
    }

    pub fn spend(&mut self, products: usize) -> Option<()> {
        self.products += products;
        (self.products <= MAX_PRODUCTS && self.maker.tables.len() <= MAX_TABLE_WORDS).then_some(())
    }

    /// The seat whose move leads to a cube: that of its smallest set of moves.
    fn leading_seat(&self, cube: &Cube) -> Option<(u32, &'a [u32])> {
        let sets =
            cube.iter().filter(|lit| !lit.is_negated()).filter_map(|lit| match self.graph.node(lit.node()) {
                Node::Moves(seat, set) => Some((*seat, &set[..])),
                _ => None,
            });
        sets.min_by_key(|(_, set)| set.len()).filter(|_| !self.has_move_bits)
    }

    /// The nodes of a cube that need a bit, and have none yet.
    fn inputs(&self, cube: &Cube) -> impl Iterator<Item = usize> {
        let leading = self.leading_seat(cube).map(|(seat, _)| seat);
        cube.iter().map(|lit| lit.node()).filter(move |&node| match self.graph.node(node) {
            Node::Fact(_) => false,
            Node::Moves(seat, _) if Some(*seat) == leading => false,
            _ => !self.homes.contains_key(&node),
        })
    }

    /// The node or its negation, whichever is the better to store, as cubes.
    fn definition(&self, node: usize) -> (Lit, Vec<Cube>) {
        let inputs = self.graph.inputs(node);
        if inputs.is_empty() {
            return (Lit::of(node), vec![[Lit::of(node)].into_iter().collect()]);
        }
        let word_of_fact = |input: &Lit| match self.graph.node(input.node()) {
            Node::Fact(fact)
                if input.is_negated() && self.maker.frequencies[*fact] < 2.0 / inputs.len() as f32 =>
            {
                Some(fact / 64)
            }
            _ => None,
        };
        let words: Option<std::collections::BTreeSet<_>> = inputs.iter().map(word_of_fact).collect();
        let is_negated =
            self.flattener.is_disjunction(node) || words.is_some_and(|words| words.len() > MAX_TESTED_WORDS);
        let lit = Lit::of(node).negated_if(is_negated);
        (lit, self.flattener.cubes_of_gate(lit))
    }

    fn level(&mut self, sums: &[Sum]) -> Option<Vec<Step>> {
        let mut always = Vec::new();
        let mut by_move = BTreeMap::<u32, Vec<Vec<Product>>>::new();
        for (target, cube) in sums.iter().flat_map(|sum| sum.cubes.iter().map(|cube| (sum.target, cube))) {
            let leading = self.leading_seat(cube);
            let mut product = Product { target, literals: Default::default() };
            let mut sets = Vec::new();
            for lit in cube {
                let home = match self.graph.node(lit.node()) {
                    Node::Fact(fact) => Literal { bit: *fact as Bit, is_negated: false },
                    Node::Moves(seat, set) if leading.is_some_and(|leading| leading.0 == *seat) => {
                        sets.push((set, lit.is_negated()));
                        continue;
                    }
                    _ => self.homes[&lit.node()],
                };
                product.literals.push(Literal { is_negated: home.is_negated != lit.is_negated(), ..home });
            }
            product.literals.sort_unstable();
            self.spend(leading.map_or(1, |(_, moves)| moves.len()))?;
            let Some((seat, moves)) = leading else {
                always.push(product);
                continue;
            };
            let cases = by_move.entry(seat).or_insert_with(|| vec![Vec::new(); self.seats[seat as usize].1]);
            for action in moves.iter().filter(|action| {
                sets.iter().all(|(set, is_negated)| set.binary_search(action).is_ok() != *is_negated)
            }) {
                cases[*action as usize].push(product.clone());
            }
        }
        let mut steps = self.maker.steps(always);
        for (seat, cases) in by_move {
            let cases = cases.into_iter().map(|products| self.maker.steps(products)).collect();
            steps.push(Step::Switch { word: self.seats[seat as usize].0, cases });
        }
        self.spend(0).map(|()| steps)
    }
}
