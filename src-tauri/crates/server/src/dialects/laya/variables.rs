//! The `LAYA_*` variables. Reading one removes it, so those that are left had no effect.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

use gavel_decision::{Json, Object};

use crate::process::StartError;

/// By name, without the prefix. A blank one counts as unset.
pub(super) struct Variables(BTreeMap<String, String>);

pub(super) fn bad(name: &'static str, reason: impl ToString) -> StartError {
    let reason = reason.to_string();
    StartError::LayaVariable { name, reason }
}

impl Variables {
    pub fn new(all: &BTreeMap<String, String>) -> Self {
        let own = all.iter().filter_map(|(name, value)| {
            let (name, value) = (name.strip_prefix("LAYA_")?, value.trim());
            (!value.is_empty()).then(|| (name.to_owned(), value.to_owned()))
        });
        Variables(own.collect())
    }

    pub fn text(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    pub fn switch(&mut self, name: &str) -> Option<bool> {
        let value = self.text(name)?.to_lowercase();
        Some(["1", "true", "yes", "on"].contains(&value.as_str()))
    }

    /// A value that `read` refuses is left, so the default holds and the log says so.
    pub fn usable<T>(&mut self, name: &str, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = read(self.0.get(name)?)?;
        self.0.remove(name);
        Some(value)
    }

    pub fn number<T: FromStr>(&mut self, name: &str, fits: impl Fn(&T) -> bool) -> Option<T> {
        self.usable(name, |text| text.parse().ok().filter(fits))
    }

    pub fn count(&mut self, name: &str) -> Option<usize> {
        self.number(name, |&count| count > 0)
    }

    /// `None` for zero too.
    pub fn seconds(&mut self, name: &str) -> Option<Duration> {
        let read = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
        self.usable(name, read).filter(|time| !time.is_zero())
    }

    pub fn object(&mut self, name: &'static str) -> Result<Object, StartError> {
        match self.text(name).map(Json::parse) {
            None => Ok(Object::new()),
            Some(Ok(Json::Object(object))) => Ok(object),
            Some(Ok(_)) => Err(bad(name, "expected a JSON object")),
            Some(Err(why)) => Err(bad(name, format!("expected a JSON object: {why}"))),
        }
    }

    pub fn unused(self) -> Vec<String> {
        let names = self.0.into_keys();
        names.map(|name| format!("LAYA_{name}")).collect()
    }
}
