//! A question and its answer, which the native and TypeSafe dialects share.

use gavel_decision::Json;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// One question. `instructions` and each description are a string, an object or an array.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
#[schema(as = Question)]
pub enum QuestionShape {
    Choice {
        #[schema(value_type = Option<Value>)]
        instructions: Option<Json>,
        /// 2 to 255 options: label to description or null, or an array of labels.
        #[schema(value_type = Value)]
        criteria: Json,
    },
    Score {
        #[schema(value_type = Option<Value>)]
        instructions: Option<Json>,
        /// 2 to 10 levels, lowest first.
        #[schema(value_type = Vec<Value>)]
        criteria: Json,
    },
    Noul {
        #[schema(value_type = Option<Value>)]
        instructions: Option<Json>,
        /// Descriptions of the outcomes `true` and `false`.
        #[schema(value_type = Option<IndexMap<String, Value>>)]
        criteria: Option<Json>,
    },
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Answer {
    Choice {
        /// The likeliest label.
        choice: String,
        /// How far the top probability is from chance (0) towards certainty (1).
        confidence: f64,
        probabilities: IndexMap<String, f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        laya: Option<LayaExtras>,
    },
    Score {
        /// The expected level, counted from 0.
        score: f64,
        confidence: f64,
        #[schema(value_type = IndexMap<String, Value>)]
        #[serde(deserialize_with = "crate::via_value")]
        legend: IndexMap<String, Json>,
        probabilities: IndexMap<String, f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        laya: Option<LayaExtras>,
    },
    Noul {
        /// The probability of `true`.
        noul: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        laya: Option<LayaExtras>,
    },
    /// A kind that only a newer server knows.
    #[serde(other, skip_serializing)]
    Unknown,
}

/// Only with `"extras": ["laya"]`.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct LayaExtras {
    pub confidence: f64,
    #[schema(required)]
    pub act_probability: Option<f64>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    pub input_tokens: usize,
    pub output_tokens: usize,
}
