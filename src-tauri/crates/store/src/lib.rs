//! What Gavel keeps on disk: blobs, manifests, presets and settings, and the pulls that fill them.
//!
//! This crate knows no ONNX. It asks an [`Inspector`] whether a checkpoint can run.

mod blobs;
mod catalog;
mod disk;
mod drafts;
mod error;
mod found;
mod inspector;
mod journal;
mod lock;
mod manifest;
mod models;
mod prepared;
mod presets;
mod pull;
mod relocate;
mod settings;
mod sheets;
mod store;
mod taught;
mod trash;
mod unfinished;

pub use blobs::BlobHold;
pub use catalog::{Catalog, CatalogEntry, catalog};
pub use error::{ErrorKind, StoreError};
pub use found::{FoundModel, FoundPreset, Place, PresetStatus, UnsupportedModel};
pub use inspector::{Inspector, Rejection};
pub use journal::{Appender, Journal, JournalReader};
pub use lock::{RunningServer, ServerKind, is_in_use, running_server};
pub use manifest::{Blob, Facts, Manifest, Router, Source};
pub use models::{DeletedModel, LocalModel};
pub use presets::{DeletedPreset, Preset, PresetContent, builtin_presets};
pub use pull::{BlobProgress, HubConfig, Phase, Progress, Puller, http_client_builder};
pub use relocate::Vacated;
pub use settings::{DEFAULT_PORT, Device, Host, Settings};
pub use sheets::{SHEET_FORMAT, SheetFolder};
pub use store::{Store, default_home};
pub use taught::{Basis, KeptExample, TaughtQuestion};
pub use unfinished::UnfinishedPull;
