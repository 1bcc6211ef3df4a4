//! Validation problems, in the words of the native and TypeSafe APIs.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Json;

/// A longer key is cut, since every problem below it repeats it.
const MAX_KEY_BYTES: usize = 256;

/// As much of a key or a tag as a problem repeats.
pub(crate) fn clip(key: &str) -> &str {
    &key[..key.floor_char_boundary(MAX_KEY_BYTES)]
}

/// One key or index on the way to a value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Step::Key(clip(key).into())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Step::Index(index)
    }
}

/// Where in a request's body a value lies. The default is the body itself.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Location(Vec<Step>);

/// What is wrong with one value. It names the place and never quotes the value.
#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    pub location: Location,
    pub kind: &'static str,
    pub message: String,
    pub context: Option<Box<Json>>,
}

impl Location {
    pub fn field(name: &str) -> Self {
        Location(vec![name.into()])
    }

    pub fn join(&self, step: impl Into<Step>) -> Self {
        Location(self.0.iter().cloned().chain([step.into()]).collect())
    }

    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    pub fn problem(&self, kind: &'static str, message: impl ToString) -> Problem {
        Problem {
            location: self.clone(),
            kind,
            message: message.to_string(),
            context: None,
        }
    }

    pub fn missing(&self) -> Problem {
        self.problem("missing", "Field required")
    }

    pub fn not_a_string(&self) -> Problem {
        self.problem("string_type", "Input should be a valid string")
    }

    pub fn not_a_bool(&self) -> Problem {
        self.problem("bool_type", "Input should be a valid boolean")
    }

    pub fn not_an_object(&self) -> Problem {
        self.problem("dict_type", "Input should be a valid dictionary")
    }

    pub fn not_a_list(&self) -> Problem {
        self.problem("list_type", "Input should be a valid list")
    }

    pub fn not_a_number(&self) -> Problem {
        self.problem("float_type", "Input should be a valid number")
    }

    pub fn not_content(&self, kind: &'static str) -> Problem {
        self.problem(kind, "Input should be a string, an object or an array")
    }

    pub fn blank(&self) -> Problem {
        self.problem(
            "string_too_short",
            "String should have at least 1 character",
        )
        .with([("min_length", 1.into())])
    }

    /// The problem of a `List` or `Dictionary` whose length is outside `min..=max`, if it is.
    pub fn bad_length(&self, of: &str, length: usize, min: usize, max: usize) -> Option<Problem> {
        let (kind, side, bound_key, bound) = match length {
            _ if length < min => ("too_short", "least", "min_length", min),
            _ if length > max => ("too_long", "most", "max_length", max),
            _ => return None,
        };
        let items = if bound == 1 { "item" } else { "items" };
        let message =
            format!("{of} should have at {side} {bound} {items} after validation, not {length}");
        Some(self.problem(kind, message).with([
            ("field_type", of.into()),
            (bound_key, bound.into()),
            ("actual_length", length.into()),
        ]))
    }
}

impl Problem {
    /// How many one refusal lists. Spelling out all of a huge request's would take seconds.
    pub const MAX_LISTED: usize = 1000;

    pub fn with<'a>(self, context: impl IntoIterator<Item = (&'a str, Json)>) -> Self {
        let context = Some(Box::new(Json::object(context)));
        Problem { context, ..self }
    }

    /// The problems on one line.
    pub fn summary(problems: &[Problem]) -> String {
        let listed = problems.iter().take(Self::MAX_LISTED);
        Vec::from_iter(listed.map(Problem::to_string)).join("; ")
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.location.steps();
        for (position, step) in steps.iter().enumerate() {
            let is_last = position + 1 == steps.len();
            let after = if is_last { ": " } else { "." };
            match step {
                Step::Key(key) => write!(f, "{key}{after}")?,
                Step::Index(index) => write!(f, "{index}{after}")?,
            }
        }
        f.write_str(&self.message)
    }
}
