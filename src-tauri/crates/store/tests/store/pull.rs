use gavel_store::{ErrorKind, Phase};
use gavel_testkit::Fault;
use tokio_util::sync::CancellationToken;

use crate::support::*;

#[tokio::test]
async fn a_repo_is_pulled_with_only_the_files_needed() {
    let world = World::new();
    let model = world.pull(MODEL).await.unwrap();
    world.assert_works(MODEL, 0);
    world.assert_progress_only_grew();
    assert!(model.manifest.files.keys().eq(FILES));
    assert_eq!(model.size, WEIGHTS_SIZE as u64 + 3 + 19);
    let source = model.manifest.source.clone().unwrap();
    assert_eq!(
        (source.repo.as_str(), &source.commit),
        (REPO, &world.commit)
    );
    assert_eq!(model.manifest.release_date.as_deref(), Some("2025-04-11"));
    assert!(
        world
            .hub
            .requests()
            .iter()
            .all(|r| !r.path.ends_with(".bin"))
    );
    assert_eq!(world.reopen().store.models(), [model]);
}

#[tokio::test]
async fn known_weights_keep_their_tuning_under_any_name() {
    let manifest = World::new().pull(MODEL).await.unwrap().manifest;
    assert_eq!(manifest.wording.as_deref(), Some("about"));
}

#[tokio::test]
async fn other_weights_take_the_model_card() {
    let world = World::new();
    write_checkpoint(&world.path("other"), 9);
    world.hub.add_repo("acme/other", world.path("other"));
    let manifest = world.pull("hf.co/acme/other").await.unwrap().manifest;
    assert_eq!(manifest.wording, None);
    assert_eq!(manifest.license, "apache-2.0");
    assert_eq!(manifest.languages, ["en"]);
}

#[tokio::test]
async fn a_router_brings_its_targets_under_one_total() {
    let world = World::new();
    world.pull("toy").await.unwrap();
    assert_eq!(world.names(), ["toy:latest", "toy:one", "toy:two"]);
    world.assert_works("toy:two", 1);
    world.assert_progress_only_grew();
    let events = world.events.lock().unwrap();
    assert_eq!(
        events.last().unwrap().total,
        2 * WEIGHTS_SIZE as u64 + 3 + 19
    );
    let mut phases: Vec<_> = events.iter().map(|event| event.phase).collect();
    phases.dedup();
    let target = [Phase::Downloading, Phase::Verifying, Phase::Writing];
    assert_eq!(phases, [&[Phase::Resolving][..], &target, &target].concat());
}

#[tokio::test]
async fn a_blend_is_one_model_that_keeps_the_files_of_its_parts() {
    let world = World::new();
    world.pull("toy:one").await.unwrap();
    let blend = world.pull("toy:blend").await.unwrap();
    assert_eq!(world.names(), ["toy:blend", "toy:one"]);
    assert_eq!(blend.size, 2 * WEIGHTS_SIZE as u64 + 3 + 19);
    assert_eq!(world.store.bytes_freed_by(&blend), WEIGHTS_SIZE as u64);

    world.store.delete(&name("toy:one")).unwrap();
    let world = world.reopen();
    world.assert_works("toy:blend", 1);
    let part = world.store.files(&blend.manifest.parts[0])["model.safetensors"].clone();
    assert_eq!(std::fs::read(&part).unwrap(), weights(0));
    world.store.delete(&blend.name).unwrap();
    assert!(!part.exists());
}

#[tokio::test]
async fn a_router_over_local_targets_needs_no_hub() {
    let world = World::new();
    world.import("toy:one", "repo").await.unwrap();
    world.import("toy:two", "repo").await.unwrap();
    world.pull("toy").await.unwrap();
    assert!(world.hub.requests().is_empty());
}

#[tokio::test]
async fn an_alias_and_a_precision_suffix_share_the_download() {
    let world = World::new();
    world.pull("toy:one-fp32").await.unwrap();
    world.pull("toy:uno").await.unwrap();
    assert_eq!(world.names(), ["toy:one", "toy:uno"]);
    assert_eq!(world.ranges(), [None]);
}

#[tokio::test]
async fn pulling_again_repairs_a_damaged_blob() {
    let world = World::new();
    world.pull(MODEL).await.unwrap();
    write(world.weights_path(MODEL), weights(7));
    world.pull(MODEL).await.unwrap();
    world.assert_works(MODEL, 0);
}

#[tokio::test]
async fn two_pulls_share_a_transfer_and_list_nothing_early() {
    let world = World::new();
    world.hub.inject(Fault::StallAt(95));
    let (first, second, ()) = tokio::join!(world.pull(MODEL), world.pull("toy:one"), async {
        world.reached_95_percent(2).await;
        assert!(world.names().is_empty());
        world.hub.heal();
    });
    assert_eq!(
        first.unwrap().manifest.files,
        second.unwrap().manifest.files
    );
    assert_eq!(world.ranges(), [None]);
}

#[tokio::test]
async fn a_waiting_pull_takes_over_from_a_cancelled_one() {
    let world = World::new();
    world.hub.inject_once(Fault::StallAt(95));
    let cancel = CancellationToken::new();
    let (first, second, ()) = tokio::join!(
        world.pull_with(world.puller(), MODEL, cancel.clone()),
        async {
            world.reached_95_percent(1).await;
            world.pull("toy:one").await
        },
        async {
            world.reached_95_percent(2).await;
            cancel.cancel();
        }
    );
    assert_fails(first, ErrorKind::Cancelled, "cancelled");
    second.unwrap();
    world.assert_works("toy:one", 0);
    assert_eq!(world.ranges(), [None, Some("bytes=190000-".into())]);
}

#[tokio::test]
async fn a_delete_spares_the_blobs_of_a_running_pull() {
    let world = World::new();
    world.pull("toy:two").await.unwrap();
    world.hub.inject(Fault::StallAt(95));
    world.events.lock().unwrap().clear();
    let (pulled, ()) = tokio::join!(world.pull(MODEL), async {
        world.reached_95_percent(1).await;
        world.store.delete(&name("toy:two")).unwrap();
        world.hub.heal();
    });
    let files = world.store.files(&pulled.unwrap().manifest);
    assert!(files.values().all(|path| path.is_file()));
    assert_eq!(world.count("blobs"), 3);
}

#[tokio::test]
async fn the_token_does_not_follow_a_redirect_to_another_origin() {
    let mut world = World::new();
    world.hub.require_token("hf_secret");
    world.config.token = Some("hf_secret".into());
    world.pull(MODEL).await.unwrap();
    assert_eq!(world.ranges().len(), 1);
    for request in world.hub.requests() {
        assert_eq!(
            request.authorization.is_none(),
            request.at_cdn,
            "{request:?}"
        );
    }
}

#[tokio::test]
async fn an_unsupported_repo_is_refused_before_its_weights() {
    let world = World::new();
    write(world.path("repo/config.json"), "llama");
    world.hub.add_repo(REPO, world.path("repo"));
    assert_fails(
        world.pull(MODEL).await,
        ErrorKind::Unsupported,
        "no toy. Try \"gavel:base\"",
    );
    world.assert_nothing_began();
}

#[tokio::test]
async fn a_truncated_checkpoint_is_refused_and_leaves_nothing() {
    let world = World::new();
    write(world.path("repo/model.safetensors"), "short");
    world.hub.add_repo(REPO, world.path("repo"));
    assert_fails(world.pull(MODEL).await, ErrorKind::Invalid, "cut short");
    assert_eq!((world.names().len(), world.count("blobs")), (0, 0));
}
