//! Running other programs from the repository's root.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, panic, thread};

use anyhow::{Context, Result, ensure};

/// The system's Python.
pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// The repository's root.
pub fn root() -> &'static Path {
    let manifest_dir = Path::new(env!("CARGO_MANIFEST_DIR"));
    manifest_dir.ancestors().nth(3).unwrap_or(manifest_dir)
}

/// Cargo's target folder, wherever it is configured to be.
pub fn target_dir() -> Result<PathBuf> {
    let xtask = env::current_exe()?;
    let folder = xtask.ancestors().nth(2);
    Ok(folder.context("start this with `cargo xtask`")?.to_owned())
}

/// A command that starts in the repository's root.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    // `cargo run` sets these for xtask itself. Some build scripts watch them, so passing them on
    // would rebuild those crates at each switch between `cargo xtask` and plain `cargo`.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// The cargo that started xtask.
pub fn cargo() -> Command {
    command(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Builds both programs, the tests and the examples. Naming a package instead of the workspace
/// would resolve other features, and compile the dependencies again.
pub fn dev_build(mut cargo: Command) -> Command {
    cargo.args(["build", "--locked", "--workspace", "--tests", "--examples"]);
    cargo.args(["--bin", "gavel", "--bin", "gavel-app"]);
    cargo
}

pub fn side_by_side<A: Send, B>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let (a, b) = (scope.spawn(a), b());
        (a.join().unwrap_or_else(|why| panic::resume_unwind(why)), b)
    })
}

/// npm, in `ui/`.
pub fn npm() -> Command {
    let mut npm = command(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.current_dir(root().join("ui"));
    npm
}

/// Ways to run a command, whose errors name it.
pub trait Run {
    /// Prints the command, runs it, and fails unless it succeeds.
    fn run(&mut self) -> Result<()>;
    /// Like `run`, but holds the output back until the end, so that it mixes with no other.
    fn run_then_print(&mut self) -> Result<()>;
    /// Runs the command and returns its trimmed standard output.
    fn read(&mut self) -> Result<String>;
    /// Whether the program exists and succeeds. Prints nothing.
    fn succeeds(&mut self) -> bool;
    /// Replaces this process where the system can, so that signals reach the program itself.
    fn hand_over(&mut self) -> Result<()>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let line = spelling(self);
        eprintln!("$ {line}");
        let status = self
            .status()
            .with_context(|| format!("could not start `{line}`"))?;
        ensure!(status.success(), "`{line}` failed ({status})");
        Ok(())
    }

    fn run_then_print(&mut self) -> Result<()> {
        // A pipe would be held open by any process that a failed test leaves behind.
        let log = target_dir()?.join("held-output.log");
        let file = fs::File::create(&log)?;
        let outcome = self.stdout(file.try_clone()?).stderr(file).run();
        let printed = fs::read(log)?;
        eprintln!(
            "\n$ {}\n{}",
            spelling(self),
            String::from_utf8_lossy(&printed)
        );
        outcome
    }

    fn read(&mut self) -> Result<String> {
        let line = spelling(self);
        let output = self
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| format!("could not start `{line}`"))?;
        let status = output.status;
        ensure!(status.success(), "`{line}` failed ({status})");
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn succeeds(&mut self) -> bool {
        self.output().is_ok_and(|output| output.status.success())
    }

    #[cfg(unix)]
    fn hand_over(&mut self) -> Result<()> {
        let error = std::os::unix::process::CommandExt::exec(self);
        Err(error).with_context(|| format!("could not start `{}`", spelling(self)))
    }

    #[cfg(not(unix))]
    fn hand_over(&mut self) -> Result<()> {
        self.run()
    }
}

fn spelling(command: &Command) -> String {
    let program = Path::new(command.get_program());
    let words = program.file_name().into_iter().chain(command.get_args());
    let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
    words.join(" ")
}
