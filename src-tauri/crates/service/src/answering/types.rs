//! How a state is decided, and what comes of it.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gavel_api::{ImageRead, Routing};
use gavel_decision::learn::Features;
use gavel_decision::{Answer, Json, KeepAlive, ModelName, Outcome, Question};
use gavel_engine::{CutOptions, Losses};
use indexmap::IndexMap;

use crate::error::ServiceError;
use crate::runner::Priority;

/// The longest state that is accepted, however little of it a model reads.
pub const MAX_STATE_TOKENS: usize = 65_536;

/// How a state is decided.
#[derive(Debug, Clone, Default)]
pub struct Controls {
    /// `None` means the server's setting.
    pub keep_alive: Option<KeepAlive>,
    /// Refuse a state that the model would have to cut.
    pub whole_state_only: bool,
    /// For a dialect that has no such answer.
    pub refuses_multi: bool,
    /// Read a long state in overlapping windows.
    pub read_all: bool,
    /// The caller will show what was read, as it does with `read_all`.
    pub explain: bool,
    /// Leave out markup and quoted e-mails. `None` means the preset's choice. Not for batches.
    pub clean: Option<bool>,
    /// Rules as they were written. `None` means the preset's. Not for batches.
    pub outcomes: Option<Json>,
    /// Overrides of a Laya checkpoint's row length, and of its question's share of that.
    pub max_len: Option<usize>,
    pub head_max_len: Option<usize>,
    /// Give up if its first pass has not started by then.
    pub deadline: Option<Instant>,
    pub priority: Priority,
    /// `None` means [`MAX_STATE_TOKENS`].
    pub max_state_tokens: Option<usize>,
    /// A choice with more options than this is narrowed by a tournament. Batches only.
    pub tournament_group: Option<usize>,
    /// Fill in [`Answered::features`].
    pub features: bool,
}

#[derive(Debug, Clone)]
pub struct Decision {
    /// Who answered: a router's target, not the router.
    pub model: ModelName,
    pub routing: Option<Routing>,
    /// The state that was read, if it was cleaned.
    pub cleaned: Option<Arc<Json>>,
    /// The text that the model was given, if its layout spells a state in a way of its own.
    /// Only with `explain` or `read_all`.
    pub respelled: Option<String>,
    pub answers: IndexMap<String, Answered>,
    pub outcome: Option<Outcome>,
    pub input_tokens: usize,
    pub state_tokens: usize,
    pub images: Vec<ImageRead>,
    /// The wait for a load; zero if the model was in memory.
    pub load_duration: Duration,
    /// Tokenizing and its passes, which others may have shared, without any wait.
    pub eval_duration: Duration,
    /// Set if the model did not read the examples, or some of what it was taught is out of use.
    pub notice: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Answered {
    pub question: Question,
    pub answer: Answer,
    pub state_tokens_dropped: usize,
    /// The characters of the state's text that the model read. With `read_all`, the passage that decided.
    pub state_chars: Range<usize>,
    /// Set if cutting made some options read alike.
    pub cut_options: Option<CutOptions>,
    pub losses: Losses,
    /// Set if the choice was narrowed. The question and the answer then hold only the finalists.
    pub tournament: Option<Tournament>,
    /// What teaching needs of this state: the base model's, before any head. Never with images.
    pub features: Option<Features>,
}

/// How a choice was narrowed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tournament {
    /// The options still in, by their place in the question as it was asked.
    pub finalists: Vec<usize>,
    /// Not counting the final.
    pub rounds: usize,
}

impl Controls {
    /// For what a request must wait for before its first pass.
    pub(crate) async fn within_deadline<T>(
        &self,
        wait: impl Future<Output = Result<T, ServiceError>>,
    ) -> Result<T, ServiceError> {
        let Some(deadline) = self.deadline else {
            return wait.await;
        };
        let in_time = tokio::time::timeout_at(deadline.into(), wait).await;
        in_time.map_err(|_| ServiceError::DeadlineExceeded)?
    }
}

impl Decision {
    pub fn state_truncated(&self) -> bool {
        self.answers
            .values()
            .any(|answered| answered.state_tokens_dropped > 0)
    }
}
