//! Requests that were nearly right, and answers that strict clients check.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Gavel, probabilities, send};

#[tokio::test]
async fn probabilities_add_up_to_one() {
    let gavel = Gavel::with_model().await;
    let options = Vec::from_iter((0..23).map(|at| at.to_string()));
    let questions = json!({
        "which": {"type": "choice", "criteria": options},
        "level": {"type": "score", "criteria": options[..7]},
    });
    for (path, state) in ["/api/decide", "/v1/systemone"]
        .into_iter()
        .cycle()
        .zip(&options)
    {
        let request = json!({"model": "tiny", "state": state, "questions": questions});
        let reply = gavel.post(path, request).await.ok();
        for answer in reply["answers"].as_object().unwrap().values() {
            assert!(
                (probabilities(answer).iter().sum::<f64>() - 1.0).abs() < 1e-9,
                "{answer}"
            );
        }
    }
}

#[tokio::test]
async fn half_an_emoji_is_read_as_the_replacement_character() {
    let gavel = Gavel::with_model().await;
    for (path, state) in [
        ("/v1/systemone", r#""state": "hi HALF""#),
        ("/v1/systemone/batch", r#""states": ["a", "hi HALF"]"#),
    ] {
        let body =
            format!(r#"{{"model": "tiny", "questions": {{"q": {{"type": "noul"}}}}, {state}}}"#);
        let with = async |half| {
            let request = gavel.request(Method::POST, path);
            send(request.body(body.replace("HALF", half))).await.ok()
        };
        assert_eq!(with(r"\ud83d").await, with("\u{fffd}").await);
    }
}

#[tokio::test]
async fn a_batch_names_the_state_that_is_too_long() {
    let gavel = Gavel::with_model().await;
    for (words, code) in [(3_000, "STATE_TRUNCATED"), (200_000, "INPUT_TOO_LONG")] {
        let states = [
            "a".into(),
            "b".into(),
            "my refund ".repeat(words),
            "c".into(),
        ];
        let request =
            json!({"model": "tiny", "states": states, "questions": {"q": {"type": "noul"}}});
        let error = gavel
            .post("/v1/systemone/batch", request)
            .await
            .refused(422, code);
        assert_eq!(error["detail"][0]["loc"], json!(["body", "states", 2]));
        assert!(
            error["error"].as_str().unwrap().contains("states.2"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_notice_names_what_was_not_read() {
    let gavel = Gavel::with_model().await;
    let ask = async |question: Value| {
        let request = json!({"model": "tiny", "state": "hi", "questions": {"q": question}});
        gavel.post("/api/decide", request).await.ok()
    };
    let plain = ask(json!({"type": "noul", "note": null})).await;
    assert_eq!(plain.get("notice"), None);
    let start = "the order was late and ".repeat(40);
    let alike = ["app".into(), format!("{start} a"), format!("{start} b")];
    for (question, says) in [
        (
            json!({"type": "noul", "question": "Is it?"}),
            r#""question" in question "q""#,
        ),
        (
            json!({"type": "noul", "criteria": {"yes": "It is."}}),
            r#""yes" in question "q""#,
        ),
        (
            json!({"type": "choice", "criteria": alike}),
            "cannot tell options 2 and 3",
        ),
    ] {
        let reply = ask(question.clone()).await;
        assert!(reply["notice"].as_str().unwrap().contains(says), "{reply}");
        assert!(question["type"] != "noul" || reply["answers"] == plain["answers"]);
    }
}

#[tokio::test]
async fn a_deciders_passage_is_of_the_text_that_it_was_given() {
    let gavel = Gavel::start().await;
    gavel.import("decider", "decider-vision").await;
    let state = Vec::from_iter('a'..='h');
    let questions = json!({"q": {"type": "noul", "instructions": "Is it late?"}});
    let request =
        json!({"model": "decider", "state": state, "questions": questions, "read_all": true});
    let reply = gavel.post("/api/decide", request).await.ok();
    let items = (0..)
        .zip(state)
        .map(|(at, it)| format!(r#"{{"_index": {at}, "value": "{it}"}}"#));
    let given = format!("[{}]", Vec::from_iter(items).join(", "));
    let passage = &reply["passages"]["q"];
    let place = |end: &str| passage[end].as_u64().unwrap() as usize;
    assert_eq!(passage["text"], given[place("start")..place("end")]);
    assert!(place("end") > place("start"));
}
