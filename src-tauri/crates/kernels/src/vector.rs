//! Plain loops, shaped so that the compiler vectorises them for the CPU at hand.

pub(crate) const LANES: usize = 16;

/// Starts on a cache line. A vector that straddles two is slow to read back after it is written.
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub T);

/// Folds in independent lanes, which a compiler may not do to floats by itself.
#[inline(always)]
pub(crate) fn reduce<T: Copy>(values: &[T], start: T, combine: impl Fn(T, T) -> T) -> T {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = combine(lanes[lane], chunk[lane]);
        }
    }
    for width in [8, 4, 2, 1] {
        for lane in 0..width {
            lanes[lane] = combine(lanes[lane], lanes[lane + width]);
        }
    }
    let mut result = lanes[0];
    for &value in rest {
        result = combine(result, value);
    }
    result
}

/// One instruction, unlike `f32::max`, which must look for NaN.
#[inline(always)]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The largest absolute value, or NaN if there is one.
#[inline(always)]
pub(crate) fn largest_magnitude(values: &[f32]) -> f32 {
    // Without their signs, floats sort as their bits do, with NaN last.
    f32::from_bits(
        values
            .iter()
            .fold(0, |largest, value| largest.max(value.abs().to_bits())),
    )
}

/// The Euclidean length.
#[inline(always)]
pub(crate) fn length(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] += chunk[lane] * chunk[lane];
        }
    }
    let rest: f32 = rest.iter().map(|value| value * value).sum();
    (reduce(&lanes, 0.0, |a, b| a + b) + rest).sqrt()
}

/// Adding this to a small number leaves the nearest integer in the sum's lowest bits.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

/// `e^x` for `x <= 0`, to a few units in the last place, and exactly 0 below -60.
#[inline(always)]
pub(crate) fn exp_of_negative(x: f32) -> f32 {
    // ln 2 in two parts, the first short enough that its multiples are exact.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    const TAYLOR: [f32; 7] = [
        1.0 / 720.0,
        1.0 / 120.0,
        1.0 / 24.0,
        1.0 / 6.0,
        0.5,
        1.0,
        1.0,
    ];

    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let power = rounded - ROUNDER;
    let rest = x - power * LN_2_HIGH - power * LN_2_LOW;
    let mut series = 1.0 / 5040.0;
    for coefficient in TAYLOR {
        series = series * rest + coefficient;
    }
    let two_to_the_power = f32::from_bits(rounded.to_bits().wrapping_add(127).wrapping_shl(23));
    // The cut keeps subnormal numbers, which are slow, out of the products that follow.
    if x < -60.0 {
        0.0
    } else {
        series * two_to_the_power
    }
}

/// Turns scores into softmax weights, save for the division by their sum, which it returns.
#[inline(always)]
pub(crate) fn exponentiate(scores: &mut [f32]) -> f32 {
    exponentiate_from(largest(scores), scores)
}

#[inline(always)]
pub(crate) fn largest(values: &[f32]) -> f32 {
    reduce(values, f32::MIN, larger)
}

/// As [`exponentiate`], where `top` is no less than any score.
#[inline(always)]
pub(crate) fn exponentiate_from(top: f32, scores: &mut [f32]) -> f32 {
    for score in scores.iter_mut() {
        *score = exp_of_negative(*score - top);
    }
    reduce(scores, 0.0, |a, b| a + b)
}

/// Turns each value of the first half with its partner in the second. `rotation` holds their
/// cosines, and then their sines.
#[inline(always)]
pub(crate) fn rotate(vector: &mut [f32], rotation: &[f32]) {
    let (cosines, sines) = rotation.split_at(rotation.len() / 2);
    let (firsts, seconds) = vector.split_at_mut(cosines.len());
    for ((x, y), (cos, sin)) in firsts
        .iter_mut()
        .zip(seconds)
        .zip(cosines.iter().zip(sines))
    {
        (*x, *y) = (*x * cos - *y * sin, *y * cos + *x * sin);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_agrees_with_the_standard_library() {
        for step in 0..60_000 {
            let x = step as f32 / -1000.0;
            let expected = f64::from(x).exp();
            let error = (f64::from(exp_of_negative(x)) - expected).abs() / expected;
            assert!(error < 4e-7, "e^{x} is off by {error}");
        }
    }

    #[test]
    fn huge_and_masked_scores_give_finite_weights() {
        let mut scores = [5000.0, f32::NEG_INFINITY, 5000.0, -5000.0];
        assert_eq!(exponentiate(&mut scores), 2.0);
        assert_eq!(scores, [1.0, 0.0, 1.0, 0.0]);
    }
}
