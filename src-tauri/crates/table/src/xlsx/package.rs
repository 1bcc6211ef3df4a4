//! Finding a worksheet's parts, by the relationships between them.

use std::{fs::File, io::BufReader, path::Path};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::damaged;
use super::xml::{self, Events};
use crate::TableError;

/// A workbook, and the places in its archive of the parts that concern one worksheet.
pub struct Package {
    pub archive: ZipArchive<BufReader<File>>,
    pub workbook: usize,
    pub worksheet: usize,
    /// What Excel calls tables: ranges that are styled, sorted and filtered as one.
    pub tables: Vec<usize>,
    /// The worksheet's place among the tabs, from 0.
    pub tab: usize,
    /// Whether the program that wrote it left the formulas for a spreadsheet to work out.
    pub wants_calculation: bool,
}

struct Relationship {
    id: String,
    /// The last word of its type.
    kind: String,
    target: String,
}

/// An archive whose parts are found as Excel finds them: in any case, and with either slash.
struct Parts {
    archive: ZipArchive<BufReader<File>>,
    names: Vec<String>,
}

impl Package {
    pub fn open(path: &Path, worksheet: &str) -> Result<Self, TableError> {
        let archive = ZipArchive::new(BufReader::new(File::open(path)?)).map_err(damaged)?;
        let names = archive.file_names();
        let names = names.map(|name| resolve("", &name.unwrap_or_default()));
        let mut parts = Parts {
            names: names.collect(),
            archive,
        };
        let mut roots = parts.relationships("")?.into_iter();
        let workbook = roots.find(|it| it.kind == "officeDocument");
        let workbook = workbook.map_or("xl/workbook.xml".into(), |it| it.target);

        let (mut tabs, mut wants_calculation) = (Vec::new(), false);
        parts.visit(&workbook, |element| match xml::name(element) {
            "sheet" => tabs.push(["name", "id"].map(|name| xml::attribute(element, name))),
            "calcPr" => wants_calculation = xml::flag(element, "fullCalcOnLoad"),
            _ => {}
        })?;
        let tab = (tabs.iter()).position(|[name, _]| name.as_deref() == Some(worksheet));
        let tab = tab.ok_or(TableError::BadWorkbook)?;
        let mut related = parts.relationships(&workbook)?.into_iter();
        let worksheet = related.find(|it| Some(&it.id) == tabs[tab][1].as_ref());
        let worksheet = worksheet.ok_or(TableError::BadWorkbook)?.target;
        let mut tables = parts.relationships(&worksheet)?;
        tables.retain(|it| it.kind == "table");

        let required = |name: &str| parts.find(name).ok_or(TableError::BadWorkbook);
        Ok(Self {
            workbook: required(&workbook)?,
            worksheet: required(&worksheet)?,
            tables: Vec::from_iter(tables.iter().filter_map(|it| parts.find(&it.target))),
            tab,
            wants_calculation,
            archive: parts.archive,
        })
    }
}

impl Parts {
    fn find(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|it| it == name)
    }

    /// A part that is missing has no elements.
    fn visit(&mut self, part: &str, mut visit: impl FnMut(&BytesStart)) -> Result<(), TableError> {
        let Some(index) = self.find(part) else {
            return Ok(());
        };
        let mut events = Events::new(self.archive.by_index(index).map_err(damaged)?);
        let mut buffer = Vec::new();
        while let Some(event) = events.next(&mut buffer)? {
            if let Event::Start(element) = event {
                visit(&element);
            }
        }
        Ok(())
    }

    /// Those of the package itself, if `part` is empty.
    fn relationships(&mut self, part: &str) -> Result<Vec<Relationship>, TableError> {
        let (folder, file) = part.rsplit_once('/').unwrap_or(("", part));
        let mut found = Vec::new();
        self.visit(&resolve(folder, &format!("_rels/{file}.rels")), |element| {
            let values = ["Id", "Type", "Target"].map(|name| xml::attribute(element, name));
            if let [Some(id), Some(kind), Some(target)] = values {
                found.push(Relationship {
                    id,
                    kind: kind.rsplit('/').next().unwrap_or_default().into(),
                    target: resolve(folder, &target),
                });
            }
        })?;
        Ok(found)
    }
}

/// The name, in lower case, of the part that `target` means when seen from `folder`.
fn resolve(folder: &str, target: &str) -> String {
    let folder = if target.starts_with('/') { "" } else { folder };
    let mut steps = Vec::new();
    for step in folder.split('/').chain(target.split(['/', '\\'])) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/").to_ascii_lowercase()
}
