//! Activation functions, as loops that vectorise.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use crate::vector::exp_of_negative;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// The exact form, with `erf`.
    Gelu,
    GeluTanh,
    Relu,
    Silu,
    Tanh,
}

impl Activation {
    pub const ALL: [Self; 5] = [
        Self::Gelu,
        Self::GeluTanh,
        Self::Relu,
        Self::Silu,
        Self::Tanh,
    ];

    #[inline(always)]
    pub(crate) fn apply(self, values: &mut [f32]) {
        const TANH_SLOPE: f32 = 2.0 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2;
        match self {
            Self::Gelu => each(values, |x| x * normal_share(x)),
            Self::GeluTanh => each(values, |x| {
                x * sigmoid(TANH_SLOPE * (x + 0.044_715 * x * x * x))
            }),
            // Written so that a NaN stays one.
            Self::Relu => each(values, |x| if x < 0.0 { 0.0 } else { x }),
            Self::Silu => each(values, |x| x * sigmoid(x)),
            Self::Tanh => each(values, |x| 2.0 * sigmoid(2.0 * x) - 1.0),
        }
    }
}

#[inline(always)]
fn each(values: &mut [f32], function: impl Fn(f32) -> f32) {
    for value in values {
        *value = function(*value);
    }
}

#[inline(always)]
fn sigmoid(x: f32) -> f32 {
    let small = exp_of_negative(-x.abs());
    (if x < 0.0 { small } else { 1.0 }) / (1.0 + small)
}

/// The standard normal distribution's share below `x`: Abramowitz and Stegun 7.1.26.
#[inline(always)]
fn normal_share(x: f32) -> f32 {
    const SERIES: [f32; 5] = [
        1.061_405_4,
        -1.453_152_1,
        1.421_413_8,
        -0.284_496_72,
        0.254_829_6,
    ];
    let z = x.abs() * FRAC_1_SQRT_2;
    let t = 1.0 / (1.0 + 0.327_591_1 * z);
    let mut series = 0.0;
    for coefficient in SERIES {
        series = (series + coefficient) * t;
    }
    let tail = 0.5 * series * exp_of_negative(-z * z);
    if x < 0.0 { tail } else { 1.0 - tail }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From Python's `math.erf`, `math.tanh` and `math.exp`.
    #[test]
    fn each_function_has_its_textbook_values() {
        let inputs = [-100.0, -3.0, -0.5, 0.0, 1.0, 2.5, 100.0];
        let expected = [
            [0.0, -0.00405, -0.154269, 0.0, 0.841345, 2.484476, 100.0],
            [0.0, -0.003637, -0.154286, 0.0, 0.841192, 2.484916, 100.0],
            [0.0, 0.0, 0.0, 0.0, 1.0, 2.5, 100.0],
            [0.0, -0.142278, -0.18877, 0.0, 0.731059, 2.310355, 100.0],
            [-1.0, -0.995055, -0.462117, 0.0, 0.761594, 0.986614, 1.0],
        ];
        for (activation, expected) in Activation::ALL.into_iter().zip(expected) {
            let mut values = inputs;
            activation.apply(&mut values);
            for (value, expected) in values.into_iter().zip(expected) {
                assert!(
                    (value - expected).abs() < 2e-6,
                    "{activation:?}: {value} for {expected}"
                );
            }
        }
    }
}
