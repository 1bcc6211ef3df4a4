//! Scoring a sheet's answers against its labels.

use gavel_decision::{check, round4};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Open;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SheetCheck {
    pub models: Vec<ModelCheck>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ModelCheck {
    pub model: String,
    /// By id.
    pub questions: IndexMap<String, CheckReport>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct CheckReport {
    /// The options' names. Every label and answer here is a place in this list.
    pub options: Vec<String>,
    /// Those with both a label and an answer.
    pub rows: usize,
    pub right: usize,
    pub accuracy: f64,
    /// The low and high end of Wilson's 95% interval.
    pub interval: [f64; 2],
    pub commonest_label: usize,
    /// The accuracy of always guessing the commonest label.
    pub guessing: f64,
    /// Rows by label, then by answer.
    pub confusion: Vec<Vec<usize>>,
    /// Each tenth of the top probability that has rows, lowest first.
    pub calibration: Vec<CalibrationBin>,
    pub calibration_error: f64,
    /// The ten surest wrong answers, surest first.
    pub mistakes: Vec<Mistake>,
    /// Null unless one is shown to help.
    #[schema(required)]
    pub threshold: Option<Threshold>,
    #[schema(value_type = BaselineComparison)]
    pub verdict: Open<BaselineComparison>,
    pub sentence: String,
    /// Some rows were labelled because a model was unsure of them, so they are no fair sample.
    pub biased: bool,
    /// This model was taught on some of these rows, so the figures flatter it.
    pub taught: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct CalibrationBin {
    pub from: f64,
    pub to: f64,
    pub rows: usize,
    pub mean_probability: f64,
    pub accuracy: f64,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Mistake {
    /// The row's `index`.
    pub row: usize,
    /// The first 300 characters of what the model read.
    pub text: String,
    pub label: usize,
    pub answer: usize,
    pub confidence: f64,
}

/// What comes of trusting only the answers with at least this confidence.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Threshold {
    pub confidence: f64,
    pub rows: usize,
    /// Their share of all the rows.
    pub coverage: f64,
    pub accuracy: f64,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = CheckVerdict)]
pub enum BaselineComparison {
    TooFewRows,
    NoBetterThanGuessing,
    BetterThanGuessing,
}

impl From<check::Bin> for CalibrationBin {
    fn from(bin: check::Bin) -> Self {
        Self {
            from: bin.from,
            to: bin.to,
            rows: bin.accuracy.of,
            mean_probability: round4(bin.mean_probability),
            accuracy: round4(bin.accuracy.value()),
        }
    }
}

impl From<check::Threshold> for Threshold {
    fn from(threshold: check::Threshold) -> Self {
        Self {
            confidence: threshold.confidence,
            rows: threshold.coverage.count,
            coverage: round4(threshold.coverage.value()),
            accuracy: round4(threshold.accuracy.value()),
        }
    }
}

impl From<check::BaselineComparison> for BaselineComparison {
    fn from(comparison: check::BaselineComparison) -> Self {
        match comparison {
            check::BaselineComparison::TooFewRows => Self::TooFewRows,
            check::BaselineComparison::NoBetterThanGuessing => Self::NoBetterThanGuessing,
            check::BaselineComparison::BetterThanGuessing => Self::BetterThanGuessing,
        }
    }
}
