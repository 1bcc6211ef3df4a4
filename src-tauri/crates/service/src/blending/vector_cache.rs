//! The vectors of options and examples, so that each text is read once. They stay in memory only.

use std::sync::Arc;

use gavel_engine::Compute;
use indexmap::IndexMap;

/// Three checkpoints' vectors of 20,000 texts, or about 150 MB.
const MOST_VECTORS: usize = 60_000;

/// A checkpoint's hash, how it computes, and the text.
pub(super) type Key = (Arc<str>, Compute, String);

/// Oldest first.
#[derive(Default)]
pub(super) struct VectorCache(IndexMap<Key, Arc<[f32]>>);

impl VectorCache {
    pub fn get(&self, key: &Key) -> Option<Arc<[f32]>> {
        self.0.get(key).cloned()
    }

    pub fn insert(&mut self, key: Key, vector: Arc<[f32]>) {
        if self.0.len() >= MOST_VECTORS {
            self.0.drain(..MOST_VECTORS / 4);
        }
        self.0.insert(key, vector);
    }
}
