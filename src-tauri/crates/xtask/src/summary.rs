//! The table that ends `test` and `verify`.

use std::time::Instant;

use anyhow::{Result, ensure};

pub struct Outcome {
    name: String,
    pub failed: bool,
    result: String,
}

impl Outcome {
    /// Reports a failure and goes on, so that one run shows them all.
    pub fn of(name: &str, work: impl FnOnce() -> Result<()>) -> Self {
        eprintln!("\n== {name}");
        let started = Instant::now();
        let outcome = work().inspect_err(|error| eprintln!("error: {name}: {error:#}"));
        let word = if outcome.is_ok() { "ok" } else { "FAILED" };
        Self {
            name: name.into(),
            failed: outcome.is_err(),
            result: format!("{word:<6} {:>4} s", started.elapsed().as_secs()),
        }
    }

    pub fn not_run(name: &str, needs: &str) -> Self {
        Self {
            name: name.into(),
            failed: false,
            result: format!("not run: it needs {needs}"),
        }
    }
}

/// Prints the table, and fails if any of its rows did.
pub fn conclude(outcomes: &[Outcome]) -> Result<()> {
    eprintln!();
    for Outcome { name, result, .. } in outcomes {
        eprintln!("  {name:<13} {result}");
    }
    let failed = outcomes.iter().filter(|outcome| outcome.failed);
    let names = Vec::from_iter(failed.map(|outcome| outcome.name.as_str())).join(",");
    ensure!(names.is_empty(), "repeat what failed with `--only {names}`");
    Ok(())
}
