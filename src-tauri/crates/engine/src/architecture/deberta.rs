//! DeBERTa-v2 and v3: post-norm layers whose attention also scores content against distance.

use gavel_kernels::matrix::transpose;
use serde::Deserialize;

use super::{Architecture, Dimensions, EPSILONS, POSITIONS, SIZE_KEYS};
use crate::{
    checkpoint::{Config, Weights},
    error::Result,
    graph::{
        Activation, Attention, Floats, Graph, IndexFeed, Linear, Norm, RelativePositions, Tokens,
    },
};

pub(super) struct Deberta {
    size: Dimensions,
    epsilon: f32,
    activation: Activation,
    pooler_activation: Activation,
    has_absolute_positions: bool,
    /// Whether content is scored against position keys, and against position queries.
    position_terms: [bool; 2],
    distances: Option<Distances>,
    /// The kernel size and activation of the convolution beside the first layer (v2 only).
    convolution: Option<(usize, Activation)>,
}

/// How distances between tokens map to the rows of the relative embeddings.
struct Distances {
    /// Half the number of rows.
    span: usize,
    /// If far distances share rows, the one that reaches the last row.
    logarithmic_up_to: Option<usize>,
    is_normalised: bool,
    shares_projections: bool,
}

/// Configs write a set of names in either form.
#[derive(Deserialize)]
#[serde(untagged)]
enum Names {
    List(Vec<String>),
    Piped(String),
}

fn lists(config: &Config, key: &str, name: &str) -> Result<bool> {
    let matches = |listed: &str| listed.trim().eq_ignore_ascii_case(name);
    Ok(match config.get(key)? {
        Some(Names::List(names)) => names.iter().any(|listed| matches(listed)),
        Some(Names::Piped(names)) => names.split('|').any(matches),
        None => false,
    })
}

impl Distances {
    fn new(config: &Config, positions: usize) -> Result<Self> {
        // Both keys use -1 for "not set".
        let optional = |key| match config.get_or::<i64>(key, -1)? {
            ..=0 => Ok(None),
            _ => config.count(key, POSITIONS).map(Some),
        };
        let farthest = optional("max_relative_positions")?.unwrap_or(positions);
        let buckets = optional("position_buckets")?;
        if buckets.is_some_and(|buckets| buckets / 2 + 1 >= farthest) {
            return Err(
                config.invalid("position_buckets", "there are more than the distances need")
            );
        }
        Ok(Self {
            span: buckets.unwrap_or(farthest),
            logarithmic_up_to: buckets.map(|_| farthest),
            is_normalised: lists(config, "norm_rel_ebd", "layer_norm")?,
            shares_projections: config.get_or("share_att_key", false)?,
        })
    }

    /// Near distances have a row each. `f32` matters here: it decides where the buckets' edges fall.
    fn row_of(&self, distance: i64) -> i64 {
        let span = self.span as i64;
        let near = span / 2;
        let bucket = match self.logarithmic_up_to {
            Some(farthest) if distance.abs() > near => {
                let log_of = |distance: i64| (distance as f32 / near as f32).ln();
                let share = log_of(distance.abs()) / log_of(farthest as i64 - 1);
                distance.signum() * (near + (share * (near - 1) as f32).ceil() as i64)
            }
            _ => distance,
        };
        (bucket + span).clamp(0, 2 * span - 1)
    }
}

impl Deberta {
    pub fn new(config: &Config) -> Result<Self> {
        let size = Dimensions::new(config, SIZE_KEYS, 512)?;
        let fixed = [
            ("type_vocab_size", 0),
            ("conv_groups", 1),
            ("embedding_size", size.width),
            ("attention_head_size", size.head_width()),
        ];
        for (key, usual) in fixed {
            let value = config.get_or(key, usual)?;
            if value != usual {
                return Err(config.unsupported(
                    key,
                    value,
                    &format!("this model only with {usual}"),
                ));
            }
        }
        let convolution = match config.count_or("conv_kernel_size", 0, 0..=15)? {
            0 => None,
            even if even % 2 == 0 => {
                return Err(config.invalid("conv_kernel_size", "it must be odd"));
            }
            odd => Some((odd, config.activation_or("conv_act", Activation::Tanh)?)),
        };
        let is_relative = config.get_or("relative_attention", false)?;
        Ok(Self {
            epsilon: config.number_or("layer_norm_eps", 1e-7, EPSILONS)?,
            activation: config.activation_or("hidden_act", Activation::Gelu)?,
            pooler_activation: config.activation_or("pooler_hidden_act", Activation::Gelu)?,
            has_absolute_positions: config.get_or("position_biased_input", true)?,
            position_terms: [
                lists(config, "pos_att_type", "c2p")?,
                lists(config, "pos_att_type", "p2c")?,
            ],
            distances: is_relative
                .then(|| Distances::new(config, size.positions))
                .transpose()?,
            convolution,
            size,
        })
    }

    fn norm(&self, weights: &Weights) -> Result<Norm> {
        Norm::new(
            &weights.at("LayerNorm"),
            self.size.width,
            true,
            self.epsilon,
        )
    }

    fn square(&self, weights: &Weights) -> Result<Linear> {
        Linear::new(weights, &[self.size.width, self.size.width], true)
    }

    fn embed(&self, graph: &mut Graph, weights: &Weights) -> Result<Floats> {
        let Dimensions {
            width,
            vocabulary,
            positions,
            ..
        } = self.size;
        let mut x = graph.embed(weights.tensor("word_embeddings.weight", &[vocabulary, width])?);
        if self.has_absolute_positions {
            let table = weights.tensor("position_embeddings.weight", &[positions, width])?;
            x = graph.add_rows_of(&x, &table, IndexFeed::Positions);
        }
        Ok(graph.layer_norm(&x, &self.norm(weights)?))
    }

    /// A layer's projections of the relative embeddings. They depend on no input, so they are
    /// computed once, while loading.
    fn relative_positions(
        &self,
        graph: &mut Graph,
        distances: &Distances,
        encoder: &Weights,
        attention: &Weights,
    ) -> Result<RelativePositions> {
        let shape = [2 * distances.span, self.size.width];
        let mut project = |name: &str| -> Result<Floats> {
            let table = encoder.tensor("rel_embeddings.weight", &shape)?;
            let norm = distances
                .is_normalised
                .then(|| self.norm(encoder))
                .transpose()?;
            let prefix = if distances.shares_projections {
                ""
            } else {
                "pos_"
            };
            let projection = self.square(&attention.at(format!("{prefix}{name}")))?;
            Ok(graph.computed(&[shape[1], shape[0]], move || {
                let mut rows = table.read()?;
                if let Some(norm) = norm {
                    norm.apply(&mut rows)?;
                }
                Ok(transpose(&projection.apply(&rows)?, shape[1]))
            }))
        };
        let [uses_keys, uses_queries] = self.position_terms;
        let keys = uses_keys.then(|| project("key_proj")).transpose()?;
        let queries = uses_queries.then(|| project("query_proj")).transpose()?;
        let farthest = self.size.positions as i64 - 1;
        let rows: Vec<i64> = (-farthest..=farthest)
            .map(|gap| distances.row_of(gap))
            .collect();
        Ok(RelativePositions {
            buckets: graph.integers(&rows),
            centre: farthest as usize,
            keys,
            queries,
        })
    }

    fn layer(
        &self,
        graph: &mut Graph,
        x: &Floats,
        encoder: &Weights,
        index: usize,
        queries: Tokens,
    ) -> Result<Floats> {
        let layer = encoder.at("layer").at(index);
        let own = layer.at("attention.self");
        let [query, key, value] =
            ["query_proj", "key_proj", "value_proj"].map(|name| self.square(&own.at(name)));
        let qkv = graph.linear(x, &Linear::fuse(&[query?, key?, value?]));
        let relative = match &self.distances {
            Some(distances) => Some(self.relative_positions(graph, distances, encoder, &own)?),
            None => None,
        };
        let terms = 1 + self.position_terms.iter().filter(|&&used| used).count();
        let attention = Attention {
            heads: self.size.heads,
            scale: ((terms * self.size.head_width()) as f32).sqrt().recip(),
            queries,
            relative: relative.as_ref(),
            ..Attention::default()
        };
        let attended = graph.attention(&qkv, &attention);
        let x = graph.keep(x, queries);
        let x = self.merge(graph, &x, &attended, &layer.at("attention.output"))?;

        let shape = [self.size.feed_forward, self.size.width];
        let up = Linear::new(&layer.at("intermediate.dense"), &shape, true)?;
        let inner = graph.activated_linear(&x, &up, self.activation);
        self.merge(graph, &x, &inner, &layer.at("output"))
    }

    /// Projects `branch`, adds it to `x` and normalises the sum.
    fn merge(
        &self,
        graph: &mut Graph,
        x: &Floats,
        branch: &Floats,
        weights: &Weights,
    ) -> Result<Floats> {
        let dense = Linear::new(&weights.at("dense"), &[x.width, branch.width], true)?;
        let sum = graph.add_linear(x, branch, &dense);
        Ok(graph.layer_norm(&sum, &self.norm(weights)?))
    }

    /// A convolution along each row, as a product over every token's neighbours.
    fn convolve(
        &self,
        graph: &mut Graph,
        x: &Floats,
        weights: &Weights,
        kernel: usize,
    ) -> Result<Floats> {
        let filter = Linear::new(&weights.at("conv"), &[x.width, x.width, kernel], true)?;
        let padded = graph.append_row(x, 0.0);
        let reach = kernel as isize / 2;
        let shifted: Vec<Floats> = (-reach..=reach)
            .map(|distance| {
                let neighbours = graph.indices(IndexFeed::Neighbours(distance));
                graph.gather(&padded, &neighbours)
            })
            .collect();
        let windows = graph.interleave(&shifted);
        Ok(graph.exact_linear(&windows, &filter))
    }
}

impl Architecture for Deberta {
    fn name(&self) -> &'static str {
        "deberta-v2"
    }

    fn dimensions(&self) -> &Dimensions {
        &self.size
    }

    fn prefix(&self) -> &'static str {
        "deberta"
    }

    fn encode(&self, graph: &mut Graph, weights: &Weights, keep: Tokens) -> Result<Floats> {
        let encoder = weights.at("encoder");
        self.size.check_depth(&encoder.at("layer"))?;
        let embedded = self.embed(graph, &weights.at("embeddings"))?;
        let mut x = embedded.clone();
        for index in 0..self.size.layers {
            graph.offer_state_vector(&x);
            let outputs = self.size.outputs_of(index, keep);
            x = self.layer(graph, &x, &encoder, index, outputs)?;
            if let (0, Some((kernel, activation))) = (index, self.convolution) {
                let local = self.convolve(graph, &embedded, &encoder.at("conv"), kernel)?;
                let local = graph.keep(&local, outputs);
                let local = graph.activate(&local, activation);
                let sum = graph.add(&x, &local);
                x = graph.layer_norm(&sum, &self.norm(&encoder.at("conv"))?);
            }
        }
        Ok(x)
    }

    fn classify(&self, graph: &mut Graph, weights: &Weights, classes: usize) -> Result<Floats> {
        let first = self.encode(graph, &weights.at(self.prefix()), Tokens::Picked)?;
        let x = graph.exact_linear(&first, &self.square(&weights.at("pooler.dense"))?);
        let x = graph.activate(&x, self.pooler_activation);
        let classifier = Linear::new(&weights.at("classifier"), &[classes, self.size.width], true)?;
        Ok(graph.exact_linear(&x, &classifier))
    }
}
