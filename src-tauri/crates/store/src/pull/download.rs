//! A download that resumes, and gives a blob its name only once it is verified.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytes::Bytes;
use reqwest::{Response, StatusCode};
use tokio::sync::{OwnedMutexGuard, mpsc};
use tokio_util::sync::CancellationToken;

use super::checksum::Hasher;
use super::hub::{Failure, Hub, RemoteFile, header_text};
use super::{blocking, reuse};
use crate::disk;
use crate::error::{IoContext, Result, StoreError};
use crate::model::Blob;
use crate::store::{Store, models::Transfer};

/// Chunks between the network and the disk: a few megabytes at most.
const CHUNKS_IN_FLIGHT: usize = 16;

/// The sole right to write one blob. Work on other threads takes it along, so a cancelled pull
/// hands over only when its last write has landed.
pub(super) struct Turn {
    pub store: Store,
    pub blob: Blob,
    pub transfer: Arc<Transfer>,
    pub abandoned: CancellationToken,
    pub _guard: OwnedMutexGuard<()>,
}

impl Turn {
    /// Whether the blob could be put in place without a download.
    pub fn take_local(&self, contents: Option<Vec<u8>>, candidates: &[PathBuf]) -> Result<bool> {
        if self.store.has_blob(&self.blob) {
            match self.store.rehash(&self.blob, || self.tick(0)) {
                Ok(true) => return Ok(true),
                Err(StoreError::Cancelled) => return Err(StoreError::Cancelled),
                _ => tracing::warn!("sha256-{} is damaged; getting it again", self.blob.sha256),
            }
        }
        if let Some(bytes) = contents {
            let whole = self.store.partial_path(&self.blob);
            disk::write(&whole, &bytes)?;
            return self.store.place_blob(&whole, &self.blob).map(|()| true);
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

    /// Publishes progress, and stops work that nobody waits for.
    pub fn tick(&self, completed: u64) -> Result<()> {
        self.transfer.completed.store(completed, Ordering::Relaxed);
        if self.abandoned.is_cancelled() {
            return Err(StoreError::Cancelled);
        }
        Ok(())
    }
}

pub(super) async fn download(hub: &Hub, file: &RemoteFile, turn: Arc<Turn>) -> Result<()> {
    loop {
        let opener = turn.clone();
        let partial = blocking(move || Partial::open(opener)).await?;
        let had_old_bytes = partial.hasher.size > 0;
        let partial = fill(hub, file, partial).await?;
        if blocking(move || partial.finish()).await? {
            return Ok(());
        }
        // Bytes left by a crash may be the bad ones, which a fresh start cures.
        if !had_old_bytes {
            return Err(file.mismatch());
        }
    }
}

/// Tries for as long as tries bring new bytes.
async fn fill(hub: &Hub, file: &RemoteFile, mut partial: Partial) -> Result<Partial> {
    let mut furthest = partial.hasher.size;
    let mut failures = 0;
    while partial.hasher.size < file.size {
        let failure = match hub.open(file, partial.hasher.size).await {
            Ok(response) => {
                let failure;
                (partial, failure) = receive(hub, response, partial).await?;
                failure
            }
            Err(failure) => failure,
        };
        if partial.hasher.size > furthest {
            (furthest, failures) = (partial.hasher.size, 0);
        }
        if partial.hasher.size < file.size {
            hub.pause(failure, &mut failures).await?;
        }
    }
    Ok(partial)
}

/// Appends one response. The failure says why it ended, should the file still be short.
async fn receive(
    hub: &Hub,
    mut response: Response,
    mut partial: Partial,
) -> Result<(Partial, Failure)> {
    let resumes = response.status() == StatusCode::PARTIAL_CONTENT;
    let range = header_text(&response, "content-range").unwrap_or_default();
    if resumes && !range.starts_with(&format!("bytes {}-", partial.hasher.size)) {
        return Err(hub.nonsense());
    }
    let (chunks, mut to_write) = mpsc::channel::<Bytes>(CHUNKS_IN_FLIGHT);
    let writer = blocking(move || {
        if !resumes && partial.hasher.size > 0 {
            partial.restart()?;
        }
        while partial.hasher.size <= partial.turn.blob.size
            && let Some(chunk) = to_write.blocking_recv()
        {
            partial.append(&chunk)?;
        }
        Ok(partial)
    });
    let failure = loop {
        let written = match response.chunk().await {
            Ok(Some(chunk)) => chunks.send(chunk).await.is_ok(),
            Ok(None) => false,
            Err(error) => break hub.broken(&error),
        };
        if !written {
            break hub.interrupted("ended early");
        }
    };
    drop(chunks);
    Ok((writer.await?, failure))
}

/// The bytes so far, on disk and hashed.
struct Partial {
    file: File,
    path: PathBuf,
    hasher: Hasher,
    turn: Arc<Turn>,
}

impl Partial {
    fn open(turn: Arc<Turn>) -> Result<Self> {
        let path = turn.store.partial_path(&turn.blob);
        let file = File::options().append(true).create(true).open(&path);
        let file = file.failed_to("write", &path)?;
        let size = disk::size(&path);
        let hasher = Hasher::of_file(&path, |_, _| turn.tick(size))?;
        Ok(Self {
            file,
            path,
            hasher,
            turn,
        })
    }

    fn restart(&mut self) -> Result<()> {
        self.hasher = Hasher::default();
        // Windows cannot shorten a file through a handle that appends.
        File::create(&self.path).failed_to("write", &self.path)?;
        Ok(())
    }

    fn append(&mut self, chunk: &[u8]) -> Result<()> {
        self.file.write_all(chunk).failed_to("write", &self.path)?;
        self.hasher.update(chunk);
        let completed = &self.turn.transfer.completed;
        completed.store(self.hasher.size, Ordering::Relaxed);
        Ok(())
    }

    /// Names the blob if the bytes are right, and throws them away if not.
    fn finish(self) -> Result<bool> {
        let Turn { store, blob, .. } = &*self.turn;
        self.file.sync_all().failed_to("write", &self.path)?;
        drop(self.file);
        if self.hasher.blob() != *blob {
            return disk::remove(&self.path).map(|()| false);
        }
        store.place_blob(&self.path, blob).map(|()| true)
    }
}
