//! A sheet's labelled rows beside their answers, for checking and teaching.

use std::collections::{HashMap, HashSet};

use gavel_decision::learn::Features;
use gavel_decision::{Json, ModelName, Question, parse_stored_questions};
use gavel_service::ServiceError;
use gavel_store::TaughtQuestion;
use indexmap::IndexMap;

use crate::sheets::Sheets;
use crate::stored::answers::{Answers, FeaturesLine};
use crate::stored::invalid;
use crate::stored::open::OpenSheet;
use crate::stored::record::ModelNow;
use crate::stored::version::Version;

/// One model's answers on the labelled rows.
#[derive(Debug, Clone)]
pub struct LabelledRun {
    pub model: ModelName,
    pub model_changed: bool,
    /// Each of the sheet's present questions that this model was asked, about the same columns.
    pub questions: IndexMap<String, LabelledQuestion>,
}

#[derive(Debug, Clone)]
pub struct LabelledQuestion {
    pub question: Question,
    /// As it was sent.
    pub asked: Json,
    /// Those with both a label and an answer, in order.
    pub rows: Vec<LabelledRow>,
    /// How many of them are among the examples that the model read.
    pub among_examples: usize,
    /// What the model was taught of it. `None` if it was taught, and has since changed or gone.
    pub taught: Option<Vec<TaughtQuestion>>,
    /// The model was taught, but not this wording.
    pub teaching_unused: bool,
}

#[derive(Debug, Clone)]
pub struct LabelledRow {
    pub row: usize,
    /// What the model read.
    pub state: Json,
    pub probabilities: Vec<f32>,
    /// Its label: one option or, for a multi, any number in order.
    pub options: Vec<usize>,
    /// The row was not picked for being uncertain. A column's labels all count so.
    pub is_random: bool,
    /// Only for teaching, and only where the run kept them.
    pub features: Option<Features>,
}

impl Sheets {
    /// Every model that was run on the sheet, in the order of their last runs. Fails if none was.
    pub async fn labelled(&self, id: &str) -> Result<Vec<LabelledRun>, ServiceError> {
        self.with_sheet(id, |sheet| {
            let latest = sheet.latest()?;
            let earlier = sheet
                .record
                .runs
                .iter()
                .filter(|run| run.id != latest.run.id && run.columns == latest.run.columns);
            let mut runs = Vec::new();
            for run in earlier {
                let questions =
                    parse_stored_questions(&run.questions).map_err(ServiceError::Invalid)?;
                runs.push(sheet.labelled(&Answers::load(&sheet.folder, run, questions)?)?);
            }
            runs.retain(|run| !run.questions.is_empty());
            runs.push(sheet.labelled(latest)?);
            Ok(runs)
        })
        .await
    }

    /// The latest run alone, with the features that it kept.
    pub async fn examples(&self, id: &str) -> Result<LabelledRun, ServiceError> {
        self.with_sheet(id, |sheet| {
            if sheet.record.pictures {
                return Err(invalid(
                    "file",
                    "a model can be taught from texts, but not from pictures",
                ));
            }
            let latest = sheet.latest()?;
            let mut run = sheet.labelled(latest)?;
            // Features from damaged weights bear the same stamp as sound ones.
            if let Ok(model) = sheet.registry.get(&run.model)
                && (latest.run.version).is_repaired_in(&Version::of(&model, &sheet.registry))
            {
                return Ok(run);
            }
            let mut wanted = HashMap::new();
            for (id, question) in &mut run.questions {
                let rows = question.rows.iter_mut();
                wanted.extend(rows.map(|row| ((row.row, id.clone()), &mut row.features)));
            }
            latest.features.each(|_, line: FeaturesLine| {
                for (id, features) in line.features {
                    if let Some(place) = wanted.get_mut(&(line.row, id)) {
                        **place = Some(features);
                    }
                }
            })?;
            Ok(run)
        })
        .await
    }
}

impl OpenSheet {
    fn labelled(&self, answers: &Answers) -> Result<LabelledRun, ServiceError> {
        let (present, run) = (&self.latest()?.questions, &answers.run);
        let (mut cells, mut lines) = (self.rows.reader(), answers.reader());
        let (mut questions, model_now) = (IndexMap::new(), run.model_now(&self.registry));
        let untaught = match &model_now {
            ModelNow::Same(model) => self.registry.untaught(model, &answers.questions),
            _ => Vec::new(),
        };
        for (place, (id, question)) in answers.questions.iter().enumerate() {
            if !present
                .get(id)
                .is_some_and(|now| now.is_worded_as(question))
            {
                continue;
            }
            let mut rows = Vec::new();
            for (&row, label) in self.labels.of(id) {
                let line = lines.get(row)?;
                if let Some(answer) = line.and_then(|line| line.answers.into_iter().nth(place)) {
                    rows.push(LabelledRow {
                        row,
                        state: run.read(run.state(&self.record.columns, &cells.get(row)?)),
                        probabilities: answer.probabilities,
                        options: label.options.clone(),
                        is_random: label.is_random,
                        features: None,
                    });
                }
            }
            let read = question.examples.iter().filter(|_| run.reads_examples);
            let read = read.map(|example| run.read(example.state.clone()).to_text().into_owned());
            let read: HashSet<String> = read.collect();
            let is_example = |row: &&LabelledRow| read.contains(&*row.state.to_text());
            let labelled = LabelledQuestion {
                among_examples: rows.iter().filter(is_example).count(),
                taught: match &model_now {
                    ModelNow::Same(model) => Some(self.registry.taught_for(model, question)),
                    _ => (!run.taught.contains(id)).then(Vec::new),
                },
                teaching_unused: untaught.contains(&id.as_str()),
                question: question.clone(),
                asked: run.questions.get(id).cloned().unwrap_or_default(),
                rows,
            };
            questions.insert(id.clone(), labelled);
        }
        Ok(LabelledRun {
            model: run.model.clone(),
            model_changed: matches!(model_now, ModelNow::Changed),
            questions,
        })
    }
}
