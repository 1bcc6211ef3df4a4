//! What is loaded, under laya-serve's names for checkpoints, and its idle clock.

use std::sync::Arc;

use axum::{Extension, Json as Reply};
use serde::Serialize;
use utoipa::ToSchema;

use super::config::Dialect;
use crate::dialects::health::Residents;
use crate::guard::HasKey;
use crate::routing::App;

/// A caller without the key, where one is set, gets `status` alone.
#[derive(Serialize, ToSchema)]
pub(super) struct LayaHealth {
    status: &'static str,
    #[serde(flatten)]
    residents: Option<LayaResidents>,
}

#[derive(Serialize, ToSchema)]
struct LayaResidents {
    #[serde(flatten)]
    models: Residents,
    /// Only with `LAYA_IDLE_UNLOAD_SECONDS`.
    #[serde(skip_serializing_if = "Option::is_none")]
    idle_unload_seconds: Option<f64>,
    /// Likewise: the time since a decision last began or ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    idle_seconds: Option<f64>,
}

pub(super) async fn health(
    app: App,
    Extension(dialect): Extension<Arc<Dialect>>,
    Extension(HasKey(has_key)): Extension<HasKey>,
) -> Reply<LayaHealth> {
    let config = &dialect.config;
    let idle_tenths = (dialect.admission.idle_time().as_secs_f64() * 10.0).round();
    let loaded = app.service.pool.loaded().await;
    let name_of = |name: &_| config.checkpoints.name_of(name);
    let residents = LayaResidents {
        models: Residents::new(&app.service, &loaded, name_of),
        idle_unload_seconds: config.idle_unload.map(|limit| limit.as_secs_f64()),
        idle_seconds: config.idle_unload.map(|_| idle_tenths / 10.0),
    };
    Reply(LayaHealth {
        status: "ok",
        residents: has_key.then_some(residents),
    })
}
