//! The steps around a library's int8 product, for CPUs without a tile kernel.

use crate::{
    isa::vectorised,
    quantise::{Balance, Rounder, ZERO_POINT},
    threads::{TOKENS_PER_JOB, Threads, in_parallel},
};

/// How weights are stored. Inputs are always unsigned, and both kinds give the same sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Signed,
    Unsigned,
}

impl Operand {
    /// Unsigned by signed is the fast product with VNNI. On other x86 CPUs it goes through 16-bit
    /// sums that saturate, whereas unsigned by unsigned is exact everywhere.
    pub fn for_this_cpu() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512vnni")
            || (is_x86_feature_detected!("avxvnni") && !is_x86_feature_detected!("avx512f"))
        {
            return Self::Signed;
        }
        Self::Unsigned
    }

    pub fn zero_point(self) -> u8 {
        match self {
            Self::Signed => 0,
            Self::Unsigned => ZERO_POINT,
        }
    }
}

/// Writes each row's codes, and the scale that undoes them. `factors` is [`Balance::inputs`].
pub fn quantise(
    threads: &dyn Threads,
    values: &[f32],
    factors: &[f32],
    codes: &mut [u8],
    scales: &mut [f32],
) {
    let size = TOKENS_PER_JOB * factors.len();
    let jobs =
        (values.chunks(size).zip(codes.chunks_mut(size))).zip(scales.chunks_mut(TOKENS_PER_JOB));
    in_parallel(threads, jobs, |((values, codes), scales)| {
        quantise_rows(values, factors, ZERO_POINT, codes, scales);
    });
}

fn quantise_rows(
    values: &[f32],
    factors: &[f32],
    zero_point: u8,
    codes: &mut [u8],
    scales: &mut [f32],
) {
    let (width, mut rounder) = (factors.len(), Rounder::new(factors));
    vectorised(
        #[inline(always)]
        || {
            let rows = values
                .chunks_exact(width)
                .zip(codes.chunks_exact_mut(width));
            for ((row, codes), scale) in rows.zip(scales) {
                *scale = rounder.round_to_8_bits(row, zero_point, codes);
            }
        },
    );
}

/// Turns rows of integer sums back into real numbers, and adds the bias.
pub fn rescale(
    threads: &dyn Threads,
    sums: &[i32],
    [token_scales, output_scales]: [&[f32]; 2],
    bias: &[f32],
    values: &mut [f32],
) {
    let size = TOKENS_PER_JOB * output_scales.len();
    let jobs =
        (sums.chunks(size).zip(token_scales.chunks(TOKENS_PER_JOB))).zip(values.chunks_mut(size));
    in_parallel(threads, jobs, |((sums, token_scales), values)| {
        rescale_rows(sums, token_scales, output_scales, bias, values);
    });
}

fn rescale_rows(
    sums: &[i32],
    token_scales: &[f32],
    output_scales: &[f32],
    bias: &[f32],
    values: &mut [f32],
) {
    let width = output_scales.len();
    vectorised(
        #[inline(always)]
        || {
            let rows = sums.chunks_exact(width).zip(values.chunks_exact_mut(width));
            for ((sums, values), token_scale) in rows.zip(token_scales) {
                let columns = sums.iter().zip(output_scales).zip(bias);
                for (value, ((&sum, scale), bias)) in values.iter_mut().zip(columns) {
                    *value = sum as f32 * token_scale * scale + bias;
                }
            }
        },
    );
}

pub struct QuantisedWeights {
    /// `[inputs, outputs]`.
    pub codes: Vec<u8>,
    pub scales: Vec<f32>,
}

/// `weights` is `[outputs, inputs]`, as checkpoints store it.
pub fn quantise_weights(weights: &[f32], balance: &Balance, operand: Operand) -> QuantisedWeights {
    /// Outputs quantised at a time, few enough that transposing them stays in the cache.
    const STRIP: usize = 16;
    let inputs = balance.weights.len();
    let outputs = weights.len() / inputs;
    let mut codes = vec![0; weights.len()];
    let mut scales = vec![0.0; outputs];
    let mut strip = vec![0; STRIP * inputs];
    let strips = weights.chunks(STRIP * inputs).zip(scales.chunks_mut(STRIP));
    for (index, (weights, scales)) in strips.enumerate() {
        quantise_rows(
            weights,
            &balance.weights,
            operand.zero_point(),
            &mut strip,
            scales,
        );
        for (input, row) in codes.chunks_exact_mut(outputs).enumerate() {
            for (output, code) in row[index * STRIP..][..scales.len()].iter_mut().enumerate() {
                *code = strip[output * inputs + input];
            }
        }
    }
    QuantisedWeights { codes, scales }
}
