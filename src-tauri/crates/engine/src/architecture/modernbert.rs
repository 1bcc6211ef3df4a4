//! ModernBERT and mmBERT: pre-norm layers with rotary positions and a gated feed-forward, most of
//! which attend only within a window.

use super::{Architecture, Dimensions, EPSILONS, GLOBAL, SIZE_KEYS, global_layers};
use crate::{
    checkpoint::{Config, Weights},
    error::Result,
    graph::{Activation, Attention, FloatFeed, Floats, Graph, Linear, Norm, Tokens},
};

const LOCAL: &str = "sliding_attention";

pub(super) struct ModernBert {
    size: Dimensions,
    is_global: Vec<bool>,
    /// Of the global layers, and of the local ones.
    thetas: [f32; 2],
    /// How far a local layer sees to either side.
    reach: usize,
    epsilon: f32,
    activation: Activation,
    attention_bias: bool,
    mlp_bias: bool,
    norm_bias: bool,
    classifier: Classifier,
}

struct Classifier {
    pools_by_mean: bool,
    activation: Activation,
    has_bias: bool,
}

impl ModernBert {
    pub fn new(config: &Config) -> Result<Self> {
        let size = Dimensions::new(config, SIZE_KEYS, 8192)?;
        if !size.head_width().is_multiple_of(2) {
            return Err(config.invalid("num_attention_heads", "rotary heads need an even width"));
        }
        let pools_by_mean = match config.get::<String>("classifier_pooling")?.as_deref() {
            None | Some("cls") => false,
            Some("mean") => true,
            Some(other) => {
                return Err(config.unsupported("classifier_pooling", other, "cls and mean"));
            }
        };
        let period = config.count_or("global_attn_every_n_layers", 3, 1..=1 << 20)?;
        Ok(Self {
            is_global: global_layers(config, size.layers, LOCAL, |index| index % period == 0)?,
            thetas: [
                theta(config, GLOBAL, "global_rope_theta", 160_000.0)?,
                theta(config, LOCAL, "local_rope_theta", 10_000.0)?,
            ],
            reach: config.count_or("local_attention", 128, 1..=1 << 20)? / 2,
            epsilon: config.number_or("norm_eps", 1e-5, EPSILONS)?,
            activation: config.activation_or("hidden_activation", Activation::Gelu)?,
            attention_bias: config.get_or("attention_bias", false)?,
            mlp_bias: config.get_or("mlp_bias", false)?,
            norm_bias: config.get_or("norm_bias", false)?,
            classifier: Classifier {
                pools_by_mean,
                activation: config.activation_or("classifier_activation", Activation::Gelu)?,
                has_bias: config.get_or("classifier_bias", false)?,
            },
            size,
        })
    }

    fn norm(&self, graph: &mut Graph, x: &Floats, weights: &Weights) -> Result<Floats> {
        let norm = Norm::new(weights, self.size.width, self.norm_bias, self.epsilon)?;
        Ok(graph.layer_norm(x, &norm))
    }

    /// `x` plus what attention makes of `normed`.
    fn attend(
        &self,
        graph: &mut Graph,
        [x, normed]: [&Floats; 2],
        weights: &Weights,
        attention: &Attention,
    ) -> Result<Floats> {
        let (width, has_bias) = (self.size.width, self.attention_bias);
        let project = Linear::new(&weights.at("Wqkv"), &[3 * width, width], has_bias)?;
        let merge = Linear::new(&weights.at("Wo"), &[width, width], has_bias)?;
        let qkv = graph.linear(normed, &project);
        let attended = graph.attention(&qkv, attention);
        let x = graph.keep(x, attention.queries);
        Ok(graph.add_linear(&x, &attended, &merge))
    }

    fn feed_forward(&self, graph: &mut Graph, x: &Floats, layer: &Weights) -> Result<Floats> {
        let (width, inner) = (self.size.width, self.size.feed_forward);
        let normed = self.norm(graph, x, &layer.at("mlp_norm"))?;
        let up = Linear::new(&layer.at("mlp.Wi"), &[2 * inner, width], self.mlp_bias)?;
        let down = Linear::new(&layer.at("mlp.Wo"), &[width, inner], self.mlp_bias)?;
        let gated = graph.gated_linear(&normed, &up, self.activation);
        Ok(graph.add_linear(x, &gated, &down))
    }
}

impl Architecture for ModernBert {
    fn dimensions(&self) -> &Dimensions {
        &self.size
    }

    fn prefix(&self) -> &'static str {
        "model"
    }

    fn has_parallel_options(&self) -> bool {
        true
    }

    fn encode(&self, graph: &mut Graph, weights: &Weights, keep: Tokens) -> Result<Floats> {
        let size = &self.size;
        size.check_depth(&weights.at("layers"))?;
        let table = [size.vocabulary, size.width];
        let embedded = graph.embed(weights.tensor("embeddings.tok_embeddings.weight", &table)?);
        let mut x = self.norm(graph, &embedded, &weights.at("embeddings.norm"))?;
        let [global, local] = self.thetas.map(|it| graph.rotation(it, size.head_width()));

        for (index, &is_global) in self.is_global.iter().enumerate() {
            graph.offer_state_vector(&x);
            let layer = weights.at("layers").at(index);
            let attention = Attention {
                queries: keep.in_layer(index, size.layers),
                window: (!is_global).then_some(self.reach),
                separate_options: true,
                rotation: Some(if is_global { &global } else { &local }),
                ..Attention::new(size.heads, size.width)
            };
            // The embeddings have just been normalised, so the first layer has no norm of its own.
            let normed = match index {
                0 => x.clone(),
                _ => self.norm(graph, &x, &layer.at("attn_norm"))?,
            };
            x = self.attend(graph, [&x, &normed], &layer.at("attn"), &attention)?;
            x = self.feed_forward(graph, &x, &layer)?;
        }
        self.norm(graph, &x, &weights.at("final_norm"))
    }

    fn classify(&self, graph: &mut Graph, weights: &Weights, classes: usize) -> Result<Floats> {
        let encoder = weights.at(self.prefix());
        let pooled = if self.classifier.pools_by_mean {
            let hidden = self.encode(graph, &encoder, Tokens::All)?;
            let means = graph.floats(FloatFeed::RowMeans);
            graph.matmul(&means, &hidden)
        } else {
            self.encode(graph, &encoder, Tokens::Picked)?
        };
        let width = self.size.width;
        let dense = |name, outputs, bias| Linear::new(&weights.at(name), &[outputs, width], bias);
        let pooler = dense("head.dense", width, self.classifier.has_bias)?;
        let x = graph.exact_linear(&pooled, &pooler);
        let x = graph.activate(&x, self.classifier.activation);
        let x = self.norm(graph, &x, &weights.at("head.norm"))?;
        Ok(graph.exact_linear(&x, &dense("classifier", classes, true)?))
    }
}

/// The key of `transformers` 5 wins over `older_key`, that of version 4.
fn theta(config: &Config, kind: &str, older_key: &str, default: f32) -> Result<f32> {
    let section = format!("rope_parameters.{kind}");
    let type_keys = [
        &format!("{section}.rope_type"),
        "rope_scaling.rope_type",
        "rope_scaling.type",
    ];
    for key in type_keys {
        if let Some(scaled) = config.get::<String>(key)?.filter(|name| name != "default") {
            return Err(config.unsupported(key, scaled, "only the default rotary positions"));
        }
    }
    let allowed = 1.0..=1e12;
    let older = config.number_or(older_key, default, allowed.clone())?;
    config.number_or(&format!("{section}.rope_theta"), older, allowed)
}
