//! Temperatures, which turn option logits into probabilities.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Json, Location, Problem, QuestionType};

const MIN_TEMPERATURE: f64 = 0.5;
/// The least that a model may lower that to.
const MIN_FLOOR: f64 = 0.05;
const MAX_TEMPERATURE: f64 = 5.0;
const BUCKET_SIZES: [&str; 4] = ["2", "3-5", "6-10", "11+"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    #[serde(rename = "temperature")]
    by_type: [f64; 3],
    #[serde(rename = "temperature_by_options")]
    by_bucket: BTreeMap<String, f64>,
    /// In place of the usual least temperature, for a model whose authors go below it.
    #[serde(
        rename = "temperature_floor",
        default,
        skip_serializing_if = "Option::is_none"
    )]
    floor: Option<f64>,
}

/// Everything that is wrong with a `calibration` field.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}", Problem::summary(.0))]
pub struct CalibrationError(pub Vec<Problem>);

/// The key, such as `choice:3-5`, under which a question's temperature is kept.
pub fn bucket(kind: QuestionType, options: usize) -> String {
    let size = match options {
        0..=2 => 0,
        3..=5 => 1,
        6..=10 => 2,
        _ => 3,
    };
    format!("{kind}:{}", BUCKET_SIZES[size])
}

impl Default for Calibration {
    fn default() -> Self {
        Calibration {
            by_type: [1.0; 3],
            by_bucket: BTreeMap::new(),
            floor: None,
        }
    }
}

impl Calibration {
    /// A temperature for each type, which may be lower than the usual least.
    pub fn widened(by_type: [f64; 3]) -> Self {
        Calibration {
            by_type,
            floor: Some(MIN_FLOOR),
            ..Calibration::default()
        }
    }

    /// Reads `temperature`, `temperature_by_options` and `temperature_floor`. A temperature that is
    /// no finite number counts as 1.
    pub fn from_checkpoint(config: &Json) -> Self {
        let usable = |value: &Json| value.as_f64().filter(|t| t.is_finite()).unwrap_or(1.0);
        let floor = config.get("temperature_floor").and_then(Json::as_f64);
        let mut calibration = Calibration {
            floor: floor.filter(|floor| floor.is_finite()),
            ..Calibration::default()
        };
        let by_type = config.get("temperature").and_then(Json::as_array);
        for (slot, value) in calibration.by_type.iter_mut().zip(by_type.unwrap_or(&[])) {
            *slot = usable(value);
        }
        let by_bucket = config.get("temperature_by_options");
        for (key, value) in by_bucket.and_then(Json::as_object).into_iter().flatten() {
            calibration.by_bucket.insert(key.clone(), usable(value));
        }
        calibration
    }

    /// Reads the `calibration` that a user gave, strictly.
    pub fn parse(value: &Json) -> Result<Self, CalibrationError> {
        let at = Location::field("calibration");
        let mut problems = Vec::new();
        if value.as_object().is_none() {
            problems.push(at.not_an_object());
        }
        let list_at = at.join("temperature");
        match value.get("temperature") {
            None => {}
            Some(Json::Array(items)) => {
                problems.extend(list_at.bad_length("List", items.len(), 0, 3));
                let items = items.iter().take(3).enumerate();
                problems.extend(items.filter_map(|(i, t)| bad_temperature(t, &list_at.join(i))));
            }
            Some(_) => problems.push(list_at.not_a_list()),
        }
        let map_at = at.join("temperature_by_options");
        match value.get("temperature_by_options") {
            None => {}
            Some(Json::Object(entries)) => {
                problems.extend(entries.iter().filter_map(|(key, temperature)| {
                    let at = map_at.join(key.as_str());
                    bad_bucket(key, &at).or_else(|| bad_temperature(temperature, &at))
                }));
            }
            Some(_) => problems.push(map_at.not_an_object()),
        }
        if problems.is_empty() {
            Ok(Calibration::from_checkpoint(value))
        } else {
            Err(CalibrationError(problems))
        }
    }

    pub fn temperature(&self, kind: QuestionType, options: usize) -> f64 {
        let of_bucket = self.by_bucket.get(&bucket(kind, options));
        let temperature = of_bucket.unwrap_or(&self.by_type[kind.index()]);
        let floor = self.floor.unwrap_or(MIN_TEMPERATURE);
        temperature.clamp(floor.clamp(MIN_FLOOR, MIN_TEMPERATURE), MAX_TEMPERATURE)
    }

    pub fn probabilities(&self, kind: QuestionType, logits: &[f32]) -> Vec<f32> {
        let temperature = self.temperature(kind, logits.len()) as f32;
        let top = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let weights = logits.iter().map(|z| ((z - top) / temperature).exp());
        let weights: Vec<f32> = weights.collect();
        let total: f32 = weights.iter().sum();
        weights.into_iter().map(|weight| weight / total).collect()
    }
}

fn bad_bucket(key: &str, at: &Location) -> Option<Problem> {
    let known = key.split_once(':').is_some_and(|(kind, size)| {
        QuestionType::from_name(kind).is_some() && BUCKET_SIZES.contains(&size)
    });
    let message = "Key should be <choice|score|noul>:<2|3-5|6-10|11+>";
    (!known).then(|| at.problem("calibration", message))
}

fn bad_temperature(value: &Json, at: &Location) -> Option<Problem> {
    match value.as_f64() {
        None => Some(at.not_a_number()),
        Some(temperature) if temperature.is_finite() && temperature > 0.0 => None,
        Some(_) => Some(at.problem("calibration", "Temperature should be a number above 0")),
    }
}
