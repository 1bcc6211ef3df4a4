//! Whether the server is up. Nothing here waits for a pass or a load.

use axum::{Extension, Json as Reply};
use gavel_api::GREETING;
use gavel_decision::ModelName;
use gavel_service::{LoadedModel, Service};
use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use crate::guard::Caller::{Client, Guest};
use crate::guard::HasKey;
use crate::routing::{App, Route};

pub(crate) fn routes() -> Vec<Route> {
    vec![
        Route::get("/", Guest, async || GREETING)
            .keyless()
            .about("Say `Gavel is running`"),
        Route::get("/health", Client, health)
            .keyless()
            .about("Report what is loaded, in laya-serve's shape")
            .gives::<Health>(),
    ]
}

/// A caller without the key, where one is set, gets `status` alone.
#[derive(Serialize, ToSchema)]
struct Health {
    status: &'static str,
    #[serde(flatten)]
    residents: Option<OwnResidents>,
}

/// laya-serve's fields, then Gavel's own.
#[derive(Serialize, ToSchema)]
struct OwnResidents {
    #[serde(flatten)]
    models: Residents,
    /// `int8`, `mixed`, `int16`, `fp16` or `fp32`.
    schemes: IndexMap<String, &'static str>,
    /// Why a model is on the CPU, where the settings would have an accelerator.
    fallback_reasons: IndexMap<String, String>,
}

#[derive(Default, Serialize, ToSchema)]
pub(crate) struct Residents {
    /// Least recently used first.
    loaded: Vec<String>,
    /// The hub commit of each, or null for a model imported from a folder.
    revisions: IndexMap<String, Option<String>>,
    device: String,
    /// True only when nothing is loaded.
    device_is_preference: bool,
    checkpoint_devices: IndexMap<String, String>,
    cpu_fallbacks: IndexMap<String, CpuFallbacks>,
}

#[derive(Serialize, ToSchema)]
struct CpuFallbacks {
    count: u64,
    #[schema(required)]
    last_reason: Option<String>,
}

async fn health(app: App, Extension(HasKey(has_key)): Extension<HasKey>) -> Reply<Health> {
    let loaded = app.service.pool.loaded().await;
    let named = || loaded.iter().map(|it| (it.model.name.to_string(), it));
    let residents = OwnResidents {
        models: Residents::new(&app.service, &loaded, ModelName::to_string),
        schemes: (named().map(|(name, it)| (name, it.compute.scheme()))).collect(),
        fallback_reasons: named()
            .filter_map(|(name, it)| Some((name, it.fallback_reason.clone()?)))
            .collect(),
    };
    Reply(Health {
        status: "ok",
        residents: has_key.then_some(residents),
    })
}

impl Residents {
    pub fn new(
        service: &Service,
        loaded: &[LoadedModel],
        name_of: impl Fn(&ModelName) -> String,
    ) -> Self {
        let mut residents = Residents {
            device: match loaded.first() {
                Some(first) => first.compute.device(),
                None => service.settings.get().device.to_string(),
            },
            device_is_preference: loaded.is_empty(),
            ..Residents::default()
        };
        for each in loaded {
            let name = name_of(&each.model.name);
            let revision = each.model.manifest.source.clone().map(|from| from.commit);
            residents.revisions.insert(name.clone(), revision);
            (residents.checkpoint_devices).insert(name.clone(), each.compute.device());
            let fallbacks = CpuFallbacks {
                count: each.cpu_fallbacks.count,
                last_reason: each.cpu_fallbacks.last_reason.clone(),
            };
            residents.cpu_fallbacks.insert(name, fallbacks);
        }
        residents.loaded = residents.revisions.keys().cloned().collect();
        residents
    }
}
