//! What other programs have left on the disk.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Open;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Found {
    /// Where Ollaya's store was looked for.
    #[schema(required)]
    pub ollaya_folder: Option<String>,
    /// Judged by their files' names and sizes. A pull checks the hashes.
    pub models: Vec<FoundModel>,
    pub unsupported: Vec<UnsupportedModel>,
    pub presets: Vec<FoundPreset>,
}

/// A catalog model whose weights a pull would not download.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct FoundModel {
    pub name: String,
    pub size: u64,
    #[schema(value_type = FoundPlace)]
    pub place: Open<FoundPlace>,
    /// The folder of that store or cache.
    pub folder: String,
    pub installed: bool,
    /// Whether a local model with other weights has its name, which a pull would replace.
    #[serde(default)]
    #[schema(required)]
    pub name_taken: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FoundPlace {
    Ollaya,
    HfCache,
}

/// A model in Ollaya's store that does not come over.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct UnsupportedModel {
    pub name: String,
    pub reason: String,
    /// A model that would work.
    pub instead: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct FoundPresets {
    pub presets: Vec<FoundPreset>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct FoundPreset {
    pub name: String,
    /// Ollaya's file.
    pub path: String,
    #[schema(value_type = FoundStatus)]
    pub status: Open<FoundStatus>,
    /// Why it is `invalid`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// `new` is not copied yet. With `same` and `conflict`, Gavel has a preset of that name.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FoundStatus {
    New,
    Copied,
    Same,
    Conflict,
    Invalid,
}
