//! Files of JSON lines that are only ever added to, so that a crash can tear the last line alone.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk;
use crate::error::{IoContext, Result, StoreError};

/// An entry is found again by its offset. A journal that has no file yet is empty.
#[derive(Debug, Clone)]
pub struct Journal(pub(crate) PathBuf);

pub struct Appender<'a> {
    path: &'a Path,
    file: BufWriter<File>,
    end: u64,
}

/// Quickest when entries are read in order.
pub struct JournalReader<'a> {
    path: &'a Path,
    file: Option<BufReader<File>>,
    position: u64,
    line: Vec<u8>,
}

/// Creates it, if need be, so that on Unix only this user can read it.
pub(crate) fn open_to_append(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}

impl Journal {
    pub fn appender(&self) -> Result<Appender<'_>> {
        let open = || -> io::Result<Appender<'_>> {
            let mut file = open_to_append(&self.0)?;
            let mut last = *b"\n";
            if file.metadata()?.len() > 0 {
                file.seek(SeekFrom::End(-1))?;
                file.read_exact(&mut last)?;
            }
            // A torn line must not spoil the next.
            if last != *b"\n" {
                file.write_all(b"\n")?;
            }
            Ok(Appender {
                path: &self.0,
                end: file.metadata()?.len(),
                file: BufWriter::new(file),
            })
        };
        open().failed_to("write", &self.0)
    }

    pub fn reader(&self) -> JournalReader<'_> {
        JournalReader {
            path: &self.0,
            file: None,
            position: 0,
            line: Vec::new(),
        }
    }

    /// Visits each entry with its offset, and passes over a line that is torn or damaged.
    pub fn each<T: DeserializeOwned>(&self, mut visit: impl FnMut(u64, T)) -> Result<()> {
        self.each_line(|offset, line| {
            if let Ok(entry) = serde_json::from_slice(line) {
                visit(offset, entry);
            }
        })
    }

    /// Where each line starts. Fails unless there are that many.
    pub fn offsets(&self, expected: usize) -> Result<Vec<u64>> {
        let mut offsets = Vec::new();
        self.each_line(|offset, _| offsets.push(offset))?;
        let found = offsets.len();
        let why = || StoreError::damaged(&self.0, format!("{found} lines in place of {expected}"));
        (found == expected).then_some(offsets).ok_or_else(why)
    }

    pub fn has_the_lines_of(&self, other: &Journal) -> Result<bool> {
        let (mut theirs, mut is_same) =
            (other.reader(), disk::size(&self.0) == disk::size(&other.0));
        self.each_line(|offset, line| {
            is_same = is_same && theirs.line_at(offset).is_ok_and(|theirs| theirs == line);
        })?;
        Ok(is_same)
    }

    fn each_line(&self, mut visit: impl FnMut(u64, &[u8])) -> Result<()> {
        let mut reader = self.reader();
        loop {
            let offset = reader.position;
            match reader.line_at(offset) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
                Ok([]) => return Ok(()),
                line => visit(offset, line.failed_to("read", &self.0)?),
            }
        }
    }
}

impl Appender<'_> {
    /// Returns the entry's offset.
    pub fn push(&mut self, entry: &impl Serialize) -> Result<u64> {
        let line = serde_json::to_vec(entry).map_err(io::Error::from);
        let mut line = line.failed_to("write", self.path)?;
        line.push(b'\n');
        self.file.write_all(&line).failed_to("write", self.path)?;
        let offset = self.end;
        self.end += line.len() as u64;
        Ok(offset)
    }

    /// After this the entries survive a crash of the process.
    pub fn flush(&mut self) -> Result<()> {
        self.file.flush().failed_to("write", self.path)
    }

    /// After this they survive a power cut too.
    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        let file = self.file.get_ref();
        file.sync_data().failed_to("write", self.path)
    }
}

impl JournalReader<'_> {
    pub fn at<T: DeserializeOwned>(&mut self, offset: u64) -> Result<T> {
        let path = self.path;
        let line = self.line_at(offset).failed_to("read", path)?;
        // serde's own message may quote the line.
        serde_json::from_slice(line)
            .map_err(|_| StoreError::damaged(path, format!("a wrong line at byte {offset}")))
    }

    /// Empty at the end of the file.
    fn line_at(&mut self, offset: u64) -> io::Result<&[u8]> {
        let file = match &mut self.file {
            Some(file) => file,
            closed => closed.insert(BufReader::new(File::open(self.path)?)),
        };
        file.seek_relative(offset as i64 - self.position as i64)?;
        self.line.clear();
        self.position = offset + file.read_until(b'\n', &mut self.line)? as u64;
        Ok(&self.line)
    }
}
