use std::path::PathBuf;

use gavel_decision::{KeepAlive, ModelName};

use super::asks::Asks;
use crate::terminal::output::Format;

#[derive(clap::Args)]
pub struct Args {
    /// The model, such as nli:base
    pub model: ModelName,
    /// The text to decide on; if absent, stdin or a prompt
    pub state: Vec<String>,
    #[command(flatten)]
    pub asks: Asks,
    /// Questions as JSON: inline, FILE, @FILE, or @- for stdin
    #[arg(long, value_name = "JSON")]
    pub questions: Option<String>,
    /// A preset's questions [default: the model's own, else triage]
    #[arg(long, value_name = "NAME")]
    pub preset: Option<String>,
    /// Read the state as JSON
    #[arg(long)]
    pub state_json: bool,
    /// Read all of a long text, and show the passage that decided
    #[arg(long)]
    pub read_all: bool,
    /// Ask about a PNG, JPEG or WebP file, with or without a text. May repeat
    #[arg(long, value_name = "FILE")]
    pub image: Vec<PathBuf>,
    /// How to print the answers
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
    /// How long the model stays in memory, such as 10m, 0 or -1
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true)]
    pub keepalive: Option<KeepAlive>,
    /// Also print the model, routing, tokens and times, on stderr
    #[arg(long)]
    pub verbose: bool,
}
