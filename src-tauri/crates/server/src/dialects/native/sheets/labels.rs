//! A sheet's labels: giving them, checking answers against them, and teaching from them.

use axum::Json as Reply;
use axum::extract::Path;
use gavel_api::{
    ColumnLabels, Job, LabelColumnRequest, LabelRequest, ReviewRows, SheetCheck, SheetExamples,
    SheetExamplesRequest, SheetLabel, TeachRequest, Teaching,
};
use gavel_decision::{Json, Location, Problem};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::dialects::native::jobs;
use crate::error::ApiError;
use crate::guard::Caller::Owner;
use crate::request::params::Params;
use crate::request::{Body, Fields, FromFields, index};
use crate::routing::{App, Replied, Route};

const USUAL_LIMIT: usize = 20;

pub(super) fn routes() -> Vec<Route> {
    let column = "/api/sheets/{id}/labels/column";
    vec![
        Route::post("/api/sheets/{id}/labels", Owner, label)
            .about("Label a row, or take its label away")
            .takes::<LabelRequest>(),
        Route::post(column, Owner, label_from_column)
            .about("Take a question's labels from a column")
            .takes::<LabelColumnRequest>()
            .gives::<ColumnLabels>(),
        Route::get("/api/sheets/{id}/review", Owner, review)
            .about("Get the unlabelled rows most worth labelling")
            .asks::<ReviewParams>()
            .gives::<ReviewRows>(),
        Route::get("/api/sheets/{id}/check", Owner, check)
            .about("Score each model that answered a sheet against its labels")
            .gives::<SheetCheck>(),
        Route::post("/api/sheets/{id}/examples", Owner, save_examples)
            .about("Add a sheet's labelled rows to its preset, as examples")
            .takes::<SheetExamplesRequest>()
            .gives::<SheetExamples>(),
        Route::post("/api/sheets/{id}/teach", Owner, teach)
            .about("Start teaching the model of a sheet's last run from its labels")
            .takes::<TeachRequest>()
            .gives::<Job>(),
        Route::get("/api/sheets/{id}/teaching", Owner, last_teaching)
            .about("Get what came of the last teaching from a sheet, or null")
            .gives::<Teaching>(),
    ]
}

#[derive(Deserialize, IntoParams)]
struct ReviewParams {
    /// The first question if absent.
    question: Option<String>,
    /// 20 if absent, and at most 1,000.
    limit: Option<usize>,
}

impl FromFields for LabelRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let row = fields.required("row", Fields::index);
        let question = fields.required("question", Fields::string);
        Some(LabelRequest {
            option: fields.take("option", sheet_label),
            random: fields.flag("random"),
            row: row?,
            question: question?,
        })
    }
}

fn sheet_label(value: Json, at: &Location) -> Result<SheetLabel, Problem> {
    let Json::Array(items) = value else {
        return index(value, at).map(SheetLabel::One);
    };
    let options = (items.into_iter().enumerate()).map(|(place, item)| index(item, &at.join(place)));
    options.collect::<Result<_, _>>().map(SheetLabel::Several)
}

impl FromFields for SheetExamplesRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let name = fields.string("name");
        Some(SheetExamplesRequest { name })
    }
}

impl FromFields for LabelColumnRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let question = fields.required("question", Fields::string);
        Some(LabelColumnRequest {
            column: fields.required("column", Fields::string)?,
            question: question?,
        })
    }
}

impl FromFields for TeachRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let name = fields.required("name", Fields::model);
        Some(TeachRequest {
            start_over: fields.flag("start_over"),
            name: name?,
        })
    }
}

async fn label(
    app: App,
    Path(id): Path<String>,
    Body(request): Body<LabelRequest>,
) -> Result<(), ApiError> {
    Ok(app.sheets.label_row(&id, request).await?)
}

async fn label_from_column(
    app: App,
    Path(id): Path<String>,
    Body(request): Body<LabelColumnRequest>,
) -> Replied<ColumnLabels> {
    Ok(Reply(app.sheets.label_from_column(&id, request).await?))
}

async fn review(
    app: App,
    Path(id): Path<String>,
    Params(params): Params<ReviewParams>,
) -> Replied<ReviewRows> {
    let limit = params.limit.unwrap_or(USUAL_LIMIT);
    Ok(Reply(app.sheets.review(&id, params.question, limit).await?))
}

async fn check(app: App, Path(id): Path<String>) -> Replied<SheetCheck> {
    Ok(Reply(app.sheets.check(&id).await?))
}

async fn save_examples(
    app: App,
    Path(id): Path<String>,
    Body(request): Body<SheetExamplesRequest>,
) -> Replied<SheetExamples> {
    Ok(Reply(app.sheets.save_examples(&id, request.name).await?))
}

async fn teach(
    app: App,
    Path(id): Path<String>,
    Body(request): Body<TeachRequest>,
) -> Replied<Job> {
    let job = app.sheets.start_teaching(&id, request).await?;
    Ok(Reply(jobs::render(job)))
}

async fn last_teaching(app: App, Path(id): Path<String>) -> Replied<Option<Teaching>> {
    Ok(Reply(app.sheets.last_teaching(&id).await?))
}
