//! Models that are not listed, but can come back: unfinished downloads, and deleted creations.

use axum::Json as Reply;
use axum::extract::State;
use axum::http::Method;
use gavel_api::{
    DeletedModel, DeletedModels, ModelRequest, RestoreModelRequest, UnfinishedPull, UnfinishedPulls,
};

use crate::error::ApiError;
use crate::guard::Caller::Client;
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/unfinished", Client, unfinished)
            .about("List the downloads that stopped partway. A pull resumes one")
            .gives::<UnfinishedPulls>(),
        Route::new(Method::DELETE, "/api/unfinished", Client, discard)
            .about("Delete an unfinished download")
            .takes::<ModelRequest>(),
        Route::new(Method::GET, "/api/deleted", Client, deleted)
            .about("List the created models replaced or deleted in the last 30 days, newest first")
            .gives::<DeletedModels>(),
        Route::new(Method::POST, "/api/restore", Client, restore)
            .about("Bring back a created model. Its base's weights must be here")
            .takes::<RestoreModelRequest>(),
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

async fn unfinished(State(app): State<App>) -> Result<Reply<UnfinishedPulls>, ApiError> {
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

async fn discard(
    State(app): State<App>,
    Body(request): Body<ModelRequest>,
) -> Result<(), ApiError> {
    Ok(app.service.models.discard_pull(request.model).await?)
}

async fn deleted(State(app): State<App>) -> Result<Reply<DeletedModels>, ApiError> {
    let versions = app.service.models.deleted().await?.into_iter();
    let versions = versions.map(|version| DeletedModel {
        name: version.name.to_string(),
        parent_model: version.manifest.parent.unwrap_or_default(),
        deleted_at: version.deleted_at.to_string(),
    });
    Ok(Reply(DeletedModels {
        models: versions.collect(),
    }))
}

async fn restore(
    State(app): State<App>,
    Body(request): Body<RestoreModelRequest>,
) -> Result<(), ApiError> {
    let restoring = app
        .service
        .models
        .restore(request.model, request.deleted_at);
    Ok(restoring.await?)
}
