//! A sheet as a file again, with its answers in new columns.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Seek;

use gavel_api::{SheetAnswer, SheetFormat, SheetRow};
use gavel_decision::check::join_names;
use gavel_service::ServiceError;
use gavel_table::{Cell, Format, Original, TableError, Writer, unused_names};

use crate::sheets::Sheets;
use crate::stored::answers::Outcome;
use crate::stored::labels::option_names;
use crate::stored::open::OpenSheet;
use crate::stored::record::SOURCE;

const CUT_NOTE: &str = "the text was longer than the model reads, so its end was cut";

/// A whole file without a name on disk, ready to be read from its start.
pub struct Export {
    pub file: File,
    pub length: u64,
    pub format: Format,
}

/// The columns that follow the input's.
struct Added<'a> {
    /// Each one's id, and the names of its options.
    questions: Vec<(&'a String, Vec<String>)>,
    passages: bool,
    labels: bool,
    /// By question id and row, the labels that the present questions have no place for.
    set_aside: Vec<(&'a String, &'a BTreeMap<usize, String>)>,
    note: bool,
}

impl Sheets {
    /// Without a format, it is the input's. A row that is not done has empty answers.
    pub async fn export(
        &self,
        id: &str,
        format: Option<SheetFormat>,
        labels: bool,
    ) -> Result<Export, ServiceError> {
        let format = format.map(|format| match format {
            SheetFormat::Csv => Format::Csv,
            SheetFormat::Tsv => Format::Tsv,
            SheetFormat::Xlsx => Format::Xlsx,
            SheetFormat::Jsonl => Format::JsonLines,
        });
        self.with_sheet(id, move |sheet| {
            sheet.export(format.unwrap_or(sheet.record.file_format), labels)
        })
        .await
    }
}

impl OpenSheet {
    fn export(&self, format: Format, labels: bool) -> Result<Export, ServiceError> {
        self.ensure_readable()?;
        let answers = self.answers.as_ref();
        let questions = answers.into_iter().flat_map(|answers| &answers.questions);
        let added = Added {
            questions: questions.map(|(id, it)| (id, option_names(it))).collect(),
            passages: answers.is_some_and(|answers| answers.run.read_all),
            labels,
            set_aside: self.labels.set_aside().filter(|_| labels).collect(),
            note: answers.is_some_and(|answers| answers.count(Outcome::Whole) < answers.done()),
        };
        let (record, source) = (&self.record, self.folder.path(SOURCE));
        let columns = added.after(&record.columns);
        let mut file = self.folder.scratch()?;
        match Original::of(&source, &record.dialect).filter(|_| format == Format::Xlsx) {
            Some(workbook) => {
                workbook.add_columns(&columns[record.columns.len()..], &mut file, |add_row| {
                    self.visit_rows(0..record.rows, |mut cells, row| {
                        cells.clear();
                        added.add_to(&mut cells, row);
                        Ok(add_row(&cells)?)
                    })
                })?;
            }
            None => {
                let mut writer = Writer::create(&mut file, format, &columns, &record.dialect)?;
                self.visit_rows(0..record.rows, |mut cells, row| {
                    added.add_to(&mut cells, row);
                    Ok(writer.write_row(&cells)?)
                })?;
                writer.finish()?;
            }
        }
        let length = file.stream_position().map_err(TableError::Io)?;
        file.rewind().map_err(TableError::Io)?;
        Ok(Export {
            file,
            length,
            format,
        })
    }
}

impl Added<'_> {
    /// The input's columns, and then these.
    fn after(&self, input: &[String]) -> Vec<String> {
        let mut endings = vec!["", "_confidence"];
        endings.extend(self.passages.then_some("_passage"));
        endings.extend(self.labels.then_some("_label"));
        let mut names = input.to_vec();
        for &(id, _) in &self.questions {
            names.extend(unused_names(&names, id, &endings));
        }
        for &(id, _) in &self.set_aside {
            let is_asked = self.questions.iter().any(|&(asked, _)| asked == id);
            let ending = if is_asked { "_earlier_label" } else { "_label" };
            names.extend(unused_names(&names, id, &[ending]));
        }
        if self.note {
            names.extend(unused_names(&names, "note", &[""]));
        }
        names
    }

    fn add_to(&self, cells: &mut Vec<Cell>, row: SheetRow) {
        let text = |text: Option<String>| text.map_or_else(Cell::null, Cell::from);
        for &(id, ref names) in &self.questions {
            let name = |given: &SheetAnswer| {
                join_names(names, given.choices.as_deref().unwrap_or(&[given.option]))
            };
            let given = row.answers.get(id);
            cells.push(text(given.map(name)));
            let confidence = given.map(|given| given.confidence);
            cells.push(confidence.map_or_else(Cell::null, Cell::number));
            if self.passages {
                cells.push(text(given.and_then(|given| given.passage.clone())));
            }
            if self.labels {
                cells.push(text(
                    row.labels.get(id).map(|it| join_names(names, it.options())),
                ));
            }
        }
        cells.extend((self.set_aside.iter()).map(|(_, rows)| text(rows.get(&row.index).cloned())));
        if self.note {
            cells.push(text(row.error.or_else(|| row.cut.then(|| CUT_NOTE.into()))));
        }
    }
}
