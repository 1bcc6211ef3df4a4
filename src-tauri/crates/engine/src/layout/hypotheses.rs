//! How a question is put to an NLI model.

use gavel_decision::{ChoiceOption, Criteria, Json, NoulCriteria, Question};

use super::{as_words, described};

/// Verbs that open a yes-or-no question.
const AUXILIARIES: [&str; 20] = [
    "am", "is", "are", "was", "were", "do", "does", "did", "has", "have", "had", "can", "could",
    "will", "would", "shall", "should", "may", "might", "must",
];

/// The rule that turns options into hypotheses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NliWording {
    /// Like [`Self::AnswerTo`], but `request_refund` reads as words, and a yes-or-no question
    /// becomes a statement.
    #[default]
    Gavel,
    /// `The answer to "{instructions}" is: {option}`.
    AnswerTo,
    /// An option's description, else `This text is about {label}.`
    About,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Hypotheses {
    PerOption(Vec<String>),
    /// A noul's one statement, which is entailed or not.
    Claim(String),
}

impl NliWording {
    pub(super) fn hypotheses(self, question: &Question) -> Hypotheses {
        let instructions = match (self, &question.instructions) {
            (Self::Gavel, instructions) => as_words(&instructions.to_text()),
            (_, Json::String(text)) => text.clone(),
            (_, other) => other.to_python_ascii(),
        };
        Hypotheses::PerOption(match &question.criteria {
            Criteria::Choice(options) | Criteria::Multi(options) => options
                .iter()
                .map(|option| self.choice(&instructions, option))
                .collect(),
            Criteria::Score(levels) => levels
                .iter()
                .map(|level| self.level(&instructions, &level.to_text()))
                .collect(),
            Criteria::Noul(NoulCriteria {
                when_false: Some(no),
                when_true: Some(yes),
                ..
            }) => {
                vec![no.to_text().into(), yes.to_text().into()]
            }
            Criteria::Noul(_) if self == Self::Gavel => {
                return Hypotheses::Claim(as_statement(&instructions).unwrap_or(instructions));
            }
            Criteria::Noul(_) => return Hypotheses::Claim(instructions),
        })
    }

    fn choice(self, instructions: &str, option: &ChoiceOption) -> String {
        let (label, description) = (option.label_text(), option.description.as_ref());
        match (self, description) {
            (Self::Gavel, _) => answer_to(
                instructions,
                &described(as_words(&label).into(), description),
            ),
            (Self::AnswerTo, _) => answer_to(instructions, &described(label, description)),
            (Self::About, Some(description)) => description.to_text().into(),
            (Self::About, None) => format!("This text is about {label}."),
        }
    }

    fn level(self, instructions: &str, level: &str) -> String {
        match self {
            Self::Gavel => answer_to(instructions, &as_words(level)),
            Self::AnswerTo => answer_to(instructions, level),
            Self::About => level.to_owned(),
        }
    }
}

fn answer_to(instructions: &str, answer: &str) -> String {
    format!("The answer to \"{instructions}\" is: {answer}")
}

/// `Does it rain?` becomes `It rain.` The models find no question entailed, and forgive the grammar.
fn as_statement(question: &str) -> Option<String> {
    let (verb, rest) = question.split_once(' ')?;
    if !AUXILIARIES.contains(&verb.to_lowercase().as_str()) {
        return None;
    }
    let mut letters = rest.strip_suffix('?')?.chars();
    let capital = letters.next()?.to_uppercase();
    Some(format!("{capital}{}.", letters.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_reads_as_words_and_its_description_stays() {
        let options = vec![
            ChoiceOption::new("request_refund", None),
            ChoiceOption::new("other", Some(&"no_match".into())),
        ];
        let question = Question::new("What is the `intent`?", Criteria::Choice(options));
        let expected = [
            "The answer to \"What is the intent?\" is: request refund",
            "The answer to \"What is the intent?\" is: other: no_match",
        ];
        let expected = Hypotheses::PerOption(expected.map(String::from).into());
        assert_eq!(NliWording::Gavel.hypotheses(&question), expected);
    }

    #[test]
    fn only_a_yes_or_no_question_becomes_a_statement() {
        assert_eq!(as_statement("Is émile upset?").unwrap(), "Émile upset.");
        for other in ["Why is it late?", "May is a month.", "Is?", "Is ?", ""] {
            assert_eq!(as_statement(other), None);
        }
    }
}
