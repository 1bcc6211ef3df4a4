//! Model names: `[host/][namespace/]model[:tag]`.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Precision;

/// Ollaya's registry, whose short names Gavel's catalog shares. Gavel never contacts it.
const DEFAULT_HOST: &str = "ollaya.dev";
const DEFAULT_NAMESPACE: &str = "library";
const DEFAULT_TAG: &str = "latest";
const HUB_HOST: &str = "hf.co";
const MAX_PART: usize = 80;

/// Names are equal whatever their letter case, and sort by their shortest form.
#[derive(Debug, Clone)]
pub struct ModelName {
    /// Without a scheme; it may end in `:port`.
    host: String,
    namespace: String,
    model: String,
    tag: String,
    /// `org/repo` in the case it was typed, which a mirror of the hub may insist on.
    hub_repo: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("the model name is empty")]
    Empty,
    #[error("a model name has the form [host/][namespace/]model[:tag], such as nli:base")]
    Shape,
    #[error(
        "the {0} in a model name has 1 to {MAX_PART} letters, digits, '_', '.' or '-', \
         and does not start with '.' or '-'"
    )]
    Part(&'static str),
}

impl ModelName {
    pub fn parse(text: &str) -> Result<Self, NameError> {
        let text = text.trim();
        if text.is_empty() {
            return Err(NameError::Empty);
        }
        let schemeless = ["https://", "http://"].into_iter().find_map(|scheme| {
            let (head, rest) = text.split_at_checked(scheme.len())?;
            head.eq_ignore_ascii_case(scheme).then_some(rest)
        });
        let parts: Vec<&str> = schemeless.unwrap_or(text).splitn(4, '/').collect();
        let (host, namespace, last) = match parts[..] {
            [last] if schemeless.is_none() => (DEFAULT_HOST, DEFAULT_NAMESPACE, last),
            [namespace, last] if schemeless.is_none() => (DEFAULT_HOST, namespace, last),
            [host, namespace, last] => (host, namespace, last),
            _ => return Err(NameError::Shape),
        };
        let (model, tag) = last.split_once(':').unwrap_or((last, DEFAULT_TAG));
        let host = parse_host(host)?;
        Ok(ModelName {
            namespace: parse_part(namespace, "namespace")?,
            model: parse_part(model, "model")?,
            tag: parse_part(tag, "tag")?,
            hub_repo: (host == HUB_HOST).then(|| format!("{namespace}/{model}")),
            host,
        })
    }

    pub fn model(&self) -> &str {
        &self.model
    }

    pub fn tag(&self) -> &str {
        &self.tag
    }

    /// `org/repo` for `hf.co/org/repo`.
    pub fn hub_repo(&self) -> Option<&str> {
        self.hub_repo.as_deref()
    }

    /// `nli:base-fp32` is `nli:base` in fp32, and `nli:fp32` is `nli:latest` in fp32.
    pub fn split_precision(&self) -> (ModelName, Option<Precision>) {
        let (tag, suffix) = self
            .tag
            .rsplit_once('-')
            .unwrap_or((DEFAULT_TAG, &self.tag));
        let mut plain = self.clone();
        let precision = suffix.parse().ok();
        if precision.is_some() {
            plain.tag = tag.into();
        }
        (plain, precision)
    }

    fn parts(&self) -> [&str; 4] {
        [&self.host, &self.namespace, &self.model, &self.tag]
    }
}

fn parse_part(part: &str, role: &'static str) -> Result<String, NameError> {
    let valid = (1..=MAX_PART).contains(&part.len())
        && !part.starts_with(['.', '-'])
        && (part.bytes()).all(|b| b.is_ascii_alphanumeric() || b"_.-".contains(&b));
    valid
        .then(|| part.to_ascii_lowercase())
        .ok_or(NameError::Part(role))
}

fn parse_host(host: &str) -> Result<String, NameError> {
    match host.split_once(':') {
        Some((name, port)) => {
            let port: u16 = port.parse().map_err(|_| NameError::Shape)?;
            Ok(format!("{}:{port}", parse_part(name, "host")?))
        }
        None if host.eq_ignore_ascii_case("huggingface.co") => Ok(HUB_HOST.into()),
        None => parse_part(host, "host"),
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.host != DEFAULT_HOST {
            write!(f, "{}/{}/", self.host, self.namespace)?;
        } else if self.namespace != DEFAULT_NAMESPACE {
            write!(f, "{}/", self.namespace)?;
        }
        write!(f, "{}:{}", self.model, self.tag)
    }
}

impl FromStr for ModelName {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        ModelName::parse(text)
    }
}

impl PartialEq for ModelName {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for ModelName {}

impl Hash for ModelName {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().hash(state);
    }
}

impl Ord for ModelName {
    fn cmp(&self, other: &Self) -> Ordering {
        self.to_string().cmp(&other.to_string())
    }
}

impl PartialOrd for ModelName {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for ModelName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ModelName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ModelName::parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
