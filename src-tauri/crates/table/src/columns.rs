//! Columns by name.

use std::collections::HashSet;

use crate::{Cell, TableError};

/// Names that usually hold the text to decide on.
const TEXT_NAMES: [&str; 9] = [
    "text",
    "message",
    "body",
    "comment",
    "content",
    "description",
    "review",
    "feedback",
    "state",
];

/// A name without its case, and without the spaces, `_` and `-` between its words.
fn plain(name: &str) -> String {
    let is_kept = |&c: &char| !c.is_whitespace() && c != '_' && c != '-';
    let kept = name.chars().filter(is_kept);
    kept.flat_map(char::to_lowercase).collect()
}

pub(crate) fn is_text_name(name: &str) -> bool {
    TEXT_NAMES.contains(&plain(name).as_str())
}

/// The column that a user means: the one spelled so, or else the only one that differs from it
/// just in case or spacing.
pub fn find_column(columns: &[String], typed: &str) -> Result<usize, TableError> {
    if let Some(exact) = columns.iter().position(|name| name == typed.trim()) {
        return Ok(exact);
    }
    let wanted = plain(typed);
    let found: Vec<usize> = (0..columns.len())
        .filter(|&at| plain(&columns[at]) == wanted)
        .collect();
    let name = typed.to_owned();
    match found[..] {
        [only] => Ok(only),
        [] => Err(TableError::NoSuchColumn {
            name,
            columns: columns.to_vec(),
        }),
        _ => {
            let columns = found.iter().map(|&at| columns[at].clone()).collect();
            Err(TableError::WhichColumn { name, columns })
        }
    }
}

/// The column with the most prose in these rows, or `None` if none has any. It is never `hidden`.
pub fn suggest_text_column(
    columns: &[String],
    first_rows: &[Vec<Cell>],
    hidden: &[usize],
) -> Option<usize> {
    let score = |at: usize| {
        // A category repeats, so each text counts once.
        let cells = first_rows.iter().filter_map(|row| row.get(at));
        let texts: HashSet<&str> = cells.map(Cell::text).collect();
        let words = texts.iter().flat_map(|text| text.split_whitespace());
        // Links, addresses and codes are not prose.
        let prose = words.filter(|word| {
            !word.is_ascii() || !word.contains(|c: char| c.is_ascii_digit() || "@/_".contains(c))
        });
        let letters = prose.flat_map(str::chars).filter(|c| c.is_alphabetic());
        let bytes: usize = letters.map(char::len_utf8).sum();
        let is_usual = is_text_name(&columns[at]);
        if is_usual { bytes * 2 } else { bytes }
    };
    let shown = (0..columns.len()).rev().filter(|at| !hidden.contains(at));
    let scores = shown.map(|at| (score(at), at));
    let (best, at) = scores.max_by_key(|&(score, _)| score)?;
    (best > 0).then_some(at)
}

/// Names for columns that belong together: `stem` with each of the `endings`. If a column has one
/// of them, in any case or spacing, the stem of all becomes `stem_2`, `stem_3`…
pub fn unused_names(columns: &[String], stem: &str, endings: &[&str]) -> Vec<String> {
    let taken: HashSet<String> = columns.iter().map(|name| plain(name)).collect();
    let names = |stem: &str| Vec::from_iter(endings.iter().map(|it| format!("{stem}{it}")));
    let is_taken = |stem: &str| names(stem).iter().any(|name| taken.contains(&plain(name)));
    names(&numbered(stem, is_taken))
}

fn numbered(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    let mut number = 1;
    while is_taken(&name) {
        number += 1;
        name = format!("{wanted}_{number}");
    }
    name
}

/// A name of its own for each header, which may be empty, repeated or have spaces around it.
pub(crate) fn names_of(headers: &[String]) -> Vec<String> {
    let spelled: HashSet<&str> = headers.iter().map(|header| header.trim()).collect();
    let mut given = HashSet::new();
    let name = |(at, header): (usize, &String)| {
        let header = header.trim();
        let wanted = match header {
            "" => format!("Column {}", at + 1),
            _ => header.to_owned(),
        };
        let name = numbered(&wanted, |name| {
            given.contains(name) || (name != header && spelled.contains(name))
        });
        given.insert(name.clone());
        name
    };
    headers.iter().enumerate().map(name).collect()
}
