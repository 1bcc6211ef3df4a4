//! The settings, which may change while the server runs.

use std::sync::{Arc, Mutex};

use gavel_store::{Settings, StoreError};
use serde_json::Value;

use crate::events::{Event, Events};
use crate::tasks::lock;

pub struct LiveSettings {
    current: Mutex<Arc<Settings>>,
    /// Held while the file is written, so that reading `current` never waits for the disk.
    saving: Mutex<()>,
    events: Events,
}

impl LiveSettings {
    pub(crate) fn new(settings: Settings, events: Events) -> Self {
        LiveSettings {
            current: Mutex::new(Arc::new(settings)),
            saving: Mutex::default(),
            events,
        }
    }

    pub fn get(&self) -> Arc<Settings> {
        Arc::clone(&lock(&self.current))
    }

    /// Saves changes by key, all or none, and returns the settings from before. It blocks.
    pub(crate) fn save(
        &self,
        changes: impl FnOnce(&Settings) -> Vec<(String, Value)>,
    ) -> Result<Arc<Settings>, StoreError> {
        let _saving = lock(&self.saving);
        let before = self.get();
        let mut settings = Settings::clone(&before);
        settings.update(changes(&before))?;
        *lock(&self.current) = Arc::new(settings);
        self.events.emit(Event::Settings);
        Ok(before)
    }
}
