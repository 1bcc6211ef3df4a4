//! A request's query string, refused in our own error body when it is wrong.

use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use gavel_api::Code;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

use crate::error::{ApiError, CodeExt};

pub(crate) struct Params<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        match Query::try_from_uri(&parts.uri) {
            Ok(Query(params)) => Ok(Params(params)),
            Err(refusal) => Err(wrong(&refusal.body_text())),
        }
    }
}

pub(crate) fn wrong(message: &str) -> ApiError {
    Code::InvalidRequest.error(message)
}

/// A name without a value counts as true.
pub(crate) fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    match String::deserialize(deserializer)?.as_str() {
        "" | "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(D::Error::custom("it is true or false")),
    }
}
