use std::fs;

use gavel_store::{ErrorKind, LocalModel, Manifest};

use crate::support::*;

/// Keeps the file's size, as a bad sector does.
fn zero_a_stretch(world: &World, model: &str) {
    let path = world.weights_path(model);
    let mut bytes = fs::read(&path).unwrap();
    bytes[1000..5000].fill(0);
    fs::write(path, bytes).unwrap();
}

fn local(world: &World, model: &str) -> LocalModel {
    world.store.model(&name(model)).unwrap().unwrap()
}

#[tokio::test]
async fn damage_is_named_and_its_repair_reaches_every_model_on_the_file() {
    let world = World::new();
    let manifest = world.pull(MODEL).await.unwrap().manifest;
    let created = Manifest {
        parent: Some(MODEL.into()),
        ..(*manifest).clone()
    };
    world.store.put_model(&name("mine"), &created).unwrap();
    world.pull("toy:two").await.unwrap();
    world.pull(MODEL).await.unwrap();
    assert_eq!(local(&world, "mine").repaired_at, None);

    zero_a_stretch(&world, MODEL);
    write(
        world.store.prepared_dir(&manifest).join("int8.weights"),
        "0",
    );
    let world = world.reopen();
    for says in ["model.safetensors", "gavel pull hf.co/acme/tiny"] {
        assert_fails(world.store.verify(&created), ErrorKind::Storage, says);
    }
    world.pull(MODEL).await.unwrap();
    let world = world.reopen();
    world.store.verify(&created).unwrap();
    assert_eq!(world.store.prepared_bytes(&manifest), 0);
    assert!(local(&world, "mine").repaired_at.is_some());
    assert_eq!(local(&world, "toy:two").repaired_at, None);
}

#[tokio::test]
async fn an_import_a_routers_pull_and_starting_over_are_repairs_too() {
    let world = World::new();
    world.import("mine", "repo").await.unwrap();
    zero_a_stretch(&world, "mine");
    let first = world.import("mine", "repo").await.unwrap();
    assert!(first.repaired_at.is_some());

    zero_a_stretch(&world, "mine");
    let refused = world.store.verify(&first.manifest);
    assert_fails(refused, ErrorKind::Storage, "import its folder again");
    world.store.delete(&first.name).unwrap();
    assert!(world.import("mine", "repo").await.unwrap().repaired_at > first.repaired_at);

    world.pull("toy").await.unwrap();
    zero_a_stretch(&world, "toy:two");
    world.pull("toy").await.unwrap();
    world.assert_works("toy:two", 1);
}

#[cfg(unix)]
#[tokio::test]
async fn setting_the_date_back_hides_no_damage() {
    let world = World::new();
    let model = world.pull(MODEL).await.unwrap();
    let file = fs::File::open(world.weights_path(MODEL)).unwrap();
    let date = file.metadata().unwrap().modified().unwrap();
    world.pull("toy:two").await.unwrap();
    zero_a_stretch(&world, MODEL);
    file.set_modified(date).unwrap();
    let refused = world.store.verify(&model.manifest);
    assert_fails(refused, ErrorKind::Storage, "is damaged");
}
