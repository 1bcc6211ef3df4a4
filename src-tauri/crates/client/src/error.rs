use gavel_api::{Code, ErrorBody, Open, VERSION};

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot set up HTTP: {0}")]
    Setup(reqwest::Error),
    #[error(
        "no answer from the server at {address} ({cause}); check that it is running, and GAVEL_HOST"
    )]
    Unreachable { address: String, cause: String },
    /// A stream ended before its last line.
    #[error("the server stopped before it had finished; run the command again")]
    CutShort,
    #[error("{address} needs its key; set GAVEL_API_KEY to it")]
    NeedsKey { address: String },
    #[error("{}", .0.error)]
    Refused(ErrorBody),
    /// The server lacks the route, or its reply has another shape.
    #[error(
        "the server at {address} is Gavel {version} and this is Gavel {VERSION}, and they do not \
         agree on this request; install the same release of both, and restart the server"
    )]
    Incompatible { address: String, version: String },
    #[error(
        "what answers at {address} is not Gavel; stop it, or set GAVEL_HOST to another address"
    )]
    NotGavel { address: String },
}

impl Error {
    /// Of a refusal, if this release knows it.
    pub fn code(&self) -> Option<Code> {
        match self {
            Self::Refused(ErrorBody {
                code: Open::Known(code),
                ..
            }) => Some(*code),
            _ => None,
        }
    }
}
