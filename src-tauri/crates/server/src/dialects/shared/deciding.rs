//! What the native and TypeSafe dialects both do around a decision.

use std::time::{Duration, Instant};

use axum::Extension;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use gavel_api::Code;
use gavel_decision::ModelName;
use gavel_service::{Ask, DecideRequest, Decision, Service};

use super::images::Places;
use crate::error::{ApiError, CodeExt};
use crate::routing::Noted;

/// When a request arrived, and by when its pass must start.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub started: Instant,
    pub deadline: Option<Instant>,
}

impl<S: Sync> FromRequestParts<S> for Timing {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let started = Instant::now();
        let wrong = "X-Ollaya-Timeout-Ms should be a whole number of milliseconds";
        let millis = parts.headers.get("x-ollaya-timeout-ms").map(|header| {
            let millis = header.to_str().ok().and_then(|text| text.parse().ok());
            millis.ok_or_else(|| Code::InvalidRequest.error(wrong))
        });
        let timeout = millis.transpose()?.map(Duration::from_millis);
        let deadline = timeout.and_then(|timeout| started.checked_add(timeout));
        Ok(Timing { started, deadline })
    }
}

/// Decides, and notes the model and the number of questions whatever the outcome.
pub(crate) async fn answer<R: IntoResponse>(
    service: &Service,
    request: DecideRequest,
    images_at: Places<'_>,
    render: impl FnOnce(Decision) -> R,
) -> Response {
    let model = request.model.as_ref().map(ModelName::to_string);
    let asked = Noted {
        model: model.unwrap_or_default(),
        questions: match &request.ask {
            Ask::Questions(questions) => questions.len(),
            _ => 0,
        },
    };
    match service.decider.decide(request).await {
        Ok(decision) => (Extension(Noted::of(&decision)), render(decision)).into_response(),
        Err(error) => (Extension(asked), images_at.refusal(error)).into_response(),
    }
}
