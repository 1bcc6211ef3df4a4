//! Which option a person meant by what they typed in a cell.

use std::collections::HashMap;

use crate::{Criteria, Json, Question};

const NO_AND_YES: [[&str; 4]; 2] = [["no", "n", "false", "0"], ["yes", "y", "true", "1"]];
/// What says that none of a multi's options applies.
const NONE: &str = "none";
/// Those that an option is least likely to hold come first.
const SEPARATORS: [char; 5] = ['\n', '\r', ';', '|', ','];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Option(usize),
    Empty,
    /// It fits no option, or more than one.
    Unknown,
}

#[derive(Debug, Clone)]
pub struct LabelMatcher {
    names: Vec<String>,
    by_spelling: HashMap<String, Label>,
    is_multi: bool,
}

/// A choice's label, a level's text, or `no` or `yes`. Empty for an option that does not exist.
pub fn option_name(question: &Question, option: usize) -> String {
    let name = match &question.criteria {
        Criteria::Choice(options) | Criteria::Multi(options) => {
            options.get(option).map(|option| option.label_text())
        }
        Criteria::Score(levels) => levels.get(option).map(|level| level.to_text()),
        Criteria::Noul(_) => NO_AND_YES.get(option).map(|words| words[0].into()),
    };
    name.unwrap_or_default().into_owned()
}

/// Some options as one cell, which [`LabelMatcher::options`] reads back. `names` are all options'.
pub fn join_names(names: &[String], options: &[usize]) -> String {
    let chosen = Vec::from_iter(
        options
            .iter()
            .filter_map(|&at| Some(names.get(at)?.as_str())),
    );
    match chosen[..] {
        [] if names.iter().any(|name| spelling(name) == NONE) => "[]".into(),
        [] => NONE.into(),
        _ => chosen.join("; "),
    }
}

impl LabelMatcher {
    /// `2` is the second level to some people and the third to others, so levels go by number only
    /// if the column's `texts` show where the count starts: it has a 0, or the number of levels,
    /// and not both. The distinct texts are enough.
    pub fn for_column<T: AsRef<str>>(
        question: &Question,
        texts: impl IntoIterator<Item = T>,
    ) -> Self {
        let names: Vec<String> = (0..question.option_count())
            .map(|option| option_name(question, option))
            .collect();
        let spellings: Vec<String> = names.iter().map(|name| spelling(name)).collect();
        let mut by_spelling = HashMap::new();
        for (option, spelling) in spellings.iter().enumerate() {
            (by_spelling.entry(spelling.clone()))
                .and_modify(|label| *label = Label::Unknown)
                .or_insert(Label::Option(option));
        }
        let mut aliases = yes_or_no_words(&spellings);
        match &question.criteria {
            Criteria::Noul(noul) => {
                let own_words = noul.labels.iter().flatten().map(|word| spelling(word));
                aliases.extend(own_words.enumerate());
            }
            Criteria::Score(_) => {
                if let Some(first) = first_number(&names, texts) {
                    aliases.extend((0..names.len()).map(|at| (at, (first + at).to_string())));
                }
            }
            Criteria::Choice(_) | Criteria::Multi(_) => {}
        }
        for (option, alias) in aliases {
            by_spelling.entry(alias).or_insert(Label::Option(option));
        }
        Self {
            names,
            by_spelling,
            is_multi: matches!(question.criteria, Criteria::Multi(_)),
        }
    }

    /// The options that a cell names, in order: one, or for a multi any number. `None` if the cell
    /// is empty, or if any part of it names no option.
    pub fn options(&self, text: &str) -> Option<Vec<usize>> {
        match self.option(text) {
            Label::Option(option) => return Some(vec![option]),
            Label::Unknown if self.is_multi => {}
            Label::Unknown | Label::Empty => return None,
        }
        let mut options = Vec::new();
        if let Ok(Json::Array(items)) = Json::parse(text) {
            for item in &items {
                self.find_listed(&item.to_text(), &[], &mut options)?;
            }
        } else if spelling(text) != NONE {
            self.find_listed(text, &SEPARATORS, &mut options)?;
            options.first()?;
        }
        options.sort_unstable();
        options.dedup();
        Some(options)
    }

    /// A text is split only if it is no option as it stands.
    fn find_listed(&self, text: &str, separators: &[char], found: &mut Vec<usize>) -> Option<()> {
        match self.option(text) {
            Label::Option(option) => found.push(option),
            Label::Empty => {}
            Label::Unknown => {
                let (&separator, others) = separators.split_first()?;
                for part in text.split(separator) {
                    self.find_listed(part, others, found)?;
                }
            }
        }
        Some(())
    }

    pub fn option(&self, text: &str) -> Label {
        let spelling = spelling(text);
        // Options may differ by no more than their case or spacing.
        let exact = self.names.iter().position(|name| name == text.trim());
        match exact {
            _ if text.trim().is_empty() => Label::Empty,
            Some(option) => Label::Option(option),
            None if spelling.is_empty() => Label::Empty,
            None => *self.by_spelling.get(&spelling).unwrap_or(&Label::Unknown),
        }
    }
}

/// Without case and spacing. A column of whole numbers is often saved as `1.0`.
fn spelling(text: &str) -> String {
    let is_spacing = |c: char| c.is_whitespace() || matches!(c, '_' | '\u{200b}' | '\u{feff}');
    // By way of capitals, so that `ß` meets `SS`.
    let text = text.to_uppercase().replace(is_spacing, "").to_lowercase();
    match text.strip_suffix(".0") {
        Some(whole) if whole.parse::<i64>().is_ok() => whole.to_owned(),
        _ => text,
    }
}

/// For any question whose two options are a yes and a no.
fn yes_or_no_words(spellings: &[String]) -> Vec<(usize, String)> {
    let kind = |word: &String| (NO_AND_YES.iter()).position(|words| words.contains(&word.as_str()));
    let kinds = match spellings.iter().map(kind).collect::<Vec<_>>()[..] {
        [Some(first), Some(second)] if first != second => [first, second],
        _ => return Vec::new(),
    };
    let words = |(option, kind): (usize, usize)| NO_AND_YES[kind].map(|word| (option, word.into()));
    kinds.into_iter().enumerate().flat_map(words).collect()
}

/// The number of the lowest level, if there is no doubt of it.
fn first_number<T: AsRef<str>>(
    levels: &[String],
    texts: impl IntoIterator<Item = T>,
) -> Option<usize> {
    let leading = |level: &String| {
        let digits = level.trim().split(|c: char| !c.is_ascii_digit()).next();
        digits?.parse::<usize>().ok()
    };
    let own: Vec<Option<usize>> = levels.iter().map(leading).collect();
    if own.iter().any(Option::is_some) {
        let counts_from = |first: &usize| (own.iter().zip(*first..)).all(|(a, b)| *a == Some(b));
        return [0, 1].into_iter().find(counts_from);
    }
    let (mut has_zero, mut has_count) = (false, false);
    for text in texts {
        let number = spelling(text.as_ref()).parse::<usize>();
        has_zero |= number == Ok(0);
        has_count |= number == Ok(levels.len());
    }
    (has_zero != has_count).then_some(usize::from(has_count))
}
