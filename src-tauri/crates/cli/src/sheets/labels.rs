//! `--label QUESTION=COLUMN`: where a file has the right answers.

use gavel_api::{ColumnLabels, LabelColumnRequest, Preset, Sheet, UnknownLabel};
use gavel_client::Client;
use gavel_decision::check::option_name;
use gavel_decision::{Json, Question, Questions, parse_stored_questions};
use indexmap::IndexMap;

use super::source::column;
use crate::error::{Error, Result};
use crate::terminal::output::shorten;

const MOST_LISTED: usize = 10;

#[derive(Debug, clap::Args)]
pub struct Labels {
    /// A question's id, and the column with its right answers. May repeat
    #[arg(long, required = true, value_name = "QUESTION=COLUMN", value_parser = pair)]
    label: Vec<(String, String)>,
}

fn pair(typed: &str) -> Result<(String, String), &'static str> {
    match typed.split_once('=') {
        Some((id, column)) if !id.trim().is_empty() && !column.trim().is_empty() => {
            Ok((id.trim().into(), column.into()))
        }
        _ => Err("write it as QUESTION=COLUMN, such as intent=Category"),
    }
}

impl Labels {
    /// Keeps those of a preset's questions that have labels. The others need not be asked.
    pub fn narrow(&self, preset: Preset) -> Result<Preset> {
        let (all, mut picked) = (&preset.questions, IndexMap::new());
        for (id, _) in &self.label {
            let question = all.get(id).ok_or_else(|| {
                let ids = all.as_object().into_iter().flatten();
                let ids: Vec<_> = ids.map(|(id, _)| id.as_str()).collect();
                let ids = ids.join(", ");
                Error::Input(format!(
                    "the preset has no question \"{id}\"; it has: {ids}"
                ))
            })?;
            if picked.insert(id.as_str(), question.clone()).is_some() {
                return Err(Error::Input(format!("--label names \"{id}\" twice")));
            }
        }
        let questions = Json::object(picked);
        Ok(Preset {
            questions,
            ..preset
        })
    }

    pub fn columns(&self, sheet: &Sheet) -> Result<Vec<String>> {
        let columns = self.label.iter().map(|(_, typed)| column(sheet, typed));
        columns.collect()
    }

    /// Labels the rows of a sheet whose run has begun, so that a useless column ends it early.
    pub async fn apply(
        &self,
        client: &Client,
        sheet: &Sheet,
        questions: &Json,
    ) -> Result<IndexMap<String, ColumnLabels>> {
        let questions: Questions = parse_stored_questions(questions).unwrap_or_default();
        let mut all = IndexMap::new();
        for ((id, question), column) in questions.into_iter().zip(self.columns(sheet)?) {
            let request = LabelColumnRequest {
                question: id.clone(),
                column: column.clone(),
            };
            let found = client.label_column(&sheet.id, &request).await?;
            if found.matched == 0 {
                let held = unknown_labels(&found).unwrap_or_else(|| "nothing".into());
                return Err(Error::Input(format!(
                    "no label in the column \"{column}\" is an option of \"{id}\"; it holds {held}, and the options are {}",
                    options(&question)
                )));
            }
            all.insert(id, found);
        }
        Ok(all)
    }
}

/// The labels that name no option, commonest first, each with its number of rows.
pub fn unknown_labels(found: &ColumnLabels) -> Option<String> {
    let spell = |label: &UnknownLabel| format!("\"{}\" ({})", shorten(&label.text, 40), label.rows);
    (!found.unknown.is_empty()).then(|| list(found.unknown.iter().map(spell)))
}

fn options(question: &Question) -> String {
    let names = (0..question.option_count()).map(|option| option_name(question, option));
    list(names.map(|name| format!("\"{name}\"")))
}

fn list(mut items: impl Iterator<Item = String>) -> String {
    let first: Vec<_> = items.by_ref().take(MOST_LISTED).collect();
    first.join(", ") + items.next().map_or("", |_| " and more")
}
