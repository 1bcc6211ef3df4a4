//! Tokenizes a request's state, and has the layout ask its questions.

use std::sync::Arc;

use gavel_decision::{Calibration, Json, Picture, Questions};

use super::{
    Plan,
    windows::{self, MAX_WINDOWED_TOKENS},
};
use crate::{
    checkpoint::{StateTokens, Tokenizer},
    error::PlanError,
    heap::TrimOnDrop,
    image::Patches,
    layout::{ImageInput, Layout, PlanInput, PlannedQuestion, too_long},
};

/// How one request is read. Limits are in tokens, and `None` leaves the checkpoint's own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlanOptions {
    /// A whole row, or a decoder's state. It is capped at the longest that the architecture allows.
    pub max_len: Option<usize>,
    /// The part of a Laya row that the question and its options share.
    pub head_max_len: Option<usize>,
    /// A longer state is refused instead of cut.
    pub max_state_tokens: Option<usize>,
    /// A state that would be cut is read in overlapping windows instead.
    pub read_all: bool,
    /// In place of a decider's own, which its layout needs for the levels of a score.
    pub calibration: Option<Calibration>,
}

/// Plans requests for one model. It holds no weights, and any number of threads may use it.
pub struct Planner {
    pub(crate) tokenizer: Tokenizer,
    pub(crate) layout: Arc<dyn Layout>,
    pub(crate) context_length: usize,
    max_row_tokens: usize,
    _trim: TrimOnDrop,
}

impl Planner {
    pub(crate) fn new(
        tokenizer: Tokenizer,
        layout: Arc<dyn Layout>,
        max_row_tokens: usize,
    ) -> Self {
        let context_length = layout.context_length().min(max_row_tokens);
        Self {
            tokenizer,
            layout,
            context_length,
            max_row_tokens,
            _trim: TrimOnDrop,
        }
    }

    /// The state as this model is given it, which a plan's character ranges refer to.
    pub fn text_of<'a>(&self, state: &'a Json) -> std::borrow::Cow<'a, str> {
        self.layout.text_of(state)
    }

    /// Makes the rows that answer `questions`. The state is tokenized once for all of them.
    pub fn plan(
        &self,
        state: &Json,
        questions: &Questions,
        options: &PlanOptions,
    ) -> Result<Plan, PlanError> {
        self.plan_with_pictures(state, &[], questions, options)
    }

    /// As [`Self::plan`], with `pictures` shown before the state.
    pub fn plan_with_pictures(
        &self,
        state: &Json,
        pictures: &[Picture],
        questions: &Questions,
        options: &PlanOptions,
    ) -> Result<Plan, PlanError> {
        let pictures = self.preprocess(pictures)?;
        let text = self.layout.text_of(state);
        if let Some(max) = options.max_state_tokens {
            self.tokenizer.refuse_oversized(&text, max)?;
        }
        let tokens = self
            .tokenizer
            .encode_state(&text, self.layout.reserved_text())?;
        let state_tokens = tokens.ids.len();
        if let Some(max) = options.max_state_tokens.filter(|&max| state_tokens > max) {
            return Err(PlanError::StateTooLong {
                tokens: state_tokens,
                max,
            });
        }
        let empty = Plan {
            state_tokens,
            picture_sizes: pictures.iter().map(|picture| picture.size()).collect(),
            ..Plan::default()
        };
        let mut plan = empty.clone();
        let ask = |plan: &mut Plan, tokens: &StateTokens| {
            let max_len = options.max_len.unwrap_or(self.context_length);
            let input = PlanInput {
                tokenizer: &self.tokenizer,
                text: &text,
                state: tokens,
                pictures: &pictures,
                state_is_array: state.as_array().is_some(),
                max_len: max_len.min(self.max_row_tokens),
                head_max_len: options.head_max_len,
                calibration: options.calibration.as_ref(),
            };
            (self.layout.plan(&input, questions)).map(|round| plan.add(round))
        };
        ask(&mut plan, &tokens)?;
        let dropped = |(_, planned): &(_, &PlannedQuestion)| planned.state_tokens_dropped;
        let tightest = questions.keys().zip(&plan.questions).max_by_key(dropped);
        let Some((id, planned)) = tightest.filter(|it| options.read_all && dropped(it) > 0) else {
            return Ok(plan);
        };

        let room = state_tokens - planned.state_tokens_dropped;
        if room == 0 {
            return Err(too_long(id));
        }
        let windows = windows::of_state(&text, &tokens, room);
        plan = empty;
        let count = windows.len();
        for (done, window) in (1..).zip(windows) {
            ask(&mut plan, &tokens.window(window))?;
            if done == 1 && plan.input_tokens().saturating_mul(count) > MAX_WINDOWED_TOKENS {
                return Err(PlanError::TooManyWindows {
                    max: MAX_WINDOWED_TOKENS,
                });
            }
        }
        Ok(plan)
    }

    fn preprocess(&self, pictures: &[Picture]) -> Result<Vec<Arc<Patches>>, PlanError> {
        match self.layout.image_input() {
            Some(ImageInput { processor, most }) if pictures.len() <= most => {
                (pictures.iter().enumerate())
                    .map(|(index, picture)| processor.preprocess(picture, index).map(Arc::new))
                    .collect()
            }
            None if pictures.is_empty() => Ok(Vec::new()),
            input => Err(PlanError::TooManyPictures {
                max: input.map_or(0, |input| input.most),
            }),
        }
    }
}
