//! Models made from local ones. They share their base's files.

use gavel_decision::{Calibration, Json, ModelName, Precision, parse_questions};
use gavel_store::{DeletedModel, LocalModel, Manifest, Store};
use jiff::Timestamp;

use super::Models;
use crate::error::ServiceError;
use crate::events::Event;
use crate::registry::canonical;
use crate::tasks::uninterrupted;

/// What a created model changes. `None` inherits from `from`.
#[derive(Debug, Clone)]
pub struct Recipe {
    pub from: ModelName,
    pub questions: Option<Json>,
    pub calibration: Option<Calibration>,
    pub precision: Option<Precision>,
    pub license: Option<String>,
    pub description: Option<String>,
}

impl Models {
    /// Replaces a namesake, which stays restorable if a person made it.
    pub async fn create(
        &self,
        name: ModelName,
        recipe: Recipe,
    ) -> Result<LocalModel, ServiceError> {
        if let Some(questions) = &recipe.questions {
            parse_questions(questions).map_err(ServiceError::Invalid)?;
        }
        let (parent, base) = self.base(&recipe.from)?;
        let manifest = Manifest {
            parent: Some(parent.to_string()),
            questions: recipe.questions.or(base.questions),
            calibration: recipe.calibration.or(base.calibration),
            precision: recipe.precision.or(base.precision),
            license: recipe.license.unwrap_or(base.license),
            description: recipe.description.unwrap_or(base.description),
            ..base
        };
        self.put(name, &recipe.from, manifest).await
    }

    pub async fn copy(
        &self,
        source: &ModelName,
        destination: ModelName,
    ) -> Result<(), ServiceError> {
        let (_, manifest) = self.base(source)?;
        if *source != destination {
            self.put(destination, source, manifest).await?;
        }
        Ok(())
    }

    /// The versions replaced or deleted in the last 30 days, newest first. Each is listed once, and
    /// none that is back.
    pub async fn deleted(&self) -> Result<Vec<DeletedModel>, ServiceError> {
        let mut listed = Vec::<DeletedModel>::new();
        for version in self.store.with(|store| store.deleted_models()).await? {
            let (name, manifest) = (&version.name, &version.manifest);
            let is_back =
                matches!(self.store.model(name), Ok(Some(it)) if *it.manifest == *manifest);
            let is_listed = (listed.iter()).any(|it| it.name == *name && it.manifest == *manifest);
            if !is_back && !is_listed {
                listed.push(version);
            }
        }
        Ok(listed)
    }

    /// Brings back the version deleted at that time, or the latest.
    pub async fn restore(
        &self,
        name: ModelName,
        deleted_at: Option<Timestamp>,
    ) -> Result<(), ServiceError> {
        self.jobs.ensure_unused(&name)?;
        let restore = move |store: &Store| store.restore_model(&name, deleted_at);
        self.store.change(Event::Models, restore).await?;
        self.pool.unload_removed().await;
        self.pool.check_in_background();
        Ok(())
    }

    /// A local model's own name, and its manifest with the precision that `name` asks for.
    fn base(&self, name: &ModelName) -> Result<(ModelName, Manifest), ServiceError> {
        let found = self.registry.get(name)?;
        let manifest = Manifest {
            precision: found.precision,
            ..Manifest::clone(&found.model.manifest)
        };
        Ok((found.model.name, manifest))
    }

    pub async fn put(
        &self,
        name: ModelName,
        base: &ModelName,
        manifest: Manifest,
    ) -> Result<LocalModel, ServiceError> {
        self.jobs.ensure_unused(&canonical(name.clone()))?;
        // The base may have been deleted, with its files, since it was read.
        let outcome = self.put_unchecked(name, manifest).await;
        outcome.or_else(|error| self.base(base).and(Err(error)))
    }

    /// For a job that holds the name itself.
    pub async fn put_unchecked(
        &self,
        name: ModelName,
        manifest: Manifest,
    ) -> Result<LocalModel, ServiceError> {
        let models = self.clone();
        uninterrupted(async move {
            let put = move |store: &Store| store.put_model(&name, &manifest);
            let saved = models.store.change(Event::Models, put).await;
            models.pool.unload_removed().await;
            models.pool.check_in_background();
            saved
        })
        .await
    }
}
