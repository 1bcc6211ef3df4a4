//! The server's version, readiness and recent requests.

use axum::Json as Reply;
use axum::extract::State;
use axum::http::Method;
use gavel_api::{Activity, Code, StatusLine, VERSION, Version};

use crate::error::{ApiError, CodeExt};
use crate::guard::Caller::Client;
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    let version = async || {
        Reply(Version {
            version: VERSION.into(),
        })
    };
    let activity = async |State(app): State<App>| Reply(app.activity.read());
    vec![
        Route::new(Method::GET, "/api/version", Client, version)
            .about("Report Gavel's version")
            .gives::<Version>(),
        Route::new(Method::GET, "/api/ready", Client, ready)
            .keyless()
            .about("Answer 503 until the models of GAVEL_PRELOAD have loaded")
            .gives::<StatusLine>(),
        Route::new(Method::GET, "/api/activity", Client, activity)
            .about("List the latest decision requests, without their text")
            .gives::<Activity>(),
    ]
}

async fn ready(State(app): State<App>) -> Result<Reply<StatusLine>, ApiError> {
    if !app.service.pool.is_preloaded() {
        let message = "the models of GAVEL_PRELOAD have not loaded yet; the log says if one cannot";
        return Err(Code::NotReady.error(message));
    }
    Ok(Reply(StatusLine::new("ready")))
}
