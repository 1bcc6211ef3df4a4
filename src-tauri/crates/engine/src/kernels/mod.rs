//! Gavel's own CPU operators, which ONNX Runtime runs on its threads beside the standard ones.
//!
//! Each computes a token from its own row alone, in an order that the rest of the pass does not
//! affect. That keeps int8, where a last bit can move a rounding, independent of neighbours.

pub(crate) mod activation;
mod attention;
pub(crate) mod causal;
pub(crate) mod delta;
pub(crate) mod matrix;
mod operators;
pub(crate) mod packed;
pub(crate) mod peak;
pub(crate) mod portable;
pub(crate) mod quantise;
mod simd;
pub(crate) mod tile;

pub(crate) use operators::{CacheSlot, DecoderCache, domain};

pub(crate) const DOMAIN: &str = "gavel";
pub(crate) const ATTENTION: &str = "RowAttention";
pub(crate) const CAUSAL_ATTENTION: &str = "CausalAttention";
pub(crate) const GATED_DELTA: &str = "GatedDelta";
pub(crate) const PRODUCT: &str = "PackedProduct";
pub(crate) const QUANTISE: &str = "RotateQuantise";
pub(crate) const RESCALE: &str = "Rescale";

#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
