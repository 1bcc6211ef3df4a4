//! A store that release 0.1.0 wrote. `tests/fixtures/store-format-1/README.md` says what it holds.

use std::fs::{self, File};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use gavel_testkit::fixture_checkpoint;
use reqwest::Method;
use serde_json::Value;

use crate::api::{Api, Reply, logged};
use crate::support::Machine;

#[tokio::test]
async fn a_store_of_format_1_opens_whole_and_answers_as_it_did() {
    let checkpoint = fixture_checkpoint("laya-en");
    let fixture = checkpoint.join("../../store-format-1");
    let mut machine = Machine::new();
    let home = machine.home();
    copy_as_new(&fixture.join("home"), &home, SystemTime::now());
    fs::create_dir(home.join("models/blobs")).unwrap();
    let manifest = read(&home.join("models/manifests/tiny@latest.json"));
    for (name, blob) in manifest["files"].as_object().unwrap() {
        let blob = format!("models/blobs/sha256-{}", blob["sha256"].as_str().unwrap());
        fs::copy(checkpoint.join(name), home.join(blob)).unwrap();
    }

    let api = Api::serve(&mut machine);
    let owner = read(&home.join("owner.json"));
    for exchange in read(&fixture.join("replies.json")).as_array().unwrap() {
        let path = exchange["path"].as_str().unwrap();
        let request = match exchange.get("body") {
            Some(body) => api.request(Method::POST, path).json(body),
            None => api.request(Method::GET, path),
        };
        let request = request.header("X-Gavel-Token", owner["token"].as_str().unwrap());
        let reply = Reply::of(request).await.unwrap().ok();
        let at = format!("{path} {}: ", exchange["body"]);
        assert_includes(&reply, &exchange["reply"], &at);
    }
    assert_eq!(logged(&machine, &["WARN", "ERROR"]), [""; 0]);
}

/// Dates every file `now`, so that nothing has expired. A file in the trash is named by its time of
/// deletion in microseconds. All were deleted in one second, so the last six digits keep their order.
fn copy_as_new(from: &Path, to: &Path, now: SystemTime) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let mut copy = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_as_new(&entry.path(), &copy, now);
            continue;
        }
        if to.iter().any(|folder| folder == "trash") {
            let seconds = now.duration_since(UNIX_EPOCH).unwrap().as_secs() - 1;
            let name = entry.file_name().into_string().unwrap();
            copy.set_file_name(format!("{seconds}{}", &name[10..]));
        }
        fs::copy(entry.path(), &copy).unwrap();
        File::open(copy).unwrap().set_modified(now).unwrap();
    }
}

/// A later release may add fields, and another processor may round the last decimal otherwise.
fn assert_includes(found: &Value, expected: &Value, at: &str) {
    match (found, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            for (name, expected) in fields {
                assert_includes(&found[name], expected, &format!("{at}/{name}"));
            }
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
                assert_includes(found, expected, &format!("{at}/{index}"));
            }
        }
        (Value::Number(found), Value::Number(expected)) => {
            let difference = found.as_f64().unwrap() - expected.as_f64().unwrap();
            assert!(difference.abs() < 0.000_5, "{at}: {found}, not {expected}");
        }
        _ => assert_eq!(found, expected, "{at}"),
    }
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}
