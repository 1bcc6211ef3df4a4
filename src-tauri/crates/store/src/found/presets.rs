//! Ollaya keeps a custom preset as `presets/<name>.json` in its models folder.

use std::path::{Path, PathBuf};

use gavel_decision::{Problem, parse_questions};

use crate::disk;
use crate::error::{ErrorKind, Result, StoreError};
use crate::pull::HubConfig;
use crate::store::Store;
use crate::store::presets::PresetContent;

/// No request could have made a larger one.
const MAX_BYTES: u64 = 8 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FoundPreset {
    pub name: String,
    pub path: PathBuf,
    pub status: PresetStatus,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PresetStatus {
    /// Gavel has none of this name.
    New,
    Copied,
    /// Gavel's asks the same questions.
    Same,
    /// Gavel's asks other questions, or is damaged.
    Conflict,
    /// With why.
    Invalid(String),
}

impl Store {
    /// Ollaya's custom presets, by name.
    pub fn found_presets(&self, config: &HubConfig) -> Result<Vec<FoundPreset>> {
        self.visit_found_presets(config, |_, _| Ok(PresetStatus::New))
    }

    /// Copies the new ones, and replaces nothing.
    pub fn copy_found_presets(&self, config: &HubConfig) -> Result<Vec<FoundPreset>> {
        self.visit_found_presets(config, |name, preset| {
            match self.put_preset(name, &preset) {
                Err(error) if error.kind() == ErrorKind::Invalid => {
                    Ok(PresetStatus::Invalid(error.to_string()))
                }
                written => written.map(|()| PresetStatus::Copied),
            }
        })
    }

    fn visit_found_presets(
        &self,
        config: &HubConfig,
        on_new: impl Fn(&str, PresetContent) -> Result<PresetStatus>,
    ) -> Result<Vec<FoundPreset>> {
        let Some(folder) = &config.ollaya_models else {
            return Ok(Vec::new());
        };
        let mut found = Vec::new();
        for (name, path) in disk::list_json(&folder.join("presets"), 0)? {
            let status = match (read(&path), self.preset(&name)) {
                (Err(why), _) => PresetStatus::Invalid(why),
                (Ok(theirs), Ok(None)) => on_new(&name, theirs)?,
                // As text, since the order of questions and options counts.
                (Ok(theirs), Ok(Some(ours)))
                    if ours.questions.to_python() == theirs.questions.to_python() =>
                {
                    PresetStatus::Same
                }
                (Ok(_), _) => PresetStatus::Conflict,
            };
            found.push(FoundPreset { name, path, status });
        }
        found.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(found)
    }
}

fn read(path: &Path) -> Result<PresetContent, String> {
    if disk::size(path) > MAX_BYTES {
        return Err("it is over the limit of 8 MiB".into());
    }
    let preset: Option<PresetContent> = disk::read_json(path).map_err(|error| match error {
        // The whole message advises removing the file, which is not ours.
        StoreError::Damaged { reason, .. } => reason,
        other => other.to_string(),
    })?;
    let preset = preset.ok_or("its file is gone")?;
    parse_questions(&preset.questions).map_err(|problems| Problem::summary(&problems))?;
    Ok(preset)
}
