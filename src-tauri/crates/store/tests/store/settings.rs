use std::fs;
use std::path::Path;
use std::time::Duration;

use gavel_decision::{KeepAlive, Precision};
use gavel_store::{Device, ErrorKind, Host, Settings, StoreError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{assert_fails, write};

fn load(home: impl AsRef<Path>, variables: &[(&str, &str)]) -> Result<Settings, StoreError> {
    Settings::load(home, &|name| {
        let found = variables.iter().find(|(variable, _)| *variable == name);
        found.map(|(_, value)| (*value).to_owned())
    })
}

#[test]
fn the_defaults_are_ollayas() {
    let home = tempdir().unwrap();
    let settings = load(&home, &[("GAVEL_API_KEY", " ")]).unwrap();
    assert_eq!(settings.host.to_string(), "http://127.0.0.1:11435");
    assert_eq!(
        settings.keep_alive,
        KeepAlive::For(Duration::from_secs(300))
    );
    assert_eq!(settings.load_timeout, Some(Duration::from_secs(300)));
    assert_eq!((settings.max_loaded_models, settings.max_queue), (3, 512));
    assert_eq!((settings.api_key, settings.precision), (None, None));
    assert_eq!(settings.models_dir, home.path().join("models"));
}

#[test]
fn gavel_variables_beat_ollayas_which_beat_the_file() {
    let home = tempdir().unwrap();
    let file =
        r#"{"max_queue": 1, "threads": 1, "device": "cuda:1", "origins": ["https://A.example/"]}"#;
    write(
        home.path().join("settings.json"),
        format!("\u{feff}{file}\r\n"),
    );
    let variables = [
        ("GAVEL_MAX_QUEUE", "3"),
        ("OLLAYA_MAX_QUEUE", "2"),
        ("OLLAYA_THREADS", "2"),
        ("GAVEL_HOSTS", "a.example, b.example,"),
    ];
    let settings = load(&home, &variables).unwrap();
    assert_eq!((settings.max_queue, settings.threads), (3, Some(2)));
    assert_eq!(settings.device, Device::Cuda(1));
    assert_eq!(settings.origins, ["https://a.example"]);
    assert_eq!(settings.hosts, ["a.example", "b.example"]);
    assert_eq!(
        settings.fixed_by("threads").as_deref(),
        Some("OLLAYA_THREADS")
    );
    assert_eq!(settings.fixed_by("device"), None);
}

#[test]
fn ollayas_folders_are_only_read_from() {
    let home = tempdir().unwrap();
    let variables = [
        ("OLLAYA_MODELS", "~/m"),
        ("OLLAYA_LOG_DIR", "/l"),
        ("HOME", "/u"),
    ];
    let settings = load(&home, &variables).unwrap();
    assert_eq!(
        (settings.models_dir, settings.log_dir),
        (home.path().join("models"), None)
    );
    assert_eq!(settings.hub.ollaya_models, Some("/u/m".into()));
    assert_eq!(
        settings.hub.hf_cache,
        Some("/u/.cache/huggingface/hub".into())
    );
}

#[test]
fn the_plain_token_goes_only_to_hugging_face() {
    let home = tempdir().unwrap();
    let token = |variables: &[_]| load(&home, variables).unwrap().hub.token;
    let (plain, mirror) = (
        ("HF_TOKEN", "plain"),
        ("HF_ENDPOINT", "https://mirror.example"),
    );
    assert_eq!(token(&[plain]).as_deref(), Some("plain"));
    assert_eq!(token(&[plain, mirror]), None);
    assert_eq!(
        token(&[plain, mirror, ("GAVEL_HF_TOKEN", "own")]).as_deref(),
        Some("own")
    );
}

#[test]
fn a_bad_value_names_its_variable() {
    let home = tempdir().unwrap();
    for (variable, value) in [
        ("GAVEL_HOST", "localhost:99999"),
        ("GAVEL_HOST", "8080"),
        ("GAVEL_HOST", "ftp://a"),
        ("OLLAYA_KEEP_ALIVE", "5 minutes"),
        ("GAVEL_MAX_QUEUE", "0"),
        ("GAVEL_THREADS", "-1"),
        ("GAVEL_DEVICE", "gpu"),
        ("GAVEL_PRECISION", "int4"),
        ("GAVEL_ORIGINS", "null"),
        ("GAVEL_API_KEY", "clé"),
        ("GAVEL_PRELOAD", "a b"),
        ("HF_ENDPOINT", "mirror.example"),
    ] {
        assert_fails(
            load(&home, &[(variable, value)]),
            ErrorKind::Invalid,
            variable,
        );
    }
}

#[test]
fn an_update_is_all_or_nothing_and_keeps_unknown_keys() {
    let home = tempdir().unwrap();
    let path = home.path().join("settings.json");
    let mut settings = load(&home, &[("GAVEL_LOG", "debug")]).unwrap();
    write(&path, r#"{"future": true, "threads": 4}"#);
    settings
        .update([("precision", json!("int8")), ("threads", Value::Null)])
        .unwrap();
    assert_eq!(settings.precision, Some(Precision::Int8));
    for (key, says) in [
        ("device", "\"device\" in"),
        ("log", "GAVEL_LOG"),
        ("nope", "no setting"),
    ] {
        let updated = settings.update([("max_queue", json!(7)), (key, json!("x"))]);
        assert_fails(updated, ErrorKind::Invalid, says);
    }
    assert_eq!(settings.max_queue, 512);
    let saved: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert_eq!(saved, json!({"future": true, "precision": "int8"}));
}

#[test]
fn a_damaged_file_is_reported_and_kept() {
    let home = tempdir().unwrap();
    let path = home.path().join("settings.json");
    let mut settings = load(&home, &[]).unwrap();
    write(&path, "{oops");
    assert_fails(load(&home, &[]), ErrorKind::Storage, "line 1, column 2");
    assert_fails(
        settings.update([("log", json!("warn"))]),
        ErrorKind::Storage,
        "damaged",
    );
    assert_eq!(fs::read(path).unwrap(), b"{oops");
}

#[test]
fn every_part_of_a_host_is_optional() {
    for (text, url) in [
        (":8080", "http://127.0.0.1:8080"),
        ("0.0.0.0", "http://127.0.0.1:11435"),
        ("::", "http://[::1]:11435"),
        ("[::1]:9", "http://[::1]:9"),
        ("LocalHost/", "http://localhost:11435"),
        (
            "https://box.example/gavel/",
            "https://box.example:443/gavel",
        ),
    ] {
        assert_eq!(text.parse::<Host>().unwrap().client_url(), url);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_host_reads_back_as_written(text in r"(https?://)?[a-c0-9:.\[\]é]{0,8}(:[0-9]{1,5})?(/[a-z/]{0,4})?") {
        if let Ok(host) = text.parse::<Host>() {
            prop_assert_eq!(host.to_string().parse(), Ok(host));
        }
    }
}

/// The places are those in huggingface_hub's `constants.py`.
#[test]
fn a_saved_login_is_looked_for_only_for_hugging_face_itself() {
    let home = tempdir().unwrap();
    for (variable, file) in [
        (("HF_HUB_CACHE", "/c"), Some("/u/.cache/huggingface/token")),
        (("XDG_CACHE_HOME", "/x"), Some("/x/huggingface/token")),
        (("HF_HOME", "~/hf"), Some("/u/hf/token")),
        (("HF_TOKEN_PATH", "/t"), Some("/t")),
        (("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1"), None),
        (("HF_ENDPOINT", "https://mirror.example"), None),
    ] {
        let hub = load(&home, &[("HOME", "/u"), variable]).unwrap().hub;
        assert_eq!(hub.token_file.as_deref(), file.map(Path::new));
    }
}

#[test]
fn a_blank_file_sets_nothing_and_a_count_may_have_a_point() {
    let home = tempdir().unwrap();
    for (text, threads) in [("\n", None), (r#"{"threads": 2.0}"#, Some(2))] {
        write(home.path().join("settings.json"), text);
        assert_eq!(load(&home, &[]).unwrap().threads, threads);
    }
}
