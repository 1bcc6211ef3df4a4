//! Resizing that gives Pillow's values, since the models were trained on those.

use std::f64::consts::PI;

/// Weights are fixed-point numbers with this many bits after the point.
const FRACTION_BITS: u32 = 22;

pub(super) type Pixel = [u8; 3];

#[derive(Clone, Copy)]
pub(super) enum Filter {
    /// Keys' cubic, with a = -0.5.
    Bicubic,
    Lanczos,
}

impl Filter {
    fn reach(self) -> f64 {
        match self {
            Self::Bicubic => 2.0,
            Self::Lanczos => 3.0,
        }
    }

    fn at(self, distance: f64) -> f64 {
        let x = distance.abs();
        let sinc = |x: f64| {
            if x == 0.0 {
                1.0
            } else {
                (PI * x).sin() / (PI * x)
            }
        };
        match self {
            _ if x >= self.reach() => 0.0,
            Self::Bicubic if x < 1.0 => (1.5 * x - 2.5) * x * x + 1.0,
            Self::Bicubic => -0.5 * (((x - 5.0) * x + 8.0) * x - 4.0),
            Self::Lanczos => sinc(x) * sinc(x / 3.0),
        }
    }

    /// For each of `to` outputs, the first of the `from` inputs that it draws on, and their weights.
    fn taps(self, from: usize, to: usize) -> Vec<(usize, Vec<i32>)> {
        let step = from as f64 / to as f64;
        let spread = step.max(1.0);
        let taps = |output: usize| {
            let centre = (output as f64 + 0.5) * step;
            let edge = |side: f64| (centre + side * self.reach() * spread + 0.5) as usize;
            let inputs = edge(-1.0)..edge(1.0).min(from);
            let weight = |input: usize| self.at((input as f64 - centre + 0.5) / spread);
            let total: f64 = inputs.clone().map(weight).sum();
            let fixed = |input| (weight(input) / total * f64::from(1 << FRACTION_BITS)).round();
            (inputs.start, inputs.map(|at| fixed(at) as i32).collect())
        };
        (0..to).map(taps).collect()
    }
}

/// Across and then down, with 8 bits after each. Sizes are a width and a height.
pub(super) fn resize(
    rows: impl Iterator<Item = Vec<Pixel>>,
    [from, to]: [[usize; 2]; 2],
    filter: Filter,
) -> Vec<Pixel> {
    let across = filter.taps(from[0], to[0]);
    let mut narrow = Vec::with_capacity(to[0] * from[1]);
    for row in rows {
        let pixels = across.iter().map(|(at, by)| blend(row[*at..].iter(), by));
        narrow.extend(pixels);
    }
    let mut resized = Vec::with_capacity(to[0] * to[1]);
    for (first, weights) in filter.taps(from[1], to[1]) {
        let column = |x: usize| narrow[first * to[0] + x..].iter().step_by(to[0]);
        resized.extend((0..to[0]).map(|x| blend(column(x), &weights)));
    }
    resized
}

fn blend<'a>(pixels: impl Iterator<Item = &'a Pixel>, weights: &[i32]) -> Pixel {
    let mut sums = [1_i32 << (FRACTION_BITS - 1); 3];
    for (weight, pixel) in weights.iter().zip(pixels) {
        for (sum, &level) in sums.iter_mut().zip(pixel) {
            // The weights add up to 1, so no sum comes near the limit.
            *sum = sum.wrapping_add(weight.wrapping_mul(level.into()));
        }
    }
    sums.map(|sum| (sum >> FRACTION_BITS).clamp(0, 255) as u8)
}

#[cfg(test)]
mod tests {
    use proptest::{array::uniform2, prelude::*};

    use super::*;
    use crate::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_plain_colour_stays_at_any_size(from in uniform2(1..90_usize), to in uniform2(1..90_usize), colour: Pixel) {
            for filter in [Filter::Bicubic, Filter::Lanczos] {
                let rows = std::iter::repeat_n(vec![colour; from[0]], from[1]);
                prop_assert_eq!(resize(rows, [from, to], filter), vec![colour; to[0] * to[1]]);
            }
        }

        #[test]
        fn the_same_size_changes_nothing(pixels in proptest::collection::vec(any::<Pixel>(), 35)) {
            for filter in [Filter::Bicubic, Filter::Lanczos] {
                let rows = pixels.chunks(7).map(<[Pixel]>::to_vec);
                prop_assert_eq!(&resize(rows, [[7, 5]; 2], filter), &pixels);
            }
        }
    }
}
