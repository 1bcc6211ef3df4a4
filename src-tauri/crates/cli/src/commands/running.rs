//! The commands about the server that is running: `status`, `ps`, `stop` and `ui`.

use std::time::{Duration, Instant};

use gavel_api::{DecideRequest, LoadedModel, Time};
use gavel_client::Client;
use gavel_client::Error::Unreachable;
use gavel_decision::{Json, ModelName};
use gavel_store::{ServerKind, default_home, is_in_use, running_server};
use indicatif::DecimalBytes;
use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::server::{connect, find, require_owner};
use crate::terminal::output::{self, Format};

/// Longer than a server waits for its running requests.
const STOP_TIMEOUT: Duration = Duration::from_secs(45);

pub async fn status(format: Format) -> Result<()> {
    let outcome = report(format).await;
    if let Err(Error::Unreachable(_) | Error::Client(Unreachable { .. })) = outcome
        && format == Format::Json
    {
        output::print_json(&Json::object([("running", Json::Bool(false))]))?;
    }
    outcome
}

async fn report(format: Format) -> Result<()> {
    let none = "no server is running; open the app, or run `gavel serve`";
    let client = find().await?.ok_or(Error::Unreachable(none.into()))?;
    let version = client.version().await?.version;
    if format == Format::Json {
        let reply: Json = client.loaded_models().whole().await?;
        return output::print_json(&Json::object([
            ("running", Json::Bool(true)),
            ("address", client.address().into()),
            ("version", Json::String(version)),
            ("models", reply.get("models").cloned().unwrap_or(Json::Null)),
        ]));
    }
    let loaded = client.loaded_models().await?.models;
    let running = running_server(default_home()).filter(|_| client.is_owner());
    let process = running.map(|running| match running.kind {
        ServerKind::App => format!("{} (the app)", running.pid),
        ServerKind::Headless => format!("{} (gavel serve)", running.pid),
    });
    output::print_fields([
        ("address", client.address().to_owned()),
        ("version", version),
        ("process", process.unwrap_or_default()),
    ])?;
    output::print("")?;
    match loaded.is_empty() {
        true => output::print("No model is in memory."),
        false => print_loaded(&loaded),
    }
}

pub async fn ps(format: Format) -> Result<()> {
    let client = connect().await?;
    let call = client.loaded_models();
    match format {
        Format::Json => output::print_json(&call.whole().await?),
        Format::Text => print_loaded(&call.await?.models),
    }
}

fn print_loaded(models: &[LoadedModel]) -> Result<()> {
    let rows = models.iter().map(|model| {
        let unloads = match model.expires_at {
            None => "never".to_owned(),
            Some(Time(time)) if time <= Timestamp::now() => "busy".to_owned(),
            Some(Time(time)) => format!("in {}", output::time_from_now(time)),
        };
        [
            model.name.clone(),
            output::short_digest(&model.digest),
            DecimalBytes(model.size).to_string(),
            model.device.clone(),
            model.details.quantization_level.clone(),
            unloads,
        ]
    });
    let header = ["NAME", "ID", "MEMORY", "DEVICE", "PRECISION", "UNLOADS"];
    output::print_table(header, rows)?;
    for model in models {
        if let Some(reason) = &model.fallback_reason {
            output::note(format!("{} is on the CPU: {reason}", model.name));
        }
    }
    Ok(())
}

pub async fn stop(model: Option<ModelName>) -> Result<()> {
    let Some(client) = find().await? else {
        output::note("No server is running.");
        return Ok(());
    };
    let Some(model) = model else {
        return stop_server(&client).await;
    };
    let reply = client.decide(&DecideRequest::unload(model.clone())).await;
    reply.map_err(|error| Error::about(&model, error))?;
    output::note(format!("Unloaded {model}"));
    Ok(())
}

/// Returns once the store is free, so that another server can start straight after.
async fn stop_server(client: &Client) -> Result<()> {
    require_owner(client, "stop it")?;
    let home = default_home();
    let stopping = running_server(&home);
    client.shut_down().await?;
    let is_replaced = || running_server(&home).is_some_and(|now| Some(now) != stopping);
    let deadline = Instant::now() + STOP_TIMEOUT;
    while is_in_use(&home) && !is_replaced() {
        if Instant::now() > deadline {
            let message = "the server is still stopping; see its log";
            return Err(Error::Failed(message.into()));
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    output::note(format!("Stopped the server at {}", client.address()));
    Ok(())
}

pub async fn ui(only_print: bool) -> Result<()> {
    let client = connect().await?;
    let mut link = format!("{}/ui/", client.address());
    if client.is_owner() {
        // A browser sends no fragment, so the code reaches no log.
        let code = client.owner_code().await?.code;
        link = format!("{link}#code={code}");
    }
    output::print(output::safe(&link))?;
    if !only_print && has_display() && open::that_detached(&link).is_ok() {
        output::note("Opening this link in your browser.");
    } else if client.is_owner() {
        output::note("Open this link in a browser. It works once.");
    }
    Ok(())
}

/// Without one, Linux would hand the link to a text browser, which cannot run the page.
fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
