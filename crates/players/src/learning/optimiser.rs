//! Fits a network's weights to examples by gradient descent: RMSProp, with one rate for each row.

use std::sync::Arc;

use anygame_engine::random::{Random, below, fraction};
use anygame_engine::{in_huge_pages, prefetch};
use smallvec::SmallVec;

use super::example::{Example, ReplayBuffer, SAMPLED_MOVES};
use crate::bits::set_bits;
use crate::math::{exp, sigmoid};
use crate::network::evaluator::Network;
use crate::network::features::{Actions, BIAS_ROW, Features};
use crate::network::row::{MAX_WEIGHT, Row, WIDTH};
use crate::network::symmetry::Symmetry;

/// How much of a row's mean squared gradient each step replaces.
const SQUARES_RATE: f32 = 0.01;
/// An input row that fewer examples of a batch use takes smaller steps. Rare features would otherwise learn single
/// matches by heart.
const RARE_EXAMPLES: f32 = 128.0;
const OUTPUT_FLOOR: f32 = 0.01;
/// As multiples of the inputs' rate.
const OUTPUT_RATE: f32 = 2.0;
const TABLE_RATE: f32 = 6.0;
const FAMILY_RATE: f32 = 0.5;
/// A number that is further from the batch's mean moves no more than one at this many standard deviations.
const MAX_DEVIATIONS: f32 = 4.0;
const POLICY_WEIGHT: f32 = 0.5;
/// The share of the mean hidden layer that is taken out of the outputs' gradients. The rest serves as their bias.
const CENTRING: f32 = 0.8;

fn table(count: usize, rows: impl Iterator<Item = Row<f32>>) -> Vec<Row<f32>> {
    let mut table = in_huge_pages(count);
    table.extend(rows.take(count));
    table
}

/// Sums of gradients, for the rows or for their families.
struct Gradients {
    sums: Vec<Row<f32>>,
    /// By row, how many gradients are in its sum.
    counts: Vec<u32>,
    /// By row, the mean of its squared gradients in the batches that touched it.
    squares: Vec<f32>,
}

struct Taken {
    gradient: Row<f32>,
    count: u32,
    /// Brings the gradient to a size of about 1.
    scale: f32,
}

impl Gradients {
    fn new(count: usize) -> Self {
        Self {
            sums: table(count, std::iter::repeat(Row::default())),
            counts: vec![0; count],
            squares: vec![0.0; count],
        }
    }

    #[inline(always)]
    fn add(&mut self, row: usize, gradient: &Row<f32>, factor: f32, count: u32) {
        self.sums[row].add_scaled(gradient, factor);
        self.counts[row] += count;
    }

    /// If the row was touched, takes its gradient, less `usual` for each that went into it.
    /// `floor` keeps a row that one example touched from moving as far as one that many did.
    #[inline(always)]
    fn take(&mut self, row: usize, usual: &Row<f32>, floor: f32) -> Option<Taken> {
        let count = Some(std::mem::take(&mut self.counts[row])).filter(|&count| count > 0)?;
        let mut gradient = std::mem::take(&mut self.sums[row]);
        gradient.add_scaled(usual, -(count as f32));
        let square = gradient.dot(&gradient) / WIDTH as f32;
        let mean = &mut self.squares[row];
        *mean += if *mean == 0.0 { square } else { (square - *mean) * SQUARES_RATE };
        Some(Taken { gradient, count, scale: 1.0 / (*mean + floor + 1e-12).sqrt() })
    }
}

pub struct Optimiser {
    features: Arc<Features>,
    pub symmetries: Vec<Symmetry>,
    /// That of the goals' range.
    slope: f32,
    /// The players' places among the roles.
    players: Vec<usize>,
    weights: Vec<Row<f32>>,
    /// A moving average of the weights, which is what plays. It has less of the latest batches' noise.
    average: Vec<Row<f32>>,
    gradients: Gradients,
    /// Each takes a step of its own, which moves all its rows. That is as if they shared a further row of weights.
    families: Vec<Vec<usize>>,
    /// By row.
    families_of: Vec<Vec<usize>>,
    family_gradients: Gradients,
    /// Each takes a step that moves its rows in proportion to their numbers, so a rare number is judged as its
    /// neighbours suggest.
    scales: Vec<Vec<(usize, f32)>>,
    scale_gradients: Gradients,
    /// The input rows of the present example, and its pattern in each window.
    inputs: Vec<usize>,
    patterns: Vec<u8>,
    /// The mean squared error of the values.
    value_error: f32,
    /// The mean squared gradient that one example gives an input row.
    input_square: f32,
    /// The outputs learn from how the hidden layer differs from this.
    mean_hidden: Row<f32>,
}

/// Random where it must be, so that the hidden units differ, and otherwise 0.
pub fn first_weights(features: &Features, random: &mut Random) -> Vec<Row<f32>> {
    let mut rows = vec![Row::default(); features.row_count()];
    let mut noise = |size: f32| Row(std::array::from_fn(|_| size * (2.0 * fraction(random) as f32 - 1.0)));
    rows[BIAS_ROW] = Row([0.25; WIDTH]);
    (0..features.facts.len()).for_each(|fact| rows[features.fact_row(fact)] = noise(0.02));
    features.value_rows().for_each(|row| rows[row] = noise(0.1));
    rows
}

impl Optimiser {
    pub fn new(network: &Network, symmetries: Vec<Symmetry>) -> Self {
        let features = Arc::clone(&network.features);
        let weights: Vec<_> = network.rows.iter().map(Row::dequantised).collect();
        let families = features.families();
        let mut families_of = vec![Vec::new(); weights.len()];
        for (family, rows) in families.iter().enumerate() {
            rows.iter().for_each(|&row| families_of[row].push(family));
        }
        // Where there are only wins and losses, a number is a clock, and a trend in that did harm.
        let scales = if network.goals.slope < 1.0 { features.scales() } else { Vec::new() };
        Self {
            scale_gradients: Gradients::new(scales.len()),
            scales,
            patterns: vec![0; features.windows.all.len()],
            players: features.game.player_roles().into_iter().map(|role| role.index()).collect(),
            features,
            symmetries,
            slope: network.goals.slope,
            average: weights.clone(),
            gradients: Gradients::new(weights.len()),
            weights: table(weights.len(), weights.into_iter()),
            family_gradients: Gradients::new(families.len()),
            families,
            families_of,
            inputs: Vec::new(),
            value_error: 0.1,
            input_square: 0.0,
            mean_hidden: Row::default(),
        }
    }

    pub fn set_weights(&mut self, network: &Network) {
        self.weights.iter_mut().zip(&network.rows).for_each(|(weights, row)| *weights = row.dequantised());
        self.average.clone_from(&self.weights);
    }

    /// Takes one step, on a batch of random examples.
    pub fn step(&mut self, examples: &ReplayBuffer, batch: usize, rate: f32, random: &mut Random) {
        // Fetching them all first lets the cache's misses overlap.
        let examples: Vec<_> = (0..batch).map(|_| examples.sample(random)).collect();
        examples.iter().for_each(|&example| prefetch(example));
        self.features.kernel.vectorised(
            #[inline(always)]
            || {
                for example in examples {
                    let symmetry = below(random, self.symmetries.len() + 1);
                    let moves = self.read(example, symmetry).or_else(|| self.read(example, usize::MAX));
                    self.add_gradients(example, &moves.unwrap_or_default());
                }
                self.descend(rate);
            },
        );
    }

    /// Lists the input rows of an example's image under a symmetry, and gives its moves, unless it has no image.
    /// A number past the last symmetry is the identity.
    #[inline(always)]
    fn read(&mut self, example: &Example, symmetry: usize) -> Option<SmallVec<[Actions; SAMPLED_MOVES]>> {
        let Self { features, inputs, patterns, .. } = self;
        let symmetry = self.symmetries.get(symmetry);
        inputs.clear();
        for fact in set_bits(&example.facts) {
            inputs.push(symmetry.map_or(Some(fact), |symmetry| symmetry.of_fact(fact))?);
        }
        patterns.fill(0);
        for &fact in inputs.iter() {
            for digit in features.windows.digits(fact) {
                let pattern = &mut patterns[usize::from(digit.window)];
                *pattern = pattern.wrapping_add(digit.amount);
            }
        }
        inputs.iter_mut().for_each(|fact| *fact = features.fact_row(*fact));
        inputs.push(BIAS_ROW);
        let filled = patterns[..features.windows.feature_count()]
            .iter()
            .enumerate()
            .filter(|&(_, &pattern)| pattern != 0);
        inputs.extend(filled.map(|(window, &pattern)| features.pattern_row(window, pattern)));
        let image = |actions| symmetry.map_or(Some(actions), |symmetry| symmetry.of_actions(actions));
        for &actions in &example.gates {
            inputs
                .extend(image(actions)?.iter().map(|action| features.gate_row(example.mover.into(), action)));
        }
        let mut moves = example.moves.clone();
        for actions in &mut moves {
            *actions = image(*actions)?;
        }
        Some(moves)
    }

    /// Backpropagation, with cross-entropy as the loss of both the values and the policy.
    #[inline(always)]
    fn add_gradients(&mut self, example: &Example, moves: &[Actions]) {
        let Self { features, weights, gradients, inputs, patterns, .. } = self;

        // 1. The hidden layer.
        let mut sums = Row::default();
        for &row in inputs.iter() {
            sums.add_scaled(&weights[row], 1.0);
        }
        let clipped = sums.map(|sum| sum.clamp(0.0, 1.0));
        let hidden = clipped.map(|clipped| clipped * clipped);
        let mut back = Row::default();
        self.mean_hidden.combine(&hidden, |mean, hidden| mean + (hidden - mean) * 0.005);
        let mut centred = hidden;
        centred.add_scaled(&self.mean_hidden, -CENTRING);

        // 2. The values.
        for &role in &self.players {
            let row = features.value_row(example.mover.into(), role);
            let error = sigmoid(self.slope * hidden.dot(&weights[row])) - example.values[role];
            self.value_error += (error * error - self.value_error) * 1e-4;
            back.add_scaled(&weights[row], error);
            gradients.add(row, &centred, error, 1);
        }

        // 3. The policy. Its weight follows the values' error, which is small where goals differ little.
        let rows = |actions: Actions| {
            actions.iter().map(|action| features.policy_row(example.chooser.into(), action))
        };
        let around = |actions: Actions| {
            let first = features.first_surroundings_row(example.chooser.into());
            let lookups = actions.iter().flat_map(|action| features.surroundings.lookups(action));
            lookups.map(|lookup| lookup.weight_of(patterns)).map(move |(row, unit)| (first + row, unit))
        };
        let mut logits = [0.0; SAMPLED_MOVES];
        for (logit, &actions) in logits.iter_mut().zip(moves) {
            for row in rows(actions) {
                *logit += hidden.dot(&weights[row]);
            }
            *logit += around(actions).map(|(row, unit)| weights[row].0[unit]).sum::<f32>();
        }
        let highest = logits[..moves.len()].iter().copied().fold(f32::MIN, f32::max);
        let odds = logits.map(|logit| exp(logit - highest));
        let total: f32 = odds[..moves.len()].iter().sum();
        let weight = POLICY_WEIGHT * self.value_error.sqrt();
        for (place, &actions) in moves.iter().enumerate() {
            let error = odds[place] / total - f32::from(place == 0);
            for row in rows(actions) {
                back.add_scaled(&weights[row], weight * error);
                gradients.add(row, &centred, error, 1);
            }
            for (row, unit) in around(actions) {
                gradients.sums[row].0[unit] += error;
                gradients.counts[row] += 1;
            }
        }

        // 4. The inputs.
        back.combine(&clipped, |back, clipped| if clipped < 1.0 { 2.0 * clipped * back } else { 0.0 });
        self.input_square += (back.dot(&back) / WIDTH as f32 - self.input_square) * 0.01;
        for &row in inputs.iter() {
            gradients.add(row, &back, 1.0, 1);
        }
    }

    /// The inputs are centred: their rows learn only how examples differ, and the bias alone moves the mean position's
    /// hidden layer. Without that, the many rows that are always in use would all push it at once, and overshoot.
    #[inline(always)]
    fn descend(&mut self, rate: f32) {
        let first_output = self.features.value_rows().start;
        let input_floor = RARE_EXAMPLES * self.input_square;
        let floor = |row: usize| if row < first_output { input_floor } else { OUTPUT_FLOOR };
        let first_table = self.features.first_surroundings_row(0);
        let rate = |row: usize| match row {
            _ if row < first_output => rate,
            _ if row < first_table => rate * OUTPUT_RATE,
            _ => rate * TABLE_RATE,
        };
        let nothing = Row::default();
        let per_example = 1.0 / self.gradients.counts[BIAS_ROW] as f32;
        let mean = self.gradients.sums[BIAS_ROW].map(|sum| sum * per_example);
        self.descend_scales(rate(BIAS_ROW));
        // How far the steps move the hidden layer in a mean position.
        let mut drift = Row::default();
        for (row, weights) in self.weights.iter_mut().enumerate() {
            let is_centred = row != BIAS_ROW && row < first_output;
            let usual = if is_centred { &mean } else { &nothing };
            let Some(Taken { gradient, count, scale }) = self.gradients.take(row, usual, floor(row)) else {
                continue;
            };
            let factor = -rate(row) * scale;
            weights.combine(&gradient, |weight, gradient| {
                (weight + factor * gradient).clamp(-MAX_WEIGHT, MAX_WEIGHT)
            });
            if is_centred {
                drift.add_scaled(&gradient, factor * count as f32);
            }
            for &family in &self.families_of[row] {
                self.family_gradients.add(family, &gradient, 1.0, count);
            }
        }
        for (family, rows) in self.families.iter().enumerate() {
            let taken = self.family_gradients.take(family, &nothing, floor(rows[0]));
            let Some(Taken { gradient, count, scale }) = taken else { continue };
            let factor =
                -FAMILY_RATE * rate(rows[0]) * scale / (self.families_of[rows[0]].len() as f32).sqrt();
            for &row in rows {
                self.weights[row].add_scaled(&gradient, factor);
            }
            if rows[0] < first_output {
                drift.add_scaled(&gradient, factor * count as f32);
            }
        }
        self.weights[BIAS_ROW].add_scaled(&drift, -per_example);
    }

    /// The numbers are standardised over the batch, so these steps leave the mean position where it is.
    #[inline(always)]
    fn descend_scales(&mut self, rate: f32) {
        let Self { scales, gradients, scale_gradients, weights, .. } = self;
        for (place, scale) in scales.iter().enumerate() {
            let sum = |of: &dyn Fn(f32) -> f32| -> f32 {
                scale.iter().map(|&(row, number)| gradients.counts[row] as f32 * of(number)).sum()
            };
            let count = sum(&|_| 1.0);
            // Only a number that every position has is a score or a clock.
            if count < gradients.counts[BIAS_ROW] as f32 {
                continue;
            }
            let mean = sum(&|number| number) / count;
            let deviation = (sum(&|number| (number - mean) * (number - mean)) / count).sqrt().max(1.0);
            let standard = |number: f32| ((number - mean) / deviation).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS);
            for &(row, number) in scale.iter().filter(|&&(row, _)| gradients.counts[row] > 0) {
                scale_gradients.add(place, &gradients.sums[row], standard(number), 1);
            }
            let floor = RARE_EXAMPLES * self.input_square;
            let Some(Taken { gradient, scale: size, .. }) =
                scale_gradients.take(place, &Row::default(), floor)
            else {
                continue;
            };
            for &(row, number) in scale {
                weights[row].add_scaled(&gradient, -rate * size * standard(number));
            }
        }
    }

    /// Moves the average this share of the way to the weights, and gives it in whole numbers.
    pub fn averaged(&mut self, share: f32) -> Vec<Row<i16>> {
        let mut rows = Vec::with_capacity(self.weights.len());
        self.features.kernel.vectorised(
            #[inline(always)]
            || {
                for (average, weights) in self.average.iter_mut().zip(&self.weights) {
                    average.combine(weights, |average, weight| average + share * (weight - average));
                    rows.push(average.quantised());
                }
            },
        );
        rows
    }
}
