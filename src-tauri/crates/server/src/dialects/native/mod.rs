//! The native dialect, `/api/*`: a superset of Ollaya's.

mod catalog;
mod create;
mod decide;
mod drafts;
mod events;
mod found;
mod jobs;
mod leftovers;
mod models;
mod ndjson;
mod origins;
mod owner;
mod presets;
mod pull;
mod reading;
mod self_check;
mod settings;
mod sheets;
mod show;
mod status;
mod taught;

use axum::http::Method;
use gavel_api::Code;

use crate::error::CodeExt;
use crate::guard::Caller::Client;
use crate::routing::Route;

pub(crate) fn routes() -> Vec<Route> {
    let groups = [
        status::routes(),
        decide::routes(),
        create::routes(),
        models::routes(),
        show::routes(),
        taught::routes(),
        pull::routes(),
        catalog::routes(),
        presets::routes(),
        jobs::routes(),
        events::routes(),
        found::routes(),
        leftovers::routes(),
        settings::routes(),
        origins::routes(),
        drafts::routes(),
        sheets::routes(),
        owner::routes(),
        reserved_routes(),
    ];
    groups.into_iter().flatten().collect()
}

fn reserved_routes() -> Vec<Route> {
    let reserved =
        async || Code::NotImplemented.error("this route is reserved; Gavel does not upload models");
    vec![
        Route::new(Method::POST, "/api/push", Client, reserved),
        Route::new(Method::HEAD, "/api/blobs/{digest}", Client, reserved),
        Route::new(Method::POST, "/api/blobs/{digest}", Client, reserved),
    ]
}
