//! Which character separates a text file's cells.

use std::cmp::Reverse;

use crate::{Format, Separator, TableError, separator::CANDIDATES};

/// The candidate that is in the most rows of `sample`, and most steadily.
pub(crate) fn separator(sample: &[u8], format: Format) -> Result<Separator, TableError> {
    let usual = match format {
        Format::Tsv => Separator::Tab,
        _ => Separator::Comma,
    };
    let rows = count_by_row(sample);
    let mut ranked = Vec::new();
    for (at, candidate) in CANDIDATES.into_iter().enumerate() {
        let counts: Vec<usize> = rows.iter().map(|row| row[at]).collect();
        let Some(first_row) = counts.iter().position(|&count| count > 0) else {
            continue;
        };
        let runs = counts.split(|&count| count == 0).map(<[usize]>::len);
        let (present, longest_run) = (runs.clone().sum::<usize>(), runs.max().unwrap_or(0));
        let steady = counts.iter().filter(|&&n| n == counts[first_row]).count();
        // In a file of one column, any other candidate is just punctuation.
        let is_below_title = format == Format::Csv && longest_run > 1 && steady * 2 >= rows.len();
        if candidate == usual || first_row == 0 || is_below_title {
            ranked.push(((present + longest_run, steady), first_row, candidate));
        }
    }
    ranked.sort_by_key(|&(score, ..)| Reverse(score));
    match ranked[..] {
        [] => Ok(usual),
        [(score, row, best), (next_score, next_row, next), ..]
            if (score, row) == (next_score, next_row) && best != Separator::Tab =>
        {
            Err(TableError::WhichSeparator(vec![best, next]))
        }
        [(.., best), ..] => Ok(best),
    }
}

/// How often each candidate stands outside quotes, in each of the first rows that are not blank.
fn count_by_row(sample: &[u8]) -> Vec<[usize; 4]> {
    const ENOUGH_ROWS: usize = 200;
    let mut rows = Vec::new();
    let mut counts = [0; 4];
    let (mut is_quoted, mut may_open, mut is_blank) = (false, true, true);
    for &byte in sample {
        if is_quoted {
            // A doubled quote closes and opens again.
            is_quoted = byte != b'"';
        } else if byte == b'\n' || byte == b'\r' {
            if !is_blank {
                rows.push(counts);
            }
            if rows.len() == ENOUGH_ROWS {
                return rows;
            }
            (counts, may_open, is_blank) = ([0; 4], true, true);
        } else if byte != b' ' {
            let candidate = CANDIDATES.iter().position(|it| it.byte() == Some(byte));
            if let Some(at) = candidate {
                counts[at] += 1;
            }
            is_quoted = may_open && byte == b'"';
            may_open = is_quoted || candidate.is_some();
            is_blank = false;
        }
    }
    if !is_blank {
        rows.push(counts);
    }
    rows
}
