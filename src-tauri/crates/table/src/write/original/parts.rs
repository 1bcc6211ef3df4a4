//! The small parts that must agree with a worksheet's new columns, or with the name `.xlsx`.

use std::io::{self, BufWriter, Read, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesText, Event};

use super::NewColumns;
use crate::TableError;
use crate::xlsx::area::Area;
use crate::xlsx::xml::{self, Events};

const WITH_MACROS: &str = "application/vnd.ms-excel.sheet.macroEnabled.main+xml";
const WITHOUT_MACROS: &str =
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml";

/// Copies a part. `edit` may write before an event, change it, or drop the element that it starts.
fn copy<W: Write>(
    part: impl Read,
    out: W,
    mut edit: impl for<'e> FnMut(Event<'e>, &mut BufWriter<W>) -> io::Result<Option<Event<'e>>>,
) -> Result<(), TableError> {
    let (mut events, mut buffer) = (Events::new(part), Vec::new());
    let mut writer = Writer::new(BufWriter::new(out));
    while let Some(event) = events.next(&mut buffer)? {
        match edit(event, writer.get_mut())? {
            Some(event) => writer.write_event(event)?,
            None => events.skip()?,
        }
    }
    Ok(writer.get_mut().flush()?)
}

pub fn is_macros(part_name: &str) -> bool {
    part_name.contains("vbaProject")
}

/// In a list of parts. Excel refuses an `.xlsx` file that says it has macros.
pub fn leave_out_macros(part: impl Read, out: impl Write) -> Result<(), TableError> {
    copy(part, out, |event, _| {
        let Event::Start(element) = &event else {
            return Ok(Some(event));
        };
        let value = |name| xml::attribute(element, name).unwrap_or_default();
        if is_macros(&value("PartName")) || is_macros(&value("Target")) {
            return Ok(None);
        }
        Ok(Some(match value("ContentType").as_str() {
            WITH_MACROS => Event::Start(xml::with(element, "ContentType", Some(WITHOUT_MACROS))),
            _ => event,
        }))
    })
}

/// The workbook repeats the range of each worksheet's filter, under a hidden name.
pub fn widen_filter_name(
    part: impl Read,
    out: impl Write,
    tab: usize,
    columns: &NewColumns,
) -> Result<(), TableError> {
    let mut is_in_name = false;
    copy(part, out, |event, _| {
        match &event {
            Event::Start(element) => {
                is_in_name = xml::number(element, "localSheetId") == Some(tab)
                    && xml::attribute(element, "name").as_deref() == Some("_xlnm._FilterDatabase");
            }
            Event::Text(text) if is_in_name => {
                if let Some((sheet, range)) = text.rsplit_once('!')
                    && let Some(area) = columns.widen(range)
                {
                    let widened = format!("{sheet}!{}", area.reference("$"));
                    return Ok(Some(Event::Text(BytesText::from_escaped(widened))));
                }
            }
            _ => {}
        }
        Ok(Some(event))
    })
}

/// Makes the new columns part of the table that they adjoin, unless a query fills it.
pub fn widen_table(
    part: impl Read,
    out: impl Write,
    columns: &NewColumns,
) -> Result<(), TableError> {
    let (mut widened, mut last_id) = (None::<Area>, 0);
    copy(part, out, |event, out| {
        let range = |element| columns.widen(&xml::attribute(element, "ref")?);
        if let Event::Start(table) = &event
            && xml::name(table) == "table"
            && xml::number(table, "headerRowCount") != Some(0)
            && xml::attribute(table, "tableType").is_none_or(|it| it == "worksheet")
        {
            widened = range(table).filter(|area| area.top == columns.header_row);
        }
        let Some(table) = widened else {
            return Ok(Some(event));
        };
        let changed = match &event {
            Event::Start(element) => match xml::name(element) {
                "table" | "autoFilter" => {
                    range(element).map(|area| xml::with(element, "ref", Some(&area.reference(""))))
                }
                "tableColumns" => {
                    let count = (table.right + 1).saturating_sub(table.left).to_string();
                    Some(xml::with(element, "count", Some(&count)))
                }
                "tableColumn" => {
                    last_id = last_id.max(xml::number(element, "id").unwrap_or(0));
                    None
                }
                _ => None,
            },
            Event::End(end) if end.local_name().into_inner() == "tableColumns" => {
                let x = xml::prefix(end.name().into_inner());
                for (at, name) in columns.names.iter().enumerate() {
                    let (id, name) = (last_id.saturating_add(at + 1), xml::escape(name));
                    write!(out, r#"<{x}tableColumn id="{id}" name="{name}"/>"#)?;
                }
                None
            }
            _ => None,
        };
        Ok(Some(changed.map_or(event, Event::Start)))
    })
}
