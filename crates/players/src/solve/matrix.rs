//! Solves a zero-sum matrix game by the simplex method.

const EPSILON: f64 = 1e-9;

/// A Nash equilibrium: the probability of each row and of each column.
pub struct Strategies {
    pub rows: Vec<f64>,
    pub columns: Vec<f64>,
}

/// The row player maximises the payoff, and the column player minimises it.
pub fn equilibrium(payoffs: &[Vec<f64>]) -> Strategies {
    let rows = payoffs.len();
    let columns = payoffs[0].len();
    let lowest = payoffs.iter().flatten().copied().fold(f64::INFINITY, f64::min);
    // With positive payoffs A, maximise sum(y) subject to A y <= 1. The slack prices give the rows.
    let constraint = |(row, payoffs): (usize, &Vec<f64>)| {
        let slack = (0..rows).map(|other| f64::from(other == row));
        payoffs.iter().map(|payoff| payoff - lowest + 1.0).chain(slack).chain([1.0]).collect()
    };
    let mut tableau: Vec<Vec<f64>> = payoffs.iter().enumerate().map(constraint).collect();
    tableau.push([vec![-1.0; columns], vec![0.0; rows + 1]].concat());
    let last = columns + rows;
    let mut basis: Vec<_> = (columns..last).collect();
    // Bland's rule, the lowest index at each choice, cannot cycle.
    while let Some(entering) = tableau[rows][..last].iter().position(|&cost| cost < -EPSILON) {
        let ratio = |row: usize| tableau[row][last] / tableau[row][entering];
        let candidates = (0..rows).filter(|&row| tableau[row][entering] > EPSILON);
        let Some(leaving) =
            candidates.min_by(|&a, &b| ratio(a).total_cmp(&ratio(b)).then(basis[a].cmp(&basis[b])))
        else {
            break;
        };
        let pivot: Vec<_> = tableau[leaving].iter().map(|value| value / tableau[leaving][entering]).collect();
        for row in &mut tableau {
            let factor = row[entering];
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        tableau[leaving] = pivot;
        basis[leaving] = entering;
    }
    let total = tableau[rows][last];
    let weight =
        |column| basis.iter().position(|&basic| basic == column).map_or(0.0, |row| tableau[row][last]);
    Strategies {
        rows: tableau[rows][columns..last].iter().map(|price| price / total).collect(),
        columns: (0..columns).map(|column| weight(column) / total).collect(),
    }
}
