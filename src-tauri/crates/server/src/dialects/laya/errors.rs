//! laya-serve's errors: `{"detail": "…"}`, in its words wherever clients may match on them.

use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use gavel_api::Code;
use gavel_decision::Json;
use gavel_service::{Misfit, ServiceError};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::{ApiError, CodeExt};

pub(super) const NOT_JSON: &str = "request body must be valid JSON";

#[derive(Serialize, ToSchema)]
pub(super) struct LayaError {
    detail: String,
}

/// 400.
pub(super) fn malformed(detail: impl ToString) -> ApiError {
    Code::InvalidJson.error(detail)
}

/// 422.
pub(super) fn invalid(detail: impl ToString) -> ApiError {
    Code::InvalidRequest.error(detail)
}

pub(super) fn busy() -> ApiError {
    Code::QueueFull.error("server busy, try again later")
}

pub(super) fn of_body(error: ApiError) -> ApiError {
    error.code.error(match error.code {
        Code::RequestTooLarge => "request body too large",
        Code::RequestTimeout => "request body was not received in time",
        Code::QueueFull => return busy(),
        _ => return error,
    })
}

pub(super) fn of_service(error: ServiceError) -> ApiError {
    match error {
        ServiceError::QueueFull => busy(),
        ServiceError::DoesNotFit {
            cause:
                Misfit::TooManyOptions {
                    question,
                    options,
                    fit,
                    max_len,
                    ..
                },
            ..
        } => Code::TooManyOptions.error(format!(
            "question {}: only {fit} of its {options} option markers fit in max_len={max_len}; \
             use fewer options or a larger max_len",
            quoted(&question)
        )),
        other => other.into(),
    }
}

/// Also catches what the guard and the router refuse before any handler runs.
pub(super) async fn reword(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    let Some(error) = response.extensions_mut().remove::<ApiError>() else {
        return response;
    };
    let detail = match error.code {
        Code::Unauthorized => "invalid or missing bearer token".into(),
        Code::NotFound => "Not Found".into(),
        Code::MethodNotAllowed => "Method Not Allowed".into(),
        _ if response.status() == StatusCode::INTERNAL_SERVER_ERROR => {
            tracing::error!("{}", error.error);
            "inference failed".into()
        }
        _ => error.error,
    };
    response.headers_mut().remove(CONTENT_LENGTH);
    response.map(|_| axum::Json(LayaError { detail }).into_response().into_body())
}

pub(crate) async fn reword_under_prefix(request: Request, next: Next) -> Response {
    match request.uri().path().starts_with("/laya/") {
        true => reword(request, next).await,
        false => next.run(request).await,
    }
}

/// In quotes, as Python's `repr` puts it.
pub(super) fn quoted(text: &str) -> String {
    let quote = match text.contains('\'') && !text.contains('"') {
        true => '"',
        false => '\'',
    };
    let mut out = String::from(quote);
    for character in text.chars() {
        match character {
            '\\' | '\n' | '\r' | '\t' => out.extend(character.escape_default()),
            _ if character == quote => out.extend(['\\', quote]),
            _ if character.is_control() => out += &format!("\\x{:02x}", u32::from(character)),
            _ => out.push(character),
        }
    }
    out.push(quote);
    out
}

/// A control's value in a message, as Python would show it.
pub(super) fn spelling(value: &Json) -> String {
    match value {
        Json::Null => "None".into(),
        Json::Bool(true) => "True".into(),
        Json::Bool(false) => "False".into(),
        Json::String(text) => quoted(text),
        other => other.to_python(),
    }
}
