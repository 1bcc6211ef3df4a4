//! How right a model's answers are, by a person's labels.
//!
//! Options are numbered from 0 in the order asked; a noul's are no, yes. A *confidence* is
//! [`Answer::confidence`] to four decimals, as the API and a sheet give it.

mod baseline;
mod labels;
mod multi;
mod share;

use crate::{Answer, QuestionType, round4};

pub use baseline::{BaselineComparison, FEWEST_ROWS, Threshold};
pub use labels::{Label, LabelMatcher, join_names, option_name};
pub use multi::{GradedMulti, MultiReport, OptionCounts, check_multi};
pub use share::Share;

const BINS: usize = 10;
const MISTAKES_KEPT: usize = 10;

/// A row that has both an answer and a label.
#[derive(Debug, Clone, PartialEq)]
pub struct Graded {
    pub row: usize,
    pub probabilities: Vec<f32>,
    pub label: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    pub accuracy: Share,
    /// The first of them on a tie.
    pub commonest_label: usize,
    /// The accuracy of always guessing the commonest label.
    pub guessing: Share,
    /// Rows by label, then by answer.
    pub confusion: Vec<Vec<usize>>,
    /// Each tenth of the top probability that has rows, lowest first.
    pub calibration: Vec<Bin>,
    /// The gap between a bin's probability and its accuracy, averaged over the rows.
    pub calibration_error: f64,
    /// The ten surest wrong answers, surest first.
    pub mistakes: Vec<Outcome>,
    /// Only where one is shown to help.
    pub threshold: Option<Threshold>,
    pub comparison: BaselineComparison,
    /// It holds no text of the user's.
    pub sentence: String,
}

/// The rows whose top probability is over `from` and at most `to`.
#[derive(Debug, Clone, PartialEq)]
pub struct Bin {
    pub from: f64,
    pub to: f64,
    pub mean_probability: f64,
    pub accuracy: Share,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outcome {
    pub row: usize,
    pub label: usize,
    pub answer: usize,
    pub probability: f64,
    pub confidence: f64,
}

/// Rows that do not fit a question of that many `options` are left out.
pub fn check(rows: &[Graded], options: usize) -> Report {
    let fits = |row: &&Graded| row.probabilities.len() == options && row.label < options;
    let outcomes: Vec<Outcome> = rows.iter().filter(fits).map(Outcome::of).collect();

    let mut confusion = vec![vec![0; options]; options];
    for outcome in &outcomes {
        confusion[outcome.label][outcome.answer] += 1;
    }
    let calibration = bins(&outcomes);
    Report {
        confusion,
        ..report(outcomes, options, calibration)
    }
}

/// All but the confusion. Every label is under `labels`.
fn report(outcomes: Vec<Outcome>, labels: usize, calibration: Vec<Bin>) -> Report {
    let mut by_label = vec![0; labels];
    for outcome in &outcomes {
        by_label[outcome.label] += 1;
    }
    let commonest = (by_label.into_iter().enumerate().rev()).max_by_key(|&(_, rows)| rows);
    let (commonest_label, guessed) = commonest.unwrap_or((0, 0));
    let guessing = Share::new(guessed, outcomes.len());

    let accuracy = accuracy(&outcomes);
    let comparison = BaselineComparison::of(accuracy, guessing);
    let threshold =
        Threshold::best(&outcomes).filter(|_| comparison == BaselineComparison::BetterThanGuessing);
    let binned: usize = calibration.iter().map(|bin| bin.accuracy.of).sum();
    let gap = |bin: &Bin| (bin.mean_probability - bin.accuracy.value()).abs();
    let gaps = (calibration.iter()).fold(0.0, |sum, bin| sum + gap(bin) * bin.accuracy.of as f64);
    Report {
        accuracy,
        commonest_label,
        guessing,
        confusion: Vec::new(),
        calibration,
        calibration_error: gaps / binned.max(1) as f64,
        mistakes: worst_mistakes(outcomes),
        sentence: comparison.sentence(accuracy, guessing, threshold.as_ref()),
        threshold,
        comparison,
    }
}

impl Outcome {
    fn of(graded: &Graded) -> Self {
        // The figures used here are the same for every type.
        let answer = Answer {
            kind: QuestionType::Choice,
            probabilities: graded.probabilities.clone(),
            act_probability: None,
        };
        Self {
            row: graded.row,
            label: graded.label,
            answer: answer.top(),
            probability: round4(answer.top_probability()),
            confidence: round4(answer.confidence()),
        }
    }

    fn is_right(&self) -> bool {
        self.answer == self.label
    }
}

fn accuracy<'a>(outcomes: impl IntoIterator<Item = &'a Outcome>) -> Share {
    let add = |share: Share, outcome: &Outcome| {
        Share::new(share.count + usize::from(outcome.is_right()), share.of + 1)
    };
    outcomes.into_iter().fold(Share::new(0, 0), add)
}

fn bins(outcomes: &[Outcome]) -> Vec<Bin> {
    let edge = |index: usize| index as f64 / BINS as f64;
    let mut members = vec![Vec::new(); BINS];
    for outcome in outcomes {
        let passed = (1..BINS).filter(|&index| outcome.probability > edge(index));
        members[passed.count()].push(*outcome);
    }
    let filled = (members.iter().enumerate()).filter(|(_, rows)| !rows.is_empty());
    filled
        .map(|(index, rows)| Bin {
            from: edge(index),
            to: edge(index + 1),
            mean_probability: rows.iter().map(|row| row.probability).sum::<f64>()
                / rows.len() as f64,
            accuracy: accuracy(rows),
        })
        .collect()
}

fn worst_mistakes(mut outcomes: Vec<Outcome>) -> Vec<Outcome> {
    outcomes.retain(|outcome| !outcome.is_right());
    outcomes.sort_by(|a, b| (b.confidence.total_cmp(&a.confidence)).then(a.row.cmp(&b.row)));
    outcomes.truncate(MISTAKES_KEPT);
    outcomes
}
