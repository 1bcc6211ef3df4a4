use clap::Subcommand;
use gavel_api::{CreatePresetRequest, RestorePresetRequest};
use gavel_client::Client;
use gavel_decision::{Json, example_counts, without_examples};
use jiff::Timestamp;

use crate::error::Result;
use crate::input::text::{CleanFlag, QuestionSet};
use crate::server::connect;
use crate::terminal::output::{self, Format, Tally};

#[derive(Subcommand)]
pub enum Command {
    /// List the built-in presets and your own
    #[command(visible_alias = "ls")]
    List {
        /// List the versions replaced or deleted in the last 30 days
        #[arg(long)]
        deleted: bool,
        /// How to print the list
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
    /// Print a preset's questions without their examples, as JSON that `create` reads
    Show {
        /// The preset
        name: String,
        /// With json, the whole preset and its examples, on one line
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
    /// Save questions under a name, replacing a preset of that name
    Create {
        /// Lower-case letters, digits, _ and -
        name: String,
        /// Questions as JSON: inline, FILE, @FILE, or @- for stdin
        #[arg(short = 'f', long, value_name = "JSON")]
        questions: String,
        /// What the preset is for
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
        #[command(flatten)]
        cleaning: CleanFlag,
    },
    /// Delete presets of your own; they can be restored for 30 days
    Rm {
        /// The presets to delete
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Bring back a preset that was replaced or deleted
    Restore {
        /// The preset
        name: String,
        /// A time from `preset list --deleted` [default: the latest]
        #[arg(long, value_name = "TIME")]
        deleted_at: Option<Timestamp>,
    },
}

pub async fn run(command: Command) -> Result<()> {
    match command {
        Command::List { deleted, format } => {
            let client = connect().await?;
            let reply = match (format, deleted) {
                (Format::Text, true) => return print_deleted(&client).await,
                (Format::Text, false) => return print_list(&client).await,
                (Format::Json, true) => client.deleted_presets().whole().await?,
                (Format::Json, false) => client.presets().whole().await?,
            };
            output::print_json(&reply)
        }
        Command::Show { name, format } => {
            let preset = connect().await?.preset(&name).whole().await?;
            match format {
                Format::Json => output::print_json(&preset),
                Format::Text => {
                    if preset.get("clean").and_then(Json::as_bool) == Some(true) {
                        output::note(
                            "note: this preset cleans its texts; --clean makes a copy do so",
                        );
                    }
                    print_questions(preset.get("questions").unwrap_or(&Json::Null))
                }
            }
        }
        Command::Create {
            name,
            questions,
            description,
            cleaning,
        } => {
            let set = QuestionSet::read(&questions)?;
            let request = CreatePresetRequest {
                name,
                questions: set.questions,
                title: set.title,
                description: description.or(set.description),
                clean: cleaning.clean.or(set.clean),
                outcomes: set.outcomes,
            };
            connect().await?.create_preset(&request).await?;
            output::note(format!("Saved {}", request.name));
            Ok(())
        }
        Command::Rm { names } => {
            let client = connect().await?;
            let mut tally = Tally::default();
            for name in names {
                match client.delete_preset(&name).await {
                    Ok(()) => output::note(format!(
                        "Deleted {name}; `gavel preset restore {name}` brings it back"
                    )),
                    Err(error) => tally.fail(error.into()),
                }
            }
            tally.end()
        }
        Command::Restore { name, deleted_at } => {
            let request = RestorePresetRequest { name, deleted_at };
            connect().await?.restore_preset(&request).await?;
            output::note(format!("Restored {}", request.name));
            Ok(())
        }
    }
}

pub fn print_questions(questions: &Json) -> Result<()> {
    output::print_json_document(&without_examples(questions))?;
    let counts = example_counts(questions).map(|(id, count)| format!("{count} of {id}"));
    let counts = Vec::from_iter(counts).join(", ");
    if !counts.is_empty() {
        output::note(format!(
            "note: the examples are left out ({counts}); `show --format json` has them"
        ));
    }
    Ok(())
}

pub async fn print_list(client: &Client) -> Result<()> {
    let rows = client.presets().await?.presets.into_iter().map(|it| {
        let kind = if it.builtin { "built-in" } else { "custom" };
        row(it.name, kind.into(), &it.questions, it.description)
    });
    output::print_table(["NAME", "KIND", "QUESTIONS", "DESCRIPTION"], rows)
}

async fn print_deleted(client: &Client) -> Result<()> {
    let presets = client.deleted_presets().await?.presets.into_iter();
    let rows = presets.map(|it| row(it.name, it.deleted_at, &it.questions, it.description));
    output::print_table(["NAME", "DELETED AT", "QUESTIONS", "DESCRIPTION"], rows)
}

fn row(name: String, second: String, ids: &[String], about: Option<String>) -> [String; 4] {
    let count = ids.len().to_string();
    [name, second, count, about.unwrap_or_default()]
}
