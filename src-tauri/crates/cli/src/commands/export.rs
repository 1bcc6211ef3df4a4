//! A taught model to a file, and back.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use gavel_api::ImportTaughtRequest;
use gavel_decision::ModelName;

use crate::error::{Error, Result};
use crate::input::text::{parse_json, read_text};
use crate::server::connect::connect_as_owner;
use crate::terminal::output;

#[derive(clap::Args)]
pub struct Args {
    /// A taught model
    name: ModelName,
    /// The file to write, which must not exist yet
    file: PathBuf,
}

pub async fn run(Args { name, file }: Args) -> Result<()> {
    let client = connect_as_owner("export").await?;
    let exported = client.export_taught(name.clone()).await;
    let exported = exported.map_err(|error| Error::about(&name, error))?;
    let written = File::create_new(&file).and_then(|mut out| {
        writeln!(out, "{}", exported.to_python()).inspect_err(|_| drop(std::fs::remove_file(&file)))
    });
    let file = file.display();
    written.map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => Error::Input(format!("{file} exists; name another file")),
        _ => Error::Failed(format!("cannot write {file}: {error}")),
    })?;
    output::note(format!("Exported {name} to {file}, without its texts"));
    Ok(())
}

pub async fn import(name: &ModelName, path: &Path) -> Result<()> {
    let file = read_text(path).and_then(|text| parse_json(&text, "it"));
    let file = file.map_err(|error| {
        Error::Input(format!(
            "{} is no file of `gavel export` ({error}); to import a checkpoint, name its folder",
            path.display()
        ))
    })?;
    let model = name.clone();
    let client = connect_as_owner("import").await?;
    client
        .import_taught(&ImportTaughtRequest { model, file })
        .await?;
    output::note(format!("Imported {name}"));
    Ok(())
}
