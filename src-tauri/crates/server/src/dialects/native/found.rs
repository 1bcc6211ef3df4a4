//! What other programs have left on this disk. It names folders, so it is for the owner alone.

use std::path::Path;

use axum::Json as Reply;
use axum::extract::State;
use axum::http::Method;
use gavel_api::Open::Known;
use gavel_api::{
    Found, FoundModel, FoundPlace, FoundPreset, FoundPresets, FoundStatus, UnsupportedModel,
};
use gavel_store::{Place, PresetStatus};

use crate::error::ApiError;
use crate::guard::Caller::Owner;
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/found", Owner, found)
            .about("List what Ollaya's store and the Hugging Face cache already hold")
            .gives::<Found>(),
        Route::new(Method::POST, "/api/found/presets", Owner, copy_presets)
            .about("Copy Ollaya's custom presets, replacing none")
            .gives::<FoundPresets>(),
    ]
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

async fn found(State(App { service, .. }): State<App>) -> Result<Reply<Found>, ApiError> {
    let models = service.models.found_models().await?.into_iter();
    let models = models.map(|(model, installed)| FoundModel {
        name: model.name,
        size: model.size,
        place: match model.place {
            Place::Ollaya => Known(FoundPlace::Ollaya),
            Place::HfCache => Known(FoundPlace::HfCache),
        },
        folder: spelled(&model.folder),
        installed,
    });
    let unsupported = service.models.found_unsupported().await?.into_iter();
    let unsupported = unsupported.map(|model| UnsupportedModel {
        name: model.name,
        reason: model.reason,
        instead: model.instead,
    });
    let presets = service.models.found_presets().await?;
    Ok(Reply(Found {
        ollaya_folder: service
            .settings
            .get()
            .hub
            .ollaya_models
            .as_deref()
            .map(spelled),
        models: models.collect(),
        unsupported: unsupported.collect(),
        presets: presets.into_iter().map(preset).collect(),
    }))
}

async fn copy_presets(State(app): State<App>) -> Result<Reply<FoundPresets>, ApiError> {
    let presets = app.service.models.copy_found_presets().await?;
    Ok(Reply(FoundPresets {
        presets: presets.into_iter().map(preset).collect(),
    }))
}

fn spelled(path: &Path) -> String {
    path.display().to_string()
}
