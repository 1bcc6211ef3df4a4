//! What can be asked of a model, whichever dialect it came in.

mod examples;
mod parse;
pub(crate) mod saved;

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;

use crate::Json;

pub(crate) use examples::answer as spelling_of;
pub use examples::{Example, Examples, MAX_EXAMPLES};
pub use parse::{parse_plain_questions, parse_questions, parse_stored_questions, unread_fields};

/// Questions by id, in the order they are answered.
pub type Questions = IndexMap<String, Question>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum QuestionType {
    Choice,
    Score,
    Noul,
    Multi,
}

impl QuestionType {
    /// Those that every dialect has, and that a checkpoint answers itself.
    pub const ALL: [QuestionType; 3] = [Self::Choice, Self::Score, Self::Noul];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.as_str() == name)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Choice => "choice",
            Self::Score => "score",
            Self::Noul => "noul",
            Self::Multi => "multi",
        }
    }

    /// Its place in a checkpoint's per-type tables.
    pub fn index(self) -> usize {
        (self as usize).min(Self::Noul as usize)
    }
}

impl fmt::Display for QuestionType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub instructions: Json,
    pub criteria: Criteria,
    /// Slot `s` of the prompt shows option `option_order[s]`.
    pub option_order: Option<Vec<usize>>,
    /// The option of a choice that wins when no other fits.
    pub otherwise: Option<usize>,
    pub examples: Examples,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Criteria {
    Choice(Vec<ChoiceOption>),
    /// Levels, lowest first.
    Score(Vec<Json>),
    Noul(NoulCriteria),
    /// Options of which any number may apply.
    Multi(Vec<ChoiceOption>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct ChoiceOption {
    /// A string, or in the laya-serve dialect any scalar.
    pub label: Json,
    /// `None` where it was absent, `null` or `""`.
    pub description: Option<Json>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct NoulCriteria {
    /// `None` where it was absent, `null` or `""`; `when_true` likewise.
    pub when_false: Option<Json>,
    pub when_true: Option<Json>,
    /// The words that stand for `false` and `true` in the prompt.
    pub labels: Option<[String; 2]>,
}

impl Question {
    pub fn new(instructions: impl Into<Json>, criteria: Criteria) -> Self {
        Question {
            instructions: instructions.into(),
            criteria,
            option_order: None,
            otherwise: None,
            examples: Examples::default(),
        }
    }

    pub fn kind(&self) -> QuestionType {
        match self.criteria {
            Criteria::Choice(_) => QuestionType::Choice,
            Criteria::Score(_) => QuestionType::Score,
            Criteria::Noul(_) => QuestionType::Noul,
            Criteria::Multi(_) => QuestionType::Multi,
        }
    }

    pub fn option_count(&self) -> usize {
        match &self.criteria {
            Criteria::Choice(options) | Criteria::Multi(options) => options.len(),
            Criteria::Score(levels) => levels.len(),
            Criteria::Noul(_) => 2,
        }
    }

    /// Those of a choice or a multi; none for the other types.
    pub fn options(&self) -> &[ChoiceOption] {
        match &self.criteria {
            Criteria::Choice(options) | Criteria::Multi(options) => options,
            Criteria::Score(_) | Criteria::Noul(_) => &[],
        }
    }

    /// Every option but `otherwise`.
    pub fn rivals(&self) -> Vec<usize> {
        Vec::from_iter((0..self.option_count()).filter(|&option| Some(option) != self.otherwise))
    }

    /// A plain choice among some of its options.
    pub fn among(&self, kept: &[usize]) -> Question {
        let options = kept.iter().filter_map(|&place| self.options().get(place));
        let criteria = Criteria::Choice(options.cloned().collect());
        Question::new(self.instructions.clone(), criteria)
    }

    /// The noul that asks whether one of its options applies, whatever the others do.
    pub fn applies(&self, option: &ChoiceOption) -> Question {
        Question::new(option.as_topic(), Criteria::Noul(NoulCriteria::default()))
    }

    /// Each option's probability, from the rivals' `shares` and the log-odds that the best of them fits.
    ///
    /// Those odds are against the leader alone, so `otherwise` gains nothing from rivals that tie.
    pub fn with_otherwise(&self, shares: &[f32], fit: f32) -> Vec<f32> {
        let mut weights = shares.to_vec();
        if let Some(otherwise) = self.otherwise {
            let leader = shares.iter().copied().fold(0.0, f32::max);
            weights.insert(otherwise, leader * (-fit.max(-30.0)).exp());
            let total: f32 = weights.iter().sum();
            weights.iter_mut().for_each(|weight| *weight /= total);
        }
        weights
    }
}

impl ChoiceOption {
    pub fn new(label: impl Into<Json>, description: Option<&Json>) -> Self {
        ChoiceOption {
            label: label.into(),
            description: unless_empty(description),
        }
    }

    /// A claim that, unlike an answer to the question, may hold of several options at once.
    pub fn as_topic(&self) -> String {
        format!("This text is about {}.", self.wording())
    }

    /// The label as Python's `str` spells it, which is how a model reads it.
    pub fn label_text(&self) -> Cow<'_, str> {
        match (&self.label, self.label.to_text()) {
            (Json::Bool(true), _) => "True".into(),
            (Json::Bool(false), _) => "False".into(),
            (Json::Number(_), text) => text.replace("Infinity", "inf").replace("NaN", "nan").into(),
            (_, text) => text,
        }
    }

    /// The label in words, and then any description.
    pub fn wording(&self) -> String {
        let label = self.label_text().replace('_', " ");
        match &self.description {
            Some(description) => format!("{label}: {}", description.to_text()),
            None => label,
        }
    }
}

impl NoulCriteria {
    pub fn new(when_false: Option<&Json>, when_true: Option<&Json>) -> Self {
        NoulCriteria {
            when_false: unless_empty(when_false),
            when_true: unless_empty(when_true),
            labels: None,
        }
    }
}

fn unless_empty(description: Option<&Json>) -> Option<Json> {
    description
        .filter(|value| !value.is_null() && value.as_str() != Some(""))
        .cloned()
}
