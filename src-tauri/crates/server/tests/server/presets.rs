use reqwest::Method;
use serde_json::json;

use crate::harness::{Gavel, column, keys, send};

#[tokio::test]
async fn every_built_in_preset_is_answered() {
    let gavel = Gavel::with_model().await;
    let presets = &gavel.get("/api/presets").await.ok()["presets"];
    assert_eq!(
        column(presets, "name"),
        ["triage", "email", "guard", "moderation", "router", "agent"]
    );
    for preset in presets.as_array().unwrap() {
        let reply = gavel
            .post(
                "/api/decide",
                json!({"state": "Hello", "preset": preset["name"]}),
            )
            .await
            .ok();
        assert_eq!(json!(keys(&reply["answers"])), preset["questions"]);
    }
}

#[tokio::test]
async fn a_users_preset_comes_back_as_sent_until_it_is_deleted() {
    let gavel = Gavel::with_model().await;
    let questions = r#"{"z":{"type":"noul"},"a":{"type":"score","criteria":[{"upto":1.50},[123456789012345678901234567890]]}}"#;
    let body = format!(r#"{{"name":"mine","questions":{questions}}}"#);
    send(
        gavel
            .request(Method::POST, "/api/presets/create")
            .body(body),
    )
    .await
    .ok();
    let name = json!({"name": "mine"});
    assert!(
        gavel
            .post("/api/presets/show", name.clone())
            .await
            .text
            .contains(questions)
    );
    let request = json!({"state": "", "preset": "mine"});
    assert_eq!(
        keys(&gavel.post("/api/decide", request.clone()).await.ok()["answers"]),
        ["z", "a"]
    );

    gavel.delete("/api/presets/delete", name.clone()).await.ok();
    gavel
        .post("/api/decide", request)
        .await
        .refused(404, "NOT_FOUND");
    gavel
        .delete("/api/presets/delete", name)
        .await
        .refused(404, "NOT_FOUND");
}

#[tokio::test]
async fn built_in_and_malformed_names_are_protected() {
    let gavel = Gavel::start().await;
    gavel
        .delete("/api/presets/delete", json!({"name": "triage"}))
        .await
        .refused(403, "FORBIDDEN");
    for name in ["triage", "../escape", "Upper", ""] {
        let request = json!({"name": name, "questions": {"q": {"type": "noul"}}});
        let error = gavel
            .post("/api/presets/create", request)
            .await
            .refused(422, "INVALID_REQUEST");
        assert_eq!(error["detail"][0]["loc"], json!(["body", "name"]));
    }
}

#[tokio::test]
async fn a_replaced_or_deleted_preset_can_be_restored() {
    let gavel = Gavel::start().await;
    let name = json!({"name": "mine"});
    for id in ["first", "second"] {
        let preset = json!({"name": "mine", "questions": {id: {"type": "noul"}}});
        gavel.post("/api/presets/create", preset).await.ok();
    }
    gavel.delete("/api/presets/delete", name.clone()).await.ok();
    let deleted = gavel.get("/api/presets/deleted").await.ok();
    let oldest = json!({"name": "mine", "deleted_at": deleted["presets"][1]["deleted_at"]});
    for (request, id) in [(name.clone(), "second"), (oldest, "first")] {
        gavel.post("/api/presets/restore", request).await.ok();
        let shown = gavel.post("/api/presets/show", name.clone()).await.ok();
        assert_eq!(shown["questions"], json!({id: {"type": "noul"}}));
    }
}

#[tokio::test]
async fn a_version_says_how_the_next_one_differs() {
    let gavel = Gavel::start().await;
    let team = |criteria| json!({"type": "choice", "criteria": criteria});
    let late = json!({"type": "noul", "examples": [{"state": "Still waiting", "answer": true}]});
    for preset in [
        json!({"name": "mine", "questions": {"team": team(["a", "b"])}}),
        json!({"name": "mine", "questions": {"team": team(["b", "a"]), "late": late}}),
        json!({"name": "mine", "title": "Mine", "questions": {"late": late}}),
    ] {
        gavel.post("/api/presets/create", preset).await.ok();
    }
    let versions = &gavel.get("/api/presets/deleted").await.ok()["presets"];
    assert_eq!(
        versions[0]["changes"],
        json!([{"field": "title"}, {"question": "team"}])
    );
    assert_eq!(
        versions[1]["changes"],
        json!([{"question": "late"}, {"question": "team", "field": "criteria"}])
    );
    assert_eq!([&versions[0]["examples"], &versions[1]["examples"]], [1, 0]);
}

#[tokio::test]
async fn a_late_write_does_not_bring_back_an_erased_draft() {
    let gavel = Gavel::start().await;
    let keep = |only_if_kept: bool| {
        let body = json!({"name": "playground", "draft": "private", "only_if_kept": only_if_kept});
        send((gavel.as_owner(Method::POST, "/api/drafts")).body(body.to_string()))
    };
    keep(false).await.ok();
    keep(true).await.ok();
    send(gavel.as_owner(Method::DELETE, "/api/saved-texts"))
        .await
        .ok();
    keep(true).await.refused(404, "NOT_FOUND");
    let kept = send(gavel.as_owner(Method::GET, "/api/drafts")).await.ok();
    assert_eq!(kept["drafts"], json!({}));
}
