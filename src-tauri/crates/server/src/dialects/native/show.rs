//! `POST /api/show`: all that is known of one local model.

use axum::Json as Reply;
use axum::extract::State;
use axum::http::Method;
use gavel_api::{ModelRequest, RouterInfo, ShowResponse, Time};
use gavel_decision::{ModelName, QuestionType};
use gavel_store::Manifest;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{models, self_check, taught};
use crate::error::ApiError;
use crate::guard::Caller::Client;
use crate::request::Body;
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    let route = Route::new(Method::POST, "/api/show", Client, show).about("Describe a local model");
    vec![route.takes::<ModelRequest>().gives::<ShowResponse>()]
}

async fn show(
    State(app): State<App>,
    Body(request): Body<ModelRequest>,
) -> Result<Reply<ShowResponse>, ApiError> {
    let shown = app.service.models.show(&request.model)?;
    let manifest = &shown.model.manifest;
    let capabilities = QuestionType::ALL.map(QuestionType::as_str).into_iter();
    Ok(Reply(ShowResponse {
        taught: taught::render(&app.service, &shown.model),
        license: manifest.license.clone(),
        modelfile: modelfile(&shown.model.name, manifest),
        parameters: manifest
            .precision
            .map(|precision| format!("precision {precision}"))
            .unwrap_or_default(),
        questions: manifest.questions.clone(),
        router: manifest.router.clone().map(|router| RouterInfo {
            strategy: router.strategy,
            default: router.default,
            routes: router.routes,
        }),
        details: models::details(manifest, shown.choice.compute),
        model_info: model_info(manifest),
        capabilities: capabilities
            .chain(shown.has_act_head.then_some("act"))
            .chain((manifest.max_images() > 0).then_some("vision"))
            .map(String::from)
            .collect(),
        max_images: manifest.max_images(),
        modified_at: Time(shown.model.modified_at),
        self_check: shown
            .self_check
            .map(|check| self_check::render(check, shown.choice)),
    }))
}

fn modelfile(name: &ModelName, manifest: &Manifest) -> String {
    let lines = [
        Some(format!(
            "FROM {}",
            manifest.parent.clone().unwrap_or_else(|| name.to_string())
        )),
        manifest
            .questions
            .as_ref()
            .map(|questions| format!("QUESTIONS {}", questions.to_python())),
        manifest
            .calibration
            .as_ref()
            .map(|calibration| format!("CALIBRATION {}", json!(calibration))),
        manifest
            .precision
            .map(|precision| format!("PARAMETER precision {precision}")),
    ];
    lines
        .into_iter()
        .flatten()
        .map(|line| line + "\n")
        .collect()
}

fn model_info(manifest: &Manifest) -> IndexMap<String, Value> {
    let family = manifest
        .facts
        .as_ref()
        .map_or("router", |facts| &facts.layout);
    let mut info = IndexMap::new();
    info.insert("general.architecture".into(), json!(family));
    info.insert("general.description".into(), json!(manifest.description));
    info.insert("general.languages".into(), json!(manifest.languages));
    if let Some(source) = &manifest.source {
        let address = format!("huggingface.co/{}@{}", source.repo, source.commit);
        info.insert("general.source".into(), json!(address));
    }
    if let Some(facts) = &manifest.facts {
        info.insert("general.parameter_count".into(), json!(facts.parameters));
        info.insert(format!("{family}.encoder"), json!(facts.architecture));
        info.insert(
            format!("{family}.context_length"),
            json!(facts.context_length),
        );
    }
    info
}
