//! From a request to token rows, and from the rows' outputs back to options.

use std::{ops::Range, sync::Arc};

use gavel_decision::{Calibration, Json, Picture, Questions};

use crate::{
    checkpoint::{StateTokens, Tokenizer},
    error::PlanError,
    layout::{Eyes, Layout, PlanInput, Round},
    memory::TrimOnDrop,
    readout::Readout,
    row::{Row, RowOutput},
    sight::Patches,
    windows::{self, windows},
};

/// The most that all windows of one request may add up to.
const MAX_WINDOWED_TOKENS: usize = 1_000_000;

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
    tokenizer: Tokenizer,
    layout: Arc<dyn Layout>,
    context_length: usize,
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

    pub(crate) fn context_length(&self) -> usize {
        self.context_length
    }

    pub(crate) fn calibration(&self) -> Calibration {
        self.layout.calibration()
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.tokenizer.memory_bytes()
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
        let pictures = self.see(pictures)?;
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
            self.layout
                .plan(&input, questions)
                .map(|round| plan.add(round))
        };
        ask(&mut plan, &tokens)?;
        let dropped = |(_, planned): &(_, &PlannedQuestion)| planned.state_tokens_dropped;
        let tightest = questions.keys().zip(&plan.questions).max_by_key(dropped);
        let Some((id, planned)) = tightest.filter(|it| options.read_all && dropped(it) > 0) else {
            return Ok(plan);
        };

        let size = (state_tokens - planned.state_tokens_dropped).min(windows::MOST_TOKENS);
        if size == 0 {
            return Err(PlanError::QuestionTooLong {
                question: id.clone(),
            });
        }
        let characters: Vec<char> = text.chars().collect();
        let windows = windows(state_tokens, size, |token| {
            tokens.starts_sentence(&characters, token)
        });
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

    fn see(&self, pictures: &[Picture]) -> Result<Vec<Arc<Patches>>, PlanError> {
        match self.layout.eyes() {
            Some(Eyes { sight, most }) if pictures.len() <= most => (pictures.iter().enumerate())
                .map(|(index, picture)| sight.see(picture, index).map(Arc::new))
                .collect(),
            None if pictures.is_empty() => Ok(Vec::new()),
            eyes => Err(PlanError::TooManyPictures {
                max: eyes.map_or(0, |eyes| eyes.most),
            }),
        }
    }
}

/// The rows of one request.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    rows: Vec<Row>,
    questions: Vec<PlannedQuestion>,
    readouts: Vec<Vec<Readout>>,
    state_tokens: usize,
    picture_sizes: Vec<[usize; 2]>,
}

/// What became of one question. If its rows hold different amounts of the state, this tells of the
/// one that holds least.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlannedQuestion {
    /// Its place in [`Plan::rows`]. A decoder's questions share one row.
    pub rows: Range<usize>,
    pub state_tokens_dropped: usize,
    /// See [`Row::state_chars`].
    pub state_chars: Range<usize>,
    /// Present only if some options became identical.
    pub cut_options: Option<CutOptions>,
    pub losses: Losses,
}

impl PlannedQuestion {
    /// Those of its rows, among the `outputs` of the whole plan.
    pub fn state_vectors<'a>(&self, outputs: &'a [RowOutput]) -> Vec<&'a [f32]> {
        let own = outputs[self.rows.clone()].iter();
        own.filter_map(|it| it.state_vector.as_deref()).collect()
    }
}

/// What a model cannot read of a question. Options are counted in the order asked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Losses {
    pub cut_options: Vec<usize>,
    /// Groups of options whose tokens are the same.
    pub alike_options: Vec<Vec<usize>>,
    pub instructions_cut: bool,
}

/// Options that the model cannot tell apart once they are cut to fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CutOptions {
    pub total: usize,
    pub distinct: usize,
    /// The cap on each option, if the question's budget imposed one.
    pub tokens_per_option: Option<usize>,
}

/// A question's raw result, before calibration.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    /// In the order of the options as asked; for a noul, false and then true.
    pub logits: Vec<f32>,
    /// The best logit, if each option has a row of its own. Then it compares between states.
    pub support: Option<f32>,
    pub act_probability: Option<f32>,
}

impl Plan {
    fn add(&mut self, mut round: Round) {
        let before = self.rows.len();
        for (planned, readouts) in round.questions {
            let rows = before + planned.rows.start..before + planned.rows.end;
            self.questions.push(PlannedQuestion { rows, ..planned });
            self.readouts.push(readouts);
        }
        self.rows.append(&mut round.rows);
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// In the request's order. If the state is read in windows, they repeat for each.
    pub fn questions(&self) -> &[PlannedQuestion] {
        &self.questions
    }

    /// Has the rows of each question that is `wanted`, by the request's order, return the state's
    /// vector at three quarters of an encoder's `layers`.
    pub fn ask_for_state_vectors(&mut self, wanted: &[bool], layers: usize) {
        let questions = self.questions.iter().zip(wanted.iter().cycle());
        for (question, _) in questions.filter(|(_, is_wanted)| **is_wanted) {
            for row in &mut self.rows[question.rows.clone()] {
                row.state_depth = Some(layers * 3 / 4);
            }
        }
    }

    /// The width and height at which the model sees each picture.
    pub fn picture_sizes(&self) -> &[[usize; 2]] {
        &self.picture_sizes
    }

    /// The tokens of all rows.
    pub fn input_tokens(&self) -> usize {
        self.rows.iter().map(Row::len).sum()
    }

    /// The state's tokens before any cutting.
    pub fn state_tokens(&self) -> usize {
        self.state_tokens
    }

    /// The scores of each of [`Self::questions`].
    ///
    /// # Panics
    ///
    /// If `outputs` are not the model's outputs for [`Self::rows`].
    pub fn read(&self, outputs: &[RowOutput]) -> Vec<Scores> {
        assert_eq!(
            outputs.len(),
            self.rows.len(),
            "there is one output for each row"
        );
        let scores = |(question, readouts): (&PlannedQuestion, &Vec<Readout>)| {
            let outputs = &outputs[question.rows.clone()];
            let logits: Vec<f32> = readouts
                .iter()
                .map(|readout| readout.read(outputs))
                .collect();
            Scores {
                support: logits
                    .iter()
                    .copied()
                    .reduce(f32::max)
                    .filter(|_| outputs.len() > 1),
                logits,
                act_probability: outputs.first().and_then(|output| output.act_probability),
            }
        };
        self.questions
            .iter()
            .zip(&self.readouts)
            .map(scores)
            .collect()
    }
}
