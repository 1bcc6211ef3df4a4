//! Legal requests, from the usual one to the largest.

use std::time::{Duration, Instant};

use reqwest::Method;
use serde_json::Value;
use tokio::io::AsyncWriteExt;

use super::{Bench, FULL_SIZE, MAX_BODY, MODEL, ONE_THREAD, body, choice, text};
use crate::api::{PATIENCE, Reply, decision};

const SENTENCE: &str = "I was charged twice for my last order. ";
const USUAL_BYTES: usize = 200;
/// About 64,000 tokens.
const LONGEST_BYTES: usize = 280_000;
const MAX_QUESTIONS: usize = 256;
const MAX_OPTIONS: usize = 255;
const MAX_MEGABYTES: f64 = 2_000.0;
/// For ten times the input. Attention adds some within a row; quadratic growth would be 100.
const MAX_GROWTH: f64 = 20.0;
/// Less than this is lost among the allocator's spare pages.
const NOISE_MEGABYTES: f64 = 10.0;
/// Every pass is as large as the first, so the rest would take hours and show no more.
const WATCHED_SECONDS: f64 = 8.0;

#[tokio::test]
#[ignore = "needs large checkpoints: cargo xtask verify --only limits"]
async fn cost_grows_in_line_with_the_input() {
    for name in FULL_SIZE {
        let bench = Bench::full_size(name, ONE_THREAD).await;
        let cost = async |(bytes, questions, options)| {
            let body = body(
                &text(SENTENCE, bytes),
                questions,
                &choice("Which?", options),
            );
            let (reply, cost) = bench.send(bench.request(body)).await;
            (reply.ok()["usage"]["input_tokens"].take(), cost)
        };
        let (usual, long) = ((USUAL_BYTES, 1, 3), (LONGEST_BYTES / 10, 1, 2));
        for (what, one, ten) in [
            ("state", usual, (10 * USUAL_BYTES, 1, 3)),
            ("questions", usual, (USUAL_BYTES, 10, 3)),
            ("options", usual, (USUAL_BYTES, 1, 30)),
            ("a state that is cut", long, (LONGEST_BYTES, 1, 2)),
        ] {
            let ((few, one), (many, ten)) = (cost(one).await, cost(ten).await);
            println!("{what}: {few} tokens read, {one}; tenfold: {many} tokens read, {ten}");
            assert!(ten.cpu_seconds < MAX_GROWTH * one.cpu_seconds);
            assert!(ten.megabytes < MAX_GROWTH * one.megabytes.max(NOISE_MEGABYTES));
        }
    }
}

#[tokio::test]
#[ignore = "needs large checkpoints: cargo xtask verify --only limits"]
async fn the_largest_request_runs_in_small_passes_until_its_client_leaves() {
    // Laya puts all of a question's options in one row, which has no room for 255.
    for (name, options) in FULL_SIZE.into_iter().zip([MAX_OPTIONS, 100]) {
        let bench = Bench::full_size(name, ONE_THREAD).await;
        let state = text(SENTENCE, LONGEST_BYTES);
        let largest = body(&state, MAX_QUESTIONS, &choice("Which?", options));
        let largest = " ".repeat(MAX_BODY - largest.len()) + &largest;

        let (meter, before) = (bench.process.meter(), bench.process.model_seconds());
        let mut socket = bench.api.begin_post("/api/decide", MAX_BODY, "").await;
        socket.write_all(largest.as_bytes()).await.unwrap();
        let watching = async {
            let started = Instant::now();
            while bench.process.model_seconds() < before + WATCHED_SECONDS {
                assert!(started.elapsed() < 2 * PATIENCE, "it never ran");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        };
        tokio::select! {
            () = watching => {}
            _ = socket.readable() => panic!("{:?}", Reply::read(&mut socket).await),
        }
        let cost = meter.read();
        println!("{MAX_QUESTIONS} questions of {options} options, so far: {cost}");
        assert!(cost.megabytes < MAX_MEGABYTES);

        drop(socket);
        let meter = bench.process.meter();
        bench.still_decides().await;
        println!(
            "from its client's leaving to the next answer: {}",
            meter.read()
        );
    }
}

/// What comes after the last pass, which only a narrow model reaches in good time.
#[tokio::test]
#[ignore = "measures: cargo xtask verify --only limits"]
async fn the_most_questions_and_options_are_all_answered() {
    let bench = Bench::tiny().await;
    let body = body("\"a\"", MAX_QUESTIONS, &choice("a", MAX_OPTIONS));
    let (reply, cost) = bench.send(bench.request(body).timeout(5 * PATIENCE)).await;
    let reply = reply.ok();
    let options = |answer: &Value| answer["probabilities"].as_object().unwrap().len();
    let answers = reply["answers"].as_object().unwrap().values();
    assert!(answers.map(options).eq([MAX_OPTIONS; MAX_QUESTIONS]));
    println!("{} tokens: {cost}", reply["usage"]["input_tokens"]);
    assert!(cost.megabytes < MAX_MEGABYTES);
}

/// A row this long runs alone, so it is the largest pass there is.
#[tokio::test]
#[ignore = "needs large checkpoints: cargo xtask verify --only limits"]
async fn the_longest_row_fits_too() {
    let bench = Bench::full_size("laya-en-full-shape", "auto").await;
    let mut request = decision(MODEL, &SENTENCE.repeat(1_000));
    request["questions"]["q"]["instructions"] = "Which?".into();
    request["max_len"] = 8_192.into();
    let post = bench.api.request(Method::POST, "/laya/v1/systemone");
    let (reply, cost) = bench.send(post.json(&request).timeout(5 * PATIENCE)).await;
    assert_eq!(reply.ok()["usage"]["input_tokens"], 8_192);
    println!("a row of 8,192 tokens: {cost}");
    assert!(cost.megabytes < MAX_MEGABYTES);
}
