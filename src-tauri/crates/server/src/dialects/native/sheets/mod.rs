//! `/api/sheets`: files of rows that are answered, labelled and exported. All are the owner's.

mod check;
mod files;
mod incoming;
mod labels;
mod pictures;
mod render;
mod rows;
mod teach;

use axum::Json as Reply;
use axum::extract::{Path, State};
use axum::http::Method;
use gavel_api::{Sheet, SheetRunRequest, Sheets};
use gavel_decision::Location;
use gavel_sheets as sheets;

use crate::error::ApiError;
use crate::guard::Caller::Owner;
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    let own = vec![
        Route::new(Method::GET, "/api/sheets", Owner, list)
            .about("List the sheets, newest first")
            .gives::<Sheets>(),
        Route::new(Method::GET, "/api/sheets/{id}", Owner, show)
            .about("Get a sheet")
            .gives::<Sheet>(),
        Route::new(Method::POST, "/api/sheets/{id}/run", Owner, run)
            .about("Start answering a sheet's rows; `{}` resumes")
            .takes::<SheetRunRequest>()
            .gives::<Sheet>(),
        Route::new(Method::POST, "/api/sheets/{id}/cancel", Owner, cancel)
            .about("Stop a sheet's run, and keep what is done")
            .gives::<Sheet>(),
        Route::new(Method::DELETE, "/api/sheets/{id}", Owner, delete)
            .about("Erase a sheet with its answers and labels"),
        Route::new(Method::DELETE, "/api/saved-texts", Owner, erase)
            .about("Erase all sheets, all drafts, and the texts that taught models keep"),
    ];
    let groups = [
        own,
        files::routes(),
        pictures::routes(),
        rows::routes(),
        labels::routes(),
        teach::routes(),
        check::routes(),
    ];
    groups.into_iter().flatten().collect()
}

impl FromFields for SheetRunRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        if fields.has("questions") && fields.has("preset") {
            let message = "Send either questions or a preset, not both";
            fields.note(Location::field("preset").problem("value_error", message));
        }
        Some(SheetRunRequest {
            model: fields.model("model"),
            preset: fields.string("preset"),
            questions: fields.questions_as_sent("questions"),
            columns: fields.strings("columns"),
            read_all: fields.flag("read_all"),
        })
    }
}

async fn list(State(app): State<App>) -> Result<Reply<Sheets>, ApiError> {
    let sheets = app.sheets.list().await?.into_iter();
    Ok(Reply(Sheets {
        sheets: sheets.map(render::sheet).collect(),
    }))
}

async fn show(State(app): State<App>, Path(id): Path<String>) -> Result<Reply<Sheet>, ApiError> {
    Ok(Reply(render::sheet(app.sheets.get(&id).await?)))
}

async fn run(
    State(app): State<App>,
    Path(id): Path<String>,
    Body(request): Body<SheetRunRequest>,
) -> Result<Reply<Sheet>, ApiError> {
    let request = sheets::RunRequest {
        model: request.model,
        preset: request.preset,
        questions: request.questions,
        columns: request.columns,
        read_all: request.read_all,
    };
    Ok(Reply(render::sheet(app.sheets.run(&id, request).await?)))
}

async fn cancel(State(app): State<App>, Path(id): Path<String>) -> Result<Reply<Sheet>, ApiError> {
    Ok(Reply(render::sheet(app.sheets.cancel(&id).await?)))
}

async fn delete(State(app): State<App>, Path(id): Path<String>) -> Result<(), ApiError> {
    Ok(app.sheets.delete(&id).await?)
}

async fn erase(State(app): State<App>) -> Result<(), ApiError> {
    Ok(app.sheets.erase_saved_texts().await?)
}
