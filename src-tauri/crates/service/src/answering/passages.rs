//! Which window of a long state decides a question.

use gavel_decision::{Answer, QuestionType};

/// The window with the highest rank decides. Most of a long text says nothing on a question, and an
/// average would drown the part that does.
///
/// `support` is the model's evidence for its best option, where that compares between windows.
pub(crate) fn rank(answer: &Answer, support: Option<f32>) -> f64 {
    match answer.kind {
        // What is true of any part, or most intense in one, holds for the whole.
        QuestionType::Noul | QuestionType::Score => answer.expected_value(),
        QuestionType::Choice => support.map_or(answer.top_probability(), f64::from),
    }
}
