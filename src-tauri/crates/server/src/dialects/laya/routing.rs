//! Which checkpoint answers a state, and why. The reasons are laya-serve's wire strings.

use gavel_decision::{Detection, Finding, Json, ModelName, Questions, is_english_tag, round4};
use gavel_service::{Service, ServiceError};
use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::checkpoints::{
    BUNDLE_REPO, Checkpoint, Checkpoints, ENGLISH, MULTILINGUAL, TYPED_DECISIONS,
};
use super::config::Config;
use super::errors::{invalid, quoted, spelling};
use crate::error::ApiError;

/// The question ids that typed-decisions was trained on.
const WORKFLOWS: [(&str, &str); 4] = [
    (
        "agent_trace_observability",
        "action needs_review outcome risk urgency",
    ),
    (
        "customer_service",
        "action category churn_risk needs_human urgency",
    ),
    (
        "invoice_processing",
        "discrepancy_severity disposition duplicate matches_order urgency",
    ),
    (
        "security_incidents",
        "credential_compromise disposition severity true_positive urgency",
    ),
];

#[derive(Clone, Serialize, ToSchema)]
pub(super) struct LayaRouting {
    /// The checkpoint or local model that answered.
    pub model: String,
    repo: String,
    reason: String,
    /// Null if a control or a workflow decided.
    #[schema(required)]
    detection: Option<LayaDetection>,
    /// The typed-decisions workflow that has exactly these question ids.
    #[schema(required)]
    workflow: Option<&'static str>,
}

#[derive(Clone, Serialize, ToSchema)]
struct LayaDetection {
    script: String,
    /// Each script's share of the letters.
    script_profile: IndexMap<String, f64>,
    #[schema(required)]
    language: Option<&'static str>,
    is_english: bool,
    language_undecided: bool,
    diacritic_rate: f64,
    non_latin_fraction: f64,
    /// A foreign line in an English state.
    #[schema(required)]
    mixed_segment: Option<String>,
}

/// The controls that choose a checkpoint.
pub(super) struct Steering {
    pub model: Option<Pin>,
    /// With the name as it was sent.
    pub task: Option<(Checkpoint, String)>,
    pub lang: Option<String>,
    pub lang_guess: Option<String>,
}

#[derive(Clone)]
pub(super) enum Pin {
    Checkpoint(Checkpoint),
    Local(ModelName),
}

/// What a request's `model` asks for. `None` leaves it to the router.
pub(super) fn pin(
    model: Option<&Json>,
    checkpoints: &Checkpoints,
    service: &Service,
) -> Result<Option<Pin>, ApiError> {
    let Some(sent) = model.and_then(Json::as_str) else {
        return Ok(None);
    };
    let name = sent.trim().to_lowercase();
    let own_repo = name.strip_prefix("convaiinnovations/");
    let own_repo =
        own_repo.filter(|repo| ["laya-multilingual", "laya-typed-decisions"].contains(repo));
    if let Some(checkpoint) = checkpoints.find(own_repo.unwrap_or(&name)) {
        return Ok(Some(Pin::Checkpoint(checkpoint.clone())));
    }
    if let Some(local) = (sent.parse().ok()).filter(|local| service.registry.has_model(local)) {
        return Ok(Some(Pin::Local(local)));
    }
    if name != BUNDLE_REPO && (name.contains(['/', '\\']) || name.starts_with(['.', '~'])) {
        let unknown = checkpoints.unknown(&quoted(sent));
        return Err(invalid(
            unknown + ", or omit model to let the router choose",
        ));
    }
    Ok(None)
}

pub(super) fn task(
    task: &Json,
    checkpoints: &Checkpoints,
) -> Result<(Checkpoint, String), ApiError> {
    let found = task.as_str().and_then(|name| checkpoints.find(name));
    let found = found.ok_or_else(|| invalid(checkpoints.unknown(&spelling(task))))?;
    Ok((found.clone(), spelling(task)))
}

pub(super) struct Router<'a> {
    pub config: &'a Config,
    pub service: &'a Service,
    pub steering: &'a Steering,
    pub questions: &'a Questions,
}

impl Router<'_> {
    pub fn route(&self, state: &Json) -> Result<(ModelName, LayaRouting), ServiceError> {
        let by_model = |name: &str| format!("explicit model={}", quoted(name));
        match (&self.steering.model, &self.steering.task) {
            (Some(Pin::Checkpoint(pinned)), _) => Ok(to(pinned, by_model(&pinned.name))),
            (Some(Pin::Local(name)), _) => self.to_local(name, by_model(&name.to_string())),
            (None, Some((pinned, sent))) => Ok(to(pinned, format!("explicit task={sent}"))),
            (None, None) => self.choose(state),
        }
    }

    fn choose(&self, state: &Json) -> Result<(ModelName, LayaRouting), ServiceError> {
        let (checkpoints, workflow) = (&self.config.checkpoints, self.workflow());
        let mut detection = None;
        let (name, reason) = self.by_controls(workflow).unwrap_or_else(|| {
            by_language(detection.insert(Detection::of(state)), &checkpoints.default)
        });
        let chosen = checkpoints.find(name);
        let (model, routing) = match chosen.filter(|it| self.service.registry.has_model(&it.model))
        {
            Some(chosen) => to(chosen, reason),
            None => {
                let default = self.service.registry.default_model();
                let reason =
                    format!("{reason}; {name} is not installed, so the default model answers");
                self.to_local(&default.ok_or(ServiceError::NoDefaultModel)?, reason)?
            }
        };
        let routing = LayaRouting {
            detection: detection.map(LayaDetection::new),
            workflow,
            ..routing
        };
        Ok((model, routing))
    }

    fn workflow(&self) -> Option<&'static str> {
        let mut ids: Vec<_> = self.questions.keys().map(String::as_str).collect();
        ids.sort_unstable();
        let has_them = |(_, known): &(&str, &str)| known.split(' ').eq(ids.iter().copied());
        WORKFLOWS.into_iter().find(has_them).map(|(name, _)| name)
    }

    fn by_controls(&self, workflow: Option<&str>) -> Option<(&str, String)> {
        if let Some(workflow) = workflow.filter(|_| self.config.auto_task) {
            let reason = format!("question ids match the '{workflow}' typed-decisions workflow");
            return Some((TYPED_DECISIONS, reason));
        }
        if let Some(lang) = &self.steering.lang
            && let Some(is_english) = is_english_tag(lang)
        {
            let name = if is_english { ENGLISH } else { MULTILINGUAL };
            return Some((name, format!("explicit lang={}", quoted(lang))));
        }
        let (name, guess) = match is_english_tag(self.steering.lang_guess.as_ref()?)? {
            true => (ENGLISH, "English"),
            false => (MULTILINGUAL, "non-English"),
        };
        let reason = format!("lang_guess: the caller identified this as {guess} text");
        Some((name, reason))
    }

    fn to_local(
        &self,
        name: &ModelName,
        reason: String,
    ) -> Result<(ModelName, LayaRouting), ServiceError> {
        let found = self.service.registry.resolve(Some(name))?;
        let source = found.model.manifest.source.clone();
        let local = Checkpoint {
            name: self.config.checkpoints.name_of(name),
            repo: source.map_or_else(|| name.to_string(), |source| source.repo),
            model: name.clone(),
        };
        Ok(to(&local, reason))
    }
}

fn to(checkpoint: &Checkpoint, reason: String) -> (ModelName, LayaRouting) {
    let routing = LayaRouting {
        model: checkpoint.name.clone(),
        repo: checkpoint.repo.clone(),
        reason,
        detection: None,
        workflow: None,
    };
    (checkpoint.model.clone(), routing)
}

fn by_language<'a>(detection: &Detection, default: &'a str) -> (&'a str, String) {
    const UNREADABLE: &str = "the English checkpoint cannot read it";
    let by_default = |why| (default, format!("{why}; using default ({default})"));
    let reason = match &detection.finding {
        Finding::English => return (ENGLISH, "English Latin text".into()),
        Finding::NoLetters => return by_default("no letters detected in state"),
        Finding::Undecided => {
            return by_default("Latin script, language not identified and no non-English letters");
        }
        Finding::OtherScript(script) => format!(
            "non-Latin script ({script}, {:.0}% of letters); {UNREADABLE}",
            100.0 * detection.non_latin_fraction()
        ),
        Finding::Mixed(code, line) => format!(
            "Latin script, mostly English, but a line or field reads as '{code}' ({}); {UNREADABLE}",
            quoted(&line.chars().take(60).collect::<String>())
        ),
        Finding::Foreign(code) => {
            format!("Latin script but language looks like '{code}', not English")
        }
        Finding::Accented => format!(
            "Latin script, language not identified but {:.0}% non-English letters; \
             not safe for the English checkpoint",
            100.0 * detection.diacritic_rate
        ),
    };
    (MULTILINGUAL, reason)
}

impl LayaDetection {
    fn new(detection: Detection) -> Self {
        let (language, mixed_segment) = match &detection.finding {
            Finding::English => (Some("en"), None),
            Finding::Foreign(code) => (Some(*code), None),
            Finding::Mixed(code, line) => (Some(*code), Some(line.clone())),
            _ => (None, None),
        };
        LayaDetection {
            script: detection.script().into(),
            language,
            is_english: matches!(
                detection.finding,
                Finding::English | Finding::Undecided | Finding::NoLetters
            ),
            language_undecided: language.is_none(),
            diacritic_rate: round4(detection.diacritic_rate),
            non_latin_fraction: round4(detection.non_latin_fraction()),
            mixed_segment,
            script_profile: detection.scripts,
        }
    }
}
