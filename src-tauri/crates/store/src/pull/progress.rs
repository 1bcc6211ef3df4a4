use std::collections::HashMap;
use std::pin::pin;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::disk::lock;
use crate::model::Blob;

const INTERVAL: Duration = Duration::from_millis(100);

/// A router's pull downloads, verifies and writes each target, then writes its own manifest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Resolving,
    /// In an import, copying.
    Downloading,
    Verifying,
    Writing,
    /// The model is listed, and the service is finding its quickest way to run.
    Checking,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BlobProgress {
    /// The sha256, in bare hex.
    pub digest: String,
    pub total: u64,
    pub completed: u64,
}

/// Sent at each phase, at the start and end of each file, and ten times a second while bytes move.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Progress {
    pub phase: Phase,
    /// Set while a pull is downloading.
    pub blob: Option<BlobProgress>,
    /// Of all files. It never goes back, even when a transfer must start over.
    pub completed: u64,
    /// 0 while resolving, then fixed.
    pub total: u64,
}

pub(super) struct Reporter<'a> {
    send: &'a (dyn Fn(Progress) + Send + Sync),
    files: Mutex<HashMap<String, Count>>,
}

#[derive(Default, Clone, Copy)]
struct Count {
    completed: u64,
    total: u64,
}

impl<'a> Reporter<'a> {
    pub fn new(send: &'a (dyn Fn(Progress) + Send + Sync)) -> Self {
        let files = Mutex::default();
        Self { send, files }
    }

    /// Sets the size of each file, by a key of the caller's.
    pub fn expect(&self, sizes: impl Iterator<Item = (String, u64)>) {
        let completed = 0;
        let counts = sizes.map(|(key, total)| (key, Count { completed, total }));
        *lock(&self.files) = counts.collect();
    }

    pub fn phase(&self, phase: Phase) {
        self.report(phase, None);
    }

    pub fn copied(&self, key: &str, completed: u64) {
        self.advance(key, completed);
        self.phase(Phase::Downloading);
    }

    pub fn fetched(&self, blob: &Blob, completed: u64) {
        let progress = BlobProgress {
            digest: blob.sha256.clone(),
            total: blob.size,
            completed: self.advance(&blob.sha256, completed),
        };
        self.report(Phase::Downloading, Some(progress));
    }

    fn advance(&self, key: &str, completed: u64) -> u64 {
        let mut files = lock(&self.files);
        let count = files.entry(key.to_owned()).or_default();
        count.completed = completed.clamp(count.completed, count.total);
        count.completed
    }

    fn report(&self, phase: Phase, blob: Option<BlobProgress>) {
        let mut progress = Progress {
            phase,
            blob,
            completed: 0,
            total: 0,
        };
        for count in lock(&self.files).values() {
            progress.completed = progress.completed.saturating_add(count.completed);
            progress.total = progress.total.saturating_add(count.total);
        }
        (self.send)(progress);
    }
}

/// Runs `work`, and meanwhile reports `counter` at the start and when it has grown.
pub(super) async fn watch<T>(
    counter: &AtomicU64,
    report: impl Fn(u64),
    work: impl Future<Output = T>,
) -> T {
    let mut work = pin!(work);
    let mut reported = counter.load(Ordering::Relaxed);
    report(reported);
    loop {
        if let Ok(outcome) = tokio::time::timeout(INTERVAL, &mut work).await {
            return outcome;
        }
        let count = counter.load(Ordering::Relaxed);
        if count > reported {
            reported = count;
            report(count);
        }
    }
}
