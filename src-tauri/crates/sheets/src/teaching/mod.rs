//! Taught models: a base model, and a head for each question that labels improved.

mod report;
mod sheet;
mod transfer;

use std::sync::Arc;

use gavel_decision::{Json, ModelName};
use gavel_service::{Lesson, Service, ServiceError, TeachError};
use gavel_store::{Manifest, TaughtQuestion};
use tokio_util::sync::CancellationToken;

pub use report::{QuestionReport, TeachReport};
pub use transfer::TaughtFile;

/// Makes taught models, and moves them between machines.
pub struct Teaching<'a>(pub &'a Service);

impl Teaching<'_> {
    /// Fits a head for each lesson, and saves those that help as the model `name`. If none helps,
    /// nothing is saved. Unless it is to `start_over`, the lessons add to all that `name` and
    /// `from` were taught before.
    ///
    /// Holding `name` against other jobs is the caller's business.
    pub async fn teach(
        &self,
        name: ModelName,
        from: Option<&ModelName>,
        lessons: Vec<Lesson>,
        start_over: bool,
        progress: impl Fn(usize, usize) + Send + Sync,
        cancel: &CancellationToken,
    ) -> Result<TeachReport, ServiceError> {
        self.ensure_no_base(&name)?;
        let mut base = self.0.registry.resolve(from)?;
        let mut own = Manifest::clone(&base.model.manifest);
        let parent = match &own.parent {
            Some(parent) if !own.taught.is_empty() => parent.clone(),
            _ => base.model.name.to_string(),
        };
        let questions_of = |it: &Manifest| it.questions.as_ref()?.as_object().cloned();
        let mut embedded = questions_of(&own).unwrap_or_default();
        let mut earlier = Vec::new();
        if start_over {
            embedded.retain(|id, _| !own.taught.iter().any(|taught| taught.is_under(id)));
            own.taught.clear();
        } else if let Ok(Some(old)) = self.0.store.model(&name)
            && !old.manifest.taught.is_empty()
        {
            embedded.extend(questions_of(&old.manifest).unwrap_or_default());
            earlier.clone_from(&old.manifest.taught);
        }
        embedded.extend((lessons.iter()).map(|it| (it.id.clone(), it.question.clone())));
        let inherited = Vec::from_iter(own.taught.extract_if(.., |it| !earlier.contains(it)));
        // What was learned on other weights is learned again from its texts.
        let fits = |taught: &&TaughtQuestion| {
            let reader = self.0.registry.reader_of(&base, taught);
            reader.is_some_and(|it| it.model.manifest.checkpoint() == taught.basis.checkpoint)
        };
        own.taught = earlier
            .iter()
            .filter(fits)
            .chain(&inherited)
            .cloned()
            .collect();
        earlier.extend(inherited);
        base.model.manifest = Arc::new(own.clone());

        let fitting = self
            .0
            .fitter
            .fit(&base, lessons, &earlier, progress, cancel);
        let (taught, fitted) = fitting.await?;
        let questions = Vec::from_iter(fitted.into_iter().map(QuestionReport::new));
        let report = TeachReport {
            model: name.to_string(),
            from: parent.clone(),
            saved: questions.iter().any(|question| question.kept),
            questions,
        };
        if report.saved {
            let manifest = Manifest {
                description: format!("Taught from {parent}"),
                parent: Some(parent),
                questions: Some(Json::Object(embedded)),
                precision: base.precision,
                taught,
                ..own
            };
            self.0.models.put_unchecked(name, manifest).await?;
        }
        Ok(report)
    }

    /// A taught model can be moved only while its base has a name of its own.
    fn ensure_no_base(&self, name: &ModelName) -> Result<(), ServiceError> {
        match self.0.store.model(name) {
            Ok(Some(model)) if model.manifest.parent.is_none() => {
                Err(TeachError::WouldReplaceBase(name.to_string()).into())
            }
            _ => Ok(()),
        }
    }
}
