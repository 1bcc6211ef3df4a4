use gavel_client::Client;
use gavel_client::Error::Unreachable;
use gavel_decision::Json;
use gavel_store::{ServerKind, default_home, running_server};

use super::ps;
use crate::error::{Error, Result};
use crate::server::connect::find;
use crate::terminal::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// How to print the status
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub async fn run(args: Args) -> Result<()> {
    let outcome = match find().await {
        Ok(Some(client)) => report(&client, args.format).await,
        Ok(None) => Err(Error::Unreachable(
            "no server is running; open the app, or run `gavel serve`".into(),
        )),
        Err(error) => Err(error),
    };
    if args.format == Format::Json
        && matches!(
            outcome,
            Err(Error::Unreachable(_) | Error::Client(Unreachable { .. }))
        )
    {
        output::print_json(&Json::object([("running", Json::Bool(false))]))?;
    }
    outcome
}

async fn report(client: &Client, format: Format) -> Result<()> {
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
        false => ps::print_table(loaded),
    }
}
