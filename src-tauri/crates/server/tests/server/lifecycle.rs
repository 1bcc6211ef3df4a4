use std::net::TcpListener;

use gavel_server::StartError;
use gavel_store::{ServerKind, running_server};
use reqwest::Method;
use serde_json::json;
use tempfile::TempDir;

use crate::harness::{Gavel, Lines, ask, eventually, send, start_server};

#[tokio::test]
async fn a_second_server_is_told_who_owns_the_store() {
    let gavel = Gavel::start().await;
    let second = start_server(gavel.home.path(), ServerKind::App, &[]).await;
    let Err(StartError::AlreadyRunning(running)) = second else {
        panic!("it started")
    };
    assert_eq!(
        (&*running.address, &*running.token),
        (gavel.server.url().as_str(), gavel.server.token())
    );
}

#[tokio::test]
async fn a_port_that_is_held_on_either_loopback_address_is_taken() {
    let home = TempDir::new().unwrap();
    // A machine without IPv6 has only the first.
    for other in ["127.0.0.1:0", "[::1]:0"]
        .into_iter()
        .flat_map(TcpListener::bind)
    {
        let host = format!("127.0.0.1:{}", other.local_addr().unwrap().port());
        let outcome = start_server(home.path(), ServerKind::App, &[("GAVEL_HOST", &host)]).await;
        assert!(matches!(outcome, Err(StartError::PortTaken { .. })));
    }
}

#[tokio::test]
async fn the_app_refuses_the_network_without_a_key() {
    let home = TempDir::new().unwrap();
    let outcome = start_server(home.path(), ServerKind::App, &[("GAVEL_HOST", "0.0.0.0:0")]).await;
    assert!(matches!(outcome, Err(StartError::NetworkWithoutKey)));
}

/// One thread serves all requests here, so a pass that ran on it would keep `/health` silent.
#[tokio::test(flavor = "current_thread")]
async fn health_answers_during_a_pass_and_stopping_lets_the_pass_finish() {
    let gavel = Gavel::with_model().await;
    let events = Lines::open(gavel.request(Method::GET, "/api/events")).await;
    let mut request = ask("tiny");
    request["state"] = "order ".repeat(600).into();
    request["questions"] = (0..256)
        .map(|n| (n.to_string(), json!({"type": "noul"})))
        .collect();
    let long = tokio::spawn(send(
        gavel.request(Method::POST, "/api/decide").json(&request),
    ));
    eventually(async || (gavel.get("/health").await.ok()["loaded"] != json!([])).then_some(()))
        .await;
    assert!(!long.is_finished());

    let address = gavel.server.url().replace("http://", "");
    gavel.server.shutdown().await;
    assert_eq!(
        long.await.unwrap().ok()["answers"]
            .as_object()
            .unwrap()
            .len(),
        256
    );
    assert!(!events.rest().await.is_empty());
    assert!(running_server(gavel.home.path()).is_none());
    TcpListener::bind(address).unwrap();
}
