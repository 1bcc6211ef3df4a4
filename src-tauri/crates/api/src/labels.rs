//! Labelling a sheet's rows.

use gavel_decision::{Question, QuestionType};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::SheetRow;

/// An option's number or, for a multi, the numbers of all that apply.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum SheetLabel {
    One(usize),
    Several(Vec<usize>),
}

impl SheetLabel {
    pub fn new(question: &Question, options: &[usize]) -> Self {
        match options {
            &[option] if question.kind() != QuestionType::Multi => Self::One(option),
            _ => Self::Several(options.to_vec()),
        }
    }

    pub fn options(&self) -> &[usize] {
        match self {
            Self::One(option) => std::slice::from_ref(option),
            Self::Several(options) => options,
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct LabelRequest {
    pub row: usize,
    pub question: String,
    /// Absent or null takes the label away. For a multi, `[]` says that no option applies.
    pub option: Option<SheetLabel>,
    /// The row was picked at random, as `/review` said. If absent, a label that is changed keeps its own.
    pub random: Option<bool>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct LabelColumnRequest {
    pub question: String,
    pub column: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ColumnLabels {
    pub matched: usize,
    pub empty: usize,
    /// The commonest 100 texts that name no option.
    pub unknown: Vec<UnknownLabel>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct UnknownLabel {
    pub text: String,
    /// How many rows have it.
    pub rows: usize,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SheetExamplesRequest {
    /// Saves a copy under this new name. A built-in preset needs one, as do questions without a preset.
    pub name: Option<String>,
}

/// Both numbers are over all questions.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct SheetExamples {
    pub preset: String,
    pub added: usize,
    /// Examples whose state was there already.
    pub replaced: usize,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ReviewRows {
    pub rows: Vec<ReviewRow>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ReviewRow {
    #[serde(flatten)]
    pub row: SheetRow,
    /// Picked at random, not for being uncertain.
    pub random: bool,
}
