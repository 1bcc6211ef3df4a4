//! Each sheet's folder, `sheets/<id>/`. The service decides what its files hold.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::disk;
use crate::disk::journal::{Journal, open_to_append};
use crate::error::{IoContext, Result, StoreError};
use crate::model::is_hex;
use crate::store::Store;

/// The version of everything in a sheet's folder, which its record states as `format`.
pub const SHEET_FORMAT: u64 = 1;
/// A folder is a sheet while it has this file, whose time of change is the sheet's last use.
const RECORD: &str = "sheet.json";

#[derive(Debug, Clone)]
pub struct SheetFolder {
    id: String,
    dir: PathBuf,
}

impl Store {
    /// An empty folder that on Unix only this user can open. `id` is lower-case hex.
    pub fn create_sheet(&self, id: &str) -> Result<SheetFolder> {
        let folder = self.sheet_folder(id)?;
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let created = builder.recursive(true).create(&folder.dir);
        created.failed_to("create", &folder.dir)?;
        Ok(folder)
    }

    pub fn sheet(&self, id: &str) -> Result<SheetFolder> {
        let folder = Some(self.sheet_folder(id)?).filter(SheetFolder::is_sheet);
        folder.ok_or(StoreError::SheetNotFound)
    }

    pub fn sheets(&self) -> Result<Vec<SheetFolder>> {
        let mut folders = self.sheet_folders()?;
        folders.retain(SheetFolder::is_sheet);
        Ok(folders)
    }

    /// Removes what a crash left of an upload or a deletion.
    pub(crate) fn tidy_sheets(&self) -> Result<()> {
        for folder in self.sheet_folders()? {
            if matches!(folder.path(RECORD).try_exists(), Ok(false)) {
                disk::or_warn(disk::remove_dir(&folder.dir));
            }
        }
        Ok(())
    }

    fn sheet_folders(&self) -> Result<Vec<SheetFolder>> {
        let dir = self.home().join("sheets");
        let folder = |entry: fs::DirEntry| self.sheet_folder(entry.file_name().to_str()?).ok();
        Ok(disk::entries(&dir)?.flatten().filter_map(folder).collect())
    }

    fn sheet_folder(&self, id: &str) -> Result<SheetFolder> {
        if id.is_empty() || !is_hex(id, id.len()) {
            return Err(StoreError::SheetNotFound);
        }
        Ok(SheetFolder {
            id: id.into(),
            dir: self.home().join("sheets").join(id),
        })
    }
}

impl SheetFolder {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    /// A record of a newer format is refused.
    pub fn record<T: DeserializeOwned>(&self) -> Result<T> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u64,
        }
        let path = self.path(RECORD);
        let bytes = disk::read(&path)?.ok_or(StoreError::SheetNotFound)?;
        match disk::parse::<Versioned>(&path, &bytes)?.format {
            ..=SHEET_FORMAT => disk::parse(&path, &bytes),
            found => Err(StoreError::NewerFormat {
                dir: self.dir.clone(),
                found,
            }),
        }
    }

    pub fn save_record(&self, record: &impl Serialize) -> Result<()> {
        self.write(RECORD, record)
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        disk::read_json(&self.path(name))
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        disk::write_json(&self.path(name), value)
    }

    pub fn read_bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        disk::read(&self.path(name))
    }

    pub fn write_bytes(&self, name: &str, bytes: &[u8]) -> Result<()> {
        disk::write(&self.path(name), bytes)
    }

    pub fn journal(&self, name: &str) -> Journal {
        Journal(self.path(name))
    }

    /// Adds bytes to the end of a file, which it creates if need be.
    pub fn append(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path(name);
        let written =
            open_to_append(&path).and_then(|mut file| io::Write::write_all(&mut file, bytes));
        written.failed_to("write", &path)
    }

    /// A file without a name, which goes when it is closed.
    pub fn scratch(&self) -> Result<File> {
        tempfile::tempfile_in(&self.dir).failed_to("write in", &self.dir)
    }

    /// Removes every file but these, the record and those in folders.
    pub fn keep_only(&self, names: &[String]) -> Result<()> {
        for (name, path) in disk::list(&self.dir, 0)? {
            if name != RECORD && !names.contains(&name) {
                disk::remove(&path)?;
            }
        }
        Ok(())
    }

    /// Notes that the sheet is used now.
    pub fn touch(&self) -> Result<()> {
        let path = self.path(RECORD);
        let file = File::options().write(true).open(&path);
        let touched = file.and_then(|file| file.set_modified(SystemTime::now()));
        touched.failed_to("write", &path)
    }

    pub fn expires_at(&self) -> Result<Timestamp> {
        let used_at = disk::modified_at(&self.path(RECORD))?;
        Ok(used_at.checked_add(disk::RETENTION).unwrap_or(used_at))
    }

    /// Erases it for good. The record goes first, so that half a sheet is never taken for one.
    pub fn remove(&self) -> Result<()> {
        disk::remove(&self.path(RECORD))?;
        fs::remove_dir_all(&self.dir).failed_to("remove", &self.dir)
    }

    fn is_sheet(&self) -> bool {
        self.path(RECORD).is_file()
    }
}
