//! The labelled texts that a taught model keeps, as `examples/<sha256>.json`.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::disk;
use crate::error::Result;
use crate::model::{Blob, KeptExample, TaughtQuestion, is_hex};
use crate::store::Store;

pub(crate) const EXAMPLES: &str = "examples";

impl Store {
    /// Returns their sha256. They go at the next start unless a model names it by then.
    pub fn put_examples(&self, examples: &[KeptExample]) -> Result<String> {
        self.ensure_present()?;
        let _writing = disk::lock(&self.0.writing);
        let bytes = disk::to_json(&self.examples_dir(), &examples)?;
        let sha256 = Blob::of(&bytes).sha256;
        disk::write(&self.examples_dir().join(format!("{sha256}.json")), &bytes)?;
        Ok(sha256)
    }

    pub fn has_examples(&self, taught: &TaughtQuestion) -> bool {
        self.examples_path(taught).is_some_and(|path| path.exists())
    }

    pub fn examples(&self, taught: &TaughtQuestion) -> Result<Option<Vec<KeptExample>>> {
        (self.examples_path(taught)).map_or(Ok(None), |path| disk::read_json(&path))
    }

    /// Those of deleted models too, and what an interrupted write has left.
    pub fn erase_examples(&self) -> Result<()> {
        self.ensure_present()?;
        let _writing = disk::lock(&self.0.writing);
        disk::remove_dir(&self.examples_dir())
    }

    /// Removes the texts that belong to no model, be it listed or restorable.
    pub(crate) fn tidy_examples(&self) -> Result<()> {
        let files = disk::list(&self.examples_dir(), 0)?;
        // Nobody knows which texts a damaged manifest meant.
        if files.is_empty() || !self.damaged_manifests().is_empty() {
            return Ok(());
        }
        let (listed, deleted) = (self.models(), self.deleted_models()?);
        let manifests = listed.iter().map(|model| &*model.manifest);
        let wanted: HashSet<_> = (manifests.chain(deleted.iter().map(|model| &model.manifest)))
            .flat_map(|manifest| &manifest.taught)
            .filter_map(|taught| self.examples_path(taught))
            .collect();
        for (_, path) in files.iter().filter(|(_, path)| !wanted.contains(path)) {
            disk::remove_or_warn(path);
        }
        Ok(())
    }

    fn examples_path(&self, taught: &TaughtQuestion) -> Option<PathBuf> {
        let sha256 = taught.examples.as_ref().filter(|it| is_hex(it, 64))?;
        Some(self.examples_dir().join(format!("{sha256}.json")))
    }

    fn examples_dir(&self) -> PathBuf {
        self.models_dir().join(EXAMPLES)
    }
}
