//! What is on this disk but not listed: unfinished downloads, deleted creations, and what other
//! programs have left.

use axum::Json as Reply;
use gavel_api::{
    DeletedModel, DeletedModels, Found, FoundPresets, ModelRequest, RestoreModelRequest,
    UnfinishedPull, UnfinishedPulls,
};

use crate::error::ApiError;
use crate::guard::Caller::{Client, Owner};
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Replied, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/api/unfinished", Client, unfinished)
            .about("List the downloads that stopped partway. A pull resumes one")
            .gives::<UnfinishedPulls>(),
        Route::delete("/api/unfinished", Client, discard)
            .about("Delete an unfinished download")
            .takes::<ModelRequest>(),
        Route::get("/api/deleted", Client, deleted)
            .about("List the models replaced or deleted in the last 30 days, newest first")
            .gives::<DeletedModels>(),
        Route::post("/api/restore", Client, restore)
            .about("Bring back a deleted model. Its weights must be here")
            .takes::<RestoreModelRequest>(),
        // These name folders, so they are for the owner alone.
        Route::get("/api/found", Owner, found)
            .about("List what Ollaya's store and the Hugging Face cache already hold")
            .gives::<Found>(),
        Route::post("/api/found/presets", Owner, copy_presets)
            .about("Copy Ollaya's custom presets, replacing none")
            .gives::<FoundPresets>(),
    ]
}

impl FromFields for RestoreModelRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let model = fields.required("model", Fields::model);
        Some(RestoreModelRequest {
            deleted_at: fields.time("deleted_at"),
            model: model?,
        })
    }
}

async fn unfinished(app: App) -> Replied<UnfinishedPulls> {
    let pulls = app.service.models.unfinished_pulls().await?.into_iter();
    let pulls = pulls.map(|pull| UnfinishedPull {
        name: pull.name.to_string(),
        completed: pull.completed,
        total: pull.total,
    });
    Ok(Reply(UnfinishedPulls {
        models: pulls.collect(),
    }))
}

async fn discard(app: App, Body(request): Body<ModelRequest>) -> Result<(), ApiError> {
    Ok(app.service.models.discard_pull(request.model).await?)
}

async fn deleted(app: App) -> Replied<DeletedModels> {
    let versions = app.service.models.deleted().await?.into_iter();
    let versions = versions.map(|version| DeletedModel {
        name: version.name.to_string(),
        parent_model: version.manifest.parent.unwrap_or_default(),
        deleted_at: version.deleted_at.to_string(),
        restorable: version.is_restorable,
    });
    Ok(Reply(DeletedModels {
        models: versions.collect(),
    }))
}

async fn restore(app: App, Body(request): Body<RestoreModelRequest>) -> Result<(), ApiError> {
    let models = &app.service.models;
    Ok(models.restore(request.model, request.deleted_at).await?)
}

async fn found(app: App) -> Replied<Found> {
    Ok(Reply(app.service.models.found().await?))
}

async fn copy_presets(app: App) -> Replied<FoundPresets> {
    Ok(Reply(app.service.models.copy_found_presets().await?))
}
