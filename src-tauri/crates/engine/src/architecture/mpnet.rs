//! MPNet: RoBERTa, whose attention also has a learned bias for the distance between two tokens.

use super::{
    Dimensions,
    bert::{ROBERTA, Variant},
};
use crate::{
    checkpoint::Weights,
    error::Result,
    graph::{Floats, Graph},
};

/// Half are for the keys after a query. `transformers` uses this many whatever a config says.
const BUCKETS: usize = 32;
/// Distances below this have a bucket each.
const NEAR: usize = BUCKETS / 4;

pub(super) const MPNET: Variant = Variant {
    prefix: "mpnet",
    has_token_types: false,
    distance_bias: Some(distance_bias),
    query_key_value: ["attention.attn.q", "attention.attn.k", "attention.attn.v"],
    attention_output: ["attention.attn.o", "attention.LayerNorm"],
    ..ROBERTA
};

fn distance_bias(graph: &mut Graph, weights: &Weights, size: &Dimensions) -> Result<Floats> {
    let (heads, farthest) = (size.heads, size.positions as isize - 1);
    let table = weights.tensor("encoder.relative_attention_bias.weight", &[BUCKETS, heads])?;
    Ok(graph.computed(&[heads, 2 * size.positions - 1], move || {
        let table = &table.read()?;
        let of_head = |head| (-farthest..=farthest).map(move |it| table[bucket(it) * heads + head]);
        Ok((0..heads).flat_map(of_head).collect())
    }))
}

/// `distance` is query minus key. Past the near ones, each doubling of it takes two buckets.
fn bucket(distance: isize) -> usize {
    let side = if distance < 0 { BUCKETS / 2 } else { 0 };
    side + match distance.unsigned_abs() {
        near @ ..NEAR => near,
        far => (NEAR + (far * far / (NEAR * NEAR)).ilog2() as usize).min(BUCKETS / 2 - 1),
    }
}
