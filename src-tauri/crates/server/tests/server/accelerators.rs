//! Accelerators that work and that fail, simulated on the CPU.

use gavel_engine::{Accelerator, Fault};
use gavel_testkit::fixture_checkpoint;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Gavel, Lines, assert_close, eventually};
use crate::self_check::AUTO;

const CHECKPOINT: &str = "nli-modernbert";

fn simulate(gavel: &Gavel, fault: Fault) {
    (gavel.server.service())
        .self_checks
        .use_accelerators(vec![Accelerator::Simulated(fault)]);
}

async fn checked_with(fault: Fault) -> Gavel {
    let gavel = Gavel::with(&[AUTO]).await;
    simulate(&gavel, fault);
    gavel.import("m", CHECKPOINT).await;
    gavel
}

/// Rewrites the kept times, so that no test depends on a clock.
async fn with_times(gavel: Gavel, milliseconds: impl Fn(&str, &str) -> u64) -> Gavel {
    let edit = |verdicts: &mut Value| {
        for trial in verdicts[0]["trials"].as_array_mut().unwrap() {
            let [device, scheme] = ["device", "scheme"].map(|it| trial[it].as_str().unwrap());
            trial["milliseconds"] = milliseconds(device, scheme).into();
        }
    };
    gavel.restart(&[AUTO], edit).await
}

fn quick_in_fp16(device: &str, scheme: &str) -> u64 {
    match (device, scheme) {
        ("simulated", "fp16") => 10,
        ("simulated", _) => 20,
        _ => 30,
    }
}

async fn assert_on_cpu(gavel: &Gavel, reason: &str) {
    let (_, loaded) = gavel.answer("m").await;
    let told = loaded["fallback_reason"].as_str().unwrap();
    assert!(told.starts_with(reason), "{loaded}");
    assert_eq!(loaded["device"], "cpu");
    let health = gavel.get("/health").await.ok();
    assert_eq!(health["device"], "cpu");
    assert_eq!(health["fallback_reasons"]["m:latest"], told);
    assert_eq!(health["cpu_fallbacks"]["m:latest"]["count"], 0);
}

#[tokio::test]
async fn one_that_agrees_is_kept_only_if_it_is_faster() {
    let gavel = with_times(checked_with(Fault::None).await, quick_in_fp16).await;
    simulate(&gavel, Fault::None);
    let (_, loaded) = gavel.answer("m").await;
    assert_eq!(
        [&loaded["device"], &loaded["scheme"]],
        ["simulated", "fp16"]
    );
    assert_eq!(loaded["details"]["quantization_level"], "F16");
    assert_eq!(loaded["fallback_reason"], Value::Null);
    assert_eq!(loaded["size_vram"], loaded["size"]);
    assert_eq!(gavel.get("/health").await.ok()["device"], "simulated");
    for (model, device) in [("m:latest-fp32", "simulated"), ("m:latest-int8", "cpu")] {
        assert_eq!(gavel.self_check(model).await["device"], device);
    }

    // Faster than fp32 on the CPU is not enough.
    let times = |device: &str, scheme: &str| match (device, scheme) {
        ("cpu", "int8") => 5,
        _ => quick_in_fp16(device, scheme),
    };
    let gavel = with_times(gavel, times).await;
    simulate(&gavel, Fault::None);
    assert_on_cpu(&gavel, "simulated was no faster than the CPU").await;
}

#[tokio::test]
async fn one_that_changes_answers_is_dropped_however_fast() {
    let gavel = with_times(checked_with(Fault::WrongAnswers).await, quick_in_fp16).await;
    simulate(&gavel, Fault::WrongAnswers);
    assert_on_cpu(&gavel, "simulated changed the answers").await;
}

#[tokio::test]
async fn one_that_will_not_start_is_tried_again_after_a_restart() {
    let gavel = checked_with(Fault::WontStart).await;
    assert_on_cpu(&gavel, "simulated did not start").await;

    let gavel = gavel.restart(&[AUTO], |_| ()).await;
    simulate(&gavel, Fault::None);
    gavel.post("/api/decide", json!({"model": "m"})).await.ok();
    eventually(async || {
        let check = gavel.self_check("m").await;
        let trials = check["verdict"]["trials"].as_array().unwrap();
        trials.iter().all(|it| it["passed"] == true).then_some(())
    })
    .await;
}

#[tokio::test]
async fn one_that_stops_starting_after_its_check_falls_back() {
    let gavel = with_times(checked_with(Fault::None).await, quick_in_fp16).await;
    simulate(&gavel, Fault::WontStart);
    assert_on_cpu(&gavel, "simulated did not start").await;
    assert_eq!(gavel.answer("m").await.1["scheme"], "int8");
}

#[tokio::test]
async fn a_named_device_that_is_not_there_falls_back() {
    let gavel = Gavel::with(&[("GAVEL_DEVICE", "cuda:99")]).await;
    gavel.import("m", CHECKPOINT).await;
    assert_on_cpu(&gavel, "cuda:99 ").await;
}

#[tokio::test]
async fn running_out_of_memory_is_retried_on_the_cpu_and_counted() {
    let gavel = checked_with(Fault::Slow).await;
    let (on_cpu, _) = gavel.answer("m").await;
    let gavel = with_times(gavel, quick_in_fp16).await;
    simulate(&gavel, Fault::OutOfMemory);
    for count in [1, 2] {
        let (answer, loaded) = gavel.answer("m").await;
        assert_close(&answer, &json!(on_cpu), 0.0);
        assert_eq!(loaded["device"], "simulated");
        assert_eq!(loaded["cpu_fallbacks"], count);
        let fallbacks = &gavel.get("/laya/health").await.ok()["cpu_fallbacks"];
        let fallbacks = fallbacks.as_object().unwrap().values().next().unwrap();
        assert_eq!(fallbacks["count"], count);
        assert!(
            fallbacks["last_reason"]
                .as_str()
                .unwrap()
                .contains("out of memory")
        );
    }
}

#[tokio::test]
async fn a_cancelled_check_keeps_the_model_and_resumes_once_it_is_used() {
    let gavel = Gavel::with(&[AUTO]).await;
    // It sleeps in every pass, which leaves the time to cancel.
    simulate(&gavel, Fault::Slow);
    let mut events = Lines::open(gavel.request(Method::GET, "/api/events")).await;
    let import = json!({"model": "m", "path": fixture_checkpoint(CHECKPOINT)});
    let job = gavel.owner_post("/api/jobs/import", import).await.ok();
    events.until(|it| it["job"]["phase"] == "checking").await;
    let cancel = gavel.post("/api/jobs/cancel", json!({"id": job["id"]}));
    assert_eq!(cancel.await.ok()["state"], "succeeded");
    let check = gavel.self_check("m").await;
    assert_eq!([&check["state"], &check["scheme"]], ["pending", "fp32"]);

    assert_on_cpu(&gavel, "simulated has not been checked yet").await;
    let check = gavel.checked("m").await;
    assert_eq!(
        check["fallback_reason"],
        "simulated was no faster than the CPU"
    );
    eventually(async || {
        let health = gavel.get("/health").await.ok();
        (health["schemes"] == json!({"m:latest": "int8"})).then_some(())
    })
    .await;
}
