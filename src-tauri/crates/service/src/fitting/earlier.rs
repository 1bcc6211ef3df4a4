//! Labels add up: a lesson takes in the texts that the model was taught before.

use std::collections::HashSet;

use gavel_decision::Question;
use gavel_store::{KeptExample, Manifest, TaughtQuestion};

use super::Fitter;
use super::lesson::{Example, Lesson};
use crate::answering::option_places;
use crate::error::ServiceError;

/// What became of the labels that a question was taught before.
#[derive(Default, Clone, Copy)]
pub struct Earlier {
    pub added: usize,
    /// Their texts were erased, or never came to this machine.
    pub missing: usize,
    /// They answer another wording of it.
    pub reworded: usize,
    /// No new head helped, so the old one stays.
    pub stays: bool,
}

impl Fitter {
    /// The lessons as `base` takes them, each with the labels that `earlier` has for its question.
    /// Any other of `earlier` that `base` lacks becomes a lesson of its own.
    pub(super) async fn add_up(
        &self,
        base: &Manifest,
        lessons: Vec<Lesson>,
        earlier: &[TaughtQuestion],
    ) -> Result<Vec<(Lesson, Earlier)>, ServiceError> {
        let lessons = lessons.into_iter().filter(|it| !it.examples.is_empty());
        let mut all = Vec::new();
        for lesson in lessons.flat_map(|it| it.split_for(base)) {
            all.push(Sum::new(lesson)?);
        }
        for taught in earlier {
            let (store, wanted) = (&self.registry.store, taught.clone());
            let texts = store.with(move |store| store.examples(&wanted)).await;
            let texts = texts.ok().flatten();
            let missing = if texts.is_none() { taught.labels } else { 0 };
            for old in Lesson::again(taught, texts.unwrap_or_default()).split_for(base) {
                let question = old.parse()?;
                let same = all.iter_mut().find_map(|sum| {
                    let places = option_places(&question, &sum.question)?;
                    Some((sum, places))
                });
                if let Some((sum, places)) = same {
                    sum.earlier.missing += missing;
                    sum.add(old.examples, &places);
                    continue;
                }
                if let Some(sum) = all.iter_mut().find(|sum| sum.lesson.id == old.id) {
                    sum.earlier.reworded += missing + sum.unknown(old.examples.clone()).len();
                }
                if !base.taught.contains(taught) && !old.examples.is_empty() {
                    all.push(Sum::new(old)?);
                }
            }
        }
        Ok(all.into_iter().map(|it| (it.lesson, it.earlier)).collect())
    }
}

struct Sum {
    lesson: Lesson,
    question: Question,
    /// Those of the new labels, which stand in for all that these sheets gave before.
    sheets: HashSet<Option<String>>,
    earlier: Earlier,
}

impl Sum {
    fn new(lesson: Lesson) -> Result<Self, ServiceError> {
        let sheets = lesson.examples.iter().map(|it| it.sheet.clone());
        Ok(Sum {
            question: lesson.parse()?,
            sheets: sheets.filter(Option::is_some).collect(),
            earlier: Earlier::default(),
            lesson,
        })
    }

    /// Those that no newer label replaces.
    fn unknown(&self, mut old: Vec<Example>) -> Vec<Example> {
        let known = self.lesson.examples.iter();
        let known: HashSet<_> = known.map(|it| KeptExample::key(&it.state)).collect();
        old.retain(|it| {
            !self.sheets.contains(&it.sheet) && !known.contains(&KeptExample::key(&it.state))
        });
        old
    }

    /// `places` says where each option of the old question is now.
    fn add(&mut self, old: Vec<Example>, places: &[usize]) {
        for mut example in self.unknown(old) {
            let options = example.options.iter().filter_map(|&at| places.get(at));
            example.options = options.copied().collect();
            example.options.sort_unstable();
            self.lesson.examples.push(example);
            self.earlier.added += 1;
        }
    }
}
