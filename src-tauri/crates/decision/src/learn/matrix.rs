//! The little linear algebra that a fit needs.

/// By rows.
pub(crate) type Matrix = Vec<Vec<f64>>;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `target += factor * source`.
pub(crate) fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

/// The sum of `rows`, each times its weight.
pub(super) fn combine(weights: impl Iterator<Item = f64>, rows: &Matrix) -> Vec<f64> {
    let mut sum = vec![0.0; rows.first().map_or(0, Vec::len)];
    for (weight, row) in weights.zip(rows) {
        add_scaled(&mut sum, weight, row);
    }
    sum
}

/// The inverse of a positive definite matrix, by Gauss-Jordan elimination. Those need no pivoting.
pub(super) fn invert(mut matrix: Matrix) -> Matrix {
    for place in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[place]);
        let pivot = std::mem::replace(&mut pivot_row[place], 1.0);
        pivot_row.iter_mut().for_each(|value| *value /= pivot);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[place]);
            add_scaled(row, -factor, &pivot_row);
        }
        matrix[place] = pivot_row;
    }
    matrix
}

/// The `x` for which `matrix * x = targets`, where `matrix` is positive definite. It takes a sixth of
/// the time of [`invert`].
pub(crate) fn solve(mut matrix: Matrix, mut targets: Matrix) -> Matrix {
    for place in 0..matrix.len() {
        let (done, rows) = matrix.split_at_mut(place + 1);
        let (done_targets, row_targets) = targets.split_at_mut(place + 1);
        let pivot = &done[place];
        // What is left stays symmetric, so only its upper half is kept up.
        for (at, (row, target)) in (place + 1..).zip(rows.iter_mut().zip(row_targets)) {
            let factor = -pivot[at] / pivot[place];
            add_scaled(&mut row[at..], factor, &pivot[at..]);
            add_scaled(target, factor, &done_targets[place]);
        }
    }
    for (place, row) in matrix.iter().enumerate().rev() {
        let (open, solved) = targets.split_at_mut(place + 1);
        for (factor, later) in row[place + 1..].iter().zip(solved) {
            add_scaled(&mut open[place], -factor, later);
        }
        open[place].iter_mut().for_each(|it| *it /= row[place]);
    }
    targets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_solution_gives_its_targets_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for size in 1..30 {
            let mut random = |width| {
                Matrix::from_iter((0..size).map(|_| (0..width).map(|_| rng.f64() - 0.5).collect()))
            };
            let (vectors, targets) = (random(5), random(3));
            let entry = |a: usize, b: usize| dot(&vectors[a], &vectors[b]) + f64::from(a == b);
            let matrix =
                Matrix::from_iter((0..size).map(|a| (0..size).map(|b| entry(a, b)).collect()));
            let solution = solve(matrix.clone(), targets.clone());
            for (row, target) in matrix.iter().zip(&targets) {
                let product = combine(row.iter().copied(), &solution);
                assert!(
                    product
                        .iter()
                        .zip(target)
                        .all(|(a, b)| (a - b).abs() < 1e-9)
                );
            }
        }
    }
}
