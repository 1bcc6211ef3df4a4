//! The settings that the app offers, and the log.

mod change;

use std::env;
use std::num::NonZero;
use std::path::{self, PathBuf};

use axum::Json as Reply;
use gavel_api::{Log, Settings, SettingsChange};
use gavel_service::ServiceError;
use gavel_store::ServerKind;

use crate::guard::Caller::Owner;
use crate::process::logging;
use crate::request::Body;
use crate::routing::{App, Replied, Route};
use change::{Change, PLAIN, apply};

pub(super) fn routes() -> Vec<Route> {
    let show = async |app: App| Reply(current(&app));
    let log = async || {
        Reply(Log {
            lines: logging::recent_lines(),
        })
    };
    vec![
        Route::get("/api/settings", Owner, show)
            .about("Get the settings")
            .gives::<Settings>(),
        Route::post("/api/settings", Owner, change)
            .about("Change settings, all or none. They apply at once")
            .takes::<SettingsChange>()
            .gives::<Settings>(),
        Route::get("/api/log", Owner, log)
            .about("Get the last 500 lines of the log")
            .gives::<Log>(),
    ]
}

fn current(app: &App) -> Settings {
    let (settings, store) = (app.service.settings.get(), &app.service.store);
    let place = app.listening.place();
    let home = path::absolute(store.home()).unwrap_or_else(|_| store.home().into());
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
        default_model: (app.service.registry.default_model()).map(|name| name.to_string()),
        notifications: settings.notifications,
        clipboard_preset: settings.clipboard_preset.clone(),
        shortcut: settings.shortcut.clone(),
        models: store.models_dir().display().to_string(),
        models_missing: store.ensure_present().is_err(),
        fixed_by: fixed.collect(),
        address: place.url,
        machine: gethostname::gethostname().to_string_lossy().into_owned(),
        home: home.display().to_string(),
        command: command_path().map(|path| path.display().to_string()),
        processors: std::thread::available_parallelism().map_or(1, NonZero::get),
        headless: app.kind == ServerKind::Headless,
    }
}

/// Every installer puts it beside the app.
fn command_path() -> Option<PathBuf> {
    let name = format!("gavel{}", env::consts::EXE_SUFFIX);
    Some(env::current_exe().ok()?.with_file_name(name)).filter(|path| path.is_file())
}

async fn change(app: App, Body(change): Body<Change>) -> Replied<Settings> {
    // On a task of its own: a client that left halfway would leave the server deaf.
    let applying = tokio::spawn(async move {
        apply(&app, change).await?;
        Ok(Reply(current(&app)))
    });
    applying.await.map_err(|_| ServiceError::Internal)?
}
