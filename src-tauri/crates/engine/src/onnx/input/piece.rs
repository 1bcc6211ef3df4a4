//! A piece of a decoder's row as a graph's input.

use std::{iter, ops::Range};

use ort::value::DynValue;

use super::{Input, indices, places, text::look_up, unfit};
use crate::{
    checkpoint::Tensor,
    error::Result,
    graph::{Feed, FloatFeed, IndexFeed},
    row::{Row, tree::Piece},
};

impl Input for Piece {
    fn length(&self) -> usize {
        self.text.len()
    }

    fn embed(&self, table: &Tensor, vectors: &mut Vec<f32>) -> Result<()> {
        let pictured: usize = self.picture_tokens.iter().map(Range::len).sum();
        if self.picture_vectors.len() != pictured * table.columns {
            return Err(unfit());
        }
        let mut given = self.picture_vectors.chunks(table.columns);
        for (token, &id) in self.text.ids.iter().enumerate() {
            match self.picture_tokens.iter().any(|own| own.contains(&token)) {
                true => vectors.extend_from_slice(given.next().unwrap_or_default()),
                false => look_up(table, id, vectors)?,
            }
        }
        Ok(())
    }

    fn feed(pieces: &[Self], feed: Feed) -> Result<DynValue> {
        match feed {
            Feed::Indices(IndexFeed::Segments) => {
                let goes_on = pieces.last().is_some_and(|piece| piece.goes_on);
                let segments = pieces.iter().flat_map(|piece| &piece.segments);
                let fields = segments.flat_map(|it| [it.length, it.level, it.continues.into()]);
                let values: Vec<_> = iter::once(goes_on.into()).chain(fields).collect();
                indices((vec![values.len()], values))
            }
            Feed::Floats(FloatFeed::Places) => {
                places(pieces.iter().flat_map(|it| it.places.iter().copied()))
            }
            _ => Row::feed(
                &Vec::from_iter(pieces.iter().map(|it| it.text.clone())),
                feed,
            ),
        }
    }
}
