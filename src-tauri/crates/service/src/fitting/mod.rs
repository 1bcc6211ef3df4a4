//! Fits a taught model's heads to labelled texts, and again when its base changes under them.

mod applying;
mod earlier;
mod held_out;
mod lesson;
mod refit;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use crate::answering::Answerer;
use crate::blending::Blender;
use crate::jobs::Jobs;
use crate::models::Models;
use crate::registry::Registry;
use crate::self_check::SelfChecks;
pub use earlier::Earlier;
pub use lesson::{Example, Fitted, LeftOut, Lesson};

pub struct Fitter {
    registry: Registry,
    checks: Arc<SelfChecks>,
    answerer: Arc<Answerer>,
    blender: Arc<Blender>,
    models: Models,
    jobs: Arc<Jobs>,
    /// The digests of the models whose refit was cancelled, or found no readable texts.
    given_up: Mutex<HashSet<String>>,
}

impl Fitter {
    pub(crate) fn start(
        registry: &Registry,
        checks: &Arc<SelfChecks>,
        answerer: &Arc<Answerer>,
        blender: &Arc<Blender>,
        models: &Models,
        jobs: &Arc<Jobs>,
    ) -> Arc<Self> {
        let fitter = Arc::new(Fitter {
            registry: registry.clone(),
            checks: Arc::clone(checks),
            answerer: Arc::clone(answerer),
            blender: Arc::clone(blender),
            models: models.clone(),
            jobs: Arc::clone(jobs),
            given_up: Mutex::default(),
        });
        fitter.refit_as_models_change();
        fitter
    }
}
