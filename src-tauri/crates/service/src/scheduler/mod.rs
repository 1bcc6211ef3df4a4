//! Decides which models are in memory. One task owns that state, and everything else messages it.

mod state;
#[cfg(test)]
mod tests;

use std::hash::Hash;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use gavel_decision::KeepAlive;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use crate::error::ServiceError;

/// A model that can be brought into memory. Tests use one without weights.
pub(crate) trait Loadable: Clone + Send + 'static {
    /// Models with equal ones share one load.
    type Checkpoint: Clone + Eq + Hash + Send + Sync;
    type Device: Copy + Eq + Send;
    /// Dropping it gives its memory back, and may block.
    type Loaded: Send + Sync;

    /// Tells the models of one checkpoint apart. Each has its own `keep_alive`.
    fn digest(&self) -> &str;
    fn checkpoint(&self) -> Self::Checkpoint;
    /// A blend's further checkpoints count with its first, and leave with it.
    fn is_part(&self) -> bool;
    fn bytes(loaded: &Self::Loaded) -> Vec<(Self::Device, u64)>;
    /// May block. `held` gives the bytes that unloading every other checkpoint would free.
    fn load(
        &self,
        held: &dyn Fn(Self::Device) -> u64,
    ) -> Result<Self::Loaded, LoadFailure<Self::Device>>;
}

pub(crate) enum LoadFailure<Device> {
    /// It is tried again once other checkpoints have given that much back.
    NoRoom(Shortfall<Device>),
    Failed(ServiceError),
}

#[derive(Clone, Copy)]
pub(crate) struct Shortfall<Device> {
    pub device: Device,
    pub bytes: u64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    /// Checkpoints, however many models each serves. A blend's count as one.
    pub max_loaded: usize,
    /// Requests waiting or running, over all models.
    pub max_queue: usize,
    pub load_timeout: Duration,
    /// What [`Stay::Usual`] means.
    pub keep_alive: KeepAlive,
}

/// How long a model stays in memory once it is idle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stay {
    /// As long as the settings say, even if they change.
    Usual,
    /// The next request replaces it.
    Asked(KeepAlive),
    /// A person's choice, which no request replaces.
    Chosen(KeepAlive),
}

impl Stay {
    pub const NONE: Stay = Stay::Asked(KeepAlive::ZERO);

    fn is_chosen(self) -> bool {
        matches!(self, Stay::Chosen(_))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expiry {
    Busy,
    At(Instant),
    Never,
}

pub(crate) struct Snapshot<L: Loadable> {
    /// As it was last asked for.
    pub spec: L,
    pub loaded: Arc<L::Loaded>,
    pub stay: Stay,
    pub expiry: Expiry,
}

/// The use of a loaded model. It stays loaded until this and every [`Hold`] of it is dropped.
pub(crate) struct Lease<L: Loadable> {
    // Dropped before `hold`, so that the scheduler's reference is the last.
    loaded: Arc<L::Loaded>,
    hold: Hold,
    /// Zero if the model was in memory.
    pub load_wait: Duration,
}

/// Keeps a model loaded for work that may outlive the request that asked for it.
#[derive(Clone)]
pub(crate) struct Hold {
    _release: Arc<dyn Send + Sync>,
}

struct Release<L: Loadable> {
    key: Key<L>,
    inbox: mpsc::UnboundedSender<Message<L>>,
}

type Key<L> = (<L as Loadable>::Checkpoint, String);
type Selector<L> = Box<dyn Fn(&L) -> bool + Send>;
type Reply<L> = oneshot::Sender<Result<Lease<L>, ServiceError>>;

enum Message<L: Loadable> {
    Acquire(L, Stay, Reply<L>),
    Release(Key<L>),
    Loaded(Result<L::Loaded, LoadFailure<L::Device>>),
    /// A dropped model has given its memory back.
    Freed,
    /// The reply comes once the idle models that this unloads are gone.
    Keep(Selector<L>, Stay, oneshot::Sender<()>),
    List(oneshot::Sender<Vec<Snapshot<L>>>),
    SetLimits(Limits),
}

pub(crate) struct Scheduler<L: Loadable> {
    // Unbounded, because `max_queue` bounds the requests and a release must never wait.
    inbox: mpsc::UnboundedSender<Message<L>>,
}

impl<L: Loadable> Scheduler<L> {
    /// `on_change` is called when a model loads, unloads, or turns busy or idle.
    pub fn start(limits: Limits, on_change: impl Fn() + Send + 'static) -> Self {
        let (inbox, messages) = mpsc::unbounded_channel();
        let state = state::State::new(limits, inbox.downgrade(), Box::new(on_change));
        tokio::spawn(state.run(messages));
        Scheduler { inbox }
    }

    /// Waits until the model is in memory. Its stay counts from when it is next idle.
    pub async fn lease(&self, spec: L, stay: Stay) -> Result<Lease<L>, ServiceError> {
        let reply = self.ask(|reply| Message::Acquire(spec, stay, reply));
        reply.await.ok_or(ServiceError::ShuttingDown)?
    }

    /// Unloads the chosen models now, or as soon as they are idle.
    pub async fn unload(&self, chosen: impl Fn(&L) -> bool + Send + 'static) {
        self.keep(chosen, Stay::NONE).await;
    }

    /// Gives the chosen models that stay, counted from now.
    pub async fn keep(&self, chosen: impl Fn(&L) -> bool + Send + 'static, stay: Stay) {
        self.ask(|done| Message::Keep(Box::new(chosen), stay, done))
            .await;
    }

    /// Least recently used first.
    pub async fn list(&self) -> Vec<Snapshot<L>> {
        self.ask(Message::List).await.unwrap_or_default()
    }

    pub fn set_limits(&self, limits: Limits) {
        let _ = self.inbox.send(Message::SetLimits(limits));
    }

    async fn ask<T>(&self, message: impl FnOnce(oneshot::Sender<T>) -> Message<L>) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.inbox.send(message(reply)).ok()?;
        answer.await.ok()
    }
}

impl<Device> From<ServiceError> for LoadFailure<Device> {
    fn from(error: ServiceError) -> Self {
        LoadFailure::Failed(error)
    }
}

impl<L: Loadable> Lease<L> {
    pub fn hold(&self) -> Hold {
        self.hold.clone()
    }
}

impl<L: Loadable> Deref for Lease<L> {
    type Target = L::Loaded;

    fn deref(&self) -> &Self::Target {
        &self.loaded
    }
}

impl<L: Loadable> Drop for Release<L> {
    fn drop(&mut self) {
        let _ = self.inbox.send(Message::Release(self.key.clone()));
    }
}
