use std::net::TcpListener;

use gavel_store::{ServerKind, running_server};
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Gavel, Lines, Reply, ask, column, eventually, send, start_server};
use crate::self_check::AUTO;

/// With its port in the settings file, where the owner can change it.
async fn movable() -> Gavel {
    let home = TempDir::new().unwrap();
    std::fs::write(home.path().join("settings.json"), r#"{"host": ":0"}"#).unwrap();
    Gavel::at(home, &[("GAVEL_HOST", "")]).await
}

async fn change(gavel: &Gavel, changes: Value) -> Reply {
    gavel.owner_post("/api/settings", changes).await
}

#[tokio::test]
async fn changes_apply_all_or_none_and_a_variable_wins() {
    let gavel = Gavel::with(&[("OLLAYA_THREADS", "1"), AUTO]).await;
    gavel.import("tiny", "laya-en").await;
    gavel.post("/api/decide", ask("tiny")).await.ok();
    for bad in ["precision", "threads", "port", "notifications", "colour"] {
        let reply = change(&gavel, json!({"keep_alive": "1h", bad: "odd"})).await;
        assert!(reply.text.contains(bad), "{}", reply.text);
        reply.refused(422, "INVALID_REQUEST");
    }
    let good = json!({"precision": "int8", "hf_token": "hf_private", "notifications": false});
    let reply = change(&gavel, good).await;
    assert!(!reply.text.contains("hf_private"));
    let settings = reply.ok();
    assert_eq!(settings["keep_alive"], "5m");
    assert_eq!(settings["has_hf_token"], true);
    assert_eq!(settings["notifications"], false);
    assert_eq!(settings["fixed_by"]["threads"], "OLLAYA_THREADS");
    eventually(async || gavel.names("/api/ps").await.is_empty().then_some(())).await;
    let reset = change(&gavel, json!({"precision": null})).await.ok();
    assert_eq!(reset["precision"], "auto");
}

#[tokio::test]
async fn a_new_port_is_served_at_once_and_a_taken_one_changes_nothing() {
    let gavel = movable().await;
    let old = gavel.server.url();
    let events = Lines::open(gavel.request(Method::GET, "/api/events")).await;
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = json!({"port": other.local_addr().unwrap().port()});
    let taken = change(&gavel, port.clone()).await;
    taken.refused(409, "PORT_UNAVAILABLE");
    assert_eq!(gavel.server.url(), old);

    drop(other);
    let address = format!("http://127.0.0.1:{}", port["port"]);
    assert_eq!(change(&gavel, port).await.ok()["address"], address);
    assert_eq!(running_server(gavel.home.path()).unwrap().address, address);
    gavel.get("/api/tags").await.ok();
    events.rest().await;
    TcpListener::bind(old.replace("http://", "")).unwrap();
}

#[tokio::test]
async fn network_access_comes_with_a_key_and_cannot_lose_it() {
    let gavel = movable().await;
    let settings = change(&gavel, json!({"network": true})).await.ok();
    let key = settings["api_key"].as_str().unwrap();
    let by_name = || {
        gavel
            .request(Method::GET, "/api/tags")
            .header("host", "desk.example")
    };
    send(by_name()).await.refused(401, "UNAUTHORIZED");
    send(by_name().bearer_auth(key)).await.ok();
    for none in [json!(null), json!(" ")] {
        let reply = change(&gavel, json!({"api_key": none})).await;
        reply.refused(422, "INVALID_REQUEST");
    }
    change(&gavel, json!({"new_key": true})).await.ok();
    let stale = send(by_name().bearer_auth(key)).await;
    stale.refused(401, "UNAUTHORIZED");

    let off = json!({"network": false, "api_key": null});
    assert_eq!(change(&gavel, off).await.ok()["network"], false);
    gavel.get("/api/tags").await.ok();
    send(by_name()).await.refused(403, "FORBIDDEN");
}

#[tokio::test]
async fn refused_origins_are_a_bounded_list_from_which_one_can_be_allowed() {
    let gavel = Gavel::start().await;
    let from = async |origin: &str| {
        let request = gavel.request(Method::GET, "/api/tags");
        send(request.header("origin", origin)).await.status
    };
    for number in 0..30 {
        assert_eq!(from(&format!("https://{number}.example")).await, 403);
    }
    for never in ["null", "https://*"] {
        assert_eq!(from(never).await, 403);
        let reply = gavel.owner_post("/api/origins/allow", json!({"origin": never}));
        reply.await.refused(422, "INVALID_REQUEST");
    }
    let origins = gavel.owner_get("/api/origins").await.ok();
    let refused = column(&origins["refused"], "origin");
    assert_eq!((refused.len(), refused[0]), (20, "https://29.example"));

    let pasted = json!({"origin": "HTTPS://29.example:443/inbox?a=1"});
    for (path, status) in [("/api/origins/allow", 200), ("/api/origins/revoke", 403)] {
        gavel.owner_post(path, pasted.clone()).await.ok();
        assert_eq!(from("https://29.example").await, status);
    }
}

#[tokio::test]
async fn moved_models_answer_and_their_missing_drive_is_reported() {
    let (gavel, drive) = (Gavel::with_model().await, TempDir::new().unwrap());
    let preset = json!({"name": "mine", "questions": {"q": {"type": "noul"}}});
    gavel.post("/api/presets/create", preset.clone()).await.ok();
    let before = gavel.post("/v1/systemone", ask("tiny")).await.ok();
    let tags = gavel.get("/api/tags").await.ok();
    std::fs::write(drive.path().join("holiday.jpg"), "").unwrap();

    let job = gavel.owner_post("/api/jobs/move", json!({"path": drive.path()}));
    assert_eq!(gavel.ended(&job.await.ok()).await["state"], "succeeded");
    let folder = drive.path().join("gavel-models");
    let settings = gavel.owner_get("/api/settings").await.ok();
    assert_eq!(settings["models"], json!(folder));
    assert!(!gavel.home.path().join("models").exists());
    assert!(folder.join("presets/mine.json").exists());
    assert_eq!(gavel.post("/v1/systemone", ask("tiny")).await.ok(), before);
    assert_eq!(gavel.get("/api/tags").await.ok(), tags);
    gavel.import("another", "nli-deberta").await;

    // As when a drive is unplugged and leaves its empty mount point.
    std::fs::rename(&folder, drive.path().join("away")).unwrap();
    std::fs::create_dir(&folder).unwrap();
    let settings = gavel.owner_get("/api/settings").await.ok();
    assert_eq!(settings["models_missing"], true);
    let saving = gavel.post("/api/presets/create", preset).await;
    saving.refused(500, "STORAGE_ERROR");
    gavel.server.shutdown().await;
    let restarted = start_server(gavel.home.path(), ServerKind::App, &[]).await;
    assert!(restarted.err().unwrap().to_string().contains("missing"));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}

#[tokio::test]
async fn a_move_that_finds_damage_leaves_everything_where_it_was() {
    let (gavel, drive) = (Gavel::with_model().await, TempDir::new().unwrap());
    let inside = gavel.home.path().join("models/deeper");
    for path in [
        json!("relative"),
        json!(inside),
        json!(drive.path().join("a/b")),
    ] {
        let reply = gavel
            .owner_post("/api/jobs/move", json!({"path": path}))
            .await;
        reply.refused(422, "INVALID_REQUEST");
    }
    gavel.import("broken", "nli-deberta").await;
    gavel.damage_weights("broken");
    let folder = drive.path().join("new");
    let job = gavel.owner_post("/api/jobs/move", json!({"path": folder}));
    assert_eq!(gavel.ended(&job.await.ok()).await["state"], "failed");
    assert!(!folder.exists());
    gavel.post("/api/decide", ask("tiny")).await.ok();
}

#[tokio::test]
async fn a_draft_is_kept_until_it_is_discarded() {
    let gavel = Gavel::start().await;
    let draft = json!({"text": "שלום \"x\""});
    for (sent, kept) in [(&draft, json!({"a": draft})), (&Value::Null, json!({}))] {
        let request = json!({"name": "a", "draft": sent});
        gavel.owner_post("/api/drafts", request).await.ok();
        assert_eq!(gavel.owner_get("/api/drafts").await.ok()["drafts"], kept);
    }
    let outside = json!({"name": "../settings", "draft": 1});
    let reply = gavel.owner_post("/api/drafts", outside).await;
    reply.refused(422, "INVALID_REQUEST");
}
