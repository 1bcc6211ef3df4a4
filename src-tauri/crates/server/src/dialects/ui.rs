//! The UI's files, for a browser.

use axum::http::Uri;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_FRAME_OPTIONS,
};
use axum::response::{IntoResponse, Redirect};
use gavel_api::Code;

use crate::error::{ApiError, CodeExt};
use crate::guard::Caller::Client;
use crate::routing::Route;

const POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(crate) fn routes() -> Vec<Route> {
    vec![
        // Relative, so that it also works behind a proxy's prefix.
        Route::get("/ui", Client, async || Redirect::temporary("ui/")).keyless(),
        Route::get("/ui/", Client, file).keyless(),
        Route::get("/ui/{*file}", Client, file).keyless(),
    ]
}

async fn file(uri: Uri) -> Result<impl IntoResponse, ApiError> {
    let name = uri
        .path()
        .strip_prefix("/ui/")
        .filter(|name| !name.is_empty());
    let file = gavel_webui::file(name.unwrap_or("index.html"));
    let file = file.ok_or_else(|| Code::NotFound.error("the UI has no such file; open /ui/"))?;
    let headers = [
        (CONTENT_TYPE, file.content_type),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_FRAME_OPTIONS, "DENY"),
        (REFERRER_POLICY, "no-referrer"),
        (CACHE_CONTROL, "no-cache"),
    ];
    Ok((headers, file.bytes))
}
