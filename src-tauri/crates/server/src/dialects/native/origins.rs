//! Which web pages may decide: those refused lately, and those that the owner allowed.

use axum::Json as Reply;
use gavel_api::{OriginRequest, Origins};
use serde_json::json;

use crate::error::ApiError;
use crate::guard::Caller::Owner;
use crate::guard::{LOCAL_ORIGIN_HOSTS, exact_origin, is_guest_origin, is_trusted_origin};
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    let allow = async |app, request| set_allowed(app, request, true).await;
    let revoke = async |app, request| set_allowed(app, request, false).await;
    vec![
        Route::get("/api/origins", Owner, list)
            .about("List the allowed origins, and the last 20 refused")
            .gives::<Origins>(),
        Route::post("/api/origins/allow", Owner, allow)
            .about("Let an origin's pages decide, and list models and presets")
            .takes::<OriginRequest>(),
        Route::post("/api/origins/revoke", Owner, revoke)
            .about("Take an origin off both lists")
            .takes::<OriginRequest>(),
    ]
}

impl FromFields for OriginRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let origin = fields.required("origin", |fields, name| {
            fields.take(name, |value, at| {
                let why = "Input should be one site's address, such as https://app.example.com";
                exact_origin(&value.to_text()).ok_or_else(|| at.problem("value_error", why))
            })
        });
        Some(OriginRequest { origin: origin? })
    }
}

async fn list(app: App) -> Reply<Origins> {
    let settings = app.service.settings.get();
    let (allowed, mut refused) = (&settings.allowed_origins, app.refused.list());
    let is_trusted = |origin: &String| is_trusted_origin(origin, "", &settings.origins);
    refused.retain(|it| !is_trusted(&it.origin) && !is_guest_origin(&it.origin, allowed));
    Reply(Origins {
        allowed: allowed.clone(),
        trusted: allowed
            .iter()
            .filter(|it| is_trusted(it))
            .cloned()
            .collect(),
        local_hosts: LOCAL_ORIGIN_HOSTS.map(String::from).into(),
        refused,
        listed: settings.origins.clone(),
    })
}

async fn set_allowed(
    app: App,
    Body(OriginRequest { origin }): Body<OriginRequest>,
    allowed: bool,
) -> Result<(), ApiError> {
    app.refused.forget(&origin);
    let saving = app.service.edit_settings(move |settings| {
        let mut origins = settings.allowed_origins.clone();
        origins.retain(|other| exact_origin(other).as_ref() != Some(&origin));
        origins.extend(allowed.then_some(origin));
        vec![("allowed_origins".into(), json!(origins))]
    });
    Ok(saving.await?)
}
