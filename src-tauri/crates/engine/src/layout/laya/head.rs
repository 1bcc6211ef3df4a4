//! What Laya puts on its encoder: a few transformer layers, a scorer and the act head.

use gavel_decision::QuestionType;

use super::Laya;
use crate::{
    architecture::Architecture,
    checkpoint::Weights,
    error::{EngineError, Result},
    graph::{Activation, Attention, FloatFeed, Floats, Graph, IndexFeed, Linear, Norm, Tokens},
    layout::{ACTIONS, Head, LOGITS},
};

const HEAD_WIDTH: usize = 64;
const EPSILON: f32 = 1e-5;
/// The logit of a slot that a row has no option for.
const UNUSED_SLOT: f32 = -1e4;
const ACT_HIDDEN_WIDTH: usize = 256;

impl Head for Laya {
    fn build(
        &self,
        graph: &mut Graph,
        encoder: &dyn Architecture,
        weights: &Weights,
    ) -> Result<()> {
        let hidden = encoder.encode(graph, &weights.at("encoder"), Tokens::All)?;
        let width = hidden.width;
        let table = weights.tensor("type_emb.weight", &[QuestionType::ALL.len(), width])?;
        let mut x = graph.add_rows_of(&hidden, &table, IndexFeed::TypeIndices);

        let (stack, layers) = (weights.at("head.layers"), self.settings.head_layers);
        stack.at(layers).expect_none()?;
        for index in 0..layers {
            let outputs = Tokens::Picked.in_layer(index, layers);
            x = layer(graph, &x, &stack.at(index), outputs)?;
        }
        if layers == 0 {
            x = graph.keep(&x, Tokens::Picked);
        }

        let logits = score(graph, &x, &weights.at("scorer"))?;
        graph.output(LOGITS, &logits);
        if weights.shape_of("act_head.0.weight").is_some() {
            let actions = act(graph, &x, &logits, &weights.at("act_head"))?;
            graph.output(ACTIONS, &actions);
        }
        Ok(())
    }
}

fn norm(graph: &mut Graph, x: &Floats, weights: &Weights) -> Result<Floats> {
    Ok(graph.layer_norm(x, &Norm::new(weights, x.width, true, EPSILON)?))
}

fn dense(weights: &Weights, input: &Floats, outputs: usize) -> Result<Linear> {
    Linear::new(weights, &[outputs, input.width], true)
}

/// A pre-norm layer with global attention and no positions.
fn layer(graph: &mut Graph, x: &Floats, weights: &Weights, outputs: Tokens) -> Result<Floats> {
    let width = x.width;
    let heads = (width / HEAD_WIDTH).max(1);
    if !width.is_multiple_of(heads) {
        let cause = format!("a hidden size of {width} does not split into {heads} heads");
        return Err(EngineError::InvalidCheckpoint(cause));
    }
    let project = Linear::from_tensors(
        weights.tensor("self_attn.in_proj_weight", &[3 * width, width])?,
        Some(weights.tensor("self_attn.in_proj_bias", &[3 * width])?),
    );
    let normed = norm(graph, x, &weights.at("norm1"))?;
    let qkv = graph.linear(&normed, &project);
    let attention = Attention {
        queries: outputs,
        ..Attention::new(heads, width)
    };
    let attended = graph.attention(&qkv, &attention);
    let merge = dense(&weights.at("self_attn.out_proj"), &attended, width)?;
    let x = graph.keep(x, outputs);
    let x = graph.add_linear(&x, &attended, &merge);

    let normed = norm(graph, &x, &weights.at("norm2"))?;
    let up = dense(&weights.at("linear1"), &normed, 4 * width)?;
    let inner = graph.activated_linear(&normed, &up, Activation::Relu);
    Ok(graph.add_linear(&x, &inner, &dense(&weights.at("linear2"), &inner, width)?))
}

/// From the picked tokens to `[rows, slots]`.
fn score(graph: &mut Graph, picked: &Floats, weights: &Weights) -> Result<Floats> {
    let x = norm(graph, picked, &weights.at(0))?;
    let x = graph.exact_linear(&x, &dense(&weights.at(1), &x, x.width)?);
    let x = graph.activate(&x, Activation::Gelu);
    let scores = graph.exact_linear(&x, &dense(&weights.at(3), &x, 1)?);
    let scores = graph.append_row(&scores, UNUSED_SLOT);
    let slots = graph.indices(IndexFeed::MarkerSlots);
    Ok(graph.arrange(&scores, &slots))
}

/// The probability of each action, from a row's first token and how sure its answer is.
fn act(graph: &mut Graph, picked: &Floats, logits: &Floats, weights: &Weights) -> Result<Floats> {
    let firsts = graph.indices(IndexFeed::FirstPicked);
    let first_tokens = graph.gather(picked, &firsts);
    let certainty = certainty_features(graph, logits);
    let x = graph.side_by_side(&[first_tokens, certainty]);
    let x = graph.exact_linear(&x, &dense(&weights.at(0), &x, ACT_HIDDEN_WIDTH)?);
    let x = graph.activate(&x, Activation::Gelu);
    let actions = weights
        .shape_of("2.bias")
        .and_then(<[_]>::first)
        .map_or(2, |&count| count.max(1));
    let x = graph.exact_linear(&x, &dense(&weights.at(2), &x, actions)?);
    Ok(graph.softmax(&x))
}

/// The top probability, its lead, the normalised entropy and the scaled number of options.
fn certainty_features(graph: &mut Graph, logits: &Floats) -> Floats {
    let probabilities = graph.softmax(logits);
    let [top, second] = graph.top_two(&probabilities);
    let lead = graph.sub(&top, &second);

    let counts = graph.floats(FloatFeed::MarkerCounts);
    let counts = graph.at_least(&counts, 2.0);
    let floored = graph.at_least(&probabilities, 1e-9);
    let logs = graph.log(&floored);
    let terms = graph.mul(&probabilities, &logs);
    let sums = graph.row_sums(&terms);
    let entropy = graph.scale(&sums, -1.0);
    let most_entropy = graph.log(&counts);
    let entropy = graph.div(&entropy, &most_entropy);

    let size = graph.scale(&counts, 1.0 / 255.0);
    graph.side_by_side(&[top, lead, entropy, size])
}
