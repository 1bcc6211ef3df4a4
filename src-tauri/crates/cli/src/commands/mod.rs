mod check;
mod completions;
mod cp;
mod create;
mod export;
mod import;
mod list;
mod mcp;
mod migrate;
mod preset;
mod ps;
mod pull;
mod rm;
mod run;
mod serve;
mod sheet;
mod show;
mod status;
mod stop;
mod teach;
mod ui;

use clap::{ArgAction, CommandFactory, Parser, Subcommand};

use crate::error::Result;

#[derive(Parser)]
#[command(
    name = "gavel",
    bin_name = "gavel",
    version,
    disable_version_flag = true,
    about = "Runs decision models on your own computer",
    after_help = "Try: gavel run nli:base \"I was charged twice. Please refund me.\""
)]
pub struct Cli {
    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, action = ArgAction::Version)]
    version: (),
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the server, without a window
    Serve(serve::Args),
    /// Ask a model questions about a text, pulling the model if needed
    Run(run::Args),
    /// Answer a preset's questions for every row of a spreadsheet, or picture of a folder
    Sheet(sheet::Args),
    /// Score models against the labels in a spreadsheet
    Check(check::Args),
    /// Make a model that has learned from the labels in a spreadsheet
    Teach(teach::Args),
    /// Download a model
    Pull(pull::Args),
    /// Add a model from a folder, or a taught model from its file
    Import(import::Args),
    /// Write a taught model to a file, without its texts
    Export(export::Args),
    /// Make a model with its own questions, from a Modelfile
    Create(create::Args),
    /// List the models on this computer
    #[command(visible_alias = "ls")]
    List(list::Args),
    /// List the models in memory
    Ps(ps::Args),
    /// Describe a model
    Show(show::Args),
    /// Give a model a second name
    Cp(cp::Args),
    /// Delete models
    Rm(rm::Args),
    /// Unload a model, or stop the server
    Stop(stop::Args),
    /// Manage named sets of questions
    #[command(subcommand)]
    Preset(preset::Command),
    /// Say whether a server is running, and start none
    Status(status::Args),
    /// Open the app's pages in a browser
    Ui(ui::Args),
    /// Offer the models to an AI assistant, over the Model Context Protocol
    Mcp(mcp::Args),
    /// Bring over Ollaya's presets and models
    Migrate(migrate::Args),
    /// Print a script that completes commands in your shell
    Completions(completions::Args),
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Serve(args) => serve::run(args).await,
            Self::Run(args) => run::run(args).await,
            Self::Sheet(args) => sheet::run(args).await,
            Self::Check(args) => check::run(args).await,
            Self::Teach(args) => teach::run(args).await,
            Self::Pull(args) => pull::run(args).await,
            Self::Import(args) => import::run(args).await,
            Self::Export(args) => export::run(args).await,
            Self::Create(args) => create::run(args).await,
            Self::List(args) => list::run(args).await,
            Self::Ps(args) => ps::run(args).await,
            Self::Show(args) => show::run(args).await,
            Self::Cp(args) => cp::run(args).await,
            Self::Rm(args) => rm::run(args).await,
            Self::Stop(args) => stop::run(args).await,
            Self::Preset(command) => preset::run(command).await,
            Self::Status(args) => status::run(args).await,
            Self::Ui(args) => ui::run(args).await,
            Self::Mcp(args) => mcp::run(args).await,
            Self::Migrate(args) => migrate::run(args).await,
            Self::Completions(args) => completions::run(args, Cli::command()),
        }
    }
}
