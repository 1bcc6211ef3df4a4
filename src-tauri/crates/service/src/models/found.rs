//! What other programs have left on this disk.

use gavel_store::{FoundModel, FoundPreset, UnsupportedModel, catalog};

use super::Models;
use crate::error::ServiceError;
use crate::events::Event;

impl Models {
    /// The catalog models whose weights need no download, and whether each is installed.
    pub async fn found_models(&self) -> Result<Vec<(FoundModel, bool)>, ServiceError> {
        let settings = self.settings.get();
        let found = self.store.with(move |_| Ok(catalog().found(&settings.hub)));
        let marked = found.await?.into_iter().map(|model| {
            let mut entries = self.registry.catalog();
            let installed = entries.any(|(entry, is_here)| is_here && entry.name == model.name);
            (model, installed)
        });
        Ok(marked.collect())
    }

    pub async fn found_unsupported(&self) -> Result<Vec<UnsupportedModel>, ServiceError> {
        let settings = self.settings.get();
        self.store
            .with(move |_| Ok(catalog().found_unsupported(&settings.hub)))
            .await
    }

    pub async fn found_presets(&self) -> Result<Vec<FoundPreset>, ServiceError> {
        let settings = self.settings.get();
        self.store
            .with(move |store| store.found_presets(&settings.hub))
            .await
    }

    /// Copies those of Ollaya's presets whose names are free, and says what became of each.
    pub async fn copy_found_presets(&self) -> Result<Vec<FoundPreset>, ServiceError> {
        let settings = self.settings.get();
        self.store
            .change(Event::Presets, move |store| {
                store.copy_found_presets(&settings.hub)
            })
            .await
    }
}
