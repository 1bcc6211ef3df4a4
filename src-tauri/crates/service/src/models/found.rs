//! What other programs have left on this disk.

use std::path::Path;

use gavel_api::Open::Known;
use gavel_api::{
    Found, FoundModel, FoundPlace, FoundPreset, FoundPresets, FoundStatus, UnsupportedModel,
};
use gavel_store::{Place, PresetStatus, Store, catalog};

use super::Models;
use crate::error::ServiceError;
use crate::events::Event;

impl Models {
    pub async fn found(&self) -> Result<Found, ServiceError> {
        let (settings, registry) = (self.settings.get(), self.registry.clone());
        let look = move |store: &Store| {
            let hub = &settings.hub;
            let models = catalog().found(hub).into_iter().map(|model| FoundModel {
                installed: (registry.catalog())
                    .any(|(it, is_here)| is_here && it.name == model.name),
                name_taken: (catalog().models.iter())
                    .any(|it| it.name == model.name && store.is_name_taken(it)),
                name: model.name,
                size: model.size,
                place: Known(match model.place {
                    Place::Ollaya => FoundPlace::Ollaya,
                    Place::HfCache => FoundPlace::HfCache,
                }),
                folder: spelled(&model.folder),
            });
            let unsupported = catalog().found_unsupported(hub).into_iter();
            let unsupported = unsupported.map(|model| UnsupportedModel {
                name: model.name,
                reason: model.reason,
                instead: model.instead,
            });
            Ok(Found {
                ollaya_folder: hub.ollaya_models.as_deref().map(spelled),
                models: models.collect(),
                unsupported: unsupported.collect(),
                presets: store.found_presets(hub)?.into_iter().map(preset).collect(),
            })
        };
        self.store.with(look).await
    }

    /// Copies those of Ollaya's presets whose names are free, and says what became of each.
    pub async fn copy_found_presets(&self) -> Result<FoundPresets, ServiceError> {
        let settings = self.settings.get();
        let copy = move |store: &Store| store.copy_found_presets(&settings.hub);
        let copied = self.store.change(Event::Presets, copy).await?;
        let presets = copied.into_iter().map(preset).collect();
        Ok(FoundPresets { presets })
    }
}

fn preset(preset: gavel_store::FoundPreset) -> FoundPreset {
    let (status, reason) = match preset.status {
        PresetStatus::New => (FoundStatus::New, None),
        PresetStatus::Copied => (FoundStatus::Copied, None),
        PresetStatus::Same => (FoundStatus::Same, None),
        PresetStatus::Conflict => (FoundStatus::Conflict, None),
        PresetStatus::Invalid(reason) => (FoundStatus::Invalid, Some(reason)),
    };
    FoundPreset {
        name: preset.name,
        path: spelled(&preset.path),
        status: Known(status),
        reason,
    }
}

fn spelled(path: &Path) -> String {
    path.display().to_string()
}
