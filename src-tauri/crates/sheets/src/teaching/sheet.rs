//! Teaching from a sheet's labels, as a job.

use std::sync::Arc;

use gavel_api::Open::Known;
use gavel_api::{self as api, TeachRequest, TeachingQuestion};
use gavel_decision::{Json, parse_stored_questions};
use gavel_service::{
    Example, Job, JobKind, Lesson, Lifetime, ServiceError, Task, TeachError, option_places,
};
use serde::{Deserialize, Serialize};

use super::Teaching;
use super::report::TeachReport;
use crate::labelling::LabelledQuestion;
use crate::sheets::Sheets;

#[derive(Serialize, Deserialize)]
struct Saved {
    report: TeachReport,
    questions: Json,
}

impl Sheets {
    /// Teaches the model of the sheet's last run, on every question that has labels.
    pub async fn start_teaching(
        &self,
        sheet: &str,
        request: TeachRequest,
    ) -> Result<Job, ServiceError> {
        let (name, start_over) = (request.name, request.start_over == Some(true));
        Teaching(&self.0.service).ensure_no_base(&name)?;
        let run = self.examples(sheet).await?;
        self.model_of(&run.model)?;
        let lessons = run.questions.into_iter().map(|it| lesson(sheet, it));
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
                .teach(
                    name,
                    Some(&run.model),
                    lessons,
                    start_over,
                    progress,
                    &task.cancel,
                )
                .await?;
            let saved = sheets.with_sheet(&sheet, move |sheet| {
                let file = sheet.record.teaching_file();
                Ok(sheet.folder.write(&file, &Saved { report, questions })?)
            });
            saved.await.inspect(|()| sheets.announce())
        };
        let jobs = &self.0.service.jobs;
        let mut listener = jobs.start(JobKind::Teach, held, Lifetime::Detached, work)?;
        Ok(listener.job())
    }

    pub async fn last_teaching(&self, id: &str) -> Result<Option<api::Teaching>, ServiceError> {
        let found = self.with_sheet(id, |sheet| {
            let saved = sheet.folder.read(&sheet.record.teaching_file())?;
            let latest = sheet.answers.as_ref();
            Ok(saved.zip(latest.map(|it| (it.run.preset.clone(), it.questions.clone()))))
        });
        let Some((Saved { report, questions }, (preset, asked))) = found.await? else {
            return Ok(None);
        };
        let preset = match preset {
            Some(name) => self.0.service.presets.get(name).await.ok(),
            None => None,
        };
        let now = preset.and_then(|preset| parse_stored_questions(&preset.questions).ok());
        let now = now.unwrap_or(asked);
        let mut reworded = parse_stored_questions(&questions).unwrap_or_default();
        reworded.retain(|id, then| {
            now.get(id)
                .is_some_and(|now| option_places(then, now).is_none())
        });
        let questions = report.questions.into_iter().map(|it| TeachingQuestion {
            reworded: reworded.contains_key(&it.id),
            id: it.id,
            labels: it.labels,
            estimate: it.estimate.into(),
            kept: it.kept,
            finding: Known(it.finding),
            sentence: it.sentence,
        });
        Ok(Some(api::Teaching {
            model: report.model,
            from: report.from,
            saved: report.saved,
            reworded: !reworded.is_empty(),
            questions: questions.collect(),
        }))
    }
}

fn lesson(sheet: &str, (id, labelled): (String, LabelledQuestion)) -> Lesson {
    let examples = labelled.rows.into_iter().map(|row| Example {
        state: row.state,
        options: row.options,
        is_random: row.is_random,
        sheet: Some(sheet.into()),
        features: row.features,
    });
    Lesson {
        id,
        question: labelled.asked,
        examples: examples.collect(),
    }
}
