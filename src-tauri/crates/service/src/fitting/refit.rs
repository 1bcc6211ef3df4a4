//! Heads whose base has changed under them.

use std::sync::Arc;

use gavel_store::{LocalModel, Manifest, TaughtQuestion};

use super::Fitter;
use super::lesson::Lesson;
use crate::answering::is_current;
use crate::error::ServiceError;
use crate::events::Event;
use crate::jobs::{JobKind, JobState, Lifetime, Listener, Task};
use crate::registry::Resolved;
use crate::tasks::lock;

impl Fitter {
    /// Why a head is out of use, if it is.
    pub fn notice(&self, model: &LocalModel, taught: &TaughtQuestion) -> Option<&'static str> {
        if !self.is_stale(&model.clone().into(), taught) {
            return None;
        }
        Some(if taught.head.is_none() {
            "This model answers from its labelled texts, which were erased, so this question gets \
             the base model's answers. Teach it again."
        } else if self.registry.store.has_examples(taught) {
            "The base model now reads texts differently. Gavel teaches this question again \
             from its labels, and requests wait for that job."
        } else {
            "The base model now reads texts differently, and this question's labelled texts \
             are not here, so it gets the base model's answers. Teach it again."
        })
    }

    /// Starts the refits that are needed, now and whenever the local models change, so that a
    /// request seldom finds one still to do.
    pub(super) fn refit_as_models_change(self: &Arc<Self>) {
        // A service that is dropped must let go of its store.
        let (fitter, mut changes) = (Arc::downgrade(self), self.registry.store.events.subscribe());
        let watch = async move {
            while let Some(fitter) = fitter.upgrade() {
                for model in fitter.registry.store.models() {
                    fitter.start_refit(&model.into());
                }
                drop(fitter);
                while !matches!(changes.recv().await, Ok(Event::Models) | Err(_)) {}
            }
        };
        self.jobs.beside(|stopping| async move {
            stopping.run_until_cancelled(watch).await;
        });
    }

    /// The model as it is once any refit that it needs has ended.
    pub(crate) async fn refitted(
        self: &Arc<Self>,
        model: Resolved,
    ) -> Result<Resolved, ServiceError> {
        let Some(job) = self.start_refit(&model) else {
            return Ok(model);
        };
        match job.ended().await.state {
            JobState::Failed(error) => Err(error),
            JobState::Cancelled if self.jobs.is_stopping() => Err(ServiceError::ShuttingDown),
            _ => self.registry.resolve(Some(&model.name)),
        }
    }

    /// Starts or joins the model's refit, if it needs one that can be done.
    fn start_refit(self: &Arc<Self>, model: &Resolved) -> Option<Listener> {
        self.stale_heads(model)
            .find(|it| self.registry.store.has_examples(it))?;
        if lock(&self.given_up).contains(&model.model.digest) {
            return None;
        }
        let (fitter, name) = (Arc::clone(self), model.model.name.clone());
        let held = Some(name.clone());
        let work = |task: Arc<Task>| async move {
            let model = fitter.registry.get(&name)?;
            if fitter.stale_heads(&model).next().is_none() {
                // An earlier job has done it since.
                return Ok(());
            }
            let saved = fitter.refit(&model, &task).await;
            if task.cancel.is_cancelled() || matches!(saved, Ok(false)) {
                lock(&fitter.given_up).insert(model.model.digest);
            }
            saved.map(drop)
        };
        self.jobs
            .start(JobKind::Refit, held, Lifetime::Detached, work)
            .ok()
    }

    /// For a reply, if some of the model's heads are out of use.
    pub(crate) fn outdated_notice(&self, model: &Resolved) -> Option<String> {
        let ids: Vec<_> = self.stale_heads(model).map(|it| it.id.as_str()).collect();
        let (name, ids) = (&model.name, ids.join(", "));
        let fault = match model.model.manifest.reads_examples() {
            true => "went with the saved texts, which leaves its base model",
            false => "no longer fits its base model",
        };
        (!ids.is_empty()).then(|| {
            format!(
                "What {name} was taught about {ids} {fault}, whose own answers these are. Teach it again."
            )
        })
    }

    /// Whether there were texts to learn from.
    async fn refit(&self, model: &Resolved, task: &Task) -> Result<bool, ServiceError> {
        let stale: Vec<_> = self.stale_heads(model).cloned().collect();
        let (name, mut lessons) = (&model.model.name, Vec::new());
        for taught in stale {
            let wanted = taught.clone();
            let texts = (self.registry.store).with(move |store| store.examples(&wanted));
            let Ok(Some(texts)) = texts.await else {
                tracing::warn!("a head of {name} no longer fits its base; teach it again");
                continue;
            };
            lessons.push(Lesson::again(&taught, texts));
        }
        if lessons.is_empty() {
            return Ok(false);
        }
        tracing::info!("teaching {name} again, as its base has changed");
        let progress = |read, all| task.report_rows(read, all);
        let (taught, _) = self
            .fit(model, lessons, &[], progress, &task.cancel)
            .await?;
        let manifest = Manifest {
            taught,
            ..Manifest::clone(&model.model.manifest)
        };
        if !self.checks.load_spec(model).is_removed() {
            self.models.put_unchecked(name.clone(), manifest).await?;
        }
        Ok(true)
    }

    fn stale_heads<'a>(&'a self, model: &'a Resolved) -> impl Iterator<Item = &'a TaughtQuestion> {
        let heads = model.model.manifest.taught.iter();
        heads.filter(|taught| self.is_stale(model, taught))
    }

    /// A router's missing target is another fault, with its own message.
    pub(super) fn is_stale(&self, model: &Resolved, taught: &TaughtQuestion) -> bool {
        if taught.head.is_none() {
            return !self.registry.store.has_examples(taught);
        }
        let reader = self.registry.reader_of(model, taught);
        reader.is_some_and(|reader| !is_current(taught, &reader.model.manifest))
    }
}
