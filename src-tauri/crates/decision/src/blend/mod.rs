//! The method of the `gavel:` models: what sentence encoders, letters, examples and an NLI model
//! each say of a text, weighed into one answer. `docs/accuracy.md` has it in words, with its figures.
//!
//! Nothing here runs a model. A [`Syllabus`] lists the texts that must be encoded, and becomes a
//! [`Learner`]. That takes a [`Look`] at a state, which lists the claims for the NLI model to judge.

mod letters;
mod look;
mod regression;
mod syllabus;
mod weights;

use std::borrow::Cow;
use std::sync::Arc;

pub use look::{Learner, Look};
pub use syllabus::Syllabus;

use crate::{Answer, Json, QuestionType};

/// No checkpoint reads further than this many bytes.
const MOST_BYTES: usize = 8_000;

/// What the checkpoints made of one text, each at unit length.
#[derive(Clone, Default)]
pub struct Vectors {
    /// One for each sentence encoder.
    pub meanings: Vec<Arc<[f32]>>,
    /// From inside the NLI model, which keeps the tone and the negations that the others lose.
    pub inner: Option<Arc<[f32]>>,
}

impl Vectors {
    /// The mean of the sentence encoders' cosines.
    fn cosine(&self, other: &Vectors) -> f32 {
        let cosines = self.meanings.iter().zip(&other.meanings);
        cosines.map(|(a, b)| dot(a, b)).sum::<f32>() / self.meanings.len().max(1) as f32
    }
}

/// What is encoded of a state: its values without their keys, so that a text and a record of it are alike.
pub fn words_of(state: &Json) -> String {
    fn collect<'a>(value: &'a Json, lines: &mut Vec<Cow<'a, str>>) {
        match value {
            Json::Array(items) => items.iter().for_each(|item| collect(item, lines)),
            Json::Object(fields) => fields.iter().for_each(|(key, field)| match field {
                // These say nothing without their key.
                Json::Bool(_) | Json::Number(_) => {
                    lines.push(format!("{key}: {}", field.to_text()).into());
                }
                _ => collect(field, lines),
            }),
            Json::Null => {}
            _ => lines.push(value.to_text()),
        }
    }
    let mut lines = Vec::new();
    collect(state, &mut lines);
    lines.join("\n")
}

/// [`crate::pool_windows`], at the NLI model's own sharpness. A blend's odds of yes are softened, so
/// one window that plainly says yes would be outweighed by a dozen that say nothing.
pub fn pool_windows(mut windows: Vec<(Answer, Option<f32>)>) -> Option<(Answer, usize)> {
    let is_pooled = windows.len() > 1;
    let raise_odds = |answer: &mut Answer, power: f64| {
        if is_pooled && matches!(answer.kind, QuestionType::Noul | QuestionType::Multi) {
            for chance in &mut answer.probabilities {
                let odds_against = (1.0 / f64::from(*chance) - 1.0).max(0.0);
                *chance = (1.0 + odds_against.powf(power)).recip() as f32;
            }
        }
    };
    for (answer, _) in &mut windows {
        raise_odds(answer, weights::SOFTENING.recip());
    }
    let (mut answer, deciding) = crate::pool_windows(&windows)?;
    raise_odds(&mut answer, weights::SOFTENING);
    Some((answer, deciding))
}

/// As much of a text as any checkpoint reads.
pub fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(MOST_BYTES)]
}

/// In eight lanes, which a compiler may vectorise where it may not reorder one sum.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    lanes.into_iter().chain(rest).sum()
}
