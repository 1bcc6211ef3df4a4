//! The dialect's three routes, under `/laya` or at the root.

use std::sync::Arc;

use axum::Extension;

use super::config::{Config, Dialect};
use super::decide::respond;
use super::request::Shape;
use super::{health, reply, request, typesafe_batch};
use crate::guard::Caller::{Client, Guest};
use crate::routing::Route;

pub(crate) fn routes() -> Vec<Route> {
    let paths = [
        "/laya/health",
        "/laya/v1/systemone",
        "/laya/v1/systemone/batch",
    ];
    let mut routes = routes_at(paths, &Dialect::new(Config::default()));
    routes.push(typesafe_batch::route());
    routes
}

pub(super) fn routes_at(paths: [&'static str; 3], dialect: &Arc<Dialect>) -> Vec<Route> {
    let [health_path, single_path, batch_path] = paths;
    let single = async |app, dialect, request| respond(app, dialect, request, Shape::Single).await;
    let batch = async |app, dialect, request| respond(app, dialect, request, Shape::Batch).await;
    let routes = [
        Route::get(health_path, Client, health::health)
            .keyless()
            .about("Report which checkpoints are loaded, as laya-serve does")
            .gives::<health::LayaHealth>(),
        Route::post(single_path, Guest, single)
            .recorded()
            .about("Answer questions about a state, as laya-serve does. Errors hold only `detail`")
            .takes::<request::LayaRequest>()
            .gives::<reply::LayaResponse>(),
        Route::post(batch_path, Guest, batch)
            .recorded()
            .about(
                "Answer them about up to 64 states, as laya-serve does. Errors hold only `detail`",
            )
            .takes::<request::LayaBatchRequest>()
            .gives::<reply::LayaBatchResponse>(),
    ];
    let share = |route: Route| Route {
        handler: route.handler.layer(Extension(Arc::clone(dialect))),
        ..route
    };
    routes.map(share).into()
}
