//! `clean`, on a request and on a preset.

use serde_json::{Value, json};

use crate::harness::{Gavel, ask};

const MAIL: &str = "<style>p{margin:0}</style><p>Where is my order?</p>\
    <blockquote type=\"cite\">I demand a refund</blockquote>";

#[tokio::test]
async fn a_cleaned_state_is_answered_and_shown_as_its_own_text() {
    let gavel = Gavel::with_model().await;
    let plain = gavel.post("/api/decide", ask("tiny")).await.ok();
    let request = json!({"state": MAIL, "questions": ask("tiny")["questions"],
        "clean": true, "explain": true, "read_all": true});
    let reply = gavel.post("/api/decide", request).await.ok();
    assert_eq!(reply["answers"], plain["answers"]);
    assert_eq!(reply["reading"]["text"], "Where is my order?");
    assert_eq!(reply["passages"]["q"]["text"], "Where is my order?");
}

#[tokio::test]
async fn a_preset_keeps_its_flag_and_a_request_overrides_it() {
    let gavel = Gavel::with_model().await;
    let preset = json!({"name": "mail", "clean": true, "questions": ask("tiny")["questions"]});
    let name = json!({"name": "mail"});
    gavel.post("/api/presets/create", preset).await.ok();
    gavel.delete("/api/presets/delete", name.clone()).await.ok();
    gavel.post("/api/presets/restore", name.clone()).await.ok();
    assert_eq!(
        gavel.post("/api/presets/show", name).await.ok()["clean"],
        true
    );
    for (clean, read) in [(Value::Null, "Where is my order?"), (json!(false), MAIL)] {
        let request = json!({"state": MAIL, "preset": "mail", "clean": clean, "explain": true});
        let reply = gavel.post("/api/decide", request).await.ok();
        assert_eq!(reply["reading"]["text"], read);
    }
}
