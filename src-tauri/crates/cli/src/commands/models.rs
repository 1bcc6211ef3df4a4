//! The commands that get, list, copy and delete models.

use gavel_api::{CopyRequest, PullRequest};
use gavel_client::Client;
use gavel_decision::ModelName;
use indicatif::DecimalBytes;

use crate::error::{Error, Result};
use crate::server::connect;
use crate::terminal::output::{self, Format, Tally};
use crate::terminal::progress::Progress;

pub async fn pull(client: &Client, model: &ModelName) -> Result<()> {
    let mut progress = Progress::new();
    progress.step("pulling manifest");
    let request = PullRequest {
        model: model.clone(),
        stream: None,
        report_check: Some(true),
    };
    let mut pull = client.pull(&request).await?;
    while let Some(line) = pull.next().await? {
        match line.blob {
            Some(blob) => progress.bytes(&line.status, blob.completed, blob.total),
            None => progress.step(&line.status),
        }
    }
    drop(progress);
    output::note(format!("Pulled {model}"));
    Ok(())
}

pub async fn list(format: Format) -> Result<()> {
    let client = connect().await?;
    if format == Format::Json {
        return output::print_json(&client.models().whole().await?);
    }
    let models = client.models().await?.models;
    let rows = models.iter().map(|model| {
        [
            model.name.clone(),
            output::short_digest(&model.digest),
            DecimalBytes(model.size.saturating_add(model.prepared_size)).to_string(),
            format!("{} ago", output::time_from_now(model.modified_at.0)),
        ]
    });
    output::print_table(["NAME", "ID", "SIZE", "MODIFIED"], rows)?;
    if models.is_empty() {
        output::note("No models yet. Get one with: gavel pull gavel:base");
    }
    Ok(())
}

pub async fn copy(source: ModelName, destination: ModelName) -> Result<()> {
    let copied = format!("Copied {source} to {destination}");
    let request = CopyRequest {
        source,
        destination,
    };
    connect().await?.copy(&request).await?;
    output::note(copied);
    Ok(())
}

/// Like `rm`, it goes on past a name that fails.
pub async fn remove(models: Vec<ModelName>) -> Result<()> {
    let client = connect().await?;
    let mut tally = Tally::default();
    for model in models {
        match client.delete(model.clone()).await {
            Ok(()) => output::note(format!("Deleted {model}")),
            Err(error) => tally.fail(Error::about(&model, error)),
        }
    }
    tally.end()
}
