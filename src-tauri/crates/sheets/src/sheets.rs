//! The sheets in the store, each opened on first use.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use gavel_api::Sheet;
use gavel_service::tasks::{blocking, lock, uninterrupted};
use gavel_service::{Event, Registry, Service, ServiceError, Storage};
use gavel_store::{SheetFolder, StoreError};

use crate::stored::open::OpenSheet;

/// Clones share it.
#[derive(Clone)]
pub struct Sheets(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub service: Service,
    /// The sheets that have been used since the start, by id.
    slots: Mutex<HashMap<String, Arc<Slot>>>,
}

pub(crate) struct Slot {
    folder: SheetFolder,
    registry: Registry,
    /// Held by whoever starts or stops its job.
    pub changing: tokio::sync::Mutex<()>,
    /// Held while its files are read or written, so never on an async thread.
    open: Mutex<Option<OpenSheet>>,
}

impl Sheets {
    pub(crate) fn new(service: Service) -> Self {
        let slots = Mutex::default();
        Sheets(Arc::new(Shared { service, slots }))
    }

    pub(crate) fn store(&self) -> &Storage {
        &self.0.service.store
    }

    pub(crate) fn announce(&self) {
        self.0.service.events.emit(Event::Sheets);
    }

    /// Newest first. One that cannot be read is left on disk, and named in the log.
    pub async fn list(&self) -> Result<Vec<Sheet>, ServiceError> {
        let sheets = self.clone();
        blocking(move || {
            let mut listed = Vec::new();
            for folder in sheets.store().sheets()? {
                let slot = sheets.slot_of(folder);
                match slot.with(|sheet| sheet.describe(sheets.store())) {
                    Ok(sheet) => listed.push(sheet),
                    Err(error) => tracing::warn!("{error}"),
                }
            }
            listed.sort_by_key(|sheet| Reverse(sheet.created_at.0));
            Ok::<_, StoreError>(listed)
        })
        .await
    }

    pub async fn get(&self, id: &str) -> Result<Sheet, ServiceError> {
        let store = self.store().clone();
        self.with_sheet(id, move |sheet| sheet.describe(&store))
            .await
    }

    /// Erases it for good, with its answers and labels. It need not be readable.
    pub async fn delete(&self, id: &str) -> Result<(), ServiceError> {
        let (sheets, slot) = (self.clone(), self.slot(id).await?);
        uninterrupted(async move {
            let _turn = slot.changing.lock().await;
            sheets.stop_job(&slot).await;
            let erased = Arc::clone(&slot);
            let removed = blocking(move || {
                let mut open = lock(&erased.open);
                *open = None;
                erased.folder.remove()
            });
            let removed = removed.await;
            lock(&sheets.0.slots).remove(slot.folder.id());
            sheets.announce();
            removed
        })
        .await
    }

    /// This counts as a use of the sheet.
    pub(crate) async fn with_sheet<T: Send + 'static>(
        &self,
        id: &str,
        work: impl FnOnce(&mut OpenSheet) -> Result<T, ServiceError> + Send + 'static,
    ) -> Result<T, ServiceError> {
        let (sheets, id) = (self.clone(), id.to_owned());
        blocking(move || {
            let slot = sheets.slot_of(sheets.store().sheet(&id)?);
            slot.with(|sheet| {
                sheet.folder.touch()?;
                work(sheet)
            })
        })
        .await
    }

    pub(crate) async fn slot(&self, id: &str) -> Result<Arc<Slot>, ServiceError> {
        let id = id.to_owned();
        let folder = self.store().with(move |store| store.sheet(&id)).await?;
        Ok(self.slot_of(folder))
    }

    /// Returns once the job has ended, if there is one.
    pub(crate) async fn stop_job(&self, slot: &Arc<Slot>) {
        let slot = Arc::clone(slot);
        let job = tokio::task::spawn_blocking(move || lock(&slot.open).as_ref()?.job.clone());
        if let Ok(Some(job)) = job.await {
            // It fails only for a job that ended long ago.
            let _ = self.0.service.jobs.cancel(&job).await;
        }
    }

    fn slot_of(&self, folder: SheetFolder) -> Arc<Slot> {
        let mut slots = lock(&self.0.slots);
        let slot = slots.entry(folder.id().into()).or_insert_with(|| {
            Arc::new(Slot {
                folder,
                registry: self.0.service.registry.clone(),
                changing: Default::default(),
                open: Mutex::default(),
            })
        });
        Arc::clone(slot)
    }
}

impl Slot {
    fn with<T>(
        &self,
        work: impl FnOnce(&mut OpenSheet) -> Result<T, ServiceError>,
    ) -> Result<T, ServiceError> {
        match &mut *lock(&self.open) {
            Some(sheet) => work(sheet),
            closed => {
                work(closed.insert(OpenSheet::load(self.folder.clone(), self.registry.clone())?))
            }
        }
    }
}
