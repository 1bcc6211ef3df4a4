//! Learning one question from labels: a small head over what the answering pass computes anyway.
//!
//! A ridge regression on the state's vector predicts what the labels add to the model's answer. A
//! blend of the two, fitted on leave-one-out predictions, decides how far to trust each and calibrates
//! the result. `docs/teaching.md` has the method and its figures.

mod blend;
mod features;
mod fit;
mod head;
mod judge;
pub(crate) mod matrix;
mod ridge;

pub use features::Features;
pub use head::Head;
pub use judge::{Estimate, Finding, Learned, Quality, Trial, judge_examples, learn};

/// With fewer labels nothing is fitted.
pub const MIN_LABELS: usize = 10;
/// The fit's time grows with the cube of the labels, so callers pass no more than this.
pub const MAX_LABELS: usize = 1000;

/// One text's label. No text may come twice, or it would vouch for itself when held out.
#[derive(Debug, Clone, Copy)]
pub struct Labelled<'a> {
    pub features: &'a Features,
    pub option: usize,
    /// Whether the row was picked without a look at the model's answer.
    pub is_random: bool,
}

pub(crate) fn softmax(logits: &[f64]) -> Vec<f64> {
    let top = logits.iter().copied().fold(f64::MIN, f64::max);
    let weights: Vec<f64> = logits.iter().map(|logit| (logit - top).exp()).collect();
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1) as f64;
    values.sum::<f64>() / count
}
