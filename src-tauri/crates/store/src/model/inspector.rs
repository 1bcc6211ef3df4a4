use std::collections::BTreeMap;
use std::path::PathBuf;

use super::manifest::Facts;
use crate::error::StoreError;

/// Why a checkpoint will not run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rejection {
    /// It is of a kind that this build does not know.
    Unsupported(String),
    /// It is truncated or inconsistent.
    Invalid(String),
}

impl Rejection {
    pub(crate) fn into_error(self, name: &str) -> StoreError {
        match self {
            Self::Unsupported(reason) => StoreError::Unsupported {
                name: name.to_owned(),
                reason: reason.trim_end_matches('.').to_owned(),
                instead: super::catalog::SAFE_PICK.to_owned(),
            },
            Self::Invalid(reason) => {
                StoreError::Invalid(format!("the files of \"{name}\" cannot be used: {reason}"))
            }
        }
    }
}

/// Knows what a checkpoint that can run looks like. File names are relative to the checkpoint.
pub trait Inspector: Send + Sync {
    /// The small files that tell a checkpoint's kind. Those that exist are read first.
    fn config_files(&self) -> &[&str];

    /// Every file to keep, configs included, out of those `available`.
    fn files_needed(
        &self,
        configs: &BTreeMap<String, Vec<u8>>,
        available: &[String],
    ) -> Result<Vec<String>, Rejection>;

    /// Checks the whole checkpoint. May block.
    fn inspect(&self, files: &BTreeMap<String, PathBuf>) -> Result<Facts, Rejection>;
}
