//! Files in and out.

use gavel_api::OWNER_HEADER;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::{Sheet, TICKETS, folders, numbered, upload};
use crate::harness::{Gavel, eventually, keys, send};

fn lines(text: &str) -> Vec<Value> {
    let lines = text.lines();
    Vec::from_iter(lines.map(|line| serde_json::from_str(line).unwrap()))
}

#[tokio::test]
async fn an_export_keeps_the_input_and_adds_its_columns_under_free_names() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, TICKETS).await;
    sheet.label(0, "urgent", Some(1)).await;
    let exported = lines(&sheet.get("/export?format=jsonl&labels=true").await.text);
    assert_eq!(
        keys(&exported[0]).join(" "),
        "id text team team_2 team_2_confidence team_2_label urgent urgent_confidence urgent_label note"
    );
    let (first, answer) = (
        &exported[0],
        &sheet.rows("").await["rows"][0]["answers"]["team"],
    );
    assert_eq!([&first["id"], &first["team"]], ["007", "Shipping"]);
    let option = answer["option"].as_u64().unwrap() as usize;
    assert_eq!(first["team_2"], ["billing", "shipping", "tech"][option]);
    assert_eq!(
        first["team_2_confidence"].as_f64(),
        answer["confidence"].as_f64()
    );
    assert_eq!(first["urgent_label"], "yes");
    assert!(first["note"].is_null() && exported[2]["urgent"].is_null());
    assert_eq!(exported[2]["note"], "this row has no text");

    let clean = Sheet::answered(&gavel, numbered(3)).await;
    let original = clean.rows("").await["rows"].take();
    for format in ["csv", "tsv", "xlsx", "jsonl"] {
        let path = clean.path(&format!("/export?format={format}"));
        let file = gavel.as_owner(Method::GET, &path).send().await.unwrap();
        let name = format!("a.{format}");
        let again = upload(&gavel, &name, file.bytes().await.unwrap());
        let again = again.await.ok();
        let columns = [
            "id",
            "text",
            "team",
            "team_confidence",
            "urgent",
            "urgent_confidence",
        ];
        assert_eq!(again["columns"], json!(columns), "{format}");
        assert_eq!(again["preview"][2][1], original[2]["cells"][1]);
    }
}

#[tokio::test]
async fn a_choice_settles_a_file_and_only_other_rows_lose_their_labels() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::add(&gavel, "a.csv", "text\nHello there\nWell, goodbye\nFine\n").await;
    let problem = sheet.get("").await.ok()["problem"].take();
    assert_eq!(problem["field"], "separator");
    assert_eq!(problem["choices"][0]["value"], "none");
    let refusal = sheet.post("/run", json!({"preset": "triage"})).await;
    refusal.refused(422, "INVALID_REQUEST");

    let read = sheet.post("/read", json!({"separator": "none"})).await.ok();
    assert_eq!(read["preview"][1], json!(["Well, goodbye"]));
    sheet.run(super::asking(super::questions())).await;
    sheet.label(0, "team", Some(0)).await;
    let wrong = sheet.post("/read", json!({"header_row": 40})).await;
    wrong.refused(422, "INVALID_REQUEST");
    let same = sheet.post("/read", json!({"header_row": 1})).await.ok();
    assert_eq!(same["labelled"]["team"], 1);
    let other = sheet.post("/read", json!({"header_row": 0})).await.ok();
    assert_eq!(
        (&other["rows"], &other["state"]),
        (&json!(4), &json!("new"))
    );
    assert_eq!(other["labelled"], json!({}));
}

#[tokio::test]
async fn a_workbook_comes_back_with_what_stood_above_its_table() {
    let gavel = Gavel::with_model().await;
    let export = async |sheet: &Sheet<'_>| {
        let file = gavel.as_owner(Method::GET, &sheet.path("/export?format=xlsx"));
        file.send().await.unwrap().bytes().await.unwrap()
    };
    let titled = Sheet::add(&gavel, "a.csv", "June,\nid,text\n7,It is late\n").await;
    titled.post("/read", json!({"header_row": 1})).await.ok();
    let sheet = Sheet::add(&gavel, "a.xlsx", export(&titled).await).await;
    sheet.run(super::asking(super::questions())).await;
    let again = Sheet::add(&gavel, "b.xlsx", export(&sheet).await).await;
    let rows = again.post("/read", json!({"header_row": 0})).await.ok()["preview"].take();
    assert_eq!(
        [&rows[0][0], &rows[1][2], &rows[2][1]],
        ["June", "team", "It is late"]
    );
    assert_ne!(rows[2][2], "");
}

#[tokio::test]
async fn each_choice_of_a_header_shows_its_row() {
    let gavel = Gavel::start().await;
    let sheet = upload(&gavel, "a.csv", "1,Late\n\n2,Fine\n").await.ok();
    let choices = sheet["problem"]["choices"].as_array().unwrap();
    let labels = Vec::from_iter(choices.iter().map(|choice| &choice["label"]));
    assert_eq!(labels, ["Row 1: 1 · Late", "Row 3: 2 · Fine", "No header"]);
}

#[tokio::test]
async fn a_file_may_be_past_the_usual_limit_of_a_body() {
    let gavel = Gavel::start().await;
    let row = format!("1,{}\n", "word ".repeat(2_000));
    let file = format!("id,text\n{}", row.repeat(900));
    assert!(file.len() > 8 << 20);
    let sheet = upload(&gavel, "C:%5Cmine%5CBig.CSV", file).await.ok();
    assert_eq!(
        (&sheet["name"], &sheet["rows"]),
        (&json!("Big.CSV"), &json!(900))
    );
    let sample = send(gavel.as_owner(Method::POST, "/api/sheets/sample")).await;
    let listed = gavel.owner_get("/api/sheets").await.ok()["sheets"].take();
    assert_eq!(
        [&listed[0]["id"], &listed[1]["id"]],
        [&sample.ok()["id"], &sheet["id"]]
    );
}

#[tokio::test]
async fn a_refused_or_broken_upload_leaves_nothing() {
    let gavel = Gavel::start().await;
    for (name, file) in [
        ("a.pdf", TICKETS),
        ("a.xlsx", TICKETS),
        ("a.csv", ""),
        ("a.jsonl", "Where"),
    ] {
        let refusal = upload(&gavel, name, file).await;
        assert!(!refusal.text.contains("Where"));
        refusal.refused(422, "INVALID_REQUEST");
    }
    let announce = async |length: u64| {
        let address = gavel.server.url().replace("http://", "");
        let mut stream = TcpStream::connect(&address).await.unwrap();
        let head = format!(
            "POST /api/sheets?name=a.csv HTTP/1.1\r\nhost: {address}\r\n{OWNER_HEADER}: {}\r\n\
             content-length: {length}\r\n\r\nid,text\n1,a\n",
            gavel.server.token()
        );
        stream.write_all(head.as_bytes()).await.unwrap();
        stream
    };
    let mut status = [0; 12];
    let mut too_large = announce(gavel_table::MAX_FILE_BYTES + 1).await;
    too_large.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
    assert_eq!(folders(&gavel), 0);

    let unfinished = announce(1_000).await;
    eventually(async || (folders(&gavel) == 1).then_some(())).await;
    drop(unfinished);
    eventually(async || (folders(&gavel) == 0).then_some(())).await;
}
