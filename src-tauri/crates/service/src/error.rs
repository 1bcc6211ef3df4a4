use std::sync::Arc;
use std::time::Duration;

use gavel_decision::{ModelName, Problem, QuestionType, Questions};
use gavel_engine::PlanError;
use gavel_picture::PictureError;
use gavel_store::StoreError;
use gavel_table::TableError;

/// Why a use case failed. No variant holds a state or a question's text.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum ServiceError {
    #[error(
        "model \"{name}\" not found, try pulling it first{}",
        router.as_ref().map(|router| format!(" (routed from \"{router}\")")).unwrap_or_default()
    )]
    ModelNotFound {
        name: String,
        router: Option<String>,
    },
    #[error("there is no model yet; get one in the app, or run `gavel pull gavel:base`")]
    NoDefaultModel,
    #[error("job not found; it may have ended long ago")]
    JobNotFound,
    #[error("\"{0}\" is being pulled, imported or created; try again when that has ended")]
    NameInUse(String),
    #[error("the models folder is being moved; try again when that has ended")]
    Moving,
    #[error("a download or other long work is running; let it end, or cancel it, before moving")]
    JobsRunning,
    #[error("the sheet is being answered; cancel that first")]
    SheetRunning,
    #[error(transparent)]
    Table(Arc<TableError>),
    #[error("{}", Problem::summary(.0))]
    Invalid(Vec<Problem>),
    /// The request is well formed, but too much for this model.
    #[error("{cause}")]
    DoesNotFit { model: String, cause: Misfit },
    /// One state of a batch is too long for this model.
    #[error("states.{index}: {cause}")]
    ItemDoesNotFit {
        index: usize,
        model: String,
        cause: Misfit,
    },
    #[error(transparent)]
    Teaching(#[from] TeachError),
    #[error(transparent)]
    Store(Arc<StoreError>),
    #[error("Gavel cannot run \"{model}\": {cause}")]
    Unsupported { model: String, cause: String },
    #[error("cannot load \"{model}\": {cause}")]
    LoadFailed { model: String, cause: String },
    #[error(
        "cannot load \"{model}\": {cause}. Unload other models, close other programs, or pick a smaller one{}",
        if *could_shrink { "; adding -int8 to its tag makes it smaller too" } else { "" }
    )]
    TooLarge {
        model: String,
        cause: String,
        could_shrink: bool,
    },
    #[error("the model did not load within {0:?}; try again, or raise GAVEL_LOAD_TIMEOUT")]
    LoadTimedOut(Duration),
    #[error("the model failed to answer; try again, and see the server's log if this repeats")]
    InferenceFailed,
    #[error("there was not enough memory to answer; unload another model, or ask less at once")]
    OutOfMemory(String),
    #[error("too many requests are waiting; try again in a moment")]
    QueueFull,
    #[error("the request's deadline passed before the model was free")]
    DeadlineExceeded,
    #[error("the server is stopping; try again once it is back")]
    ShuttingDown,
    #[error("internal error; the server's log has the particulars")]
    Internal,
}

/// `question` is a question's id.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Misfit {
    #[error("this model has room for {fit} of these {options} options; use fewer")]
    TooManyOptions {
        question: String,
        kind: QuestionType,
        options: usize,
        fit: usize,
        max_len: usize,
    },
    #[error("the state has {tokens} tokens, and the limit is {max}; shorten it")]
    StateTooLong { tokens: usize, max: usize },
    #[error(
        "the state is longer than this model reads; shorten it, or use /api/decide, which cuts it"
    )]
    StateWouldBeCut,
    #[error(
        "\"{model}\" reads only text; use \"{instead}\", which reads images{}",
        if *installed { String::new() } else { format!(" (`gavel pull {instead}`)") }
    )]
    TextOnly {
        model: String,
        instead: String,
        installed: bool,
    },
    #[error(
        "there are {count} images, and \"{model}\" reads {max} at most; send fewer{}",
        instead.as_ref().map(|other| format!(", or use \"{other}\"")).unwrap_or_default()
    )]
    TooManyImages {
        model: String,
        count: usize,
        max: usize,
        instead: Option<String>,
    },
    #[error(
        "this model cannot answer the {kind} \"{question}\" without examples, and does not guess; \
         add examples of each answer, or use \"gavel:base\""
    )]
    NeedsExamples {
        question: String,
        kind: QuestionType,
    },
    #[error("{cause}")]
    BadImage { index: usize, cause: PictureError },
    #[error("one side of the image is over {max_ratio} times the other; crop it")]
    ImageTooNarrow { index: usize, max_ratio: usize },
    #[error("{0}")]
    Other(PlanError),
}

/// Why teaching, or moving a taught model, was refused.
#[derive(Debug, Clone, thiserror::Error)]
pub enum TeachError {
    #[error("there are no labels to learn from; label some rows first")]
    NoLabels,
    #[error("a label of question \"{0}\" is none of its options")]
    NoSuchOption(String),
    #[error("\"{0}\" is a downloaded model; give the taught one another name")]
    WouldReplaceBase(String),
    #[error("\"{0}\" has not been taught anything, and only taught models can be exported")]
    NotTaught(String),
    #[error("\"{0}\" answers from its labelled texts, which were erased; teach it again")]
    TextsErased(String),
    #[error("this is not a taught model that this Gavel can read: {0}")]
    BadFile(&'static str),
    #[error("it was taught on {0}, which is not here; run `gavel pull {0}`, then import it again")]
    BaseMissing(String),
    #[error(
        "\"{0}\", which answered this sheet, has been deleted; answer the sheet with another model, \
         or bring this one back under Models"
    )]
    ModelDeleted(String),
    #[error(
        "it was taught on other weights than the {0} that is here; get the same {0} as on the \
         machine that exported it, or teach it again from its labels"
    )]
    OtherBase(String),
}

impl Misfit {
    pub(crate) fn new(error: PlanError, questions: &Questions) -> Self {
        match error {
            PlanError::TooManyOptions {
                question,
                options,
                fit,
                max_len,
            } => {
                let kind = questions
                    .get(&question)
                    .map_or(QuestionType::Choice, |asked| asked.kind());
                Misfit::TooManyOptions {
                    question,
                    kind,
                    options,
                    fit,
                    max_len,
                }
            }
            PlanError::StateTooLong { tokens, max } => Misfit::StateTooLong { tokens, max },
            PlanError::PictureTooNarrow { index, max_ratio } => {
                Misfit::ImageTooNarrow { index, max_ratio }
            }
            other => Misfit::Other(other),
        }
    }
}

impl ServiceError {
    /// Names the batch's item, if its state is to blame.
    pub fn of_item(self, index: usize) -> Self {
        match self {
            ServiceError::DoesNotFit {
                model,
                cause: cause @ (Misfit::StateTooLong { .. } | Misfit::StateWouldBeCut),
            } => ServiceError::ItemDoesNotFit {
                index,
                model,
                cause,
            },
            other => other,
        }
    }

    pub fn not_found(name: &ModelName) -> Self {
        ServiceError::ModelNotFound {
            name: name.to_string(),
            router: None,
        }
    }
}

impl From<TableError> for ServiceError {
    fn from(error: TableError) -> Self {
        ServiceError::Table(Arc::new(error))
    }
}

impl From<StoreError> for ServiceError {
    fn from(error: StoreError) -> Self {
        ServiceError::Store(Arc::new(error))
    }
}
