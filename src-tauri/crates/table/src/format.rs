use std::{collections::BTreeMap, path::Path, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Separator, TableError};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Csv,
    Tsv,
    Xlsx,
    #[serde(rename = "jsonl")]
    JsonLines,
    /// A `.txt` file: one text a line, or a table such as Excel saves. It is written as TSV.
    #[serde(rename = "txt")]
    Text,
}

impl Format {
    /// The format that a file's extension names, in any case.
    pub fn of_file(name: impl AsRef<Path>) -> Result<Self, TableError> {
        let extension = name.as_ref().extension().unwrap_or_default();
        extension.to_string_lossy().parse()
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Tsv | Self::Text => "tsv",
            Self::Xlsx => "xlsx",
            Self::JsonLines => "jsonl",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv; charset=utf-8",
            Self::Tsv | Self::Text => "text/tab-separated-values; charset=utf-8",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::JsonLines => "application/x-ndjson",
        }
    }
}

/// Parses an extension, without its dot.
impl FromStr for Format {
    type Err = TableError;

    fn from_str(extension: &str) -> Result<Self, TableError> {
        match extension.trim().to_ascii_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "tsv" | "tab" => Ok(Self::Tsv),
            "txt" => Ok(Self::Text),
            "xlsx" | "xlsm" => Ok(Self::Xlsx),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "xls" => Err(TableError::OldWorkbook),
            _ => Err(TableError::UnknownFormat),
        }
    }
}

impl FromStr for Separator {
    type Err = TableError;

    fn from_str(typed: &str) -> Result<Self, TableError> {
        match typed.to_ascii_lowercase().as_str() {
            "comma" | "," => Ok(Self::Comma),
            "semicolon" | ";" => Ok(Self::Semicolon),
            "tab" | "\t" | "\\t" => Ok(Self::Tab),
            "pipe" | "|" => Ok(Self::Pipe),
            "none" => Ok(Self::None),
            _ => Err(TableError::UnknownSeparator),
        }
    }
}

/// The user's choices. What is `None` is worked out from the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// A worksheet's name, in any case.
    pub worksheet: Option<String>,
    /// The row with the columns' names, from 1 as a spreadsheet shows it. 0 says there is none.
    pub header_row: Option<usize>,
    pub separator: Option<Separator>,
}

/// What a [`Writer`](crate::Writer) needs to give a file back the way it came.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dialect {
    pub(crate) format: Format,
    pub(crate) separator: Separator,
    pub(crate) decimal_comma: bool,
    pub(crate) worksheet: Option<String>,
    /// The file's own header for each column whose name is not that header.
    pub(crate) headers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) placement: Option<Placement>,
}

/// Where a table lies in its worksheet. Rows and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Placement {
    /// 0 if there is none.
    pub header_row: usize,
    /// The first and last of each run of rows, between the empty ones.
    pub rows: Vec<(usize, usize)>,
    /// The first with nothing in it or to its right, from the header down.
    pub free_column: usize,
}
