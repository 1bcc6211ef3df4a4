//! Plans plain texts for a sentence encoder, with no question about them.

use std::ops::Range;

use super::{
    Plan, Planner,
    windows::{self, MAX_WINDOWED_TOKENS},
};
use crate::{
    error::PlanError,
    layout::{PlannedQuestion, embedding::Embedding},
    row::RowOutput,
};

impl Planner {
    /// One row, and one [`PlannedQuestion`], for each text. Only the start of a text of over 16 kB is
    /// tokenized, so the counts of all its tokens and of those dropped are estimates.
    pub fn plan_texts(&self, texts: &[&str]) -> Result<Plan, PlanError> {
        let (layout, mut plan) = (self.embedding()?, Plan::default());
        for (index, text) in texts.iter().enumerate() {
            let (tokens, count) = self.tokenizer.encode_start(text, self.context_length)?;
            let row = layout.row(&tokens, self.context_length);
            plan.questions.push(PlannedQuestion {
                rows: index..index + 1,
                state_tokens_dropped: count - row.state_tokens.len(),
                state_chars: row.state_chars(),
                ..PlannedQuestion::default()
            });
            plan.readouts.push(Vec::new());
            plan.rows.push(row);
            plan.state_tokens += count;
        }
        Ok(plan)
    }

    /// The characters (Unicode scalar values) of each window in which `read_all` reads `text`. A
    /// text that fits one row is one window.
    pub fn windows(&self, text: &str) -> Result<Vec<Range<usize>>, PlanError> {
        let (special, max) = (self.embedding()?.special_tokens(), MAX_WINDOWED_TOKENS);
        self.tokenizer.refuse_oversized(text, max)?;
        let tokens = self.tokenizer.encode_state(text, None)?;
        let room = self.context_length.saturating_sub(special).max(1);
        let windows = windows::of_state(text, &tokens, room);
        if windows.iter().map(|it| it.len() + special).sum::<usize>() > max {
            return Err(PlanError::TooManyWindows { max });
        }
        Ok(windows.iter().map(|it| tokens.characters_of(it)).collect())
    }

    fn embedding(&self) -> Result<&Embedding, PlanError> {
        (self.layout.as_embedding()).ok_or(PlanError::NoSentenceEncoder)
    }
}

impl Plan {
    /// The vector of each text of [`Planner::plan_texts`], at unit length.
    ///
    /// # Panics
    ///
    /// If `outputs` are not the model's outputs for [`Self::rows`].
    pub fn vectors(&self, outputs: &[RowOutput]) -> Vec<Vec<f32>> {
        let vector = |text: &PlannedQuestion| outputs[text.rows.start].unit_vector().collect();
        self.questions.iter().map(vector).collect()
    }
}
