//! What a browser needs to hear before it lets an allowed page read a reply.

use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE, ACCESS_CONTROL_REQUEST_HEADERS, VARY,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};

const METHODS: &str = "GET, POST, PUT, PATCH, DELETE, HEAD, OPTIONS";
const REQUEST_HEADERS: &str = "Authorization, Content-Type, Accept, User-Agent, X-Requested-With, \
    X-Request-Id, X-TypeSafe-SDK, X-TypeSafe-Runtime, X-TypeSafe-Retry-Count, X-Gavel-Token, \
    Content-Encoding, X-Ollaya-Timeout-Ms";
const EXPOSED_HEADERS: &str = "X-Request-Id, X-TypeSafe-Request-Id, Retry-After, \
    X-Ollaya-Eval-Duration, X-Ollaya-Load-Duration, X-Ollaya-Total-Duration, Server-Timing, \
    X-Inference-Time-Ms, X-Gavel-Scaled-Down";

/// Whatever else a client wants to send is allowed too. The guard goes by the origin, not by headers.
pub(super) fn preflight(asked: &HeaderMap) -> Response {
    let allowed = match asked
        .get(ACCESS_CONTROL_REQUEST_HEADERS)
        .map(HeaderValue::to_str)
    {
        Some(Ok(wanted)) => format!("{REQUEST_HEADERS}, {wanted}"),
        _ => REQUEST_HEADERS.into(),
    };
    let headers = [
        (ACCESS_CONTROL_ALLOW_METHODS, METHODS),
        (ACCESS_CONTROL_ALLOW_HEADERS, allowed.as_str()),
        (ACCESS_CONTROL_MAX_AGE, "86400"),
    ];
    (StatusCode::NO_CONTENT, headers).into_response()
}

pub(super) fn share_with(origin: Option<HeaderValue>, headers: &mut HeaderMap) {
    headers.append(VARY, HeaderValue::from_static("Origin"));
    if let Some(origin) = origin {
        headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        headers.insert(
            ACCESS_CONTROL_EXPOSE_HEADERS,
            HeaderValue::from_static(EXPOSED_HEADERS),
        );
    }
}
