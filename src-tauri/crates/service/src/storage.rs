//! The store, for async code: its blocking work runs off the server's threads.

use std::ops::Deref;

use gavel_store::{Store, StoreError};

use crate::error::ServiceError;
use crate::events::{Event, Events};
use crate::tasks::blocking;

#[derive(Clone)]
pub struct Storage {
    pub(crate) store: Store,
    pub(crate) events: Events,
}

impl Storage {
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, ServiceError> {
        let store = self.store.clone();
        blocking(move || work(&store)).await
    }

    /// The event is sent even if the client that asked for the change has left meanwhile.
    pub async fn change<T: Send + 'static>(
        &self,
        event: Event,
        change: impl FnOnce(&Store) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, ServiceError> {
        let events = self.events.clone();
        self.with(move |store| change(store).inspect(|_| events.emit(event)))
            .await
    }
}

impl Deref for Storage {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}
