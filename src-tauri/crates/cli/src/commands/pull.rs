use gavel_api::PullRequest;
use gavel_client::Client;
use gavel_decision::ModelName;

use crate::error::Result;
use crate::server::connect::connect;
use crate::terminal::output;
use crate::terminal::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// A catalog name such as nli:base, or hf.co/<org>/<repo>
    model: ModelName,
}

pub async fn run(args: Args) -> Result<()> {
    pull(&connect().await?, &args.model).await
}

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
