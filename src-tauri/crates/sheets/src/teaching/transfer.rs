//! A taught model as a file: what it learned and the name of its base, with no weights. It holds
//! labelled texts only where the model answers from them.

use gavel_decision::{Calibration, Json, ModelName, Precision, parse_stored_questions};
use gavel_service::{ServiceError, TeachError};
use gavel_store::{KeptExample, LocalModel, Manifest, TaughtQuestion};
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
    /// Those of each taught question that has no head.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    texts: Vec<Vec<KeptExample>>,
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
            let has = |count| taught.head.iter().all(|head| head.option_count() == count);
            taught.parse().is_some_and(|it| has(it.option_count()))
        };
        !self.taught.is_empty()
            && self.taught.iter().filter(|it| it.head.is_none()).count() == self.texts.len()
            && self.taught.iter().all(has_its_options)
            && self
                .questions
                .iter()
                .all(|it| parse_stored_questions(it).is_ok())
    }
}

impl Teaching<'_> {
    pub async fn export(&self, name: &ModelName) -> Result<TaughtFile, ServiceError> {
        let model = self.0.registry.get(name)?;
        let manifest = Manifest::clone(&model.model.manifest);
        if manifest.taught.is_empty() {
            return Err(TeachError::NotTaught(name.to_string()).into());
        }
        let mut texts = Vec::new();
        for taught in Vec::from_iter(
            manifest
                .taught
                .iter()
                .filter(|it| it.head.is_none())
                .cloned(),
        ) {
            let kept = self
                .0
                .store
                .with(move |store| store.examples(&taught))
                .await?;
            texts.push(kept.ok_or_else(|| TeachError::TextsErased(name.to_string()))?);
        }
        Ok(TaughtFile {
            format: FORMAT.into(),
            version: VERSION,
            texts,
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
        let mut taught = without_texts(file.taught);
        let headless = Vec::from_iter(taught.iter_mut().filter(|it| it.head.is_none()));
        for (taught, texts) in headless.into_iter().zip(file.texts) {
            taught.examples = Some(
                self.0
                    .store
                    .with(move |store| store.put_examples(&texts))
                    .await?,
            );
        }
        let manifest = Manifest {
            parent: Some(base.name.to_string()),
            wording: file.wording,
            description: file.description,
            questions: file.questions,
            calibration: file.calibration,
            precision: file.precision,
            taught,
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
