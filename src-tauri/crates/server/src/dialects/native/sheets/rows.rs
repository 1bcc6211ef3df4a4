//! A page of a sheet's rows, and the counts for its charts.

use axum::Json as Reply;
use axum::extract::{Path, State};
use axum::http::Method;
use gavel_api::{SheetRows, SheetSummary, SheetTally};
use gavel_sheets::{RowQuery, RowSort, RowStatus};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::render;
use crate::error::ApiError;
use crate::guard::Caller::Owner;
use crate::request::params::{self, Params};
use crate::routing::{App, Route};

const USUAL_LIMIT: usize = 100;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/sheets/{id}/rows", Owner, rows)
            .about("Get a page of rows with their answers, sorted and filtered")
            .asks::<RowParams>()
            .gives::<SheetRows>(),
        Route::new(Method::GET, "/api/sheets/{id}/summary", Owner, summary)
            .about("Count the rows that got each option")
            .gives::<SheetSummary>(),
    ]
}

#[derive(Deserialize, IntoParams)]
struct RowParams {
    offset: Option<usize>,
    /// 100 if absent, and at most 1,000.
    limit: Option<usize>,
    /// `column:N`, `answer:ID` or `confidence:ID`. Rows without a value come last.
    sort: Option<String>,
    #[serde(default, deserialize_with = "params::flag")]
    #[param(required = false)]
    descending: bool,
    /// Looked for in every cell, whatever its case.
    search: Option<String>,
    /// The question that `option` and `status` are about.
    question: Option<String>,
    option: Option<usize>,
    #[param(inline)]
    status: Option<Status>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Failed,
    Cut,
    Unsure,
    Labelled,
}

async fn rows(
    State(app): State<App>,
    Path(id): Path<String>,
    Params(params): Params<RowParams>,
) -> Result<Reply<SheetRows>, ApiError> {
    let query = RowQuery {
        offset: params.offset.unwrap_or(0),
        limit: params.limit.unwrap_or(USUAL_LIMIT),
        sort: params.sort.as_deref().map(parse_sort).transpose()?,
        descending: params.descending,
        search: params.search,
        question: params.question,
        option: params.option,
        status: params.status.map(|status| match status {
            Status::Failed => RowStatus::Failed,
            Status::Cut => RowStatus::Cut,
            Status::Unsure => RowStatus::Unsure,
            Status::Labelled => RowStatus::Labelled,
        }),
    };
    let page = app.sheets.rows(&id, query).await?;
    Ok(Reply(SheetRows {
        total: page.total,
        rows: page.rows.into_iter().map(render::row).collect(),
    }))
}

fn parse_sort(sort: &str) -> Result<RowSort, ApiError> {
    let sort = match sort.split_once(':') {
        Some(("column", number)) => number.parse().ok().map(RowSort::Column),
        Some(("answer", id)) => Some(RowSort::Answer(id.into())),
        Some(("confidence", id)) => Some(RowSort::Confidence(id.into())),
        _ => None,
    };
    sort.ok_or_else(|| params::wrong("sort: it is column:N, answer:ID or confidence:ID"))
}

async fn summary(
    State(app): State<App>,
    Path(id): Path<String>,
) -> Result<Reply<SheetSummary>, ApiError> {
    let tallies = app.sheets.summary(&id).await?.into_iter();
    let questions = tallies.map(|(id, tally)| {
        let (options, unsure) = (tally.options, tally.unsure);
        (id, SheetTally { options, unsure })
    });
    Ok(Reply(SheetSummary {
        questions: questions.collect(),
    }))
}
