use std::sync::Arc;

use gavel_store::{ErrorKind, Puller, catalog};

use crate::support::*;

#[test]
fn the_catalog_is_consistent() {
    let featured = catalog().models.iter().filter(|entry| entry.featured);
    assert!(
        featured
            .map(|entry| &entry.name)
            .eq(["gavel:base", "gavel:multilingual", "nli:base"])
    );
    for entry in &catalog().models {
        assert_eq!(name(&entry.name).to_string(), entry.name);
        assert!(entry.size > 0 && !entry.description.is_empty() && !entry.license.is_empty());
        assert_ne!(entry.router.is_some(), entry.source.is_some());
    }
    let find = |text: &str| catalog().find(&name(text)).unwrap();
    let own = |entry: &str| find(entry).size;
    assert!(own("gavel") > own("gavel:fast") + own("nli:base") + 437_000_000);
    assert_eq!(find("NLI").name, "nli:deberta-v3-large");
    assert_eq!(
        find("laya").size,
        842_609_210 + 3_583_228 + 643_835_514 + 34_363_188
    );
}

#[tokio::test]
async fn names_that_cannot_be_pulled_never_reach_the_hub() {
    let world = World::new();
    let puller = Puller::new(
        world.store.clone(),
        world.config.clone(),
        Arc::new(ToyInspector),
    );
    for (model, kind, says) in [
        ("laya:xl", ErrorKind::NotFound, "laya:en"),
        ("winnow:e4b", ErrorKind::Unsupported, "GGUF"),
        ("gliclass", ErrorKind::Unsupported, "Try \"nli:base\""),
        ("example.com/library/laya", ErrorKind::Unsupported, "Try"),
        (
            "MoritzLaurer/deberta",
            ErrorKind::Unsupported,
            "hf.co/<org>/<repo>",
        ),
    ] {
        let pulled = world
            .pull_with(puller.clone(), model, Default::default())
            .await;
        assert_fails(pulled, kind, says);
    }
    assert!(world.hub.requests().is_empty());
}

#[test]
fn every_pick_of_the_first_run_was_run_on_its_real_weights() {
    let mut picks = catalog().models.iter().filter(|entry| entry.featured);
    assert!(picks.all(|entry| entry.real_weights_tested));
}
