//! `GET /api/sheets/{id}/check`: how right each model's answers are, by the sheet's labels.

use axum::Json as Reply;
use axum::extract::{Path, State};
use axum::http::Method;
use gavel_decision::check::{self, BaselineComparison, Graded, option_name};
use gavel_decision::round4;
use gavel_service::LabelledQuestion;
use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::ApiError;
use crate::guard::Caller::Owner;
use crate::routes::Route;
use crate::state::App;

const MISTAKE_CHARS: usize = 300;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/sheets/{id}/check", Owner, show)
            .about("Score each model that answered a sheet against its labels")
            .gives::<SheetCheck>(),
    ]
}

#[derive(Serialize, ToSchema)]
struct SheetCheck {
    models: Vec<ModelCheck>,
}

#[derive(Serialize, ToSchema)]
struct ModelCheck {
    model: String,
    /// By id.
    questions: IndexMap<String, CheckReport>,
}

#[derive(Serialize, ToSchema)]
struct CheckReport {
    /// The options' names. Every label and answer here is a place in this list.
    options: Vec<String>,
    /// Those with both a label and an answer.
    rows: usize,
    right: usize,
    accuracy: f64,
    /// The low and high end of Wilson's 95% interval.
    interval: [f64; 2],
    commonest_label: usize,
    /// The accuracy of always guessing the commonest label.
    guessing: f64,
    /// Rows by label, then by answer.
    confusion: Vec<Vec<usize>>,
    /// Each tenth of the top probability that has rows, lowest first.
    calibration: Vec<CalibrationBin>,
    calibration_error: f64,
    /// The ten surest wrong answers, surest first.
    mistakes: Vec<Mistake>,
    /// Null unless one is shown to help.
    #[schema(required)]
    threshold: Option<Threshold>,
    verdict: CheckVerdict,
    sentence: String,
    /// Some rows were labelled because a model was unsure of them, so they are no fair sample.
    biased: bool,
    /// This model was taught on some of these rows, so the figures flatter it.
    taught: bool,
}

#[derive(Serialize, ToSchema)]
struct CalibrationBin {
    from: f64,
    to: f64,
    rows: usize,
    mean_probability: f64,
    accuracy: f64,
}

#[derive(Serialize, ToSchema)]
struct Mistake {
    /// The row's `index`.
    row: usize,
    /// The first 300 characters of what the model read.
    text: String,
    label: usize,
    answer: usize,
    confidence: f64,
}

/// What comes of trusting only the answers with at least this confidence.
#[derive(Serialize, ToSchema)]
struct Threshold {
    confidence: f64,
    rows: usize,
    /// Their share of all the rows.
    coverage: f64,
    accuracy: f64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum CheckVerdict {
    TooFewRows,
    NoBetterThanGuessing,
    BetterThanGuessing,
}

async fn show(
    State(app): State<App>,
    Path(id): Path<String>,
) -> Result<Reply<SheetCheck>, ApiError> {
    let mut models = Vec::new();
    for run in app.service.sheet_labelled(&id).await? {
        let mut questions = IndexMap::new();
        for (id, labelled) in run.questions {
            let taught = app.service.rows_taught(&run.model, &labelled).await? > 0;
            questions.insert(id, CheckReport::new(&labelled, taught));
        }
        let model = run.model.to_string();
        models.push(ModelCheck { model, questions });
    }
    Ok(Reply(SheetCheck { models }))
}

impl CheckReport {
    fn new(LabelledQuestion { question, rows, .. }: &LabelledQuestion, taught: bool) -> Self {
        let graded = rows.iter().enumerate().map(|(place, row)| Graded {
            row: place,
            probabilities: row.probabilities.clone(),
            label: row.label,
        });
        let report = check::check(&graded.collect::<Vec<_>>(), question.option_count());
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
        Self {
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
            verdict: report.comparison.into(),
            sentence: report.sentence,
            biased: rows.iter().any(|row| !row.is_random),
            taught,
        }
    }
}

impl From<check::Bin> for CalibrationBin {
    fn from(bin: check::Bin) -> Self {
        Self {
            from: bin.from,
            to: bin.to,
            rows: bin.accuracy.of,
            mean_probability: round4(bin.mean_probability),
            accuracy: round4(bin.accuracy.value()),
        }
    }
}

impl From<check::Threshold> for Threshold {
    fn from(threshold: check::Threshold) -> Self {
        Self {
            confidence: threshold.confidence,
            rows: threshold.coverage.count,
            coverage: round4(threshold.coverage.value()),
            accuracy: round4(threshold.accuracy.value()),
        }
    }
}

impl From<BaselineComparison> for CheckVerdict {
    fn from(verdict: BaselineComparison) -> Self {
        match verdict {
            BaselineComparison::TooFewRows => Self::TooFewRows,
            BaselineComparison::NoBetterThanGuessing => Self::NoBetterThanGuessing,
            BaselineComparison::BetterThanGuessing => Self::BetterThanGuessing,
        }
    }
}
