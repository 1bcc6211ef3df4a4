//! Named sets of questions.

use axum::Json as Reply;
use axum::extract::State;
use axum::http::Method;
use gavel_api::{
    CreatePresetRequest, DeletedPreset, DeletedPresets, Preset, PresetRequest, PresetSummary,
    Presets, RestorePresetRequest, Time,
};
use gavel_decision::Json;
use gavel_store::PresetContent;
use indexmap::IndexMap;

use crate::error::ApiError;
use crate::guard::Caller::{Client, Guest};
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/presets", Guest, list)
            .about("List the built-in presets, then the user's")
            .gives::<Presets>(),
        Route::new(Method::POST, "/api/presets/show", Guest, show)
            .about("Get a preset with its whole questions")
            .takes::<PresetRequest>()
            .gives::<Preset>(),
        Route::new(Method::POST, "/api/presets/create", Client, create)
            .about("Save a preset, replacing one of the same name")
            .takes::<CreatePresetRequest>(),
        Route::new(Method::DELETE, "/api/presets/delete", Client, delete)
            .about("Delete one of the user's presets")
            .takes::<PresetRequest>(),
        Route::new(Method::GET, "/api/presets/deleted", Client, deleted)
            .about("List the presets replaced or deleted in the last 30 days, newest first")
            .gives::<DeletedPresets>(),
        Route::new(Method::POST, "/api/presets/restore", Client, restore)
            .about("Bring back a replaced or deleted preset")
            .takes::<RestorePresetRequest>(),
    ]
}

impl FromFields for PresetRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        Some(PresetRequest {
            name: fields.required("name", Fields::string)?,
        })
    }
}

impl FromFields for CreatePresetRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let name = fields.required("name", Fields::string);
        let questions = fields.required("questions", Fields::questions_as_sent);
        let (title, description) = (fields.string("title"), fields.string("description"));
        Some(CreatePresetRequest {
            name: name?,
            questions: questions?,
            title,
            description,
        })
    }
}

impl FromFields for RestorePresetRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let name = fields.required("name", Fields::string);
        let deleted_at = fields.time("deleted_at");
        Some(RestorePresetRequest {
            name: name?,
            deleted_at,
        })
    }
}

fn ids(questions: &Json) -> Vec<String> {
    questions
        .as_object()
        .into_iter()
        .flat_map(IndexMap::keys)
        .cloned()
        .collect()
}

async fn list(State(app): State<App>) -> Result<Reply<Presets>, ApiError> {
    let presets = app
        .service
        .presets
        .list()
        .await?
        .into_iter()
        .map(|preset| PresetSummary {
            questions: ids(&preset.questions),
            name: preset.name,
            builtin: preset.builtin,
            title: preset.title,
            description: preset.description,
            modified_at: preset.modified_at.map(Time),
        });
    Ok(Reply(Presets {
        presets: presets.collect(),
    }))
}

async fn show(
    State(app): State<App>,
    Body(request): Body<PresetRequest>,
) -> Result<Reply<Preset>, ApiError> {
    let preset = app.service.presets.get(request.name).await?;
    Ok(Reply(Preset {
        name: preset.name,
        builtin: preset.builtin,
        title: preset.title,
        description: preset.description,
        questions: preset.questions,
        modified_at: preset.modified_at.map(Time),
    }))
}

async fn create(
    State(app): State<App>,
    Body(request): Body<CreatePresetRequest>,
) -> Result<(), ApiError> {
    let content = PresetContent {
        title: request.title,
        description: request.description,
        questions: request.questions,
    };
    Ok(app.service.presets.save(request.name, content).await?)
}

async fn delete(
    State(app): State<App>,
    Body(request): Body<PresetRequest>,
) -> Result<(), ApiError> {
    Ok(app.service.presets.delete(request.name).await?)
}

async fn deleted(State(app): State<App>) -> Result<Reply<DeletedPresets>, ApiError> {
    let versions = app.service.presets.deleted().await?.into_iter();
    let presets = versions.map(|version| DeletedPreset {
        questions: ids(&version.preset.questions),
        name: version.preset.name,
        title: version.preset.title,
        description: version.preset.description,
        deleted_at: version.deleted_at.to_string(),
    });
    Ok(Reply(DeletedPresets {
        presets: presets.collect(),
    }))
}

async fn restore(
    State(app): State<App>,
    Body(request): Body<RestorePresetRequest>,
) -> Result<(), ApiError> {
    Ok(app
        .service
        .presets
        .restore(request.name, request.deleted_at)
        .await?)
}
