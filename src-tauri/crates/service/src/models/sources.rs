//! Getting a model that a server needs before it can answer. Nobody lists or cancels this, so it
//! is no job, and it leaves the default model as it is.

use std::path::Path;

use gavel_decision::ModelName;
use gavel_store::{Catalog, LocalModel};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::Models;
use crate::error::ServiceError;

/// A checkpoint that lies in a folder of a hub repo.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HubFolder {
    pub repo: String,
    /// A branch, a tag or a commit.
    pub revision: String,
    /// `None` is the repo's root.
    pub folder: Option<String>,
}

impl Models {
    /// Pulls `name` unless it is local: from `folder` if one is given, else as any pull would.
    pub async fn ensure_pulled(
        &self,
        name: &ModelName,
        folder: Option<&HubFolder>,
    ) -> Result<LocalModel, ServiceError> {
        if let Some(local) = self.store.model(name)? {
            return Ok(local);
        }
        tracing::info!("pulling {name}");
        let mut puller = self.puller();
        if let Some(from) = folder {
            let entry = json!({
                "name": name.to_string(),
                "source": {"repo": from.repo, "commit": from.revision},
                "folder": from.folder,
            });
            let catalog = Catalog::parse(&json!({"models": [entry]}).to_string());
            puller = puller.with_catalog(catalog.map_err(|_| ServiceError::Internal)?);
        }
        Ok(puller.pull(name, |_| {}, CancellationToken::new()).await?)
    }

    /// Makes `name` what the folder holds now.
    pub async fn ensure_imported(
        &self,
        name: &ModelName,
        folder: &Path,
    ) -> Result<LocalModel, ServiceError> {
        tracing::info!("importing {} as {name}", folder.display());
        let puller = self.puller();
        let imported = puller.import(name, folder, |_| {}, CancellationToken::new());
        Ok(imported.await?)
    }
}
