//! A file's bytes as UTF-8.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::workbook;
use crate::TableError;

const CHUNK_BYTES: usize = 64 * 1024;

pub(crate) type Text = Box<dyn BufRead + Send>;

pub(crate) struct TextFile {
    path: PathBuf,
    encoding: &'static Encoding,
    /// The first of the decoded text.
    pub sample: Vec<u8>,
}

impl TextFile {
    pub fn open(path: &Path) -> Result<Self, TableError> {
        let mut file = Self {
            path: path.to_owned(),
            encoding: encoding_of(path)?,
            sample: Vec::new(),
        };
        file.read()?
            .take(4 * CHUNK_BYTES as u64)
            .read_to_end(&mut file.sample)?;
        if file.sample.iter().take(16).any(|&byte| byte == 0) {
            return Err(TableError::NotText);
        }
        Ok(file)
    }

    /// From the start, without a byte-order mark. UTF-8 is not checked, so that its reader can name
    /// the row of a bad byte.
    pub fn read(&self) -> io::Result<Text> {
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.encoding).filter(|&encoding| encoding != UTF_8))
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(File::open(&self.path)?);
        Ok(Box::new(BufReader::with_capacity(CHUNK_BYTES, decoded)))
    }
}

fn encoding_of(path: &Path) -> Result<&'static Encoding, TableError> {
    let mut file = BufReader::with_capacity(CHUNK_BYTES, File::open(path)?);
    let start = file.fill_buf()?;
    if start.starts_with(workbook::ZIP_MARK) {
        return Err(TableError::WorkbookAsText);
    }
    if start.starts_with(workbook::OLD_MARK) {
        return Err(TableError::OldWorkbook);
    }
    if let Some((marked, _)) = Encoding::for_bom(start) {
        return Ok(marked);
    }
    // The detector skips ASCII quickly and is slow after it, so it gets two chunks from there.
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut chunks_left = 2;
    while chunks_left > 0 {
        let chunk = file.fill_buf()?;
        let length = chunk.len();
        chunks_left -= usize::from(detector.feed(chunk, length == 0));
        if length == 0 {
            break;
        }
        file.consume(length);
    }
    // A western domain makes Windows-1252 the guess where there is little to go on.
    Ok(detector.guess(Some(b"fr"), Utf8Detection::Allow))
}
