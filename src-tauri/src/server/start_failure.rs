//! Why the server did not start, and the changes of settings that get past it.

use std::net::TcpListener;
use std::path::{Path, PathBuf};

use gavel_server::{StartError, StartOptions};
use gavel_store::{DEFAULT_PORT, Host, ServerKind, Settings, StoreError};
use serde::Serialize;
use serde_json::json;

#[derive(Debug, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct StartFailure {
    message: String,
    remedy: Option<Remedy>,
}

/// What the page can offer beside trying again.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Remedy {
    FreePort { port: u16 },
    ModelsFolder,
}

impl StartFailure {
    pub fn plain(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            remedy: None,
        }
    }

    fn port_taken(port: u16, settings: &Settings) -> Self {
        let suspect = match port {
            DEFAULT_PORT => " It may be Ollaya, which uses the same one.",
            _ => "",
        };
        let cause = format!("Another program is using port {port}.{suspect}");
        match settings.fixed_by("host") {
            Some(variable) => Self::plain(format!(
                "{cause} Close that program, or change {variable}, which sets the port."
            )),
            None => Self {
                message: format!("{cause} Close that program, or give Gavel another port."),
                remedy: free_port(&settings.host).map(|port| Remedy::FreePort { port }),
            },
        }
    }

    fn models_missing(folder: &Path, settings: &Settings) -> Self {
        let cause = format!(
            "The folder with your models and presets, {}, is missing. Connect its drive",
            folder.display()
        );
        match settings.fixed_by("models") {
            Some(variable) => Self::plain(format!("{cause}, or change {variable}.")),
            None => Self {
                message: format!("{cause}, or go on with another folder."),
                remedy: Some(Remedy::ModelsFolder),
            },
        }
    }
}

impl From<StartError> for StartFailure {
    fn from(error: StartError) -> Self {
        match (&error, settings()) {
            (StartError::PortTaken { port }, Ok(settings)) => Self::port_taken(*port, &settings),
            (StartError::Store(StoreError::ModelsDirMissing(folder)), Ok(settings)) => {
                Self::models_missing(folder, &settings)
            }
            _ => Self::plain(error.to_string()),
        }
    }
}

pub fn use_port(port: u16) -> Result<(), StartError> {
    let mut settings = settings()?;
    let mut host = settings.host.clone();
    host.port = port;
    Ok(settings.update([("host", json!(host.to_string()))])?)
}

/// `None` is the default folder.
pub fn use_models_folder(chosen: Option<&Path>) -> Result<(), StartError> {
    let folder = chosen.map(|chosen| models_folder_in(chosen).to_string_lossy().into_owned());
    Ok(settings()?.update([("models", json!(folder))])?)
}

/// As a move chooses: a folder that holds other things gets `gavel-models` inside it.
fn models_folder_in(chosen: &Path) -> PathBuf {
    let is_empty = chosen.read_dir().is_ok_and(|mut all| all.next().is_none());
    match is_empty || chosen.join("store.json").exists() {
        true => chosen.to_owned(),
        false => chosen.join("gavel-models"),
    }
}

fn settings() -> Result<Settings, StartError> {
    Ok(StartOptions::from_env(ServerKind::App)?.settings)
}

/// The next one up, which is easier to remember than one that the system picks.
fn free_port(taken: &Host) -> Option<u16> {
    let mut next = (taken.port..=u16::MAX).skip(1).take(100);
    next.find(|&port| TcpListener::bind((taken.host.as_str(), port)).is_ok())
}
