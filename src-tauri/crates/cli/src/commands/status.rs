use gavel_decision::Json;
use gavel_store::{ServerKind, default_home, running_server};
use serde::Deserialize;

use super::ps;
use crate::client::Client;
use crate::connect::find;
use crate::error::{Error, Result};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// How to print the status
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Deserialize)]
struct Version {
    version: String,
}

pub async fn run(args: Args) -> Result<()> {
    let outcome = match find().await {
        Ok(Some(client)) => report(&client, args.format).await,
        Ok(None) => Err(Error::Unreachable(
            "no server is running; open the app, or run `gavel serve`".into(),
        )),
        Err(error) => Err(error),
    };
    if args.format == Format::Json && matches!(outcome, Err(Error::Unreachable(_))) {
        output::print_json(&Json::object([("running", Json::Bool(false))]))?;
    }
    outcome
}

async fn report(client: &Client, format: Format) -> Result<()> {
    let Version { version } = client.get("/api/version").await?;
    let reply: Json = client.get("/api/ps").await?;
    if format == Format::Json {
        return output::print_json(&Json::object([
            ("running", Json::Bool(true)),
            ("address", client.address().into()),
            ("version", Json::String(version)),
            ("models", reply.get("models").cloned().unwrap_or(Json::Null)),
        ]));
    }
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
    match client.interpret::<ps::Loaded>(&reply)? {
        loaded if loaded.is_empty() => output::print("No model is in memory."),
        loaded => ps::print_table(loaded),
    }
}
