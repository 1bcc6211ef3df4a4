//! Labelling a sheet's rows, one at a time or from a column.

use axum::Json as Reply;
use axum::extract::{Path, State};
use axum::http::Method;
use gavel_api::{
    ColumnLabels, LabelColumnRequest, LabelRequest, ReviewRow, ReviewRows, UnknownLabel,
};
use gavel_sheets::LabelChange;
use serde::Deserialize;
use utoipa::IntoParams;

use super::render;
use crate::error::ApiError;
use crate::guard::Caller::Owner;
use crate::request::params::Params;
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Route};

const USUAL_LIMIT: usize = 20;

pub(super) fn routes() -> Vec<Route> {
    let column = "/api/sheets/{id}/labels/column";
    vec![
        Route::new(Method::POST, "/api/sheets/{id}/labels", Owner, label)
            .about("Label a row, or take its label away")
            .takes::<LabelRequest>(),
        Route::new(Method::POST, column, Owner, label_from_column)
            .about("Take a question's labels from a column")
            .takes::<LabelColumnRequest>()
            .gives::<ColumnLabels>(),
        Route::new(Method::GET, "/api/sheets/{id}/review", Owner, review)
            .about("Get the unlabelled rows most worth labelling")
            .asks::<ReviewParams>()
            .gives::<ReviewRows>(),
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
            option: fields.index("option"),
            random: fields.flag("random"),
            row: row?,
            question: question?,
        })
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

async fn label(
    State(app): State<App>,
    Path(id): Path<String>,
    Body(request): Body<LabelRequest>,
) -> Result<(), ApiError> {
    let change = LabelChange {
        row: request.row,
        question: request.question,
        option: request.option,
        is_random: request.random.unwrap_or(false),
    };
    Ok(app.sheets.label_row(&id, change).await?)
}

async fn label_from_column(
    State(app): State<App>,
    Path(id): Path<String>,
    Body(LabelColumnRequest { question, column }): Body<LabelColumnRequest>,
) -> Result<Reply<ColumnLabels>, ApiError> {
    let found = app.sheets.label_from_column(&id, question, column).await?;
    let unknown = found.unknown.into_iter();
    Ok(Reply(ColumnLabels {
        matched: found.matched,
        empty: found.empty,
        unknown: unknown
            .map(|(text, rows)| UnknownLabel { text, rows })
            .collect(),
    }))
}

async fn review(
    State(app): State<App>,
    Path(id): Path<String>,
    Params(params): Params<ReviewParams>,
) -> Result<Reply<ReviewRows>, ApiError> {
    let limit = params.limit.unwrap_or(USUAL_LIMIT);
    let picked = app.sheets.review(&id, params.question, limit);
    let rows = picked.await?.into_iter().map(|picked| ReviewRow {
        row: render::row(picked.row),
        random: picked.is_random,
    });
    Ok(Reply(ReviewRows {
        rows: rows.collect(),
    }))
}
