//! Bit-sliced arithmetic: counting and choosing, with one wire for each binary digit.

use super::{Netlist, Wire};

/// How many binary digits the numbers up to `max` need.
pub fn width(max: usize) -> usize {
    (usize::BITS - max.leading_zeros()) as usize
}

#[derive(Clone)]
pub struct Number {
    /// Lowest first.
    pub digits: Vec<Wire>,
    pub max: usize,
}

impl Number {
    pub fn of_bit(bit: Wire) -> Self {
        Self { digits: vec![bit], max: 1 }
    }

    pub fn constant(value: usize) -> Self {
        let digit = |place: usize| Wire::ZERO.negated_if(value >> place & 1 == 1);
        Self { digits: (0..width(value)).map(digit).collect(), max: value }
    }

    fn digit(&self, place: usize) -> Wire {
        self.digits.get(place).copied().unwrap_or(Wire::ZERO)
    }
}

/// The sum's digit and its carry. Each is one three-input instruction.
fn full_adder(net: &mut Netlist, a: Wire, b: Wire, c: Wire) -> (Wire, Wire) {
    let half = net.xor(a, b);
    let sum = net.xor(half, c);
    let both = net.and(a, b);
    let one_and_c = net.and(half, c);
    (sum, net.or(both, one_and_c))
}

/// Adds up numbers with carry-save adders as they arrive, so that few are waiting at any time.
#[derive(Default)]
pub struct Counter {
    /// For each place, at most two wires.
    columns: Vec<Vec<Wire>>,
    max: usize,
}

impl Counter {
    pub fn add(&mut self, net: &mut Netlist, number: &Number) {
        self.max += number.max;
        number.digits.iter().enumerate().for_each(|(place, &digit)| self.push(net, place, digit));
    }

    fn push(&mut self, net: &mut Netlist, place: usize, bit: Wire) {
        self.columns.resize(self.columns.len().max(place + 1), Vec::new());
        self.columns[place].push(bit);
        if let [a, b, c] = self.columns[place][..] {
            let (sum, carry) = full_adder(net, a, b, c);
            self.columns[place] = vec![sum];
            self.push(net, place + 1, carry);
        }
    }

    pub fn total(mut self, net: &mut Netlist) -> Number {
        let max = self.max;
        let digit = |place: usize| {
            if self.columns[place].len() == 2 {
                self.push(net, place, Wire::ZERO);
            }
            self.columns[place][0]
        };
        Number { digits: (0..width(max)).map(digit).collect(), max }
    }
}

fn add(net: &mut Netlist, a: &Number, b: &Number) -> Number {
    let mut carry = Wire::ZERO;
    let digit = |place| {
        let sum;
        (sum, carry) = full_adder(net, a.digit(place), b.digit(place), carry);
        sum
    };
    Number { digits: (0..width(a.max + b.max)).map(digit).collect(), max: a.max + b.max }
}

/// The digits in which `a - b` differs from `a`, and whether `b` is the greater.
fn flips_to_subtract(net: &mut Netlist, a: &Number, b: &Number) -> (Vec<Wire>, Wire) {
    let mut borrow = Wire::ZERO;
    let flip = |place| {
        let flip = net.xor(b.digit(place), borrow);
        borrow = if borrow == Wire::ZERO || b.digit(place) == Wire::ZERO {
            net.and(flip, !a.digit(place))
        } else {
            let differs = net.xor(a.digit(place), b.digit(place));
            let changes = net.and(flip, differs);
            net.xor(borrow, changes)
        };
        flip
    };
    let flips = (0..a.digits.len().max(b.digits.len())).map(flip).collect();
    (flips, borrow)
}

/// The digits of the number before it, and whether it is 0.
pub fn decrement(net: &mut Netlist, number: &Number) -> (Vec<Wire>, Wire) {
    let (flips, is_zero) = flips_to_subtract(net, number, &Number::constant(1));
    (number.digits.iter().zip(flips).map(|(&digit, flip)| net.xor(digit, flip)).collect(), is_zero)
}

/// The sums of some counts, in a binary tree.
pub struct SumTree {
    pub total: Number,
    leaves: std::ops::Range<usize>,
    halves: Option<Box<[SumTree; 2]>>,
}

impl SumTree {
    /// `leaves` is not empty, and `count` is called for each in turn.
    pub fn new(
        net: &mut Netlist,
        leaves: std::ops::Range<usize>,
        count: &mut impl FnMut(&mut Netlist, usize) -> Number,
    ) -> Self {
        if leaves.len() == 1 {
            return Self { total: count(net, leaves.start), leaves, halves: None };
        }
        // The descent reads the left sums, so those are the smaller.
        let middle = leaves.start + leaves.len() / 2;
        let halves = [Self::new(net, leaves.start..middle, count), Self::new(net, middle..leaves.end, count)];
        Self { total: add(net, &halves[0].total, &halves[1].total), leaves, halves: Some(Box::new(halves)) }
    }

    /// With the counts laid end to end: for each leaf whether `index` falls in it, and how far in.
    ///
    /// Each lane follows one path, so a level needs one subtraction, from the sum that it selects.
    pub fn locate(&self, net: &mut Netlist, mut index: Number) -> (Vec<Wire>, Number) {
        let mut found = vec![Wire::ZERO; self.leaves.len()];
        let mut level = vec![(self, Wire::ONE)];
        let mut widest_leaf = 0;
        loop {
            let mut forks = Vec::new();
            for (tree, is_here) in level.drain(..) {
                match &tree.halves {
                    Some(halves) => forks.push((halves, is_here)),
                    None => {
                        found[tree.leaves.start] = is_here;
                        widest_leaf = widest_leaf.max(tree.total.max);
                    }
                }
            }
            let Some(max) = forks.iter().map(|(halves, _)| halves[0].total.max).max() else {
                return (found, index);
            };
            let mut left = Number { digits: vec![Wire::ZERO; width(max)], max };
            for (halves, is_here) in &forks {
                for (selected, &digit) in left.digits.iter_mut().zip(&halves[0].total.digits) {
                    let term = net.and(*is_here, digit);
                    *selected = net.or(*selected, term);
                }
            }
            let (flips, goes_left) = flips_to_subtract(net, &index, &left);
            let max = forks
                .iter()
                .flat_map(|(halves, _)| halves.iter())
                .map(|half| half.total.max)
                .fold(widest_leaf, usize::max)
                - 1;
            let digit = |place: usize| {
                let flip = net.and(!goes_left, flips[place]);
                net.xor(index.digit(place), flip)
            };
            let digits = (0..width(max)).map(digit).collect();
            index = Number { digits, max };
            for (halves, is_here) in forks {
                level.extend([
                    (&halves[0], net.and(is_here, goes_left)),
                    (&halves[1], net.and(is_here, !goes_left)),
                ]);
            }
        }
    }
}
