//! Teaching from a sheet's labels, as a job.

use std::sync::Arc;

use gavel_decision::{Json, ModelName, parse_questions};
use gavel_service::{
    Example, Job, JobKind, Lesson, Lifetime, ServiceError, Task, TeachError, option_places,
};
use serde::{Deserialize, Serialize};

use super::Teaching;
use super::report::TeachReport;
use crate::sheets::Sheets;
use crate::types::LabelledQuestion;

/// The last teaching from a sheet.
#[derive(Debug, Clone)]
pub struct SheetTeaching {
    pub report: TeachReport,
    /// The ids of the report's questions that the sheet, or its preset, now words differently.
    pub reworded: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    report: TeachReport,
    questions: Json,
}

impl Sheets {
    /// Teaches the model of the sheet's last run, on every question that has labels.
    pub async fn start_teaching(&self, sheet: &str, name: ModelName) -> Result<Job, ServiceError> {
        Teaching(&self.0.service).ensure_no_base(&name)?;
        let run = self.examples(sheet).await?;
        let lessons = run.questions.into_iter().map(lesson);
        let lessons: Vec<_> = lessons.filter(|it| !it.examples.is_empty()).collect();
        if lessons.is_empty() {
            return Err(TeachError::NoLabels.into());
        }
        let questions = Json::object(lessons.iter().map(|it| (&*it.id, it.question.clone())));
        let (sheets, sheet, held) = (self.clone(), sheet.to_owned(), Some(name.clone()));
        let work = |task: Arc<Task>| async move {
            let progress = |read, all| task.report_rows(read, all);
            let teaching = Teaching(&sheets.0.service);
            let report = teaching
                .teach(name, Some(&run.model), lessons, progress, &task.cancel)
                .await?;
            let saved = sheets.with_sheet(&sheet, move |sheet| {
                let file = sheet.record.teaching_file();
                Ok(sheet.folder.write(&file, &Saved { report, questions })?)
            });
            saved.await.inspect(|()| sheets.announce())
        };
        let jobs = &self.0.service.jobs;
        Ok(jobs
            .start(JobKind::Teach, held, Lifetime::Detached, work)?
            .job())
    }

    pub async fn last_teaching(&self, sheet: &str) -> Result<Option<SheetTeaching>, ServiceError> {
        let saved = self.with_sheet(sheet, |sheet| {
            Ok(sheet.folder.read(&sheet.record.teaching_file())?)
        });
        let (Some(Saved { report, questions }), Some(run)) =
            (saved.await?, self.get(sheet).await?.run)
        else {
            return Ok(None);
        };
        let now = match run.preset.filter(|_| run.outdated) {
            Some(preset) => self.0.service.presets.get(preset).await.ok(),
            None => None,
        };
        let now = now.and_then(|preset| parse_questions(&preset.questions).ok());
        let now = now.unwrap_or(run.questions);
        let mut taught = parse_questions(&questions).unwrap_or_default();
        taught.retain(|id, then| {
            now.get(id)
                .is_some_and(|now| option_places(then, now).is_none())
        });
        let reworded = taught.into_keys().collect();
        Ok(Some(SheetTeaching { report, reworded }))
    }
}

fn lesson((id, labelled): (String, LabelledQuestion)) -> Lesson {
    let examples = labelled.rows.into_iter().map(|row| Example {
        state: row.state,
        option: row.label,
        is_random: row.is_random,
        features: row.features,
    });
    Lesson {
        id,
        question: labelled.asked,
        examples: examples.collect(),
    }
}
