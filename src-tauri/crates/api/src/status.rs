//! The server's version and recent requests, and the owner's token.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Code, Open, Time};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Version {
    pub version: String,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Activity {
    /// Since the server started.
    pub total: u64,
    /// The last 100, newest first.
    #[schema(value_type = Vec<RecordedRequest>)]
    pub requests: VecDeque<RecordedRequest>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct RecordedRequest {
    pub at: Time,
    pub endpoint: String,
    /// Empty if the request failed before it named one.
    pub model: String,
    pub questions: usize,
    /// Nanoseconds.
    pub total_duration: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Code>)]
    pub error: Option<Open<Code>>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneTimeCode {
    pub code: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Token {
    pub token: String,
}
