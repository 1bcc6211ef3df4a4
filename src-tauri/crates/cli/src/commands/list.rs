use indicatif::DecimalBytes;

use crate::error::Result;
use crate::server::connect::connect;
use crate::terminal::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// How to print the list
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub async fn run(args: Args) -> Result<()> {
    let client = connect().await?;
    if args.format == Format::Json {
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
    output::print_table(["NAME", "ID", "SIZE", "MODIFIED"], rows.collect())?;
    if models.is_empty() {
        output::note("No models yet. Get one with: gavel pull nli:base");
    }
    Ok(())
}
