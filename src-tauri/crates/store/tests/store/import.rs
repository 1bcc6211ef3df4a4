use std::fs;

use gavel_store::ErrorKind;

use crate::support::*;

#[tokio::test]
async fn an_import_is_a_copy() {
    let world = World::new();
    let model = world.import("mine", "repo").await.unwrap();
    assert!(model.manifest.files.keys().eq(FILES));
    world.assert_progress_only_grew();
    write(world.path("repo/model.safetensors"), weights(3));
    world.assert_works("mine", 0);
}

#[tokio::test]
async fn a_catalog_name_gets_its_tuning_only_with_its_weights() {
    let world = World::new();
    let same = world.import("toy:one", "repo").await.unwrap();
    assert_eq!(same.digest, world.pull("toy:one").await.unwrap().digest);
    write_checkpoint(&world.path("tuned"), 9);
    let other = world.import("toy:one", "tuned").await.unwrap().manifest;
    assert_eq!((&other.wording, &other.source), (&None, &None));
    assert_eq!(world.count("blobs"), 3);
}

#[tokio::test]
async fn a_copy_of_the_repo_fills_a_router() {
    let world = World::new();
    world.import("toy", "repo").await.unwrap();
    assert_eq!(world.names(), ["toy:latest", "toy:one", "toy:two"]);
    world.assert_works("toy:two", 1);
    world.assert_progress_only_grew();
}

#[tokio::test]
async fn a_wrong_folder_is_explained() {
    let world = World::new();
    let refused = async |model, dir, says| {
        assert_fails(world.import(model, dir).await, ErrorKind::Invalid, says);
    };
    refused("mine", "nowhere", "is not a folder").await;
    refused("mine", "repo/model.safetensors", "is not a folder").await;
    refused("mine", "repo/tokenizer", "holds no model").await;
    refused("toy", "repo/second", "copy of the whole repo").await;
    let weights = world.path("repo/model.safetensors");
    write(&weights, "version https://git-lfs.github.com/spec/v1\n");
    refused("mine", "repo", "git lfs pull").await;
    write(&weights, "short");
    refused("mine", "repo", "cut short").await;
    fs::remove_file(&weights).unwrap();
    refused("mine", "repo", "has no model.safetensors").await;
    world.assert_nothing_began();
}

#[tokio::test]
async fn a_repo_in_the_hugging_face_cache_gives_the_snapshot_of_main() {
    let world = World::new();
    let repo = "cache/models--acme--tiny";
    let snapshot = |digit: &str| world.path(&format!("{repo}/snapshots/{}", digit.repeat(40)));
    write_checkpoint(&snapshot("1"), 1);
    write(snapshot("3").join("config.json"), "toy");
    world.import("mine", repo).await.unwrap();
    world.assert_works("mine", 1);

    write_checkpoint(&snapshot("2"), 2);
    write(world.path(repo).join("refs/main"), "1".repeat(40));
    let snapshots = format!("{repo}/snapshots");
    world.import("other", &snapshots).await.unwrap();
    world.assert_works("other", 1);
}
