//! Where the variables say that each checkpoint comes from, and getting it from there.

use std::path::{Path, PathBuf};

use gavel_decision::{Json, ModelName, Object};
use gavel_service::{HubFolder, Service};
use gavel_store::{LocalModel, catalog};
use indexmap::{IndexMap, IndexSet};

use super::checkpoints::{BUNDLE_REPO, Checkpoint, Checkpoints, ENGLISH, canonical};
use super::errors::quoted;
use super::variables::{Variables, bad};
use crate::process::StartError;

const EXTRA: &str = "EXTRA_MODELS";
const DIGESTS: &str = "SHA256_DIGESTS";
/// Keeps what the variables bring in apart from the user's own models.
const NAMESPACE: &str = "laya-serve";
const REVIEWED: &str = "reviewed";
const REVIEWED_COMMITS: [(&str, &str); 3] = [
    (BUNDLE_REPO, "55cf4c4ebb4ebe31b2550e8bdf3bd21b99753851"),
    (
        "convaiinnovations/laya-multilingual",
        "e4e9ddf21a7b1903b7acffd8814ad4307bf63a67",
    ),
    (
        "convaiinnovations/laya-typed-decisions",
        "1a793eb568e6718f15941d08f85432581df534e3",
    ),
];

enum Origin {
    Folder(PathBuf),
    Hub(HubFolder),
}

pub(super) struct Sources {
    /// Those of `LAYA_MODELS`, or else all.
    pub listed: IndexSet<ModelName>,
    /// Those that other variables name.
    also_named: Vec<ModelName>,
    /// For the models that are not the catalog's.
    origins: IndexMap<ModelName, Origin>,
    digests: Object,
}

impl Sources {
    pub fn read(
        variables: &mut Variables,
        checkpoints: &mut Checkpoints,
    ) -> Result<Self, StartError> {
        let (mut origins, mut also_named) = (IndexMap::new(), Vec::new());
        let revision = variables.text("REVISION");
        // The catalog already pins the reviewed weights.
        if let Some(revision) = revision.as_deref().filter(|&named| named != REVIEWED) {
            for built_in in &mut checkpoints.all {
                let folder = (built_in.name != ENGLISH).then_some(built_in.name.as_str());
                let (model, origin) = on_hub(BUNDLE_REPO, folder, Some(revision))
                    .ok_or_else(|| bad("REVISION", "expected a branch, a tag or a commit"))?;
                origins.insert(model.clone(), origin);
                built_in.model = model;
            }
        }
        for (name, source) in variables.object(EXTRA)? {
            let (checkpoint, origin) = extra(&name, &source, revision.as_deref())?;
            origins.insert(checkpoint.model.clone(), origin);
            also_named.push(checkpoint.model.clone());
            checkpoints.put(checkpoint);
        }
        if let Some(name) = variables.text("DEFAULT_MODEL") {
            let default = checkpoints.find(&name).cloned();
            let default =
                default.ok_or_else(|| bad("DEFAULT_MODEL", checkpoints.unknown(&quoted(&name))))?;
            also_named.push(default.model);
            checkpoints.default = default.name;
        }
        Ok(Sources {
            listed: listed(variables.text("MODELS"), checkpoints)?,
            also_named,
            origins,
            digests: variables.object(DIGESTS)?,
        })
    }

    /// Pulls or imports every model that the variables name, and checks the digests that they give.
    pub async fn fetch(
        &self,
        service: &Service,
        checkpoints: &Checkpoints,
    ) -> Result<(), StartError> {
        let named: IndexSet<_> = self.listed.iter().chain(&self.also_named).collect();
        for model in named {
            let fetched = match self.origins.get(model) {
                Some(Origin::Folder(folder)) => service.models.ensure_imported(model, folder).await,
                Some(Origin::Hub(from)) => service.models.ensure_pulled(model, Some(from)).await,
                None => service.models.ensure_pulled(model, None).await,
            };
            fetched.map_err(|cause| StartError::LayaCheckpoint {
                name: checkpoints.name_of(model),
                cause,
            })?;
        }
        // One that is here from an earlier start can answer too.
        for checkpoint in &checkpoints.all {
            if let Some(local) = service.store.model(&checkpoint.model)? {
                self.check_digests(&checkpoint.name, &local, checkpoints)?;
            }
        }
        Ok(())
    }

    fn check_digests(
        &self,
        name: &str,
        local: &LocalModel,
        checkpoints: &Checkpoints,
    ) -> Result<(), StartError> {
        let check = |(file, digest): (&String, &Json)| {
            let wanted = digest.as_str().map(|hex| hex.trim().to_lowercase());
            let wanted = wanted.ok_or_else(|| bad(DIGESTS, "expected digests as strings"))?;
            match local.manifest.files.get(file) {
                Some(blob) if blob.sha256 == wanted.trim_start_matches("sha256:") => Ok(()),
                Some(blob) => Err(format!("{file} of {name} has the digest {}", blob.sha256)),
                None => Err(format!("{name} uses no file {file}")),
            }
            .map_err(|reason| bad(DIGESTS, reason))
        };
        for (key, value) in &self.digests {
            match (value.as_object(), checkpoints.find(key)) {
                (None, _) => check((key, value))?,
                (Some(files), Some(of)) if of.name == name => files.iter().try_for_each(check)?,
                (Some(_), Some(_)) => {}
                (Some(_), None) => return Err(bad(DIGESTS, checkpoints.unknown(&quoted(key)))),
            }
        }
        Ok(())
    }
}

fn listed(
    names: Option<String>,
    checkpoints: &Checkpoints,
) -> Result<IndexSet<ModelName>, StartError> {
    let Some(names) = names else {
        return Ok(checkpoints.all.iter().map(|it| it.model.clone()).collect());
    };
    let model = |name: &str| {
        let checkpoint = checkpoints.find(name).map(|it| it.model.clone());
        let in_catalog = || catalog().find(&name.parse().ok()?)?.name.parse().ok();
        (checkpoint.or_else(in_catalog))
            .ok_or_else(|| bad("MODELS", checkpoints.unknown(&quoted(name))))
    };
    let names = names.split(',').map(str::trim);
    names.filter(|name| !name.is_empty()).map(model).collect()
}

fn extra(
    name: &str,
    source: &Json,
    revision: Option<&str>,
) -> Result<(Checkpoint, Origin), StartError> {
    let wrong = |why: &str| bad(EXTRA, format!("{}: {why}", quoted(name)));
    let (place, subfolder) = match (source, source.as_array()) {
        (Json::String(place), _) | (_, Some([Json::String(place), Json::Null])) => (place, None),
        (_, Some([Json::String(place), Json::String(subfolder)])) => {
            (place, Some(subfolder.as_str()).filter(|it| !it.is_empty()))
        }
        _ => return Err(wrong("expected a repo id, a folder or [repo, subfolder]")),
    };
    let name = canonical(name);
    let own_name: ModelName = (format!("{NAMESPACE}/{name}:latest").parse())
        .map_err(|_| wrong("a name has only letters, digits, '_', '.' and '-'"))?;
    let (model, origin) = if Path::new(place).is_dir() {
        let folder = Path::new(place).join(subfolder.unwrap_or_default());
        (own_name, Origin::Folder(folder))
    } else {
        on_hub(place, subfolder, revision)
            .ok_or_else(|| wrong(&format!("{place} is neither a folder nor a repo id")))?
    };
    let repo = subfolder.map_or(place.clone(), |subfolder| format!("{place}/{subfolder}"));
    Ok((Checkpoint { name, repo, model }, origin))
}

/// The local name spells out the source, so a change to the variables never meets stale files.
fn on_hub(repo: &str, folder: Option<&str>, revision: Option<&str>) -> Option<(ModelName, Origin)> {
    let reviewed = REVIEWED_COMMITS.iter().find(|(known, _)| *known == repo);
    let revision = match revision {
        Some(REVIEWED) => reviewed.map(|(_, commit)| *commit),
        other => other,
    };
    let revision = revision.unwrap_or("main");
    let on_hub: ModelName = format!("hf.co/{repo}").parse().ok()?;
    let path = format!("{}/{}", on_hub.hub_repo()?, folder.unwrap_or_default());
    let [path, tag] = [path.trim_end_matches('/'), revision].map(|it| it.replace('/', "--"));
    let from = HubFolder {
        repo: repo.into(),
        revision: revision.into(),
        folder: folder.map(String::from),
    };
    let model = format!("{NAMESPACE}/{path}:{tag}").parse().ok()?;
    Some((model, Origin::Hub(from)))
}
