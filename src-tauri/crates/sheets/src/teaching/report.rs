//! What teaching came to, in figures and in words.

use gavel_decision::learn::{Estimate, Finding, Learned, MIN_LABELS};
use gavel_service::{Earlier, Fitted, LeftOut};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TeachReport {
    pub model: String,
    pub from: String,
    /// False if no lesson was kept.
    pub saved: bool,
    pub questions: Vec<QuestionReport>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QuestionReport {
    pub id: String,
    /// Those that were used.
    pub labels: usize,
    /// On rows not fitted on. Without a head, `after` is `before`.
    pub estimate: Estimate,
    pub kept: bool,
    pub finding: Finding,
    pub sentence: String,
}

impl QuestionReport {
    pub(super) fn new(fitted: Fitted) -> Self {
        let (learned, labels) = (&fitted.learned, fitted.labels);
        let mut sentences = vec![match fitted.as_examples {
            true => examples_sentence(learned, labels),
            false => finding_sentence(learned, labels, fitted.earlier.stays),
        }];
        if learned.estimate.biased && labels >= MIN_LABELS {
            sentences.push(
                "Many of these rows were picked because the model was unsure, so the figures for \
                 all rows will differ."
                    .into(),
            );
        }
        sentences.extend(earlier_sentences(fitted.earlier));
        sentences.extend(left_out_sentences(&fitted.left_out, labels));
        QuestionReport {
            id: fitted.id,
            labels,
            estimate: learned.estimate,
            kept: learned.head.is_some() || fitted.as_examples,
            finding: learned.finding,
            sentence: sentences.join(" "),
        }
    }
}

fn examples_sentence(learned: &Learned, labels: usize) -> String {
    let Estimate {
        before,
        after,
        rows,
        ..
    } = learned.estimate;
    let [before, after] = [before, after].map(|it| (100.0 * it.accuracy).round());
    let figures = format!(
        "On {rows} labelled rows, each held out in turn, right answers went from {before}% to {after}%."
    );
    match labels {
        1 => "The model now learns from this labelled text. Every further label helps.".into(),
        _ if labels < MIN_LABELS => format!(
            "The model now learns from these {labels} labelled texts. From {MIN_LABELS} on, Gavel \
             can tell how much they help."
        ),
        _ if after < before => format!("{figures} Check the labels, or add more."),
        _ => figures,
    }
}

fn finding_sentence(learned: &Learned, labels: usize, old_head_stays: bool) -> String {
    let unchanged = match old_head_stays {
        true => "so what it was taught before stays",
        false => "so the model's own answers stay",
    };
    let Estimate { before, after, .. } = learned.estimate;
    let [before, after] = [before, after].map(|it| (100.0 * it.accuracy).round());
    let rows = learned.estimate.rows;
    let rows = match rows < labels {
        true => format!("{rows} rows picked at random"),
        false => format!("{rows} labelled rows"),
    };
    let rows = format!("On {rows}, each held out of the fit,");
    match learned.finding {
        Finding::Helps if after > before => {
            format!("{rows} right answers went from {before}% to {after}%.")
        }
        Finding::Helps => format!(
            "{rows} {after}% of answers are right, against {before}% before. The head is kept \
             because its probabilities fit the labels better."
        ),
        Finding::TooFewLabels => format!(
            "Teaching needs at least {MIN_LABELS} different labelled texts and this has {labels}, \
             {unchanged}."
        ),
        Finding::OneOption => {
            format!("Every label is the same, {unchanged}. Label rows with other answers too.")
        }
        Finding::NoBetterThanGuessing => format!(
            "On rows held out of the fit, teaching did not clearly beat guessing, {unchanged}. \
             Check the labels, or add more."
        ),
        Finding::NoBetterThanBase => format!(
            "{rows} the model is right on {before}% and teaching did not improve on it, \
             {unchanged}. More labels may help."
        ),
    }
}

fn earlier_sentences(earlier: Earlier) -> impl Iterator<Item = String> {
    let counts = [
        (earlier.added, "Labels from earlier teaching were added"),
        (
            earlier.missing,
            "Earlier labels were left out, as their texts are not on this computer",
        ),
        (
            earlier.reworded,
            "Earlier labels for another wording were left out",
        ),
    ];
    let counts = counts.into_iter().filter(|&(count, _)| count > 0);
    counts.map(|(count, what)| format!("{what}: {count}."))
}

fn left_out_sentences(left_out: &LeftOut, used: usize) -> impl Iterator<Item = String> {
    let (repeated, surplus, other_route) =
        (left_out.repeated, left_out.surplus, left_out.other_route);
    let sentences = [
        (repeated > 0).then(|| format!("Repeats of a text were left out: {repeated}.")),
        (surplus > 0).then(|| {
            format!(
                "Labels past {} were left out: {surplus}.",
                used + other_route
            )
        }),
        (left_out.route.as_ref().filter(|_| other_route > 0)).map(|route| {
            format!("Only {route} was taught; texts routed elsewhere were left out: {other_route}.")
        }),
    ];
    sentences.into_iter().flatten()
}
