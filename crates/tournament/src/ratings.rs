//! A Bradley–Terry fit over all results at once.

/// Elo points in one unit of log odds.
const SCALE: f64 = 400.0 / std::f64::consts::LN_10;
const MEAN: f64 = 1500.0;
/// The spread of ratings that is assumed beforehand. It keeps an unbeaten player's rating finite.
const PRIOR_SPREAD: f64 = 700.0;
const MAX_ROUNDS: usize = 60;

/// The points that a player took from a rival, and those that were at stake.
#[derive(Clone, Copy, Debug, Default)]
pub struct Points {
    pub taken: f64,
    pub at_stake: f64,
}

impl std::ops::Add for Points {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { taken: self.taken + other.taken, at_stake: self.at_stake + other.at_stake }
    }
}

/// By player and rival.
pub type CrossTable = Vec<Vec<Points>>;

pub struct Rating {
    pub value: f64,
    /// Half the width of its 95% interval, relative to the field.
    pub margin: f64,
}

pub fn fit(table: &CrossTable) -> Vec<Rating> {
    let count = table.len();
    let precision = (SCALE / PRIOR_SPREAD).powi(2);
    let mut strengths = vec![0.0_f64; count];
    let mut covariance = Vec::new();
    // Newton's method on the log of the posterior, whose curvature then gives the uncertainty.
    for _ in 0..MAX_ROUNDS {
        let mut slope: Vec<_> = strengths.iter().map(|strength| -precision * strength).collect();
        let mut curvature = vec![vec![0.0; count]; count];
        for (player, row) in table.iter().enumerate() {
            curvature[player][player] += precision;
            for (rival, &Points { taken, at_stake }) in row.iter().enumerate() {
                let chance = 1.0 / (1.0 + (strengths[rival] - strengths[player]).exp());
                slope[player] += taken - at_stake * chance;
                curvature[player][player] += at_stake * chance * (1.0 - chance);
                curvature[player][rival] -= at_stake * chance * (1.0 - chance);
            }
        }
        covariance = inverse(curvature);
        let step: Vec<f64> =
            covariance.iter().map(|row| row.iter().zip(&slope).map(|(a, b)| a * b).sum()).collect();
        let longest = step.iter().fold(0.0, |longest, part| part.abs().max(longest));
        strengths
            .iter_mut()
            .zip(step)
            .for_each(|(strength, part)| *strength += part / (longest / 2.0).max(1.0));
        if longest < 1e-7 {
            break;
        }
    }
    let row_means: Vec<f64> = covariance.iter().map(|row| row.iter().sum::<f64>() / count as f64).collect();
    let grand_mean = row_means.iter().sum::<f64>() / count as f64;
    let variance =
        |player: usize| (covariance[player][player] - 2.0 * row_means[player] + grand_mean).max(0.0);
    (0..count)
        .map(|player| Rating {
            value: MEAN + SCALE * strengths[player],
            margin: 1.96 * SCALE * variance(player).sqrt(),
        })
        .collect()
}

/// Gauss–Jordan in place. The matrix is positive definite, so it needs no pivoting.
fn inverse(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for pivot in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[pivot]);
        let divisor = std::mem::replace(&mut pivot_row[pivot], 1.0);
        pivot_row.iter_mut().for_each(|value| *value /= divisor);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&pivot_row).for_each(|(value, above)| *value -= factor * above);
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}
