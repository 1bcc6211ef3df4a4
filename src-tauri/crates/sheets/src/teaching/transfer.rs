//! A taught model as a file: its heads and the name of its base, with no weights and no texts.

use gavel_decision::{Calibration, Json, ModelName, Precision, parse_stored_questions};
use gavel_service::{ServiceError, TeachError};
use gavel_store::{LocalModel, Manifest, TaughtQuestion};
use serde::{Deserialize, Serialize};

use super::Teaching;

const FORMAT: &str = "gavel-taught-model";
const VERSION: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TaughtFile {
    format: String,
    version: u32,
    /// The model to pull first.
    base: ModelName,
    wording: Option<String>,
    description: String,
    questions: Option<Json>,
    calibration: Option<Calibration>,
    precision: Option<Precision>,
    taught: Vec<TaughtQuestion>,
}

impl TaughtFile {
    pub fn parse(file: &Json) -> Result<Self, TeachError> {
        if file.get("format").and_then(Json::as_str) != Some(FORMAT) {
            return Err(TeachError::BadFile("`gavel export` did not write it"));
        }
        if file.get("version").and_then(Json::as_f64) > Some(VERSION.into()) {
            return Err(TeachError::BadFile("a newer Gavel wrote it, so update"));
        }
        let damaged = TeachError::BadFile("it is damaged, so export it again");
        let read = serde_json::from_str(&file.to_python()).ok();
        read.filter(Self::is_sound).ok_or(damaged)
    }

    fn is_sound(&self) -> bool {
        let has_its_options = |taught: &TaughtQuestion| {
            (taught.parse()).is_some_and(|it| it.option_count() == taught.head.option_count())
        };
        !self.taught.is_empty()
            && self.taught.iter().all(has_its_options)
            && self
                .questions
                .iter()
                .all(|it| parse_stored_questions(it).is_ok())
    }
}

impl Teaching<'_> {
    pub fn export(&self, name: &ModelName) -> Result<TaughtFile, ServiceError> {
        let model = self.0.registry.get(name)?;
        let manifest = Manifest::clone(&model.model.manifest);
        if manifest.taught.is_empty() {
            return Err(TeachError::NotTaught(name.to_string()).into());
        }
        Ok(TaughtFile {
            format: FORMAT.into(),
            version: VERSION,
            base: self.first_ancestor(model.model),
            wording: manifest.wording,
            description: manifest.description,
            questions: manifest.questions,
            calibration: manifest.calibration,
            precision: model.precision,
            taught: without_texts(manifest.taught),
        })
    }

    /// Builds on the local model that has the weights it was taught on, whatever that is called.
    pub async fn import(
        &self,
        name: ModelName,
        file: TaughtFile,
    ) -> Result<LocalModel, ServiceError> {
        self.ensure_no_base(&name)?;
        let named = self.0.registry.find(&file.base)?;
        let refusal = match named
            .as_ref()
            .is_some_and(|it| self.0.registry.is_whole(it))
        {
            true => TeachError::OtherBase(file.base.to_string()),
            false => TeachError::BaseMissing(file.base.to_string()),
        };
        let pulled =
            (self.0.store.models().into_iter()).filter(|model| model.manifest.parent.is_none());
        let mut candidates = named.into_iter().chain(pulled.map(Into::into));
        let base = candidates.find(|model| {
            file.taught.iter().all(|taught| {
                let reader = self.0.registry.reader_of(model, taught);
                reader.is_some_and(|it| it.model.manifest.checkpoint() == taught.basis.checkpoint)
            })
        });
        let base = base.ok_or(refusal)?.model;
        let manifest = Manifest {
            parent: Some(base.name.to_string()),
            wording: file.wording,
            description: file.description,
            questions: file.questions,
            calibration: file.calibration,
            precision: file.precision,
            taught: without_texts(file.taught),
            ..Manifest::clone(&base.manifest)
        };
        self.0.models.put(name, &base.name, manifest).await
    }

    /// The name that the line of created models began with.
    fn first_ancestor(&self, mut model: LocalModel) -> ModelName {
        // Replacing models can close the line into a ring.
        for _ in self.0.store.models() {
            let parent = model.manifest.parent.as_ref();
            let Some(parent) = parent.and_then(|parent| parent.parse().ok()) else {
                break;
            };
            match self.0.store.model(&parent) {
                Ok(Some(found)) => model = found,
                _ => return parent,
            }
        }
        model.name
    }
}

fn without_texts(mut taught: Vec<TaughtQuestion>) -> Vec<TaughtQuestion> {
    taught.iter_mut().for_each(|it| it.examples = None);
    taught
}
