//! States with their right answers, from which a question learns.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::{Criteria, Question};
use crate::{Json, Location, Problem};

/// The most that one question may have.
pub const MAX_EXAMPLES: usize = 10_000;

#[derive(Clone, PartialEq)]
pub struct Example {
    pub state: Json,
    /// The options that are right: one, or for a multi any number. A noul's are false and true.
    pub options: Vec<usize>,
}

/// Oldest first. A copy shares them, as every row of a sheet has a copy of its questions.
#[derive(Clone, Default)]
pub struct Examples(Arc<[Example]>);

impl Example {
    /// As it is written in `question`.
    pub fn to_json(&self, question: &Question) -> Json {
        let mut answers = (self.options.iter()).filter_map(|&option| answer(question, option));
        let answer = match question.criteria {
            Criteria::Multi(_) => Json::Array(answers.collect()),
            _ => answers.next().unwrap_or_default(),
        };
        Json::object([("state", self.state.clone()), ("answer", answer)])
    }

    fn parse(entry: &Json, answers: &[Json], is_multi: bool) -> Result<Self, Flaw> {
        entry.as_object().ok_or(Flaw::NoObject)?;
        let state = entry.get("state").ok_or(Flaw::Missing("state"))?;
        let answer = entry.get("answer").ok_or(Flaw::Missing("answer"))?;
        if !state.is_content() {
            return Err(Flaw::BadState);
        }
        let given = answer.as_array().filter(|_| is_multi);
        let given = given.unwrap_or(std::slice::from_ref(answer)).iter();
        let options = given.map(|answer| answers.iter().position(|known| known == answer));
        let mut options = (options.collect::<Option<Vec<_>>>()).ok_or(Flaw::BadAnswer)?;
        options.sort_unstable();
        options.dedup();
        let state = state.clone();
        Ok(Example { state, options })
    }
}

/// What is wrong with an example. Its place is spelled out only then, as there may be thousands.
enum Flaw {
    NoObject,
    Missing(&'static str),
    BadState,
    BadAnswer,
}

impl Examples {
    /// Reads the `examples` field of `question`.
    pub(super) fn parse(
        value: &Json,
        question: &Question,
        at: &Location,
    ) -> Result<Self, Vec<Problem>> {
        let entries = value.as_array().ok_or_else(|| vec![at.not_a_list()])?;
        if let Some(problem) = at.bad_length("List", entries.len(), 0, MAX_EXAMPLES) {
            return Err(vec![problem]);
        }
        let answers = (0..question.option_count()).filter_map(|option| answer(question, option));
        let answers = Vec::from_iter(answers);
        let is_multi = matches!(question.criteria, Criteria::Multi(_));
        let (mut examples, mut problems) = (Vec::with_capacity(entries.len()), Vec::new());
        for (index, entry) in entries.iter().enumerate() {
            match Example::parse(entry, &answers, is_multi) {
                Ok(example) => examples.push(example),
                Err(_) if problems.len() >= Problem::MAX_LISTED => break,
                Err(flaw) => problems.push(flaw.problem(&at.join(index), &question.criteria)),
            }
        }
        match problems.is_empty() {
            true => Ok(Examples(examples.into())),
            false => Err(problems),
        }
    }
}

impl Flaw {
    fn problem(self, at: &Location, criteria: &Criteria) -> Problem {
        let expected = match criteria {
            Criteria::Choice(_) => "one of the question's options",
            Criteria::Score(_) => "the text of one of the question's levels",
            Criteria::Noul(_) => "true or false",
            Criteria::Multi(_) => "a list of the question's options",
        };
        match self {
            Flaw::NoObject => at.not_an_object(),
            Flaw::Missing(field) => at.join(field).missing(),
            Flaw::BadState => at.join("state").not_content("state_type"),
            Flaw::BadAnswer => {
                (at.join("answer")).problem("value_error", format!("Input should be {expected}"))
            }
        }
    }
}

/// How an example spells an option.
pub(crate) fn answer(question: &Question, option: usize) -> Option<Json> {
    match &question.criteria {
        Criteria::Score(levels) => levels.get(option).cloned(),
        Criteria::Noul(_) => Some(Json::Bool(option == 1)),
        _ => Some(question.options().get(option)?.label.clone()),
    }
}

impl Deref for Examples {
    type Target = [Example];

    fn deref(&self) -> &[Example] {
        &self.0
    }
}

impl FromIterator<Example> for Examples {
    fn from_iter<T: IntoIterator<Item = Example>>(examples: T) -> Self {
        Examples(examples.into_iter().collect())
    }
}

impl PartialEq for Examples {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

/// They are the user's texts, so they stay out of logs.
impl fmt::Debug for Examples {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{} examples]", self.len())
    }
}
