use std::fs;
use std::time::SystemTime;

use gavel_decision::Json;
use gavel_store::{ErrorKind, Manifest};

use crate::support::*;

#[tokio::test]
async fn blobs_go_with_their_last_model() {
    let world = World::new();
    let original = world.pull(MODEL).await.unwrap();
    let copy = world
        .store
        .put_model(&name("example.com:8080/a/b"), &original.manifest)
        .unwrap();
    assert_eq!(copy.digest, original.digest);
    let world = world.reopen();
    world.store.delete(&original.name).unwrap();
    world.assert_works("example.com:8080/a/b", 0);
    world.store.delete(&copy.name).unwrap();
    assert_eq!(world.count("blobs"), 0);
    assert_fails(
        world.store.delete(&copy.name),
        ErrorKind::NotFound,
        "not found",
    );
    let late_copy = world.store.put_model(&copy.name, &copy.manifest);
    assert_fails(late_copy, ErrorKind::Invalid, "files are gone");
}

#[tokio::test]
async fn a_hold_delays_removal() {
    let world = World::new();
    let model = world.pull(MODEL).await.unwrap();
    let hold = world.store.hold(&model.manifest);
    world.store.delete(&model.name).unwrap();
    assert_eq!(world.count("blobs"), 3);
    drop(hold);
    assert_eq!(world.count("blobs"), 0);
}

#[tokio::test]
async fn deleting_a_router_keeps_its_targets() {
    let world = World::new();
    world.pull("toy").await.unwrap();
    world.store.delete(&name("toy")).unwrap();
    assert_eq!(world.names(), ["toy:one", "toy:two"]);
}

#[tokio::test]
async fn a_created_model_can_be_restored() {
    let world = World::new();
    let base = world.pull("toy:one").await.unwrap();
    let created = Manifest {
        parent: Some("toy:one".into()),
        questions: Some(Json::parse(r#"{"z":{"type":"noul"},"a":{"type":"noul"}}"#).unwrap()),
        ..(*base.manifest).clone()
    };
    let mine = world.store.put_model(&name("mine"), &created).unwrap();
    world.store.delete(&mine.name).unwrap();
    world.store.delete(&base.name).unwrap();
    assert_eq!(world.store.deleted_models().unwrap().len(), 1);
    let restore = || world.store.restore_model(&mine.name, None);
    assert_fails(restore(), ErrorKind::Invalid, "pull toy:one again");
    world.pull("toy:one").await.unwrap();
    assert_eq!(restore().unwrap().digest, mine.digest);
}

#[tokio::test]
async fn a_damaged_manifest_is_reported_kept_and_hides_no_other() {
    let world = World::new();
    world.pull("toy").await.unwrap();
    let path = world.store.models_dir().join("manifests/toy@one.json");
    write(&path, "{\"files\": {");
    let world = world.reopen();
    assert_eq!(world.names(), ["toy:latest", "toy:two"]);
    assert_fails(
        world.store.model(&name("toy:one")),
        ErrorKind::Storage,
        "toy@one.json is damaged",
    );
    assert_eq!(world.store.damaged_files().len(), 1);
    assert_eq!(fs::read(&path).unwrap(), b"{\"files\": {");
    world.pull("toy").await.unwrap();
    world.assert_works("toy:one", 0);
    assert!(world.store.damaged_files().is_empty());
}

#[tokio::test]
async fn only_old_unused_files_are_tidied() {
    let world = World::new();
    world.pull(MODEL).await.unwrap();
    let dir = world.store.models_dir().to_owned();
    let [old_blob, old_partial, new_partial] =
        ["blobs/sha256-a", "partial/sha256-b", "partial/sha256-c"].map(|name| dir.join(name));
    write(&new_partial, "x");
    for path in [&old_blob, &old_partial, &world.weights_path(MODEL)] {
        let file = fs::File::options()
            .append(true)
            .create(true)
            .open(path)
            .unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    let world = world.reopen();
    world.assert_works(MODEL, 0);
    assert!(!old_blob.exists() && !old_partial.exists() && new_partial.exists());
}

#[tokio::test]
async fn a_copy_can_be_restored_while_its_files_are_here() {
    let world = World::new();
    let original = world.pull(MODEL).await.unwrap();
    let (store, copy) = (&world.store, name("copy"));
    store.put_model(&copy, &original.manifest).unwrap();
    store.delete(&copy).unwrap();
    assert_eq!(
        store.restore_model(&copy, None).unwrap().digest,
        original.digest
    );
    store.delete(&copy).unwrap();
    assert!(!store.would_be_restorable(&original));
    store.delete(&original.name).unwrap();
    let deleted = store.deleted_models().unwrap();
    assert!(
        deleted
            .iter()
            .all(|it| it.name == copy && !it.is_restorable)
    );
}

#[tokio::test]
async fn nothing_is_deleted_while_the_drive_is_missing() {
    let world = World::new();
    let model = world.pull(MODEL).await.unwrap();
    fs::remove_file(world.store.models_dir().join("store.json")).unwrap();
    let deleted = world.store.delete(&model.name);
    assert_fails(deleted, ErrorKind::Storage, "reconnect its drive");
    assert_eq!(world.names().len(), 1);
}

#[tokio::test]
async fn a_file_that_another_program_links_to_frees_nothing() {
    let world = World::new();
    let model = world.pull(MODEL).await.unwrap();
    fs::hard_link(world.weights_path(MODEL), world.path("theirs")).unwrap();
    let freed = world.store.bytes_freed_by(&model);
    assert_eq!(freed, model.size - WEIGHTS_SIZE as u64);
}
