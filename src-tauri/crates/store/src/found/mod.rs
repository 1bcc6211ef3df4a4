//! What Ollaya and Hugging Face's tools already keep on this machine. It is only ever read.

mod models;
mod presets;
mod unsupported;

pub use models::{FoundModel, Place};
pub use presets::{FoundPreset, PresetStatus};
pub use unsupported::UnsupportedModel;
