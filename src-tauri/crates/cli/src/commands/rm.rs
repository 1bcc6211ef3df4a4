use gavel_decision::ModelName;

use crate::error::{Error, Result};
use crate::server::connect::connect;
use crate::terminal::output;
use crate::terminal::tally::Tally;

#[derive(clap::Args)]
pub struct Args {
    /// The models to delete
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<ModelName>,
}

/// Like `rm`, it goes on past a name that fails.
pub async fn run(args: Args) -> Result<()> {
    let client = connect().await?;
    let mut tally = Tally::default();
    for model in args.models {
        match client.delete(model.clone()).await {
            Ok(()) => output::note(format!("Deleted {model}")),
            Err(error) => tally.fail(Error::about(&model, error)),
        }
    }
    tally.end()
}
