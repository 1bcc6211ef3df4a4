//! The sole right to write one blob. Work on other threads takes it along, so a cancelled pull
//! hands over only when its last write has landed.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::sync::OwnedMutexGuard;
use tokio_util::sync::CancellationToken;

use crate::error::{Result, StoreError};
use crate::model::Blob;
use crate::store::Store;
use crate::store::models::Transfer;

pub(super) struct Turn {
    pub store: Store,
    pub blob: Blob,
    pub transfer: Arc<Transfer>,
    pub abandoned: CancellationToken,
    pub _guard: OwnedMutexGuard<()>,
}

impl Turn {
    /// Publishes progress, and stops work that nobody waits for.
    pub fn tick(&self, completed: u64) -> Result<()> {
        self.transfer.completed.store(completed, Ordering::Relaxed);
        if self.abandoned.is_cancelled() {
            return Err(StoreError::Cancelled);
        }
        Ok(())
    }
}
