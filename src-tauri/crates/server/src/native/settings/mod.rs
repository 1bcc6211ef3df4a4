//! The settings that the app offers, and the log.

mod change;

use std::num::NonZero;

use axum::Json as Reply;
use axum::extract::State;
use axum::http::Method;
use gavel_service::ServiceError;
use gavel_store::ServerKind;
use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use crate::body::Body;
use crate::error::ApiError;
use crate::guard::Caller::Owner;
use crate::logging;
use crate::routes::Route;
use crate::state::App;
use change::{Change, PLAIN, SettingsChange, apply};

pub(super) fn routes() -> Vec<Route> {
    let show = async |State(app): State<App>| Reply(Settings::of(&app));
    let log = async || {
        Reply(Log {
            lines: logging::recent_lines(),
        })
    };
    vec![
        Route::new(Method::GET, "/api/settings", Owner, show)
            .about("Get the settings")
            .gives::<Settings>(),
        Route::new(Method::POST, "/api/settings", Owner, change)
            .about("Change settings, all or none. They apply at once")
            .takes::<SettingsChange>()
            .gives::<Settings>(),
        Route::new(Method::GET, "/api/log", Owner, log)
            .about("Get the last 500 lines of the log")
            .gives::<Log>(),
    ]
}

#[derive(Serialize, ToSchema)]
struct Log {
    /// Oldest first.
    lines: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Settings {
    port: u16,
    /// Whether other computers can reach the server.
    network: bool,
    #[schema(required)]
    api_key: Option<String>,
    keep_alive: String,
    device: String,
    precision: String,
    /// Null for automatic.
    #[schema(required)]
    threads: Option<usize>,
    hf_endpoint: String,
    has_hf_token: bool,
    #[schema(required)]
    default_model: Option<String>,
    notifications: bool,
    clipboard_preset: String,
    /// The global shortcut for deciding on the clipboard, such as `Control+Shift+G`.
    #[schema(required)]
    shortcut: Option<String>,
    /// The folder of models and presets. `/api/jobs/move` changes it.
    models: String,
    /// Its drive has gone since the start.
    models_missing: bool,
    /// For each field that a variable fixes, that variable.
    fixed_by: IndexMap<String, String>,
    /// The base URL for a client on this machine.
    address: String,
    /// The name by which other computers may know this one.
    machine: String,
    home: String,
    processors: usize,
    /// Whether `gavel serve`, not the app, runs this server.
    headless: bool,
}

impl Settings {
    fn of(app: &App) -> Self {
        let (settings, store) = (app.service.settings(), app.service.store());
        let place = app.listening.place();
        let keys = PLAIN.map(|key| (key, key)).into_iter();
        let keys = keys.chain([("port", "host"), ("network", "host"), ("models", "models")]);
        let fixed = keys.filter_map(|(field, key)| Some((field.into(), settings.fixed_by(key)?)));
        Settings {
            port: place.host.port,
            network: !place.host.is_loopback(),
            api_key: settings.api_key.clone(),
            keep_alive: settings.keep_alive.to_string(),
            device: settings.device.to_string(),
            precision: (settings.precision).map_or("auto".into(), |fixed| fixed.to_string()),
            threads: settings.threads,
            hf_endpoint: settings.hub.endpoint.clone(),
            has_hf_token: settings.hub.token.is_some(),
            default_model: app.service.default_model().map(|name| name.to_string()),
            notifications: settings.notifications,
            clipboard_preset: settings.clipboard_preset.clone(),
            shortcut: settings.shortcut.clone(),
            models: store.models_dir().display().to_string(),
            models_missing: store.ensure_present().is_err(),
            fixed_by: fixed.collect(),
            address: place.url,
            machine: gethostname::gethostname().to_string_lossy().into_owned(),
            home: store.home().display().to_string(),
            processors: std::thread::available_parallelism().map_or(1, NonZero::get),
            headless: app.kind == ServerKind::Headless,
        }
    }
}

async fn change(
    State(app): State<App>,
    Body(change): Body<Change>,
) -> Result<Reply<Settings>, ApiError> {
    // On a task of its own: a client that left halfway would leave the server deaf.
    let applying = tokio::spawn(async move {
        apply(&app, change).await?;
        Ok(Reply(Settings::of(&app)))
    });
    applying.await.map_err(|_| ServiceError::Internal)?
}
