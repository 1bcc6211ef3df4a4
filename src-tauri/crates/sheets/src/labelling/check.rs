//! How right each model's answers are, by the sheet's labels.

use std::collections::HashSet;

use gavel_decision::ModelName;
use gavel_decision::check::{Graded, Report, check};
use gavel_service::{ServiceError, option_places};
use gavel_store::TaughtQuestion;
use indexmap::IndexMap;

use crate::sheets::Sheets;
use crate::types::LabelledQuestion;

pub struct CheckedRun {
    pub model: ModelName,
    pub questions: IndexMap<String, CheckedQuestion>,
}

pub struct CheckedQuestion {
    pub labelled: LabelledQuestion,
    /// Its mistakes go by their place in `labelled.rows`.
    pub report: Report,
    /// The model learned from some of these rows, so the report flatters it.
    pub is_taught: bool,
}

impl Sheets {
    /// Every model that was run on the sheet, in the order of their last runs.
    pub async fn check(&self, id: &str) -> Result<Vec<CheckedRun>, ServiceError> {
        let mut checked = Vec::new();
        for run in self.labelled(id).await? {
            let (model, mut questions) = (run.model, IndexMap::new());
            for (id, labelled) in run.questions {
                let graded = labelled.rows.iter().enumerate().map(|(place, row)| Graded {
                    row: place,
                    probabilities: row.probabilities.clone(),
                    label: row.label,
                });
                let question = CheckedQuestion {
                    report: check(&Vec::from_iter(graded), labelled.question.option_count()),
                    is_taught: self.was_taught_on(&model, &labelled).await?,
                    labelled,
                };
                questions.insert(id, question);
            }
            checked.push(CheckedRun { model, questions });
        }
        Ok(checked)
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
