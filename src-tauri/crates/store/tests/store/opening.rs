use std::fs;

use gavel_store::{ErrorKind, RunningServer, ServerKind, Store, running_server};
use tempfile::tempdir;

use crate::support::*;

fn server() -> RunningServer {
    RunningServer {
        address: "http://127.0.0.1:1".into(),
        token: "secret".into(),
        pid: 42,
        kind: ServerKind::Headless,
    }
}

#[test]
fn a_second_opener_is_told_who_owns_the_store() {
    let (home, other) = (tempdir().unwrap(), tempdir().unwrap());
    let store = open(home.path());
    store.publish_server(&server()).unwrap();
    let says = "(process 42, at http://127.0.0.1:1); stop it, or use another GAVEL_HOME";
    assert_fails(
        Store::open(&home, store.models_dir()),
        ErrorKind::Locked,
        says,
    );
    assert_fails(
        Store::open(&other, store.models_dir()),
        ErrorKind::Locked,
        "GAVEL_MODELS",
    );
    drop(store);
    open(home.path());
}

#[test]
fn the_owner_file_counts_only_while_its_writer_holds_the_store() {
    let home = tempdir().unwrap();
    let store = open(home.path());
    assert_eq!(running_server(&home), None);
    store.publish_server(&server()).unwrap();
    assert_eq!(running_server(&home), Some(server()));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let file = fs::metadata(home.path().join("owner.json")).unwrap();
        assert_eq!(file.permissions().mode() & 0o777, 0o600);
    }
    drop(store);
    assert_eq!(running_server(&home), None);
    let _next = open(home.path());
    assert_eq!(running_server(&home), None);
}

#[test]
fn a_newer_damaged_or_foreign_store_is_refused_untouched() {
    for (file, text, kind, says) in [
        (
            "home.json",
            r#"{"format": 2}"#,
            ErrorKind::Storage,
            "newer Gavel",
        ),
        (
            "models/store.json",
            r#"{"format": 2}"#,
            ErrorKind::Storage,
            "newer Gavel",
        ),
        ("models/store.json", "", ErrorKind::Storage, "is damaged"),
        (
            "models/blobs/sha256-a",
            "x",
            ErrorKind::Invalid,
            "another program's",
        ),
    ] {
        let home = tempdir().unwrap();
        write(home.path().join(file), text);
        let before = snapshot(home.path());
        assert_fails(Store::open(&home, home.path().join("models")), kind, says);
        assert_eq!(snapshot(home.path()), before);
    }
}

#[test]
fn a_missing_drive_is_not_replaced_by_an_empty_store() {
    let (home, drive) = (tempdir().unwrap(), tempdir().unwrap());
    let models = drive.path().join("models");
    drop(Store::open(&home, &models).unwrap());
    fs::remove_dir_all(&models).unwrap();
    assert_fails(
        Store::open(&home, &models),
        ErrorKind::Storage,
        "reconnect its drive",
    );
    assert!(!models.exists());
}
