//! What a taught model learned.

use gavel_decision::learn::{Estimate, Head};
use gavel_decision::{Json, Question, parse_stored_questions};
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaughtQuestion {
    /// The id that it was taught under. The head answers under any.
    pub id: String,
    pub question: Json,
    pub basis: Basis,
    pub labels: usize,
    pub estimate: Estimate,
    /// The sha256 of its labelled texts, which may have been erased since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub examples: Option<String>,
    /// `None` on a model that reads examples, which answers from the texts themselves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<Head>,
}

/// What computed the features that a head was fitted on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Basis {
    /// The base model, or its router's target.
    pub model: String,
    /// See [`Manifest::checkpoint`](crate::Manifest::checkpoint).
    pub checkpoint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wording: Option<String>,
    pub layout_version: u32,
    /// `int8`, `mixed`, `int16`, `fp16` or `fp32`.
    pub precision: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptExample {
    pub state: Json,
    /// Release 0.1 wrote a single `option`.
    #[serde(alias = "option", deserialize_with = "one_or_many")]
    pub options: Vec<usize>,
    pub is_random: bool,
    /// The id of the sheet that it is a row of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
}

impl KeptExample {
    /// The same for texts that differ only in case or spacing, which count as one.
    pub fn key(state: &Json) -> String {
        state.to_text().to_lowercase().split_whitespace().collect()
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<usize>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Options {
        One(usize),
        Many(Vec<usize>),
    }
    Ok(match Options::deserialize(from)? {
        Options::One(option) => vec![option],
        Options::Many(options) => options,
    })
}

impl TaughtQuestion {
    /// Whether it was taught under this id, or is the head for an option of a multi that was.
    pub fn is_under(&self, id: &str) -> bool {
        let rest = self.id.strip_prefix(id);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(": "))
    }

    pub fn parse(&self) -> Option<Question> {
        let asked = Json::object([(self.id.as_str(), self.question.clone())]);
        Some(parse_stored_questions(&asked).ok()?.pop()?.1)
    }
}
