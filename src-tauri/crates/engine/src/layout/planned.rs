//! What a layout reports of each question.

use std::ops::Range;

use crate::row::RowOutput;

/// What became of one question. If its rows hold different amounts of the state, this tells of the
/// one that holds least.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlannedQuestion {
    /// Its place in [`Plan::rows`](crate::Plan::rows). A decoder's questions share one row.
    pub rows: Range<usize>,
    pub state_tokens_dropped: usize,
    /// See [`Row::state_chars`](crate::Row::state_chars).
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
