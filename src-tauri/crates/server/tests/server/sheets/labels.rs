//! Labels, and the rows that are offered for labelling.

use serde_json::{Value, json};

use super::{Sheet, TICKETS, asking, indexes, numbered, questions};
use crate::harness::Gavel;

async fn labels(sheet: &Sheet<'_>, question: &str) -> Value {
    let page = sheet.rows("").await;
    let rows = page["rows"].as_array().unwrap().iter();
    rows.map(|row| row["labels"][question].clone()).collect()
}

#[tokio::test]
async fn labels_come_from_a_column_or_one_by_one_and_outlive_a_rewording() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, TICKETS).await;
    let column = json!({"question": "team", "column": "Team"});
    assert_eq!(
        sheet.post("/labels/column", column).await.ok(),
        json!({"matched": 3, "empty": 1, "unknown": [{"text": "sales", "rows": 1}]})
    );
    sheet.label(2, "team", None).await;
    sheet.label(3, "team", Some(2)).await;
    assert_eq!(labels(&sheet, "team").await, json!([1, 0, null, 2, null]));
    for wrong in [
        json!({"row": 5, "question": "team", "option": 0}),
        json!({"row": 0, "question": "team", "option": 3}),
        json!({"row": 0, "question": "other", "option": 0}),
        json!({"row": -1, "question": "team"}),
    ] {
        let refusal = sheet.post("/labels", wrong).await;
        refusal.refused(422, "INVALID_REQUEST");
    }

    for (options, expected) in [
        (
            json!(["tech", "billing", "shipping"]),
            json!([2, 1, null, 0, null]),
        ),
        (
            json!(["billing", "delivery", "tech"]),
            json!([1, 0, null, 2, null]),
        ),
        (json!(["tech", "billing"]), json!([null, 1, null, 0, null])),
        (
            json!(["red", "green", "blue"]),
            json!([null, null, null, null, null]),
        ),
        (
            json!(["billing", "shipping", "tech"]),
            json!([1, 0, null, 2, null]),
        ),
    ] {
        let team = json!({"type": "choice", "instructions": "Whose?", "criteria": options});
        sheet.run(asking(json!({"team": team}))).await;
        assert_eq!(labels(&sheet, "team").await, expected, "{options}");
    }
}

#[tokio::test]
async fn labels_whose_question_or_option_has_gone_are_counted_and_exported() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, "text\nfirst\nsecond\n").await;
    sheet.label(0, "team", Some(1)).await;
    sheet.label(1, "team", Some(2)).await;
    sheet.label(1, "urgent", Some(1)).await;
    let team = json!({"type": "choice", "criteria": ["tech", "billing"]});
    let now = sheet.run(asking(json!({"team": team}))).await;
    assert_eq!(now["labelled"], json!({"team": 1}));
    assert_eq!(now["set_aside"], json!({"team": 1, "urgent": 1}));

    let file = sheet.get("/export?format=jsonl&labels=true").await.text;
    let rows = file.lines().map(|line| {
        let row: Value = serde_json::from_str(line).unwrap();
        json!([
            row["team_label"],
            row["team_earlier_label"],
            row["urgent_label"]
        ])
    });
    let expected = json!([[null, "shipping", null], ["tech", null, "yes"]]);
    assert_eq!(Value::from_iter(rows), expected);
    assert_eq!(sheet.run(asking(questions())).await["set_aside"], json!({}));
}

#[tokio::test]
async fn a_mended_label_stays_as_fair_a_sample_as_it_was() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, TICKETS).await;
    let column = json!({"question": "team", "column": "team"});
    sheet.post("/labels/column", column).await.ok();
    sheet.label(0, "team", Some(2)).await;
    let check = sheet.get("/check").await.ok();
    assert_eq!(check["models"][0]["questions"]["team"]["biased"], false);
}

#[tokio::test]
async fn each_models_answers_are_kept_and_a_reworded_preset_shows() {
    let gavel = Gavel::with_model().await;
    gavel.import("other", "nli-deberta").await;
    let save = async |questions: Value| {
        let preset = json!({"name": "mine", "questions": questions});
        gavel.post("/api/presets/create", preset).await.ok();
    };
    save(questions()).await;
    let sheet = Sheet::add(&gavel, "a.csv", TICKETS).await;
    sheet.run(json!({"model": "tiny", "preset": "mine"})).await;
    sheet.label(1, "urgent", Some(1)).await;
    let first = sheet.rows("").await;
    sheet.run(json!({"model": "other"})).await;
    assert_ne!(sheet.rows("").await, first);

    let sheets = gavel.server.sheets();
    let runs = sheets.labelled(&sheet.id).await.unwrap();
    let models = Vec::from_iter(runs.iter().map(|run| run.model.to_string()));
    assert_eq!(models, ["tiny:latest", "other:latest"]);
    let examples = sheets.examples(&sheet.id).await.unwrap();
    let example = &examples.questions["urgent"].rows[0];
    assert_eq!(example.state, "You charged me twice, refund it".into());
    assert!(example.features.is_some() && !example.is_random);

    let back = sheet.post("/run", json!({"model": "tiny"})).await.ok();
    assert_eq!(
        (&back["state"], &back["run"]["outdated"]),
        (&json!("done"), &json!(false))
    );
    assert_eq!(sheet.rows("").await, first);
    save(json!({"urgent": {"type": "noul", "instructions": "Is it pressing?"}})).await;
    assert_eq!(sheet.get("").await.ok()["run"]["outdated"], true);
    let again = sheet.run(json!({"preset": "mine"})).await;
    assert_eq!(again["run"]["outdated"], false);
    assert_eq!(again["labelled"], json!({"urgent": 1}));
    assert_eq!(sheets.labelled(&sheet.id).await.unwrap().len(), 1);
}

#[tokio::test]
async fn review_offers_the_least_sure_rows_with_every_third_at_random() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, numbered(60)).await;
    let queue = sheet.get("/review?question=team&limit=99").await.ok();
    let rows = queue["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 60);
    let random = Vec::from_iter(rows[..6].iter().map(|row| &row["random"]));
    assert_eq!(random, [false, false, true, false, false, true]);
    let unsure = rows.iter().filter(|row| row["random"] == false);
    assert!(unsure.is_sorted_by_key(|row| row["answers"]["team"]["confidence"].as_f64()));

    let order = indexes(&queue);
    for (done, &row) in order[..4].iter().enumerate() {
        let next = sheet.get("/review?question=team&limit=2").await.ok();
        assert_eq!(indexes(&next), order[done..done + 2]);
        sheet.label(row, "team", Some(0)).await;
    }
}
