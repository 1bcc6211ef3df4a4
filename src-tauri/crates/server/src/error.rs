//! The one error body, and the status and code that each failure gets.

use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use gavel_decision::{Json, Location, Problem, Step};
use gavel_service::{Misfit, ServiceError, TeachError};
use gavel_store::{ErrorKind, StoreError};
use gavel_table::TableError;
use serde::Serialize;
use utoipa::ToSchema;

/// What a client branches on. It treats a code that it does not know by the HTTP status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = ErrorCode)]
pub(crate) enum Code {
    InvalidJson,
    Unauthorized,
    Forbidden,
    ModelNotFound,
    NotFound,
    MethodNotAllowed,
    OperationInProgress,
    Cancelled,
    PortUnavailable,
    RequestTimeout,
    RequestTooLarge,
    UnsupportedEncoding,
    InvalidRequest,
    TooManyOptions,
    InputTooLong,
    StateTruncated,
    ModelLoadFailed,
    InferenceFailed,
    StorageError,
    Internal,
    UnsupportedModel,
    NotImplemented,
    RegistryError,
    DigestMismatch,
    QueueFull,
    NotReady,
    ShuttingDown,
    DeadlineExceeded,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct ApiError {
    pub error: String,
    pub code: Code,
    /// Every problem of a 422.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    detail: Vec<ErrorDetail>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
struct ErrorDetail {
    /// `"body"`, then the keys and indexes that lead to the value.
    #[schema(value_type = Vec<Value>)]
    loc: Vec<Step>,
    msg: String,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    ctx: Option<Json>,
}

impl Code {
    pub fn error(self, message: impl ToString) -> ApiError {
        ApiError {
            error: message.to_string(),
            code: self,
            detail: Vec::new(),
        }
    }

    fn with_problems(self, problems: Vec<Problem>) -> ApiError {
        let error = Problem::summary(&problems);
        let detail = problems
            .into_iter()
            .take(Problem::MAX_LISTED)
            .map(|problem| ErrorDetail {
                loc: [&["body".into()], problem.location.steps()].concat(),
                msg: problem.message,
                r#type: problem.kind,
                ctx: problem.context.map(|context| *context),
            });
        ApiError {
            error,
            code: self,
            detail: detail.collect(),
        }
    }

    pub fn status(self) -> StatusCode {
        match self {
            Self::InvalidJson => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::Forbidden => StatusCode::FORBIDDEN,
            Self::ModelNotFound | Self::NotFound => StatusCode::NOT_FOUND,
            Self::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Self::OperationInProgress | Self::Cancelled | Self::PortUnavailable => {
                StatusCode::CONFLICT
            }
            Self::RequestTimeout => StatusCode::REQUEST_TIMEOUT,
            Self::UnsupportedEncoding => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::RequestTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::InvalidRequest
            | Self::TooManyOptions
            | Self::InputTooLong
            | Self::StateTruncated => StatusCode::UNPROCESSABLE_ENTITY,
            Self::ModelLoadFailed | Self::InferenceFailed | Self::StorageError | Self::Internal => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
            Self::UnsupportedModel | Self::NotImplemented => StatusCode::NOT_IMPLEMENTED,
            Self::RegistryError | Self::DigestMismatch => StatusCode::BAD_GATEWAY,
            Self::QueueFull | Self::NotReady | Self::ShuttingDown => {
                StatusCode::SERVICE_UNAVAILABLE
            }
            Self::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = self.code.status();
        let mut response = (status, axum::Json(&self)).into_response();
        // For the layers that record it, or say it in another dialect.
        response.extensions_mut().insert(self);
        let (name, value) = match status {
            StatusCode::UNAUTHORIZED => (WWW_AUTHENTICATE, "Bearer"),
            StatusCode::SERVICE_UNAVAILABLE => (RETRY_AFTER, "1"),
            _ => return response,
        };
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
        response
    }
}

impl From<Vec<Problem>> for ApiError {
    fn from(problems: Vec<Problem>) -> Self {
        Code::InvalidRequest.with_problems(problems)
    }
}

impl From<ServiceError> for ApiError {
    fn from(error: ServiceError) -> Self {
        let code = match &error {
            ServiceError::Invalid(problems) => return problems.clone().into(),
            ServiceError::DoesNotFit { model, cause } => return misfit(model, cause, &error),
            ServiceError::Store(cause) => return store_error(cause),
            ServiceError::ModelNotFound { .. } | ServiceError::NoDefaultModel => {
                Code::ModelNotFound
            }
            ServiceError::Teaching(TeachError::BaseMissing(_)) => Code::ModelNotFound,
            ServiceError::Teaching(_) => {
                return vec![Location::default().problem("value_error", error)].into();
            }
            ServiceError::JobNotFound => Code::NotFound,
            ServiceError::SheetRunning => Code::OperationInProgress,
            ServiceError::Table(cause) => match **cause {
                TableError::TooLarge(_) => Code::RequestTooLarge,
                TableError::Io(_) | TableError::WriteWorkbook(_) => Code::StorageError,
                _ => return vec![Location::default().problem("value_error", error)].into(),
            },
            ServiceError::NameInUse(_) | ServiceError::Moving | ServiceError::JobsRunning => {
                Code::OperationInProgress
            }
            ServiceError::Unsupported { .. } => Code::UnsupportedModel,
            ServiceError::LoadFailed { .. }
            | ServiceError::TooLarge { .. }
            | ServiceError::LoadTimedOut(_) => Code::ModelLoadFailed,
            ServiceError::InferenceFailed | ServiceError::OutOfMemory(_) => Code::InferenceFailed,
            ServiceError::QueueFull => Code::QueueFull,
            ServiceError::DeadlineExceeded => Code::DeadlineExceeded,
            ServiceError::ShuttingDown => Code::ShuttingDown,
            _ => Code::Internal,
        };
        code.error(error)
    }
}

fn misfit(model: &str, cause: &Misfit, message: &ServiceError) -> ApiError {
    let (state, model) = (Location::field("state"), ("model", Json::from(model)));
    let (code, problem) = match *cause {
        Misfit::TooManyOptions {
            ref question,
            kind,
            options,
            ..
        } => {
            let at = Location::field("questions")
                .join(question.as_str())
                .join(kind.as_str());
            let problem = at.join("criteria").problem("too_many_options", message);
            (
                Code::TooManyOptions,
                problem.with([("options", options.into()), model]),
            )
        }
        Misfit::StateTooLong { tokens, max } => {
            let context = [("max_tokens", max.into()), ("tokens", tokens.into())];
            (
                Code::InputTooLong,
                state.problem("input_too_long", message).with(context),
            )
        }
        Misfit::StateWouldBeCut => (
            Code::StateTruncated,
            state.problem("state_truncated", message).with([model]),
        ),
        _ => (
            Code::InvalidRequest,
            Location::default().problem("value_error", message),
        ),
    };
    code.with_problems(vec![problem])
}

fn store_error(error: &StoreError) -> ApiError {
    let code = match (error, error.kind()) {
        (StoreError::PresetNotFound(_) | StoreError::NothingToRestore(_), _) => Code::NotFound,
        (StoreError::SheetNotFound, _) => Code::NotFound,
        (_, ErrorKind::NotFound) => Code::ModelNotFound,
        (_, ErrorKind::Unsupported) => Code::UnsupportedModel,
        (_, ErrorKind::Registry) => Code::RegistryError,
        (_, ErrorKind::DigestMismatch) => Code::DigestMismatch,
        (_, ErrorKind::Storage | ErrorKind::Locked) => Code::StorageError,
        (_, ErrorKind::Forbidden) => Code::Forbidden,
        (_, ErrorKind::Cancelled) => Code::Cancelled,
        (_, ErrorKind::Invalid) => {
            return vec![Location::default().problem("value_error", error)].into();
        }
    };
    code.error(error)
}
