//! Named sets of questions.

use std::collections::BTreeMap;

use gavel_decision::Json;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{QuestionShape, RuleShape, Time};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PresetRequest {
    pub name: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct CreatePresetRequest {
    /// Up to 64 lower-case letters, digits, `_` and `-`.
    pub name: String,
    #[schema(value_type = IndexMap<String, QuestionShape>)]
    pub questions: Json,
    /// What the app shows in place of the name.
    pub title: Option<String>,
    pub description: Option<String>,
    /// `true` cleans each state for it, unless the request says otherwise.
    pub clean: Option<bool>,
    /// Absent keeps those of the preset that it replaces, and an empty list removes them.
    #[schema(value_type = Option<Vec<RuleShape>>)]
    pub outcomes: Option<Json>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RestorePresetRequest {
    pub name: String,
    /// Which version, as `/api/presets/deleted` lists it. Absent means the latest.
    #[schema(value_type = Option<String>)]
    pub deleted_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DeletedPresets {
    pub presets: Vec<DeletedPreset>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DeletedPreset {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The questions' ids.
    pub questions: Vec<String>,
    /// RFC 3339, with all the digits that tell two versions apart.
    pub deleted_at: String,
    /// How many its questions have in all.
    #[serde(default)]
    #[schema(required)]
    pub examples: usize,
    /// How the next version differs. Empty if there is none.
    #[serde(default)]
    #[schema(required)]
    pub changes: Vec<PresetChange>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PresetChange {
    /// The question's id. Absent for a field of the preset itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// The field that differs, as in `create`. `questions` means their order. Absent if the whole
    /// question was added or removed, which the version's `questions` tell apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Presets {
    pub presets: Vec<PresetSummary>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PresetSummary {
    pub name: String,
    pub builtin: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The questions' ids.
    pub questions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modified_at: Option<Time>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Preset {
    pub name: String,
    pub builtin: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Absent means `false`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clean: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<RuleShape>>)]
    pub outcomes: Option<Json>,
    /// Only a built-in has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tested: Option<PresetTest>,
    /// As they were saved. A page that may only list presets gets them without `examples`.
    #[schema(value_type = IndexMap<String, QuestionShape>)]
    pub questions: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modified_at: Option<Time>,
}

/// How a preset does on model-labelled cases that are not among its examples.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct PresetTest {
    pub model: String,
    pub cases: usize,
    /// Each question's share of right answers.
    pub accuracy: BTreeMap<String, f64>,
}
