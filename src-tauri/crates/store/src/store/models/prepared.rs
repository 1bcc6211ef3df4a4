//! What the engine makes of a checkpoint: prepared weights, and the verdicts of its self-check.
//!
//! Both go by [`Manifest::checkpoint`], which is held and released like the hash of a blob.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk;
use crate::error::Result;
use crate::model::Manifest;
use crate::store::Store;

/// Can be made again, so a move leaves it behind.
pub(crate) const PREPARED: &str = "prepared";
pub(crate) const VERDICTS: &str = "verdicts";

impl Store {
    /// The folder for this checkpoint's prepared weights, which may not exist yet.
    /// Write to it only under a [`Store::hold`].
    pub fn prepared_dir(&self, manifest: &Manifest) -> PathBuf {
        self.prepared_path(&manifest.checkpoint())
    }

    pub fn prepared_bytes(&self, manifest: &Manifest) -> u64 {
        let files = disk::list(&self.prepared_dir(manifest), 0).unwrap_or_default();
        files.iter().map(|(_, path)| disk::size(path)).sum()
    }

    /// Removes the prepared weights of every scheme but that one.
    pub fn keep_prepared(&self, manifest: &Manifest, scheme: &str) {
        for (name, path) in disk::list(&self.prepared_dir(manifest), 0).unwrap_or_default() {
            if name.ends_with(".weights") && name.split('.').next() != Some(scheme) {
                disk::remove_or_warn(&path);
            }
        }
    }

    /// A damaged file counts as none, since a check makes it again.
    pub fn verdicts<T: DeserializeOwned>(&self, manifest: &Manifest) -> Vec<T> {
        let read = disk::read_json(&self.verdicts_path(&manifest.checkpoint()));
        let read = read.inspect_err(|error| tracing::warn!("{error}"));
        read.ok().flatten().unwrap_or_default()
    }

    /// Call it only under a [`Store::hold`].
    pub fn save_verdicts<T: Serialize>(&self, manifest: &Manifest, verdicts: &[T]) -> Result<()> {
        let _writing = disk::lock(&self.0.writing);
        self.ensure_present()?;
        disk::write_json(&self.verdicts_path(&manifest.checkpoint()), &verdicts)
    }

    pub(crate) fn remove_prepared(&self, checkpoint: &str) {
        disk::or_warn(disk::remove_dir(&self.prepared_path(checkpoint)));
        disk::remove_or_warn(&self.verdicts_path(checkpoint));
    }

    /// Clears what a crash has left, or a removal of files that were in use. Nothing may be loading.
    pub(crate) fn tidy_prepared(&self) -> Result<()> {
        for (name, path) in disk::list(&self.models_dir().join(PREPARED), 1)? {
            match name.split_once('/') {
                Some((checkpoint, _)) if !self.is_referenced(checkpoint) => {
                    self.remove_prepared(checkpoint);
                }
                Some((_, file)) if file.starts_with("scratch-") => disk::remove_or_warn(&path),
                _ => {}
            }
        }
        Ok(())
    }

    fn prepared_path(&self, checkpoint: &str) -> PathBuf {
        self.models_dir().join(PREPARED).join(checkpoint)
    }

    fn verdicts_path(&self, checkpoint: &str) -> PathBuf {
        (self.models_dir().join(VERDICTS)).join(format!("{checkpoint}.json"))
    }
}
