//! The commands that get, list, copy and delete models.

use gavel_api::{CopyRequest, PullRequest};
use gavel_client::Client;
use gavel_decision::ModelName;
use gavel_store::{StoreError, catalog};
use indicatif::DecimalBytes;
use jiff::Timestamp;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::server::{connect, open_store};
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
    let row = |name: String, digest: &str, bytes: u64, modified_at: Timestamp| {
        let age = format!("{} ago", output::time_from_now(modified_at));
        let size = DecimalBytes(bytes).to_string();
        [name, output::short_digest(digest), size, age]
    };
    let rows = match (connect().await, format) {
        // With a full disk, this is how one chooses what to remove.
        (Err(Error::Store(why @ StoreError::Io { .. })), Format::Text) => {
            let (store, _) = open_store()?;
            output::note(format!("note: no server can start: {why}"));
            Vec::from_iter(store.models().into_iter().map(|model| {
                let prepared = model
                    .manifest
                    .checkpoints()
                    .map(|it| store.prepared_bytes(it));
                let bytes = prepared.fold(model.size, u64::saturating_add);
                row(
                    model.name.to_string(),
                    &model.digest,
                    bytes,
                    model.modified_at,
                )
            }))
        }
        (client, Format::Json) => return output::print_json(&client?.models().whole().await?),
        (client, Format::Text) => {
            Vec::from_iter(client?.models().await?.models.into_iter().map(|model| {
                let bytes = model.size.saturating_add(model.prepared_size);
                row(model.name, &model.digest, bytes, model.modified_at.0)
            }))
        }
    };
    let is_empty = rows.is_empty();
    output::print_table(["NAME", "ID", "SIZE", "MODIFIED"], rows)?;
    if is_empty {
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
    let client = match connect().await {
        Err(Error::Store(StoreError::Io { .. })) => None,
        client => Some(client?),
    };
    let mut tally = Tally::default();
    for model in models {
        let deleted = match &client {
            Some(client) => {
                (client.delete(model.clone()).await).map_err(|it| Error::about(&model, it))
            }
            None => remove_without_server(&model),
        };
        match deleted {
            Ok(()) => output::note(format!("Deleted {model}")),
            Err(error) => tally.fail(error),
        }
    }
    tally.end()
}

/// A server must write to start, so a full disk keeps it from freeing any space.
fn remove_without_server(typed: &ModelName) -> Result<()> {
    let (store, mut settings) = open_store()?;
    let aliased = catalog().find(typed).and_then(|it| it.name.parse().ok());
    let mut spellings = [typed.clone()].into_iter().chain(aliased);
    let name = spellings.find(|name| !matches!(store.model(name), Ok(None)));
    let name = name.ok_or_else(|| Error::NoSuchModel(typed.clone()))?;
    store.delete(&name)?;
    if settings.default_model == Some(name)
        && let Err(error) = settings.update([("default_model", Value::Null)])
    {
        output::note(format!(
            "note: it is still set as the default model: {error}"
        ));
    }
    Ok(())
}
