//! A sheet as a file again, with its answers in new columns.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Seek;

use gavel_api::{SheetAnswer, SheetFormat, SheetRow};
use gavel_decision::check::join_names;
use gavel_service::ServiceError;
use gavel_table::{Cell, Format, TableError, Writer, unused_name};

use crate::sheets::Sheets;
use crate::stored::answers::Outcome;
use crate::stored::labels::option_names;
use crate::stored::open::OpenSheet;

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
        let mut columns = self.record.columns.clone();
        for name in added.names() {
            columns.push(unused_name(&columns, &name));
        }
        let out = self.folder.scratch()?;
        let mut writer = Writer::create(out, format, &columns, &self.record.dialect)?;
        self.visit_rows(0..self.record.rows, |mut cells, row| {
            added.add_to(&mut cells, row);
            Ok(writer.write_row(&cells)?)
        })?;
        let mut file = writer.finish()?;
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
    fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for &(id, _) in &self.questions {
            names.extend([id.clone(), format!("{id}_confidence")]);
            names.extend(self.passages.then(|| format!("{id}_passage")));
            names.extend(self.labels.then(|| format!("{id}_label")));
        }
        for &(id, _) in &self.set_aside {
            let is_asked = self.questions.iter().any(|&(asked, _)| asked == id);
            names.push(format!(
                "{id}{}_label",
                if is_asked { "_earlier" } else { "" }
            ));
        }
        names.extend(self.note.then(|| "note".into()));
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
