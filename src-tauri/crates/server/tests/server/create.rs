use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Gavel, Lines, ask, assert_close, column, keys, probabilities};

async fn create(gavel: &Gavel, mut request: Value) {
    request["stream"] = false.into();
    let reply = gavel.post("/api/create", request).await.ok();
    assert_eq!(reply, json!({"status": "success"}));
}

async fn show(gavel: &Gavel, model: &str) -> Value {
    gavel.post("/api/show", json!({"model": model})).await.ok()
}

#[tokio::test]
async fn a_created_model_asks_its_own_questions_and_outlives_its_base() {
    let gavel = Gavel::with_model().await;
    let questions = json!({"late": {"type": "noul", "instructions": "Is it late?"}});
    let request = json!({
        "model": "mine", "from": "tiny", "questions": questions,
        "license": ["First", "Second"], "parameters": {"precision": "int8"},
    });
    let creating = gavel.request(Method::POST, "/api/create").json(&request);
    let lines = Value::from(Lines::open(creating).await.rest().await);
    let statuses = column(&lines, "status");
    assert!(statuses[0].starts_with("using existing layer sha256:"));
    assert!(statuses.ends_with(&["writing manifest", "success"]));
    create(&gavel, json!({"model": "child", "from": "mine"})).await;
    let deleted = gavel.delete("/api/delete", json!({"model": "tiny"}));
    deleted.await.ok();

    for (model, parent) in [("mine", "tiny:latest"), ("child", "mine:latest")] {
        let shown = show(&gavel, model).await;
        assert_eq!(shown["questions"], questions);
        assert_eq!(shown["license"], "First\n\nSecond");
        assert_eq!(shown["details"]["parent_model"], parent);
        assert_eq!(shown["details"]["quantization_level"], "I8");
        let own = gavel.post("/v1/systemone", json!({"model": model, "state": "Hi"}));
        assert_eq!(keys(&own.await.ok()["answers"]), ["late"]);
        let replaced = gavel.post("/api/decide", ask(model)).await.ok();
        assert_eq!(keys(&replaced["answers"]), ["q"]);
    }
}

#[tokio::test]
async fn models_on_one_checkpoint_load_it_once_and_unload_one_by_one() {
    let gavel = Gavel::with(&[("GAVEL_MAX_LOADED_MODELS", "1")]).await;
    gavel.import("tiny", "laya-en").await;
    gavel.import("other", "nli-deberta").await;
    let loaded = async || gavel.get("/api/ps").await.ok()["models"].take();
    gavel.post("/api/decide", ask("tiny")).await.ok();
    for model in ["a", "b"] {
        let recipe = json!({"model": model, "from": "tiny", "description": model});
        create(&gavel, recipe).await;
        let reply = gavel.post("/api/decide", ask(model)).await.ok();
        assert_eq!(reply["load_duration"], 0);
    }
    let models = loaded().await;
    assert_eq!(
        column(&models, "name"),
        ["a:latest", "b:latest", "tiny:latest"]
    );
    let sharers = json!(["tiny:latest", "b:latest"]);
    assert_eq!(models[0]["shares_memory_with"], sharers);

    let unload = json!({"model": "tiny", "keep_alive": 0});
    gavel.post("/api/decide", unload).await.ok();
    assert_eq!(column(&loaded().await, "name"), ["a:latest", "b:latest"]);
    gavel.post("/api/decide", ask("other")).await.ok();
    assert_eq!(column(&loaded().await, "name"), ["other:latest"]);
}

#[tokio::test]
async fn doubling_the_temperature_takes_the_root_of_the_odds() {
    let gavel = Gavel::with_model().await;
    let mut yes = Vec::new();
    for (model, temperature) in [("sharp", 1.0), ("soft", 2.0)] {
        let calibration = json!({"temperature": [1, 1, temperature]});
        let request = json!({"model": model, "from": "tiny", "calibration": calibration});
        create(&gavel, request).await;
        let reply = gavel.post("/api/decide", ask(model)).await.ok();
        yes.push(probabilities(&reply["answers"]["q"])[1]);
    }
    assert!((yes[0] - yes[1]).abs() > 0.002, "{yes:?}");
    let odds = (yes[0] / (1.0 - yes[0])).sqrt();
    assert_close(&yes[1..], &json!([odds / (1.0 + odds)]), 0.0005);
}

#[tokio::test]
async fn the_same_request_or_a_copy_gives_the_same_digest() {
    let gavel = Gavel::with_model().await;
    for model in ["first", "second"] {
        let request = json!({"model": model, "from": "tiny", "description": "Ours"});
        create(&gavel, request).await;
    }
    for (source, destination) in [("first", "first"), ("first", "tiny")] {
        let request = json!({"source": source, "destination": destination});
        let reply = gavel.post("/api/copy", request).await;
        assert_eq!((reply.status, reply.text.as_str()), (200, ""));
    }
    let tags = gavel.get("/api/tags").await.ok();
    let digests = column(&tags["models"], "digest");
    assert_eq!(digests, [digests[0]; 3]);
}

#[tokio::test]
async fn a_bad_create_lists_every_problem_and_makes_nothing() {
    let gavel = Gavel::with_model().await;
    let request = json!({
        "model": "no good", "questions": {}, "calibration": {"temperature_by_options": {"odd": 1}},
        "parameters": {"seed": 1}, "license": 1, "stream": "no",
    });
    let error = gavel.post("/api/create", request).await;
    assert_eq!(
        column(&error.refused(422, "INVALID_REQUEST")["detail"], "type"),
        [
            "model_name",
            "missing",
            "too_short",
            "calibration",
            "parameter",
            "string_type",
            "bool_type"
        ]
    );
    for (path, request) in [
        ("/api/create", json!({"model": "a", "from": "absent"})),
        ("/api/copy", json!({"source": "absent", "destination": "a"})),
    ] {
        let reply = gavel.post(path, request).await;
        reply.refused(404, "MODEL_NOT_FOUND");
    }
    assert_eq!(gavel.names("/api/tags").await, ["tiny:latest"]);
}

#[tokio::test]
async fn a_created_model_frees_no_shared_file_and_can_be_restored() {
    let gavel = Gavel::with_model().await;
    create(
        &gavel,
        json!({"model": "mine", "from": "tiny", "description": "Ours"}),
    )
    .await;
    let name = json!({"model": "mine"});
    assert_eq!(gavel.get("/api/tags").await.ok()["models"][1]["frees"], 0);
    gavel.delete("/api/delete", name.clone()).await.ok();
    let base = &gavel.get("/api/tags").await.ok()["models"][0];
    assert_eq!(base["frees"], base["size"]);
    assert_eq!(gavel.names("/api/deleted").await, ["mine:latest"]);
    gavel.post("/api/restore", name).await.ok();
    assert_eq!(
        gavel.get("/api/tags").await.ok()["models"][0]["description"],
        "Ours"
    );
}
