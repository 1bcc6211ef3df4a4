mod report;

use gavel_api::{ColumnLabels, ModelCheck, SheetCheck};
use gavel_decision::{Json, ModelName};
use indexmap::IndexMap;

use crate::error::{Error, Result};
use crate::server::connect_as_owner;
use crate::sheets::{Labels, Source, finish, prepare, run_request, unknown_labels, with_sheet};
use crate::terminal::output::{self, Format, safe};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    labels: Labels,
    /// The model to score. May repeat [default: the default model]
    #[arg(long)]
    model: Vec<ModelName>,
    /// How to print the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Exit with 5 if any accuracy is below this, such as 0.9 or 90%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_accuracy: Option<f64>,
    #[command(flatten)]
    source: Source,
}

fn share(typed: &str) -> Result<f64, &'static str> {
    // Dividing by 100 would put some shares a hair above the fraction that they spell.
    let share = typed.trim().replace('%', "e-2").parse().ok();
    (share.filter(|share| (0.0..=1.0).contains(share)))
        .ok_or("give a share from 0 to 1, such as 0.9 or 90%")
}

pub async fn run(args: Args) -> Result<()> {
    let (source, labels) = (&args.source, &args.labels);
    source.check()?;
    let client = &connect_as_owner("check a sheet").await?;
    let preset = &labels.narrow(prepare(client, source, &args.model).await?)?;

    let purpose = format!("check {:?} {labels:?}", args.model);
    let checking = with_sheet(client, source, &purpose, async |sheet| {
        let columns = &source.columns(sheet, &labels.columns(sheet)?)?;
        let default = args.model.is_empty().then_some(None);
        let mut found = IndexMap::new();
        for model in args.model.iter().map(Some).chain(default) {
            let request = run_request(model, preset, columns);
            client.run_sheet(&sheet.id, &request).await?;
            if found.is_empty() {
                found = labels.apply(client, sheet, &preset.questions).await?;
            }
            finish(client, sheet).await?;
        }
        Ok((client.check_sheet(&sheet.id).and_whole().await?, found))
    });
    let ((check, reply), found) = checking.await?;
    let printed = match args.format {
        Format::Text => output::print(text(&check, &found)),
        Format::Json => found_beside(&reply, &found).and_then(|all| output::print_json(&all)),
    };
    // A reader that left early must not turn a failed check into a success.
    args.min_accuracy
        .map_or(Ok(()), |least| require(&check, least))?;
    printed
}

fn found_beside(reply: &Json, found: &IndexMap<String, ColumnLabels>) -> Result<Json> {
    let found = serde_json::to_string(found).and_then(|text| serde_json::from_str(&text));
    let found = found.map_err(|error| Error::Output(error.into()))?;
    let models = reply.get("models").cloned().unwrap_or_default();
    Ok(Json::object([("models", models), ("labels", found)]))
}

fn text(check: &SheetCheck, found: &IndexMap<String, ColumnLabels>) -> String {
    let mut blocks = Vec::new();
    for (id, found) in found {
        for ModelCheck {
            model, questions, ..
        } in &check.models
        {
            blocks.extend(questions.get(id).map(|it| report::text(it, id, model)));
        }
        let left_out = |list| format!("Unknown labels of {}, left out: {list}", safe(id));
        blocks.extend(unknown_labels(found).map(left_out));
    }
    blocks.join("\n\n")
}

fn require(check: &SheetCheck, least: f64) -> Result<()> {
    let mut below = Vec::new();
    for ModelCheck {
        model, questions, ..
    } in &check.models
    {
        for (id, report) in questions {
            let accuracy = report::accuracy(report);
            if accuracy.value() < least {
                let (right, rows) = (accuracy.count, accuracy.of);
                below.push(format!("{id} by {model} ({right} of {rows} right)"));
            }
        }
    }
    if below.is_empty() {
        return Ok(());
    }
    let why = format!("accuracy is below {least} for {}", below.join(", "));
    Err(Error::FellShort(why))
}
