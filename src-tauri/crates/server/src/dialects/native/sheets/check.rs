//! `GET /api/sheets/{id}/check`: how right each model's answers are, by the sheet's labels.

use axum::Json as Reply;
use axum::extract::{Path, State};
use axum::http::Method;
use gavel_api::Open::Known;
use gavel_api::{CheckReport, Mistake, ModelCheck, SheetCheck};
use gavel_decision::check::option_name;
use gavel_decision::round4;
use gavel_sheets::CheckedQuestion;

use crate::error::ApiError;
use crate::guard::Caller::Owner;
use crate::routing::{App, Route};

const MISTAKE_CHARS: usize = 300;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/sheets/{id}/check", Owner, show)
            .about("Score each model that answered a sheet against its labels")
            .gives::<SheetCheck>(),
    ]
}

async fn show(
    State(app): State<App>,
    Path(id): Path<String>,
) -> Result<Reply<SheetCheck>, ApiError> {
    let models = app
        .sheets
        .check(&id)
        .await?
        .into_iter()
        .map(|run| ModelCheck {
            model: run.model.to_string(),
            questions: (run.questions.into_iter().map(|(id, it)| (id, report(it)))).collect(),
        });
    let models = models.collect();
    Ok(Reply(SheetCheck { models }))
}

fn report(checked: CheckedQuestion) -> CheckReport {
    let (question, rows, report) = (
        &checked.labelled.question,
        &checked.labelled.rows,
        checked.report,
    );
    let mistakes = report.mistakes.iter().map(|mistake| {
        let row = &rows[mistake.row];
        Mistake {
            row: row.row,
            text: row.state.to_text().chars().take(MISTAKE_CHARS).collect(),
            label: mistake.label,
            answer: mistake.answer,
            confidence: mistake.confidence,
        }
    });
    let (low, high) = report.accuracy.interval();
    CheckReport {
        options: (0..question.option_count())
            .map(|option| option_name(question, option))
            .collect(),
        rows: report.accuracy.of,
        right: report.accuracy.count,
        accuracy: round4(report.accuracy.value()),
        interval: [low, high].map(round4),
        commonest_label: report.commonest_label,
        guessing: round4(report.guessing.value()),
        mistakes: mistakes.collect(),
        confusion: report.confusion,
        calibration: report.calibration.into_iter().map(Into::into).collect(),
        calibration_error: round4(report.calibration_error),
        threshold: report.threshold.map(Into::into),
        verdict: Known(report.comparison.into()),
        sentence: report.sentence,
        biased: rows.iter().any(|row| !row.is_random),
        taught: checked.is_taught,
    }
}
