use std::io;

use Code::*;
use gavel_api::Code;
use gavel_client::Error::{CutShort, Unreachable};
use gavel_decision::ModelName;
use gavel_server::StartError;
use gavel_store::{ErrorKind, StoreError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

const FAILED: u8 = 1;
/// Also what clap exits with.
const BAD_INPUT: u8 = 2;
const NOT_FOUND: u8 = 3;
const TRY_AGAIN: u8 = 4;
const FELL_SHORT: u8 = 5;
const OTHER_OUTCOME: u8 = 6;
const INTERRUPTED: u8 = 130;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Input(String),
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Failed(String),
    /// The work was done, and its result is not good enough.
    #[error("{0}")]
    FellShort(String),
    #[error("the outcome is {got}, not {expected}")]
    OtherOutcome { got: String, expected: String },
    #[error(transparent)]
    Client(#[from] gavel_client::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Start(#[from] StartError),
    #[error("there is no model \"{0}\"; `gavel list` shows the local ones")]
    NoSuchModel(ModelName),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    /// As with `gavel list | head -1`, which is no failure.
    #[error("the output was closed")]
    ReaderLeft,
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub fn is_missing_model(&self) -> bool {
        matches!(self, Self::Client(error) if error.code() == Some(Code::ModelNotFound))
    }

    /// For commands where the server's advice, to pull the model, would be wrong.
    pub fn about(model: &ModelName, error: gavel_client::Error) -> Self {
        match error.code() {
            Some(Code::ModelNotFound) => Self::NoSuchModel(model.clone()),
            _ => error.into(),
        }
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Input(_) => BAD_INPUT,
            Self::Unreachable(_) | Self::Client(Unreachable { .. } | CutShort) => TRY_AGAIN,
            Self::NoSuchModel(_) => NOT_FOUND,
            Self::FellShort(_) => FELL_SHORT,
            Self::OtherOutcome { .. } => OTHER_OUTCOME,
            Self::Cancelled => INTERRUPTED,
            Self::Store(error) | Self::Start(StartError::Store(error))
                if error.kind() == ErrorKind::Invalid =>
            {
                BAD_INPUT
            }
            Self::Client(error) => match error.code() {
                Some(
                    InvalidJson | InvalidRequest | RequestTooLarge | TooManyOptions | InputTooLong
                    | UnsupportedModel,
                ) => BAD_INPUT,
                Some(ModelNotFound | NotFound) => NOT_FOUND,
                Some(RegistryError | DigestMismatch | QueueFull | OperationInProgress) => TRY_AGAIN,
                _ => FAILED,
            },
            _ => FAILED,
        }
    }
}
