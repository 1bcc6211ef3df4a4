use gavel_api::CopyRequest;
use gavel_decision::ModelName;

use crate::error::Result;
use crate::server::connect::connect;
use crate::terminal::output;

#[derive(clap::Args)]
pub struct Args {
    /// A local model
    source: ModelName,
    /// Its second name; a model of that name is replaced
    destination: ModelName,
}

pub async fn run(
    Args {
        source,
        destination,
    }: Args,
) -> Result<()> {
    let copied = format!("Copied {source} to {destination}");
    let request = CopyRequest {
        source,
        destination,
    };
    connect().await?.copy(&request).await?;
    output::note(copied);
    Ok(())
}
