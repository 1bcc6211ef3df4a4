//! Scoring a sheet's answers against its labels.

use gavel_decision::{check, round4};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Open, SheetLabel};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SheetCheck {
    pub models: Vec<ModelCheck>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ModelCheck {
    pub model: String,
    /// The name now stands for another model than the one that answered, or its files were repaired.
    #[serde(default)]
    #[schema(required)]
    pub model_changed: bool,
    /// By id.
    pub questions: IndexMap<String, CheckReport>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct CheckReport {
    /// The options' names. Every label and answer here is a place in this list.
    pub options: Vec<String>,
    /// Those with both a label and an answer.
    pub rows: usize,
    /// For a multi, the rows in which every option is right.
    pub right: usize,
    pub accuracy: f64,
    /// The low and high end of Wilson's 95% interval.
    pub interval: [f64; 2],
    pub commonest_label: SheetLabel,
    /// The accuracy of always guessing the commonest label.
    pub guessing: f64,
    /// Rows by label, then by answer. Empty for a multi.
    pub confusion: Vec<Vec<usize>>,
    /// Only for a multi: each option as a yes or no of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_option: Vec<OptionCheck>,
    /// Each tenth of the top probability that has rows, lowest first. For a multi, each option of
    /// each row counts.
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
    /// This model was taught this question, and its texts are not here to tell on which rows.
    #[serde(default)]
    #[schema(required)]
    pub maybe_taught: bool,
    /// This is a taught model, and what it learned does not apply to the question as it is worded.
    #[serde(default)]
    #[schema(required)]
    pub teaching_unused: bool,
    /// How many of these rows are among the examples that the model read. They prove nothing.
    #[serde(default)]
    #[schema(required)]
    pub among_examples: usize,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OptionCheck {
    /// Rows where it was labelled and chosen.
    pub found: usize,
    /// Labelled, but not chosen.
    pub missed: usize,
    /// Chosen, but not labelled.
    pub extra: usize,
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
    pub label: SheetLabel,
    pub answer: SheetLabel,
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

impl From<check::OptionCounts> for OptionCheck {
    fn from(counts: check::OptionCounts) -> Self {
        Self {
            found: counts.found,
            missed: counts.missed,
            extra: counts.extra,
        }
    }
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
