//! Turns a checkpoint into an ONNX graph and runs it. Knows no HTTP and no store.
//!
//! A [`Planner`] turns a request into token [`Row`]s, a [`Backend`] runs rows of any requests, and
//! the [`Plan`] reads its own rows' outputs back as one logit per option.
//!
//! *Architectures* (tensors to hidden states) and *layouts* (questions to rows, hidden states to
//! logits) know each other only through the graph builder.

mod architecture;
mod backend;
mod blueprint;
mod checkpoint;
mod device;
mod encoder;
mod error;
mod graph;
mod input;
mod layout;
mod loading;
mod memory;
mod operators;
mod placement;
mod plan;
mod prepared;
mod probe;
mod readout;
mod recognise;
mod row;
mod runtime;
mod samples;
mod scheme;
mod session;
mod sight;
mod tree;
mod windows;

pub use backend::{Backend, Pass, Paused, load};
pub use blueprint::{ModelInfo, inspect};
pub use checkpoint::{Files, files_in};
pub use device::Accelerator;
#[cfg(feature = "simulated")]
pub use device::Fault;
pub use encoder::Encoder;
pub use error::{EngineError, PlanError};
pub use gavel_kernels::int8_peak;
pub use layout::NliWording;
pub use loading::LoadOptions;
pub use placement::{Compute, Placement};
pub use plan::{CutOptions, Losses, Plan, PlanOptions, PlannedQuestion, Planner, Scores};
pub use probe::{Drift, Probe, ProbeAnswers};
pub use recognise::{CONFIG_FILES, recognise};
pub use row::{Row, RowOutput};
pub use runtime::{Runtime, disable_telemetry};
pub use scheme::Scheme;
pub use sight::Patches;

/// The tokens of one pass, unless a single row is longer.
pub const PASS_TOKENS: usize = input::PASS_TOKENS;

/// Raised whenever a scheme's arithmetic or its prepared weights change, which outdates what was
/// prepared or measured before.
pub const ENGINE_VERSION: u32 = 1;

/// Raised whenever a layout's rows or wording, or the depth of a state vector, change. Taught
/// models then refit their heads.
pub const LAYOUT_VERSION: u32 = 1;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
