//! The stated limits: what a refusal past them costs, and what a request within them may.
//!
//! Time is the server's CPU time, which other work on the machine does not stretch.

mod connections;
mod refusals;
mod scale;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use gavel_testkit::fixture_checkpoint;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::api::{Api, Reply, decision, import, prepared};
use crate::process::{Cost, Process};
use crate::support::Machine;

const MAX_BODY: usize = 8 << 20;
const MODEL: &str = "model";
/// The checkpoints with a published tokenizer and shape: DeBERTa's and ModernBERT's.
const FULL_SIZE: [&str; 2] = ["nli-base", "laya-en-full-shape"];
/// For a bound on time, since threads that spin while they wait for each other would count as work.
const ONE_THREAD: &str = "1";

/// A server with one model, loaded.
struct Bench {
    api: Api,
    process: Process,
    _machine: Machine,
}

impl Bench {
    async fn tiny() -> Self {
        let checkpoint = fixture_checkpoint("nli-deberta-three-class");
        Self::start(Machine::new(), Some(&checkpoint), ONE_THREAD).await
    }

    /// Each has a new server, but a run imports and prepares a checkpoint only once.
    async fn full_size(name: &'static str, threads: &str) -> Self {
        static IMPORTED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        println!("\n{name}");
        let large = prepared("GAVEL_LARGE_REFERENCES");
        let expected = std::fs::read(large.join(format!("expected/{name}.json"))).unwrap();
        let expected: Value = serde_json::from_slice(&expected).unwrap();
        let mut machine = Machine::new();
        let models = format!("{}/limits/{name}", env!("CARGO_TARGET_TMPDIR"));
        machine.variables.push(("GAVEL_MODELS", models));
        let is_first = IMPORTED.lock().unwrap().insert(name);
        let checkpoint = Path::new(expected["checkpoint"].as_str().unwrap());
        Self::start(machine, is_first.then_some(checkpoint), threads).await
    }

    async fn start(mut machine: Machine, to_import: Option<&Path>, threads: &str) -> Self {
        let settings = [("GAVEL_PRECISION", "int8"), ("GAVEL_KEEP_ALIVE", "-1")];
        (machine.variables).extend(settings.map(|(name, value)| (name, value.into())));
        machine.variables.push(("GAVEL_THREADS", threads.into()));
        let api = Api::serve(&mut machine);
        if let Some(checkpoint) = to_import {
            import(&machine, MODEL, checkpoint);
        }
        let bench = Self {
            api,
            process: Process::of(&machine),
            _machine: machine,
        };
        bench.still_decides().await;
        bench
    }

    async fn still_decides(&self) {
        let request = decision(MODEL, "hello");
        self.api.post("/api/decide", &request).await.ok();
    }

    fn request(&self, body: impl Into<reqwest::Body>) -> RequestBuilder {
        self.api.request(Method::POST, "/api/decide").body(body)
    }

    async fn send(&self, request: RequestBuilder) -> (Reply, Cost) {
        let meter = self.process.meter();
        (Reply::of(request).await.unwrap(), meter.read())
    }
}

/// A body that asks a question `count` times. `state` and `question` are JSON texts.
fn body(state: &str, count: usize, question: &str) -> String {
    let questions: Vec<_> = (0..count)
        .map(|id| format!(r#""{id}":{question}"#))
        .collect();
    let questions = questions.join(",");
    format!(r#"{{"model":"{MODEL}","state":{state},"questions":{{{questions}}}}}"#)
}

fn choice(instructions: &str, options: usize) -> String {
    let labels: Vec<_> = (0..options).map(|label| label.to_string()).collect();
    let labels = json!(labels);
    format!(r#"{{"type":"choice","instructions":"{instructions}","criteria":{labels}}}"#)
}

/// A JSON string that repeats `piece` up to that many bytes.
fn text(piece: &str, bytes: usize) -> String {
    format!("\"{}\"", piece.repeat(bytes / piece.len()))
}
