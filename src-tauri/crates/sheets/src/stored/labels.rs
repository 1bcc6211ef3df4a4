//! The user's labels, by question id and row. They outlive every run.

use std::collections::BTreeMap;

use gavel_api::SheetLabel;
use gavel_decision::check::{join_names, option_name};
use gavel_decision::{Question, QuestionType, Questions};
use gavel_store::{Journal, StoreError};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// One change, of any number of rows.
#[derive(Serialize, Deserialize)]
struct LabelLine {
    question: String,
    /// The names of its options at that time.
    options: Vec<String>,
    random: bool,
    /// Each row with its label, or with none to take that away.
    labels: Vec<(usize, Option<SheetLabel>)>,
}

pub struct Label {
    /// One or, for a multi, any number in order.
    pub options: Vec<usize>,
    pub is_random: bool,
}

pub struct Labels {
    journal: Journal,
    /// Those that mean something to the present questions.
    by_question: IndexMap<String, BTreeMap<usize, Label>>,
    /// The others, in the words that their options had.
    set_aside: IndexMap<String, BTreeMap<usize, String>>,
}

impl Labels {
    pub fn load(journal: Journal, questions: &Questions) -> Result<Self, StoreError> {
        let ids = questions.keys();
        let mut labels = Labels {
            journal: journal.clone(),
            by_question: ids.map(|id| (id.clone(), BTreeMap::new())).collect(),
            set_aside: IndexMap::new(),
        };
        journal.each(|_, line: LabelLine| {
            let question = questions.get(&line.question);
            labels.note(line, question);
        })?;
        Ok(labels)
    }

    pub fn of(&self, question: &str) -> &BTreeMap<usize, Label> {
        static NONE: BTreeMap<usize, Label> = BTreeMap::new();
        self.by_question.get(question).unwrap_or(&NONE)
    }

    /// By question id and row, the labels whose question or option has gone.
    pub fn set_aside(&self) -> impl Iterator<Item = (&String, &BTreeMap<usize, String>)> {
        self.set_aside.iter().filter(|(_, rows)| !rows.is_empty())
    }

    pub fn counts(&self) -> IndexMap<String, usize> {
        let all = self.by_question.iter();
        all.map(|(id, rows)| (id.clone(), rows.len())).collect()
    }

    pub fn of_row(&self, row: usize) -> impl Iterator<Item = (&String, &[usize])> {
        let all = self.by_question.iter();
        all.filter_map(move |(id, rows)| Some((id, &rows.get(&row)?.options[..])))
    }

    pub fn save(
        &mut self,
        (id, question): (String, &Question),
        labels: Vec<(usize, Option<SheetLabel>)>,
        random: bool,
    ) -> Result<(), StoreError> {
        let line = LabelLine {
            question: id,
            options: option_names(question),
            random,
            labels,
        };
        let mut appender = self.journal.appender()?;
        appender.push(&line)?;
        appender.sync()?;
        self.note(line, Some(question));
        Ok(())
    }

    fn note(&mut self, line: LabelLine, question: Option<&Question>) {
        let question = question.map(|question| (question, places_now(&line.options, question)));
        let mut rows = self.by_question.get_mut(&line.question);
        let (set_aside, is_random) = (
            self.set_aside.entry(line.question).or_default(),
            line.random,
        );
        for (row, label) in line.labels {
            set_aside.remove(&row);
            if let Some(rows) = &mut rows {
                rows.remove(&row);
            }
            let Some(label) = label else { continue };
            let now = (question.as_ref()).and_then(|(it, places)| options_now(&label, places, it));
            if let Some((rows, options)) = rows.as_mut().zip(now) {
                rows.insert(row, Label { options, is_random });
            } else {
                set_aside.insert(row, join_names(&line.options, label.options()));
            }
        }
    }
}

pub fn option_names(question: &Question) -> Vec<String> {
    let options = 0..question.option_count();
    options.map(|at| option_name(question, at)).collect()
}

/// `None` if the label means nothing to the question as it is now. A multi's label outlives any of
/// its options, as it says as much of those that are left.
fn options_now(
    label: &SheetLabel,
    places: &[Option<usize>],
    question: &Question,
) -> Option<Vec<usize>> {
    let before = label.options();
    let mut now = Vec::from_iter(before.iter().filter_map(|&option| *places.get(option)?));
    now.sort_unstable();
    now.dedup();
    let is_meant = match (label, question.kind()) {
        (SheetLabel::Several(_), QuestionType::Multi) => places.iter().any(Option::is_some),
        _ => before.len() == 1 && now.len() == 1,
    };
    is_meant.then_some(now)
}

/// Where each option of an earlier wording is now: by its name, else by its place if a new name
/// stands there. A choice that has kept none of its names is another question.
fn places_now(before: &[String], question: &Question) -> Vec<Option<usize>> {
    let now = option_names(question);
    let is_reworded = now.len() == before.len()
        && (question.kind() == QuestionType::Score || now.iter().zip(before).any(|(a, b)| a == b));
    let find = |(place, name): (usize, &String)| {
        let stays = now.get(place) == Some(name);
        let is_renamed = is_reworded && !before.contains(&now[place]);
        let by_name = now.iter().position(|known| known == name);
        (stays.then_some(place).or(by_name)).or(is_renamed.then_some(place))
    };
    before.iter().enumerate().map(find).collect()
}
