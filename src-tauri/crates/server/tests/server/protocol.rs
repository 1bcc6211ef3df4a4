use reqwest::Method;
use serde_json::json;

use crate::harness::{Gavel, read_json, send};

#[tokio::test]
async fn the_root_and_the_version_answer() {
    let gavel = Gavel::start().await;
    let root = gavel.get("/").await;
    assert_eq!(
        (root.text.as_str(), root.header("content-type")),
        ("Gavel is running", "text/plain; charset=utf-8")
    );
    assert_eq!(send(gavel.request(Method::HEAD, "/")).await.status, 200);
    assert_eq!(
        gavel.get("/api/version").await.ok(),
        json!({"version": env!("CARGO_PKG_VERSION")})
    );
}

#[tokio::test]
async fn a_usable_request_id_is_echoed_and_any_other_replaced() {
    let gavel = Gavel::start().await;
    let with_id =
        async |path, id| send(gavel.request(Method::GET, path).header("x-request-id", id)).await;
    let typesafe = with_id("/v1/nowhere", "a.B_1-2").await;
    assert_eq!(
        [
            typesafe.header("x-request-id"),
            typesafe.header("x-typesafe-request-id")
        ],
        ["a.B_1-2"; 2]
    );
    let replaced = with_id("/api/tags", "two words").await;
    assert!(!["", "two words"].contains(&replaced.header("x-request-id")));
}

#[tokio::test]
async fn wrong_routes_and_methods_get_the_error_body() {
    let gavel = Gavel::start().await;
    gavel.get("/nowhere").await.refused(404, "NOT_FOUND");
    let chat = gavel
        .post("/api/chat", json!({}))
        .await
        .refused(404, "NOT_FOUND");
    assert!(chat["error"].as_str().unwrap().contains("/api/decide"));
    for path in ["/api/push", "/api/blobs/sha256:00"] {
        gavel
            .post(path, json!({}))
            .await
            .refused(501, "NOT_IMPLEMENTED");
    }
    let wrong = gavel.get("/api/decide").await;
    assert_eq!(wrong.header("allow"), "POST");
    wrong.refused(405, "METHOD_NOT_ALLOWED");
}

#[tokio::test]
async fn only_a_reply_that_leaves_the_body_unread_ends_the_connection() {
    let gavel = Gavel::start().await;
    let foreign = gavel.request(Method::POST, "/api/show").body("{}");
    let refused = send(foreign.header("origin", "https://shop.example")).await;
    let lost = gavel.post("/nowhere", json!({})).await;
    let read = gavel.post("/api/show", json!({})).await;
    let bare = gavel.get("/nowhere").await;
    let replies = [&refused, &lost, &read, &bare];
    let closes = replies.map(|reply| {
        reply
            .headers
            .get("connection")
            .is_some_and(|it| it == "close")
    });
    assert_eq!(closes, [true, true, false, false]);
}

#[tokio::test]
async fn a_body_must_be_a_json_object_of_at_most_8_mib() {
    let gavel = Gavel::start().await;
    let post = async |body: String| send(gavel.request(Method::POST, "/api/show").body(body)).await;
    for body in ["", "[]", "{", r#"{"model": NaN}"#] {
        post(body.into()).await.refused(400, "INVALID_JSON");
    }

    let request = "\u{feff}{\"model\": \"laya:xl\"}";
    let padded = |length: usize| request.to_owned() + &" ".repeat(length - request.len());
    let error = post(padded(8 << 20)).await.refused(404, "MODEL_NOT_FOUND");
    assert_eq!(
        error["error"],
        r#"model "laya:xl" not found, try pulling it first"#
    );
    post(padded((8 << 20) + 1))
        .await
        .refused(413, "REQUEST_TOO_LARGE");
}

#[tokio::test]
async fn the_committed_api_description_is_current() {
    let served = Gavel::start().await.get("/openapi.json").await.ok();
    assert!(
        served == read_json("docs/openapi.json"),
        "run: cargo run -p gavel-server --example openapi > docs/openapi.json"
    );
}
