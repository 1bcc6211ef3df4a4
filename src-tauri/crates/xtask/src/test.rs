//! `cargo xtask test`: every lint and every test that CI runs.

use std::process::Command;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::command::{Run, cargo, command, dev_build, npm, side_by_side, target_dir};
use crate::python::Venv;
use crate::setup;
use crate::summary::{Outcome, conclude};

#[derive(clap::Args)]
pub struct Args {
    /// Run these steps alone (comma-separated)
    #[arg(long, value_name = "STEP", value_delimiter = ',')]
    only: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Step {
    /// Formatting of Rust
    Rustfmt,
    /// Formatting of the UI
    Prettier,
    /// Lints of the UI
    Eslint,
    /// Types of the UI's source
    SvelteCheck,
    /// The UI's API types match docs/openapi.json
    Schema,
    /// Unit tests of the UI
    Ui,
    /// Lints and formatting of all Python
    Ruff,
    /// Types of Python source
    Mypy,
    /// The build of all Rust, with its lints
    Clippy,
    /// Tests of every crate
    Rust,
    /// Real clients against `gavel`: TypeSafe's SDK, the MCP client and Chromium (Linux)
    Clients,
    /// The UI's journeys, with Playwright and Chromium against `gavel serve` (Linux)
    Journeys,
    /// The real window, driven by WebDriver (Linux)
    Desktop,
}

/// Tests spend much of their time waiting, so these two lists run side by side.
const TESTS: [[Step; 2]; 2] = [[Step::Rust, Step::Desktop], [Step::Journeys, Step::Clients]];

/// Installs, and the steps that need no build, run during the build. The tests follow it.
pub fn run(args: Args) -> Result<()> {
    setup::for_building()?;
    setup::cargo_component("clippy", "clippy")?;
    let chosen = |step: &&Step| args.only.is_empty() || args.only.contains(step);
    let run_all = |steps: &[Step]| -> Vec<_> {
        let steps = steps.iter().filter(chosen);
        steps.map(|step| step.outcome()).collect()
    };
    let tests = || TESTS.as_flattened().iter().filter(chosen);

    let build = || {
        // Without a build no test can run, so it counts as chosen with any of them.
        let is_needed = chosen(&&Step::Clippy) || tests().next().is_some();
        is_needed.then(|| Step::Clippy.outcome())
    };
    let (built, mut outcomes) = side_by_side(build, || {
        // A step repeats an install that failed here, and reports it.
        tests().for_each(|step| drop(step.install()));
        let mut lints = Step::value_variants().to_vec();
        lints.retain(|step| *step != Step::Clippy && !TESTS.as_flattened().contains(step));
        run_all(&lints)
    });
    let compiles = |built: &Outcome| !built.failed || dev_build(linting_cargo()).succeeds();
    let can_test = built.iter().all(compiles);
    outcomes.extend(built);
    if can_test {
        let (first, second) = side_by_side(|| run_all(&TESTS[0]), || run_all(&TESTS[1]));
        outcomes.extend(first.into_iter().chain(second));
    } else {
        outcomes.extend(tests().map(|step| Outcome::not_run(&step.name(), "a build")));
    }
    conclude(&outcomes)
}

impl Step {
    fn name(self) -> String {
        let value = self.to_possible_value();
        value.map(|it| it.get_name().to_owned()).unwrap_or_default()
    }

    fn outcome(self) -> Outcome {
        let needs_linux = matches!(self, Self::Clients | Self::Journeys | Self::Desktop);
        if needs_linux && !cfg!(target_os = "linux") {
            return Outcome::not_run(&self.name(), "Linux");
        }
        Outcome::of(&self.name(), || self.install().and_then(|()| self.run()))
    }

    fn install(self) -> Result<()> {
        match self {
            Self::Rustfmt => return setup::cargo_component("fmt", "rustfmt"),
            Self::Clients | Self::Journeys => setup::for_client_tests()?,
            Self::Desktop => setup::for_desktop_tests()?,
            _ => return Ok(()),
        }
        // One journey runs the Python snippet that the UI offers.
        python_tools().map(drop)
    }

    fn run(self) -> Result<()> {
        match self {
            Self::Rustfmt => cargo().args(["fmt", "--all", "--check"]).run(),
            Self::Prettier => ui_script("format:check").run(),
            Self::Eslint => ui_script("lint").run(),
            Self::SvelteCheck => ui_script("check").run(),
            Self::Schema => ui_script("schema:check").run(),
            Self::Ui => ui_script("test").run(),
            Self::Ruff => {
                let tools = python_tools()?;
                tools.module("ruff").arg("check").run()?;
                tools.module("ruff").args(["format", "--check"]).run()
            }
            Self::Mypy => python_tools()?.module("mypy").run(),
            Self::Clippy => build_and_lint(),
            Self::Rust => linting_cargo()
                .args(["test", "--locked", "--workspace", "--no-fail-fast"])
                .run(),
            Self::Clients => (python_tools()?.module("pytest").arg("tests/clients"))
                .env("GAVEL_TARGET_DIR", target_dir()?)
                .run_then_print(),
            Self::Journeys => ui_script("e2e")
                .env("GAVEL_TARGET_DIR", target_dir()?)
                .run_then_print(),
            Self::Desktop => desktop(&["tests/desktop"]),
        }
    }
}

/// Lints our crates as it compiles them. `cargo clippy` would go over every dependency again.
fn linting_cargo() -> Command {
    let mut cargo = cargo();
    cargo.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver");
    cargo
}

/// A warning fails this step but not the build, so the tests still run.
fn build_and_lint() -> Result<()> {
    dev_build(linting_cargo()).run()?;
    // Cargo compiles nothing this time, and repeats the warnings that it has kept.
    let mut again = dev_build(linting_cargo());
    let messages = again.args(["--quiet", "--message-format=json"]).read()?;
    let is_clean = !messages.contains(r#""reason":"compiler-message""#);
    ensure!(is_clean, "the build has warnings, which are shown above");
    Ok(())
}

fn ui_script(name: &str) -> Command {
    let mut npm = npm();
    npm.args(["run", "--silent", name]);
    npm
}

fn python_tools() -> Result<Venv> {
    Venv::ensure("tools", "tests/requirements.txt")
}

/// pytest on a desktop of its own, against the dev build.
pub fn desktop(pytest_args: &[&str]) -> Result<()> {
    command("xvfb-run")
        .args(["--auto-servernum", "--server-args=-screen 0 1280x900x24"])
        .args(["dbus-run-session", "--"])
        .arg(python_tools()?.python)
        .args(["-m", "pytest"])
        .args(pytest_args)
        .env("GAVEL_TARGET_DIR", target_dir()?)
        .run()
}
