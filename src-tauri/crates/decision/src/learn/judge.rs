//! Whether labels help, judged on rows that were not learned from.

use serde::{Deserialize, Serialize};

use super::fit::Fitter;
use super::matrix::Matrix;
use super::{Head, Labelled, MIN_LABELS, mean};
use crate::check::{Graded, GradedMulti, Report, check, check_multi};
use crate::{Answer, QuestionType};

const FOLDS: usize = 10;
/// With this many rows picked at random, they alone give the estimate.
const ENOUGH_RANDOM_ROWS: usize = 30;
/// How many times likelier a head must make the labels than their shares alone do.
const ODDS_OVER_GUESSING: f64 = 20.0;

#[derive(Debug, Clone)]
pub struct Learned {
    /// Only if it [helps](Finding::Helps).
    pub head: Option<Head>,
    pub finding: Finding,
    pub estimate: Estimate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Helps,
    TooFewLabels,
    OneOption,
    NoBetterThanGuessing,
    NoBetterThanBase,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// How many it rests on.
    pub rows: usize,
    /// Whether some of them were picked because the model was unsure.
    pub biased: bool,
    pub before: Quality,
    /// Without a head, the same as `before`.
    pub after: Quality,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    pub accuracy: f64,
    pub calibration_error: f64,
}

/// Labels that do not have the first one's shape are left out.
pub fn learn(labelled: &[Labelled]) -> Learned {
    let shape = |it: &Labelled| (it.features.logits.len(), it.features.vector.values().len());
    let (options, width) = labelled.first().map_or((0, 0), shape);
    let fits = |it: &Labelled| shape(it) == (options, width) && it.option < options;
    let labelled: Vec<_> = labelled.iter().copied().filter(fits).collect();
    let own = labelled.iter().map(|it| it.features.probabilities());
    let (own, all): (Matrix, Vec<_>) = (own.collect(), (0..labelled.len()).collect());
    let refuse = |finding| Learned {
        head: None,
        finding,
        estimate: estimate(&labelled, &own, &own),
    };
    if labelled.len() < MIN_LABELS {
        return refuse(Finding::TooFewLabels);
    }
    if labelled.iter().all(|it| it.option == labelled[0].option) {
        return refuse(Finding::OneOption);
    }

    let fitter = Fitter::new(&labelled);
    let held_out = cross_validate(&fitter, &labelled);
    let surprise = |answers: &Matrix| {
        let pairs = labelled.iter().zip(answers);
        mean(pairs.map(|(it, answer)| -answer[it.option].max(1e-12).ln()))
    };
    // Flattening a wrong model's answers to the labels' shares would pass for a gain otherwise.
    let lead = (entropy(&labelled, options) - surprise(&held_out)) * labelled.len() as f64;
    if lead < ODDS_OVER_GUESSING.ln() {
        return refuse(Finding::NoBetterThanGuessing);
    }
    let [before, after] = [&own, &held_out].map(|answers| quality(&labelled, answers, &all));
    if after.accuracy < before.accuracy || surprise(&held_out) >= surprise(&own) {
        return refuse(Finding::NoBetterThanBase);
    }
    Learned {
        head: Some(fitter.head(&fitter.fit(&all))),
        finding: Finding::Helps,
        estimate: estimate(&labelled, &own, &held_out),
    }
}

/// A labelled text that was answered without the other labels, and then with them as examples.
pub struct Trial {
    pub options: Vec<usize>,
    pub is_random: bool,
    pub before: Answer,
    pub after: Answer,
}

/// There is no head. A multi's row is right if all its options are.
pub fn judge_examples(trials: &[Trial]) -> Learned {
    let (rows, biased) = fair_rows(trials.iter().map(|trial| trial.is_random));
    let quality = |answer: fn(&Trial) -> &Answer| {
        let graded = rows.iter().map(|&row| GradedMulti {
            row,
            probabilities: answer(&trials[row]).probabilities.clone(),
            label: trials[row].options.clone(),
        });
        match trials.first().map(answer) {
            Some(first) if first.kind == QuestionType::Multi => {
                Quality::from(check_multi(&Vec::from_iter(graded), first.probabilities.len()).rows)
            }
            _ => Quality::of(&Vec::from_iter(graded.filter_map(|it| {
                let (row, label) = (it.row, *it.label.first()?);
                Some(Graded {
                    row,
                    probabilities: it.probabilities,
                    label,
                })
            }))),
        }
    };
    let (before, after) = (quality(|it| &it.before), quality(|it| &it.after));
    let finding = match trials.len() >= MIN_LABELS && after.accuracy < before.accuracy {
        true => Finding::NoBetterThanBase,
        false => Finding::Helps,
    };
    let rows = rows.len();
    Learned {
        head: None,
        finding,
        estimate: Estimate {
            rows,
            biased,
            before,
            after,
        },
    }
}

/// Each row's answer by a fit that chose its strength and calibration without that row's fold.
fn cross_validate(fitter: &Fitter, labelled: &[Labelled]) -> Matrix {
    let mut by_option: Vec<_> = (0..labelled.len()).collect();
    by_option.sort_by_key(|&row| labelled[row].option);
    let mut answers = vec![Vec::new(); labelled.len()];
    for fold in 0..FOLDS {
        let held: Vec<_> = by_option.iter().skip(fold).step_by(FOLDS).collect();
        let fitted = (0..labelled.len()).filter(|row| !held.contains(&row));
        let fit = fitter.fit(&fitted.collect::<Vec<_>>());
        for &row in held {
            answers[row] = fitter.probabilities(&fit, row);
        }
    }
    answers
}

/// The least mean surprise that a guess which ignores the text can have.
fn entropy(labelled: &[Labelled], options: usize) -> f64 {
    let mut shares = vec![0.0f64; options];
    (labelled.iter()).for_each(|it| shares[it.option] += 1.0 / labelled.len() as f64);
    mean(labelled.iter().map(|it| -shares[it.option].ln()))
}

/// The rows that an estimate rests on, and whether some were not picked at random.
fn fair_rows(are_random: impl ExactSizeIterator<Item = bool> + Clone) -> (Vec<usize>, bool) {
    let random = are_random.clone().filter(|&is_random| is_random).count();
    let biased = random < ENOUGH_RANDOM_ROWS.min(are_random.len());
    let rows = are_random
        .enumerate()
        .filter(|&(_, is_random)| biased || is_random);
    (rows.map(|(row, _)| row).collect(), biased)
}

fn estimate(labelled: &[Labelled], before: &Matrix, after: &Matrix) -> Estimate {
    let (rows, biased) = fair_rows(labelled.iter().map(|it| it.is_random));
    Estimate {
        rows: rows.len(),
        biased,
        before: quality(labelled, before, &rows),
        after: quality(labelled, after, &rows),
    }
}

fn quality(labelled: &[Labelled], answers: &Matrix, rows: &[usize]) -> Quality {
    let graded = rows.iter().map(|&row| Graded {
        row,
        probabilities: answers[row].iter().map(|&p| p as f32).collect(),
        label: labelled[row].option,
    });
    Quality::of(&graded.collect::<Vec<_>>())
}

impl Quality {
    pub fn of(graded: &[Graded]) -> Self {
        let Some(first) = graded.first() else {
            return Quality::default();
        };
        check(graded, first.probabilities.len()).into()
    }
}

impl From<Report> for Quality {
    fn from(report: Report) -> Self {
        Quality {
            accuracy: report.accuracy.value(),
            calibration_error: report.calibration_error,
        }
    }
}
