//! The limits that need no tokenizer. They come before any check of a question's form.

use gavel_api::Code;
use gavel_decision::{Json, Object};

use super::errors::{invalid, quoted};
use crate::error::{ApiError, CodeExt};

pub(super) const MAX_BODY_BYTES: usize = 2 << 20;
pub(super) const MAX_STATES: usize = 64;
pub(super) const MAX_CHOICE_OPTIONS: usize = 100;
const MAX_TOURNAMENT_OPTIONS: usize = 255;
const MAX_QUESTIONS: usize = 64;
const MAX_SCORE_LEVELS: usize = 32;
const MAX_TOTAL_OPTIONS: usize = 512;
const MAX_STATE_CHARS: usize = 50_000;

pub(super) fn at_most(limit: usize, count: usize, what: &str) -> Result<(), ApiError> {
    if count > limit {
        return Err(Code::RequestTooLarge.error(format!("too many {what} ({count} > {limit})")));
    }
    Ok(())
}

pub(super) fn check_questions(questions: &Object, has_tournament: bool) -> Result<(), ApiError> {
    at_most(MAX_QUESTIONS, questions.len(), "questions")?;
    let max_choices = match has_tournament {
        true => MAX_TOURNAMENT_OPTIONS,
        false => MAX_CHOICE_OPTIONS,
    };
    let mut total = 0;
    for (id, question) in questions {
        let (id, kind) = (quoted(id), question.get("type").and_then(Json::as_str));
        let (limit, count, what) = match (kind, question.get("criteria")) {
            (Some("choice"), Some(Json::Object(all))) => (max_choices, all.len(), "choice options"),
            (Some("choice"), Some(Json::Array(all))) => (max_choices, all.len(), "choice options"),
            (Some("score"), Some(Json::Array(all))) => {
                (MAX_SCORE_LEVELS, all.len(), "score levels")
            }
            _ => continue,
        };
        at_most(limit, count, &format!("{what} for {id}"))?;
        if kind == Some("score")
            && let Some(levels) = question.get("criteria").and_then(Json::as_array)
            && let Some(index) = levels.iter().position(Json::is_null)
        {
            return Err(invalid(format!(
                "score question {id} has a null level at index {index}; \
                 give every level a description"
            )));
        }
        total += count;
    }
    at_most(MAX_TOTAL_OPTIONS, total, "answer options across questions")
}

pub(super) fn check_state(state: &Json) -> Result<(), ApiError> {
    let chars = state.to_text().chars().count();
    if chars > MAX_STATE_CHARS {
        let detail = format!("state too large ({chars} > {MAX_STATE_CHARS} chars)");
        return Err(Code::RequestTooLarge.error(detail));
    }
    Ok(())
}
