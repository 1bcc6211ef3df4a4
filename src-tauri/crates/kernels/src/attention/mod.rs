//! Attention within each row of a pass. There is no padding and no mask tensor, scores exist for one
//! block of queries at a time, and keys outside a window are never multiplied.

mod short;

use std::ops::Range;

use crate::{
    isa::vectorised,
    matrix::{Matrix, multiply, transpose},
    threads::{Columns, Threads, in_parallel},
    vector::{exponentiate, rotate},
};

/// Queries scored at a time. A windowed block multiplies this many keys more than one query needs.
const BLOCK: usize = 48;

/// A layer's settings, and its inputs for a whole pass.
pub struct Layer<'a> {
    pub heads: usize,
    pub head_width: usize,
    pub scale: f32,
    /// Each token's query, key and value, side by side.
    pub qkv: &'a [f32],
    /// The reach, and each token's position.
    pub window: Option<(i64, &'a [i64])>,
    /// Tokens of different groups do not see one another, unless one is of group 0.
    pub groups: Option<&'a [i64]>,
    /// For each token, its cosines and then its sines.
    pub rotation: Option<&'a [f32]>,
    pub relative: Option<Relative<'a>>,
    /// `[heads, distances]`: what each scaled score gains, by query minus key, with 0 in the middle.
    pub distance_bias: Option<&'a [f32]>,
}

/// DeBERTa's scores between a token's content and its distance from another.
pub struct Relative<'a> {
    /// For each distance (query minus key, with 0 in the middle), its column in the tables below.
    /// The columns must not fall as the distance grows.
    pub buckets: &'a [i64],
    /// `[width, buckets]`, scored against the content queries; and likewise against the keys.
    pub keys: Option<&'a [f32]>,
    pub queries: Option<&'a [f32]>,
}

/// The three parts of a token's row in `qkv`.
#[derive(Clone, Copy)]
enum Part {
    Query,
    Key,
    Value,
}

impl Layer<'_> {
    /// Writes `[queries, width]`. `starts` has each row's first token, and then the end of the last.
    /// The ascending `queries` are the tokens that get an output.
    pub fn run(
        &self,
        threads: &dyn Threads,
        starts: &[usize],
        queries: &[usize],
        output: &mut [f32],
    ) {
        let rows = starts.windows(2).map(|bounds| {
            let [first, end] = [0, 1].map(|edge| queries.partition_point(|&at| at < bounds[edge]));
            (bounds[0]..bounds[1], first..end)
        });
        let (mut short, mut long, mut rest) = (Vec::new(), Vec::new(), &mut *output);
        for (row, own) in rows {
            let cells;
            (cells, rest) = rest.split_at_mut(own.len() * self.heads * self.head_width);
            match self.is_short(&row, own.len()) {
                true => short.push((row, cells)),
                false => long.extend((0..self.heads).map(|head| (row.clone(), own.clone(), head))),
            }
        }
        in_parallel(threads, short.into_iter(), |(row, cells)| {
            vectorised(
                #[inline(always)]
                || self.attend_short(row, cells),
            );
        });

        let output = Columns::new(output, self.heads, self.head_width);
        in_parallel(threads, long.into_iter(), |(row, own, head)| {
            let attended = vectorised(
                #[inline(always)]
                || self.attend(head, row, &queries[own.clone()]),
            );
            output.write(head, own.start, &attended);
        });
    }

    /// `qkv`, from one head's vector for `token` on.
    #[inline(always)]
    fn starting_at(&self, part: Part, head: usize, token: usize) -> &[f32] {
        &self.qkv[((3 * token + part as usize) * self.heads + head) * self.head_width..]
    }

    #[inline(always)]
    fn biases_of(&self, head: usize) -> Option<&[f32]> {
        let table = self.distance_bias?;
        table.chunks_exact(table.len() / self.heads).nth(head)
    }

    /// `[queries, head_width]`, for one head of one row.
    #[inline(always)]
    fn attend(&self, head: usize, row: Range<usize>, queries: &[usize]) -> Vec<f32> {
        let width = self.head_width;
        let query_vectors = self.vectors(Part::Query, head, queries.iter().copied());
        let key_vectors = transpose(&self.vectors(Part::Key, head, row.clone()), width);
        let value_vectors = self.vectors(Part::Value, head, row.clone());
        let biases = self.biases_of(head);
        let groups = self
            .groups
            .filter(|groups| groups[row.clone()].iter().any(|&id| id != 0));

        let (mut scores, mut mixed, mut scratch) = (Vec::new(), Vec::new(), Vec::new());
        let mut output = Vec::with_capacity(query_vectors.len());
        for (index, block) in queries.chunks(BLOCK).enumerate() {
            let in_queries = index * BLOCK..index * BLOCK + block.len();
            let keys = self.keys_in_reach(block, &row);
            let in_row = keys.start - row.start..keys.end - row.start;
            let tile = Tile {
                queries: block,
                query_vectors: Matrix::new(&query_vectors, width)
                    .rows(in_queries)
                    .transposed(),
                keys: keys.clone(),
                key_vectors: Matrix::new(&key_vectors, row.len()).columns(in_row.clone()),
                channels: head * width..(head + 1) * width,
            };
            multiply(
                tile.query_vectors.transposed(),
                tile.key_vectors,
                &mut scores,
            );
            if let Some(relative) = &self.relative {
                relative.add_scores(&tile, self.heads * width, &mut scores, &mut scratch);
            }

            let mut totals = [0.0; BLOCK];
            let lines = scores
                .chunks_exact_mut(keys.len())
                .zip(block)
                .zip(&mut totals);
            for ((line, &query), total) in lines {
                line.iter_mut().for_each(|score| *score *= self.scale);
                if let Some(biases) = biases {
                    let biases = by_key(biases, query, &keys);
                    for (score, bias) in line.iter_mut().zip(biases.iter().rev()) {
                        *score += bias;
                    }
                }
                if let Some((reach, positions)) = self.window {
                    let own = positions[query];
                    hide(line, &positions[keys.clone()], |other| {
                        (other - own).abs() > reach
                    });
                }
                if let Some(groups) = groups.filter(|groups| groups[query] != 0) {
                    let own = groups[query];
                    hide(line, &groups[keys.clone()], |other| {
                        other != 0 && other != own
                    });
                }
                *total = exponentiate(line);
            }

            let values = Matrix::new(&value_vectors, width).rows(in_row);
            multiply(Matrix::new(&scores, keys.len()), values, &mut mixed);
            for (line, total) in mixed.chunks_exact_mut(width).zip(totals) {
                let share = 1.0 / total;
                line.iter_mut().for_each(|value| *value *= share);
            }
            output.extend_from_slice(&mixed);
        }
        output
    }

    /// One head's vectors for `tokens`, end to end, with queries and keys turned to their positions.
    #[inline(always)]
    fn vectors(
        &self,
        part: Part,
        head: usize,
        tokens: impl ExactSizeIterator<Item = usize>,
    ) -> Vec<f32> {
        let width = self.head_width;
        let rotation = self.rotation.filter(|_| !matches!(part, Part::Value));
        let mut vectors = Vec::with_capacity(tokens.len() * width);
        for token in tokens {
            let at = vectors.len();
            vectors.extend_from_slice(&self.starting_at(part, head, token)[..width]);
            if let Some(rotation) = rotation {
                rotate(&mut vectors[at..], &rotation[token * width..][..width]);
            }
        }
        vectors
    }

    /// The shortest run of keys that holds all those in the window of any of `queries`. Positions
    /// are searched because parallel options repeat them.
    fn keys_in_reach(&self, queries: &[usize], row: &Range<usize>) -> Range<usize> {
        let Some((reach, positions)) = self.window else {
            return row.clone();
        };
        let own = queries.iter().map(|&query| positions[query]);
        let near = own.clone().min().unwrap_or(0) - reach..=own.max().unwrap_or(0) + reach;
        let is_near = |key: &usize| near.contains(&positions[*key]);
        let first = row.clone().find(is_near).unwrap_or(row.start);
        first..row.clone().rfind(is_near).map_or(row.end, |last| last + 1)
    }
}

/// What a table of distances has for `query` against each of `keys`, from the last key to the first.
#[inline(always)]
fn by_key<'a, T>(by_distance: &'a [T], query: usize, keys: &Range<usize>) -> &'a [T] {
    let centre = by_distance.len() / 2 + query;
    &by_distance[centre + 1 - keys.end..=centre - keys.start]
}

/// A query always sees itself, so no line is hidden whole and the infinity makes no NaN.
#[inline(always)]
fn hide(scores: &mut [f32], labels: &[i64], is_hidden: impl Fn(i64) -> bool) {
    for (score, &label) in scores.iter_mut().zip(labels) {
        *score = if is_hidden(label) {
            f32::NEG_INFINITY
        } else {
            *score
        };
    }
}

/// A block of queries and the keys that it is scored against. Each vector is a column.
struct Tile<'a> {
    queries: &'a [usize],
    query_vectors: Matrix<'a>,
    keys: Range<usize>,
    key_vectors: Matrix<'a>,
    /// The head's share of the model's width.
    channels: Range<usize>,
}

impl Relative<'_> {
    #[inline(always)]
    fn buckets_of(&self, query: usize, keys: &Range<usize>) -> &[i64] {
        by_key(self.buckets, query, keys)
    }

    /// The buckets that any of `queries` needs against any of `keys`.
    fn span(&self, queries: &[usize], keys: &Range<usize>) -> Range<usize> {
        let least = self.buckets_of(queries[0], keys)[0];
        let most = self.buckets_of(queries[queries.len() - 1], keys)[keys.len() - 1];
        least as usize..most as usize + 1
    }

    /// Adds both kinds of position score, multiplying only by the distances that occur in the tile.
    #[inline(always)]
    fn add_scores(
        &self,
        tile: &Tile,
        model_width: usize,
        scores: &mut [f32],
        by_bucket: &mut Vec<f32>,
    ) {
        let vectors_in = |table, span: &Range<usize>| {
            let table = Matrix::new(table, <[f32]>::len(table) / model_width);
            table.rows(tile.channels.clone()).columns(span.clone())
        };

        if let Some(table) = self.keys {
            let span = self.span(tile.queries, &tile.keys);
            multiply(
                tile.query_vectors.transposed(),
                vectors_in(table, &span),
                by_bucket,
            );
            let lines = scores.chunks_exact_mut(tile.keys.len()).zip(tile.queries);
            for ((line, &query), terms) in lines.zip(by_bucket.chunks_exact(span.len())) {
                for (score, &bucket) in line
                    .iter_mut()
                    .rev()
                    .zip(self.buckets_of(query, &tile.keys))
                {
                    *score += terms[bucket as usize - span.start];
                }
            }
        }

        let Some(table) = self.queries else { return };
        for start in (0..tile.keys.len()).step_by(BLOCK) {
            let in_tile = start..tile.keys.len().min(start + BLOCK);
            let keys = tile.keys.start + in_tile.start..tile.keys.start + in_tile.end;
            let span = self.span(tile.queries, &keys);
            let key_vectors = tile.key_vectors.columns(in_tile.clone());
            multiply(
                key_vectors.transposed(),
                vectors_in(table, &span),
                by_bucket,
            );
            for (line, &query) in scores.chunks_exact_mut(tile.keys.len()).zip(tile.queries) {
                let terms = by_bucket.chunks_exact(span.len());
                let cells = line[in_tile.clone()].iter_mut().zip(terms);
                for ((score, terms), &bucket) in
                    cells.zip(self.buckets_of(query, &keys).iter().rev())
                {
                    *score += terms[bucket as usize - span.start];
                }
            }
        }
    }
}
