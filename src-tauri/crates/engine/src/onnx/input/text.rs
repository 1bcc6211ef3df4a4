//! A row of tokens as a graph's input.

use std::{iter, ops::Range};

use ort::value::DynValue;

use super::{Input, floats, indices, unfit};
use crate::{
    checkpoint::Tensor,
    error::Result,
    graph::{Feed, FloatFeed, IndexFeed},
    row::Row,
};

impl Input for Row {
    fn length(&self) -> usize {
        self.len()
    }

    fn embed(&self, table: &Tensor, vectors: &mut Vec<f32>) -> Result<()> {
        self.sequence().ok_or_else(unfit)?;
        (self.ids.iter()).try_for_each(|&id| look_up(table, id, vectors))
    }

    fn feed(rows: &[Self], feed: Feed) -> Result<DynValue> {
        match feed {
            Feed::Indices(feed) => indices(feed.values(rows).ok_or_else(unfit)?),
            Feed::Floats(feed) => floats(feed.values(rows).ok_or_else(unfit)?),
            Feed::Attention(feed) => feed.value(rows),
        }
    }
}

pub(super) fn look_up(table: &Tensor, id: u32, vectors: &mut Vec<f32>) -> Result<()> {
    let id = Some(id as usize)
        .filter(|&id| id < table.rows)
        .ok_or_else(unfit)?;
    vectors.append(&mut table.slice(id..id + 1).read()?);
    Ok(())
}

/// Each row with the sum of `size` over the rows before it.
fn with_starts(rows: &[Row], size: fn(&Row) -> usize) -> impl Iterator<Item = (usize, &Row)> {
    rows.iter().scan(0, move |next, row| {
        let start = *next;
        *next += size(row);
        Some((start, row))
    })
}

fn picked_count(row: &Row) -> usize {
    1 + row.markers.len()
}

impl IndexFeed {
    fn values(self, rows: &[Row]) -> Option<(Vec<usize>, Vec<usize>)> {
        let tokens: usize = rows.iter().map(Row::len).sum();
        let placed = with_starts(rows, Row::len);
        let values: Vec<usize> = match self {
            Self::RowStarts => placed.map(|(start, _)| start).chain([tokens]).collect(),
            Self::Positions => rows.iter().flat_map(Row::positions).collect(),
            Self::PositionsAfter(padding) => (rows.iter())
                .flat_map(|row| {
                    row.ids.iter().scan(padding, move |last, &id| {
                        let is_text = id as usize != padding;
                        *last += usize::from(is_text);
                        Some(if is_text { *last } else { padding })
                    })
                })
                .collect(),
            Self::TokenTypes(last) => (rows.iter())
                .flat_map(|row| {
                    let given = row.sequence().into_iter().flat_map(|it| &it.token_types);
                    let types = given.map(move |&kind| last.min(kind as usize));
                    types.chain(iter::repeat(0)).take(row.len())
                })
                .collect(),
            Self::Groups => rows.iter().flat_map(Row::groups).collect(),
            Self::TypeIndices => rows
                .iter()
                .flat_map(|row| {
                    iter::repeat_n(row.sequence().map_or(0, |it| it.question_type), row.len())
                })
                .collect(),
            Self::Neighbours(distance) => placed
                .flat_map(|(start, row)| {
                    (0..row.len()).map(move |token| {
                        let other = token
                            .checked_add_signed(distance)
                            .filter(|&at| at < row.len());
                        other.map_or(tokens, |at| start + at)
                    })
                })
                .collect(),
            Self::Picked => placed
                .flat_map(|(start, row)| [0].iter().chain(&row.markers).map(move |at| start + at))
                .collect(),
            Self::FirstPicked => with_starts(rows, picked_count)
                .map(|(first, _)| first)
                .collect(),
            Self::Segments => return None,
            Self::MarkerSlots => return Some(marker_slots(rows)),
        };
        Some((vec![values.len()], values))
    }
}

fn marker_slots(rows: &[Row]) -> (Vec<usize>, Vec<usize>) {
    let unused: usize = rows.iter().map(picked_count).sum();
    let slots = rows.iter().map(|row| row.markers.len()).fold(2, usize::max);
    let values = with_starts(rows, picked_count).flat_map(|(first, row)| {
        (first + 1..first + picked_count(row))
            .chain(iter::repeat(unused))
            .take(slots)
    });
    (vec![rows.len(), slots], values.collect())
}

impl FloatFeed {
    fn values(self, rows: &[Row]) -> Option<([usize; 2], Vec<f32>)> {
        Some(match self {
            Self::MarkerCounts => (
                [rows.len(), 1],
                rows.iter().map(|row| row.markers.len() as f32).collect(),
            ),
            Self::RowMeans => mean_weights(rows, |row| Some(0..row.len())),
            Self::StateMeans => mean_weights(rows, |row| {
                row.state_depth.map(|_| row.state_tokens.clone())
            }),
            Self::StateMeansOrZeros => match Self::StateMeans.values(rows)? {
                ([0, tokens], _) => ([1, tokens], vec![0.0; tokens]),
                means => means,
            },
            Self::Places | Self::Pixels => return None,
        })
    }
}

fn mean_weights(rows: &[Row], span_of: fn(&Row) -> Option<Range<usize>>) -> ([usize; 2], Vec<f32>) {
    let tokens: usize = rows.iter().map(Row::len).sum();
    let mut weights = Vec::new();
    for (start, row) in with_starts(rows, Row::len) {
        if let Some(span) = span_of(row) {
            let offset = weights.len() + start;
            weights.resize(weights.len() + tokens, 0.0);
            weights[offset + span.start..offset + span.end].fill(1.0 / span.len() as f32);
        }
    }
    ([weights.len() / tokens, tokens], weights)
}
