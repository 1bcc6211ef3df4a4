use std::sync::{Arc, Mutex, RwLock};
use std::time::Duration;

use gavel_decision::KeepAlive;
use tokio::task::JoinHandle;
use tokio::time::{advance, sleep};

use super::{Expiry, Lease, Limits, LoadFailure, Loadable, Scheduler, Shortfall, Stay};
use crate::error::ServiceError;

const MINUTE: Duration = Duration::from_secs(60);
const FOREVER: KeepAlive = KeepAlive::Forever;

/// Records `+name` for each load and `-name` for each drop.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

/// The bytes of each device.
const MEMORY: u64 = 10;

/// `a.x` is a model of the checkpoint `a`, and `b.+a.x` is its part on the checkpoint `b`. `a7` takes
/// 7 bytes, and `A7` takes them on a GPU.
#[derive(Clone)]
struct Fake {
    name: &'static str,
    log: Log,
    /// Loads wait while a test holds this for writing.
    gate: Arc<RwLock<()>>,
}

struct FakeModel(&'static str, Log);

fn footprint(checkpoint: &str) -> (bool, u64) {
    let on_gpu = checkpoint.starts_with(char::is_uppercase);
    (on_gpu, checkpoint[1..].parse().unwrap_or(0))
}

impl Loadable for Fake {
    type Checkpoint = &'static str;
    type Device = bool;
    type Loaded = FakeModel;

    fn digest(&self) -> &str {
        self.name.rsplit('+').next().unwrap()
    }

    fn is_part(&self) -> bool {
        self.name.contains('+')
    }

    fn checkpoint(&self) -> &'static str {
        self.name.split('.').next().unwrap()
    }

    fn bytes(loaded: &FakeModel) -> Vec<(bool, u64)> {
        vec![footprint(loaded.0)]
    }

    fn load(&self, held: &dyn Fn(bool) -> u64) -> Result<FakeModel, LoadFailure<bool>> {
        drop(self.gate.read());
        assert_ne!(self.name, "panics");
        let (name, (device, needed)) = (self.checkpoint(), footprint(self.checkpoint()));
        match (held(device) + needed).saturating_sub(MEMORY) {
            0 => self.log.0.lock().unwrap().push(format!("+{name}")),
            _ if needed > MEMORY => return Err(ServiceError::OutOfMemory(name.into()).into()),
            bytes => return Err(LoadFailure::NoRoom(Shortfall { device, bytes })),
        }
        Ok(FakeModel(name, self.log.clone()))
    }
}

impl Drop for FakeModel {
    fn drop(&mut self) {
        self.1.0.lock().unwrap().push(format!("-{}", self.0));
    }
}

#[derive(Clone)]
struct Bench {
    scheduler: Arc<Scheduler<Fake>>,
    log: Log,
    gate: Arc<RwLock<()>>,
}

impl Bench {
    fn new(max_loaded: usize, max_queue: usize) -> Self {
        let limits = Limits {
            max_loaded,
            max_queue,
            load_timeout: 5 * MINUTE,
            keep_alive: KeepAlive::For(5 * MINUTE),
        };
        Bench {
            scheduler: Arc::new(Scheduler::start(limits, || ())),
            log: Log::default(),
            gate: Arc::default(),
        }
    }

    async fn lease(
        &self,
        name: &'static str,
        stay: KeepAlive,
    ) -> Result<Lease<Fake>, ServiceError> {
        let (log, gate) = (self.log.clone(), self.gate.clone());
        let fake = Fake { name, log, gate };
        self.scheduler.lease(fake, Stay::Asked(stay)).await
    }

    /// Returns once the scheduler has seen the request.
    async fn send(&self, name: &'static str) -> JoinHandle<Result<Lease<Fake>, ServiceError>> {
        let bench = self.clone();
        let request = tokio::spawn(async move { bench.lease(name, FOREVER).await });
        tokio::task::yield_now().await;
        self.scheduler.list().await;
        request
    }

    /// Makes loads wait until the sender is dropped.
    fn stall_loads(&self) -> std::sync::mpsc::Sender<()> {
        let (open, opened) = std::sync::mpsc::channel();
        let (closed, is_closed) = std::sync::mpsc::channel();
        let gate = self.gate.clone();
        std::thread::spawn(move || {
            let _closed = gate.write();
            closed.send(()).unwrap();
            let _ = opened.recv();
        });
        is_closed.recv().unwrap();
        open
    }

    /// The paused clock moves only when all other work, blocking work too, is done.
    async fn history(&self) -> String {
        sleep(Duration::from_millis(1)).await;
        self.log.0.lock().unwrap().join(" ")
    }
}

#[tokio::test(start_paused = true)]
async fn waiters_share_one_load() {
    let bench = Bench::new(3, 9);
    let (first, second) = tokio::join!(bench.lease("a", FOREVER), bench.lease("a", FOREVER));
    assert_eq!((first.unwrap().0, second.unwrap().0), ("a", "a"));
    assert_eq!(bench.history().await, "+a");
    assert_eq!(
        bench.lease("a", FOREVER).await.unwrap().load_wait,
        Duration::ZERO
    );
}

#[tokio::test(start_paused = true)]
async fn keep_alive_counts_from_the_end_of_a_request() {
    let bench = Bench::new(3, 9);
    let lease = bench.lease("a", KeepAlive::For(2 * MINUTE)).await.unwrap();
    sleep(10 * MINUTE).await;
    assert_eq!(bench.scheduler.list().await[0].expiry, Expiry::Busy);
    drop(lease);
    sleep(MINUTE).await;
    assert_eq!(bench.history().await, "+a");
    sleep(MINUTE).await;
    assert_eq!(bench.history().await, "+a -a");
}

#[tokio::test(start_paused = true)]
async fn the_latest_keep_alive_wins() {
    let bench = Bench::new(3, 9);
    bench.lease("a", KeepAlive::For(MINUTE)).await.unwrap();
    bench.lease("a", FOREVER).await.unwrap();
    sleep(1000 * MINUTE).await;
    assert_eq!(bench.scheduler.list().await[0].expiry, Expiry::Never);
    bench.lease("a", KeepAlive::ZERO).await.unwrap();
    assert_eq!(bench.history().await, "+a -a");
}

#[tokio::test(start_paused = true)]
async fn the_least_recently_used_idle_model_is_freed_before_the_next_loads() {
    let bench = Bench::new(3, 9);
    let _busy = bench.lease("a", FOREVER).await.unwrap();
    for name in ["b", "c", "b", "d"] {
        bench.lease(name, FOREVER).await.unwrap();
    }
    assert_eq!(bench.history().await, "+a +b +c -c +d");
}

#[tokio::test(start_paused = true)]
async fn a_blend_counts_as_one_and_its_parts_leave_with_it() {
    let bench = Bench::new(1, 9);
    for name in ["a.x", "b.+a.x", "a.x", "b.+a.x"] {
        bench.lease(name, FOREVER).await.unwrap();
    }
    assert_eq!(bench.history().await, "+a +b");
    bench.lease("c", FOREVER).await.unwrap();
    let left = bench.scheduler.list().await;
    assert!(left.iter().map(|it| it.spec.name).eq(["c"]));
}

#[tokio::test(start_paused = true)]
async fn a_busy_model_cannot_starve_one_that_waits_for_room() {
    let bench = Bench::new(1, 9);
    let busy = bench.lease("a", FOREVER).await.unwrap();
    let (waiting, later) = (bench.send("b").await, bench.send("a").await);
    assert_eq!(bench.history().await, "+a");
    drop(busy);
    drop(waiting.await.unwrap().unwrap());
    later.await.unwrap().unwrap();
    assert_eq!(bench.history().await, "+a -a +b -b +a");
}

#[tokio::test(start_paused = true)]
async fn a_full_queue_refuses_until_someone_leaves() {
    let bench = Bench::new(1, 2);
    let _busy = bench.lease("a", FOREVER).await.unwrap();
    let waiting = bench.send("b").await;
    assert!(matches!(
        bench.lease("a", FOREVER).await,
        Err(ServiceError::QueueFull)
    ));
    waiting.abort();
    assert!(waiting.await.is_err());
    assert!(bench.lease("a", FOREVER).await.is_ok());
    assert_eq!(bench.history().await, "+a");
}

#[tokio::test(start_paused = true)]
async fn an_unload_waits_for_running_work() {
    let bench = Bench::new(3, 9);
    let running = bench.lease("a", FOREVER).await.unwrap().hold();
    bench.lease("b", FOREVER).await.unwrap();
    bench.scheduler.unload(|_| true).await;
    assert_eq!(bench.log.0.lock().unwrap().join(" "), "+a +b -b");
    drop(running);
    assert_eq!(bench.history().await, "+a +b -b -a");
}

#[tokio::test(start_paused = true)]
async fn a_load_outlives_a_waiter_that_timed_out() {
    let bench = Bench::new(3, 9);
    let stall = bench.stall_loads();
    let waiting = bench.send("a").await;
    advance(6 * MINUTE).await;
    assert!(matches!(
        waiting.await.unwrap(),
        Err(ServiceError::LoadTimedOut(_))
    ));
    drop(stall);
    assert_eq!(bench.history().await, "+a");
}

#[tokio::test(start_paused = true)]
async fn a_load_that_panics_fails_alone() {
    let bench = Bench::new(3, 9);
    let (broken, fine) = tokio::join!(bench.lease("panics", FOREVER), bench.lease("a", FOREVER));
    assert!(matches!(broken, Err(ServiceError::Internal)));
    assert!(fine.is_ok());
}

#[tokio::test(start_paused = true)]
async fn the_models_of_a_checkpoint_share_one_load_and_count_once() {
    let bench = Bench::new(1, 9);
    let both = tokio::join!(bench.lease("a.x", FOREVER), bench.lease("a.y", FOREVER));
    drop((both.0.unwrap(), both.1.unwrap()));
    let third = bench.lease("a.z", FOREVER).await.unwrap();
    assert_eq!(third.load_wait, Duration::ZERO);
    drop(third);
    assert_eq!(bench.scheduler.list().await.len(), 3);
    bench.lease("b", FOREVER).await.unwrap();
    assert_eq!(bench.history().await, "+a -a +b");
    assert_eq!(bench.scheduler.list().await.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_checkpoint_stays_until_the_last_of_its_models_goes() {
    let bench = Bench::new(3, 9);
    bench
        .lease("a.x", KeepAlive::For(2 * MINUTE))
        .await
        .unwrap();
    bench.lease("a.y", KeepAlive::ZERO).await.unwrap();
    bench.lease("a.z", FOREVER).await.unwrap();
    bench.scheduler.unload(|spec| spec.name == "a.z").await;
    sleep(MINUTE).await;
    assert_eq!(bench.history().await, "+a");
    sleep(MINUTE).await;
    assert_eq!(bench.history().await, "+a -a");
}

#[tokio::test(start_paused = true)]
async fn a_load_takes_the_memory_of_as_few_idle_checkpoints_on_its_device_as_it_must() {
    let bench = Bench::new(9, 9);
    bench.lease("G9", FOREVER).await.unwrap();
    let _busy = bench.lease("a2", FOREVER).await.unwrap();
    for name in ["b2", "c2.x", "d2", "e2", "c2.y", "f4"] {
        bench.lease(name, FOREVER).await.unwrap();
    }
    assert_eq!(bench.history().await, "+G9 +a2 +b2 +c2 +d2 +e2 -b2 -d2 +f4");
}

#[tokio::test(start_paused = true)]
async fn a_load_waits_for_the_memory_of_a_busy_checkpoint() {
    let bench = Bench::new(9, 9);
    let busy = bench.lease("a7", FOREVER).await.unwrap();
    let waiting = bench.send("b7").await;
    assert_eq!(bench.history().await, "+a7");
    drop(busy);
    waiting.await.unwrap().unwrap();
    assert_eq!(bench.history().await, "+a7 -a7 +b7");
}

#[tokio::test(start_paused = true)]
async fn a_model_that_can_never_fit_unloads_nothing() {
    let bench = Bench::new(9, 9);
    bench.lease("a7", FOREVER).await.unwrap();
    assert!(bench.lease("b11", FOREVER).await.is_err());
    assert_eq!(bench.history().await, "+a7");
}

#[tokio::test(start_paused = true)]
async fn a_chosen_stay_outlasts_requests_and_is_evicted_last() {
    let bench = Bench::new(2, 9);
    bench.lease("a", KeepAlive::For(MINUTE)).await.unwrap();
    bench.scheduler.keep(|_| true, Stay::Chosen(FOREVER)).await;
    bench.lease("a", KeepAlive::ZERO).await.unwrap();
    for name in ["b", "c"] {
        bench.lease(name, FOREVER).await.unwrap();
    }
    sleep(1000 * MINUTE).await;
    assert_eq!(bench.history().await, "+a +b -b +c");
    bench.scheduler.unload(|it| it.name == "a").await;
    assert_eq!(bench.history().await, "+a +b -b +c -a");
}
