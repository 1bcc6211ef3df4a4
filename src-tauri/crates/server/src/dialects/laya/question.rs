//! Questions by laya-serve's rules, which differ from TypeSafe's. No message quotes their text.

use gavel_decision::{
    ChoiceOption, Criteria, Json, NoulCriteria, Object, Question, QuestionType, Questions,
};

use super::errors::{invalid, quoted};
use super::sizes::MAX_CHOICE_OPTIONS;
use crate::error::ApiError;

type Parsed<T> = Result<T, &'static str>;

pub(super) fn parse_all(questions: &Object) -> Result<Questions, ApiError> {
    let one = |(id, question): (&String, &Json)| match parse(id, question) {
        Ok(question) => Ok((id.clone(), question)),
        Err(problem) => Err(refusal(id, problem)),
    };
    questions.iter().map(one).collect()
}

/// The group size to use, if these questions can be played as a tournament.
///
/// Rounds cannot honour an option order or tell `1` from `"1"`. So either turns the tournament off,
/// unless some choice is too wide to be asked without one.
pub(super) fn tournament_group(
    questions: &Questions,
    group: usize,
) -> Result<Option<usize>, ApiError> {
    let is_needed = (questions.values()).any(|each| each.option_count() > MAX_CHOICE_OPTIONS);
    for (id, question) in questions {
        let options = match &question.criteria {
            Criteria::Choice(options) if options.len() > group => options,
            _ => continue,
        };
        let all_strings = options.iter().all(|option| option.label.as_str().is_some());
        if !is_needed && (!all_strings || question.option_order.is_some()) {
            return Ok(None);
        }
        if !all_strings {
            return Err(refusal(id, "a tournament needs labels that are strings"));
        }
    }
    Ok(Some(group))
}

fn refusal(id: &str, problem: &str) -> ApiError {
    invalid(format!("question {}: {problem}", quoted(id)))
}

fn parse(id: &str, question: &Json) -> Parsed<Question> {
    if id.trim().is_empty() {
        return Err("its id is blank");
    }
    question.as_object().ok_or("it must be an object")?;
    let kind = question.get("type").and_then(Json::as_str);
    let kind = kind.and_then(QuestionType::from_name);
    let kind = kind.ok_or("'type' must be choice, score or noul")?;
    let instructions = question.get("instructions").filter(|text| !is_blank(text));
    let instructions = instructions.ok_or("'instructions' must say what to answer")?;
    let (criteria, labels) = (question.get("criteria"), question.get("labels"));
    let criteria = match kind {
        QuestionType::Noul => Criteria::Noul(noul(criteria, labels)?),
        _ if labels.is_some() => return Err("only a noul takes 'labels'"),
        QuestionType::Choice | QuestionType::Multi => Criteria::Choice(choice(criteria)?),
        QuestionType::Score => Criteria::Score(score(criteria)?),
    };
    let mut parsed = Question::new(as_text(instructions), criteria);
    if let Some(order) = question.get("option_order") {
        let order = permutation(order, parsed.option_count());
        parsed.option_order =
            Some(order.ok_or("'option_order' must hold each option's index once")?);
    }
    Ok(parsed)
}

/// The model reads only this, and it takes far less memory than a tree of small values.
fn as_text(value: &Json) -> Json {
    match value {
        Json::Null => Json::Null,
        value => value.to_text().into_owned().into(),
    }
}

fn is_blank(value: &Json) -> bool {
    match value {
        Json::String(text) => text.trim().is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(fields) => fields.is_empty(),
        _ => false,
    }
}

fn choice(criteria: Option<&Json>) -> Parsed<Vec<ChoiceOption>> {
    match criteria.filter(|criteria| !is_blank(criteria)) {
        Some(Json::Object(options)) => Ok(options
            .iter()
            .map(|(label, text)| ChoiceOption::new(label.as_str(), Some(&as_text(text))))
            .collect()),
        Some(Json::Array(labels)) => {
            for (index, label) in labels.iter().enumerate() {
                if label.as_str().is_none() && !numeric(label).is_some_and(f64::is_finite) {
                    return Err("a label must be a string, a finite number or a boolean");
                }
                if labels[..index].iter().any(|other| collide(label, other)) {
                    return Err("its labels must differ, and 1, 1.0 and true count as the same");
                }
            }
            let option = |label: &Json| ChoiceOption::new(label.clone(), None);
            Ok(labels.iter().map(option).collect())
        }
        _ => Err("a choice needs 'criteria': labels with descriptions, or a list of labels"),
    }
}

fn numeric(label: &Json) -> Option<f64> {
    label.as_f64().or(label.as_bool().map(f64::from))
}

fn collide(label: &Json, other: &Json) -> bool {
    match (label, other) {
        (Json::String(_), _) => label == other,
        // Long ids differ in digits that a float drops.
        (Json::Number(a), Json::Number(b)) if a.is_integer() && b.is_integer() => {
            label.to_python() == other.to_python()
        }
        _ => numeric(label) == numeric(other),
    }
}

fn score(criteria: Option<&Json>) -> Parsed<Vec<Json>> {
    match criteria.and_then(Json::as_array) {
        None | Some([]) => Err("a score needs 'criteria': a list of levels, lowest first"),
        Some(levels) => Ok(levels.iter().map(as_text).collect()),
    }
}

fn noul(criteria: Option<&Json>, labels: Option<&Json>) -> Parsed<NoulCriteria> {
    const KEYS: &str = "a noul's 'criteria' must be an object keyed only by true and false";
    let (mut when_false, mut when_true) = (None, None);
    let criteria = criteria.map(|criteria| criteria.as_object().ok_or(KEYS));
    for (key, text) in criteria.transpose()?.into_iter().flatten() {
        match key.to_lowercase().as_str() {
            "false" => when_false = Some(as_text(text)),
            "true" => when_true = Some(as_text(text)),
            _ => return Err(KEYS),
        }
    }
    let labels = labels.map(|labels| {
        noul_labels(labels).ok_or("'labels' must give false and true two different words")
    });
    Ok(NoulCriteria {
        labels: labels.transpose()?,
        ..NoulCriteria::new(when_false.as_ref(), when_true.as_ref())
    })
}

fn noul_labels(labels: &Json) -> Option<[String; 2]> {
    let word = |key| Some(labels.get(key)?.as_str()?.trim()).filter(|word| !word.is_empty());
    let (no, yes) = (word("false")?, word("true")?);
    (labels.as_object()?.len() == 2 && no != yes).then(|| [no.into(), yes.into()])
}

fn permutation(order: &Json, count: usize) -> Option<Vec<usize>> {
    let index = |item: &Json| match item {
        Json::Number(number) => usize::try_from(number.as_i64()?).ok(),
        _ => None,
    };
    let order: Vec<_> = order.as_array()?.iter().map(index).collect::<Option<_>>()?;
    (order.len() == count && (0..count).all(|option| order.contains(&option))).then_some(order)
}
