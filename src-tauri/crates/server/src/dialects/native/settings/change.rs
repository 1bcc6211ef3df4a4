//! A change of settings, which may move the server to another address.

use std::num::NonZero;

use gavel_api::Code;
use gavel_decision::{Json, Location};
use gavel_service::ServiceError;
use gavel_store::{DEFAULT_PORT, Host, StoreError};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::error::{ApiError, CodeExt};
use crate::listen::sockets;
use crate::process::StartError;
use crate::request::{Fields, FromFields};
use crate::routing::App;

/// The fields that are settings of the same name.
pub(super) const PLAIN: [&str; 11] = [
    "api_key",
    "keep_alive",
    "device",
    "precision",
    "threads",
    "hf_endpoint",
    "hf_token",
    "default_model",
    "notifications",
    "clipboard_preset",
    "shortcut",
];

pub(super) struct Change {
    port: Option<u16>,
    network: Option<bool>,
    new_key: bool,
    plain: Vec<(String, Value)>,
}

impl FromFields for Change {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let mut change = Change {
            port: None,
            network: None,
            new_key: fields.flag("new_key").unwrap_or_default(),
            plain: Vec::new(),
        };
        for (name, value) in fields.rest() {
            let at = Location::field(&name);
            let is_null = value.is_null();
            match name.as_str() {
                "port" if is_null => change.port = Some(DEFAULT_PORT),
                "port" => match value.to_text().parse::<NonZero<u16>>() {
                    Ok(port) => change.port = Some(port.get()),
                    Err(_) => fields.note(at.problem("value_error", "A port is from 1 to 65535")),
                },
                "network" => match value {
                    Json::Null | Json::Bool(_) => change.network = value.as_bool().or(Some(false)),
                    _ => fields.note(at.not_a_bool()),
                },
                _ if PLAIN.contains(&name.as_str()) => {
                    let value = serde_json::to_value(value).unwrap_or_default();
                    change.plain.push((name, value));
                }
                _ => fields.note(at.problem("value_error", "There is no such setting")),
            }
        }
        Some(change)
    }
}

impl Change {
    /// Where the server must move to, if anywhere.
    fn host(&self, now: &Host) -> Option<Host> {
        let mut host = now.clone();
        host.port = self.port.unwrap_or(now.port);
        match self.network {
            Some(true) if now.is_loopback() => host.host = "0.0.0.0".into(),
            Some(false) if !now.is_loopback() => host.host = Host::default().host,
            _ => {}
        }
        (host != *now).then_some(host)
    }
}

pub(super) async fn apply(app: &App, change: Change) -> Result<(), ApiError> {
    let _moving = app.listening.moving.lock().await;
    let (settings, now) = (app.service.settings.get(), app.listening.place().host);
    let host = change.host(&now);
    let sets_key = change.plain.iter().any(|(name, _)| name == "api_key");
    let lacks_key = change.network == Some(true) && settings.api_key.is_none() && !sets_key;
    let mut changes = change.plain;
    if change.new_key || lacks_key {
        let key = format!("gvl_{}", Uuid::new_v4().simple());
        changes.push(("api_key".into(), json!(key)));
    }
    changes.extend(
        host.iter()
            .map(|host| ("host".into(), json!(host.to_string()))),
    );

    let after = settings.changed(changes.clone()).map_err(invalid)?;
    let exposed = !host.as_ref().unwrap_or(&now).is_loopback();
    if exposed && sets_key && after.api_key.is_none() {
        let why = "Network access needs a key; turn it off first";
        return Err(vec![Location::field("api_key").problem("value_error", why)].into());
    }
    let Some(host) = host else {
        return Ok(app.service.update_settings(changes).await?);
    };

    // The new sockets accept nothing until the key that guards them is in force.
    let keeps_port = host.port == now.port;
    if keeps_port {
        app.listening.close().await;
    }
    let prepared = async {
        let bound = sockets::bind(&host).await.map_err(unbindable)?;
        app.service.update_settings(changes).await?;
        Ok::<_, ApiError>(bound)
    };
    match prepared.await {
        Ok(bound) => {
            app.listening.close().await;
            Ok(app.listen(bound).map_err(ServiceError::from)?)
        }
        Err(refusal) if keeps_port => {
            let bound = sockets::bind(&now).await.map_err(unbindable)?;
            app.listen(bound).map_err(ServiceError::from)?;
            Err(refusal)
        }
        Err(refusal) => Err(refusal),
    }
}

fn unbindable(error: StartError) -> ApiError {
    Code::PortUnavailable.error(match error {
        StartError::PortTaken { port } => {
            format!("port {port} is taken by another program; choose another")
        }
        StartError::Bind { address, cause } => {
            format!("cannot listen on {address}: {cause}; choose another port")
        }
        other => other.to_string(),
    })
}

/// Names the field in place of the file, which the change has not reached.
fn invalid(error: StoreError) -> ApiError {
    match error {
        StoreError::BadSetting { origin, reason } => {
            let problem = match origin.split('"').nth(1) {
                Some(key) => Location::field(key).problem("value_error", reason),
                None => Location::default().problem("value_error", format!("{origin}: {reason}")),
            };
            vec![problem].into()
        }
        other => ServiceError::from(other).into(),
    }
}
