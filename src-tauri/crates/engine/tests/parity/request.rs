//! Requests as the `laya` package takes them, which is more than the native API allows.

use gavel_decision::{ChoiceOption, Criteria, Json, NoulCriteria, Question, Questions};
use gavel_engine::PlanOptions;

pub struct Request {
    pub state: Json,
    pub questions: Questions,
    pub budget: PlanOptions,
}

impl Request {
    pub fn parse(text: &str) -> Self {
        let body = Json::parse_python(text).unwrap().value;
        let questions = body.get("questions").unwrap().as_object().unwrap().iter();
        Self {
            state: body.get("state").unwrap().clone(),
            questions: questions.map(|(id, q)| (id.clone(), question(q))).collect(),
            budget: PlanOptions {
                max_len: body.get("max_len").map(count),
                head_max_len: body.get("head_max_len").map(count),
                ..PlanOptions::default()
            },
        }
    }
}

fn question(entry: &Json) -> Question {
    let criteria = entry.get("criteria");
    let criteria = match (entry.get("type").unwrap().as_str().unwrap(), criteria) {
        ("choice", Some(Json::Array(labels))) => {
            let option = |label: &Json| ChoiceOption::new(label.clone(), None);
            Criteria::Choice(labels.iter().map(option).collect())
        }
        ("choice", Some(Json::Object(described))) => {
            let options = described
                .iter()
                .map(|(label, about)| ChoiceOption::new(label.as_str(), Some(about)));
            Criteria::Choice(options.collect())
        }
        ("score", Some(Json::Array(levels))) => Criteria::Score(levels.to_vec()),
        ("noul", _) => {
            let outcomes = ["false", "true"];
            let [when_false, when_true] = outcomes.map(|outcome| criteria?.get(outcome));
            let labels = entry.get("labels").map(|labels| {
                outcomes.map(|outcome| labels.get(outcome).unwrap().to_text().trim().to_owned())
            });
            Criteria::Noul(NoulCriteria {
                labels,
                ..NoulCriteria::new(when_false, when_true)
            })
        }
        (kind, _) => panic!("a {kind} question with unexpected criteria"),
    };
    let order = entry.get("option_order").and_then(Json::as_array);
    Question {
        option_order: order.map(|order| order.iter().map(count).collect()),
        ..Question::new(entry.get("instructions").unwrap().clone(), criteria)
    }
}

fn count(value: &Json) -> usize {
    value.as_f64().unwrap() as usize
}
