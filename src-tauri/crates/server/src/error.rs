//! The status and the code that each failure gets.

use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use gavel_api::Open::Known;
use gavel_api::{Code, ErrorBody, ErrorDetail};
use gavel_decision::{Json, Location, Problem};
use gavel_service::{Misfit, ServiceError, TeachError};
use gavel_store::{ErrorKind, StoreError};
use gavel_table::TableError;

/// A refusal, before a dialect has put it into its own error body.
#[derive(Debug, Clone)]
pub(crate) struct ApiError {
    pub error: String,
    pub code: Code,
    problems: Vec<Problem>,
}

pub(crate) trait CodeExt {
    fn error(self, message: impl ToString) -> ApiError;
}

impl CodeExt for Code {
    fn error(self, message: impl ToString) -> ApiError {
        ApiError {
            error: message.to_string(),
            code: self,
            problems: Vec::new(),
        }
    }
}

impl ApiError {
    /// A problem with the request as a whole.
    pub fn invalid(message: impl ToString) -> Self {
        vec![Location::default().problem("value_error", message)].into()
    }

    fn listing(code: Code, mut problems: Vec<Problem>) -> Self {
        problems.truncate(Problem::MAX_LISTED);
        ApiError {
            error: Problem::summary(&problems),
            code,
            problems,
        }
    }
}

impl From<ApiError> for ErrorBody {
    fn from(refusal: ApiError) -> Self {
        let detail = refusal.problems.into_iter().map(|problem| ErrorDetail {
            loc: [&["body".into()], problem.location.steps()].concat(),
            msg: problem.message,
            r#type: problem.kind.into(),
            ctx: problem.context.map(|context| *context),
        });
        ErrorBody {
            error: refusal.error,
            code: Known(refusal.code),
            detail: detail.collect(),
        }
    }
}

fn status(code: Code) -> StatusCode {
    match code {
        Code::InvalidJson => StatusCode::BAD_REQUEST,
        Code::Unauthorized => StatusCode::UNAUTHORIZED,
        Code::Forbidden => StatusCode::FORBIDDEN,
        Code::ModelNotFound | Code::NotFound => StatusCode::NOT_FOUND,
        Code::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        Code::OperationInProgress | Code::Cancelled | Code::PortUnavailable => StatusCode::CONFLICT,
        Code::RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        Code::UnsupportedEncoding => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        Code::RequestTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::InvalidRequest | Code::TooManyOptions | Code::InputTooLong | Code::StateTruncated => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        Code::ModelLoadFailed | Code::InferenceFailed | Code::StorageError | Code::Internal => {
            StatusCode::INTERNAL_SERVER_ERROR
        }
        Code::UnsupportedModel | Code::NotImplemented => StatusCode::NOT_IMPLEMENTED,
        Code::RegistryError | Code::DigestMismatch => StatusCode::BAD_GATEWAY,
        Code::QueueFull | Code::NotReady | Code::ShuttingDown => StatusCode::SERVICE_UNAVAILABLE,
        Code::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = status(self.code);
        let mut response = (status, axum::Json(ErrorBody::from(self.clone()))).into_response();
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
        ApiError::listing(Code::InvalidRequest, problems)
    }
}

impl From<ServiceError> for ApiError {
    fn from(error: ServiceError) -> Self {
        let code = match &error {
            ServiceError::Invalid(problems) => return problems.clone().into(),
            ServiceError::DoesNotFit { model, cause } => {
                return misfit(model, cause, Location::field("state"));
            }
            ServiceError::ItemDoesNotFit {
                index,
                model,
                cause,
            } => {
                return misfit(model, cause, Location::field("states").join(*index));
            }
            ServiceError::Store(cause) => return store_error(cause),
            ServiceError::ModelNotFound { .. } | ServiceError::NoDefaultModel => {
                Code::ModelNotFound
            }
            ServiceError::Teaching(TeachError::BaseMissing(_) | TeachError::ModelDeleted(_)) => {
                Code::ModelNotFound
            }
            ServiceError::Teaching(_) => return ApiError::invalid(error),
            ServiceError::JobNotFound => Code::NotFound,
            ServiceError::SheetRunning => Code::OperationInProgress,
            ServiceError::Table(cause) => match **cause {
                TableError::TooLarge(_) => Code::RequestTooLarge,
                TableError::Io(_) | TableError::WriteWorkbook(_) => Code::StorageError,
                _ => return ApiError::invalid(error),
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

fn misfit(model: &str, cause: &Misfit, state: Location) -> ApiError {
    let (message, model) = (cause, ("model", Json::from(model)));
    let listing = |code, problem| ApiError::listing(code, vec![problem]);
    match *cause {
        Misfit::TooManyOptions {
            ref question,
            kind,
            options,
            ..
        } => {
            let at = Location::field("questions").join(question.as_str());
            let at = at.join(kind.as_str()).join("criteria");
            let context = [("options", options.into()), model];
            let problem = at.problem("too_many_options", message).with(context);
            listing(Code::TooManyOptions, problem)
        }
        Misfit::NeedsExamples { ref question, kind } => {
            let at = Location::field("questions").join(question.as_str());
            let at = at.join(kind.as_str()).join("examples");
            let problem = at.problem("needs_examples", message).with([model]);
            listing(Code::InvalidRequest, problem)
        }
        Misfit::StateTooLong { tokens, max } => {
            let context = [("max_tokens", max.into()), ("tokens", tokens.into())];
            let problem = state.problem("input_too_long", message).with(context);
            listing(Code::InputTooLong, problem)
        }
        Misfit::StateWouldBeCut => {
            let problem = state.problem("state_truncated", message).with([model]);
            listing(Code::StateTruncated, problem)
        }
        _ => ApiError::invalid(message),
    }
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
        (_, ErrorKind::Invalid) => return ApiError::invalid(error),
    };
    code.error(error)
}
