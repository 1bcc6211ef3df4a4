//! Labelling a sheet's rows.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::SheetRow;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct LabelRequest {
    pub row: usize,
    pub question: String,
    /// Absent or null takes the label away.
    pub option: Option<usize>,
    /// The row was picked at random, as `/review` said.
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
