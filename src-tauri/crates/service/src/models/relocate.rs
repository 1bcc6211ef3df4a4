//! Moving the models folder, as a job.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gavel_store::{Progress, StoreError};
use serde_json::json;

use super::Models;
use crate::error::ServiceError;
use crate::events::Event;
use crate::jobs::{Job, JobKind, Lifetime, Task};
use crate::tasks::blocking;

const MODELS: &str = "models";
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

impl Models {
    /// Starts moving the models and presets into `chosen`. Decisions go on meanwhile.
    pub async fn start_move(&self, chosen: PathBuf) -> Result<Job, ServiceError> {
        let chosen = self.settings.get().expand(&chosen);
        let folder = self.store.with(move |store| store.destination(&chosen));
        let folder = folder.await?;
        let setting = vec![(MODELS.to_owned(), json!(folder.to_string_lossy()))];
        self.settings.get().changed(setting.clone())?;
        let models = self.clone();
        let work = |task: Arc<Task>| async move {
            let settings = Arc::clone(&models.settings);
            let vacated = models.store.with(move |store| {
                let save = || settings.save(|_| setting).map(drop);
                store.relocate(&folder, reporter(&task), save)
            });
            let vacated = vacated.await?;
            // They read from the old files.
            models.pool.unload_all().await;
            models.checks.idle().await;
            models.store.events.emit(Event::Settings);
            // The prepared weights stayed behind.
            models.store.events.emit(Event::Models);
            let clear = move || {
                vacated.clear();
                Ok::<_, ServiceError>(())
            };
            blocking(clear).await
        };
        let listener = (self.jobs).start(JobKind::Move, None, Lifetime::Detached, work);
        Ok(listener?.job())
    }
}

fn reporter(task: &Task) -> impl Fn(Progress) -> Result<(), StoreError> {
    let last = Cell::new(None);
    move |progress| {
        let is_fresh =
            |(phase, at): (_, Instant)| phase == progress.phase && at.elapsed() < PROGRESS_INTERVAL;
        if !last.get().is_some_and(is_fresh) {
            last.set(Some((progress.phase, Instant::now())));
            task.report(progress);
        }
        match task.cancel.is_cancelled() {
            true => Err(StoreError::Cancelled),
            false => Ok(()),
        }
    }
}
