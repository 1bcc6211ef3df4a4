//! What a checkpoint is: a layout on an architecture, and the graphs that run the two.

mod blueprint;
mod options;
mod recognise;

pub(crate) use blueprint::{Blueprint, VECTORS};
pub use blueprint::{ModelInfo, inspect};
pub use options::LoadOptions;
pub use recognise::{CONFIG_FILES, recognise};
