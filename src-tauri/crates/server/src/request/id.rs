//! Gives every request an id, in its reply and on its log lines.

use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::header::X_CONTENT_TYPE_OPTIONS;
use axum::middleware::Next;
use axum::response::Response;
use tracing::Instrument;
use uuid::Uuid;

const HEADER: &str = "x-request-id";

pub(crate) async fn stamp(request: Request, next: Next) -> Response {
    let sent = request
        .headers()
        .get(HEADER)
        .and_then(|id| id.to_str().ok());
    let id = sent
        .filter(|id| is_valid(id))
        .map_or_else(|| Uuid::new_v4().to_string(), String::from);
    let is_typesafe = request.uri().path().starts_with("/v1/");

    let mut response = next
        .run(request)
        .instrument(tracing::error_span!("request", %id))
        .await;
    let headers = response.headers_mut();
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if let Ok(id) = HeaderValue::try_from(id) {
        if is_typesafe {
            headers.insert("x-typesafe-request-id", id.clone());
        }
        headers.insert(HEADER, id);
    }
    response
}

fn is_valid(id: &str) -> bool {
    (1..=128).contains(&id.len())
        && id
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"._-".contains(&b))
}
