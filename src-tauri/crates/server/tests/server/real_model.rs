//! The main job on real weights. It downloads `gavel:base` unless the Hugging Face cache has it.

use serde_json::{Value, json};

use crate::harness::{Gavel, assert_close, probabilities, read_json, repo_file};
use crate::self_check::AUTO;

/// How far int8 may move one probability of these clear-cut cases.
const INT8_TOLERANCE: f64 = 0.05;

#[tokio::test]
async fn real_models_are_pulled_and_give_the_right_answers() {
    let endpoint = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let cache = std::env::var("HF_HUB_CACHE").unwrap_or_else(|_| {
        format!(
            "{}/.cache/huggingface/hub",
            std::env::home_dir().unwrap().display()
        )
    });
    let gavel = Gavel::with(&[("HF_ENDPOINT", &endpoint), ("HF_HUB_CACHE", &cache), AUTO]).await;
    gavel
        .post("/api/pull", json!({"model": "nli:base", "stream": false}))
        .await
        .ok();

    let expected = read_json("tests/fixtures/expected/nli-base.json");
    for (model, level, tolerance) in [
        ("nli:base-fp32", "F32", 0.0005),
        ("nli:base", "I8", INT8_TOLERANCE),
    ] {
        for case in expected["cases"].as_array().unwrap() {
            let mut request = case["request"].clone();
            request["model"] = model.into();
            let reply = gavel.post("/api/decide", request).await.ok();
            assert_eq!(reply["usage"]["input_tokens"], case["input_tokens"]);
            for (id, reference) in case["probabilities"].as_object().unwrap() {
                assert_close(&probabilities(&reply["answers"][id]), reference, tolerance);
            }
        }
        assert_eq!(
            gavel.get("/api/ps").await.ok()["models"][0]["details"]["quantization_level"],
            level
        );
        gavel
            .post("/api/decide", json!({"model": model, "keep_alive": 0}))
            .await
            .ok();
    }
    gavel
        .post("/api/pull", json!({"model": "gavel:base", "stream": false}))
        .await
        .ok();
    for model in ["nli:base", "gavel:base"] {
        finds_a_cancellation_after_900_words(&gavel, model).await;
        keeps_otherwise_for_what_fits_nothing(&gavel, model).await;
    }
    triages_denials_history_and_markup(&gavel).await;
}

async fn triages_denials_history_and_markup(gavel: &Gavel) {
    let cases = std::fs::read_to_string(repo_file("tests/fixtures/triage-cases.jsonl")).unwrap();
    for case in cases.lines() {
        let mut request: Value = serde_json::from_str(case).unwrap();
        request["model"] = "gavel:base".into();
        let reply = gavel.post("/api/decide", request.clone()).await.ok();
        for (id, expected) in request["expected"].as_object().unwrap() {
            let answer = &reply["answers"][id];
            let yes = answer["noul"].as_f64().map(|yes| json!(yes > 0.5));
            assert_eq!(
                yes.as_ref().unwrap_or(&answer["choice"]),
                expected,
                "{reply}"
            );
        }
    }
}

async fn keeps_otherwise_for_what_fits_nothing(gavel: &Gavel, model: &str) {
    let (instructions, topics) = (
        "What is the message about?",
        ["billing", "delivery", "login", "none of these"],
    );
    let questions = json!({
        "one": {"type": "choice", "instructions": instructions, "criteria": topics, "otherwise": topics[3]},
        "any": {"type": "multi", "instructions": instructions, "criteria": topics[..3]},
    });
    for (state, right) in [
        ("The courier never delivered my parcel.", &["delivery"][..]),
        (
            "The invoice is wrong, and the delivery is late too.",
            &["billing", "delivery"],
        ),
        ("Tomatoes grow best in full sun.", &[]),
    ] {
        let request = json!({"model": model, "state": state, "questions": questions});
        let answers = gavel.post("/api/decide", request).await.ok()["answers"].take();
        // An NLI model alone finds the main topic, and often misses a second.
        let found = right.iter().take(if model == "nli:base" { 1 } else { 2 });
        assert_eq!(
            answers["any"]["choices"],
            json!(Vec::from_iter(found)),
            "{model}: {answers}"
        );
        let one = answers["one"]["choice"].as_str().unwrap();
        assert!(
            right.contains(&one) || (right.is_empty() && one == topics[3]),
            "{model}: {answers}"
        );
    }
}

async fn finds_a_cancellation_after_900_words(gavel: &Gavel, model: &str) {
    let notes = std::fs::read_to_string(repo_file("tests/fixtures/meeting-notes.txt")).unwrap();
    assert!(notes.split_whitespace().count() >= 900);
    let last_line = "One more thing: please cancel our subscription at the end of this month.";
    let email = format!("{notes}\n{last_line}");
    let ask = async |state: &str, read_all| {
        let questions = json!({
            "cancel": {"type": "noul", "instructions": "Does the writer ask to cancel a subscription?"},
            "wish": {"type": "choice", "instructions": "What does the writer want?",
                     "criteria": ["a refund", "to cancel a subscription", "technical help"]},
        });
        let request =
            json!({"model": model, "state": state, "questions": questions, "read_all": read_all});
        let reply = gavel.post("/api/decide", request).await.ok();
        (reply["answers"]["cancel"]["noul"].as_f64().unwrap(), reply)
    };
    assert!(
        ask(&email, false).await.0 < 0.5,
        "the cut text lacks the request"
    );
    assert!(ask(&notes, true).await.0 < 0.5);
    let (chance, reply) = ask(&email, true).await;
    assert!(chance > 0.5, "{reply}");
    assert_eq!(
        reply["answers"]["wish"]["choice"],
        "to cancel a subscription"
    );
    for id in ["cancel", "wish"] {
        assert!(
            reply["passages"][id]["text"]
                .as_str()
                .unwrap()
                .ends_with(last_line),
            "{reply}"
        );
    }
}
