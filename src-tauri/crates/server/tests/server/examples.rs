//! `examples`, `otherwise` and `multi` in requests and presets.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Gavel, keys, send};

fn asking(question: Value) -> Value {
    json!({"state": "Where is my order?", "questions": {"q": question}})
}

fn many(count: usize) -> Value {
    let example = |at| json!({"state": format!("Order {at} is late"), "answer": at % 2 == 0});
    json!({"type": "noul", "examples": Vec::from_iter((0..count).map(example))})
}

#[tokio::test]
async fn a_refusal_names_the_place_and_not_the_text() {
    let gavel = Gavel::with_model().await;
    let answering = |kind: &str, right: Value, wrong: Value| {
        let examples = [right, wrong].map(|answer| json!({"state": "secret", "answer": answer}));
        json!({"type": kind, "criteria": ["a", "b"], "examples": examples})
    };
    for (question, place) in [
        (
            answering("choice", json!("a"), json!("secret")),
            json!(["choice", "examples", 1, "answer"]),
        ),
        (
            answering("score", json!("b"), json!(0)),
            json!(["score", "examples", 1, "answer"]),
        ),
        (
            answering("multi", json!([]), json!(["a", "c"])),
            json!(["multi", "examples", 1, "answer"]),
        ),
        (
            json!({"type": "noul", "examples": [{"answer": true}]}),
            json!(["noul", "examples", 0, "state"]),
        ),
        (many(10_001), json!(["noul", "examples"])),
        (
            json!({"type": "choice", "criteria": ["a", "b"], "otherwise": "secret"}),
            json!(["choice", "otherwise"]),
        ),
        (
            json!({"type": "multi", "criteria": ["a", "b"], "otherwise": "a"}),
            json!(["multi", "otherwise"]),
        ),
    ] {
        let reply = gavel.post("/api/decide", asking(question)).await;
        assert!(!reply.text.contains("secret"), "{}", reply.text);
        let error = reply.refused(422, "INVALID_REQUEST");
        let at = error["detail"][0]["loc"].as_array().unwrap();
        assert_eq!(json!(at[..3]), json!(["body", "questions", "q"]));
        assert_eq!(json!(at[3..]), place);
    }
}

#[tokio::test]
async fn ten_thousand_examples_can_be_sent_saved_and_asked() {
    let gavel = Gavel::with_model().await;
    gavel.post("/api/decide", asking(many(10_000))).await.ok();
    let questions = json!({"a": many(10_000), "b": many(10_000), "c": many(10_000)});
    let preset = json!({"name": "big", "questions": questions});
    gavel.post("/api/presets/create", preset).await.ok();
    let shown = gavel
        .post("/api/presets/show", json!({"name": "big"}))
        .await;
    assert!(shown.ok()["questions"] == questions);
    let request = json!({"state": "Hello", "preset": "big"});
    let reply = gavel.post("/api/decide", request).await.ok();
    assert_eq!(keys(&reply["answers"]), ["a", "b", "c"]);
}

#[tokio::test]
async fn typesafes_dialect_refuses_multi_and_ignores_the_new_fields() {
    let gavel = Gavel::with_model().await;
    let multi = asking(json!({"type": "multi", "criteria": ["a", "b"]}));
    let native = gavel.post("/api/decide", multi.clone()).await.ok();
    assert_eq!(keys(&native["answers"]["q"]["probabilities"]), ["a", "b"]);
    let refusal = gavel.post("/v1/systemone", multi).await;
    refusal.refused(422, "INVALID_REQUEST");

    let plain = json!({"type": "choice", "criteria": ["a", "b"]});
    let more = json!({"type": "choice", "criteria": ["a", "b"], "examples": 7, "otherwise": "b"});
    assert_eq!(
        gavel.post("/v1/systemone", asking(more)).await.ok(),
        gavel.post("/v1/systemone", asking(plain)).await.ok()
    );
}

#[tokio::test]
async fn a_stored_preset_whose_examples_are_junk_still_answers() {
    let gavel = Gavel::with_model().await;
    let questions = r#"{"q": {"type": "noul", "examples": ["a note to myself"]}}"#;
    let content = gavel_decision::Json::parse(questions).unwrap().into();
    let store = &gavel.server.service().store;
    store.put_preset("old", &content).unwrap();
    let request = json!({"state": "Where is my order?", "preset": "old"});
    let plain = gavel
        .post("/api/decide", asking(json!({"type": "noul"})))
        .await;
    let reply = gavel.post("/api/decide", request).await.ok();
    assert_eq!(reply["answers"], plain.ok()["answers"]);
}

#[tokio::test]
async fn a_page_that_may_only_list_presets_never_sees_their_examples() {
    const PAGE: &str = "https://shop.example";
    let gavel = Gavel::with_model().await;
    let allow = json!({"origin": PAGE});
    gavel.owner_post("/api/origins/allow", allow).await.ok();
    let questions =
        json!({"q": {"type": "noul", "examples": [{"state": "secret", "answer": true}]}});
    let preset = json!({"name": "mine", "questions": questions});
    gavel.post("/api/presets/create", preset).await.ok();
    let model = json!({"model": "own", "from": "tiny", "questions": questions});
    gavel.post("/api/create", model).await.ok();

    let decide = json!({"state": "Hi", "preset": "mine", "explain": true, "read_all": true});
    for (method, path, body) in [
        (Method::POST, "/api/presets/show", json!({"name": "mine"})),
        (Method::POST, "/api/decide", decide),
        (
            Method::POST,
            "/v1/systemone",
            json!({"state": "Hi", "model": "own"}),
        ),
        (Method::GET, "/api/presets", json!({})),
        (Method::GET, "/api/tags", json!({})),
        (Method::GET, "/v1/models", json!({})),
    ] {
        let reply = send(
            gavel
                .request(method, path)
                .header("origin", PAGE)
                .json(&body),
        )
        .await;
        assert!(!reply.text.contains("secret"), "{path}");
        reply.ok();
    }
    let shown = gavel
        .post("/api/presets/show", json!({"name": "mine"}))
        .await;
    assert_eq!(shown.ok()["questions"], questions);
}
