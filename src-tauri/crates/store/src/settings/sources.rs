//! Where a setting's value comes from: a variable, else the settings file.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::disk;
use crate::error::{Result, StoreError};

/// Each has the variable `GAVEL_<KEY>`, but for `allowed_origins`, which only the app changes.
pub(super) const KEYS: [&str; 22] = [
    "host",
    "api_key",
    "origins",
    "hosts",
    "allowed_origins",
    "keep_alive",
    "load_timeout",
    "max_loaded_models",
    "max_queue",
    "models",
    "device",
    "threads",
    "precision",
    "log",
    "log_dir",
    "hf_endpoint",
    "hf_token",
    "preload",
    "default_model",
    "notifications",
    "clipboard_preset",
    "shortcut",
];

/// Ollaya's values for these name its own folders, where Gavel must not write.
const NOT_SHARED_WITH_OLLAYA: [&str; 2] = ["models", "log_dir"];

const FOREIGN_VARIABLES: [&str; 10] = [
    "HF_ENDPOINT",
    "HF_TOKEN",
    "HF_TOKEN_PATH",
    "HF_HUB_DISABLE_IMPLICIT_TOKEN",
    "HF_HUB_CACHE",
    "HF_HOME",
    "XDG_CACHE_HOME",
    "OLLAYA_MODELS",
    "HOME",
    "USERPROFILE",
];

fn variables_of(key: &str) -> Vec<String> {
    let prefixes: &[&str] = match key {
        "allowed_origins" => &[],
        _ if NOT_SHARED_WITH_OLLAYA.contains(&key) => &["GAVEL"],
        _ => &["GAVEL", "OLLAYA"],
    };
    let name = |prefix| format!("{prefix}_{}", key.to_ascii_uppercase());
    prefixes.iter().map(name).collect()
}

#[derive(Clone)]
pub(super) struct Sources {
    pub home: PathBuf,
    pub file: Map<String, Value>,
    variables: BTreeMap<String, String>,
}

impl Sources {
    /// With the file not yet read. A blank variable counts as unset.
    pub fn new(home: &Path, env: &dyn Fn(&str) -> Option<String>) -> Self {
        let names = KEYS.into_iter().flat_map(variables_of);
        let names = names.chain(FOREIGN_VARIABLES.map(str::to_owned));
        let variables = names.filter_map(|name| {
            let value = env(&name)?.trim().to_owned();
            (!value.is_empty()).then_some((name, value))
        });
        Self {
            home: home.to_owned(),
            file: Map::new(),
            variables: variables.collect(),
        }
    }

    pub fn path(&self) -> PathBuf {
        self.home.join("settings.json")
    }

    /// A missing or blank file sets nothing.
    pub fn read_file(&self) -> Result<Map<String, Value>> {
        let path = self.path();
        let bytes = disk::read(&path)?.filter(|bytes| !bytes.trim_ascii().is_empty());
        bytes.map_or(Ok(Map::new()), |bytes| disk::parse(&path, &bytes))
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    pub fn user_home(&self) -> Option<&Path> {
        let home = self.variable("HOME").or(self.variable("USERPROFILE"));
        home.map(Path::new)
    }

    /// The variable that sets `key`, if one does.
    pub fn fixed_by(&self, key: &str) -> Option<String> {
        let mut names = variables_of(key).into_iter();
        names.find(|name| self.variables.contains_key(name))
    }

    pub fn get<T, E: Display>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let text = self.text(key)?;
        let text = text.as_deref().map(str::trim).filter(|t| !t.is_empty());
        text.map(parse)
            .transpose()
            .map_err(|why| self.bad(key, why))
    }

    /// From a comma-separated text, or an array in the file.
    pub fn list<T, E: Display>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>> {
        let texts = match self.file.get(key) {
            Some(Value::Array(items)) if self.fixed_by(key).is_none() => (items.iter())
                .map(|item| item.as_str().map(str::to_owned))
                .collect::<Option<_>>()
                .ok_or_else(|| self.bad(key, "expected a list of strings"))?,
            _ => {
                let text = self.text(key)?.unwrap_or_default();
                text.split(',').map(str::to_owned).collect::<Vec<_>>()
            }
        };
        let items = texts.iter().map(|t| t.trim()).filter(|t| !t.is_empty());
        items
            .map(|item| parse(item).map_err(|why| self.bad(key, why)))
            .collect()
    }

    fn text(&self, key: &str) -> Result<Option<String>> {
        if let Some(name) = self.fixed_by(key) {
            return Ok(self.variables.get(&name).cloned());
        }
        match self.file.get(key) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.clone())),
            // This spells `2.0` as `2`, which a count accepts.
            Some(Value::Number(number)) if number.is_f64() => {
                Ok(number.as_f64().map(|it| it.to_string()))
            }
            Some(Value::Number(number)) => Ok(Some(number.to_string())),
            Some(Value::Bool(flag)) => Ok(Some(flag.to_string())),
            Some(_) => Err(self.bad(key, "expected a string, a number, true or false")),
        }
    }

    /// Never quotes the value, which may be a secret.
    pub fn bad(&self, key: &str, reason: impl Display) -> StoreError {
        let in_file = || format!("\"{key}\" in {}", self.path().display());
        StoreError::BadSetting {
            origin: self.fixed_by(key).unwrap_or_else(in_file),
            reason: reason.to_string(),
        }
    }
}
