//! Takes typed fields out of a body, collecting every problem rather than stopping at the first.

use gavel_decision::{
    Json, KeepAlive, Location, ModelName, NameError, Object, Problem, Questions,
    parse_plain_questions, parse_questions,
};

use super::multipart::Parts;

pub(crate) trait FromFields: Sized {
    /// Whether the body may be a form of parts, with files beside its JSON.
    const TAKES_FILES: bool = false;

    /// Reads every field before giving up, so that all problems are noted. `None` only after one.
    fn from_fields(fields: &mut Fields) -> Option<Self>;
}

/// Each getter gives `None` for a field that is absent, `null` or wrong.
pub(crate) struct Fields {
    object: Object,
    files: Parts,
    problems: Vec<Problem>,
}

impl Fields {
    pub fn read<T: FromFields>(object: Object, files: Parts) -> Result<T, Vec<Problem>> {
        let mut fields = Fields {
            object,
            files,
            problems: Vec::new(),
        };
        T::from_fields(&mut fields)
            .filter(|_| fields.problems.is_empty())
            .ok_or(fields.problems)
    }

    pub fn has(&self, name: &str) -> bool {
        self.peek(name).is_some()
    }

    pub fn peek(&self, name: &str) -> Option<&Json> {
        self.object.get(name).filter(|value| !value.is_null())
    }

    pub fn note(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    /// Notes that the field is missing, if it is, and then reads it with `get`.
    pub fn required<T>(&mut self, name: &str, get: fn(&mut Self, &str) -> Option<T>) -> Option<T> {
        if !self.has(name) {
            self.note(Location::field(name).missing());
        }
        get(self, name)
    }

    pub fn take<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(Json, &Location) -> Result<T, Problem>,
    ) -> Option<T> {
        self.take_checked(name, |value, at| {
            read(value, at).map_err(|problem| vec![problem])
        })
    }

    /// For a value that can have several problems.
    pub fn take_checked<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(Json, &Location) -> Result<T, Vec<Problem>>,
    ) -> Option<T> {
        let value = self
            .object
            .swap_remove(name)
            .filter(|value| !value.is_null())?;
        read(value, &Location::field(name))
            .map_err(|found| self.problems.extend(found))
            .ok()
    }

    pub fn string(&mut self, name: &str) -> Option<String> {
        self.take(name, string)
    }

    pub fn flag(&mut self, name: &str) -> Option<bool> {
        self.take(name, |value, at| {
            value.as_bool().ok_or_else(|| at.not_a_bool())
        })
    }

    pub fn index(&mut self, name: &str) -> Option<usize> {
        self.take(name, index)
    }

    pub fn strings(&mut self, name: &str) -> Option<Vec<String>> {
        self.take(name, |value, at| match value {
            Json::Array(items) => {
                let items = items.into_iter().enumerate();
                items
                    .map(|(index, item)| string(item, &at.join(index)))
                    .collect()
            }
            _ => Err(at.not_a_list()),
        })
    }

    pub fn model(&mut self, name: &str) -> Option<ModelName> {
        self.take(name, |value, at| {
            ModelName::parse(&string(value, at)?).map_err(|error| match error {
                NameError::Empty => at.blank(),
                _ => at.problem("model_name", error),
            })
        })
    }

    pub fn state(&mut self, name: &str) -> Option<Json> {
        self.take(name, |value, at| {
            Some(value)
                .filter(Json::is_content)
                .ok_or_else(|| at.not_content("state_type"))
        })
    }

    pub fn questions(&mut self, name: &str) -> Option<Questions> {
        self.take_checked(name, |value, _| parse_questions(&value))
    }

    /// As TypeSafe's dialect has them.
    pub fn plain_questions(&mut self, name: &str) -> Option<Questions> {
        self.take_checked(name, |value, _| parse_plain_questions(&value))
    }

    /// Valid questions, exactly as they were sent.
    pub fn questions_as_sent(&mut self, name: &str) -> Option<Json> {
        self.take_checked(name, |value, _| parse_questions(&value).map(|_| value))
    }

    pub fn time(&mut self, name: &str) -> Option<jiff::Timestamp> {
        self.take(name, |value, at| {
            let wrong = |_| at.problem("value_error", "Input should be an RFC 3339 time");
            value.to_text().parse().map_err(wrong)
        })
    }

    /// The fields not yet taken, with those that are `null`.
    pub fn rest(&mut self) -> Object {
        std::mem::take(&mut self.object)
    }

    pub fn take_files(&mut self) -> Parts {
        std::mem::take(&mut self.files)
    }

    pub fn keep_alive(&mut self, name: &str) -> Option<KeepAlive> {
        self.take(name, |value, at| {
            KeepAlive::from_json(&value).map_err(|error| at.problem("keep_alive", error))
        })
    }
}

pub(crate) fn index(value: Json, at: &Location) -> Result<usize, Problem> {
    let index = match value {
        Json::Number(number) => number.literal().parse().ok(),
        _ => None,
    };
    index.ok_or_else(|| at.problem("int_type", "Input should be a whole number from 0"))
}

fn string(value: Json, at: &Location) -> Result<String, Problem> {
    match value {
        Json::String(text) => Ok(text),
        _ => Err(at.not_a_string()),
    }
}
