#![allow(clippy::unwrap_used)]

mod answers;
mod blend;
mod check;
mod clean;
mod gate;
mod json;
mod keep_alive;
mod labels;
mod language;
mod learn;
mod names;
mod outcomes;
mod questions;
mod windows;

use gavel_decision::Json;
use proptest::test_runner::{Config, RngSeed};

fn parse(text: &str) -> Json {
    Json::parse(text).unwrap()
}

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(20261225),
        failure_persistence: None,
        ..Config::default()
    }
}
