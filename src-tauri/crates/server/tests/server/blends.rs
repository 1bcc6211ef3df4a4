//! Models that read examples. The tiny checkpoints are random, so whatever they get right, they learned.

use std::sync::Arc;

use gavel_store::Manifest;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;
use crate::teaching::{question, teach_rows};

/// `fast` is a sentence encoder, and `base` blends another with it and with the NLI model `judge`.
pub async fn blends(variables: &[(&str, &str)]) -> Gavel {
    let gavel = Gavel::with(variables).await;
    for (name, checkpoint) in [
        ("fast", "embedding-bert"),
        ("judge", "nli-deberta"),
        ("base", "embedding-mpnet"),
    ] {
        gavel.import(name, checkpoint).await;
    }
    let store = &gavel.server.service().store;
    let manifest = |name: &str| -> Arc<Manifest> {
        store
            .model(&name.parse().unwrap())
            .unwrap()
            .unwrap()
            .manifest
    };
    let base = Manifest {
        parts: vec![manifest("fast"), manifest("judge")],
        ..Manifest::clone(&manifest("base"))
    };
    store.put_model(&"base".parse().unwrap(), &base).unwrap();
    gavel
}

fn asking(model: &str, state: &str, question: Value) -> Value {
    json!({"model": model, "state": state, "questions": {"q": question}})
}

async fn decide(gavel: &Gavel, model: &str, state: &str, question: Value) -> Value {
    gavel
        .post("/api/decide", asking(model, state, question))
        .await
        .ok()
}

fn with_examples(mut question: Value, [crash, refund]: [Value; 2]) -> Value {
    let examples = (0..12).flat_map(|at| {
        [
            json!({"state": format!("the app has a crash error {at}"), "answer": crash}),
            json!({"state": format!("refund my money for order {at}"), "answer": refund}),
        ]
    });
    question["examples"] = examples.collect();
    question
}

#[tokio::test]
async fn every_type_learns_from_examples_and_other_models_say_that_they_did_not() {
    let gavel = blends(&[]).await;
    let typed = |kind| json!({"type": kind, "instructions": "Which?", "criteria": ["x", "y"]});
    for (plain, answers) in [
        (typed("choice"), [json!("x"), json!("y")]),
        (typed("score"), [json!("x"), json!("y")]),
        (typed("multi"), [json!(["x"]), json!(["y"])]),
        (json!({"type": "noul"}), [json!(false), json!(true)]),
    ] {
        let question = with_examples(plain.clone(), answers);
        for model in ["base", "fast"] {
            for (state, right) in [
                ("the app has a crash error", 0),
                ("refund my money for order", 1),
            ] {
                let reply = decide(&gavel, model, state, question.clone()).await;
                let found = probabilities(&reply["answers"]["q"]);
                assert!(found[right] > 0.5 && found[1 - right] < 0.5, "{reply}");
                assert_eq!(reply.get("notice"), None);
            }
        }
        let unread = decide(&gavel, "judge", "refund", question).await;
        assert!(
            unread["notice"]
                .as_str()
                .unwrap()
                .contains("did not read the examples")
        );
        assert_eq!(
            unread["answers"],
            decide(&gavel, "judge", "refund", plain).await["answers"]
        );
    }
}

#[tokio::test]
async fn a_sentence_encoder_alone_does_not_guess() {
    let gavel = blends(&[]).await;
    for question in [
        json!({"type": "noul"}),
        json!({"type": "score", "criteria": ["a", "b"]}),
    ] {
        let place = json!(["body", "questions", "q", question["type"], "examples"]);
        for route in ["/api/decide", "/v1/systemone"] {
            let reply = gavel
                .post(route, asking("fast", "Hello", question.clone()))
                .await;
            assert_eq!(
                reply.refused(422, "INVALID_REQUEST")["detail"][0]["loc"],
                place
            );
        }
        decide(&gavel, "base", "Hello", question).await;
    }
}

#[tokio::test]
async fn otherwise_does_not_compete_on_any_model() {
    let gavel = blends(&[]).await;
    for model in ["base", "fast", "judge"] {
        let mut answers = Vec::new();
        for other in ["none of these", "refund my money"] {
            let question =
                json!({"type": "choice", "criteria": ["app", other, "order"], "otherwise": other});
            answers.push(probabilities(
                &decide(&gavel, model, "refund my money", question).await["answers"]["q"],
            ));
        }
        assert_eq!(answers[0], answers[1]);
        assert!((answers[0].iter().sum::<f64>() - 1.0).abs() < 0.001);
    }
}

#[tokio::test]
async fn a_blend_is_one_loaded_model_and_shares_its_parts() {
    let gavel = blends(&[("GAVEL_MAX_LOADED_MODELS", "2")]).await;
    decide(&gavel, "base", "Hello", question()).await;
    for model in ["judge", "base"] {
        assert_eq!(
            decide(&gavel, model, "Hello", question()).await["load_duration"],
            0
        );
    }
    let loaded = gavel.get("/api/ps").await.ok()["models"].take();
    assert_eq!(column(&loaded, "name"), ["base:latest", "judge:latest"]);
    assert_eq!(loaded[0]["shares_memory_with"], json!(["judge:latest"]));
    assert!(loaded[0]["size"].as_u64() > loaded[1]["size"].as_u64());
    gavel
        .post("/api/decide", json!({"model": "base", "keep_alive": 0}))
        .await
        .ok();
    assert_eq!(gavel.names("/api/ps").await, ["judge:latest"]);
}

#[tokio::test]
async fn a_long_state_is_cut_refused_or_read_in_windows() {
    let gavel = blends(&[]).await;
    let state = format!("{}Refund my money.", "Café order is late. ".repeat(150));
    for model in ["base", "fast"] {
        let mut request = asking(model, &state, question());
        assert_eq!(
            gavel.post("/v1/systemone", request.clone()).await.status,
            422
        );
        assert_eq!(
            gavel.post("/api/decide", request.clone()).await.ok()["state_truncated"],
            true
        );
        request["read_all"] = true.into();
        let reply = gavel.post("/api/decide", request).await.ok();
        let passage = reply["passages"]["q"]["text"].as_str().unwrap();
        assert!(!passage.is_empty() && passage.len() < state.len() / 2 && state.contains(passage));
    }
}

#[tokio::test]
async fn one_label_teaches_and_moves_with_its_text_until_that_is_erased() {
    let gavel = blends(&[]).await;
    let choice = async |model| decide(&gavel, model, "Where is it?", question()).await;
    for base in ["fast", "base"] {
        let own = choice(base).await["answers"].take();
        let other = usize::from(own["q"]["choice"] == "billing");
        assert!(
            teach_rows(&gavel, base, vec![("Where is it?".into(), other)])
                .await
                .saved
        );
        let file = gavel
            .owner_post("/api/taught/export", json!({"model": "mine"}))
            .await
            .ok();
        let taught = choice("mine").await["answers"].take();
        assert_eq!(taught["q"]["choice"], question()["criteria"][other]);

        assert!(
            send(gavel.as_owner(Method::DELETE, "/api/saved-texts"))
                .await
                .status
                < 300
        );
        let erased = choice("mine").await;
        assert_eq!(erased["answers"], own);
        assert!(
            erased["notice"]
                .as_str()
                .unwrap()
                .contains("Teach it again")
        );

        gavel
            .owner_post(
                "/api/taught/import",
                json!({"model": "moved", "file": file}),
            )
            .await
            .ok();
        assert_eq!(choice("moved").await["answers"], taught);
    }
}

#[tokio::test]
async fn a_lesson_is_judged_on_texts_that_were_held_out() {
    let gavel = blends(&[]).await;
    // The labels have nothing to do with the texts, so only a text's own label could tell it.
    let parity = |at: usize| at.count_ones() as usize % 2;
    let rows = Vec::from_iter((0..40).map(|at| (format!("order {}", at * 7919), parity(at))));
    let report = teach_rows(&gavel, "fast", rows).await;
    let estimate = report.questions[0].estimate;
    assert!(
        estimate.rows == 40 && estimate.after.accuracy < 0.8,
        "{report:?}"
    );
}
