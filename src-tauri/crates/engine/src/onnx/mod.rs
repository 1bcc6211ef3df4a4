//! Runs graphs on ONNX Runtime.

mod input;
mod loading;
mod operators;
mod prepared;
mod provider;
mod runtime;
mod session;

pub(crate) use input::passes;
pub(crate) use loading::{Part, load};
pub(crate) use operators::DecoderCache;
pub use runtime::{Runtime, disable_telemetry};
pub(crate) use session::Session;
