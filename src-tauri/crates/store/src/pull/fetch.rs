//! Getting one blob, by the cheapest way there is.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio_util::sync::CancellationToken;

use super::download::{Turn, download};
use super::hub::Hub;
use super::plan::PlannedFile;
use super::progress::{Reporter, watch};
use super::{Puller, blocking, reuse};
use crate::disk;
use crate::error::Result;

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
