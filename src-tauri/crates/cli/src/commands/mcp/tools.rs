//! The tools that are one request and one reply. The server checks their arguments.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::images;
use crate::error::{Error, Result};
use crate::server::connect::connect;

pub async fn decide(mut arguments: JsonObject, reads_files: bool) -> Result<Value> {
    // Some clients fill every optional argument that the model left out with null.
    arguments.retain(|_, value| !value.is_null());
    let preset = arguments.shift_remove("preset");
    if preset.is_some() && arguments.contains_key("questions") {
        let message = "give either `questions` or a `preset`, not both";
        return Err(Error::Input(message.into()));
    }
    let images = images::take(&mut arguments, reads_files).await?;
    let client = connect().await?;
    if let Some(name) = preset {
        let shown = client.relay("/api/presets/show", &json!({"name": name}));
        let mut preset: JsonObject = shown.whole().await?;
        arguments.extend(preset.shift_remove_entry("questions"));
    }
    let reply = match images.is_empty() {
        true => client
            .relay("/v1/systemone", &arguments)
            .await
            .map_err(Error::from),
        false => images::decide(&client, arguments, images).await,
    };
    reply.map_err(with_advice)
}

pub async fn list_models() -> Result<Value> {
    Ok(connect().await?.models().whole().await?)
}

pub async fn show_model(arguments: JsonObject) -> Result<Value> {
    let reply = connect().await?.relay("/api/show", &arguments).await;
    reply.map_err(|error| with_advice(error.into()))
}

fn with_advice(error: Error) -> Error {
    if !error.is_missing_model() {
        return error;
    }
    Error::Failed(format!(
        "{error}. `list_models` names the installed models, and `pull_model` downloads one"
    ))
}
