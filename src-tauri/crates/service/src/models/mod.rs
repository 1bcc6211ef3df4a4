//! Getting, making, showing and deleting models.

mod create;
mod found;
mod inspector;
mod relocate;
mod sources;
mod transfers;

use std::sync::Arc;

use gavel_decision::ModelName;
use gavel_store::LocalModel;
use serde_json::json;

use crate::error::ServiceError;
use crate::events::Event;
use crate::jobs::Jobs;
use crate::pool::ModelPool;
use crate::registry::{Registry, canonical};
use crate::runner::Choice;
use crate::self_check::{SelfCheck, SelfChecks};
use crate::settings::LiveSettings;
use crate::storage::Storage;
use crate::tasks::{blocking, uninterrupted};
pub use create::Recipe;
pub use sources::HubFolder;

#[derive(Debug, Clone)]
pub struct Shown {
    pub model: LocalModel,
    /// `None` for a router.
    pub self_check: Option<SelfCheck>,
    pub choice: Choice,
    /// For a router, whether all its targets have one.
    pub has_act_head: bool,
}

#[derive(Clone)]
pub struct Models {
    store: Storage,
    settings: Arc<LiveSettings>,
    registry: Registry,
    checks: Arc<SelfChecks>,
    pool: Arc<ModelPool>,
    jobs: Arc<Jobs>,
}

impl Models {
    pub(crate) fn new(
        registry: &Registry,
        checks: &Arc<SelfChecks>,
        pool: &Arc<ModelPool>,
        jobs: &Arc<Jobs>,
    ) -> Self {
        Models {
            store: registry.store.clone(),
            settings: Arc::clone(&registry.settings),
            registry: registry.clone(),
            checks: Arc::clone(checks),
            pool: Arc::clone(pool),
            jobs: Arc::clone(jobs),
        }
    }

    pub fn show(&self, name: &ModelName) -> Result<Shown, ServiceError> {
        let resolved = self.registry.resolve(Some(name))?;
        let mut targets = self.registry.targets(&resolved).into_iter().flatten();
        Ok(Shown {
            has_act_head: targets.all(|target| {
                target
                    .model
                    .manifest
                    .facts
                    .as_ref()
                    .is_some_and(|facts| facts.has_act_head)
            }),
            // Read first, so that a check which ends now is never shown with the choice from before it.
            self_check: self.checks.of(&resolved.model.manifest),
            choice: self
                .checks
                .choose(&resolved.model.manifest, resolved.precision),
            model: resolved.model,
        })
    }

    /// Drops the name and the files that nothing else uses, and unloads the model once idle.
    pub async fn delete(&self, name: ModelName) -> Result<(), ServiceError> {
        let name = match self.store.model(&name) {
            Ok(None) => canonical(name),
            _ => name,
        };
        self.jobs.ensure_unused(&name)?;
        let models = self.clone();
        uninterrupted(async move {
            let was_default = models.settings.get().default_model.as_ref() == Some(&name);
            models
                .store
                .change(Event::Models, move |store| store.delete(&name))
                .await?;
            models.pool.unload_removed().await;
            // A copy may have been relying on this name's self-check.
            models.pool.check_in_background();
            if was_default {
                models
                    .remember_default(models.store.models().pop().map(|oldest| oldest.name))
                    .await;
            }
            Ok(())
        })
        .await
    }

    /// Failing to is no reason to fail a pull or a delete: the oldest model is the fallback.
    async fn remember_default(&self, name: Option<ModelName>) {
        const KEY: &str = "default_model";
        let settings = Arc::clone(&self.settings);
        let save = move || settings.save(|_| vec![(KEY.into(), json!(name))]);
        if self.settings.get().fixed_by(KEY).is_none()
            && let Err(error) = blocking(save).await
        {
            tracing::warn!("the default model was not saved: {error}");
        }
    }
}
