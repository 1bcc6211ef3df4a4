use std::time::{Duration, Instant};

use gavel_api::DecideRequest;
use gavel_client::Client;
use gavel_decision::ModelName;
use gavel_store::{default_home, is_in_use, running_server};

use crate::error::{Error, Result};
use crate::server::connect::{find, require_owner};
use crate::terminal::output;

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
    let reply = client.decide(&DecideRequest::unload(model.clone())).await;
    reply.map_err(|error| Error::about(model, error))?;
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
