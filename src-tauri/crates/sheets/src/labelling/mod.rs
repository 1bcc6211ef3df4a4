//! The user's labels: giving them, choosing rows for them, and checking answers against them.

mod check;
mod examples;
mod labelled;
mod review;

use gavel_api::{ColumnLabels, LabelColumnRequest, LabelRequest, SheetLabel, UnknownLabel};
use gavel_decision::QuestionType;
use gavel_decision::check::{Label, LabelMatcher};
use gavel_service::ServiceError;
use gavel_table::find_column;
use indexmap::IndexMap;

use crate::sheets::Sheets;
use crate::stored::{invalid, text};
pub use labelled::{LabelledQuestion, LabelledRow, LabelledRun};

const MOST_UNKNOWN_LISTED: usize = 100;
const UNKNOWN_BYTES: usize = 200;

impl Sheets {
    /// Returns once the label is on disk.
    pub async fn label_row(&self, id: &str, change: LabelRequest) -> Result<(), ServiceError> {
        self.with_sheet(id, move |sheet| {
            let question = sheet.question(&change.question)?.1.clone();
            if change.row >= sheet.record.rows {
                return Err(invalid("row", "the sheet has no such row; the first is 0"));
            }
            let options = change.option.as_ref().map(SheetLabel::options);
            if options.and_then(|options| options.iter().max()) >= Some(&question.option_count()) {
                return Err(invalid("option", "there is no such option; the first is 0"));
            }
            let is_list = matches!(change.option, Some(SheetLabel::Several(_)));
            if is_list && question.kind() != QuestionType::Multi {
                return Err(invalid(
                    "option",
                    "only a multi takes a list; send one number",
                ));
            }
            let label = options.map(|options| SheetLabel::new(&question, options));
            let labels = vec![(change.row, label)];
            let old = sheet.labels.of(&change.question).get(&change.row);
            let random = change.random.unwrap_or(old.is_some_and(|it| it.is_random));
            Ok(sheet
                .labels
                .save((change.question, &question), labels, random)?)
        })
        .await?;
        self.announce();
        Ok(())
    }

    /// A row whose cell is empty or names no option keeps the label that it has.
    pub async fn label_from_column(
        &self,
        id: &str,
        request: LabelColumnRequest,
    ) -> Result<ColumnLabels, ServiceError> {
        let found = self.with_sheet(id, move |sheet| {
            let question = sheet.question(&request.question)?.1.clone();
            let column = find_column(&sheet.record.columns, &request.column)?;
            // Each distinct text once, with its rows.
            let (mut texts, mut row) = (IndexMap::<String, Vec<usize>>::new(), 0);
            sheet.rows.each(|cells| {
                let text = text(cells, column).trim();
                texts.entry(text.into()).or_default().push(row);
                row += 1;
            })?;
            let matcher = LabelMatcher::for_column(&question, texts.keys());
            let (mut labels, mut empty, mut unknown) = (Vec::new(), 0, Vec::new());
            for (text, rows) in &texts {
                match matcher.options(text) {
                    Some(options) => {
                        let label = SheetLabel::new(&question, &options);
                        labels.extend(rows.iter().map(|&row| (row, Some(label.clone()))))
                    }
                    None if matcher.option(text) == Label::Empty => empty += rows.len(),
                    None => {
                        let start = &text[..text.floor_char_boundary(UNKNOWN_BYTES)];
                        unknown.push((start, rows.len()));
                    }
                }
            }
            unknown.sort_by_key(|&(text, rows)| (std::cmp::Reverse(rows), text));
            let listed = unknown.into_iter().take(MOST_UNKNOWN_LISTED);
            let listed = listed.map(|(text, rows)| UnknownLabel {
                text: text.into(),
                rows,
            });
            let found = ColumnLabels {
                matched: labels.len(),
                empty,
                unknown: listed.collect(),
            };
            sheet
                .labels
                .save((request.question, &question), labels, true)?;
            Ok(found)
        });
        found.await.inspect(|_| self.announce())
    }
}
