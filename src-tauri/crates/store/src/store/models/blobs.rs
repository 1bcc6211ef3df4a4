//! Files named by their sha256, and when they may go.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Weak};

use crate::disk;
use crate::error::Result;
use crate::model::{Blob, Manifest};
use crate::store::Store;

/// What this process is doing with blobs, by sha256.
#[derive(Default)]
pub(crate) struct BlobUse {
    holds: HashMap<String, usize>,
    /// Wanted gone while held; looked at again when the last hold ends.
    unwanted: HashSet<String>,
    transfers: HashMap<String, Weak<Transfer>>,
}

/// Lets the pulls that need one blob take turns, and see how far the one at work has come.
#[derive(Default)]
pub(crate) struct Transfer {
    pub turn: Arc<tokio::sync::Mutex<()>>,
    pub completed: AtomicU64,
}

/// Keeps blobs on disk, whatever is deleted meanwhile, until it is dropped.
pub struct BlobHold {
    store: Store,
    hashes: Vec<String>,
}

impl BlobHold {
    pub(crate) fn new(store: &Store) -> Self {
        let (store, hashes) = (store.clone(), Vec::new());
        Self { store, hashes }
    }

    pub(crate) fn add(&mut self, hash: String) {
        let mut blob_use = disk::lock(&self.store.0.blob_use);
        *blob_use.holds.entry(hash.clone()).or_default() += 1;
        self.hashes.push(hash);
    }

    /// Has the held blobs removed at the end of the hold, unless a model uses them.
    pub(crate) fn discard_unused(&self) {
        let mut blob_use = disk::lock(&self.store.0.blob_use);
        blob_use.unwanted.extend(self.hashes.iter().cloned());
    }
}

impl Drop for BlobHold {
    fn drop(&mut self) {
        let mut released = Vec::new();
        let mut blob_use = disk::lock(&self.store.0.blob_use);
        for hash in self.hashes.drain(..) {
            let others = blob_use.holds.remove(&hash).unwrap_or(1) - 1;
            if others > 0 {
                blob_use.holds.insert(hash, others);
            } else if blob_use.unwanted.remove(&hash) {
                released.push(hash);
            }
        }
        drop(blob_use);
        if !released.is_empty() {
            let _writing = disk::lock(&self.store.0.writing);
            self.store.remove_unused(released);
        }
    }
}

impl Store {
    /// Where each of a model's files is. They may be links to another program's: only read them.
    pub fn files(&self, manifest: &Manifest) -> BTreeMap<String, PathBuf> {
        let path = |(name, blob): (&String, &Blob)| (name.clone(), self.blob_path(&blob.sha256));
        manifest.files.iter().map(path).collect()
    }

    /// Keeps a model's files while it loads or is copied.
    pub fn hold(&self, manifest: &Manifest) -> BlobHold {
        let mut hold = BlobHold::new(self);
        manifest.hashes().for_each(|hash| hold.add(hash));
        hold
    }

    pub(crate) fn blob_path(&self, sha256: &str) -> PathBuf {
        self.blobs_dir().join(format!("sha256-{sha256}"))
    }

    /// Judged by size alone.
    pub(crate) fn has_blob(&self, blob: &Blob) -> bool {
        fs::metadata(self.blob_path(&blob.sha256)).is_ok_and(|file| file.len() == blob.size)
    }

    /// An unfinished download: the only kind of file that is ever appended to, so never a link.
    pub(crate) fn partial_path(&self, blob: &Blob) -> PathBuf {
        self.partial_dir().join(format!("sha256-{}", blob.sha256))
    }

    /// For copies and links not yet verified. Emptied at each start.
    pub(crate) fn staging_dir(&self) -> PathBuf {
        self.models_dir().join("staging")
    }

    fn blobs_dir(&self) -> PathBuf {
        self.models_dir().join("blobs")
    }

    fn partial_dir(&self) -> PathBuf {
        self.models_dir().join("partial")
    }

    pub(crate) fn transfer(&self, blob: &Blob) -> Arc<Transfer> {
        let transfers = &mut disk::lock(&self.0.blob_use).transfers;
        transfers.retain(|_, transfer| transfer.strong_count() > 0);
        let slot = transfers.entry(blob.sha256.clone()).or_default();
        let transfer = slot.upgrade().unwrap_or_default();
        *slot = Arc::downgrade(&transfer);
        transfer
    }

    /// Removes those of `hashes` that no model uses. The caller holds `writing`.
    pub(crate) fn remove_unused(&self, hashes: impl IntoIterator<Item = String>) {
        for hash in hashes {
            if self.is_referenced(&hash) {
                continue;
            }
            let mut blob_use = disk::lock(&self.0.blob_use);
            if blob_use.holds.contains_key(&hash) {
                blob_use.unwanted.insert(hash);
            } else {
                disk::remove_or_warn(&self.blob_path(&hash));
                self.remove_prepared(&hash);
            }
        }
    }

    /// Clears what pulls that were never resumed have left.
    pub(crate) fn tidy_blobs(&self) -> Result<()> {
        for dir in [self.blobs_dir(), self.partial_dir(), self.staging_dir()] {
            disk::create_dir(&dir)?;
        }
        let ours = |dir: PathBuf, prefix: &str| -> Result<Vec<(String, PathBuf)>> {
            let rest = |(name, path): (String, _)| Some((name.strip_prefix(prefix)?.into(), path));
            Ok(disk::list(&dir, 0)?.into_iter().filter_map(rest).collect())
        };
        for (_, path) in ours(self.staging_dir(), STAGED_PREFIX)? {
            disk::remove_or_warn(&path);
        }
        let mut leftovers = ours(self.partial_dir(), "sha256-")?;
        // Nobody knows which blobs a damaged manifest meant.
        if self.damaged_manifests().is_empty() {
            let blobs = ours(self.blobs_dir(), "sha256-")?.into_iter();
            leftovers.extend(blobs.filter(|(hash, _)| !self.is_referenced(hash)));
        }
        for (_, path) in leftovers {
            if disk::modified_at(&path).is_ok_and(disk::is_expired) {
                disk::remove_or_warn(&path);
            }
        }
        Ok(())
    }
}

pub(crate) const STAGED_PREFIX: &str = "staged-";
