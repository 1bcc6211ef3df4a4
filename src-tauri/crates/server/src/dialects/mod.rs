//! The route table. A dialect parses and renders, and holds nothing that another would need.

mod health;
pub mod laya;
mod native;
mod shared;
mod typesafe;
mod ui;

use axum::http::Method;
use axum::{Router, middleware};
use utoipa::openapi::OpenApi;

use crate::guard::Caller::Client;
use crate::routing::{self, App, Route, docs_page};

fn all() -> Vec<Route> {
    [
        health::routes(),
        native::routes(),
        typesafe::routes(),
        laya::routes(),
        documentation(),
        ui::routes(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Serves all dialects.
pub(crate) fn router(app: &App) -> Router {
    routing::router(all(), app).layer(middleware::from_fn(laya::reword_under_prefix))
}

/// The method and path of every route that the server has.
pub fn route_table() -> Vec<(Method, &'static str)> {
    let routes = all().into_iter();
    routes.map(|route| (route.method, route.path)).collect()
}

/// The OpenAPI 3.1 description that `GET /openapi.json` returns.
pub fn openapi() -> OpenApi {
    let mut api = routing::openapi::describe(all());
    laya::describe_errors(&mut api, "/laya/");
    api
}

fn documentation() -> Vec<Route> {
    vec![
        Route::get("/openapi.json", Client, async || axum::Json(openapi())),
        Route::get("/docs", Client, async || docs_page::render(&openapi())),
    ]
}
