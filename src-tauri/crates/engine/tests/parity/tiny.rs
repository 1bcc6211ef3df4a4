//! The committed checkpoints of `tests/fixtures`.

use std::fs;
use std::path::Path;

use gavel_engine::LoadOptions;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::compare::{PROBABILITY_TOLERANCE, assert_parity, differences, differences_with};
use crate::reference::Reference;

pub fn fixture<C: DeserializeOwned>(name: &str) -> Reference<C> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures");
    Reference::read(&fixtures, name)
}

#[test]
fn laya_en() {
    assert_parity(&fixture("laya-en"));
}

#[test]
fn laya_multilingual() {
    assert_parity(&fixture("laya-multilingual"));
}

#[test]
fn laya_with_parallel_options_and_a_transformers_4_config() {
    assert_parity(&fixture("laya-parallel"));
}

#[test]
fn laya_on_bert() {
    assert_parity(&fixture("laya-bert"));
}

#[test]
fn nli_deberta() {
    assert_parity(&fixture("nli-deberta"));
}

#[test]
fn nli_deberta_in_the_large_models_wording() {
    assert_parity(&fixture("nli-deberta-large-wording"));
}

#[test]
fn nli_deberta_with_three_classes() {
    assert_parity(&fixture("nli-deberta-three-class"));
}

#[test]
fn nli_modernbert() {
    assert_parity(&fixture("nli-modernbert"));
}

#[test]
fn llama_in_shards_with_scaled_positions() {
    assert_parity(&fixture("llama"));
}

#[test]
fn smolvlm() {
    assert_parity(&fixture("smolvlm"));
}

#[test]
fn decider() {
    assert_parity(&fixture("decider"));
}

#[test]
fn decider_vision() {
    assert_parity(&fixture("decider-vision"));
}

#[test]
fn decoders_on_other_cpus_and_from_disk() {
    for name in ["smolvlm", "decider"] {
        for (portable, streamed) in [(true, false), (true, true), (false, true)] {
            let reference: Reference = fixture(name);
            let options = LoadOptions {
                portable,
                streamed,
                ..reference.options()
            };
            let found = differences_with(&reference, &reference.files(), &options);
            found.probability.assert_within(PROBABILITY_TOLERANCE);
        }
    }
}

/// Random weights prove little if they answer alike whatever the engine does with positions.
#[test]
fn the_fixtures_would_show_a_wrong_theta_or_window() {
    let reference: Reference = fixture("laya-multilingual");
    let mistakes = [
        ("/rope_parameters/sliding_attention/rope_theta", 10_000),
        ("/rope_parameters/full_attention/rope_theta", 10_000),
        ("/local_attention", 126),
    ];
    for (field, wrong) in mistakes {
        let mut files = reference.files();
        let path = files.get_mut("encoder/config.json").unwrap();
        let mut config: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        *config.pointer_mut(field).unwrap() = json!(wrong);
        let scratch = tempfile::tempdir().unwrap();
        *path = scratch.path().join("config.json");
        fs::write(path, config.to_string()).unwrap();

        let moved = differences(&reference, &files).probability.by;
        assert!(moved > 10.0 * PROBABILITY_TOLERANCE, "{field}: {moved}");
    }
}
