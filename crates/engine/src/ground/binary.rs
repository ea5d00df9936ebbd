//! Whole numbers whose binary digits are gates, with adders, multipliers and comparators.
//!
//! Without a graph only their ranges are worked out, which is interval analysis.

use crate::logic::{Graph, Lit};
use crate::netlist::arithmetic::width;

/// Up to here, sums and products are as exact in floating point as they are here.
const MAX_MAGNITUDE: i64 = 1 << 40;

type Gates<'a> = Option<&'a mut Graph>;

/// `base + step × digits`, which lies from `low` to `high`. A constant has the step 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binary {
    pub low: i64,
    pub high: i64,
    step: i64,
    base: i64,
    /// Lowest first.
    pub digits: Vec<Lit>,
}

/// Stands for any condition that is not a constant, when there is no graph.
const MAYBE: Lit = Lit::of(1);

fn common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { common_divisor(b, a % b) }
}

fn digit(digits: &[Lit], place: usize) -> Lit {
    digits.get(place).copied().unwrap_or(Lit::FALSE)
}

/// The sum's digit and the carry.
fn full_adder(graph: &mut Graph, a: Lit, b: Lit, c: Lit) -> (Lit, Lit) {
    let half = graph.xor(a, b);
    let carries = [graph.and([a, b]), graph.and([half, c])];
    (graph.xor(half, c), graph.or(carries))
}

fn add_digits(graph: &mut Graph, a: &[Lit], b: &[Lit], width: usize) -> Vec<Lit> {
    let mut carry = Lit::FALSE;
    let add = |place| {
        let sum;
        (sum, carry) = full_adder(graph, digit(a, place), digit(b, place), carry);
        sum
    };
    (0..width).map(add).collect()
}

/// Shifts and adds.
fn multiply_digits(graph: &mut Graph, a: &[Lit], b: &[Lit], width: usize) -> Vec<Lit> {
    let mut product = Vec::new();
    for (shift, &factor) in b.iter().enumerate().filter(|&(_, &factor)| factor != Lit::FALSE) {
        let mut partial = vec![Lit::FALSE; shift];
        partial.extend(a.iter().map(|&digit| graph.and([digit, factor])));
        product = add_digits(graph, &product, &partial, width);
    }
    product
}

fn digits_of(number: i64) -> Vec<Lit> {
    (0..width(number as usize)).map(|place| Lit::constant(number >> place & 1 == 1)).collect()
}

/// Holds if the digits from `first` on are those of `number`.
fn spells(graph: &mut Graph, digits: &[Lit], first: usize, number: i64) -> Lit {
    graph.and(digits.iter().zip(first..).map(|(digit, place)| digit.negated_if(number >> place & 1 == 0)))
}

impl Binary {
    pub fn constant(value: f64) -> Option<Self> {
        let whole = value as i64;
        (whole as f64 == value).then(|| Self::spanning(whole, whole, 0, whole))?
    }

    /// Its digits are yet to be made.
    fn spanning(low: i64, high: i64, step: i64, base: i64) -> Option<Self> {
        let is_small = [low, high, base].iter().all(|value| value.unsigned_abs() <= MAX_MAGNITUDE as u64);
        is_small.then(|| Self { low, high, step, base, digits: Vec::new() })
    }

    fn width(&self) -> usize {
        width(self.in_steps(self.high - self.base) as usize)
    }

    fn in_steps(&self, amount: i64) -> i64 {
        amount.checked_div(self.step).unwrap_or(0)
    }

    fn with_digits(mut self, graph: Gates<'_>, make: impl FnOnce(&mut Graph, &Self) -> Vec<Lit>) -> Self {
        if let Some(graph) = graph {
            self.digits = make(graph, &self);
            self.digits.resize(self.width(), Lit::FALSE);
        }
        self
    }

    /// Its digits in the steps of `other`, which divide its own.
    fn scaled_to(&self, other: &Self, graph: &mut Graph) -> Vec<Lit> {
        multiply_digits(graph, &self.digits, &digits_of(other.in_steps(self.step)), other.width())
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = i64> {
        (0..self.in_steps(self.high - self.low) as usize + 1).map(|place| self.low + self.step * place as i64)
    }

    /// `least` and the number of `lits` that hold. It adds a column at a time.
    pub fn count(least: usize, lits: Vec<Lit>, graph: Gates<'_>) -> Self {
        let low = least as i64;
        let range = Self { low, high: low + lits.len() as i64, step: 1, base: low, digits: Vec::new() };
        range.with_digits(graph, |graph, _| {
            let mut column = lits;
            let mut digits = Vec::new();
            while let Some((&first, rest)) = column.split_first() {
                let mut sum = first;
                let add = |pair: &[Lit]| {
                    let carry;
                    (sum, carry) = full_adder(graph, pair[0], digit(pair, 1), sum);
                    carry
                };
                column = rest.chunks(2).map(add).collect();
                digits.push(sum);
            }
            digits
        })
    }

    /// The number whose condition holds, and the condition under which different ones do at once.
    pub fn select(cases: &[(Lit, Self)], graph: Gates<'_>) -> (Self, Lit) {
        let numbers = || cases.iter().map(|(_, number)| number);
        let base = numbers().map(|number| number.base).min().unwrap_or(0);
        let range = Self {
            low: numbers().map(|number| number.low).min().unwrap_or(0),
            high: numbers().map(|number| number.high).max().unwrap_or(0),
            step: numbers().flat_map(|number| [number.step, number.base - base]).fold(0, common_divisor),
            base,
            digits: Vec::new(),
        };
        let mut clash = Lit::FALSE;
        let selected = range.with_digits(graph, |graph, range| {
            let digits;
            (digits, clash) = match numbers().all(|number| number.step == 0) {
                true => range.encode(cases, graph),
                false => range.multiplex(cases, graph),
            };
            digits
        });
        (selected, clash)
    }

    /// Constants go through a line for each value of the low digits, and of the high. That takes two gates for each.
    fn encode(&self, cases: &[(Lit, Self)], graph: &mut Graph) -> (Vec<Lit>, Lit) {
        let half = self.width() / 2;
        let mut digits = Vec::new();
        let mut clashes = Vec::new();
        for places in [0..half, half..self.width()] {
            let part = |number: &Self| {
                self.in_steps(number.low - self.base) >> places.start & ((1 << places.len()) - 1)
            };
            let mut sorted: Vec<_> = cases.iter().map(|(when, number)| (part(number), *when)).collect();
            sorted.sort_unstable();
            let line = |equal: &[(i64, Lit)]| (equal[0].0, graph.or(equal.iter().map(|&(_, when)| when)));
            let lines: Vec<_> = sorted.chunk_by(|a, b| a.0 == b.0).map(line).collect();
            clashes.push(graph.several(lines.iter().map(|&(_, line)| line)));
            for place in 0..places.len() {
                digits.push(
                    graph.or(lines.iter().filter(|(part, _)| part >> place & 1 == 1).map(|&(_, line)| line)),
                );
            }
        }
        (digits, graph.or(clashes))
    }

    fn multiplex(&self, cases: &[(Lit, Self)], graph: &mut Graph) -> (Vec<Lit>, Lit) {
        let mut columns = vec![Vec::new(); self.width()];
        for (when, number) in cases {
            let scaled = number.scaled_to(self, graph);
            let offset = digits_of(self.in_steps(number.base - self.base));
            for (column, digit) in columns.iter_mut().zip(add_digits(graph, &scaled, &offset, self.width())) {
                column.push(graph.and([*when, digit]));
            }
        }
        let digits = columns.into_iter().map(|column| graph.or(column)).collect();
        (digits, graph.several(cases.iter().map(|&(when, _)| when)))
    }

    pub fn plus(&self, other: &Self, graph: Gates<'_>) -> Option<Self> {
        let step = common_divisor(self.step, other.step);
        let range =
            Self::spanning(self.low + other.low, self.high + other.high, step, self.base + other.base)?;
        Some(range.with_digits(graph, |graph, sum| {
            let [a, b] = [self, other].map(|addend| addend.scaled_to(sum, graph));
            add_digits(graph, &a, &b, sum.width())
        }))
    }

    /// The ones' complement counts down from the highest number that the digits can spell.
    fn negated(&self, graph: Gates<'_>) -> Option<Self> {
        let base = -(self.base + self.step * ((1 << self.width()) - 1));
        let range = Self::spanning(-self.high, -self.low, self.step, base)?;
        Some(range.with_digits(graph, |_, _| self.digits.iter().map(|&digit| !digit).collect()))
    }

    pub fn minus(&self, other: &Self, mut graph: Gates<'_>) -> Option<Self> {
        self.plus(&other.negated(graph.as_deref_mut())?, graph)
    }

    fn times_constant(&self, factor: i64, graph: Gates<'_>) -> Option<Self> {
        let [low, high, step, base] =
            [self.low, self.high, self.step, self.base].map(|value| value.checked_mul(factor.abs()));
        let digits = if factor == 0 { Vec::new() } else { self.digits.clone() };
        let scaled = Self { digits, ..Self::spanning(low?, high?, step?, base?)? };
        if factor < 0 { scaled.negated(graph) } else { Some(scaled) }
    }

    /// With `a` and `b` for the bases, `(a + x)(b + y)` is `(a + x)b + ay + xy`.
    pub fn times(&self, other: &Self, mut graph: Gates<'_>) -> Option<Self> {
        let [x, y] = [self, other].map(|number| Self {
            low: number.low - number.base,
            high: number.high - number.base,
            base: 0,
            ..number.clone()
        });
        let range = Self::spanning(
            x.low.checked_mul(y.low)?,
            x.high.checked_mul(y.high)?,
            x.step.checked_mul(y.step)?,
            0,
        )?;
        let xy = range.with_digits(graph.as_deref_mut(), |graph, xy| {
            multiply_digits(graph, &x.digits, &y.digits, xy.width())
        });
        let first = self.times_constant(other.base, graph.as_deref_mut())?;
        let second = y.times_constant(self.base, graph.as_deref_mut())?;
        first.plus(&second, graph.as_deref_mut())?.plus(&xy, graph)
    }

    pub fn is_at_least(&self, bound: i64, graph: Gates<'_>) -> Lit {
        if bound <= self.low || bound > self.high {
            return Lit::constant(bound <= self.low);
        }
        let Some(graph) = graph else { return MAYBE };
        let steps = self.in_steps(bound - self.base + self.step - 1);
        self.digits.iter().enumerate().fold(Lit::TRUE, |lower, (place, &digit)| {
            if steps >> place & 1 == 1 { graph.and([digit, lower]) } else { graph.or([digit, lower]) }
        })
    }

    /// Tests of its halves are shared between values.
    pub fn is(&self, value: i64, graph: Gates<'_>) -> Lit {
        let steps = self.in_steps(value - self.base);
        let is_possible = (self.low..=self.high).contains(&value) && self.base + steps * self.step == value;
        if !is_possible || self.low == self.high {
            return Lit::constant(is_possible);
        }
        let Some(graph) = graph else { return MAYBE };
        let (low, high) = self.digits.split_at(self.digits.len() / 2);
        let halves = [spells(graph, low, 0, steps), spells(graph, high, low.len(), steps)];
        graph.and(halves)
    }
}
