//! The presets in the binary. Each has its questions in one file, and its examples in another, where
//! a state stands once with its answers to all of them. The examples are model-labelled.

use std::collections::BTreeMap;

use gavel_decision::{Json, Object};
use serde::Deserialize;

macro_rules! files {
    ($($name:literal),*) => {
        [$((
            $name,
            include_str!(concat!("../../data/presets/", $name, ".json")),
            include_str!(concat!("../../data/presets/", $name, ".jsonl")),
        )),*]
    };
}

const FILES: [(&str, &str, &str); 6] =
    files!("triage", "email", "guard", "moderation", "router", "agent");

#[derive(Deserialize)]
pub(super) struct Builtin {
    pub description: String,
    pub tested: Tested,
    pub questions: Json,
    #[serde(default)]
    pub outcomes: Option<Json>,
}

/// What `cargo xtask verify --only presets` measured.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Tested {
    pub model: String,
    pub cases: usize,
    /// Each question's share of right answers.
    pub accuracy: BTreeMap<String, f64>,
}

pub(super) fn all() -> [(&'static str, Builtin); 6] {
    const READ: &str = "a test reads each built-in";
    FILES.map(|(name, preset, examples)| {
        let mut preset: Builtin = serde_json::from_str(preset).expect(READ);
        let lines = Vec::from_iter(examples.lines().map(|line| Json::parse(line).expect(READ)));
        if let Json::Object(questions) = &mut preset.questions {
            add_examples(questions, &lines);
        }
        (name, preset)
    })
}

fn add_examples(questions: &mut Object, lines: &[Json]) {
    for (id, question) in questions {
        let examples = lines.iter().filter_map(|line| {
            let (state, answer) = (line.get("state")?, line.get("answers")?.get(id)?);
            Some(Json::object([
                ("state", state.clone()),
                ("answer", answer.clone()),
            ]))
        });
        if let Json::Object(fields) = question {
            fields.insert("examples".into(), Json::Array(examples.collect()));
        }
    }
}
