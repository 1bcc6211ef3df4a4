//! Moves the models folder. The old one stays whole and in use until the new one is verified.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::disk;
use crate::error::{IoContext, Result, StoreError};
use crate::model::Blob;
use crate::pull::{Hasher, Phase, Progress};
use crate::store::models::{EXAMPLES, PREPARED, VERDICTS};
use crate::store::{MODELS_LOCK, MODELS_MARKER, ModelsFolder, Store};

/// What a move makes inside a chosen folder that has other things in it.
const SUBFOLDER: &str = "gavel-models";
/// Marks a folder as a move's own, so that another may finish what a crash cut short.
const UNFINISHED_MARKER: &str = "moving";
/// They do not change while no pull runs.
const LARGE: [&str; 2] = ["blobs", "partial"];
const SMALL: [&str; 6] = [
    "manifests",
    "presets",
    "trash",
    "unfinished",
    EXAMPLES,
    VERDICTS,
];
const DEEPEST_FILE: usize = 6;

/// The folder that a move has left, which loaded models may still be reading.
#[must_use]
pub struct Vacated(ModelsFolder);

impl Vacated {
    /// Deletes Gavel's own files, and the folder if nothing else is in it.
    pub fn clear(self) {
        let dir = self.0.path.clone();
        drop(self.0);
        clear(&dir);
    }
}

impl Store {
    /// The folder that would hold the models if a person chose `chosen`.
    pub fn destination(&self, chosen: &Path) -> Result<PathBuf> {
        let refuse = |why: &str| {
            let chosen = chosen.display();
            StoreError::Invalid(format!("cannot move the models to {chosen}: {why}"))
        };
        let (Some(parent), true) = (chosen.parent().or(Some(chosen)), chosen.is_absolute()) else {
            return Err(refuse("give the folder's whole path"));
        };
        let missing = |_| refuse("the folder above it is missing; is its drive connected?");
        let real = (chosen.canonicalize().or_else(|_| parent.canonicalize())).map_err(missing)?;
        let current = self.models_dir();
        if real.starts_with(current.canonicalize().failed_to("open", &current)?) {
            return Err(refuse("they are there already; choose another folder"));
        }
        let is_free = |dir: &PathBuf| match fs::read_dir(dir) {
            Ok(mut entries) => entries.next().is_none() || dir.join(UNFINISHED_MARKER).exists(),
            Err(_) => !dir.exists(),
        };
        let candidates = [chosen.to_owned(), chosen.join(SUBFOLDER)];
        let free = candidates.into_iter().find(is_free);
        free.ok_or_else(|| refuse("it holds models already; choose an empty folder"))
    }

    /// Copies and verifies everything, calls `save` to record the change, and then switches.
    ///
    /// No pull or import may run meanwhile. An error from `report` stops the move.
    pub fn relocate(
        &self,
        to: &Path,
        report: impl Fn(Progress) -> Result<()>,
        save: impl FnOnce() -> Result<()>,
    ) -> Result<Vacated> {
        self.ensure_present()?;
        disk::write(&to.join(UNFINISHED_MARKER), b"")?;
        let vacated = (self.copy_and_switch(to, report, save)).inspect_err(|_| clear(to))?;
        disk::remove_or_warn(&to.join(UNFINISHED_MARKER));
        Ok(vacated)
    }

    fn copy_and_switch(
        &self,
        to: &Path,
        report: impl Fn(Progress) -> Result<()>,
        save: impl FnOnce() -> Result<()>,
    ) -> Result<Vacated> {
        let from = self.models_dir();
        remove_contents(to);
        let _holds: Vec<_> = (self.models().iter())
            .map(|model| self.hold(&model.manifest))
            .collect();
        let large = files(&from, &LARGE)?;
        let total = large.iter().map(|(_, path)| disk::size(path)).sum();
        let progress = |phase, completed| Progress {
            phase,
            blob: None,
            completed,
            total,
        };
        let mut done = 0;
        let mut expected = Vec::new();
        for (name, source) in &large {
            let target = to.join(name);
            let tick = |bytes| report(progress(Phase::Downloading, done + bytes));
            let blob = copy(source, &target, tick)?;
            let named = name.strip_prefix("blobs/sha256-");
            if named.is_some_and(|sha256| sha256 != blob.sha256) {
                let why = "it no longer matches its hash; pull its model again, then move";
                return Err(StoreError::damaged(source, why));
            }
            done += blob.size;
            expected.push((target, blob));
        }
        for (target, blob) in &expected {
            verify(target, blob, || report(progress(Phase::Verifying, total)))?;
        }

        report(progress(Phase::Writing, total))?;
        let _writing = disk::lock(&self.0.writing);
        for (name, source) in files(&from, &SMALL)? {
            let target = to.join(name);
            verify(&target, &copy(&source, &target, |_| Ok(()))?, || Ok(()))?;
        }
        let folder = ModelsFolder::open(to.to_owned())?;
        save()?;
        Ok(Vacated(self.switch_to(folder)))
    }
}

fn files(dir: &Path, folders: &[&str]) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for folder in folders {
        let listed = disk::list(&dir.join(folder), DEEPEST_FILE)?.into_iter();
        files.extend(listed.map(|(name, path)| (format!("{folder}/{name}"), path)));
    }
    Ok(files)
}

/// Returns the hash of what it read. The date is kept, since lists show it and sort by it.
fn copy(source: &Path, target: &Path, tick: impl Fn(u64) -> Result<()>) -> Result<Blob> {
    disk::create_dir(target.parent().unwrap_or(target))?;
    if fs::hard_link(source, target).is_ok() {
        return Ok(Hasher::of_file(source, |_, done| tick(done))?.blob());
    }
    let original = fs::metadata(source).failed_to("read", source)?;
    let mut file = File::create_new(target).failed_to("write", target)?;
    // Some removable drives keep no permissions.
    let _ = file.set_permissions(original.permissions());
    let hasher = Hasher::of_file(source, |chunk, done| {
        file.write_all(chunk).failed_to("write", target)?;
        tick(done)
    })?;
    (original.modified().and_then(|time| file.set_modified(time)))
        .and_then(|()| file.sync_all())
        .failed_to("write", target)?;
    Ok(hasher.blob())
}

fn verify(copy: &Path, expected: &Blob, tick: impl Fn() -> Result<()>) -> Result<()> {
    if Hasher::of_file(copy, |_, _| tick())?.blob() != *expected {
        let why = "the copy differs from the original; try another drive";
        return Err(StoreError::damaged(copy, why));
    }
    Ok(())
}

fn remove_contents(dir: &Path) {
    for folder in LARGE.into_iter().chain(SMALL).chain(["staging", PREPARED]) {
        disk::or_warn(disk::remove_dir(&dir.join(folder)));
    }
}

fn clear(dir: &Path) {
    remove_contents(dir);
    for file in [MODELS_MARKER, MODELS_LOCK, UNFINISHED_MARKER] {
        disk::remove_or_warn(&dir.join(file));
    }
    let _ = fs::remove_dir(dir);
}
