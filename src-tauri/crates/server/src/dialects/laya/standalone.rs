//! `gavel serve --laya`: the dialect alone, at the root.

use std::sync::Arc;

use axum::{Json as Reply, Router, middleware};
use gavel_service::Service;
use utoipa::openapi::{OpenApi, Ref, RefOr, Server};
use utoipa::{PartialSchema, ToSchema};

use super::config::Dialect;
use super::errors::{self, LayaError};
use super::options::LayaOptions;
use super::routes::routes_at;
use crate::guard::Caller::Client;
use crate::process::StartError;
use crate::routing::{self, App, Route, docs_page, openapi};

const PATHS: [&str; 3] = ["/health", "/v1/systemone", "/v1/systemone/batch"];

/// Gets and loads the checkpoints, and returns the router that serves them.
pub(crate) async fn prepare(options: LayaOptions, app: &App) -> Result<Router, StartError> {
    for name in options.unused() {
        tracing::warn!("{name} is ignored: it means nothing here, or its value cannot be used");
    }
    let (service, checkpoints) = (&app.service, &options.config.checkpoints);
    options.sources.fetch(service, checkpoints).await?;
    for model in options.sources.listed.iter().filter(|_| options.preload) {
        let loaded = service.pool.load(Some(model), None).await;
        loaded.map_err(|cause| StartError::LayaCheckpoint {
            name: checkpoints.name_of(model),
            cause,
        })?;
    }

    let dialect = Dialect::new(options.config);
    let unloading = unload_when_idle(Arc::clone(&dialect), service.clone());
    tokio::spawn(app.stopping.clone().run_until_cancelled_owned(unloading));

    let mut routes = routes_at(PATHS, &dialect);
    if service.settings.get().api_key.is_none() {
        let mut api = openapi::describe(routes_at(PATHS, &dialect));
        describe_errors(&mut api, "/");
        api.servers = options.root_path.map(|path| vec![Server::new(path)]);
        routes.extend(documentation(Arc::new(api)));
    }
    Ok(routing::router(routes, app).layer(middleware::from_fn(errors::reword)))
}

async fn unload_when_idle(dialect: Arc<Dialect>, service: Service) {
    while let Some(limit) = dialect.config.idle_unload {
        dialect.admission.idle_for(limit).await;
        service.pool.unload_all().await;
    }
}

fn documentation(api: Arc<OpenApi>) -> [Route; 3] {
    let page = |path| {
        let api = Arc::clone(&api);
        Route::get(path, Client, move || async move { docs_page::render(&api) })
    };
    let description = OpenApi::clone(&api);
    let json = move || async move { Reply(description) };
    [
        page("/docs"),
        page("/redoc"),
        Route::get("/openapi.json", Client, json),
    ]
}

/// Says that the routes under `prefix` fail in laya-serve's shape.
pub(crate) fn describe_errors(api: &mut OpenApi, prefix: &str) {
    let paths = api.paths.paths.iter_mut();
    let own = paths.filter(|(path, _)| path.starts_with(prefix));
    for operation in own.flat_map(|(_, item)| item.get.iter_mut().chain(&mut item.post)) {
        if let Some(RefOr::T(failure)) = operation.responses.responses.get_mut("default") {
            let schema = Ref::from_schema_name(LayaError::name());
            let content = utoipa::openapi::Content::new(Some(schema));
            (failure.content).insert("application/json".into(), content.into());
        }
    }
    let schemas = &mut api.components.get_or_insert_default().schemas;
    schemas.insert(LayaError::name().into(), LayaError::schema());
}
