//! `read_all`. Finding a request in a long text needs real weights, so that is in `real_model`.

use serde_json::{Value, json};

use crate::harness::{Gavel, ask};

fn reading_all(state: impl Into<Value>) -> Value {
    let mut request = ask("tiny");
    request["state"] = state.into();
    request["read_all"] = true.into();
    request
}

#[tokio::test]
async fn a_state_that_fits_gets_its_usual_answer() {
    let gavel = Gavel::with_model().await;
    let plain = gavel.post("/api/decide", ask("tiny")).await.ok();
    let state = "Where is my order?";
    let reply = gavel.post("/api/decide", reading_all(state)).await.ok();
    assert_eq!(reply["answers"], plain["answers"]);
    assert_eq!(
        reply["passages"]["q"],
        json!({"start": 0, "end": 18, "text": state})
    );
}

#[tokio::test]
async fn a_long_state_is_no_surer_than_its_passage() {
    let gavel = Gavel::with_model().await;
    let state: String = (0..200)
        .map(|number| format!("Café order {number} is late.\n"))
        .collect();
    let reply = gavel
        .post("/api/decide", reading_all(state.clone()))
        .await
        .ok();
    assert_eq!(reply["state_truncated"], false);
    let passage = &reply["passages"]["q"];
    let [start, end] = ["start", "end"].map(|edge| passage[edge].as_u64().unwrap() as usize);
    assert_eq!(
        passage["text"],
        state.chars().take(end).skip(start).collect::<String>()
    );
    assert!(end - start < state.len() / 4);

    let alone = gavel.post("/api/decide", reading_all(passage["text"].clone()));
    let yes = |reply: &Value| reply["answers"]["q"]["noul"].as_f64().unwrap();
    assert!(yes(&reply) < yes(&alone.await.ok()));
}

#[tokio::test]
async fn too_many_windows_for_so_many_questions_are_refused() {
    let gavel = Gavel::with_model().await;
    let mut request = reading_all("order ".repeat(15_000));
    request["questions"] = (0..256)
        .map(|id| (id.to_string(), json!({"type": "noul"})))
        .collect();
    let error = gavel
        .post("/api/decide", request)
        .await
        .refused(422, "INVALID_REQUEST");
    assert!(error["error"].as_str().unwrap().contains("fewer questions"));
}
