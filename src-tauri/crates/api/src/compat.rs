//! What lets a client read the replies of a newer server.

use std::fmt;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// An open enum: one of the names that this release knows, or another that a newer server sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Open<T> {
    Known(T),
    Unknown(String),
}

impl<T: PartialEq> PartialEq<T> for Open<T> {
    fn eq(&self, other: &T) -> bool {
        matches!(self, Open::Known(known) if known == other)
    }
}

/// Writes the name that the wire has.
impl<T: Serialize> fmt::Display for Open<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = serde_json::to_value(self).unwrap_or_default();
        f.write_str(name.as_str().unwrap_or_default())
    }
}

/// For a `Json` inside a tagged enum, where serde no longer has the raw text that it is read from.
pub(crate) fn via_value<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    from: D,
) -> Result<T, D::Error> {
    serde_json::from_value(Value::deserialize(from)?).map_err(Error::custom)
}

#[cfg(test)]
mod tests {
    use crate::ServerEvent;

    #[test]
    fn a_newer_servers_events_and_jobs_are_read() {
        let read = |text| serde_json::from_str::<ServerEvent>(text).unwrap();
        let event = read(r#"{"type": "weather", "rain": true}"#);
        assert!(matches!(event, ServerEvent::Unknown));

        let ServerEvent::Job { job } = read(
            r#"{"type": "job", "job": {"id": "1", "kind": "distil", "model": "", "state": "held",
            "phase": "mixing", "completed": 0, "total": 0, "started_at": "2026-01-01T00:00:00Z",
            "priority": 2, "error": {"error": "no", "code": "TOO_HOT", "detail": [
                {"loc": ["body", 0], "msg": "no", "type": "heat", "ctx": {"max": 90}}]}}}"#,
        ) else {
            panic!("it is a job");
        };
        let names = format!("{} {} {}", job.kind, job.state, job.error.unwrap().code);
        assert_eq!(names, "distil held TOO_HOT");
    }
}
