//! Weights are recognised by a file's name and size. The pull that takes them checks the hash.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::disk;
use crate::error::StoreError;
use crate::model::{Catalog, CatalogEntry};
use crate::pull::HubConfig;

const WEIGHTS: &str = "model.safetensors";

/// Ollaya's models outside our catalog, by the sha256 of their weights.
static OLLAYA_ONLY: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../data/ollaya.json")).expect("a test reads the list")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Ollaya,
    HfCache,
}

/// A catalog model whose weights need no download.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FoundModel {
    pub name: String,
    pub size: u64,
    pub place: Place,
    /// The folder of that store or cache.
    pub folder: PathBuf,
}

/// A model in Ollaya's store that Gavel cannot run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnsupportedModel {
    pub name: String,
    pub reason: String,
    pub instead: String,
}

impl Catalog {
    /// In the catalog's order. Ollaya's store is named where both places have a model.
    pub fn found(&self, config: &HubConfig) -> Vec<FoundModel> {
        let places = [
            (Place::Ollaya, &config.ollaya_models),
            (Place::HfCache, &config.hf_cache),
        ];
        let find = |entry: &CatalogEntry| {
            places.iter().find_map(|&(place, folder)| {
                let folder = folder.as_ref()?;
                let is_there = |entry| has_weights(entry, place, folder);
                let is_whole = match entry.router {
                    Some(_) => self.targets(entry).all(is_there),
                    None => is_there(entry),
                };
                is_whole.then(|| FoundModel {
                    name: entry.name.clone(),
                    size: entry.size,
                    place,
                    folder: folder.clone(),
                })
            })
        };
        self.models.iter().filter_map(find).collect()
    }

    /// By name.
    pub fn found_unsupported(&self, config: &HubConfig) -> Vec<UnsupportedModel> {
        let Some(folder) = &config.ollaya_models else {
            return Vec::new();
        };
        let names: BTreeSet<&String> = (OLLAYA_ONLY.iter())
            .filter_map(|(sha256, name)| ollaya_blob(folder, sha256).is_file().then_some(name))
            .collect();
        let refusal = |name: &String| match self.refusal(&name.parse().ok()?) {
            StoreError::Unsupported {
                name,
                reason,
                instead,
            } => Some(UnsupportedModel {
                name,
                reason,
                instead,
            }),
            _ => None,
        };
        names.into_iter().filter_map(refusal).collect()
    }
}

fn has_weights(entry: &CatalogEntry, place: Place, folder: &Path) -> bool {
    let (Some(weights), Some(source)) = (entry.files.get(WEIGHTS), &entry.source) else {
        return false;
    };
    let paths = match place {
        Place::Ollaya => vec![ollaya_blob(folder, &weights.sha256)],
        Place::HfCache => {
            let repo = folder.join(format!("models--{}", source.repo.replace('/', "--")));
            // Without symlinks, as on Windows, the cache keeps no blobs.
            let snapshot = repo.join("snapshots").join(&source.commit);
            let checkpoint = snapshot.join(entry.folder.as_deref().unwrap_or_default());
            vec![
                repo.join("blobs").join(&weights.sha256),
                checkpoint.join(WEIGHTS),
            ]
        }
    };
    paths.iter().any(|path| disk::size(path) == weights.size)
}

fn ollaya_blob(folder: &Path, sha256: &str) -> PathBuf {
    folder.join("blobs").join(format!("sha256-{sha256}"))
}
