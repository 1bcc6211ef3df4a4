use gavel_api::{LoadedModel, Time};
use indicatif::DecimalBytes;
use jiff::Timestamp;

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
    let call = client.loaded_models();
    match args.format {
        Format::Json => output::print_json(&call.whole().await?),
        Format::Text => print_table(call.await?.models),
    }
}

pub fn print_table(models: Vec<LoadedModel>) -> Result<()> {
    let reasons = models.iter().filter_map(|model| {
        let reason = model.fallback_reason.as_ref()?;
        Some(format!("{} is on the CPU: {reason}", model.name))
    });
    let reasons: Vec<_> = reasons.collect();
    let rows = models.into_iter().map(|model| {
        let unloads = match model.expires_at {
            None => "never".to_owned(),
            Some(Time(time)) if time <= Timestamp::now() => "busy".to_owned(),
            Some(Time(time)) => format!("in {}", output::time_from_now(time)),
        };
        [
            model.name,
            output::short_digest(&model.digest),
            DecimalBytes(model.size).to_string(),
            model.device,
            model.details.quantization_level,
            unloads,
        ]
    });
    let header = ["NAME", "ID", "MEMORY", "DEVICE", "PRECISION", "UNLOADS"];
    output::print_table(header, rows.collect())?;
    reasons.into_iter().for_each(output::note);
    Ok(())
}
