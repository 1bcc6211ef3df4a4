//! One question's probabilities and the figures that follow from them, all unrounded.

pub mod calibration;
pub mod gate;
pub mod windows;

use crate::QuestionType;

#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    pub kind: QuestionType,
    /// In option order; for a noul, `[false, true]`. A multi's are each on its own, and need not add up.
    pub probabilities: Vec<f32>,
    /// `None` for a model without an act head.
    pub act_probability: Option<f32>,
}

/// Below this confidence an answer is unsure. The window has the same figure in `answers/describe.ts`.
pub const SURE_FROM: f64 = 0.3;

/// Rounds the exact value to four decimals, ties to even, as Python's `round` does.
pub fn round4(value: impl Into<f64>) -> f64 {
    let value = value.into();
    format!("{value:.4}").parse().unwrap_or(value)
}

/// Rounds shares of a whole to four decimals that add up to exactly 1, by largest remainder.
pub fn round_shares(shares: &[f32]) -> Vec<f64> {
    const UNITS: f64 = 10_000.0;
    let total: f64 = shares.iter().copied().map(f64::from).sum();
    let exact = Vec::from_iter(shares.iter().map(|&it| UNITS * f64::from(it) / total));
    let mut units = Vec::from_iter(exact.iter().map(|it| it.floor()));
    let mut by_remainder = Vec::from_iter(0..exact.len());
    by_remainder.sort_by(|&a, &b| exact[b].fract().total_cmp(&exact[a].fract()));
    let spare = UNITS - units.iter().sum::<f64>();
    for &place in by_remainder.iter().take(spare as usize) {
        units[place] += 1.0;
    }
    units.into_iter().map(|it| it / UNITS).collect()
}

impl Answer {
    /// The likeliest option; the first of them on a tie.
    pub fn top(&self) -> usize {
        let top = self.top_probability();
        self.values().position(|p| p == top).unwrap_or(0)
    }

    pub fn top_probability(&self) -> f64 {
        self.values().fold(0.0, f64::max)
    }

    /// The options of a multi that are likelier to apply than not.
    pub fn chosen(&self) -> impl Iterator<Item = usize> {
        let options = self.values().enumerate();
        options.filter_map(|(option, p)| (round4(p) > 0.5).then_some(option))
    }

    /// The mean option index: a score's value, and a noul's probability of `true`.
    pub fn expected_value(&self) -> f64 {
        let weighted = self.values().enumerate().map(|(i, p)| i as f64 * p);
        weighted.sum()
    }

    /// TypeSafe's confidence: how far the top probability is from chance towards 1. A multi's is
    /// that of its least sure option.
    pub fn confidence(&self) -> f64 {
        if self.kind == QuestionType::Multi {
            return (self.values()).fold(1.0, |least, p| (2.0 * p - 1.0).abs().min(least));
        }
        match self.probabilities.len() as f64 {
            ..=1.0 => 1.0,
            options => ((options * self.top_probability() - 1.0) / (options - 1.0)).clamp(0.0, 1.0),
        }
    }

    /// Laya's confidence: one less the normalised entropy; for a noul, the top probability.
    pub fn laya_confidence(&self) -> f64 {
        let options = self.probabilities.len() as f64;
        if self.kind == QuestionType::Noul {
            return self.top_probability();
        }
        if self.kind == QuestionType::Multi {
            return (1.0 + self.confidence()) / 2.0;
        }
        if options <= 1.0 {
            return 1.0;
        }
        let entropy: f64 = self.values().map(|p| -p * p.max(1e-12).ln()).sum();
        (1.0 - entropy / options.ln()).clamp(0.0, 1.0)
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.probabilities.iter().map(|&p| f64::from(p))
    }
}
