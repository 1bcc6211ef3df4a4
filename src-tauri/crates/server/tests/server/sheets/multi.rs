//! A multi in a sheet. The model's weights are random, so the test writes the answers.

use serde_json::{Value, json};

use super::{Sheet, asking, indexes};
use crate::harness::Gavel;

const ROWS: &str = "text,topics\none,\"BUG, price\"\ntwo,none\nthree,login\nfour,colour\nfive,\n";
const PROBABILITIES: [[f32; 3]; 5] = [
    [0.75, 0.25, 0.75],
    [0.25, 0.25, 0.25],
    [0.0, 1.0, 1.0],
    [0.75, 0.5, 0.0],
    [0.0, 0.0, 1.0],
];

fn topics(options: Value) -> Value {
    asking(json!({"topics": {"type": "multi", "criteria": options}}))
}

/// A new server, as it reads a sheet's answers only once.
async fn answered_and_labelled() -> (Gavel, String) {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::add(&gavel, "a.csv", ROWS).await;
    sheet.run(topics(json!(["price", "login", "bug"]))).await;
    let column = json!({"question": "topics", "column": "topics"});
    assert_eq!(
        sheet.post("/labels/column", column).await.ok(),
        json!({"matched": 3, "empty": 1, "unknown": [{"text": "colour", "rows": 1}]})
    );
    let (file, id) = (sheet.file("answers-"), sheet.id);
    gavel.server.shutdown().await;
    let lines = PROBABILITIES.iter().enumerate().map(|(row, it)| {
        json!({"row": row, "answers": [{"probabilities": it}]}).to_string() + "\n"
    });
    std::fs::write(file, String::from_iter(lines)).unwrap();
    (Gavel::at(gavel.home, &[]).await, id)
}

async fn each_row(sheet: &Sheet<'_>, pointer: &str) -> Value {
    let page = sheet.rows("").await;
    let rows = page["rows"].as_array().unwrap().iter();
    rows.map(|row| json!(row.pointer(pointer))).collect()
}

#[tokio::test]
async fn a_multi_is_counted_sorted_filtered_exported_and_checked_by_option() {
    let (gavel, id) = answered_and_labelled().await;
    let sheet = Sheet { gavel: &gavel, id };
    let choices = each_row(&sheet, "/answers/topics/choices").await;
    assert_eq!(choices, json!([[0, 2], [], [1, 2], [0], [2]]));
    assert_eq!(
        sheet.get("/summary").await.ok()["questions"]["topics"],
        json!({"options": [2, 1, 3], "unsure": 1, "none": 1})
    );
    for (query, rows) in [
        ("question=topics&option=2", vec![0, 2, 4]),
        ("status=none", vec![1]),
        ("sort=answer:topics", vec![1, 3, 0, 2, 4]),
    ] {
        assert_eq!(indexes(&sheet.rows(query).await), rows, "{query}");
    }

    let export = sheet.get("/export?format=jsonl&labels=true").await.text;
    let cells = export.lines().take(3).map(|line| {
        let row: Value = serde_json::from_str(line).unwrap();
        json!([row["topics_2"], row["topics_2_label"]])
    });
    assert_eq!(
        cells.collect::<Value>(),
        json!([
            ["price; bug", "price; bug"],
            ["none", "none"],
            ["login; bug", "login"]
        ])
    );

    let report = &sheet.get("/check").await.ok()["models"][0]["questions"]["topics"];
    assert_eq!([&report["rows"], &report["right"]], [3, 2]);
    assert_eq!(
        report["by_option"][2],
        json!({"found": 1, "missed": 0, "extra": 1})
    );
    assert_eq!(
        report["mistakes"],
        json!([{"row": 2, "text": "three", "label": [1], "answer": [1, 2], "confidence": 1.0}])
    );
}

#[tokio::test]
async fn a_row_takes_several_labels_which_outlive_an_edit() {
    let (gavel, id) = answered_and_labelled().await;
    let sheet = Sheet { gavel: &gavel, id };
    let label = |row: usize, option| json!({"row": row, "question": "topics", "option": option});
    sheet.post("/labels", label(3, json!([2, 1, 2]))).await.ok();
    sheet.post("/labels", label(4, json!(0))).await.ok();
    sheet.post("/labels", label(2, Value::Null)).await.ok();
    for wrong in [json!([0, 3]), json!([-1]), json!("price")] {
        let refusal = sheet.post("/labels", label(0, wrong)).await;
        refusal.refused(422, "INVALID_REQUEST");
    }
    let labels = async || each_row(&sheet, "/labels/topics").await;
    assert_eq!(labels().await, json!([[0, 2], [], null, [1, 2], [0]]));

    sheet.run(topics(json!(["bug", "login"]))).await;
    assert_eq!(labels().await, json!([[0], [], null, [0, 1], []]));
    let choice = json!({"topics": {"type": "choice", "criteria": ["bug", "price"]}});
    sheet.run(asking(choice)).await;
    assert_eq!(labels().await, json!([null, null, null, null, 1]));
    let refusal = sheet.post("/labels", label(0, json!([0]))).await;
    refusal.refused(422, "INVALID_REQUEST");
}
