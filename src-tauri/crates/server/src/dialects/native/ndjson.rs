//! Replies that are a stream of status lines.

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt};
use gavel_api::{ErrorBody, StatusLine};

use crate::error::ApiError;

pub(super) const MEDIA_TYPE: &str = "application/x-ndjson";

pub(super) fn reply(
    lines: impl Stream<Item = Result<StatusLine, ApiError>> + Send + 'static,
) -> Response {
    let lines = lines.map(|line| {
        let text = match line {
            Ok(status) => serde_json::to_string(&status),
            Err(error) => serde_json::to_string(&ErrorBody::from(error)),
        };
        text.map(|text| text + "\n")
    });
    ([(CONTENT_TYPE, MEDIA_TYPE)], Body::from_stream(lines)).into_response()
}
