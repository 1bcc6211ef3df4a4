//! Getting, making, showing and deleting models.

mod create;
mod found;
mod inspector;
mod relocate;
mod sources;
mod transfers;

use std::sync::Arc;

use gavel_decision::ModelName;
use gavel_store::Store;
use serde_json::json;

use crate::error::ServiceError;
use crate::events::Event;
use crate::jobs::Jobs;
use crate::pool::ModelPool;
use crate::registry::{Registry, canonical};
use crate::self_check::SelfChecks;
use crate::settings::LiveSettings;
use crate::storage::Storage;
use crate::tasks::{blocking, uninterrupted};
pub use create::Recipe;
pub use sources::HubFolder;

#[derive(Clone)]
pub struct Models {
    pub(crate) store: Storage,
    pub(crate) settings: Arc<LiveSettings>,
    pub(crate) registry: Registry,
    pub(crate) checks: Arc<SelfChecks>,
    pub(crate) pool: Arc<ModelPool>,
    pub(crate) jobs: Arc<Jobs>,
}

impl Models {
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
            let delete = move |store: &Store| store.delete(&name);
            models.store.change(Event::Models, delete).await?;
            models.pool.unload_removed().await;
            // A copy may have been relying on this name's self-check.
            models.pool.check_in_background();
            if was_default {
                let oldest = models.store.models().pop().map(|model| model.name);
                models.remember_default(oldest).await;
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
