//! What stands for `amx.rs` on other processors and systems.

use crate::tile::{TallSums, Tile, Word};

pub(crate) enum TallTiles {}

impl TallTiles {
    pub fn new(_: Word, _: usize) -> Option<Self> {
        None
    }

    pub fn multiply(&self, _: &Tile, _: &mut TallSums) {
        match *self {}
    }
}
