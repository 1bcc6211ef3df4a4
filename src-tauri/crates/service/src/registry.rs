//! From the name in a request to the local model that answers it.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use gavel_api::Routing;
use gavel_decision::{Json, ModelName, Precision, detect_language};
use gavel_store::{BlobHold, CatalogEntry, LocalModel, Router, TaughtQuestion, catalog};

use crate::error::ServiceError;
use crate::settings::LiveSettings;
use crate::storage::Storage;

/// A local model, router or not, with the precision that its name or parameter asks for.
#[derive(Debug, Clone)]
pub struct Resolved {
    /// As asked for, with any precision suffix.
    pub name: ModelName,
    pub model: LocalModel,
    pub precision: Option<Precision>,
    /// See [`Registry::pin`].
    pub(crate) pin: Option<Arc<Pin>>,
}

pub(crate) struct Pin {
    /// A router's, by route.
    targets: HashMap<String, Resolved>,
    _files: BlobHold,
}

impl fmt::Debug for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.targets.fmt(f)
    }
}

impl From<LocalModel> for Resolved {
    fn from(model: LocalModel) -> Self {
        Resolved {
            name: model.name.clone(),
            precision: model.manifest.precision,
            model,
            pin: None,
        }
    }
}

impl Resolved {
    /// Itself, and then each of its parts.
    pub(crate) fn checkpoints(&self) -> impl Iterator<Item = Resolved> {
        self.model.checkpoints().map(|model| Resolved {
            name: self.name.clone(),
            precision: self.precision,
            pin: self.pin.clone(),
            model,
        })
    }
}

#[derive(Clone)]
pub struct Registry {
    pub(crate) store: Storage,
    pub(crate) settings: Arc<LiveSettings>,
}

impl Registry {
    /// Each entry, and whether it is here whole.
    pub fn catalog(&self) -> impl Iterator<Item = (&'static CatalogEntry, bool)> {
        catalog().models.iter().map(|entry| {
            let name = entry.name.parse().ok();
            let local = name.and_then(|name| self.resolve(Some(&name)).ok());
            let local = local.filter(|local| entry.is(&local.model.manifest));
            (entry, local.is_some_and(|local| self.is_whole(&local)))
        })
    }

    /// The model that answers when a request names none: the setting, else the oldest one.
    pub fn default_model(&self) -> Option<ModelName> {
        let setting = self.settings.get().default_model.clone();
        setting.or_else(|| Some(self.store.models().pop()?.name))
    }

    /// Whether that name, with or without a precision suffix, is a local model.
    pub fn has_model(&self, name: &ModelName) -> bool {
        matches!(self.find(name), Ok(Some(_)))
    }

    /// A local model of exactly that name wins over a precision suffix and over a Jev id.
    pub fn resolve(&self, name: Option<&ModelName>) -> Result<Resolved, ServiceError> {
        if let Some(name) = name {
            match self.find(name)? {
                Some(resolved) => return Ok(resolved),
                None if is_jev_id(name) => {}
                None => return Err(ServiceError::not_found(name)),
            }
        }
        let default = self.default_model().ok_or(ServiceError::NoDefaultModel)?;
        self.get(&default)
    }

    /// As [`Self::find`], for a model that must be there.
    pub fn get(&self, name: &ModelName) -> Result<Resolved, ServiceError> {
        self.find(name)?
            .ok_or_else(|| ServiceError::not_found(name))
    }

    pub fn find(&self, name: &ModelName) -> Result<Option<Resolved>, ServiceError> {
        let (plain, suffix) = name.split_precision();
        let spellings = [
            (name.clone(), None),
            (plain.clone(), suffix),
            (canonical(plain), suffix),
        ];
        for (spelling, suffix) in spellings {
            if let Some(model) = self.store.model(&spelling)? {
                let precision = suffix.or(model.manifest.precision);
                return Ok(Some(Resolved {
                    name: name.clone(),
                    model,
                    precision,
                    pin: None,
                }));
            }
        }
        Ok(None)
    }

    /// Keeps the model as it is now, with its router's targets and all their files, whatever
    /// becomes of their names.
    pub fn pin(&self, mut model: Resolved) -> Resolved {
        let mut targets = HashMap::new();
        if let Some(router) = &model.model.manifest.router {
            for route in router.routes.keys().chain([&router.default]) {
                let target = self.target(&model, router, route);
                targets.extend(target.map(|target| (route.clone(), self.pin(target))));
            }
        }
        let _files = self.store.hold(&model.model.manifest);
        model.pin = Some(Arc::new(Pin { targets, _files }));
        model
    }

    /// The model itself, or the target that its router picks for this state.
    pub(crate) fn route(
        &self,
        asked: &Resolved,
        state: &Json,
    ) -> Result<(Resolved, Option<Routing>), ServiceError> {
        let Some(router) = &asked.model.manifest.router else {
            return Ok((asked.clone(), None));
        };
        let language = detect_language(state);
        let route = match language.route() {
            route if router.routes.contains_key(route) => route,
            _ => &router.default,
        };
        let target = self.target(asked, router, route)?;
        let routing = Routing {
            router: asked.name.to_string(),
            model: target.name.to_string(),
            route: route.into(),
            reason: language.reason(),
        };
        Ok((target, Some(routing)))
    }

    /// Every model that may answer for `asked`; a router's missing target is an error.
    pub fn targets(&self, asked: &Resolved) -> Vec<Result<Resolved, ServiceError>> {
        match &asked.model.manifest.router {
            None => vec![Ok(asked.clone())],
            Some(router) => {
                let routes = router.routes.keys();
                routes
                    .map(|route| self.target(asked, router, route))
                    .collect()
            }
        }
    }

    pub fn is_whole(&self, model: &Resolved) -> bool {
        self.targets(model).iter().all(Result::is_ok)
    }

    /// The model that computes a head's features: `model` itself, or one of its router's targets.
    pub fn reader_of(&self, model: &Resolved, taught: &TaughtQuestion) -> Option<Resolved> {
        let is_router = model.model.manifest.router.is_some();
        let mut targets = self.targets(model).into_iter().flatten();
        targets.find(|target| !is_router || target.name.to_string() == taught.basis.model)
    }

    fn target(
        &self,
        asked: &Resolved,
        router: &Router,
        route: &str,
    ) -> Result<Resolved, ServiceError> {
        let name = router.routes.get(route).map_or(route, String::as_str);
        let found = match (&asked.pin, name.parse()) {
            (Some(pin), _) => pin.targets.get(route).cloned(),
            (None, Ok(name)) => self.find(&name)?,
            (None, Err(_)) => None,
        };
        let mut target = found
            .filter(|target| target.model.manifest.router.is_none())
            .ok_or_else(|| ServiceError::ModelNotFound {
                name: name.into(),
                router: Some(asked.name.to_string()),
            })?;
        target.precision = asked.precision.or(target.precision);
        Ok(target)
    }
}

/// The name under which the catalog keeps `name`, if that is an alias.
pub(crate) fn canonical(name: ModelName) -> ModelName {
    let entry = catalog().find(&name);
    entry
        .and_then(|entry| entry.name.parse().ok())
        .unwrap_or(name)
}

/// The names that TypeSafe's clients send by default, such as `jev-latest` and `jev-1`.
fn is_jev_id(name: &ModelName) -> bool {
    name.to_string().starts_with("jev-") && name.tag() == "latest"
}
