//! A part's XML, an event at a time.

use std::fmt::Write;
use std::io::{BufReader, Read};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{area, damaged};
use crate::TableError;

/// Gives an empty element as a start and an end.
pub struct Events<R> {
    reader: Reader<BufReader<R>>,
    /// Of the element that last started or ended; the root's is 1. A worksheet uses names such as
    /// `row` again further down, for other things.
    pub depth: usize,
    open: usize,
    /// In a worksheet, those of the latest cell, which need not state them.
    pub row: usize,
    pub column: usize,
}

impl<R: Read> Events<R> {
    pub fn new(part: R) -> Self {
        let mut reader = Reader::from_reader(BufReader::new(part));
        reader.config_mut().expand_empty_elements = true;
        Self {
            reader,
            depth: 0,
            open: 0,
            row: 0,
            column: 0,
        }
    }

    pub fn next<'b>(&mut self, buffer: &'b mut Vec<u8>) -> Result<Option<Event<'b>>, TableError> {
        buffer.clear();
        let event = self.reader.read_event_into(buffer).map_err(damaged)?;
        match &event {
            Event::Eof => return Ok(None),
            Event::Start(element) => {
                self.open += 1;
                self.depth = self.open;
                self.follow(element);
            }
            Event::End(_) => {
                self.depth = self.open;
                self.open = self.open.saturating_sub(1);
            }
            _ => {}
        }
        Ok(Some(event))
    }

    /// Passes over the rest of the element that has just started.
    pub fn skip(&mut self) -> Result<(), TableError> {
        let (depth, mut buffer) = (self.open, Vec::new());
        while self.open >= depth && self.next(&mut buffer)?.is_some() {}
        Ok(())
    }

    fn follow(&mut self, element: &BytesStart) {
        match (self.depth, name(element)) {
            (3, "row") => {
                self.row = number(element, "r").unwrap_or(self.row.saturating_add(1));
                self.column = 0;
            }
            (4, "c") => {
                let stated = attribute(element, "r").and_then(|it| area::position(&it));
                (self.row, self.column) = stated.unwrap_or((self.row, self.column + 1));
            }
            _ => {}
        }
    }
}

/// Without its prefix.
pub fn name<'a>(element: &'a BytesStart) -> &'a str {
    element.local_name().into_inner()
}

/// What a new element beside or inside this one needs before its name: `x:`, or nothing.
pub fn prefix(qualified_name: &str) -> &str {
    &qualified_name[..qualified_name.find(':').map_or(0, |colon| colon + 1)]
}

/// Whatever its prefix.
pub fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = element.attributes();
    let mut attributes = attributes.with_checks(false).flatten();
    let found = attributes.find(|it| it.key.local_name().into_inner() == name)?;
    let value = found.normalized_value(XmlVersion::Implicit1_0).ok()?;
    Some(value.into_owned())
}

pub fn number(element: &BytesStart, name: &str) -> Option<usize> {
    attribute(element, name)?.parse().ok()
}

pub fn flag(element: &BytesStart, name: &str) -> bool {
    matches!(attribute(element, name).as_deref(), Some("1" | "true"))
}

/// A copy in which one attribute has another value, or is gone.
pub fn with(element: &BytesStart, name: &str, value: Option<&str>) -> BytesStart<'static> {
    let mut copy = BytesStart::new(element.name().into_inner().to_owned());
    for mut other in element.attributes().flatten() {
        if other.key.into_inner() != name {
            // It may have stood between single quotes.
            other.value = other.value.replace('"', "&quot;").into();
            copy.push_attribute(other);
        }
    }
    copy.extend_attributes(value.map(|value| (name, value)));
    copy
}

/// A text as content or as an attribute. What XML cannot hold is written `_xHHHH_`, and so is the
/// `_` of a text that looks like that (ECMA-376, part 1, 22.9.2.19).
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let is_code = c == '_'
            && matches!(text.as_bytes().get(at + 1..at + 7), Some([b'x', hex @ .., b'_'])
                if hex.iter().all(u8::is_ascii_hexdigit));
        let _ = match c {
            '<' | '>' | '&' | '"' | '\t' | '\n' | '\r' => write!(escaped, "&#{};", c as u32),
            _ if is_code || c < ' ' || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                write!(escaped, "_x{:04X}_", c as u32)
            }
            _ => escaped.write_char(c),
        };
    }
    escaped
}
