//! The tower of Qwen3.5: pictures of any shape, with rotary rows and columns.

use super::{Body, Names, Tower};
use crate::{
    checkpoint::{Config, Weights},
    error::Result,
    graph::{Activation, Floats, Graph, Linear, frequencies},
    image::{Fit, ImageProcessor},
};

const PREFIX: &str = "model.visual";
const EPSILON: f32 = 1e-6;
const THETA: f32 = 10_000.0;
const NAMES: Names = Names {
    norms: ["norm1", "norm2"],
    project: &["attn.qkv"],
    merge: "attn.proj",
    feed_forward: ["mlp.linear_fc1", "mlp.linear_fc2"],
};

pub(crate) fn new(config: &Config) -> Result<Tower> {
    let body = Body::new(config, [("depth", 27), ("num_heads", 16)], EPSILON)?;
    if !(body.width / body.heads).is_multiple_of(4) {
        return Err(config.invalid("num_heads", "a head's width must divide by 4"));
    }
    let positions = config.count_or("num_position_embeddings", 2304, 1..=1 << 16)?;
    if positions.isqrt().pow(2) != positions {
        return Err(config.invalid("num_position_embeddings", "it is not a square"));
    }
    Ok(Tower {
        body,
        processor: ImageProcessor {
            patch: config.count_or("patch_size", 16, 14..=16)?,
            block: config.count_or("spatial_merge_size", 2, 1..=2)?,
            frames: config.count_or("temporal_patch_size", 2, 1..=4)?,
            fit: Fit::Blocks,
        },
        positions,
        optional_at: Some(PREFIX),
        build,
    })
}

fn build(tower: &Tower, graph: &mut Graph, weights: &Weights, width: usize) -> Result<Floats> {
    let (own, body) = (weights.at(PREFIX), &tower.body);
    let (frames, patch) = (tower.processor.frames, tower.processor.patch);
    let shape = [body.width, 3, frames, patch, patch];
    let project = Linear::new(&own.at("patch_embed.proj"), &shape, true)?;
    let x = tower.embed(graph, &project, &own.at("pos_embed"))?;
    let along = |axis| frequencies(THETA, body.width / body.heads / 2).map(move |it| (axis, it));
    let rotation = graph.rotation_by_place(&along(1).chain(along(2)).collect::<Vec<_>>());
    let x = body.encode(graph, x, (&own.at("blocks"), &NAMES), Some(&rotation))?;
    let x = body.norm(graph, &x, &own.at("merger.norm"))?;

    let blocks = graph.regroup(&x, body.width * tower.processor.block.pow(2));
    let dense = |name, outputs| Linear::new(&own.at(name), &[outputs, blocks.width], true);
    let x = graph.exact_linear(&blocks, &dense("merger.linear_fc1", blocks.width)?);
    let x = graph.activate(&x, Activation::Gelu);
    Ok(graph.exact_linear(&x, &dense("merger.linear_fc2", width)?))
}
