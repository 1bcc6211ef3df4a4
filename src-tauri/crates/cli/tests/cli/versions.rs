//! A command that meets a server of another version.

use std::io::{BufRead, BufReader, Write};

use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use crate::support::*;

const TAGS: &str = r#"{"models":[],"shelves":[1.50]}"#;

/// A server from the future: one reply has gained a field, one has changed, and the rest are gone.
fn meeting(version: &'static str) -> (Machine, Runtime) {
    let gone = json!({"error": "there is no such route; /docs lists them", "code": "NOT_FOUND"});
    let router = Router::new()
        .route("/", get("Gavel is running"))
        .route("/api/version", get(Json(json!({"version": version}))))
        .route("/api/tags", get(TAGS))
        .route("/api/ps", get(r#"{"runners": {}}"#))
        .fallback((StatusCode::NOT_FOUND, Json(gone)));
    let (mut machine, runtime) = (Machine::new(), Runtime::new().unwrap());
    let socket = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    machine.variables.push(("GAVEL_HOST", address));
    runtime.spawn(axum::serve(socket, router).into_future());
    (machine, runtime)
}

fn names_both(line: &str) -> bool {
    line.contains("Gavel 9.9.9") && line.contains(env!("CARGO_PKG_VERSION"))
}

#[test]
fn another_version_gets_one_line_and_the_command_goes_on() {
    let (machine, _server) = meeting("9.9.9");
    let listed = machine.line("list --format json");
    assert_eq!(listed.stderr.lines().count(), 1, "{listed:?}");
    assert!(names_both(&listed.stderr) && listed.stderr.contains("restart the server"));
    assert_eq!(listed.ok().trim(), TAGS);
    assert!(machine.line("list").ok().starts_with("NAME"));

    let (machine, _server) = meeting(env!("CARGO_PKG_VERSION"));
    assert_eq!(machine.line("list --format json").stderr, "");
}

#[test]
fn a_changed_reply_or_a_missing_route_names_both_versions() {
    let (machine, _server) = meeting("9.9.9");
    for line in ["ps", "preset list"] {
        let outcome = machine.line(line);
        let error = outcome.stderr.lines().last().unwrap();
        assert!(error.starts_with("error:") && names_both(error), "{error}");
        assert_eq!(outcome.code, Some(1));
    }
}

#[test]
fn mcp_says_so_once_and_only_on_stderr() {
    let (machine, _server) = meeting("9.9.9");
    let mut mcp = machine.command(&["mcp"]).spawn().unwrap();
    let mut stdin = mcp.stdin.take().unwrap();
    let mut stdout = BufReader::new(mcp.stdout.take().unwrap()).lines();
    let mut ask = |id: u8, method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        writeln!(stdin, "{request}").unwrap();
        serde_json::from_str::<Value>(&stdout.next().unwrap().unwrap()).unwrap()
    };
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"}});
    ask(0, "initialize", hello);
    for id in [1, 2] {
        let reply = ask(id, "tools/call", json!({"name": "list_models"}));
        assert_eq!(
            reply["result"]["structuredContent"]["shelves"],
            json!([1.5])
        );
    }
    drop(stdin);
    assert!(stdout.next().is_none());
    let stderr = Outcome::of(mcp).stderr;
    assert!(
        stderr.lines().count() == 1 && names_both(&stderr),
        "{stderr}"
    );
}
