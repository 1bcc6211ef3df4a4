//! New names for local models: `/api/create` and `/api/copy`.

use axum::Json as Reply;
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use gavel_api::{CopyRequest, CreateRequest, StatusLine};
use gavel_decision::{Calibration, Json, Location, ModelName, Precision, Problem};
use gavel_service::Recipe;

use super::ndjson;
use crate::error::ApiError;
use crate::guard::Caller::Client;
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::post("/api/create", Client, create)
            .about("Make a model from a local one, with questions, calibration or precision of its own")
            .takes::<CreateRequest>()
            .streams::<StatusLine>(ndjson::MEDIA_TYPE),
        Route::post("/api/copy", Client, copy)
            .about("Give a model a second name, replacing any model of that name")
            .takes::<CopyRequest>(),
    ]
}

/// A [`CreateRequest`], checked.
struct Creation {
    model: ModelName,
    recipe: Recipe,
    stream: Option<bool>,
}

impl FromFields for Creation {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let model = fields.required("model", Fields::model);
        let from = fields.required("from", Fields::model);
        let questions = fields.questions_as_sent("questions");
        let calibration = fields.take_checked("calibration", |value, _| {
            Calibration::parse(&value).map_err(|error| error.0)
        });
        let precision = fields
            .take_checked("parameters", |value, at| precision(&value, at))
            .flatten();
        let license = fields.take("license", |value, at| {
            license(&value).ok_or_else(|| at.not_a_string())
        });
        let (description, stream) = (fields.string("description"), fields.flag("stream"));
        let recipe = Recipe {
            from: from?,
            questions,
            calibration,
            precision,
            license,
            description,
        };
        Some(Creation {
            model: model?,
            recipe,
            stream,
        })
    }
}

impl FromFields for CopyRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let source = fields.required("source", Fields::model);
        let destination = fields.required("destination", Fields::model);
        Some(CopyRequest {
            source: source?,
            destination: destination?,
        })
    }
}

fn precision(parameters: &Json, at: &Location) -> Result<Option<Precision>, Vec<Problem>> {
    let entries = parameters
        .as_object()
        .ok_or_else(|| vec![at.not_an_object()])?;
    let (mut precision, mut problems) = (None, Vec::new());
    for (name, value) in entries.iter().filter(|(_, value)| !value.is_null()) {
        let at = at.join(name.as_str());
        match value.to_text().parse() {
            _ if name != "precision" => {
                problems.push(at.problem("parameter", "The only parameter is precision"))
            }
            Ok(parsed) => precision = Some(parsed),
            Err(error) => problems.push(at.problem("parameter", error)),
        }
    }
    problems.is_empty().then_some(precision).ok_or(problems)
}

fn license(value: &Json) -> Option<String> {
    let parts = value.as_array().unwrap_or(std::slice::from_ref(value));
    let parts: Option<Vec<&str>> = parts.iter().map(Json::as_str).collect();
    Some(parts?.join("\n\n"))
}

async fn create(app: App, Body(request): Body<Creation>) -> Result<Response, ApiError> {
    let models = &app.service.models;
    let model = models.create(request.model, request.recipe).await?;
    if request.stream == Some(false) {
        return Ok(Reply(StatusLine::success()).into_response());
    }
    // All that a created model adds lies in its manifest, which is therefore its one new layer.
    let files = model.manifest.blobs();
    let existing = files.map(|blob| format!("using existing layer sha256:{}", blob.sha256));
    let new = format!("creating new layer sha256:{}", model.digest);
    let lines = existing
        .chain([new, "writing manifest".into()])
        .map(StatusLine::new);
    let lines = Vec::from_iter(lines.chain([StatusLine::success()]).map(Ok));
    Ok(ndjson::reply(stream::iter(lines)))
}

async fn copy(app: App, Body(request): Body<CopyRequest>) -> Result<(), ApiError> {
    let models = &app.service.models;
    Ok(models.copy(&request.source, request.destination).await?)
}
