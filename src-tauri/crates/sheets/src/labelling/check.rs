//! How right each model's answers are, by the sheet's labels.

use std::collections::HashSet;

use gavel_api::Open::Known;
use gavel_api::{CheckReport, Mistake, ModelCheck, SheetCheck};
use gavel_decision::check::{Graded, check};
use gavel_decision::{ModelName, round4};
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

fn report(LabelledQuestion { question, rows, .. }: &LabelledQuestion, taught: bool) -> CheckReport {
    let graded = rows.iter().enumerate().map(|(place, row)| Graded {
        row: place,
        probabilities: row.probabilities.clone(),
        label: row.label,
    });
    let report = check(&Vec::from_iter(graded), question.option_count());
    let mistakes = report.mistakes.iter().map(|mistake| {
        let row = &rows[mistake.row];
        Mistake {
            row: row.row,
            text: row.state.to_text().chars().take(MISTAKE_CHARS).collect(),
            label: mistake.label,
            answer: mistake.answer,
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
        commonest_label: report.commonest_label,
        guessing: round4(report.guessing.value()),
        mistakes: mistakes.collect(),
        confusion: report.confusion,
        calibration: report.calibration.into_iter().map(Into::into).collect(),
        calibration_error: round4(report.calibration_error),
        threshold: report.threshold.map(Into::into),
        verdict: Known(report.comparison.into()),
        sentence: report.sentence,
        biased: rows.iter().any(|row| !row.is_random),
        taught,
    }
}
