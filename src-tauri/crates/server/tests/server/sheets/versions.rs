//! A run holds the exact model, whatever becomes of its name.

use serde_json::{Value, json};

use super::{Sheet, TICKETS, asking, numbered, questions};
use crate::harness::{Gavel, assert_close, eventually, probabilities};

async fn copy(gavel: &Gavel, source: &str, destination: &str) {
    let request = json!({"source": source, "destination": destination});
    gavel.post("/api/copy", request).await.ok();
}

async fn urgency(gavel: &Gavel, model: &str, text: &str) -> Vec<f64> {
    let request = json!({"model": model, "state": text, "questions": questions()});
    probabilities(&gavel.post("/api/decide", request).await.ok()["answers"]["urgent"])
}

#[tokio::test]
async fn a_run_keeps_its_model_when_the_name_or_a_routers_target_is_replaced() {
    for asked in ["laya:en", "laya"] {
        let gavel = Gavel::start().await;
        gavel.import("laya:en", "laya-en").await;
        gavel.import("laya:multilingual", "laya-multilingual").await;
        gavel.import("other", "nli-deberta").await;
        let pull = json!({"model": "laya", "stream": false});
        gavel.post("/api/pull", pull).await.ok();
        let text = "Where is the order that I paid for?";
        let first = urgency(&gavel, asked, text).await;

        let sheet = Sheet::add(&gavel, "a.csv", format!("{}200,{text}\n", numbered(200))).await;
        let mut request = asking(questions());
        request["model"] = json!(asked);
        sheet.post("/run", request).await.ok();
        // No name is left that uses the first model's files.
        copy(&gavel, "other", "laya:en").await;
        let last = async || sheet.rows("offset=200").await["rows"][0]["answers"]["urgent"].take();
        let ended = sheet.stopped().await;
        assert_eq!(
            json!([ended["state"], ended["run"]["model_changed"]]),
            json!(["done", true])
        );
        assert_close(&first, &last().await["probabilities"], 2e-4);
        eventually(async || {
            let loaded = gavel.names("/api/ps").await;
            (!loaded.contains(&"laya:en".into())).then_some(())
        })
        .await;

        assert_eq!(sheet.run(json!({})).await["run"]["model_changed"], false);
        let second = urgency(&gavel, "other", text).await;
        assert_close(&second, &last().await["probabilities"], 2e-4);
    }
}

#[tokio::test]
async fn the_same_model_again_is_no_change_and_a_deleted_one_is_not_to_be_pulled() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, TICKETS).await;
    let flags = async || -> Value {
        let run = sheet.get("").await.ok()["run"].take();
        json!([run["model_changed"], run["model_deleted"]])
    };
    copy(&gavel, "tiny", "twin").await;
    gavel
        .delete("/api/delete", json!({"model": "tiny"}))
        .await
        .ok();
    assert_eq!(flags().await, json!([false, true]));
    for (route, body) in [("/run", json!({})), ("/teach", json!({"name": "mine"}))] {
        let refusal = sheet
            .post(route, body)
            .await
            .refused(404, "MODEL_NOT_FOUND");
        let message = refusal["error"].as_str().unwrap();
        assert!(message.contains("deleted") && !message.contains("pull"));
    }
    copy(&gavel, "twin", "tiny").await;
    assert_eq!(flags().await, json!([false, false]));
}

#[tokio::test]
async fn answers_from_before_a_repair_are_marked() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, TICKETS).await;
    let is_changed = async || sheet.get("").await.ok()["run"]["model_changed"].take();
    gavel.import("tiny", "laya-en").await;
    assert_eq!(is_changed().await, false);
    gavel.damage_weights("tiny");
    gavel.import("tiny", "laya-en").await;
    assert_eq!(is_changed().await, true);
    assert_eq!(sheet.run(json!({})).await["run"]["model_changed"], false);
}
