//! What a worksheet says besides its values: hidden columns, merged cells and formulas.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::Path;

use quick_xml::events::{BytesStart, Event};

use crate::xlsx::xml::{self, Events};
use crate::xlsx::{area::Area, damaged, package::Package};
use crate::{MAX_COLUMNS, TableError};

/// Rows and columns count from 1.
#[derive(Default)]
pub struct Layout {
    hidden: Vec<RangeInclusive<usize>>,
    /// The last row of each merge over several rows, by the row and column of its first cell.
    pub merges: HashMap<(usize, usize), usize>,
    /// For each column, the last row with a value, a formula or a merge.
    last_rows: BTreeMap<usize, usize>,
    /// How many formulas were saved without a result.
    pub uncalculated: usize,
}

/// The cell that is being read.
#[derive(Default)]
struct Content {
    /// A formula's text result may be empty.
    is_text: bool,
    has_formula: bool,
    has_value: bool,
    is_zero: bool,
}

impl Layout {
    pub fn read(path: &Path, worksheet: &str) -> Result<Self, TableError> {
        let mut package = Package::open(path, worksheet)?;
        let part = package.archive.by_index(package.worksheet);
        let (mut events, mut buffer) = (Events::new(part.map_err(damaged)?), Vec::new());
        let (mut layout, mut cell, mut is_in_value) = (Self::default(), Content::default(), false);
        let (mut results, mut zeros) = (0, 0);
        while let Some(event) = events.next(&mut buffer)? {
            match event {
                Event::Start(element) => match (events.depth, xml::name(&element)) {
                    (3, "col") => layout.add_columns(&element),
                    (3, "mergeCell") => layout.add_merge(&element),
                    (4, "c") => {
                        cell = Content::default();
                        cell.is_text = xml::attribute(&element, "t").is_some_and(|it| it == "str");
                    }
                    (5, "f") => cell.has_formula = true,
                    (5, "is") => cell.has_value = true,
                    (5, "v") => (is_in_value, cell.has_value) = (true, cell.is_text),
                    _ => {}
                },
                Event::Text(value) if is_in_value => {
                    (cell.has_value, cell.is_zero) = (true, &*value == "0");
                }
                Event::End(end) if events.depth == 4 && end.local_name().into_inner() == "c" => {
                    if cell.has_formula || cell.has_value {
                        layout.occupy(events.row, events.column);
                    }
                    if cell.has_formula {
                        layout.uncalculated += usize::from(!cell.has_value);
                        results += usize::from(cell.has_value);
                        zeros += usize::from(cell.is_zero);
                    }
                }
                Event::End(_) => is_in_value = false,
                _ => {}
            }
        }
        // Some programs write 0 in the place of every result.
        if package.wants_calculation && zeros == results {
            layout.uncalculated += zeros;
        }
        Ok(layout)
    }

    pub fn is_hidden(&self, column: usize) -> bool {
        self.hidden.iter().any(|range| range.contains(&column))
    }

    /// The first column to the right of everything from this row down.
    pub fn free_column(&self, top: usize) -> usize {
        let used = self.last_rows.iter().rfind(|&(_, &last)| last >= top);
        used.map_or(1, |(column, _)| column + 1)
    }

    fn add_columns(&mut self, element: &BytesStart) {
        let width = xml::attribute(element, "width").and_then(|it| it.parse::<f64>().ok());
        if let [Some(first), Some(last)] = ["min", "max"].map(|name| xml::number(element, name))
            && (xml::flag(element, "hidden") || width == Some(0.0))
        {
            self.hidden.push(first..=last);
        }
    }

    fn add_merge(&mut self, element: &BytesStart) {
        let Some(area) = xml::attribute(element, "ref").and_then(|it| Area::parse(&it)) else {
            return;
        };
        if area.bottom > area.top {
            self.merges.insert((area.top, area.left), area.bottom);
        }
        // A banner across the whole worksheet would leave no column free.
        if area.right <= MAX_COLUMNS {
            self.occupy(area.bottom, area.right);
        }
    }

    fn occupy(&mut self, row: usize, column: usize) {
        let last = self.last_rows.entry(column).or_default();
        *last = row.max(*last);
    }
}
