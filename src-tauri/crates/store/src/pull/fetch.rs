//! Getting one blob, by the cheapest way there is.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio_util::sync::CancellationToken;

use super::checksum::Hasher;
use super::download::{Turn, download};
use super::hub::Hub;
use super::plan::PlannedFile;
use super::progress::{Reporter, watch};
use super::{Puller, blocking, reuse};
use crate::disk;
use crate::error::{Result, StoreError};

impl Turn {
    /// Whether the blob could be put in place without a download.
    fn take_local(&self, contents: Option<Vec<u8>>, candidates: &[PathBuf]) -> Result<bool> {
        let path = self.store.blob_path(&self.blob.sha256);
        if self.store.has_blob(&self.blob) {
            if Hasher::of_file(&path, |_, _| self.tick(0))?.blob() == self.blob {
                return Ok(true);
            }
            tracing::warn!("{} is damaged; getting it again", path.display());
        }
        if let Some(bytes) = contents {
            return disk::write(&path, &bytes).map(|()| true);
        }
        for candidate in candidates {
            match reuse::adopt(&self.store, candidate, &self.blob, |done| self.tick(done)) {
                Ok(true) => return Ok(true),
                Ok(false) => tracing::warn!("{} is damaged; not reusing it", candidate.display()),
                Err(StoreError::Cancelled) => return Err(StoreError::Cancelled),
                Err(error) => tracing::warn!("{error}"),
            }
        }
        Ok(false)
    }
}

impl Puller {
    pub(super) async fn fetch(
        &self,
        hub: &Hub,
        file: &PlannedFile,
        reporter: &Reporter<'_>,
    ) -> Result<()> {
        let (blob, transfer) = (&file.blob, self.store.transfer(&file.blob));
        let partial = self.store.partial_path(blob);
        let resumed = disk::size(&partial);
        transfer.completed.fetch_max(resumed, Ordering::Relaxed);
        let abandoned = CancellationToken::new();
        let _abandon_on_drop = abandoned.clone().drop_guard();

        let work = async {
            let turn = Arc::new(Turn {
                _guard: transfer.turn.clone().lock_owned().await,
                store: self.store.clone(),
                blob: blob.clone(),
                transfer: transfer.clone(),
                abandoned,
            });
            let (local, contents) = (turn.clone(), file.contents.clone());
            let candidates = reuse::candidates(&self.config, &file.remote);
            if blocking(move || local.take_local(contents, &candidates)).await? {
                disk::remove(&partial)
            } else {
                download(hub, &file.remote, turn).await
            }
        };
        let report = |completed| reporter.fetched(blob, completed);
        watch(&transfer.completed, report, work).await?;
        reporter.fetched(blob, blob.size);
        Ok(())
    }
}
