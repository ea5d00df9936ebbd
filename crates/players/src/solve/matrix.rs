//! Solves a zero-sum matrix game by the simplex method.

const EPSILON: f64 = 1e-9;

/// Optimal mixed strategies for the row player, who maximises, and the column player.
pub fn strategies(payoffs: &[Vec<f64>]) -> [Vec<f64>; 2] {
    let (rows, columns) = (payoffs.len(), payoffs[0].len());
    let lowest = payoffs.iter().flatten().copied().fold(f64::INFINITY, f64::min);
    // With positive payoffs A, maximise sum(y) subject to A y <= 1. The slack prices give the rows.
    let constraint = |(row, payoffs): (usize, &Vec<f64>)| {
        let slack = (0..rows).map(|other| f64::from(other == row));
        payoffs.iter().map(|payoff| payoff - lowest + 1.0).chain(slack).chain([1.0]).collect()
    };
    let mut table: Vec<Vec<f64>> = payoffs.iter().enumerate().map(constraint).collect();
    table.push([vec![-1.0; columns], vec![0.0; rows + 1]].concat());
    let (mut basis, last): (Vec<_>, _) = ((columns..columns + rows).collect(), columns + rows);
    // Bland's rule, the lowest index at each choice, cannot cycle.
    while let Some(entering) = table[rows][..last].iter().position(|&cost| cost < -EPSILON) {
        let ratio = |row: usize| table[row][last] / table[row][entering];
        let candidates = (0..rows).filter(|&row| table[row][entering] > EPSILON);
        let Some(leaving) =
            candidates.min_by(|&a, &b| ratio(a).total_cmp(&ratio(b)).then(basis[a].cmp(&basis[b])))
        else {
            break;
        };
        let pivot: Vec<_> = table[leaving].iter().map(|value| value / table[leaving][entering]).collect();
        for row in &mut table {
            let factor = row[entering];
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        (table[leaving], basis[leaving]) = (pivot, entering);
    }
    let total = table[rows][last];
    let weight = |column| basis.iter().position(|&basic| basic == column).map_or(0.0, |row| table[row][last]);
    [
        table[rows][columns..last].iter().map(|price| price / total).collect(),
        (0..columns).map(|column| weight(column) / total).collect(),
    ]
}
