//! What may be said of a question's answers, given how few rows there are.

use super::{Outcome, Share, accuracy};

/// Nothing is claimed of fewer rows, be it a comparison or a threshold.
pub const FEWEST_ROWS: usize = 30;
/// Few and round, so that none can be fitted to the rows at hand.
const THRESHOLDS: [f64; 10] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];
const GOOD_ACCURACY: f64 = 0.95;
/// A lead over guessing that is worth more labels to confirm.
const PROMISING_LEAD: f64 = 0.05;

/// How the accuracy stands to the majority baseline: always guessing the commonest label.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BaselineComparison {
    TooFewRows,
    NoBetterThanGuessing,
    /// The accuracy's whole interval is above guessing.
    BetterThanGuessing,
}

/// What comes of trusting only the answers with at least this confidence.
#[derive(Debug, Clone, PartialEq)]
pub struct Threshold {
    pub confidence: f64,
    pub coverage: Share,
    pub accuracy: Share,
}

impl Threshold {
    /// Of those whose whole interval is above the accuracy on all rows: the lowest that reaches a
    /// good accuracy, or else the one whose interval starts highest.
    pub(super) fn best(outcomes: &[Outcome]) -> Option<Self> {
        let overall = accuracy(outcomes).value();
        let low = |threshold: &Self| threshold.accuracy.interval().0;
        let mut helpful = THRESHOLDS.map(|least| Self::at(least, outcomes)).to_vec();
        helpful.retain(|at| at.accuracy.of >= FEWEST_ROWS && low(at) > overall);
        let good = (helpful.iter()).find(|at| at.accuracy.value() >= GOOD_ACCURACY);
        let safest = (helpful.iter().rev()).max_by(|a, b| low(a).total_cmp(&low(b)));
        good.or(safest).cloned()
    }

    fn at(confidence: f64, outcomes: &[Outcome]) -> Self {
        let accuracy = accuracy(outcomes.iter().filter(|row| row.confidence >= confidence));
        Self {
            confidence,
            coverage: Share::new(accuracy.of, outcomes.len()),
            accuracy,
        }
    }
}

impl BaselineComparison {
    pub(super) fn of(accuracy: Share, guessing: Share) -> Self {
        if accuracy.of < FEWEST_ROWS || guessing.count == guessing.of {
            Self::TooFewRows
        } else if accuracy.interval().0 > guessing.value() {
            Self::BetterThanGuessing
        } else if accuracy.value() > guessing.value() + PROMISING_LEAD {
            Self::TooFewRows
        } else {
            Self::NoBetterThanGuessing
        }
    }

    pub(super) fn sentence(
        self,
        accuracy: Share,
        guessing: Share,
        threshold: Option<&Threshold>,
    ) -> String {
        let Share { count, of } = accuracy;
        let both = format!(
            "Gavel is right on {accuracy} of rows, and always guessing the commonest label on {guessing}"
        );
        match (self, threshold) {
            (Self::TooFewRows, _) if of == 0 => {
                "There are too few rows to tell: none has both a label and an answer.".into()
            }
            (Self::TooFewRows, _) if of < FEWEST_ROWS => format!(
                "There are too few rows to tell: Gavel is right on {count} of {of}. Label at least {FEWEST_ROWS}."
            ),
            (Self::TooFewRows, _) if guessing.count == of => format!(
                "There are too few kinds of row to tell: all {of} have the same label. Add some with another."
            ),
            (Self::TooFewRows, _) => {
                format!("There are too few rows to tell: {both}, which could be luck. Label more.")
            }
            (Self::NoBetterThanGuessing, _) => {
                format!("On these rows, this question does no better than guessing: {both}.")
            }
            (Self::BetterThanGuessing, Some(at)) => format!(
                "At confidence {} or above, Gavel answers {} of rows and is right on {} of those.",
                at.confidence, at.coverage, at.accuracy
            ),
            (Self::BetterThanGuessing, None) => format!("{both}."),
        }
    }
}
