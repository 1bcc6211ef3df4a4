use std::time::{Duration, Instant};

use gavel_decision::{Json, ModelName};
use gavel_store::{default_home, is_in_use, running_server};
use reqwest::Method;
use serde_json::json;

use crate::client::Client;
use crate::connect::find;
use crate::error::{Error, Result};
use crate::output;

/// Longer than a server waits for its running requests.
const STOP_TIMEOUT: Duration = Duration::from_secs(45);

#[derive(clap::Args)]
pub struct Args {
    /// The model to unload; without one, the server stops
    model: Option<ModelName>,
}

pub async fn run(args: Args) -> Result<()> {
    match (find().await?, args.model) {
        (Some(client), Some(model)) => unload(&client, &model).await,
        (Some(client), None) => stop_server(&client).await,
        (None, _) => {
            output::note("No server is running.");
            Ok(())
        }
    }
}

async fn unload(client: &Client, model: &ModelName) -> Result<()> {
    let body = json!({"model": model, "keep_alive": 0});
    let reply = client.post::<Json>("/api/decide", &body).await;
    reply.map_err(|error| error.or_no_such_model(model))?;
    output::note(format!("Unloaded {model}"));
    Ok(())
}

/// Returns once the store is free, so that another server can start straight after.
async fn stop_server(client: &Client) -> Result<()> {
    client.require_owner("stop it")?;
    let home = default_home();
    let stopping = running_server(&home);
    (client.tell(Method::POST, "/api/shutdown", &json!({}))).await?;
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
