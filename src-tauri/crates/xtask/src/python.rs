//! Python environments, kept under `target/venv/`.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::command::{PYTHON, Run, command, root, target_dir};
use crate::setup;

/// A virtual environment that holds the packages of one requirements file.
pub struct Venv {
    /// The environment's interpreter.
    pub python: PathBuf,
}

impl Venv {
    /// Makes `target/venv/<name>` from `requirements`, a path from the repository's root.
    /// An environment made from the same text is reused.
    pub fn ensure(name: &str, requirements: impl AsRef<Path>) -> Result<Self> {
        let requirements = root().join(requirements);
        let wanted = fs::read_to_string(&requirements)
            .with_context(|| format!("could not read {}", requirements.display()))?;
        let folder = target_dir()?.join("venv").join(name);
        let stamp = folder.join("installed.txt");
        let python = if cfg!(windows) {
            folder.join("Scripts/python.exe")
        } else {
            folder.join("bin/python")
        };
        let venv = Self { python };

        if !venv.python.exists() || fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
            setup::for_python()?;
            command(PYTHON)
                .args(["-m", "venv", "--clear"])
                .arg(&folder)
                .run()?;
            venv.module("pip")
                .args(["install", "--quiet", "--disable-pip-version-check", "-r"])
                .arg(&requirements)
                .run()?;
            fs::write(&stamp, wanted)?;
        }
        Ok(venv)
    }

    /// `python -m <module>`, in the repository's root.
    pub fn module(&self, module: impl AsRef<OsStr>) -> Command {
        let mut python = command(&self.python);
        python.arg("-m").arg(module);
        python
    }
}
