//! The self-check, which finds the quickest way to run a model that keeps its answers: when it
//! runs, and where its reports are kept.

mod choice;
mod report;
mod trials;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use gavel_api::{CheckState, Open, SelfCheck};
use gavel_engine::{Accelerator, Compute};
use gavel_store::{LocalModel, Manifest};
use tokio_util::sync::CancellationToken;

use crate::events::Event;
use crate::registry::{Registry, Resolved};
use crate::tasks::lock;
use report::{Machine, SelfCheckReport};
use trials::{Stop, Trials};

pub struct SelfChecks {
    registry: Registry,
    /// What the device `auto` tries.
    candidates: Mutex<Vec<Accelerator>>,
    /// By [`Manifest::checkpoint`], so that a request reads no file.
    known: Mutex<HashMap<String, Known>>,
    /// Held by the one check that may run.
    turn: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Clone, Default)]
struct Known {
    report: Option<Arc<SelfCheckReport>>,
    /// The accelerators of this process's last check, which is not repeated even if it failed.
    tried: Option<Vec<Accelerator>>,
    failure: Option<String>,
}

impl SelfChecks {
    pub(crate) fn new(registry: &Registry) -> Arc<Self> {
        Arc::new(SelfChecks {
            registry: registry.clone(),
            candidates: Mutex::new(Accelerator::candidates()),
            known: Mutex::default(),
            turn: Arc::default(),
        })
    }

    /// Waits for the check that is running.
    pub(crate) async fn idle(&self) {
        drop(self.turn.lock().await);
    }

    /// How the model would run now, and its check. A router has none.
    pub fn of(&self, model: &Resolved) -> (Compute, Option<SelfCheck>) {
        let manifest = &model.model.manifest;
        // Read first, so that a check which ends now is never shown with the choice from before it.
        let known = self.known(manifest);
        let (state, error) = match (&known.report, known.failure) {
            (Some(_), _) => (CheckState::Done, None),
            _ if self.fixed_precision(manifest).is_some() => (CheckState::Skipped, None),
            (None, Some(failure)) => (CheckState::Failed, Some(failure)),
            (None, None) => (CheckState::Pending, None),
        };
        let choice = self.choose(manifest, model.precision);
        let check = SelfCheck {
            state: Open::Known(state),
            error,
            scheme: choice.compute.scheme().into(),
            device: choice.compute.device(),
            fallback_reason: choice.reason,
            verdict: known.report.map(|report| report.describe()),
        };
        (choice.compute, manifest.router.is_none().then_some(check))
    }

    /// The models that have just come in and need a check, even if an earlier one failed.
    pub(crate) fn unchecked(&self, arrived: &LocalModel) -> Vec<LocalModel> {
        let targets = self.registry.targets(&arrived.clone().into());
        let targets = targets.iter().flatten();
        let mut models = Vec::from_iter(targets.flat_map(|it| it.model.checkpoints()));
        for model in &models {
            lock(&self.known).remove(&model.manifest.checkpoint());
        }
        models.retain(|model| self.needs_check(&model.manifest));
        models
    }

    /// Waits its turn. Cancelling returns at once, and the work stops after its present step.
    pub(crate) async fn check(self: &Arc<Self>, model: LocalModel, cancel: &CancellationToken) {
        let (checks, stop) = (Arc::clone(self), cancel.child_token());
        let _stop_on_drop = stop.clone().drop_guard();
        let work = async {
            let turn = Arc::clone(&self.turn).lock_owned().await;
            tokio::task::spawn_blocking(move || {
                checks.check_now(model, &stop);
                // Whoever waits for the turn may want the store closed.
                drop((checks, turn));
            })
            .await
        };
        cancel.run_until_cancelled(work).await;
    }

    /// Drops what is known of checkpoints that have gone, as their files go with them.
    pub(crate) fn forget_removed(&self) {
        let models = self.registry.store.models();
        let local = models.iter().flat_map(|it| it.manifest.checkpoints());
        let local = Vec::from_iter(local.map(Manifest::checkpoint));
        lock(&self.known).retain(|checkpoint, _| local.contains(checkpoint));
    }

    fn check_now(&self, model: LocalModel, stop: &CancellationToken) {
        let (store, spec) = (&self.registry.store, self.load_spec(&model.into()));
        let (name, manifest) = (&spec.model.name, &spec.model.manifest);
        let (folder, accelerators) = (store.models_dir(), self.accelerators());
        let _hold = store.hold(manifest);
        // It is checked once a pull has repaired it.
        if spec.is_removed() || spec.verify().is_err() {
            return;
        }
        let is_wanted = || {
            !stop.is_cancelled()
                && !spec.is_removed()
                && !spec.is_repaired()
                && store.models_dir() == folder
                && self.accelerators() == accelerators
                && self.needs_check(manifest)
        };
        let trials = Trials {
            spec: &spec,
            is_wanted: &is_wanted,
        };
        let mut known = self.known(manifest);
        let run = || trials.run(&accelerators, known.report.as_deref());
        known.failure = match catch_unwind(AssertUnwindSafe(run)) {
            Ok(Err(Stop::Unwanted)) => return,
            Ok(Err(cause)) => Some(cause.to_string()),
            Err(_) => Some("it panicked".into()),
            Ok(Ok(report)) => {
                self.save_report(manifest, &report);
                known.report = Some(Arc::new(report));
                None
            }
        };
        let failure = known.failure.clone();
        known.tried = Some(accelerators);
        lock(&self.known).insert(manifest.checkpoint(), known);
        self.forget_removed();

        let choice = self.choose(manifest, None);
        store.keep_prepared(manifest, choice.on_cpu.name());
        match failure {
            Some(cause) => tracing::warn!("the self-check of {name} failed: {cause}"),
            None => tracing::info!("after its self-check, {name} runs in {}", choice.compute),
        }
        store.events.emit(Event::Models);
    }

    pub(crate) fn needs_check(&self, manifest: &Manifest) -> bool {
        let (known, accelerators) = (self.known(manifest), self.accelerators());
        let covers =
            |it: Arc<SelfCheckReport>| accelerators.iter().all(|&one| it.has_measured(one));
        manifest.router.is_none()
            && self.fixed_precision(manifest).is_none()
            && known.tried.as_ref() != Some(&accelerators)
            && !known.report.is_some_and(covers)
    }

    fn known(&self, manifest: &Manifest) -> Known {
        let read = || {
            let reports = self.registry.store.verdicts::<SelfCheckReport>(manifest);
            let ours = (reports.into_iter()).find(|report| report.machine == *Machine::this());
            Known {
                report: ours.map(Arc::new),
                ..Known::default()
            }
        };
        let mut known = lock(&self.known);
        (known.entry(manifest.checkpoint()).or_insert_with(read)).clone()
    }

    /// Beside those of other CPUs, for a folder that goes from one machine to another.
    fn save_report(&self, manifest: &Manifest, report: &SelfCheckReport) {
        let mut reports = self.registry.store.verdicts::<SelfCheckReport>(manifest);
        reports.retain(|other| other.machine.cpu != report.machine.cpu);
        reports.push(report.clone());
        if let Err(error) = self.registry.store.save_verdicts(manifest, &reports) {
            tracing::warn!("the self-check will run again at the next start: {error}");
        }
    }
}
