//! A folder of pictures as a sheet: its files' names, and then each one's bytes.

use axum::Json as Reply;
use axum::extract::{Path, Request};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use gavel_api::{BYTES, Code, PictureSheet, PictureSheetRequest};
use gavel_picture::Format;
use gavel_sheets::PictureSize;
use gavel_table::MAX_PICTURE_BYTES;
use serde::Deserialize;
use utoipa::IntoParams;

use super::incoming::{FileBytes, Incoming};
use crate::error::{ApiError, CodeExt};
use crate::guard::Caller::Owner;
use crate::request::params::{self, Params};
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Replied, Route};

pub(super) fn routes() -> Vec<Route> {
    let of_row = "/api/sheets/{id}/pictures/{row}";
    vec![
        Route::post("/api/sheets/pictures", Owner, add)
            .about("Add a sheet with a row for each picture among a folder's files")
            .takes::<PictureSheetRequest>()
            .gives::<PictureSheet>(),
        Route::post(of_row, Owner, upload)
            .about("Send a row's picture; the body is the file's bytes")
            .takes_as::<FileBytes>(BYTES),
        Route::get(of_row, Owner, show)
            .about("Get a row's picture")
            .asks::<PictureParams>()
            .streams::<FileBytes>("image/*"),
    ]
}

#[derive(Deserialize, IntoParams)]
struct PictureParams {
    /// At most 192 pixels a side.
    #[serde(default, deserialize_with = "params::flag")]
    #[param(required = false)]
    thumbnail: bool,
}

impl FromFields for PictureSheetRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let name = fields.required("name", Fields::string);
        Some(PictureSheetRequest {
            files: fields.required("files", Fields::strings)?,
            name: name?,
        })
    }
}

async fn add(app: App, Body(folder): Body<PictureSheetRequest>) -> Replied<PictureSheet> {
    Ok(Reply(app.sheets.add_pictures(folder).await?))
}

async fn upload(
    app: App,
    Path((id, row)): Path<(String, String)>,
    request: Request,
) -> Result<(), ApiError> {
    let (row, mut incoming, mut file) = (parse_row(&row)?, Incoming::of(request)?, Vec::new());
    // Too large a file fails only its row, so its sender is heard out and goes on to the next.
    while let Some(chunk) = incoming.next().await? {
        if file.len() <= MAX_PICTURE_BYTES {
            file.extend_from_slice(&chunk);
        }
    }
    Ok(app.sheets.add_row_picture(&id, row, file).await?)
}

async fn show(
    app: App,
    Path((id, row)): Path<(String, String)>,
    Params(PictureParams { thumbnail }): Params<PictureParams>,
) -> Result<impl IntoResponse, ApiError> {
    let size = match thumbnail {
        true => PictureSize::Thumbnail,
        false => PictureSize::Kept,
    };
    let file = app.sheets.row_picture(&id, parse_row(&row)?, size).await?;
    let file = file.ok_or_else(|| Code::NotFound.error("this row has no readable picture"))?;
    let media_type = Format::of(&file).map_or(BYTES, Format::media_type);
    // A copy in a browser's cache would outlast the sheet.
    let headers = [(CONTENT_TYPE, media_type), (CACHE_CONTROL, "no-store")];
    Ok((headers, file))
}

fn parse_row(row: &str) -> Result<usize, ApiError> {
    (row.parse()).map_err(|_| params::wrong("row: it is a number, and the first is 0"))
}
