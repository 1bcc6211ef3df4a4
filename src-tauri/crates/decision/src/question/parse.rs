//! Questions as the native and TypeSafe APIs, presets and created models write them.

use indexmap::IndexSet;

use super::{ChoiceOption, Criteria, Examples, NoulCriteria, Question, QuestionType, Questions};
use crate::problem::clip;
use crate::{Json, Location, Problem};

const MAX_QUESTIONS: usize = 256;
const MAX_OPTIONS: usize = 255;
const MAX_LEVELS: usize = 10;
const FIELDS: [&str; 5] = ["type", "instructions", "criteria", "otherwise", "examples"];
/// Clients know these words from Ollaya, so `multi` is not among them.
const EXPECTED_TAGS: &str = "'choice', 'score', 'noul'";

/// Reads a `questions` field, or lists its problems until there are more than are shown.
pub fn parse_questions(value: &Json) -> Result<Questions, Vec<Problem>> {
    parse(value, true)
}

/// As TypeSafe's dialect has them: without the type `multi`, and blind to `examples` and `otherwise`.
pub fn parse_plain_questions(value: &Json) -> Result<Questions, Vec<Problem>> {
    parse(value, false)
}

/// Those that were valid when they were saved. Release 0.1 saved any field unread, so one named
/// `examples` or `otherwise` may hold anything.
pub fn parse_stored_questions(value: &Json) -> Result<Questions, Vec<Problem>> {
    parse_questions(value).or_else(|problems| parse_plain_questions(value).or(Err(problems)))
}

/// Each field of valid questions that no model reads, with its question's id. It is often a misspelling.
pub fn unread_fields(questions: &Json) -> Vec<(&str, &str)> {
    fn keys_besides<'a>(value: Option<&'a Json>, known: &[&str]) -> Vec<&'a str> {
        let fields = value.and_then(Json::as_object).into_iter().flatten();
        let unknown = fields.filter(|(key, it)| !it.is_null() && !known.contains(&key.as_str()));
        unknown.map(|(key, _)| clip(key)).collect()
    }
    let mut unread = Vec::new();
    for (id, entry) in questions.as_object().into_iter().flatten() {
        let is_noul = entry.get("type").and_then(Json::as_str) == Some("noul");
        let meanings = entry.get("criteria").filter(|_| is_noul);
        let fields = keys_besides(Some(entry), &FIELDS).into_iter();
        let fields = fields.chain(keys_besides(meanings, &["true", "false"]));
        unread.extend(fields.map(|field| (clip(id), field)));
    }
    unread
}

fn parse(value: &Json, is_native: bool) -> Result<Questions, Vec<Problem>> {
    let at = Location::field("questions");
    let entries = value.as_object().ok_or_else(|| vec![at.not_an_object()])?;
    if let Some(problem) = at.bad_length("Dictionary", entries.len(), 1, MAX_QUESTIONS) {
        return Err(vec![problem]);
    }
    let (problems, mut questions) = (Vec::new(), Questions::new());
    let mut reader = Reader {
        is_native,
        problems,
    };
    for (id, entry) in entries {
        if reader.problems.len() >= Problem::MAX_LISTED {
            break;
        }
        let question = reader.question(id, entry, &at.join(id.as_str()));
        questions.extend(question.map(|question| (id.clone(), question)));
    }
    if reader.problems.is_empty() {
        Ok(questions)
    } else {
        Err(reader.problems)
    }
}

struct Reader {
    is_native: bool,
    problems: Vec<Problem>,
}

impl Reader {
    fn question(&mut self, id: &str, entry: &Json, at: &Location) -> Option<Question> {
        let kind = self.accept(question_type(entry, at, self.is_native))?;
        let at = at.join(kind.as_str());
        let instructions = entry.get("instructions");
        self.check_content(instructions, || at.join("instructions"));
        let criteria_at = at.join("criteria");
        let criteria = match (kind, entry.get("criteria")) {
            (QuestionType::Noul, criteria) => self.noul(criteria, &criteria_at),
            (_, None) => self.accept(Err(criteria_at.missing())),
            (QuestionType::Score, Some(criteria)) => self.score(criteria, &criteria_at),
            (QuestionType::Choice, Some(criteria)) => {
                self.options(criteria, &criteria_at).map(Criteria::Choice)
            }
            (QuestionType::Multi, Some(criteria)) => {
                self.options(criteria, &criteria_at).map(Criteria::Multi)
            }
        }?;
        let instructions = instructions.cloned().unwrap_or_else(|| id.into());
        let mut question = Question::new(instructions, criteria);
        if let Some(label) = entry.get("otherwise").filter(|_| self.is_native) {
            question.otherwise = self.accept(otherwise(label, &question, &at.join("otherwise")));
        }
        if let Some(examples) = entry.get("examples").filter(|_| self.is_native) {
            match Examples::parse(examples, &question, &at.join("examples")) {
                Ok(examples) => question.examples = examples,
                Err(problems) => self.problems.extend(problems),
            }
        }
        Some(question)
    }

    fn options(&mut self, criteria: &Json, at: &Location) -> Option<Vec<ChoiceOption>> {
        let options = match criteria {
            Json::Object(described) => {
                self.check_length(at, "Dictionary", described.len(), MAX_OPTIONS)?;
                let options = described.iter().map(|(label, description)| {
                    let description = Some(description).filter(|value| !value.is_null());
                    self.check_content(description, || at.join(label.as_str()));
                    ChoiceOption::new(label.as_str(), description)
                });
                options.collect()
            }
            Json::Array(items) => {
                let misfits = items.iter().enumerate();
                let misfits = misfits.filter(|(_, item)| item.as_str().is_none());
                let before = self.problems.len();
                let misfits = misfits.take(MAX_OPTIONS);
                self.problems
                    .extend(misfits.map(|(index, _)| at.join(index).not_a_string()));
                if self.problems.len() > before {
                    return None;
                }
                let labels: IndexSet<&str> = items.iter().filter_map(Json::as_str).collect();
                self.check_length(at, "Dictionary", labels.len(), MAX_OPTIONS)?;
                let options = labels.into_iter();
                options
                    .map(|label| ChoiceOption::new(label, None))
                    .collect()
            }
            _ => return self.accept(Err(at.not_an_object())),
        };
        Some(options)
    }

    fn score(&mut self, criteria: &Json, at: &Location) -> Option<Criteria> {
        let levels = self.accept(criteria.as_array().ok_or_else(|| at.not_a_list()))?;
        for (index, level) in levels.iter().enumerate().take(MAX_LEVELS) {
            self.check_content(Some(level), || at.join(index));
        }
        self.check_length(at, "List", levels.len(), MAX_LEVELS)?;
        Some(Criteria::Score(levels.to_vec()))
    }

    fn noul(&mut self, criteria: Option<&Json>, at: &Location) -> Option<Criteria> {
        if criteria.is_some_and(|criteria| criteria.as_object().is_none()) {
            return self.accept(Err(at.not_an_object()));
        }
        let [when_true, when_false] = ["true", "false"].map(|outcome| {
            let description = criteria.and_then(|criteria| criteria.get(outcome));
            self.check_content(description, || at.join(outcome));
            description
        });
        Some(Criteria::Noul(NoulCriteria::new(when_false, when_true)))
    }

    fn check_content(&mut self, value: Option<&Json>, at: impl FnOnce() -> Location) {
        if value.is_some_and(|value| !value.is_content()) {
            self.problems.push(at().not_content("json_type"));
        }
    }

    fn check_length(&mut self, at: &Location, of: &str, length: usize, max: usize) -> Option<()> {
        self.accept(at.bad_length(of, length, 2, max).map_or(Ok(()), Err))
    }

    fn accept<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }
}

fn otherwise(label: &Json, question: &Question, at: &Location) -> Result<usize, Problem> {
    let Criteria::Choice(options) = &question.criteria else {
        return Err(at.problem("value_error", "Only a choice takes this field"));
    };
    let place = options.iter().position(|option| option.label == *label);
    place.ok_or_else(|| {
        at.problem(
            "value_error",
            "Input should be one of the question's options",
        )
    })
}

fn question_type(entry: &Json, at: &Location, is_native: bool) -> Result<QuestionType, Problem> {
    if entry.as_object().is_none() {
        return Err(at.not_an_object());
    }
    let discriminator = ("discriminator", Json::from("'type'"));
    let Some(tag) = entry.get("type").map(Json::to_text) else {
        let message = "Unable to extract tag using discriminator 'type'";
        return Err(at
            .problem("union_tag_not_found", message)
            .with([discriminator]));
    };
    let multi = Some(QuestionType::Multi).filter(|multi| is_native && multi.as_str() == tag);
    QuestionType::from_name(&tag).or(multi).ok_or_else(|| {
        let tag = clip(&tag);
        let message = match tag {
            "box" => format!("No model here answers 'box' questions; use one of {EXPECTED_TAGS}"),
            _ => format!(
                "Input tag '{tag}' found using 'type' does not match any of the expected tags: \
                 {EXPECTED_TAGS}"
            ),
        };
        at.problem("union_tag_invalid", message).with([
            discriminator,
            ("tag", tag.into()),
            ("expected_tags", EXPECTED_TAGS.into()),
        ])
    })
}
