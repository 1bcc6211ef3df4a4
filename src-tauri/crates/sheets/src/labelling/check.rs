//! How right each model's answers are, by the sheet's labels.

use std::collections::HashSet;

use gavel_api::Open::Known;
use gavel_api::{CheckReport, Mistake, ModelCheck, SheetCheck, SheetLabel};
use gavel_decision::check::{Graded, GradedMulti, MultiReport, check, check_multi};
use gavel_decision::{QuestionType, round4};
use gavel_service::ServiceError;
use gavel_store::KeptExample;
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
                let taught = self.was_taught_on(&labelled).await?;
                questions.insert(id, report(&labelled, taught));
            }
            models.push(ModelCheck {
                model,
                model_changed: run.model_changed,
                questions,
            });
        }
        Ok(SheetCheck { models })
    }

    /// Whether the model learned this question from any of these rows. `None` where nobody can
    /// tell, as the model or its texts are gone.
    async fn was_taught_on(
        &self,
        labelled: &LabelledQuestion,
    ) -> Result<Option<bool>, ServiceError> {
        let Some(taught) = labelled.taught.clone() else {
            return Ok(None);
        };
        let rows = labelled.rows.iter().filter(|_| !taught.is_empty());
        let rows: HashSet<_> = rows.map(|row| KeptExample::key(&row.state)).collect();
        let found = self.store().with(move |store| {
            let mut is_known = true;
            for taught in &taught {
                let texts = store.examples(taught)?;
                // Without a head, what was taught went with the texts.
                is_known &= texts.is_some() || taught.head.is_none();
                if (texts.iter().flatten()).any(|it| rows.contains(&KeptExample::key(&it.state))) {
                    return Ok(Some(true));
                }
            }
            Ok(is_known.then_some(false))
        });
        found.await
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

fn report(labelled: &LabelledQuestion, taught: Option<bool>) -> CheckReport {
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
        taught: taught == Some(true),
        maybe_taught: taught.is_none(),
        teaching_unused: labelled.teaching_unused,
        among_examples: labelled.among_examples,
    }
}
