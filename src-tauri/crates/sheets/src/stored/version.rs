//! Exactly which model gave a run's answers, since a name can move on to another.

use std::collections::BTreeMap;

use gavel_service::{Registry, Resolved};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Version {
    digest: String,
    /// The digest of each target that a router had, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    targets: BTreeMap<String, String>,
    /// Answers from before a repair came from damaged files of the same digest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    repaired_at: Option<Timestamp>,
}

impl Version {
    pub fn of(model: &Resolved, registry: &Registry) -> Self {
        let readers = Vec::from_iter(registry.targets(model).into_iter().flatten());
        let is_router = model.model.manifest.router.is_some();
        let targets = readers.iter().filter(|_| is_router);
        let targets = targets.map(|it| (it.name.to_string(), it.model.digest.clone()));
        Version {
            digest: model.model.digest.clone(),
            targets: targets.collect(),
            repaired_at: readers.iter().filter_map(|it| it.model.repaired_at).max(),
        }
    }

    /// A target that only one of the two has is no difference: a missing one answers nothing.
    pub fn is_still(&self, now: &Version) -> bool {
        let is_same = |(name, digest)| now.targets.get(name).is_none_or(|now| now == digest);
        self.digest == now.digest && self.targets.iter().all(is_same) && !self.is_repaired_in(now)
    }

    pub fn is_repaired_in(&self, now: &Version) -> bool {
        self.repaired_at < now.repaired_at
    }

    /// For a run that goes on from the answers of `earlier`.
    pub fn follow(&mut self, earlier: Version) {
        self.targets.extend(earlier.targets);
        self.repaired_at = earlier.repaired_at;
    }
}
