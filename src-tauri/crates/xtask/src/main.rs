//! `cargo xtask`: installs what is missing, then runs, tests, builds or verifies Gavel.

mod bench;
mod command;
mod python;
mod release;
mod setup;
mod summary;
mod test;
mod verify;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::command::{Run, command};

/// Sets up, runs, tests and builds Gavel.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the release binaries and open the app; with no display, serve headless
    Run,
    /// Run the lints and the tests
    Test(test::Args),
    /// Build the release binaries, `gavel` and `gavel-app`
    Build,
    /// Build this system's installer, with both binaries
    Bundle,
    /// Run the slow checks: live references, large weights, labelled data
    Verify(verify::Args),
    /// Measure the release build beside laya-serve and other peers
    Bench(bench::Args),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Run => run(),
        Task::Test(args) => test::run(args),
        Task::Build => release::build().map(drop),
        Task::Bundle => release::bundle(),
        Task::Verify(args) => setup::for_building().and_then(|()| verify::run(args)),
        Task::Bench(args) => bench::run(args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let app = format!("gavel-app{}", std::env::consts::EXE_SUFFIX);
    command(release::build()?.with_file_name(app)).hand_over()
}
