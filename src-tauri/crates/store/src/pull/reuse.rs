//! Files that are already on this machine. Other programs' files are only ever opened to be read.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use super::checksum::Hasher;
use super::config::HubConfig;
use super::hub::RemoteFile;
use crate::disk;
use crate::error::{IoContext, Result};
use crate::model::Blob;
use crate::store::Store;
use crate::store::models::STAGED_PREFIX;

/// Files of the right name and size in the Hugging Face cache and Ollaya's store, not yet verified.
pub(super) fn candidates(config: &HubConfig, file: &RemoteFile) -> Vec<PathBuf> {
    let hash = file.checksum.hex();
    let mut paths = Vec::new();
    if let Some(cache) = &config.hf_cache {
        // The cache names small files by git id, and without symlinks keeps no blobs at all.
        let repo = cache.join(format!("models--{}", file.source.repo.replace('/', "--")));
        let snapshot = repo.join("snapshots").join(&file.source.commit);
        paths.push(snapshot.join(&file.path));
        let repos = fs::read_dir(cache).into_iter().flatten().flatten();
        paths.extend(repos.map(|repo| repo.path().join("blobs").join(hash)));
    }
    if let Some(models) = &config.ollaya_models {
        paths.push(models.join("blobs").join(format!("sha256-{hash}")));
    }
    let mut paths: Vec<_> = paths.iter().flat_map(fs::canonicalize).collect();
    paths.retain(|path| path.is_file() && disk::size(path) == file.size);
    paths.dedup();
    paths
}

/// A hard link to `source` in the staging folder, where the file system allows one.
pub(super) fn link(store: &Store, source: &Path) -> Option<TempPath> {
    let made = Builder::new()
        .prefix(STAGED_PREFIX)
        .make_in(store.staging_dir(), |path| fs::hard_link(source, path));
    Some(made.ok()?.into_temp_path())
}

/// A copy of `source` in the staging folder. `tick` gets the bytes done, and may stop the copy.
pub(super) fn copy(
    store: &Store,
    source: &Path,
    tick: impl Fn(u64) -> Result<()>,
) -> Result<(TempPath, Blob)> {
    let dir = store.staging_dir();
    let made = Builder::new().prefix(STAGED_PREFIX).tempfile_in(&dir);
    let (mut file, path) = made.failed_to("write in", &dir)?.into_parts();
    let hasher = Hasher::of_file(source, |chunk, done| {
        file.write_all(chunk).failed_to("write in", &dir)?;
        tick(done)
    })?;
    file.sync_all().failed_to("write in", &dir)?;
    Ok((path, hasher.blob()))
}

/// Links or copies `source` into the store, if it really is `blob`.
pub(super) fn adopt(
    store: &Store,
    source: &Path,
    blob: &Blob,
    tick: impl Fn(u64) -> Result<()>,
) -> Result<bool> {
    let (staged, found) = match link(store, source) {
        Some(staged) => {
            let found = Hasher::of_file(&staged, |_, done| tick(done))?.blob();
            (staged, found)
        }
        None => copy(store, source, tick)?,
    };
    if found == *blob {
        store.place_blob(&staged, blob)?;
    }
    Ok(found == *blob)
}
