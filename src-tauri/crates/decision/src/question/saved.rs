//! A `questions` object as it was saved, apart from what it learns from.

use super::{Question, parse_questions};
use crate::{Json, Object};

impl Question {
    /// Whether the two ask the same, whatever their `examples` and `otherwise`.
    pub fn is_worded_as(&self, other: &Question) -> bool {
        self.instructions == other.instructions && self.criteria == other.criteria
    }
}

pub fn without_examples(questions: &Json) -> Json {
    without(questions, &["examples"])
}

/// Stored questions as a request may hold them, which is without any field that
/// [`parse_stored_questions`](super::parse_stored_questions) passes over.
pub fn sendable_questions(stored: Json) -> Json {
    match parse_questions(&stored) {
        Ok(_) => stored,
        Err(_) => without(&stored, &["examples", "otherwise"]),
    }
}

/// The id of each question that has examples, with their number.
pub fn example_counts(questions: &Json) -> impl Iterator<Item = (&str, usize)> {
    let questions = questions.as_object().into_iter().flatten();
    let counts = questions.filter_map(|(id, question)| {
        Some((id.as_str(), question.get("examples")?.as_array()?.len()))
    });
    counts.filter(|&(_, count)| count > 0)
}

fn without(questions: &Json, fields: &[&str]) -> Json {
    let rest = |question: &Object| {
        let kept = (question.iter()).filter(|(field, _)| !fields.contains(&field.as_str()));
        Json::object(kept.map(|(field, value)| (field.as_str(), value.clone())))
    };
    let questions = questions.as_object().into_iter().flatten();
    Json::object(questions.filter_map(|(id, it)| Some((id.as_str(), rest(it.as_object()?)))))
}
