//! Long work that the server owns, so that it goes on when the window closes.

mod job;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use gavel_decision::ModelName;
use gavel_store::{ErrorKind, Phase, Progress};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::error::ServiceError;
use crate::tasks::lock;
pub use job::{Job, JobKind, JobState};

/// How many ended jobs stay listed.
const HISTORY: usize = 50;

type OnChange = Arc<dyn Fn(Job) + Send + Sync>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    Detached,
    /// Cancelled when its last listener leaves.
    WhileHeard,
}

/// A job, as the code that does it sees it.
pub struct Task {
    pub cancel: CancellationToken,
    job: watch::Sender<Job>,
    on_change: OnChange,
    detached: AtomicBool,
    listeners: AtomicUsize,
}

/// Follows one job.
pub struct Listener {
    task: Arc<Task>,
    updates: watch::Receiver<Job>,
}

pub struct Jobs {
    /// Oldest first.
    tasks: Mutex<Vec<Arc<Task>>>,
    on_change: OnChange,
    running: TaskTracker,
    stopping: CancellationToken,
}

impl Jobs {
    pub(crate) fn new(on_change: impl Fn(Job) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Jobs {
            tasks: Mutex::default(),
            on_change: Arc::new(on_change),
            running: TaskTracker::new(),
            stopping: CancellationToken::new(),
        })
    }

    /// Starts a job that holds the name `model`. A second pull or refit of a name joins the first.
    pub fn start<F: Future<Output = Result<(), ServiceError>> + Send + 'static>(
        &self,
        kind: JobKind,
        model: Option<ModelName>,
        lifetime: Lifetime,
        work: impl FnOnce(Arc<Task>) -> F,
    ) -> Result<Listener, ServiceError> {
        let mut tasks = lock(&self.tasks);
        if kind != JobKind::Refit {
            ensure_not_moving(&tasks)?;
        }
        if kind == JobKind::Move && tasks.iter().any(|task| task.job.borrow().is_running()) {
            return Err(ServiceError::JobsRunning);
        }
        if let Some(model) = &model {
            let is_same = |task: &&Arc<Task>| task.works_on(model) == Some(kind);
            match (kind, tasks.iter().find(is_same)) {
                (JobKind::Pull | JobKind::Refit, Some(same)) => return Ok(same.listen(lifetime)),
                (JobKind::Refit, None) => {}
                _ => ensure_not_held(&tasks, model)?,
            }
        }
        let ended = |task: &Arc<Task>| !task.job.borrow().is_running();
        let count = tasks.iter().filter(|task| ended(task)).count();
        let oldest = tasks.extract_if(.., |task| ended(task));
        oldest.take(count.saturating_sub(HISTORY)).for_each(drop);

        let task = Arc::new(Task {
            cancel: self.stopping.child_token(),
            job: watch::Sender::new(Job::new(kind, model)),
            on_change: Arc::clone(&self.on_change),
            detached: AtomicBool::new(false),
            listeners: AtomicUsize::new(0),
        });
        let listener = task.listen(lifetime);
        tasks.push(Arc::clone(&task));
        task.update(|_| ());
        let outcome = tokio::spawn(work(Arc::clone(&task)));
        self.running
            .spawn(async move { task.end(outcome.await.unwrap_or(Err(ServiceError::Internal))) });
        Ok(listener)
    }

    pub fn ensure_unused(&self, model: &ModelName) -> Result<(), ServiceError> {
        let tasks = lock(&self.tasks);
        ensure_not_moving(&tasks)?;
        ensure_not_held(&tasks, model)
    }

    /// Newest first.
    pub fn list(&self) -> Vec<Job> {
        lock(&self.tasks)
            .iter()
            .rev()
            .map(|task| task.job.borrow().clone())
            .collect()
    }

    /// Returns the job once it has ended. A pull keeps its bytes for the next.
    pub async fn cancel(&self, id: &str) -> Result<Job, ServiceError> {
        let is_it = |task: &&Arc<Task>| task.job.borrow().id == id;
        let task = lock(&self.tasks).iter().find(is_it).cloned();
        let task = task.ok_or(ServiceError::JobNotFound)?;
        task.cancel.cancel();
        Ok(task.listen(Lifetime::WhileHeard).ended().await)
    }

    /// Runs upkeep that is no job. Stopping cancels its token, and waits for it.
    pub fn beside<F: Future<Output = ()> + Send + 'static>(
        &self,
        work: impl FnOnce(CancellationToken) -> F,
    ) {
        self.running.spawn(work(self.stopping.clone()));
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.is_cancelled()
    }

    pub(crate) async fn stop(&self) {
        self.stopping.cancel();
        self.running.close();
        self.running.wait().await;
    }
}

fn ensure_not_held(tasks: &[Arc<Task>], model: &ModelName) -> Result<(), ServiceError> {
    let mut kinds = tasks.iter().filter_map(|task| task.works_on(model));
    match kinds.any(|kind| kind != JobKind::Refit) {
        true => Err(ServiceError::NameInUse(model.to_string())),
        false => Ok(()),
    }
}

fn ensure_not_moving(tasks: &[Arc<Task>]) -> Result<(), ServiceError> {
    let mut jobs = tasks.iter().map(|task| task.job.borrow());
    match jobs.any(|job| job.is_running() && job.kind == JobKind::Move) {
        true => Err(ServiceError::Moving),
        false => Ok(()),
    }
}

impl Task {
    pub fn report(&self, progress: Progress) {
        self.update(|job| job.advance(progress));
    }

    /// For a job whose progress counts rows.
    pub fn report_rows(&self, completed: usize, total: usize) {
        self.report(Progress {
            phase: Phase::Writing,
            blob: None,
            completed: completed as u64,
            total: total as u64,
        });
    }

    pub fn report_failed_rows(&self, rows: usize) {
        self.update(|job| job.failed_rows = Some(rows));
    }

    pub fn progress(&self) -> Progress {
        self.job.borrow().progress().clone()
    }

    /// A cancelled job lets go of its name at once, so that a retry need not wait for it.
    fn works_on(&self, model: &ModelName) -> Option<JobKind> {
        let job = self.job.borrow();
        (job.is_running() && job.model.as_ref() == Some(model) && !self.cancel.is_cancelled())
            .then_some(job.kind)
    }

    fn listen(self: &Arc<Self>, lifetime: Lifetime) -> Listener {
        self.detached
            .fetch_or(lifetime == Lifetime::Detached, SeqCst);
        self.listeners.fetch_add(1, SeqCst);
        Listener {
            task: Arc::clone(self),
            updates: self.job.subscribe(),
        }
    }

    fn end(&self, outcome: Result<(), ServiceError>) {
        let Job { kind, model, .. } = self.job.borrow().clone();
        let model = model.map(|name| name.to_string());
        let state = match outcome {
            Ok(()) => {
                tracing::info!(?kind, model, "a job is done");
                JobState::Succeeded
            }
            Err(ServiceError::Store(cause)) if cause.kind() == ErrorKind::Cancelled => {
                JobState::Cancelled
            }
            Err(error) => {
                tracing::warn!(?kind, model, "a job failed: {error}");
                JobState::Failed(error)
            }
        };
        self.update(|job| job.state = state);
    }

    fn update(&self, change: impl FnOnce(&mut Job)) {
        self.job.send_modify(change);
        (self.on_change)(self.job.borrow().clone());
    }
}

impl Listener {
    pub fn job(&mut self) -> Job {
        self.updates.borrow_and_update().clone()
    }

    /// Waits until the job differs from when it was last read. An ended job never does.
    pub async fn changed(&mut self) -> Job {
        // It cannot fail: this listener keeps the sender alive.
        let _ = self.updates.changed().await;
        self.job()
    }

    pub async fn ended(mut self) -> Job {
        let _ = self.updates.wait_for(|job| !job.is_running()).await;
        self.job()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if self.task.listeners.fetch_sub(1, SeqCst) == 1 && !self.task.detached.load(SeqCst) {
            self.task.cancel.cancel();
        }
    }
}
