//! `multipart/form-data` as TypeSafe's SDK sends it: the JSON as the part `request`, then files.

use std::convert::Infallible;

use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use futures_util::stream;
use gavel_api::{Code, MAX_IMAGES};
use gavel_decision::Location;
use indexmap::IndexMap;
use multer::Multipart;

use crate::error::{ApiError, CodeExt};

/// Files by their parts' names.
pub(crate) type Parts = IndexMap<String, Vec<u8>>;

/// `None` unless the body is said to be a form of parts.
pub(crate) fn boundary(headers: &HeaderMap) -> Option<String> {
    multer::parse_boundary(headers.get(CONTENT_TYPE)?.to_str().ok()?).ok()
}

/// The part `request`, and all the others.
pub(crate) async fn split(body: Vec<u8>, boundary: String) -> Result<(Vec<u8>, Parts), ApiError> {
    let invalid = |why: &str| Code::InvalidJson.error(format!("the multipart body {why}"));
    let damaged = |_| invalid("is damaged or cut short");
    let mut form = Multipart::new(stream::iter([Ok::<_, Infallible>(body)]), boundary);
    let mut parts = Parts::new();
    while let Some(part) = form.next_field().await.map_err(damaged)? {
        if parts.len() > MAX_IMAGES {
            let message = format!("there are more than {MAX_IMAGES} images; send fewer");
            let at = Location::field("assets");
            return Err(vec![at.problem("too_long", message)].into());
        }
        let name = part.name().unwrap_or_default().to_owned();
        let content = part.bytes().await.map_err(damaged)?;
        if parts.insert(name, content.to_vec()).is_some() {
            return Err(invalid("has two parts of one name"));
        }
    }
    let request = parts.shift_remove("request");
    let request = request.ok_or_else(|| invalid("needs its JSON in a part named `request`"))?;
    Ok((request, parts))
}
