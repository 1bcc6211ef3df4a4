//! Self-attention within each row, as one fused operator.

use super::{
    ATTENTION, DOMAIN, FloatFeed, Floats, Graph, IndexFeed, Indices, Tokens,
    proto::{Attribute, DataType},
};

/// DeBERTa's scores between a token's content and its distance from another.
pub(crate) struct RelativePositions {
    /// For each distance (query minus key, with 0 in the middle), its column in the tables below.
    /// The columns must not fall as the distance grows.
    pub buckets: Indices,
    /// Where distance 0 is among `buckets`.
    pub centre: usize,
    /// `[width, buckets]`, scored against the content queries.
    pub keys: Option<Floats>,
    /// Likewise, scored against the content keys.
    pub queries: Option<Floats>,
}

#[derive(Default)]
pub(crate) struct Attention<'a> {
    pub heads: usize,
    pub scale: f32,
    pub queries: Tokens,
    /// A query sees only the keys whose position is at most this far from its own.
    pub window: Option<usize>,
    /// Hides parallel options from one another.
    pub separate_options: bool,
    /// From [`Graph::rotation`].
    pub rotation: Option<&'a Floats>,
    pub relative: Option<&'a RelativePositions>,
    /// `[heads, distances]`: what each scaled score gains, by query minus key, with 0 in the middle.
    pub distance_bias: Option<&'a Floats>,
}

impl Attention<'_> {
    /// Every token sees its whole row.
    pub fn new(heads: usize, width: usize) -> Self {
        Self {
            heads,
            scale: ((width / heads) as f32).sqrt().recip(),
            ..Self::default()
        }
    }
}

impl Graph {
    /// `qkv` holds each token's query, key and value side by side.
    pub fn attention(&mut self, qkv: &Floats, attention: &Attention) -> Floats {
        if self.is_standard() {
            return self.masked_attention(qkv, attention);
        }
        let mut feed = |feed, wanted: bool| {
            if wanted {
                self.indices(feed).0
            } else {
                String::new()
            }
        };
        let row_starts = feed(IndexFeed::RowStarts, true);
        let picked = feed(IndexFeed::Picked, attention.queries == Tokens::Picked);
        let positions = feed(IndexFeed::Positions, attention.window.is_some());
        let groups = feed(IndexFeed::Groups, attention.separate_options);
        let relative = attention.relative;
        let mut inputs = vec![
            qkv.name.as_str(),
            &row_starts,
            &picked,
            &positions,
            &groups,
            name_of(attention.rotation),
            relative.map_or("", |relative| &relative.buckets.0),
            name_of(relative.and_then(|relative| relative.keys.as_ref())),
            name_of(relative.and_then(|relative| relative.queries.as_ref())),
        ];
        inputs.extend(attention.distance_bias.map(|bias| bias.name.as_str()));
        let reach = attention.window.map_or(-1, |window| window as i64);
        let attributes = [
            Attribute::int("heads", attention.heads as i64),
            Attribute::float("scale", attention.scale),
            Attribute::int("window", reach),
        ];
        let [name] = self.node_in(DOMAIN, ATTENTION, &inputs, &attributes);
        Floats::new(name, qkv.width / 3)
    }

    /// Rotary position embeddings: for each token, its cosines and then its sines.
    pub fn rotation(&mut self, theta: f32, head_width: usize) -> Floats {
        let frequencies = self.computed(&[1, head_width / 2], move || {
            Ok(frequencies(theta, head_width).collect())
        });
        let positions = self.indices(IndexFeed::Positions);
        let column = self.reshape(&positions.0, &[-1, 1]);
        let name = self.cast(&column, DataType::Float);
        let angles = self.mul(&Floats { name, width: 1 }, &frequencies);
        self.cosines_and_sines(&angles)
    }

    /// As [`Self::rotation`], where each pair of channels has its own axis of a token's place, and
    /// its own frequency.
    pub fn rotation_by_place(&mut self, pairs: &[(usize, f32)]) -> Floats {
        let mut table = vec![0.0; 3 * pairs.len()];
        for (pair, &(axis, frequency)) in pairs.iter().enumerate() {
            table[axis * pairs.len() + pair] = frequency;
        }
        let table = self.computed(&[3, pairs.len()], move || Ok(table));
        let places = self.floats(FloatFeed::Places);
        let angles = self.matmul(&places, &table);
        self.cosines_and_sines(&angles)
    }

    fn cosines_and_sines(&mut self, angles: &Floats) -> Floats {
        let parts = [self.unary("Cos", angles), self.unary("Sin", angles)];
        self.side_by_side(&parts)
    }

    /// The rows of `x` that belong to `tokens`.
    pub fn keep(&mut self, x: &Floats, tokens: Tokens) -> Floats {
        match tokens {
            Tokens::All => x.clone(),
            Tokens::Picked => {
                let picked = self.indices(IndexFeed::Picked);
                self.gather(x, &picked)
            }
        }
    }
}

/// How fast each pair of `width` rotary channels turns.
pub(crate) fn frequencies(theta: f32, width: usize) -> impl Iterator<Item = f32> + Clone {
    (0..width / 2).map(move |pair| 1.0 / theta.powf((2 * pair) as f32 / width as f32))
}

fn name_of(value: Option<&Floats>) -> &str {
    value.map_or("", |value| &value.name)
}
