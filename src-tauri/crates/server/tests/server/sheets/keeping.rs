//! What stays on disk, through quits and crashes, and until when.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use reqwest::Method;
use serde_json::{Value, json};

use super::{Sheet, TICKETS, asking, folders, numbered, questions};
use crate::harness::{Gavel, eventually, send};

const HOUR: Duration = Duration::from_secs(60 * 60);

async fn restart(gavel: Gavel, meanwhile: impl FnOnce()) -> Gavel {
    gavel.server.shutdown().await;
    meanwhile();
    Gavel::at(gavel.home, &[]).await
}

fn change_record(path: &Path, field: &str, value: Value) {
    let mut record: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    record[field] = value;
    fs::write(path, record.to_string()).unwrap();
}

fn last_used(record: &Path, hours_ago: u32) {
    let file = File::options().write(true).open(record).unwrap();
    let then = SystemTime::now() - HOUR * hours_ago;
    file.set_modified(then).unwrap();
}

#[tokio::test]
async fn a_run_resumes_after_a_quit_unless_it_was_cancelled() {
    const ROWS: u64 = 400;
    let gavel = Gavel::with_model().await;
    let mut ids = Vec::new();
    for ending in ["sheet", "job", "quit"] {
        let sheet = Sheet::add(&gavel, "a.csv", numbered(ROWS as usize)).await;
        let started = sheet.post("/run", asking(questions())).await.ok();
        let job = json!({"id": started["run"]["job"]});
        match ending {
            "sheet" => drop(sheet.post("/cancel", json!({})).await.ok()),
            "job" => drop(gavel.post("/api/jobs/cancel", job).await.ok()),
            _ => {
                eventually(async || {
                    sheet.rows("").await["rows"][0]["answers"]
                        .get("team")
                        .map(drop)
                })
                .await
            }
        }
        ids.push(sheet.id);
    }
    let gavel = restart(gavel, || ()).await;
    let gavel = &gavel;
    let sheets = Vec::from_iter(ids.into_iter().map(|id| Sheet { gavel, id }));
    assert_eq!(sheets[2].stopped().await["run"]["answered"], ROWS);
    assert_eq!(
        gavel.get("/api/jobs").await.ok()["jobs"][0]["kind"],
        "sheet"
    );
    let lines = fs::read_to_string(sheets[2].file("answers")).unwrap();
    assert_eq!(lines.lines().count() as u64, ROWS);
    for cancelled in &sheets[..2] {
        let sheet = cancelled.get("").await.ok();
        assert_eq!(sheet["state"], "paused");
        assert!(sheet["run"]["answered"].as_u64().unwrap() < ROWS);
    }
    assert_eq!(sheets[0].run(json!({})).await["run"]["answered"], ROWS);
}

#[tokio::test]
async fn failed_rows_are_tried_again_and_the_job_says_how_many_remain() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, TICKETS).await;
    let (before, answers, id) = (sheet.rows("").await, sheet.file("answers"), sheet.id);
    // As if the model had failed on row 1.
    let gavel = restart(gavel, || {
        let text = fs::read_to_string(&answers).unwrap();
        let mut lines = Vec::from_iter(text.lines());
        lines[1] = r#"{"row":1,"error":"the model failed to answer","answers":[]}"#;
        fs::write(&answers, lines.join("\n") + "\n").unwrap();
    })
    .await;
    let sheet = Sheet { gavel: &gavel, id };
    assert_eq!(sheet.get("").await.ok()["run"]["failed"], 2);
    let started = sheet.post("/run", json!({})).await.ok();
    assert_eq!(started["state"], "running");
    let job = gavel.ended(&json!({"id": started["run"]["job"]})).await;
    // The row without a text remains.
    assert_eq!([&job["completed"], &job["failed"]], [5, 1]);

    let id = sheet.id;
    let gavel = restart(gavel, || ()).await;
    let after = Sheet { gavel: &gavel, id }.rows("").await;
    let team = |page: &Value| page["rows"][1]["answers"]["team"]["option"].as_u64();
    assert_eq!(team(&after), team(&before));
    assert_eq!(after["rows"][3], before["rows"][3]);
}

#[tokio::test]
async fn a_run_does_not_resume_by_itself_on_another_model_of_its_name() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, TICKETS).await;
    let [record, answers] = ["sheet", "answers"].map(|name| sheet.file(name));
    gavel.import("tiny", "nli-deberta").await;
    let id = sheet.id;
    let gavel = restart(gavel, || {
        let text = fs::read_to_string(&answers).unwrap();
        fs::write(&answers, text.split_inclusive('\n').next().unwrap()).unwrap();
        change_record(&record, "running", json!(true));
    })
    .await;
    let now = Sheet { gavel: &gavel, id }.stopped().await;
    assert_eq!(
        json!([
            now["state"],
            now["run"]["answered"],
            now["run"]["model_changed"]
        ]),
        json!(["paused", 1, true])
    );
}

#[tokio::test]
async fn a_torn_last_line_costs_only_itself() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, TICKETS).await;
    sheet.label(0, "team", Some(1)).await;
    let before = sheet.rows("").await;
    sheet.label(1, "team", Some(2)).await;
    let [record, answers, labels] = ["sheet", "answers", "labels"].map(|name| sheet.file(name));
    let (id, abandoned) = (sheet.id, gavel.home.path().join("sheets/abc"));
    let gavel = restart(gavel, || {
        for path in [answers, labels] {
            let bytes = fs::read(&path).unwrap();
            fs::write(path, &bytes[..bytes.len() - 9]).unwrap();
        }
        change_record(&record, "running", json!(true));
        fs::create_dir(&abandoned).unwrap();
    })
    .await;
    assert!(!abandoned.exists());
    let sheet = Sheet { gavel: &gavel, id };
    assert_eq!(sheet.stopped().await["state"], "done");
    let after = sheet.rows("").await;
    assert_eq!(
        after["rows"].as_array().unwrap()[..4],
        before["rows"].as_array().unwrap()[..4]
    );
    sheet.label(4, "team", Some(0)).await;

    let id = sheet.id;
    let gavel = restart(gavel, || ()).await;
    let sheet = Sheet { gavel: &gavel, id }.get("").await.ok();
    assert_eq!(
        [&sheet["run"]["answered"], &sheet["labelled"]["team"]],
        [4, 2]
    );
}

#[tokio::test]
async fn a_sheet_goes_thirty_days_after_its_last_use() {
    let gavel = Gavel::start().await;
    let mut records = Vec::new();
    for hours_ago in [30 * 24 + 1, 30 * 24 - 1, 30 * 24 + 1] {
        let sheet = Sheet::add(&gavel, "a.csv", TICKETS).await;
        records.push(sheet.file("sheet"));
        last_used(&sheet.file("sheet"), hours_ago);
        if records.len() == 3 {
            sheet.rows("").await;
        }
    }
    gavel.owner_get("/api/sheets").await.ok();
    tokio::time::pause();
    tokio::time::advance(HOUR).await;
    tokio::time::resume();
    eventually(async || (folders(&gavel) == 2).then_some(())).await;
    assert!(!records[0].exists());

    let gavel = restart(gavel, || last_used(&records[1], 30 * 24 + 1)).await;
    eventually(async || (folders(&gavel) == 1).then_some(())).await;
    assert!(records[2].exists());
}

#[tokio::test]
async fn a_newer_format_is_refused_untouched_and_can_be_deleted() {
    let gavel = Gavel::start().await;
    let sheet = Sheet::add(&gavel, "a.csv", TICKETS).await;
    let (record, id) = (sheet.file("sheet"), sheet.id);
    let gavel = restart(gavel, || change_record(&record, "format", json!(2))).await;
    let (sheet, bytes) = (Sheet { gavel: &gavel, id }, fs::read(&record).unwrap());
    let refusal = sheet.get("").await.refused(500, "STORAGE_ERROR");
    assert!(refusal["error"].as_str().unwrap().contains("newer Gavel"));
    assert_eq!(
        gavel.owner_get("/api/sheets").await.ok()["sheets"],
        json!([])
    );
    assert_eq!(fs::read(&record).unwrap(), bytes);
    send(gavel.as_owner(Method::DELETE, &sheet.path("")))
        .await
        .ok();
    sheet.get("").await.refused(404, "NOT_FOUND");
    let outside = gavel.owner_get("/api/sheets/..%2Fsheets").await;
    outside.refused(404, "NOT_FOUND");
}

#[tokio::test]
async fn saved_texts_are_this_users_alone_and_one_call_erases_them() {
    let gavel = Gavel::with_model().await;
    let sheet = Sheet::answered(&gavel, TICKETS).await;
    sheet.label(0, "team", Some(1)).await;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let files = ["sheet", "source", "rows", "answers", "features", "labels"];
        let files = files.map(|name| sheet.file(name));
        for path in files[0]
            .ancestors()
            .take(3)
            .chain(files.iter().map(|path| &**path))
        {
            let mode = fs::metadata(path).unwrap().permissions().mode();
            assert_eq!(mode & 0o077, 0, "{}", path.display());
        }
    }
    let running = Sheet::add(&gavel, "a.csv", numbered(2_000)).await;
    running.post("/run", asking(questions())).await.ok();
    let draft = json!({"name": "playground", "draft": "Where is my order?"});
    gavel.owner_post("/api/drafts", draft).await.ok();

    send(gavel.as_owner(Method::DELETE, "/api/saved-texts"))
        .await
        .ok();
    assert_eq!(folders(&gavel), 0);
    assert_eq!(
        gavel.owner_get("/api/drafts").await.ok()["drafts"],
        json!({})
    );
    assert_eq!(
        gavel.get("/api/jobs").await.ok()["jobs"][0]["state"],
        "cancelled"
    );
}
