//! A pass of the fake model lasts until the test ends it, so nothing here depends on timing.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use gavel_engine::Paused;

use super::device::Priority::{self, Background, Interactive};
use super::device::{BackgroundShare, Device};
use super::queue::{Executor, Outcome};
use super::worker::Worker;
use crate::error::ServiceError;

const HOUR: Duration = Duration::from_secs(3600);
/// Only a broken test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// The background's share goes by the clock, so `device.rs` tests it on a simulated one.
const NEVER_DUE: BackgroundShare = BackgroundShare {
    fraction: 1e-12,
    grace: Duration::ZERO,
};

/// A row is a word, with a token for each letter. Its output is the word in capitals. It pauses at
/// each hyphen.
struct Fake(mpsc::Sender<Running>);

/// A pass that ends when this is dropped.
struct Running {
    rows: String,
    _end: mpsc::Sender<()>,
}

impl Executor for Fake {
    type Plan = Vec<&'static str>;
    type Row = &'static str;
    type Output = String;
    const PASS_TOKENS: usize = 10;

    fn rows(plan: &Self::Plan) -> &[Self::Row] {
        plan
    }

    fn tokens(row: &Self::Row) -> usize {
        row.len()
    }

    fn size(plan: &Self::Plan) -> usize {
        plan.concat().len()
    }

    fn run_pass(
        &mut self,
        rows: &[Self::Row],
        resume: Option<Paused>,
    ) -> Result<Result<Vec<String>, Paused>, ServiceError> {
        let all = rows.join(" ");
        let piece = resume.map_or(0, |paused| *paused.0.downcast().unwrap());
        let (end, ended) = mpsc::channel();
        let running = Running {
            rows: all.split('-').nth(piece).unwrap().into(),
            _end: end,
        };
        drop(self.0.send(running));
        let _ = ended.recv();
        assert!(!rows.contains(&"panic"));
        if rows.contains(&"fail") {
            return Err(ServiceError::InferenceFailed);
        }
        if piece < all.matches('-').count() {
            return Ok(Err(Paused(Box::new(piece + 1))));
        }
        Ok(Ok(rows.iter().map(|row| row.to_uppercase()).collect()))
    }
}

/// Two models on two processors.
struct Rig {
    // Dropped first, which ends every pass that a failed test leaves behind.
    passes: mpsc::Receiver<Running>,
    models: [Worker<Fake>; 2],
    processors: Arc<Device>,
}

impl Rig {
    fn new(threads: [Option<usize>; 2]) -> Self {
        let (started, passes) = mpsc::channel();
        let processors = Device::new(2, NEVER_DUE);
        let start = |threads| Worker::start(Fake(started.clone()), processors.clone(), threads);
        Self {
            passes,
            models: threads.map(|threads| start(threads).unwrap()),
            processors,
        }
    }

    /// With a pass of the first model under way.
    fn busy() -> (Self, Running) {
        let rig = Self::new([None; 2]);
        let request = rig.ask(0, Interactive, "first");
        let running = rig.next("first");
        drop(request);
        (rig, running)
    }

    fn ask(
        &self,
        model: usize,
        priority: Priority,
        rows: &'static str,
    ) -> impl Future<Output = Outcome<Fake>> + use<> {
        let rows = rows.split_whitespace().collect();
        self.models[model].run(rows, priority, None, Box::new(()))
    }

    #[track_caller]
    fn next(&self, rows: &str) -> Running {
        let running = self.passes.recv_timeout(PATIENCE).unwrap();
        assert_eq!(running.rows, rows);
        running
    }

    #[track_caller]
    fn then(&self, running: Running, passes: &[&str]) {
        drop(running);
        for rows in passes {
            self.next(rows);
        }
    }

    fn until_a_model_waits(&self) {
        let started = Instant::now();
        while self.processors.waiting() == 0 {
            assert!(started.elapsed() < PATIENCE);
            std::thread::yield_now();
        }
    }
}

async fn answer(request: impl Future<Output = Outcome<Fake>>) -> String {
    request.await.unwrap().outputs.join(" ")
}

#[tokio::test]
async fn waiting_requests_share_passes_within_the_budget() {
    let (rig, running) = Rig::busy();
    let requests = ["aa bb", "ccc", "dddd", "eee", ""].map(|rows| rig.ask(0, Interactive, rows));
    rig.then(running, &["aa bb ccc eee", "dddd"]);
    for (request, expected) in requests
        .into_iter()
        .zip(["AA BB", "CCC", "DDDD", "EEE", ""])
    {
        assert_eq!(answer(request).await, expected);
    }
}

#[tokio::test]
async fn a_row_over_the_budget_runs_alone() {
    let (rig, running) = Rig::busy();
    let _requests =
        ["a", "overthebudget b", "cccccccccc"].map(|rows| rig.ask(0, Interactive, rows));
    rig.then(running, &["a", "cccccccccc", "overthebudget", "b"]);
}

#[tokio::test]
async fn a_small_request_waits_for_one_pass_of_a_huge_one() {
    let rig = Rig::new([None; 2]);
    let huge = rig.ask(0, Interactive, "aaaaa bbbbb ccccc ddddd eeeee");
    let running = rig.next("aaaaa bbbbb");
    let small = rig.ask(0, Interactive, "s");
    rig.then(running, &["s", "ccccc ddddd", "eeeee"]);
    assert_eq!(answer(small).await, "S");
    assert_eq!(answer(huge).await, "AAAAA BBBBB CCCCC DDDDD EEEEE");
}

#[tokio::test]
async fn a_small_request_goes_ahead_of_any_number_of_huge_ones() {
    let (rig, running) = Rig::busy();
    let _huge = [(); 60].map(|()| rig.ask(0, Interactive, "hhhhh hhhhh hhhhh"));
    let _small = rig.ask(0, Interactive, "s");
    rig.then(running, &["s", "hhhhh hhhhh"]);
}

#[tokio::test]
async fn a_request_of_many_passes_takes_shorter_ones() {
    let rig = Rig::new([None; 2]);
    let _huge = rig.models[0].run(vec!["hhhhh"; 9], Interactive, None, Box::new(()));
    rig.then(rig.next("hhhhh"), &["hhhhh"; 8]);
}

#[tokio::test]
async fn small_requests_cannot_starve_a_huge_one() {
    let (rig, running) = Rig::busy();
    let _huge = rig.ask(0, Interactive, "aaaaaaaaaa bbbbbbbbbb");
    let _small = [(); 9].map(|()| rig.ask(0, Interactive, "ssssssssss"));
    let four = ["ssssssssss"; 4];
    let passes = [&four[..], &["aaaaaaaaaa"], &four, &["bbbbbbbbbb"]];
    rig.then(running, &passes.concat());
}

#[tokio::test]
async fn a_small_request_goes_between_a_rows_pieces_and_its_like_waits() {
    let rig = Rig::new([None; 2]);
    let first = rig.ask(0, Interactive, "aaaaa-bbbbb-ccccc");
    let running = rig.next("aaaaa");
    let _like = rig.ask(0, Interactive, "xxxxxxxx-yyyyyyyy");
    let _small = rig.ask(0, Interactive, "s");
    let passes = ["s", "bbbbb", "ccccc", "xxxxxxxx", "yyyyyyyy"];
    rig.then(running, &passes);
    assert_eq!(answer(first).await, "AAAAA-BBBBB-CCCCC");
}

#[tokio::test]
async fn a_request_stops_and_frees_its_model_once_its_client_has_left() {
    let (rig, hold) = (Rig::new([None; 2]), Arc::new(()));
    let rows = vec!["aaaaaaaaaa", "b"];
    let huge = rig.models[0].run(rows, Interactive, None, Box::new(hold.clone()));
    let running = rig.next("aaaaaaaaaa");
    drop((huge, rig.ask(0, Interactive, "unstarted")));
    let _later = rig.ask(0, Background, "later");
    assert_eq!(Arc::strong_count(&hold), 2);
    rig.then(running, &["later"]);
    assert_eq!(Arc::strong_count(&hold), 1);
}

#[tokio::test]
async fn a_person_goes_ahead_of_a_background_jobs_next_pass_and_does_not_carry_its_rows() {
    let rig = Rig::new([None; 2]);
    let job = rig.ask(0, Background, "aaaaaaaaaa b");
    let running = rig.next("aaaaaaaaaa");
    let _other_job = rig.ask(0, Background, "c");
    let _person = rig.ask(0, Interactive, "pppppp qqqqqq");
    rig.then(running, &["pppppp", "qqqqqq", "c", "b"]);
    assert_eq!(answer(job).await, "AAAAAAAAAA B");
}

#[tokio::test]
async fn a_failed_pass_fails_only_the_request_that_is_to_blame() {
    for bad in ["fail", "panic"] {
        let (rig, running) = Rig::busy();
        let [before, guilty, after] = ["a", bad, "b c"].map(|rows| rig.ask(0, Interactive, rows));
        rig.then(running, &[&format!("a {bad} b c"), "a", bad, "b c"]);
        assert_eq!(answer(before).await, "A");
        assert!(matches!(guilty.await, Err(ServiceError::InferenceFailed)));
        assert_eq!(answer(after).await, "B C");
    }
}

#[tokio::test(start_paused = true)]
async fn a_deadline_is_for_the_start_of_the_first_pass() {
    let rig = Rig::new([None; 2]);
    let by = |deadline, rows| rig.models[0].run(rows, Interactive, Some(deadline), Box::new(()));
    let past = by(Instant::now(), vec!["past"]).await;
    assert!(matches!(past, Err(ServiceError::DeadlineExceeded)));

    let started = tokio::spawn(by(Instant::now() + HOUR, vec!["aaaaaaaaaa", "b"]));
    let running = rig.next("aaaaaaaaaa");
    let late = by(Instant::now() + 2 * HOUR, vec!["late"]).await;
    assert!(matches!(late, Err(ServiceError::DeadlineExceeded)));
    rig.then(running, &["b"]);
    assert_eq!(started.await.unwrap().unwrap().outputs, ["AAAAAAAAAA", "B"]);
}

#[test]
fn busy_models_take_turns() {
    for threads in [[None; 2], [Some(1), Some(2)], [Some(9), Some(1)]] {
        let rig = Rig::new(threads);
        let _first = rig.ask(0, Interactive, "aaaaaa bbbbbb cccccc");
        let running = rig.next("aaaaaa");
        let _second = rig.ask(1, Interactive, "xxxxxx yyyyyy");
        rig.until_a_model_waits();
        rig.then(running, &["xxxxxx", "bbbbbb", "yyyyyy", "cccccc"]);
    }
}

#[test]
fn models_run_side_by_side_if_their_threads_leave_room() {
    let rig = Rig::new([Some(1); 2]);
    let _first = rig.ask(0, Background, "a");
    let _running = rig.next("a");
    let _second = rig.ask(1, Background, "b");
    rig.next("b");
}

#[test]
fn a_person_goes_ahead_of_another_models_background_job() {
    let rig = Rig::new([None; 2]);
    let _first = rig.ask(0, Interactive, "pppppp qqqqqq rrrrrr");
    let running = rig.next("pppppp");
    let _job = rig.ask(1, Background, "job");
    rig.until_a_model_waits();
    drop(running);
    let running = rig.next("qqqqqq");
    // The waiting model's claim rises with its queue.
    let _second = rig.ask(1, Interactive, "late");
    rig.then(running, &["late", "rrrrrr", "job"]);
}
