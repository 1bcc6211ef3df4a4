//! The tower of Idefics3 and SmolVLM: SigLIP on one square, then one product for each block.

use super::{Body, Names, Tower};
use crate::{
    architecture::EPSILONS,
    checkpoint::{Config, Weights},
    error::Result,
    graph::{Floats, Graph, Linear},
    image::{Fit, ImageProcessor, MAX_PATCHES},
};

const NAMES: Names = Names {
    norms: ["layer_norm1", "layer_norm2"],
    project: &["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    merge: "self_attn.out_proj",
    feed_forward: ["mlp.fc1", "mlp.fc2"],
};

pub(crate) fn new(whole: &Config) -> Result<Tower> {
    let config = whole.section("vision_config")?;
    let patch = config.count_or("patch_size", 32, 1..=64)?;
    let block = whole.count_or("scale_factor", 2, 1..=8)?;
    let side = config.count_or("image_size", 224, 1..=patch * MAX_PATCHES.isqrt())?;
    if !side.is_multiple_of(patch * block) {
        return Err(config.invalid("image_size", "it is no whole number of blocks"));
    }
    let counts = [("num_hidden_layers", 12), ("num_attention_heads", 16)];
    let epsilon = config.number_or("layer_norm_eps", 1e-6, EPSILONS)?;
    Ok(Tower {
        body: Body::new(&config, counts, epsilon)?,
        processor: ImageProcessor {
            patch,
            block,
            frames: 1,
            fit: Fit::Square(side),
        },
        positions: (side / patch).pow(2),
        optional_at: None,
        build,
    })
}

fn build(tower: &Tower, graph: &mut Graph, weights: &Weights, width: usize) -> Result<Floats> {
    let (own, body) = (weights.at("model.vision_model"), &tower.body);
    let shape = [body.width, 3, tower.processor.patch, tower.processor.patch];
    let project = Linear::new(&own.at("embeddings.patch_embedding"), &shape, true)?;
    let x = tower.embed(graph, &project, &own.at("embeddings.position_embedding"))?;
    let x = body.encode(graph, x, (&own.at("encoder.layers"), &NAMES), None)?;
    let x = body.norm(graph, &x, &own.at("post_layernorm"))?;

    let blocks = graph.regroup(&x, body.width * tower.processor.block.pow(2));
    let connector = weights.at("model.connector.modality_projection.proj");
    let connect = Linear::new(&connector, &[width, blocks.width], false)?;
    Ok(graph.exact_linear(&blocks, &connect))
}
