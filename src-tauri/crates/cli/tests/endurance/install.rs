//! The binary that `cargo install` made, once all that it was built from is gone.

use std::process::Command;

use gavel_store::running_server;
use gavel_testkit::fixture_checkpoint;
use serde_json::Value;

use crate::api::{Api, import, prepared};
use crate::support::{Machine, wait_until};

#[tokio::test]
#[ignore = "needs an installed gavel: cargo xtask verify --only install"]
async fn the_installed_binary_decides_and_serves_its_ui() {
    let mut machine = Machine::new();
    let usual = machine.command(&[]);
    let variables = (usual.get_envs()).filter_map(|(name, value)| Some((name, value?)));
    let mut installed = Command::new(prepared("GAVEL_INSTALLED"));
    installed.arg("serve").current_dir(machine.path(""));
    installed.env_clear().envs(variables);
    machine.server = Some(installed.env_remove("ORT_DYLIB_PATH").spawn().unwrap());
    wait_until(|| running_server(machine.home()).is_some());
    let api = Api::new(running_server(machine.home()).unwrap().address);

    let checkpoint = fixture_checkpoint("nli-deberta");
    import(&machine, "tiny", &checkpoint);
    let expected = std::fs::read(checkpoint.join("../../expected/nli-deberta.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let case = &expected["cases"][0];
    let mut request: Value = serde_json::from_str(case["request"].as_str().unwrap()).unwrap();
    request["model"] = "tiny".into();
    let reply = api.post("/api/decide", &request).await.ok();
    let answers = case["answers"].as_array().unwrap().iter();
    let rows = answers.flat_map(|answer| answer["rows"].as_array().unwrap());
    let tokens: usize = rows.map(|row| row.as_array().unwrap().len()).sum();
    assert_eq!(reply["usage"]["input_tokens"], tokens);
    let ids = |map: &Value| map.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(ids(&reply["answers"]), ids(&request["questions"]));

    let page_url = reqwest::Url::parse(&format!("{}/ui/", api.url)).unwrap();
    let fetch = async |url: reqwest::Url| {
        let response = api.client.get(url).send().await.unwrap();
        response.error_for_status().unwrap().text().await.unwrap()
    };
    let page = fetch(page_url.clone()).await;
    let script = page.split('"').find(|value| value.ends_with(".js"));
    let script = fetch(page_url.join(script.unwrap()).unwrap()).await;
    assert!(script.contains("/api/decide"));
}
