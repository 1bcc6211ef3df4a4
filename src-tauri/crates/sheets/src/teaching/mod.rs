//! Taught models: a base model, and a head for each question that labels improved.

mod report;
mod sheet;
mod transfer;

use gavel_decision::{Json, ModelName};
use gavel_service::{Lesson, Service, ServiceError, TeachError};
use gavel_store::Manifest;
use tokio_util::sync::CancellationToken;

pub use report::{QuestionReport, TeachReport};
pub use transfer::TaughtFile;

/// Makes taught models, and moves them between machines.
pub struct Teaching<'a>(pub &'a Service);

impl Teaching<'_> {
    /// Fits a head for each lesson, and saves those that help as the model `name`. If none helps,
    /// nothing is saved. The heads that `from` has for other questions carry over.
    ///
    /// Holding `name` against other jobs is the caller's business.
    pub async fn teach(
        &self,
        name: ModelName,
        from: Option<&ModelName>,
        lessons: Vec<Lesson>,
        progress: impl Fn(usize, usize) + Send + Sync,
        cancel: &CancellationToken,
    ) -> Result<TeachReport, ServiceError> {
        self.ensure_no_base(&name)?;
        let base = self.0.registry.resolve(from)?;
        let own = &base.model.manifest;
        let parent = match &own.parent {
            Some(parent) if !own.taught.is_empty() => parent.clone(),
            _ => base.model.name.to_string(),
        };
        let embedded = own.questions.as_ref().and_then(Json::as_object);
        let mut embedded = embedded.cloned().unwrap_or_default();
        embedded.extend((lessons.iter()).map(|it| (it.id.clone(), it.question.clone())));

        let (taught, fitted) = self.0.fitter.fit(&base, lessons, progress, cancel).await?;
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
                ..Manifest::clone(own)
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
