//! Data goes to stdout and everything else to stderr. Only we send escape codes.

use std::fmt::Display;
use std::io::{self, Write};

use clap::ValueEnum;
use console::{Alignment, measure_text_width, pad_str, style, truncate_str};
use gavel_decision::Json;
use indicatif::HumanDuration;
use jiff::Timestamp;

use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Writes lines that are already safe to show.
pub fn print(text: impl Display) -> Result<()> {
    writeln!(io::stdout(), "{text}").map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Error::ReaderLeft,
        _ => Error::Output(error),
    })
}

pub fn print_json(value: &Json) -> Result<()> {
    let json = serde_json::to_string(value).map_err(|error| Error::Output(error.into()))?;
    print(safe_json(&json))
}

/// Indented, for a person to read or edit.
pub fn print_json_document(value: &Json) -> Result<()> {
    let json = serde_json::to_string_pretty(value).map_err(|error| Error::Output(error.into()))?;
    json.lines().try_for_each(|line| print(safe_json(line)))
}

/// A file's worth of text, which keeps its lines and tabs.
pub fn print_document(text: &str) -> Result<()> {
    // In the spelling of JSON, which is what such characters in a Modelfile are part of.
    let safe_line = |line: &str| {
        line.split('\t')
            .map(safe_json)
            .collect::<Vec<_>>()
            .join("\t")
    };
    text.lines().try_for_each(|line| print(safe_line(line)))
}

/// JSON lets some control characters stand as they are, and a terminal obeys those too.
fn safe_json(json: &str) -> String {
    escape(json, |c| format!("\\u{:04x}", u32::from(c)))
}

pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", safe(&text.to_string()));
}

pub fn error(error: &Error) {
    let label = style("error:").red().bold().for_stderr();
    let _ = writeln!(io::stderr(), "{label} {}", safe(&error.to_string()));
}

/// Text from a user, a file or a server, as one line that cannot steer a terminal.
pub fn safe(text: &str) -> String {
    escape(text, |c| c.escape_default().to_string())
}

/// A user's text on one line, without its extra spacing, safe to show.
pub fn one_line(text: &str) -> String {
    safe(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn shorten(text: &str, width: usize) -> String {
    truncate_str(&one_line(text), width, "…").into_owned()
}

fn escape(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders_text {
            escaped += &spell(c);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

pub fn print_table<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) -> Result<()> {
    let body = rows.iter().map(|row| row.each_ref().map(|cell| safe(cell)));
    let rows: Vec<_> = [header.map(str::to_owned)]
        .into_iter()
        .chain(body)
        .collect();
    let widest = |column: usize| {
        rows.iter()
            .map(|row| measure_text_width(&row[column]))
            .max()
    };
    let widths: [usize; N] = std::array::from_fn(|column| widest(column).unwrap_or(0));
    for row in &rows {
        let cells = row.iter().zip(widths);
        let cells: Vec<_> = cells
            .map(|(cell, width)| pad_str(cell, width, Alignment::Left, None))
            .collect();
        print(cells.join("   ").trim_end())?;
    }
    Ok(())
}

/// A label and its value on each line. Those without a value are left out.
pub fn print_fields<const N: usize>(fields: [(&str, String); N]) -> Result<()> {
    let given = || fields.iter().filter(|(_, value)| !value.is_empty());
    let width = given().map(|(label, _)| label.len()).max().unwrap_or(0);
    given().try_for_each(|(label, value)| print(format!("{label:width$}   {}", safe(value))))
}

/// Such as `3 minutes`, whether `time` is past or to come.
pub fn time_from_now(time: Timestamp) -> HumanDuration {
    HumanDuration(Timestamp::now().duration_since(time).unsigned_abs())
}

pub fn short_digest(digest: &str) -> String {
    digest.chars().take(12).collect()
}
