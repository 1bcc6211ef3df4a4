use std::path::PathBuf;

use gavel_api::Open::Known;
use gavel_api::{ImportRequest, Job, JobPhase};
use gavel_decision::ModelName;

use crate::error::{Error, Result};
use crate::server::connect::connect_as_owner;
use crate::server::job;
use crate::terminal::output;
use crate::terminal::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// The name to give it, which may be a catalog name
    name: ModelName,
    /// The folder with model.safetensors and its config, or a file of `gavel export`
    #[arg(value_name = "PATH")]
    dir: PathBuf,
}

pub async fn run(args: Args) -> Result<()> {
    if args.dir.is_file() {
        return super::export::import(&args.name, &args.dir).await;
    }
    // The server has another working directory.
    let path = std::path::absolute(&args.dir).ok();
    let path = path
        .as_deref()
        .and_then(|path| path.to_str())
        .ok_or_else(|| {
            Error::Input(format!(
                "the path \"{}\" is empty or not Unicode",
                args.dir.display()
            ))
        })?;
    let client = connect_as_owner("import").await?;
    let (model, path) = (args.name.clone(), path.into());
    let job = client.import(&ImportRequest { model, path }).await?;
    let (id, mut progress) = (job.id, Progress::new());
    let show = move |job: &Job| match job.phase {
        Known(JobPhase::Resolving) => progress.step("checking the folder"),
        Known(JobPhase::Downloading) => progress.bytes("copying", job.completed, job.total),
        Known(JobPhase::Checking) => progress.step("finding the quickest way to run it"),
        _ => progress.step("verifying"),
    };
    tokio::select! {
        ended = job::follow(&client, &id, show) => ended?,
        // The job is the server's, and would go on without us.
        Ok(()) = tokio::signal::ctrl_c() => {
            client.cancel_job(id.clone()).await?;
            return Err(Error::Cancelled);
        }
    }
    output::note(format!("Imported {}", args.name));
    Ok(())
}
