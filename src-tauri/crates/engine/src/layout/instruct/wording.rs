//! How a question is put to an instruct model. `tests/reference/compare_prompts.py` chose it.

use gavel_decision::{Criteria, Json, Question};

use crate::layout::{as_words, described, slot_order};

pub(super) struct Wording {
    /// What follows the state.
    pub question: String,
    /// What the model would write for each option, in the order asked.
    pub answers: Vec<String>,
    pub hides_answers: bool,
}

impl Wording {
    pub fn of(question: &Question, has_pictures: bool) -> Self {
        let options: Vec<(String, Option<&Json>)> = match &question.criteria {
            Criteria::Choice(options) | Criteria::Multi(options) => (options.iter())
                .map(|option| (as_words(&option.label_text()), option.description.as_ref()))
                .collect(),
            Criteria::Score(levels) => (levels.iter())
                .map(|level| (as_words(&level.to_text()), None))
                .collect(),
            Criteria::Noul(noul) => vec![
                ("no".into(), noul.when_false.as_ref()),
                ("yes".into(), noul.when_true.as_ref()),
            ],
        };
        let line = |option: usize| {
            let (answer, description) = &options[option];
            format!("\n- {}", described(answer.into(), *description))
        };
        let instructions = question.instructions.to_text();
        // A small model that is shown bare options picks among them without looking.
        let hides_answers = has_pictures && options.iter().all(|(_, about)| about.is_none());
        let question = match &question.criteria {
            Criteria::Noul(_) => {
                let described = [1, 0].into_iter().filter(|&at| options[at].1.is_some());
                let lines: String = described.map(line).collect();
                format!("Question: {instructions}{lines}\nAnswer yes or no.")
            }
            _ if hides_answers => {
                format!("{instructions}\nGive a very brief answer.")
            }
            _ => {
                let lines: String = slot_order(question).into_iter().map(line).collect();
                format!(
                    "Question: {instructions}\nOptions:{lines}\nAnswer with one of the options."
                )
            }
        };
        Self {
            question,
            hides_answers,
            answers: options.into_iter().map(|(answer, _)| answer).collect(),
        }
    }

    /// An answer as it was given and, unless that makes it another one, with a capital.
    pub fn spellings(&self, answer: &str) -> Vec<String> {
        let mut letters = answer.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        let capital: String = first.chain(letters).collect();
        let capital = Some(capital).filter(|it| !self.answers.contains(it));
        [answer.to_owned()].into_iter().chain(capital).collect()
    }
}
