//! The scheduler's state and the task that owns it. Nothing here blocks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use gavel_decision::KeepAlive;
use indexmap::{IndexMap, IndexSet};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout_at};

use super::{
    Expiry, Hold, Key, Lease, Limits, LoadFailure, Loadable, Message, Release, Reply, Shortfall,
    Snapshot, Stay,
};
use crate::error::ServiceError;

/// A model in memory. Those of one checkpoint share `loaded`, which goes with the last of them.
struct Resident<L: Loadable> {
    spec: L,
    loaded: Arc<L::Loaded>,
    leases: usize,
    stay: Stay,
    idle_since: Instant,
}

struct Waiter<L: Loadable> {
    spec: L,
    key: Key<L>,
    stay: Stay,
    reply: Reply<L>,
    arrived: Instant,
    was_warm: bool,
    /// What its load found missing, less what has been unloaded for it since.
    lacks: Option<Shortfall<L::Device>>,
}

struct Load<L> {
    spec: L,
    stay: Stay,
    started: Instant,
}

pub(super) struct State<L: Loadable> {
    limits: Limits,
    /// Least recently used first.
    residents: IndexMap<Key<L>, Resident<L>>,
    /// In order of arrival.
    waiters: Vec<Waiter<L>>,
    loading: Option<Load<L>>,
    /// Models still giving their memory back. No load starts until they have.
    freeing: usize,
    awaiting_freed: Vec<oneshot::Sender<()>>,
    inbox: mpsc::WeakUnboundedSender<Message<L>>,
    on_change: Box<dyn Fn() + Send>,
}

fn key_of<L: Loadable>(spec: &L) -> Key<L> {
    (spec.checkpoint(), spec.digest().into())
}

fn bytes_on<Device: Eq>(footprint: &[(Device, u64)], device: Device) -> u64 {
    let there = footprint.iter().filter(|(on, _)| *on == device);
    there.map(|(_, bytes)| bytes).sum()
}

impl<L: Loadable> Resident<L> {
    fn new(spec: L, loaded: Arc<L::Loaded>, stay: Stay) -> Self {
        Resident {
            spec,
            loaded,
            leases: 0,
            stay,
            idle_since: Instant::now(),
        }
    }

    fn expiry(&self, usual: KeepAlive) -> Expiry {
        let keep_alive = match self.stay {
            Stay::Usual => usual,
            Stay::Asked(own) | Stay::Chosen(own) => own,
        };
        match keep_alive {
            KeepAlive::Forever => Expiry::Never,
            KeepAlive::For(_) if self.leases > 0 => Expiry::Busy,
            KeepAlive::For(time) => {
                (self.idle_since.checked_add(time)).map_or(Expiry::Never, Expiry::At)
            }
        }
    }

    fn expires_at(&self, usual: KeepAlive) -> Option<Instant> {
        match self.expiry(usual) {
            Expiry::At(time) => Some(time),
            Expiry::Busy | Expiry::Never => None,
        }
    }
}

impl<L: Loadable> State<L> {
    pub fn new(
        limits: Limits,
        inbox: mpsc::WeakUnboundedSender<Message<L>>,
        on_change: Box<dyn Fn() + Send>,
    ) -> Self {
        State {
            limits,
            residents: IndexMap::new(),
            waiters: Vec::new(),
            loading: None,
            freeing: 0,
            awaiting_freed: Vec::new(),
            inbox,
            on_change,
        }
    }

    pub async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Message<L>>) {
        loop {
            let received = match self.next_deadline() {
                Some(deadline) => timeout_at(deadline, inbox.recv()).await,
                None => Ok(inbox.recv().await),
            };
            self.waiters.retain(|waiter| !waiter.reply.is_closed());
            match received {
                Ok(Some(message)) => self.handle(message),
                Ok(None) => return,
                Err(_) => self.time_out_waiters(),
            }
            self.serve_waiters();
            let (now, usual) = (Instant::now(), self.limits.keep_alive);
            self.unload(|_, resident| resident.expires_at(usual).is_some_and(|at| at <= now));
            if self.freeing == 0 {
                for done in self.awaiting_freed.drain(..) {
                    let _ = done.send(());
                }
            }
        }
    }

    fn handle(&mut self, message: Message<L>) {
        match message {
            Message::Acquire(spec, stay, reply) => self.enqueue(spec, stay, reply),
            Message::Release(key) => self.release(&key),
            Message::Loaded(outcome) => self.finish_load(outcome),
            Message::Freed => self.freeing -= 1,
            Message::SetLimits(limits) => {
                if std::mem::replace(&mut self.limits, limits).keep_alive != limits.keep_alive {
                    (self.on_change)();
                }
            }
            Message::Keep(chosen, stay, done) => {
                self.keep(&chosen, stay);
                self.awaiting_freed.push(done);
            }
            Message::List(reply) => {
                let snapshots = self.residents.values().map(|resident| Snapshot {
                    spec: resident.spec.clone(),
                    loaded: Arc::clone(&resident.loaded),
                    stay: resident.stay,
                    expiry: resident.expiry(self.limits.keep_alive),
                });
                let _ = reply.send(snapshots.collect());
            }
        }
    }

    fn keep(&mut self, chosen: &dyn Fn(&L) -> bool, stay: Stay) {
        for resident in self.residents.values_mut().filter(|it| chosen(&it.spec)) {
            (resident.stay, resident.idle_since) = (stay, Instant::now());
            (self.on_change)();
        }
        for load in self.loading.iter_mut().filter(|it| chosen(&it.spec)) {
            load.stay = stay;
        }
        for waiter in self.waiters.iter_mut().filter(|it| chosen(&it.spec)) {
            waiter.stay = stay;
        }
    }

    fn enqueue(&mut self, spec: L, stay: Stay, reply: Reply<L>) {
        let running: usize = self
            .residents
            .values()
            .map(|resident| resident.leases)
            .sum();
        if running + self.waiters.len() >= self.limits.max_queue {
            let _ = reply.send(Err(ServiceError::QueueFull));
            return;
        }
        let key = key_of(&spec);
        self.waiters.push(Waiter {
            was_warm: self.loaded(&key.0).is_some(),
            lacks: None,
            arrived: Instant::now(),
            spec,
            key,
            stay,
            reply,
        });
    }

    fn serve_waiters(&mut self) {
        // A busy checkpoint that an earlier waiter needs the room of. Were it to take new requests,
        // steady traffic would keep that waiter out for ever.
        let mut draining = None;
        for mut waiter in std::mem::take(&mut self.waiters) {
            match self.loaded(&waiter.key.0) {
                Some(loaded) if draining.as_ref() != Some(&waiter.key.0) => {
                    self.grant(waiter, loaded);
                    continue;
                }
                None if self.loading.is_none() && self.freeing == 0 && draining.is_none() => {
                    draining = self.make_room_or_load(&mut waiter);
                }
                _ => {}
            }
            self.waiters.push(waiter);
        }
    }

    /// Returns the checkpoint to drain if there is no room and none that would make some is idle.
    fn make_room_or_load(&mut self, waiter: &mut Waiter<L>) -> Option<L::Checkpoint> {
        let mut in_the_way = self.checkpoints();
        in_the_way.retain(|it| {
            self.residents_on(it)
                .any(|resident| !resident.spec.is_part())
        });
        if waiter.spec.is_part() || in_the_way.len() < self.limits.max_loaded.max(1) {
            in_the_way = self.checkpoints();
            let lacks = waiter.lacks.filter(|lacks| lacks.bytes > 0);
            in_the_way.retain(|it| lacks.is_some_and(|lacks| self.bytes(it, lacks.device) > 0));
        }
        if in_the_way.is_empty() {
            self.start_load(waiter);
            return None;
        }
        // What a person chose to keep goes last.
        in_the_way.sort_by_key(|it| self.residents_on(it).any(|it| it.stay.is_chosen()));
        let is_idle = |it: &L::Checkpoint| self.residents_on(it).all(|it| it.leases == 0);
        let Some(idle) = in_the_way.iter().find(|it| is_idle(it)) else {
            return in_the_way.into_iter().next();
        };
        if let Some(lacks) = &mut waiter.lacks {
            lacks.bytes = lacks.bytes.saturating_sub(self.bytes(idle, lacks.device));
        }
        let leaving = self.residents_on(idle).filter(|it| !it.spec.is_part());
        let leaving = Vec::from_iter(leaving.map(|it| it.spec.digest().to_owned()));
        for (key, resident) in &mut self.residents {
            if resident.spec.is_part() && leaving.contains(&key.1) && key.1 != waiter.key.1 {
                resident.stay = Stay::NONE;
            }
        }
        self.unload(|key, _| key.0 == *idle);
        None
    }

    fn residents_on(&self, checkpoint: &L::Checkpoint) -> impl Iterator<Item = &Resident<L>> {
        let there = self
            .residents
            .iter()
            .filter(move |(key, _)| key.0 == *checkpoint);
        there.map(|(_, resident)| resident)
    }

    /// Least recently used first, going by the latest use of any of its models.
    fn checkpoints(&self) -> Vec<L::Checkpoint> {
        let latest_first: IndexSet<_> = self.residents.keys().rev().map(|key| &key.0).collect();
        latest_first.into_iter().rev().cloned().collect()
    }

    fn loaded(&self, checkpoint: &L::Checkpoint) -> Option<Arc<L::Loaded>> {
        Some(Arc::clone(&self.residents_on(checkpoint).next()?.loaded))
    }

    fn footprint(&self, checkpoint: &L::Checkpoint) -> Vec<(L::Device, u64)> {
        (self.loaded(checkpoint)).map_or_else(Vec::new, |loaded| L::bytes(&loaded))
    }

    fn bytes(&self, checkpoint: &L::Checkpoint, device: L::Device) -> u64 {
        bytes_on(&self.footprint(checkpoint), device)
    }

    fn grant(&mut self, waiter: Waiter<L>, loaded: Arc<L::Loaded>) {
        let Some(inbox) = self.inbox.upgrade() else {
            return;
        };
        // A blend's part stays as long as the blend.
        let mut own = self.residents.iter().filter(|(key, _)| {
            **key == waiter.key || (waiter.spec.is_part() && key.1 == waiter.key.1)
        });
        let stay = match own.find(|(_, it)| it.stay.is_chosen()) {
            Some((_, resident)) if !waiter.stay.is_chosen() => resident.stay,
            _ => waiter.stay,
        };
        let before = self.residents.shift_remove(&waiter.key);
        let leases = before.map_or(0, |resident| resident.leases) + 1;
        let resident = Resident {
            leases,
            ..Resident::new(waiter.spec, Arc::clone(&loaded), stay)
        };
        self.residents.insert(waiter.key.clone(), resident);
        if leases == 1 {
            (self.on_change)();
        }
        let key = waiter.key;
        let _ = waiter.reply.send(Ok(Lease {
            loaded,
            hold: Hold {
                _release: Arc::new(Release { key, inbox }),
            },
            load_wait: match waiter.was_warm {
                true => Duration::ZERO,
                false => waiter.arrived.elapsed(),
            },
        }));
    }

    fn release(&mut self, key: &Key<L>) {
        if let Some(resident) = self.residents.get_mut(key) {
            resident.leases -= 1;
            if resident.leases == 0 {
                resident.idle_since = Instant::now();
                (self.on_change)();
            }
        }
    }

    fn start_load(&mut self, waiter: &Waiter<L>) {
        let spec = waiter.spec.clone();
        self.loading = Some(Load {
            spec: spec.clone(),
            stay: waiter.stay,
            started: Instant::now(),
        });
        let checkpoints = self.checkpoints();
        let held = Vec::from_iter(checkpoints.iter().flat_map(|it| self.footprint(it)));
        self.in_background(move || {
            let load = || spec.load(&|device| bytes_on(&held, device));
            let outcome = catch_unwind(AssertUnwindSafe(load));
            Message::Loaded(outcome.unwrap_or(Err(ServiceError::Internal.into())))
        });
    }

    fn finish_load(&mut self, outcome: Result<L::Loaded, LoadFailure<L::Device>>) {
        let Some(load) = self.loading.take() else {
            return;
        };
        let key = key_of(&load.spec);
        let waits_for_it = |waiter: &mut Waiter<L>| waiter.key.0 == key.0;
        match outcome {
            Ok(loaded) => {
                let loaded = Arc::new(loaded);
                let waiters = Vec::from_iter(self.waiters.extract_if(.., waits_for_it));
                let resident = Resident::new(load.spec, Arc::clone(&loaded), load.stay);
                self.residents.insert(key, resident);
                (self.on_change)();
                // Served at once, before the next load can evict what they waited for.
                for waiter in waiters {
                    self.grant(waiter, Arc::clone(&loaded));
                }
            }
            Err(LoadFailure::NoRoom(shortfall)) => {
                for waiter in self.waiters.iter_mut().filter(|it| it.key.0 == key.0) {
                    waiter.lacks = Some(shortfall);
                }
            }
            // An error names its model, so each of the checkpoint's others gets a load of its own.
            Err(LoadFailure::Failed(error)) => {
                for waiter in self.waiters.extract_if(.., |waiter| waiter.key == key) {
                    let _ = waiter.reply.send(Err(error.clone()));
                }
            }
        }
    }

    fn unload(&mut self, chosen: impl Fn(&Key<L>, &Resident<L>) -> bool) {
        let gone = Vec::from_iter(self.residents.extract_if(.., |key, it| chosen(key, it)));
        if gone.is_empty() {
            return;
        }
        self.freeing += 1;
        self.in_background(move || {
            drop(gone);
            Message::Freed
        });
        (self.on_change)();
    }

    fn in_background(&self, work: impl FnOnce() -> Message<L> + Send + 'static) {
        if let Some(inbox) = self.inbox.upgrade() {
            tokio::task::spawn_blocking(move || inbox.send(work()).is_ok());
        }
    }

    /// A load cannot be interrupted, so it goes on and only its waiters give up.
    fn time_out_waiters(&mut self) {
        let now = Instant::now();
        for waiter in std::mem::take(&mut self.waiters) {
            if self.gives_up_at(&waiter).is_some_and(|at| at <= now) {
                let error = ServiceError::LoadTimedOut(self.limits.load_timeout);
                let _ = waiter.reply.send(Err(error));
            } else {
                self.waiters.push(waiter);
            }
        }
    }

    fn gives_up_at(&self, waiter: &Waiter<L>) -> Option<Instant> {
        let since = self.loading.as_ref()?.started.max(waiter.arrived);
        since.checked_add(self.limits.load_timeout)
    }

    fn next_deadline(&self) -> Option<Instant> {
        let residents = self.residents.values();
        let expiries = residents.filter_map(|it| it.expires_at(self.limits.keep_alive));
        let timeouts = self.waiters.iter().filter_map(|w| self.gives_up_at(w));
        expiries.chain(timeouts).min()
    }
}
