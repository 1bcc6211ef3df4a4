//! How an option's logit is made of the outputs of its question's rows.

use std::ops::Range;

use crate::row::RowOutput;

#[derive(Clone, Debug)]
pub(crate) enum Readout {
    /// The log-sum-exp of some outputs of one row.
    Total { row: usize, columns: Vec<usize> },
    /// The log of the chance that a decoder makes all the picks of any one path.
    ///
    /// Picks are made at `temperature`, and the result is scaled so that calibrating by that same
    /// temperature only divides the chances by their sum.
    Paths {
        paths: Vec<Vec<Pick>>,
        temperature: f32,
    },
}

/// Outputs of a decoder's row: the tokens that may come next, and those of them that keep to a path.
#[derive(Clone, Debug)]
pub(crate) struct Pick {
    pub among: Range<usize>,
    pub chosen: Range<usize>,
}

impl Readout {
    pub fn single(row: usize, column: usize) -> Self {
        Self::Total {
            row,
            columns: vec![column],
        }
    }

    pub fn read(&self, outputs: &[RowOutput]) -> f32 {
        match self {
            Self::Total { row, columns } => {
                log_sum_exp(columns.iter().map(|&at| outputs[*row].logits[at]))
            }
            Self::Paths { paths, temperature } => {
                let total = |columns: &Range<usize>| {
                    let logits = outputs[0].logits[columns.clone()].iter();
                    log_sum_exp(logits.map(|logit| logit / temperature))
                };
                let chance = |pick: &Pick| total(&pick.chosen) - total(&pick.among);
                temperature * log_sum_exp(paths.iter().map(|path| path.iter().map(chance).sum()))
            }
        }
    }
}

fn log_sum_exp(logits: impl Iterator<Item = f32> + Clone) -> f32 {
    let top = logits.clone().fold(f32::MIN, f32::max);
    top + logits.map(|logit| (logit - top).exp()).sum::<f32>().ln()
}
