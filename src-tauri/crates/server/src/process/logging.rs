use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Mutex;

use gavel_service::tasks::lock;
use gavel_store::Settings;
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

/// These crates log the text that they handle, which must reach no log at any level.
const SILENCED: &str = "tokenizers=off";

const KEPT_LINES: usize = 500;

/// For the app, which has no terminal to show them in.
static RECENT: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());

/// Logs to stderr, or to `server.log` in the log folder. Only the first call has an effect.
pub fn init_logging(settings: &Settings) {
    let (file, failure) = match settings.log_dir.as_deref().map(open_log).transpose() {
        Ok(file) => (file, None),
        Err(error) => (None, Some(error)),
    };
    let colours =
        file.is_none() && io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let output = file.map_or(BoxMakeWriter::new(io::stderr), BoxMakeWriter::new);
    let _ = tracing_subscriber::registry()
        .with(EnvFilter::new(format!("{},{SILENCED}", settings.log)))
        // The first layer spells a span's fields for both, so it must be the one without colours.
        .with(
            fmt::layer()
                .with_target(false)
                .with_ansi(false)
                .with_writer(|| Recent),
        )
        .with(
            fmt::layer()
                .with_target(false)
                .with_ansi(colours)
                .with_writer(output),
        )
        .try_init();
    if let Some(error) = failure {
        tracing::warn!("cannot write to GAVEL_LOG_DIR ({error}); logging here instead");
    }
}

fn open_log(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    File::options()
        .create(true)
        .append(true)
        .open(folder.join("server.log"))
}

/// Oldest first.
pub(crate) fn recent_lines() -> Vec<String> {
    lock(&RECENT).iter().cloned().collect()
}

/// Gets one whole line in each write.
struct Recent;

impl Write for Recent {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut lines = lock(&RECENT);
        if lines.len() == KEPT_LINES {
            lines.pop_front();
        }
        lines.push_back(String::from_utf8_lossy(line).trim_end().into());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
