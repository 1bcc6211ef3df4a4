//! What the use cases of sheets take and give. Rows, columns and options are numbered from 0.

use gavel_decision::learn::Features;
use gavel_decision::{Answer, Json, ModelName, Question, Questions};
use gavel_table::{Choices, Format, TableError};
use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone)]
pub struct Sheet {
    pub id: String,
    /// The file's name, without its folder.
    pub name: String,
    pub format: Format,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
    pub worksheets: Vec<String>,
    pub worksheet: Option<String>,
    /// Why it has no rows yet.
    pub problem: Option<ReadProblem>,
    pub columns: Vec<String>,
    pub rows: usize,
    pub suggested_column: Option<String>,
    /// Its rows are the pictures of a folder.
    pub pictures: bool,
    /// A sentence about that folder's other files.
    pub left_out: Option<String>,
    pub preview: Vec<Vec<String>>,
    pub state: SheetState,
    pub run: Option<SheetRun>,
    /// By question id.
    pub labelled: IndexMap<String, usize>,
}

/// Why a file cannot be read until the user chooses.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReadProblem {
    pub message: String,
    pub choices: Choices,
}

impl ReadProblem {
    pub(crate) fn of(error: &TableError) -> Option<Self> {
        Some(ReadProblem {
            message: error.to_string(),
            choices: error.choices()?,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SheetState {
    New,
    Running,
    Paused,
    Done,
    Failed(String),
}

/// A sheet's latest run.
#[derive(Debug, Clone)]
pub struct SheetRun {
    pub model: ModelName,
    pub preset: Option<String>,
    pub questions: Questions,
    /// The same questions, as they were sent.
    pub asked: Json,
    pub columns: Vec<String>,
    pub read_all: bool,
    /// With `failed`, the rows that are done.
    pub answered: usize,
    pub failed: usize,
    pub cut: usize,
    pub job: Option<String>,
    /// Its preset has other questions now.
    pub outdated: bool,
}

/// What is absent is as in the sheet's last run, so the default resumes it. In a first run it is
/// the default model, that model's own questions, and the suggested column.
#[derive(Debug, Clone, Default)]
pub struct RunRequest {
    pub model: Option<ModelName>,
    pub preset: Option<String>,
    pub questions: Option<Json>,
    pub columns: Option<Vec<String>>,
    pub read_all: Option<bool>,
}

#[derive(Debug, Clone, Default)]
pub struct RowQuery {
    pub offset: usize,
    pub limit: usize,
    pub sort: Option<RowSort>,
    pub descending: bool,
    /// Looked for in every cell, whatever its case.
    pub search: Option<String>,
    /// The question that `option` and `status` are about.
    pub question: Option<String>,
    pub option: Option<usize>,
    pub status: Option<RowStatus>,
}

#[derive(Debug, Clone)]
pub enum RowSort {
    Column(usize),
    Answer(String),
    Confidence(String),
}

#[derive(Debug, Clone, Copy)]
pub enum RowStatus {
    Failed,
    Cut,
    Unsure,
    Labelled,
}

#[derive(Debug, Clone)]
pub struct RowPage {
    /// Of the rows that match.
    pub total: usize,
    pub rows: Vec<SheetRow>,
}

#[derive(Debug, Clone)]
pub struct SheetRow {
    pub index: usize,
    pub cells: Vec<String>,
    pub error: Option<String>,
    pub cut: bool,
    /// Empty if the row failed, or its turn has not come.
    pub answers: IndexMap<String, RowAnswer>,
    pub labels: IndexMap<String, usize>,
}

#[derive(Debug, Clone)]
pub struct RowAnswer {
    pub answer: Answer,
    pub passage: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Tally {
    /// How many rows got each option.
    pub options: Vec<usize>,
    pub unsure: usize,
}

#[derive(Debug, Clone)]
pub struct LabelChange {
    pub row: usize,
    pub question: String,
    /// `None` takes the label away.
    pub option: Option<usize>,
    /// The row was not picked for being uncertain.
    pub is_random: bool,
}

#[derive(Debug, Clone, Default)]
pub struct ColumnLabels {
    pub matched: usize,
    pub empty: usize,
    /// Texts that name no option, each with its number of rows, commonest first.
    pub unknown: Vec<(String, usize)>,
}

#[derive(Debug, Clone)]
pub struct ReviewRow {
    pub row: SheetRow,
    pub is_random: bool,
}

/// One model's answers on the labelled rows.
#[derive(Debug, Clone)]
pub struct LabelledRun {
    pub model: ModelName,
    pub read_all: bool,
    /// Each of the sheet's present questions that this model was asked, about the same columns.
    pub questions: IndexMap<String, LabelledQuestion>,
}

#[derive(Debug, Clone)]
pub struct LabelledQuestion {
    pub question: Question,
    /// As it was sent.
    pub asked: Json,
    /// Those with both a label and an answer, in order.
    pub rows: Vec<LabelledRow>,
}

#[derive(Debug, Clone)]
pub struct LabelledRow {
    pub row: usize,
    /// What the model read.
    pub state: Json,
    pub probabilities: Vec<f32>,
    pub label: usize,
    /// The row was not picked for being uncertain. A column's labels all count so.
    pub is_random: bool,
    /// Only for teaching, and only where the run kept them.
    pub features: Option<Features>,
}
