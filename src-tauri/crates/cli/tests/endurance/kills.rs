//! SIGKILL in the middle of writes. Whatever the server acknowledged must be there afterwards, and
//! what it was doing must be done whole or not at all.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;
use gavel_testkit::fixture_checkpoint;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::api::{Api, Reply, decision, import, logged, same_answer};
use crate::support::Machine;

const KILLS: usize = 200;
const STATE: &str = "I was charged twice";
const BASE: &str = "base";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Pulled,
    Created,
    Preset,
}

/// The only client that writes to one name.
struct Writer {
    kind: Kind,
    name: &'static str,
    rng: Rng,
    /// The version that is there, if any. A pulled model's is always 0.
    acknowledged: Option<u64>,
    /// What the request that got no reply would have left.
    unanswered: Option<u64>,
    writes: usize,
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "takes minutes: cargo xtask verify --only kills"]
async fn two_hundred_kills_lose_nothing_that_was_acknowledged() {
    let (mut machine, mut rng) = (Machine::new(), Rng::with_seed(3));
    let mut api = Api::serve(&mut machine);
    import(&machine, BASE, &fixture_checkpoint("laya-en"));
    let mut writers = Vec::new();
    let mut answers = BTreeMap::new();
    for (kind, name) in [
        (Kind::Pulled, "hf.co/acme/tiny"),
        (Kind::Created, "created"),
        (Kind::Preset, "saved"),
    ] {
        let writer = Writer {
            kind,
            name,
            rng: rng.fork(),
            acknowledged: None,
            unanswered: None,
            writes: 0,
        };
        writers.push(writer);
    }
    let started = Instant::now();
    api.pull(writers[0].name).await.ok();
    // On a slow machine, a fixed wait would let no pull end, and so no delete of one begin.
    let longest_wait = (2 * started.elapsed()).max(Duration::from_millis(200));
    writers[0].acknowledged = Some(0);
    for model in [BASE, writers[0].name] {
        let reply = api.post("/api/decide", &decision(model, STATE)).await;
        answers.insert(model, reply.ok());
    }

    let mut interrupted = BTreeMap::<String, usize>::new();
    for _ in 0..KILLS {
        let mut writing = JoinSet::new();
        for writer in writers {
            writing.spawn(writer.write_until_killed(api.clone()));
        }
        tokio::time::sleep(longest_wait.mul_f64(rng.f64())).await;
        machine.kill_server();
        writers = writing.join_all().await;

        api = Api::serve(&mut machine);
        for writer in &mut writers {
            let verb = writer.unanswered.map_or("delete", |_| "write");
            let during = format!("{:?} {verb}", writer.kind);
            *interrupted.entry(during).or_default() += 1;
            writer.check(&api, &answers).await;
        }
    }

    let writes: usize = writers.iter().map(|writer| writer.writes).sum();
    let downloads = machine.hub.weight_downloads().len();
    println!("{writes} writes acknowledged, {downloads} downloads; killed in {interrupted:#?}");
    assert_eq!(interrupted.len(), 6, "some kind of write was never hit");
    assert!(downloads > KILLS / 4);
    assert_eq!(logged(&machine, &["WARN", "ERROR"]), [""; 0]);
}

impl Writer {
    async fn write_until_killed(mut self, api: Api) -> Self {
        loop {
            let is_delete = self.acknowledged.is_some() && self.rng.bool();
            let version = match self.kind {
                Kind::Pulled => 0,
                Kind::Created | Kind::Preset => self.rng.u64(1..),
            };
            self.unanswered = (!is_delete).then_some(version);
            let (method, path, body) = self.request();
            match Reply::of(api.request(method, path).json(&body)).await {
                Ok(reply) => reply.ok(),
                Err(error) if error.is_timeout() => panic!("{path} hung"),
                Err(_) => return self,
            };
            self.acknowledged = self.unanswered;
            self.writes += 1;
        }
    }

    fn request(&self) -> (Method, &'static str, Value) {
        let name = self.name;
        let Some(version) = self.unanswered else {
            return match self.kind {
                Kind::Preset => (Method::DELETE, "/api/presets/delete", json!({"name": name})),
                _ => (Method::DELETE, "/api/delete", json!({"model": name})),
            };
        };
        let questions = json!({version.to_string(): {"type": "noul"}});
        let (path, body) = match self.kind {
            Kind::Pulled => ("/api/pull", json!({"model": name, "stream": false})),
            Kind::Created => (
                "/api/create",
                json!({"model": name, "from": BASE, "questions": questions, "stream": false}),
            ),
            Kind::Preset => (
                "/api/presets/create",
                json!({"name": name, "questions": questions}),
            ),
        };
        (Method::POST, path, body)
    }

    async fn check(&mut self, api: &Api, answers: &BTreeMap<&str, Value>) {
        let found = self.version(api).await;
        let (name, allowed) = (self.name, [self.acknowledged, self.unanswered]);
        assert!(allowed.contains(&found), "{name}: {found:?}, {allowed:?}");
        self.acknowledged = found;

        // Being listed is not enough: its files must be whole, and so must those of its parent.
        let (model, weights) = match (self.kind, found) {
            (Kind::Pulled, Some(_)) => (name, name),
            (Kind::Created, Some(_)) => (name, BASE),
            (Kind::Created, None) => (BASE, BASE),
            _ => return,
        };
        let reply = api.post("/api/decide", &decision(model, STATE)).await;
        assert!(same_answer(&reply.ok(), &answers[weights]), "{model}");
    }

    async fn version(&self, api: &Api) -> Option<u64> {
        let (path, body) = match self.kind {
            Kind::Preset => ("/api/presets/show", json!({"name": self.name})),
            _ => ("/api/show", json!({"model": self.name})),
        };
        let reply = api.post(path, &body).await;
        if reply.status == 404 {
            return None;
        }
        let shown = reply.ok();
        let id = (shown["questions"].as_object()).and_then(|questions| questions.keys().next());
        Some(id.map_or(0, |id| id.parse().unwrap()))
    }
}
