//! Teaching from sheets, with the Laya layout and with a blend, and checking what was taught.

use std::ops::Range;

use reqwest::Method;
use serde_json::{Value, json};

use super::Sheet;
use crate::blends::blends;
use crate::harness::{Gavel, send};
use crate::teaching::{question, text};

async fn labelled<'a>(
    gavel: &'a Gavel,
    model: &str,
    id: &str,
    asked: Value,
    rows: Range<usize>,
) -> Sheet<'a> {
    let rows = rows.map(|row| format!("{},{}\n", text(row), ["billing", "technical"][row % 2]));
    let file = format!("text,label\n{}", String::from_iter(rows));
    let sheet = Sheet::add(gavel, "a.csv", file).await;
    sheet
        .run(json!({"model": model, "questions": {id: asked}, "columns": ["text"]}))
        .await;
    let column = json!({"question": id, "column": "label"});
    sheet.post("/labels/column", column).await.ok();
    sheet
}

impl Sheet<'_> {
    /// Returns how many labels `mine` then has for each question.
    async fn teach(&self, start_over: bool) -> Value {
        let request = json!({"name": "mine", "start_over": start_over});
        let job = self
            .gavel
            .ended(&self.post("/teach", request).await.ok())
            .await;
        assert_eq!(job["state"], "succeeded", "{job}");
        let shown = self
            .gavel
            .post("/api/show", json!({"model": "mine"}))
            .await
            .ok();
        let taught = shown["taught"].as_array().unwrap().iter();
        Value::from_iter(taught.map(|it| (it["id"].as_str().unwrap(), it["labels"].clone())))
    }

    async fn last_check(&self) -> Value {
        let check = self.get("/check").await.ok();
        check["models"].as_array().unwrap().last().unwrap().clone()
    }

    async fn doubts(&self) -> Value {
        let report = &self.last_check().await["questions"]["team"];
        json!([
            report["taught"],
            report["maybe_taught"],
            report["teaching_unused"]
        ])
    }
}

#[tokio::test]
async fn labels_add_up_over_sheets_unless_the_user_starts_over() {
    let gavel = blends(&[]).await;
    gavel.import("tiny", "laya-en").await;
    for base in ["tiny", "base"] {
        let first = labelled(&gavel, base, "team", question(), 0..40).await;
        assert_eq!(first.teach(true).await, json!({"team": 40}), "{base}");

        // Ten of its texts are in the first too, and its options are in the other order.
        let mut turned = question();
        turned["criteria"] = json!(["technical", "billing"]);
        let second = labelled(&gavel, base, "team", turned, 30..60).await;
        assert_eq!(second.teach(false).await, json!({"team": 60}), "{base}");
        first.run(json!({"model": "mine"})).await;
        let right = first.last_check().await["questions"]["team"]["right"].as_u64();
        assert!(right > Some(35), "{base}: {right:?}");

        // A label that is taken away is forgotten, and the run is of the model as it was.
        first.label(0, "team", None).await;
        assert_eq!(first.teach(false).await, json!({"team": 59}), "{base}");
        assert_eq!(first.get("").await.ok()["run"]["model_changed"], true);
        assert_eq!(first.last_check().await["model_changed"], true);

        let mut other = question();
        other["instructions"] = json!("Whose job?");
        let third = labelled(&gavel, base, "job", other, 0..40).await;
        assert_eq!(third.teach(false).await, json!({"team": 59, "job": 40}));
        assert_eq!(third.teach(true).await, json!({"job": 40}));
    }
}

#[tokio::test]
async fn labels_move_with_a_name_to_another_base_and_a_newer_one_wins() {
    let gavel = blends(&[]).await;
    gavel.import("tiny", "laya-en").await;
    labelled(&gavel, "tiny", "team", question(), 0..40)
        .await
        .teach(false)
        .await;
    let second = labelled(&gavel, "fast", "team", question(), 0..2).await;
    second.label(0, "team", Some(1)).await;
    assert_eq!(second.teach(false).await, json!({"team": 40}));
    let file = gavel
        .owner_post("/api/taught/export", json!({"model": "mine"}))
        .await
        .ok();
    let mut texts = file["texts"][0].as_array().unwrap().iter();
    let kept = texts.find(|it| it["state"] == text(0)).unwrap();
    assert_eq!(kept["options"], json!([1]));
}

#[tokio::test]
async fn a_check_says_when_teaching_flatters_may_flatter_or_does_not_apply() {
    for kind in ["choice", "multi"] {
        let gavel = Gavel::with_model().await;
        let mut asked = question();
        asked["type"] = json!(kind);
        let sheet = labelled(&gavel, "tiny", "team", asked.clone(), 0..40).await;
        sheet.teach(false).await;
        assert_eq!(sheet.doubts().await, json!([false, false, false]));
        assert!(sheet.run(json!({"model": "mine"})).await["run"]["notice"].is_null());
        assert_eq!(sheet.doubts().await, json!([true, false, false]), "{kind}");

        let file = gavel
            .owner_post("/api/taught/export", json!({"model": "mine"}))
            .await
            .ok();
        let import = json!({"model": "moved", "file": file});
        gavel.owner_post("/api/taught/import", import).await.ok();
        sheet.run(json!({"model": "moved"})).await;
        assert_eq!(sheet.doubts().await, json!([false, true, false]));
        gavel
            .delete("/api/delete", json!({"model": "moved"}))
            .await
            .ok();
        assert_eq!(sheet.doubts().await, json!([false, true, false]));

        let mut reworded = asked.clone();
        reworded["criteria"] = json!({"billing": "money", "technical": "bugs"});
        let run = sheet
            .run(json!({"model": "mine", "questions": {"team": reworded}}))
            .await;
        let notice = run["run"]["notice"].as_str().unwrap();
        assert!(notice.contains("does not apply to team"), "{notice}");
        assert_eq!(sheet.doubts().await, json!([false, false, true]));

        send(gavel.as_owner(Method::DELETE, "/api/saved-texts"))
            .await
            .ok();
        let again = labelled(&gavel, "mine", "team", asked, 0..40).await;
        assert_eq!(again.doubts().await, json!([false, true, false]));
        again.teach(false).await;
        let report = again.get("/teaching").await.text;
        assert!(report.contains("not on this computer: 40"), "{report}");
    }
}
