//! Whether an answer is sure enough to act on.

use std::collections::HashMap;

use crate::{Answer, QuestionType, bucket, round4};

/// The least top probability that an answer needs, by its type and number of options.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gate {
    /// For every answer whose bucket is not listed.
    pub default: f64,
    /// Keyed like temperatures, such as `choice:3-5`.
    pub by_bucket: HashMap<String, f64>,
}

impl Gate {
    pub fn is_bucket(key: &str) -> bool {
        // One number of options from each size of bucket.
        let has = |kind| [2, 3, 6, 11].iter().any(|&size| bucket(kind, size) == key);
        QuestionType::ALL.into_iter().any(has)
    }

    pub fn threshold(&self, answer: &Answer) -> f64 {
        let key = bucket(answer.kind, answer.probabilities.len());
        self.by_bucket.get(&key).copied().unwrap_or(self.default)
    }

    /// Judges the rounded figure, which is the one that a client sees.
    pub fn passes(&self, answer: &Answer) -> bool {
        round4(answer.top_probability()) >= self.threshold(answer)
    }
}

/// Jev's confidence in a choice or a score, from probabilities that need not add up to 1.
///
/// A score's is how much closer its levels lie to the likeliest than even ones lie to the middle.
pub fn jev_confidence(kind: QuestionType, probabilities: &[f64]) -> f64 {
    let count = probabilities.len() as f64;
    let total: f64 = probabilities.iter().sum();
    if count <= 1.0 {
        return 1.0;
    }
    let top = probabilities.iter().copied().fold(0.0, f64::max);
    if kind != QuestionType::Score {
        return ((count * (top / total) - 1.0) / (count - 1.0)).max(0.0);
    }
    let mode = probabilities.iter().position(|&p| p == top).unwrap_or(0);
    let (mut spread, mut even_spread) = (0.0, 0.0);
    for (level, p) in probabilities.iter().enumerate() {
        spread += p / total * level.abs_diff(mode) as f64;
        even_spread += (level as f64 - (count - 1.0) / 2.0).abs() / count;
    }
    (1.0 - spread / even_spread).max(0.0)
}
