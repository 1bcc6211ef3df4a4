//! One answer from the windows of a long text.
//!
//! Most of a long text says nothing on a question, and an average would drown the part that does.
//! The surest window alone would mislead too, since among many one looks sure by chance. So any one
//! window is taken to hold the answer, each as likely as the next, and they count by their evidence.

use crate::{Answer, QuestionType};

/// Below this, a probability is the rounding of a model's output.
const LEAST_PROBABILITY: f64 = 1e-6;

/// The pooled answer, and the window that did most for it. `None` if there are no windows.
///
/// Each comes with the logit of its best option, if the model's logits compare between texts.
pub fn pool_windows(windows: &[(Answer, Option<f32>)]) -> Option<(Answer, usize)> {
    let (first, _) = windows.first()?;
    if windows.len() == 1 {
        return Some((first.clone(), 0));
    }
    let options = 0..first.probabilities.len();
    let chance = |answer: &Answer, option: usize| f64::from(answer.probabilities[option]);
    let against = |doubt: f64| -doubt.max(LEAST_PROBABILITY).ln();
    // The logarithm of how much a window counts for an option.
    let evidence = |(answer, support): &(Answer, Option<f32>), option| match answer.kind {
        // What is true of any part, or intense in one, holds for the whole: this averages the odds.
        QuestionType::Noul | QuestionType::Score => against(chance(answer, 0)),
        QuestionType::Multi => against(1.0 - chance(answer, option)),
        QuestionType::Choice => match support {
            Some(best) => f64::from(*best) - answer.top_probability().ln(),
            None => against(1.0 - answer.top_probability()),
        },
    };
    let pooled = options.map(|option| {
        let evidence = Vec::from_iter(windows.iter().map(|window| evidence(window, option)));
        let shares = crate::learn::softmax(&evidence).into_iter().zip(windows);
        shares
            .map(|(share, (answer, _))| share * chance(answer, option))
            .sum::<f64>() as f32
    });
    let mut answer = Answer {
        probabilities: pooled.collect(),
        ..first.clone()
    };
    let top = answer.top();
    let part = |window: &(Answer, _)| match answer.kind {
        QuestionType::Noul | QuestionType::Score => window.0.expected_value(),
        QuestionType::Choice | QuestionType::Multi => {
            evidence(window, top) + chance(&window.0, top).ln()
        }
    };
    let deciding =
        (0..windows.len()).max_by(|&a, &b| part(&windows[a]).total_cmp(&part(&windows[b])))?;
    answer.act_probability = windows[deciding].0.act_probability;
    Some((answer, deciding))
}
