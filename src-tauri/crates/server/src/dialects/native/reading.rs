//! What a model read of a request, for `explain` and `read_all`.

use std::ops::Range;

use gavel_api::{Passage, QuestionReading, Reading};
use gavel_service::Decision;
use indexmap::IndexMap;

pub(super) fn passages(text: &str, decision: &Decision) -> IndexMap<String, Passage> {
    let passages = decision.answers.iter().map(|(id, answered)| {
        let Range { start, end } = answered.state_chars;
        let text = text.chars().take(end).skip(start).collect();
        (id.clone(), Passage { start, end, text })
    });
    passages.collect()
}

pub(super) fn reading(text: String, decision: &Decision) -> Reading {
    let length = text.chars().count();
    let questions = decision.answers.iter().map(|(id, answered)| {
        let read = match answered.state_tokens_dropped {
            0 => 0..length,
            _ => answered.state_chars.clone(),
        };
        let reading = QuestionReading {
            start: read.start,
            end: read.end,
            tokens_dropped: answered.state_tokens_dropped,
            cut_options: answered.losses.cut_options.clone(),
            alike_options: answered.losses.alike_options.clone(),
            instructions_cut: answered.losses.instructions_cut,
        };
        (id.clone(), reading)
    });
    Reading {
        tokens: decision.state_tokens,
        questions: questions.collect(),
        text,
    }
}
