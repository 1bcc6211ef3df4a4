//! Models take turns on a device, a pass at a time, unless it has room for several.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use gavel_engine::Accelerator;

use crate::tasks::lock;

/// Who waits for an answer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Priority {
    /// Someone at the app, or any client of the API.
    #[default]
    Interactive,
    /// A job of the server's own, such as a sheet.
    Background,
}

/// What background work gets of a device that interactive work keeps busy.
#[derive(Clone, Copy)]
pub(super) struct BackgroundShare {
    /// Of the device's time.
    pub fraction: f64,
    /// How long an interactive pass keeps its place after it ends. A client's next request often
    /// comes at once, and a background pass that slipped in before each would take most of the time.
    pub grace: Duration,
}

const BACKGROUND_SHARE: BackgroundShare = BackgroundShare {
    fraction: 0.18,
    grace: Duration::from_millis(50),
};
/// Background work makes up for no more of a wait than this, so it never holds a device for long.
const MAX_ARREARS: Duration = Duration::from_secs(3);

pub(super) struct Device {
    slots: usize,
    line: Mutex<Line>,
    moved: Condvar,
}

/// A model that wants a device.
pub(super) trait Claimant: Send + Sync {
    /// Asked whenever a turn is given, since its queue may have changed while it waited.
    fn wants(&self, priority: Priority) -> bool;
}

#[derive(Clone)]
struct Claim {
    claimant: Arc<dyn Claimant>,
    slots: usize,
}

/// Who goes next. It is told the time, and never blocks.
struct Line {
    share: BackgroundShare,
    free: usize,
    waiting: Vec<Claim>,
    granted: Vec<(Claim, Priority)>,
    /// From when background work goes first. `None` while nothing has made it wait.
    background_due: Option<Instant>,
    last_background_pass: Duration,
    /// The slots that the last interactive pass keeps, and until when.
    reserved: Option<(usize, Instant)>,
}

/// The use of a device for work of one priority, until it is dropped.
pub(super) struct Turn<'a> {
    pub priority: Priority,
    device: &'a Device,
    claim: Claim,
    started: Instant,
}

impl Device {
    pub fn new(slots: usize, share: BackgroundShare) -> Arc<Self> {
        Arc::new(Self {
            slots,
            line: Mutex::new(Line::new(slots, share)),
            moved: Condvar::new(),
        })
    }

    /// `None` is the CPU, with a slot for each processor. An accelerator has one.
    pub fn of(accelerator: Option<Accelerator>) -> Arc<Self> {
        type Devices = HashMap<Option<Accelerator>, Arc<Device>>;
        static ALL: LazyLock<Mutex<Devices>> = LazyLock::new(Mutex::default);
        let new = || match accelerator {
            Some(_) => Device::new(1, BACKGROUND_SHARE),
            None => Device::new(processors(), BACKGROUND_SHARE),
        };
        Arc::clone(lock(&ALL).entry(accelerator).or_insert_with(new))
    }

    /// Blocks until that many slots are free. `None` takes them all.
    pub fn turn(&self, claimant: Arc<dyn Claimant>, slots: Option<usize>) -> Turn<'_> {
        let slots = slots.map_or(self.slots, |slots| slots.min(self.slots));
        let claim = Claim { claimant, slots };
        Turn {
            priority: self.line_up(&claim, None),
            device: self,
            claim,
            started: Instant::now(),
        }
    }

    /// To be called when a waiting claimant may have come to want something else.
    pub fn reconsider(&self) {
        // A waiter holds the lock from its look at the line until it sleeps.
        drop(lock(&self.line));
        self.moved.notify_all();
    }

    fn line_up(&self, claim: &Claim, ending: Option<&Turn>) -> Priority {
        let mut line = lock(&self.line);
        if let Some(turn) = ending {
            line.give_back(claim.slots, turn.priority, turn.started..Instant::now());
        }
        line.waiting.push(claim.clone());
        loop {
            let (now, before) = (Instant::now(), line.granted.len());
            let until = line.share_out(now);
            if line.granted.len() > before {
                self.moved.notify_all();
            }
            let is_own = |(other, _): &(Claim, _)| Arc::ptr_eq(&other.claimant, &claim.claimant);
            if let Some(at) = line.granted.iter().position(is_own) {
                return line.granted.swap_remove(at).1;
            }
            let patience = until.map_or(Duration::MAX, |until| until - now);
            let woken = self.moved.wait_timeout(line, patience);
            line = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    #[cfg(test)]
    pub fn waiting(&self) -> usize {
        lock(&self.line).waiting.len()
    }
}

impl Line {
    fn new(slots: usize, share: BackgroundShare) -> Self {
        Line {
            share,
            free: slots,
            waiting: Vec::new(),
            granted: Vec::new(),
            background_due: None,
            last_background_pass: Duration::from_millis(100),
            reserved: None,
        }
    }

    /// By priority, then by arrival. Nobody passes a claim that does not fit yet, or it might starve.
    ///
    /// Returns when to ask again, if time alone can change the outcome.
    fn share_out(&mut self, now: Instant) -> Option<Instant> {
        loop {
            let first = |priority| (self.waiting.iter()).position(|it| it.claimant.wants(priority));
            let (interactive, background) =
                (first(Priority::Interactive), first(Priority::Background));
            self.reserved.take_if(|(_, until)| *until <= now);
            let reserved = self.reserved.map_or(0, |(slots, _)| slots);
            let is_contended = interactive.is_some() || reserved > 0;
            if background.is_some() && is_contended {
                let rest = self.background_period() - self.last_background_pass;
                self.background_due.get_or_insert(now + rest);
            }
            let is_due = self.background_due.is_some_and(|due| due <= now);
            let (at, priority, room) = match (interactive, background) {
                (_, Some(at)) if is_due => (at, Priority::Background, self.free),
                (Some(at), _) => (at, Priority::Interactive, self.free),
                (None, Some(at)) => (at, Priority::Background, self.free.saturating_sub(reserved)),
                (None, None) => return None,
            };
            if self.waiting[at].slots > room {
                return self.reserved.map(|(_, until)| until);
            }
            match priority {
                Priority::Interactive => self.reserved = None,
                Priority::Background if !is_due || !is_contended => self.background_due = None,
                Priority::Background => {}
            }
            let claim = self.waiting.remove(at);
            self.free -= claim.slots;
            self.granted.push((claim, priority));
        }
    }

    fn background_period(&self) -> Duration {
        self.last_background_pass.div_f64(self.share.fraction)
    }

    fn give_back(&mut self, slots: usize, priority: Priority, pass: std::ops::Range<Instant>) {
        self.free += slots;
        match priority {
            Priority::Interactive => self.reserved = Some((slots, pass.end + self.share.grace)),
            Priority::Background => {
                self.last_background_pass = pass.end - pass.start;
                let earliest = pass.start.checked_sub(MAX_ARREARS).unwrap_or(pass.start);
                let period = self.background_period();
                self.background_due = self.background_due.map(|due| due.max(earliest) + period);
            }
        }
    }
}

impl Turn<'_> {
    /// Lines up again as it lets go, so that nothing slips in between a request's passes.
    pub fn renew(&mut self) {
        self.priority = self.device.line_up(&self.claim, Some(self));
        self.started = Instant::now();
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let pass = self.started..Instant::now();
        lock(&self.device.line).give_back(self.claim.slots, self.priority, pass);
        self.device.moved.notify_all();
    }
}

/// Work that is no model's queue, and always has one priority.
impl Claimant for Priority {
    fn wants(&self, priority: Priority) -> bool {
        *self == priority
    }
}

/// Does other heavy work between passes. A pass waits for its slowest thread, so work beside it on
/// one of its processors would halve its speed.
pub(crate) fn between_passes<T>(priority: Priority, work: impl FnOnce() -> T) -> T {
    let cpu = Device::of(None);
    let _turn = cpu.turn(Arc::new(priority), Some(1));
    work()
}

pub(crate) fn processors() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The part of ten simulated minutes that a job gets beside a client which rests for `pause`.
    fn background_share([job_pass, client_pass, pause]: [u64; 3]) -> f64 {
        let claim = |priority: Priority| Claim {
            claimant: Arc::new(priority),
            slots: 2,
        };
        let (mut line, start) = (Line::new(2, BACKGROUND_SHARE), Instant::now());
        let (mut now, mut next_request, mut spent) = (start, Some(start), Duration::ZERO);
        line.waiting.push(claim(Priority::Background));
        while now - start < Duration::from_secs(600) {
            if next_request.take_if(|at| *at <= now).is_some() {
                line.waiting.push(claim(Priority::Interactive));
            }
            let until = line.share_out(now);
            let Some((_, priority)) = line.granted.pop() else {
                now = until.into_iter().chain(next_request).min().unwrap();
                continue;
            };
            let is_job = priority == Priority::Background;
            let pass = Duration::from_millis(if is_job { job_pass } else { client_pass });
            line.give_back(2, priority, now..now + pass);
            now += pass;
            if is_job {
                spent += pass;
                line.waiting.push(claim(priority));
            } else {
                next_request = Some(now + Duration::from_millis(pause));
            }
        }
        spent.as_secs_f64() / (now - start).as_secs_f64()
    }

    #[test]
    fn a_job_gets_its_share_of_the_time_beside_a_client_that_never_rests() {
        for job_pass in [5, 100, 1000] {
            for client_pass in [1, 30, 1000] {
                for pause in [0, 3, 40] {
                    let share = background_share([job_pass, client_pass, pause]);
                    let case = (job_pass, client_pass, pause);
                    assert!((0.17..0.19).contains(&share), "{case:?}: {share}");
                }
            }
        }
    }

    #[test]
    fn a_job_gets_the_time_that_a_client_leaves() {
        assert!(background_share([100, 100, 5000]) > 0.95);
    }

    #[test]
    fn a_pass_on_an_accelerator_leaves_the_cpu_free() {
        let gpu = Device::of(Some(Accelerator::Cuda(7)));
        let _running = gpu.turn(Arc::new(Priority::Interactive), None);
        // Neither would ever return if it had to wait for that pass.
        for other in [None, Some(Accelerator::Cuda(8))] {
            drop(Device::of(other).turn(Arc::new(Priority::Interactive), None));
        }
        assert_eq!(lock(&Device::of(Some(Accelerator::Cuda(7))).line).free, 0);
    }
}
