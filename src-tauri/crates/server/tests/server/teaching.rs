//! Taught models. The tiny checkpoints are random, so whatever they get right, they were taught.

use gavel_decision::Json;
use gavel_service::{Example, Lesson};
use gavel_sheets::{TeachReport, Teaching};
use gavel_store::Manifest;
use reqwest::Method;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::harness::*;

const TEAMS: [&str; 2] = ["billing", "technical"];
const WORDS: [[&str; 4]; 2] = [
    ["refund", "money", "charged", "invoice"],
    ["app", "crash", "error", "login"],
];

pub fn question() -> Value {
    json!({"type": "choice", "instructions": "Which team?", "criteria": TEAMS})
}

/// Text `row` belongs to team `row % 2`. The first 40 are taught.
pub fn text(row: usize) -> String {
    let word = |place: usize| WORDS[row % 2][((row / 2 * 37) >> (2 * place)) % 4];
    format!("It is about the {}", [0, 1, 2, 3, 1, 0].map(word).join(" "))
}

pub async fn teach_rows(gavel: &Gavel, from: &str, rows: Vec<(String, usize)>) -> TeachReport {
    let examples = rows.into_iter().map(|(text, option)| Example {
        state: text.into(),
        options: vec![option],
        is_random: true,
        sheet: None,
        features: None,
    });
    let lessons = vec![Lesson {
        id: "team".into(),
        question: Json::parse(question().to_string()).unwrap(),
        examples: examples.collect(),
    }];
    let (name, from) = ("mine".parse().unwrap(), from.parse().unwrap());
    let (service, never) = (gavel.server.service(), CancellationToken::new());
    let teaching = Teaching(service);
    let report = teaching.teach(name, Some(&from), lessons, false, |_, _| (), &never);
    report.await.unwrap()
}

async fn teach(gavel: &Gavel, from: &str) {
    let report = teach_rows(
        gavel,
        from,
        (0..40).map(|row| (text(row), row % 2)).collect(),
    )
    .await;
    assert!(report.saved, "{report:?}");
}

async fn taught(checkpoint: &str) -> Gavel {
    let gavel = Gavel::start().await;
    gavel.import("tiny", checkpoint).await;
    teach(&gavel, "tiny").await;
    gavel
}

async fn decide(gavel: &Gavel, route: &str, model: &str, row: usize, asked: &Value) -> Value {
    let request = json!({"model": model, "state": text(row), "questions": {"other_id": asked}});
    gavel.post(route, request).await.ok()
}

/// The probability of `technical` for ten texts that were not taught.
async fn answers(gavel: &Gavel, route: &str, model: &str, asked: &Value) -> Vec<f64> {
    let mut all = Vec::new();
    for row in 40..50 {
        let reply = decide(gavel, route, model, row, asked).await;
        let probability = &reply["answers"]["other_id"]["probabilities"]["technical"];
        all.push(probability.as_f64().unwrap());
    }
    all
}

async fn native(gavel: &Gavel, model: &str) -> Vec<f64> {
    answers(gavel, "/api/decide", model, &question()).await
}

fn are_right(answers: &[f64]) -> bool {
    (answers.iter().enumerate()).all(|(row, p)| usize::from(*p > 0.5) == row % 2)
}

async fn shown(gavel: &Gavel) -> Value {
    gavel.post("/api/show", json!({"model": "mine"})).await.ok()["taught"][0].take()
}

/// As if another version of Gavel had taught it.
fn outdate(gavel: &Gavel) {
    let (store, name) = (&gavel.server.service().store, "mine".parse().unwrap());
    let mut manifest = Manifest::clone(&store.model(&name).unwrap().unwrap().manifest);
    manifest.taught[0].basis.layout_version += 1;
    store.put_model(&name, &manifest).unwrap();
}

#[tokio::test]
async fn a_head_answers_its_question_in_every_dialect_and_no_other_question() {
    for checkpoint in ["laya-en", "nli-deberta"] {
        let gavel = taught(checkpoint).await;
        let expected = native(&gavel, "mine").await;
        assert!(are_right(&expected), "{checkpoint}: {expected:?}");
        assert!(!are_right(&native(&gavel, "tiny").await));
        for route in ["/v1/systemone", "/laya/v1/systemone"] {
            assert_eq!(answers(&gavel, route, "mine", &question()).await, expected);
        }
        assert_close(
            &native(&gavel, "mine:latest-int8").await,
            &json!(expected),
            0.05,
        );

        let mut asked = question();
        asked["criteria"] = json!(["technical", "billing"]);
        assert!(are_right(
            &answers(&gavel, "/api/decide", "mine", &asked).await
        ));
        for (field, other) in [
            ("instructions", json!("Whose job?")),
            ("criteria", json!(["sales", "technical"])),
        ] {
            let mut asked = question();
            asked[field] = other;
            assert_eq!(
                answers(&gavel, "/api/decide", "mine", &asked).await,
                answers(&gavel, "/api/decide", "tiny", &asked).await
            );
        }
        let shown = shown(&gavel).await;
        assert_eq!(
            (&shown["question"], &shown["labels"]),
            (&question(), &json!(40))
        );
        assert_eq!(
            [&shown["base"], &shown["precision"]],
            ["tiny:latest", "fp32"]
        );
    }
}

#[tokio::test]
async fn repeats_of_a_text_do_not_make_arbitrary_labels_look_learnable() {
    let gavel = Gavel::with_model().await;
    // Each team's texts get both labels equally often.
    let rows = (0..24).map(|row| (text(row), usize::from(row * 7 % 24 < 12)));
    let repeats = rows.flat_map(|(text, option)| {
        [text.clone(), text.clone(), text.to_uppercase(), text + " "].map(|text| (text, option))
    });
    let report = teach_rows(&gavel, "tiny", repeats.collect()).await;
    assert_eq!((report.saved, report.questions[0].labels), (false, 24));
    assert_eq!(gavel.names("/api/tags").await, ["tiny:latest"]);
}

#[tokio::test]
async fn an_outdated_head_refits_from_its_texts_or_gives_way_with_a_notice() {
    let gavel = taught("nli-deberta").await;
    let expected = native(&gavel, "mine").await;
    outdate(&gavel);
    assert_eq!(shown(&gavel).await["in_use"], false);
    assert_eq!(native(&gavel, "mine").await, expected);
    assert_eq!(shown(&gavel).await["in_use"], true);
    let refit = gavel.get("/api/jobs").await.ok()["jobs"][0].take();
    for (field, value) in [
        ("kind", "teach"),
        ("model", "mine:latest"),
        ("state", "succeeded"),
    ] {
        assert_eq!(refit[field], value);
    }
    assert_eq!(refit["completed"], 40);

    send(gavel.as_owner(Method::DELETE, "/api/saved-texts"))
        .await
        .ok();
    assert_eq!(native(&gavel, "mine").await, expected);
    outdate(&gavel);
    assert_eq!(native(&gavel, "mine").await, native(&gavel, "tiny").await);
    let reply = decide(&gavel, "/api/decide", "mine", 0, &question()).await;
    for notice in [&reply["notice"], &shown(&gavel).await["notice"]] {
        assert!(notice.as_str().unwrap().ends_with("Teach it again."));
    }
}

#[tokio::test]
async fn a_taught_router_refits_when_its_target_gets_other_weights() {
    let gavel = Gavel::start().await;
    gavel.import("laya:en", "laya-en").await;
    gavel.import("laya:multilingual", "laya-multilingual").await;
    gavel
        .post("/api/pull", json!({"model": "laya", "stream": false}))
        .await
        .ok();
    teach(&gavel, "laya").await;
    assert!(are_right(&native(&gavel, "mine").await));
    let before = shown(&gavel).await;
    assert_eq!(before["base"], "laya:en");

    // No request has to ask for the refit.
    let mut changes = gavel.server.service().events.subscribe();
    gavel.import("laya:en", "laya-parallel").await;
    while shown(&gavel).await["base_digest"] == before["base_digest"] {
        let _ = tokio::time::timeout(PATIENCE, changes.recv())
            .await
            .unwrap();
    }
    assert!(are_right(&native(&gavel, "mine").await));
}

#[tokio::test]
async fn an_export_holds_no_text_and_imports_only_onto_the_same_weights() {
    let first = taught("laya-en").await;
    let export = async |model| {
        first
            .owner_post("/api/taught/export", json!({"model": model}))
            .await
    };
    export("tiny").await.refused(422, "INVALID_REQUEST");
    let exported = export("mine").await;
    assert!(!exported.text.contains("It is about") && !exported.text.contains("examples"));
    let file = exported.ok();

    let second = Gavel::start().await;
    let import = async |model: &str, file: &Value| {
        let request = json!({"model": model, "file": file});
        second.owner_post("/api/taught/import", request).await
    };
    let says = |reply: Reply, words| assert!(reply.text.contains(words), "{}", reply.text);
    says(import("mine", &file).await, "gavel pull tiny:latest");
    second.import("tiny", "laya-multilingual").await;
    says(import("mine", &file).await, "other weights");
    second.import("renamed", "laya-en").await;
    says(import("renamed", &file).await, "another name");
    for (pointer, value, words) in [
        ("/format", json!("other"), "did not write it"),
        ("/version", json!(2), "newer Gavel"),
        ("/taught/0/head/biases", json!([0]), "damaged"),
    ] {
        let mut file = file.clone();
        *file.pointer_mut(pointer).unwrap() = value;
        says(import("mine", &file).await, words);
    }
    import("mine", &file).await.ok();
    assert_eq!(native(&second, "mine").await, native(&first, "mine").await);
    assert_eq!(shown(&second).await["texts_kept"], false);
}

#[tokio::test]
async fn a_deleted_model_is_restored_with_its_head_and_texts_after_a_restart() {
    let gavel = taught("laya-en").await;
    let expected = native(&gavel, "mine").await;
    gavel
        .delete("/api/delete", json!({"model": "mine"}))
        .await
        .ok();
    let orphan = gavel.server.service().store.put_examples(&[]).unwrap();
    let examples = gavel.server.service().store.models_dir().join("examples");
    gavel.server.shutdown().await;

    let gavel = Gavel::at(gavel.home, &[]).await;
    gavel
        .post("/api/restore", json!({"model": "mine"}))
        .await
        .ok();
    assert_eq!(native(&gavel, "mine").await, expected);
    assert_eq!(shown(&gavel).await["texts_kept"], true);
    assert!(!examples.join(orphan + ".json").exists());
}

#[tokio::test]
async fn a_sheet_teaches_from_its_labels_and_says_when_a_question_is_reworded() {
    let gavel = Gavel::with_model().await;
    let rows = (0..40).map(|row| format!("{},{}\n", text(row), TEAMS[row % 2]));
    let upload = gavel.as_owner(Method::POST, "/api/sheets?name=tickets.csv");
    let sheet = send(upload.body(format!("text,label\n{}", String::from_iter(rows)))).await;
    let sheet = format!("/api/sheets/{}", sheet.ok()["id"].as_str().unwrap());
    let post = async |action, body| gavel.owner_post(&format!("{sheet}/{action}"), body).await;
    let last = async || gavel.owner_get(&format!("{sheet}/teaching")).await.ok();
    let run = async |asked| {
        let request = json!({"model": "tiny", "questions": {"team": asked}, "columns": ["text"]});
        post("run", request).await.ok();
        let is_done = async || gavel.owner_get(&sheet).await.ok()["state"] == "done";
        eventually(async || is_done().await.then_some(())).await;
    };
    run(question()).await;
    assert_eq!(last().await, Value::Null);
    post("teach", json!({"name": "mine"}))
        .await
        .refused(422, "INVALID_REQUEST");
    post(
        "labels/column",
        json!({"question": "team", "column": "label"}),
    )
    .await
    .ok();

    let job = gavel
        .ended(&post("teach", json!({"name": "mine"})).await.ok())
        .await;
    // The run kept its features, so no row was read again.
    assert_eq!(
        (&job["state"], &job["total"]),
        (&json!("succeeded"), &json!(0))
    );
    assert!(are_right(&native(&gavel, "mine").await));
    assert_eq!(
        [&last().await["saved"], &last().await["reworded"]],
        [true, false]
    );
    run(json!({"type": "choice", "instructions": "Whose job?", "criteria": TEAMS})).await;
    assert_eq!(last().await["reworded"], true);
}
