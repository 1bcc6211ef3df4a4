//! The app's unsaved work.

use axum::Json as Reply;
use axum::extract::State;
use axum::http::Method;
use gavel_api::{DraftRequest, Drafts};

use crate::error::ApiError;
use crate::guard::Caller::Owner;
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/drafts", Owner, list)
            .about("Get the app's drafts")
            .gives::<Drafts>(),
        Route::new(Method::POST, "/api/drafts", Owner, save)
            .about("Keep or discard one of the app's drafts")
            .takes::<DraftRequest>(),
    ]
}

impl FromFields for DraftRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        Some(DraftRequest {
            draft: fields.take("draft", |value, _| Ok(value)),
            name: fields.required("name", Fields::string)?,
        })
    }
}

async fn list(State(app): State<App>) -> Result<Reply<Drafts>, ApiError> {
    let drafts = app.service.presets.drafts().await?;
    Ok(Reply(Drafts { drafts }))
}

async fn save(State(app): State<App>, Body(request): Body<DraftRequest>) -> Result<(), ApiError> {
    Ok(app
        .service
        .presets
        .save_draft(request.name, request.draft)
        .await?)
}
