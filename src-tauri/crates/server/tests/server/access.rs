use reqwest::Method;
use serde_json::json;

use crate::harness::{Gavel, send};

#[tokio::test]
async fn a_foreign_host_or_the_null_origin_gets_nothing_even_with_the_token() {
    let gavel = Gavel::start().await;
    for (header, value) in [("host", "localhost.shop.example"), ("origin", "null")] {
        for (method, path) in [
            (Method::GET, "/"),
            (Method::GET, "/ui/"),
            (Method::OPTIONS, "/api/decide"),
            (Method::GET, "/x"),
        ] {
            let reply = send(gavel.as_owner(method, path).header(header, value)).await;
            assert_eq!(reply.header("access-control-allow-origin"), "");
            assert_ne!(reply.header("x-request-id"), "");
            reply.refused(403, "FORBIDDEN");
        }
    }
}

#[tokio::test]
async fn a_refused_page_can_read_one_refusal_whatever_it_asks() {
    let (gavel, origin) = (
        Gavel::with(&[("GAVEL_API_KEY", "k")]).await,
        "https://shop.example",
    );
    let ask = async |method, path| {
        let request = gavel.as_owner(method, path).header("origin", origin);
        let reply = send(request.header("access-control-request-headers", "x-new")).await;
        assert_eq!(reply.header("access-control-allow-origin"), origin);
        reply
    };
    let preflight = ask(Method::OPTIONS, "/api/decide").await;
    assert_eq!(preflight.status, 204);
    assert!(
        preflight
            .header("access-control-allow-headers")
            .ends_with(", x-new")
    );
    let refusal = ask(Method::POST, "/api/decide")
        .await
        .refused(403, "FORBIDDEN");
    for path in ["/", "/ui/", "/api/version", "/api/settings", "/x"] {
        assert_eq!(
            ask(Method::GET, path).await.refused(403, "FORBIDDEN"),
            refusal
        );
    }
}

#[tokio::test]
async fn an_allowed_origin_that_has_full_access_anyway_is_listed_as_such() {
    let gavel = Gavel::with(&[("GAVEL_ORIGINS", "https://*.corp.example")]).await;
    let origins = [
        "http://localhost:3000",
        "https://a.corp.example",
        "https://shop.example",
    ];
    for origin in origins {
        gavel
            .owner_post("/api/origins/allow", json!({"origin": origin}))
            .await
            .ok();
    }
    let listed = gavel.owner_get("/api/origins").await.ok();
    assert_eq!(listed["allowed"], json!(origins));
    assert_eq!(listed["trusted"], json!(origins[..2]));
}

#[tokio::test]
async fn a_preflight_needs_no_key_and_replies_expose_the_ids() {
    let gavel = Gavel::with(&[("GAVEL_API_KEY", "secret")]).await;
    let from_editor = async |method| {
        send(
            gavel
                .request(method, "/api/decide")
                .header("origin", "vscode-webview://a"),
        )
        .await
    };
    let preflight = from_editor(Method::OPTIONS).await;
    assert_eq!(
        (preflight.status, preflight.header("access-control-max-age")),
        (204, "86400")
    );
    assert!(
        preflight
            .header("access-control-allow-headers")
            .starts_with("Authorization, Content-Type")
    );
    let refused = from_editor(Method::POST).await;
    assert_eq!(
        refused.header("access-control-allow-origin"),
        "vscode-webview://a"
    );
    assert!(
        refused
            .header("access-control-expose-headers")
            .contains("X-Request-Id")
    );
    assert_eq!(refused.header("www-authenticate"), "Bearer");
    refused.refused(401, "UNAUTHORIZED");
}

#[tokio::test]
async fn a_key_guards_all_but_the_root_the_ui_and_a_bare_health() {
    let gavel = Gavel::with(&[("GAVEL_API_KEY", "secret")]).await;
    let tags = || gavel.request(Method::GET, "/api/tags");
    send(tags().bearer_auth("secre"))
        .await
        .refused(401, "UNAUTHORIZED");
    send(tags().bearer_auth("secret")).await.ok();
    send(gavel.as_owner(Method::GET, "/api/tags")).await.ok();
    gavel.get("/nowhere").await.refused(401, "UNAUTHORIZED");
    gavel.get("/").await.ok();
    assert_eq!(gavel.get("/health").await.ok(), json!({"status": "ok"}));
    let page = gavel.get("/ui/").await;
    assert_eq!((page.status, page.header("x-frame-options")), (200, "DENY"));
}

#[tokio::test]
async fn an_origin_allowed_in_the_app_may_only_decide_and_list() {
    let gavel = Gavel::with_model().await;
    let allowed = vec![("allowed_origins".into(), json!(["https://shop.example"]))];
    gavel
        .server
        .service()
        .update_settings(allowed)
        .await
        .unwrap();
    let body = json!({"model": "tiny", "state": "", "preset": "triage"});
    let as_guest = async |method, path| {
        send(
            gavel
                .request(method, path)
                .header("origin", "https://shop.example")
                .json(&body),
        )
        .await
    };
    as_guest(Method::POST, "/api/decide").await.ok();
    as_guest(Method::GET, "/api/tags").await.ok();
    as_guest(Method::GET, "/api/presets").await.ok();
    as_guest(Method::DELETE, "/api/delete")
        .await
        .refused(403, "FORBIDDEN");
    as_guest(Method::POST, "/api/pull")
        .await
        .refused(403, "FORBIDDEN");
}

#[tokio::test]
async fn only_the_owner_may_name_a_folder() {
    let gavel = Gavel::start().await;
    let request = json!({"model": "mine", "path": gavel.home.path()});
    let import = || {
        gavel
            .request(Method::POST, "/api/jobs/import")
            .json(&request)
    };
    send(import()).await.refused(403, "FORBIDDEN");
    send(import().header("x-gavel-token", "guess"))
        .await
        .refused(403, "FORBIDDEN");
}
