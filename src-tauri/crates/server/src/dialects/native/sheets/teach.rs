//! Teaching a model from a sheet's labels.

use axum::Json as Reply;
use axum::extract::{Path, State};
use axum::http::Method;
use gavel_api::Open::Known;
use gavel_api::{Job, TeachRequest, Teaching, TeachingQuestion};
use gavel_sheets::SheetTeaching;

use crate::dialects::native::jobs;
use crate::error::ApiError;
use crate::guard::Caller::Owner;
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::POST, "/api/sheets/{id}/teach", Owner, start)
            .about("Start teaching the model of a sheet's last run from its labels")
            .takes::<TeachRequest>()
            .gives::<Job>(),
        Route::new(Method::GET, "/api/sheets/{id}/teaching", Owner, last)
            .about("Get what came of the last teaching from a sheet, or null")
            .gives::<Teaching>(),
    ]
}

impl FromFields for TeachRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let name = fields.required("name", Fields::model)?;
        Some(TeachRequest { name })
    }
}

fn teaching(SheetTeaching { report, reworded }: SheetTeaching) -> Teaching {
    let questions = report.questions.into_iter().map(|it| TeachingQuestion {
        reworded: reworded.contains(&it.id),
        id: it.id,
        labels: it.labels,
        estimate: it.estimate.into(),
        kept: it.kept,
        finding: Known(it.finding),
        sentence: it.sentence,
    });
    Teaching {
        model: report.model,
        from: report.from,
        saved: report.saved,
        reworded: !reworded.is_empty(),
        questions: questions.collect(),
    }
}

async fn start(
    State(app): State<App>,
    Path(id): Path<String>,
    Body(request): Body<TeachRequest>,
) -> Result<Reply<Job>, ApiError> {
    let job = app.sheets.start_teaching(&id, request.name).await?;
    Ok(Reply(jobs::render(job)))
}

async fn last(
    State(app): State<App>,
    Path(id): Path<String>,
) -> Result<Reply<Option<Teaching>>, ApiError> {
    Ok(Reply(app.sheets.last_teaching(&id).await?.map(teaching)))
}
