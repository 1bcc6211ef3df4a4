//! How right a multi's answers are: by whole rows, and option by option.

use indexmap::IndexSet;

use super::{Outcome, Report, bins, report};
use crate::{Answer, QuestionType, round4};

/// A row that has both an answer and a label.
#[derive(Debug, Clone, PartialEq)]
pub struct GradedMulti {
    pub row: usize,
    pub probabilities: Vec<f32>,
    /// The options that apply, in order.
    pub label: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct MultiReport {
    /// A row is right if every option is. Its labels and answers are places in `sets`, it has no
    /// confusion, and its calibration counts each option of each row as a yes or no of its own.
    pub rows: Report,
    pub sets: IndexSet<Vec<usize>>,
    pub by_option: Vec<OptionCounts>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct OptionCounts {
    /// Labelled and chosen.
    pub found: usize,
    /// Labelled, but not chosen.
    pub missed: usize,
    /// Chosen, but not labelled.
    pub extra: usize,
}

/// Rows that do not fit a question of that many `options` are left out.
pub fn check_multi(rows: &[GradedMulti], options: usize) -> MultiReport {
    let (mut sets, mut by_option) = (IndexSet::new(), vec![OptionCounts::default(); options]);
    let (mut outcomes, mut decisions) = (Vec::new(), Vec::new());
    for graded in rows.iter().filter(|it| it.probabilities.len() == options) {
        let answer = Answer {
            kind: QuestionType::Multi,
            probabilities: graded.probabilities.clone(),
            act_probability: None,
        };
        let chosen = Vec::from_iter(answer.chosen());
        for (option, (counts, &yes)) in by_option.iter_mut().zip(&answer.probabilities).enumerate()
        {
            let (applies, is_chosen) = (graded.label.contains(&option), chosen.contains(&option));
            counts.found += usize::from(applies && is_chosen);
            counts.missed += usize::from(applies && !is_chosen);
            counts.extra += usize::from(!applies && is_chosen);
            let probability = round4(yes.max(1.0 - yes));
            decisions.push(Outcome {
                row: graded.row,
                label: applies.into(),
                answer: is_chosen.into(),
                probability,
                confidence: 2.0 * probability - 1.0,
            });
        }
        let confidence = round4(answer.confidence());
        outcomes.push(Outcome {
            row: graded.row,
            label: sets.insert_full(graded.label.clone()).0,
            answer: sets.insert_full(chosen).0,
            probability: (1.0 + confidence) / 2.0,
            confidence,
        });
    }
    MultiReport {
        rows: report(outcomes, sets.len(), bins(&decisions)),
        sets,
        by_option,
    }
}
