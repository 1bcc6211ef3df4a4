//! The models that can be pulled by a short name.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use gavel_decision::{Calibration, ModelName};
use serde::Deserialize;

use super::manifest::{Blob, Manifest, Router, Source};
use crate::error::StoreError;

/// Suggested in place of a model that cannot run.
pub(crate) const SAFE_PICK: &str = "gavel:base";

pub(crate) const WEIGHTS: &str = "model.safetensors";

/// The catalog in the binary.
pub fn catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
        Catalog::parse(include_str!("../../data/catalog.json")).expect("a test reads the catalog")
    });
    &CATALOG
}

#[derive(Debug, Clone, Deserialize)]
pub struct Catalog {
    /// In the order to show them.
    pub models: Vec<CatalogEntry>,
    #[serde(default)]
    unsupported: Vec<UnsupportedFamily>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CatalogEntry {
    /// In its shortest form, with the tag.
    pub name: String,
    pub aliases: Vec<String>,
    pub description: String,
    /// Bytes to download, with those of its parts or its router's targets.
    #[serde(skip)]
    pub size: u64,
    /// ISO 639-1 codes, or `multilingual`.
    pub languages: Vec<String>,
    pub license: String,
    pub reads_images: bool,
    pub reads_examples: bool,
    /// Offered at first run.
    pub featured: bool,
    /// Whether Gavel was run on these very weights, rather than on random ones of their layout.
    pub real_weights_tested: bool,
    pub router: Option<Router>,
    /// The entries whose checkpoints are blended with its own.
    pub(crate) parts: Vec<String>,
    pub source: Option<Source>,
    /// The checkpoint's folder in the repo, if not the root.
    pub(crate) folder: Option<String>,
    /// The files whose hashes we know. Any others are checked against the hub's listing.
    pub(crate) files: BTreeMap<String, Blob>,
    pub(crate) all_files_pinned: bool,
    wording: Option<String>,
    calibration: Option<Calibration>,
}

/// Models that Ollaya offers and Gavel cannot run, under any tag.
#[derive(Debug, Clone, Deserialize)]
struct UnsupportedFamily {
    model: String,
    reason: String,
    instead: String,
}

impl Catalog {
    /// Reads a catalog in the format of `data/catalog.json`.
    pub fn parse(json: &str) -> Result<Self, serde_json::Error> {
        let mut catalog: Self = serde_json::from_str(json)?;
        let own_size = |entry: &CatalogEntry| entry.files.values().map(|b| b.size).sum::<u64>();
        let sizes: Vec<u64> = (catalog.models.iter())
            .map(|entry| own_size(entry) + catalog.targets(entry).map(own_size).sum::<u64>())
            .collect();
        for (entry, size) in catalog.models.iter_mut().zip(sizes) {
            entry.size = size;
        }
        Ok(catalog)
    }

    /// By name or alias.
    pub fn find(&self, name: &ModelName) -> Option<&CatalogEntry> {
        let name = name.to_string();
        let is_named = |entry: &&CatalogEntry| entry.name == name || entry.aliases.contains(&name);
        self.models.iter().find(is_named)
    }

    /// Its router's targets, or its parts.
    pub(crate) fn targets(&self, entry: &CatalogEntry) -> impl Iterator<Item = &CatalogEntry> {
        let routes = entry.router.iter().flat_map(|it| it.routes.values());
        routes
            .chain(&entry.parts)
            .filter_map(|target| self.models.iter().find(|entry| entry.name == *target))
    }

    /// The entry with these weights, under whatever name they arrived.
    pub(crate) fn find_by_weights(&self, files: &BTreeMap<String, Blob>) -> Option<&CatalogEntry> {
        let weights = files.get(WEIGHTS)?;
        let has_them = |entry: &&CatalogEntry| entry.files.get(WEIGHTS) == Some(weights);
        (self.models.iter()).find(|entry| entry.parts.is_empty() && has_them(entry))
    }

    /// Why no model of that family can run, and one to use instead, if the catalog says.
    pub(crate) fn unsupported(&self, name: &ModelName) -> Option<(&str, &str)> {
        let family = self
            .unsupported
            .iter()
            .find(|it| it.model == name.model())?;
        Some((&family.reason, &family.instead))
    }

    /// Why a name that is neither in the catalog nor a hub repo cannot be pulled.
    pub(crate) fn refusal(&self, name: &ModelName) -> StoreError {
        let unsupported = |reason: &str, instead: &str| StoreError::Unsupported {
            name: name.to_string(),
            reason: reason.to_owned(),
            instead: instead.to_owned(),
        };
        // The shortest form has a `/` only outside the default registry's library.
        if name.to_string().contains('/') {
            let reason =
                "it pulls only from its catalog and from Hugging Face, as hf.co/<org>/<repo>";
            return unsupported(reason, SAFE_PICK);
        }
        match self.unsupported(name) {
            Some((reason, instead)) => unsupported(reason, instead),
            None => {
                let names = self.models.iter().map(|entry| entry.name.as_str());
                StoreError::NotInCatalog {
                    name: name.to_string(),
                    known: names.collect::<Vec<_>>().join(", "),
                }
            }
        }
    }
}

impl CatalogEntry {
    /// Whether that is this model, and not another under its name.
    pub fn is(&self, manifest: &Manifest) -> bool {
        manifest.router == self.router
            && manifest.files.get(WEIGHTS) == self.files.get(WEIGHTS)
            && manifest.parts.len() == self.parts.len()
    }

    /// Its manifest, still without files and facts.
    pub(crate) fn manifest(&self) -> Manifest {
        Manifest {
            source: self.source.clone(),
            router: self.router.clone(),
            description: self.description.clone(),
            license: self.license.clone(),
            languages: self.languages.clone(),
            wording: self.wording.clone(),
            calibration: self.calibration.clone(),
            ..Manifest::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use gavel_decision::QuestionType;

    use super::*;

    #[test]
    fn the_deciders_have_their_published_temperatures() {
        for (name, published) in [
            ("decider:0.8b", [1.03; 3]),
            ("decider", [2.465, 2.833, 0.05]),
            ("decider:2b-v10", [1.3; 3]),
            ("decider:2b-vision", [1.0; 3]),
        ] {
            let entry = catalog().find(&name.parse().unwrap()).unwrap();
            let calibration = entry.manifest().calibration.unwrap();
            let found = QuestionType::ALL.map(|kind| calibration.temperature(kind, 2));
            assert_eq!(found, published, "{name}");
        }
    }
}
