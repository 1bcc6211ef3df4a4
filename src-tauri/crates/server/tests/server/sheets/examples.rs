//! A sheet and its preset's examples, and `clean` on a run.

use serde_json::{Value, json};

use super::{Sheet, TICKETS, numbered};
use crate::harness::Gavel;

async fn save(gavel: &Gavel, examples: Value) {
    let question = json!({"type": "noul", "instructions": "Is it urgent?", "examples": examples});
    let preset = json!({"name": "mine", "title": "Mine", "questions": {"urgent": question}});
    gavel.post("/api/presets/create", preset).await.ok();
}

async fn shown(gavel: &Gavel, name: &str) -> Value {
    gavel
        .post("/api/presets/show", json!({"name": name}))
        .await
        .ok()
}

async fn refused_at(sheet: &Sheet<'_>, request: Value) -> Value {
    let reply = sheet.post("/examples", request).await;
    reply.refused(422, "INVALID_REQUEST")["detail"][0]["loc"][1].clone()
}

#[tokio::test]
async fn labels_go_into_the_preset_and_replace_the_examples_of_their_states() {
    let gavel = Gavel::with_model().await;
    let example = |state: &str, answer: bool| json!({"state": state, "answer": answer});
    save(
        &gavel,
        json!([example("Where is my order?", true), example("Fire!", true)]),
    )
    .await;
    let sheet = Sheet::add(&gavel, "a.csv", TICKETS).await;
    sheet.run(json!({"model": "tiny", "preset": "mine"})).await;
    assert_eq!(refused_at(&sheet, json!({})).await, "labels");
    // The third row has no text.
    for (row, option) in [(0, 0), (2, 1), (3, 1)] {
        sheet.label(row, "urgent", Some(option)).await;
    }
    assert_eq!(
        sheet.post("/examples", json!({})).await.ok(),
        json!({"preset": "mine", "added": 1, "replaced": 1})
    );
    let preset = shown(&gavel, "mine").await;
    assert_eq!(preset["title"], "Mine");
    assert_eq!(
        preset["questions"]["urgent"]["examples"],
        json!([
            example("Fire!", true),
            example("Where is my order?", false),
            example("the app crashes at login", true)
        ])
    );
}

#[tokio::test]
async fn a_built_in_preset_or_loose_questions_are_copied_under_a_new_name() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, TICKETS).await;
    sheet.label(0, "team", Some(1)).await;
    assert_eq!(refused_at(&sheet, json!({})).await, "name");
    sheet.post("/examples", json!({"name": "teams"})).await.ok();
    assert_eq!(
        shown(&gavel, "teams").await["questions"]["team"]["examples"],
        json!([{"state": "Where is my order?", "answer": "shipping"}])
    );
    assert_eq!(sheet.get("").await.ok()["run"]["preset"], "teams");

    sheet.run(json!({"preset": "triage"})).await;
    sheet.label(0, "is_urgent", Some(1)).await;
    for name in [
        Value::Null,
        json!("triage"),
        json!("teams"),
        json!("No Good"),
    ] {
        assert_eq!(refused_at(&sheet, json!({"name": name})).await, "name");
    }
    sheet.post("/examples", json!({"name": "ours"})).await.ok();
    let examples = &shown(&gavel, "ours").await["questions"]["is_urgent"]["examples"];
    assert_eq!(
        examples.as_array().unwrap().last(),
        Some(&json!({"state": "Where is my order?", "answer": true}))
    );
}

#[tokio::test]
async fn more_than_ten_thousand_examples_are_refused_whole() {
    let gavel = Gavel::with_model().await;
    let examples = (0..9_999).map(|at| json!({"state": at.to_string(), "answer": true}));
    save(&gavel, examples.collect()).await;
    let before = shown(&gavel, "mine").await;
    let sheet = Sheet::add(&gavel, "a.csv", numbered(2)).await;
    sheet
        .run(json!({"model": "tiny", "preset": "mine", "columns": ["text"]}))
        .await;
    sheet.label(0, "urgent", Some(0)).await;
    sheet.label(1, "urgent", Some(0)).await;
    assert_eq!(refused_at(&sheet, json!({})).await, "labels");
    assert!(shown(&gavel, "mine").await == before);
    sheet.label(1, "urgent", None).await;
    assert_eq!(sheet.post("/examples", json!({})).await.ok()["added"], 1);
}

#[tokio::test]
async fn examples_matter_only_to_a_run_whose_model_reads_them() {
    let gavel = Gavel::with_model().await;
    gavel.import("reader", "embedding-bert").await;

    for (model, reads) in [("tiny", false), ("reader", true)] {
        save(&gavel, json!([{"state": "Hello", "answer": false}])).await;
        let sheet = Sheet::add(&gavel, "a.csv", TICKETS).await;
        sheet.run(json!({"model": model, "preset": "mine"})).await;
        let answers = sheet.file("answers-");
        sheet.label(0, "urgent", Some(1)).await;
        sheet.post("/examples", json!({})).await.ok();
        sheet.label(1, "urgent", Some(1)).await;
        assert_eq!(sheet.get("").await.ok()["run"]["outdated"], reads);

        let again = sheet.run(json!({"preset": "mine"})).await;
        assert_eq!(sheet.file("answers-") != answers, reads);
        assert_eq!(again["labelled"], json!({"urgent": 2}));
        let run = &again["run"];
        assert_eq!(run["questions"][0]["examples"], 2);
        assert!(!run.to_string().contains("Where is my order?"));
        assert!(reads || run["notice"].is_string(), "{run}");
        let report = &sheet.get("/check").await.ok()["models"][0]["questions"]["urgent"];
        assert_eq!(report["among_examples"], usize::from(reads));
    }
}

#[tokio::test]
async fn a_run_cleans_as_its_preset_says_unless_it_is_told_otherwise() {
    let gavel = Gavel::with_model().await;
    let preset = json!({"name": "mail", "clean": true, "questions": {"q": {"type": "noul"}}});
    gavel.post("/api/presets/create", preset).await.ok();
    let sheet = Sheet::add(
        &gavel,
        "a.csv",
        "text,id\n<p>It is late</p>,1\nIt is late,2\n",
    )
    .await;
    let first = json!({"model": "tiny", "preset": "mail", "columns": ["text"], "read_all": true});
    for (request, is_clean) in [
        (first, true),
        (json!({}), true),
        (json!({"clean": false}), false),
    ] {
        assert_eq!(sheet.run(request).await["run"]["clean"], is_clean);
        let rows = &sheet.rows("").await["rows"];
        assert_eq!(rows[0]["answers"] == rows[1]["answers"], is_clean);
    }
}

#[tokio::test]
async fn a_sheet_that_was_saved_before_any_of_this_reads_as_it_did() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, TICKETS).await;
    sheet.label(0, "team", Some(1)).await;
    let (before, rows) = (sheet.get("").await.ok(), sheet.rows("").await);
    let (record_file, labels_file) = (sheet.file("sheet.json"), sheet.file("labels-"));
    let id = sheet.id;
    gavel.server.shutdown().await;
    let mut record: Value = serde_json::from_slice(&std::fs::read(&record_file).unwrap()).unwrap();
    for field in ["clean", "reads_examples", "notice"] {
        record["runs"][0]
            .as_object_mut()
            .unwrap()
            .remove(field)
            .unwrap();
    }
    std::fs::write(record_file, record.to_string()).unwrap();
    let labels = json!({"question": "team", "options": ["billing", "shipping", "tech"],
        "random": false, "labels": [[0, 1], [1, null]]});
    std::fs::write(labels_file, format!("{labels}\n")).unwrap();

    let gavel = &Gavel::at(gavel.home, &[]).await;
    let sheet = Sheet { gavel, id };
    assert_eq!(sheet.get("").await.ok()["run"], before["run"]);
    assert_eq!(sheet.rows("").await, rows);
}
