//! How right each model's answers are, by the sheet's labels.

use std::collections::HashSet;

use gavel_api::Open::Known;
use gavel_api::{CheckReport, Mistake, ModelCheck, SheetCheck, SheetLabel};
use gavel_decision::check::{Graded, GradedMulti, MultiReport, check, check_multi};
use gavel_decision::{ModelName, QuestionType, round4};
use gavel_service::{ServiceError, option_places};
use gavel_store::TaughtQuestion;
use indexmap::IndexMap;

use super::LabelledQuestion;
use crate::sheets::Sheets;
use crate::stored::labels::option_names;

const MISTAKE_CHARS: usize = 300;

impl Sheets {
    /// Every model that was run on the sheet, in the order of their last runs.
    pub async fn check(&self, id: &str) -> Result<SheetCheck, ServiceError> {
        let mut models = Vec::new();
        for run in self.labelled(id).await? {
            let (model, mut questions) = (run.model.to_string(), IndexMap::new());
            for (id, labelled) in run.questions {
                let taught = self.was_taught_on(&run.model, &labelled).await?;
                questions.insert(id, report(&labelled, taught));
            }
            models.push(ModelCheck { model, questions });
        }
        Ok(SheetCheck { models })
    }

    /// Whether the model's head for this question was fitted on any of these rows. Nobody can tell
    /// once the model or its texts are gone.
    async fn was_taught_on(
        &self,
        model: &ModelName,
        labelled: &LabelledQuestion,
    ) -> Result<bool, ServiceError> {
        let is_asked = |taught: &&TaughtQuestion| {
            let question = taught.parse();
            question.is_some_and(|question| option_places(&question, &labelled.question).is_some())
        };
        let head = (self.0.service.registry.resolve(Some(model)).ok())
            .and_then(|found| found.model.manifest.taught.iter().find(is_asked).cloned());
        let Some(head) = head else {
            return Ok(false);
        };
        let examples = self
            .store()
            .with(move |store| store.examples(&head))
            .await?;
        let examples = examples.iter().flatten();
        let texts: HashSet<_> = examples.map(|example| example.state.to_text()).collect();
        Ok((labelled.rows.iter()).any(|row| texts.contains(&row.state.to_text())))
    }
}

/// Any other type is reported as a multi whose every set is one option.
fn grade(LabelledQuestion { question, rows, .. }: &LabelledQuestion) -> MultiReport {
    let (rows, options) = (rows.iter().enumerate(), question.option_count());
    if question.kind() == QuestionType::Multi {
        let graded = rows.map(|(place, row)| GradedMulti {
            row: place,
            probabilities: row.probabilities.clone(),
            label: row.options.clone(),
        });
        return check_multi(&Vec::from_iter(graded), options);
    }
    let graded = rows.filter_map(|(place, row)| {
        Some(Graded {
            row: place,
            probabilities: row.probabilities.clone(),
            label: *row.options.first()?,
        })
    });
    MultiReport {
        rows: check(&Vec::from_iter(graded), options),
        sets: (0..options).map(|option| vec![option]).collect(),
        by_option: Vec::new(),
    }
}

fn report(labelled: &LabelledQuestion, taught: bool) -> CheckReport {
    let LabelledQuestion { question, rows, .. } = labelled;
    let MultiReport {
        rows: report,
        sets,
        by_option,
    } = grade(labelled);
    let label = |set| SheetLabel::new(question, sets.get_index(set).map_or(&[], Vec::as_slice));
    let mistakes = report.mistakes.iter().map(|mistake| {
        let row = &rows[mistake.row];
        Mistake {
            row: row.row,
            text: row.state.to_text().chars().take(MISTAKE_CHARS).collect(),
            label: label(mistake.label),
            answer: label(mistake.answer),
            confidence: mistake.confidence,
        }
    });
    let (low, high) = report.accuracy.interval();
    CheckReport {
        options: option_names(question),
        rows: report.accuracy.of,
        right: report.accuracy.count,
        accuracy: round4(report.accuracy.value()),
        interval: [low, high].map(round4),
        commonest_label: label(report.commonest_label),
        guessing: round4(report.guessing.value()),
        mistakes: mistakes.collect(),
        confusion: report.confusion,
        by_option: by_option.into_iter().map(Into::into).collect(),
        calibration: report.calibration.into_iter().map(Into::into).collect(),
        calibration_error: round4(report.calibration_error),
        threshold: report.threshold.map(Into::into),
        verdict: Known(report.comparison.into()),
        sentence: report.sentence,
        biased: rows.iter().any(|row| !row.is_random),
        taught,
        among_examples: labelled.among_examples,
    }
}
