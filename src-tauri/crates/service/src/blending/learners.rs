//! What questions have learned, kept so that asking one again costs no fit.

use std::sync::{Arc, Mutex};

use gavel_decision::blend::{Learner, Syllabus};
use gavel_decision::{Example, Precision, Question, clean};
use gavel_store::{Manifest, TaughtQuestion};
use tokio::sync::OnceCell;

use super::reader::Reader;
use crate::answering::option_places;
use crate::error::ServiceError;
use crate::storage::Storage;
use crate::tasks::{blocking, lock};

/// The examples and options of all that are kept, beyond those in use.
const MOST_TEXTS: usize = 20_000;
const MOST_LEARNERS: usize = 512;

/// Least recently used first.
#[derive(Default)]
pub(super) struct Learners(Mutex<Vec<(Key, Slot)>>);

/// Requests that come while it is being fitted wait for that one fit.
type Slot = Arc<OnceCell<Arc<Learner>>>;

/// All that a learner depends on.
#[derive(PartialEq)]
struct Key {
    /// The manifest's digest.
    model: String,
    repaired_at: Option<jiff::Timestamp>,
    precision: Option<Precision>,
    is_clean: bool,
    /// False once the texts of what the model was taught are erased.
    is_taught: bool,
    question: Question,
}

impl Learners {
    pub async fn get(
        &self,
        store: &Storage,
        reader: &Reader<'_>,
        question: &Question,
    ) -> Result<Arc<Learner>, ServiceError> {
        let model = &reader.model.model;
        let taught = taught(&model.manifest, question).filter(|(it, _)| store.has_examples(it));
        let is_clean = reader.controls.clean == Some(true);
        let slot = self.slot(Key {
            model: model.digest.clone(),
            repaired_at: model.repaired_at,
            precision: reader.model.precision,
            is_clean,
            is_taught: taught.is_some(),
            question: question.clone(),
        });
        let learn = || async {
            let mut examples = Vec::new();
            if let Some((taught, places)) = taught {
                let taught = taught.clone();
                let kept = store.with(move |store| store.examples(&taught)).await?;
                examples.extend(kept.into_iter().flatten().map(|it| {
                    Example {
                        options: it
                            .options
                            .iter()
                            .filter_map(|&at| places.get(at).copied())
                            .collect(),
                        state: it.state,
                    }
                }));
            }
            let question = question.clone();
            let syllabus = blocking(move || {
                let all = examples
                    .into_iter()
                    .chain(question.examples.iter().cloned());
                let read = all.map(|example| match is_clean {
                    true => Example {
                        state: clean(&example.state),
                        ..example
                    },
                    false => example,
                });
                Ok::<_, ServiceError>(Syllabus::new(&question, read))
            });
            let syllabus = syllabus.await?;
            let vectors = reader
                .remembered(&syllabus.texts(), syllabus.wants_inner())
                .await?;
            blocking(move || Ok::<_, ServiceError>(Arc::new(syllabus.learn(vectors)))).await
        };
        slot.get_or_try_init(learn).await.cloned()
    }

    fn slot(&self, key: Key) -> Slot {
        let mut kept = lock(&self.0);
        let slot = match kept.iter().rposition(|(other, _)| *other == key) {
            Some(place) => kept.remove(place).1,
            None => {
                make_room(&mut kept);
                Slot::default()
            }
        };
        kept.push((key, Arc::clone(&slot)));
        slot
    }
}

fn make_room(kept: &mut Vec<(Key, Slot)>) {
    let size = |(key, slot): &(Key, Slot)| {
        let examples = slot
            .get()
            .map_or(key.question.examples.len(), |it| it.examples());
        examples + key.question.option_count()
    };
    let (mut texts, mut count) = (kept.iter().map(size).sum::<usize>(), kept.len());
    kept.retain(|entry| {
        let slot = &entry.1;
        let is_used =
            Arc::strong_count(slot) > 1 || slot.get().is_some_and(|it| Arc::strong_count(it) > 1);
        let stays = is_used || (texts <= MOST_TEXTS && count < MOST_LEARNERS);
        if !stays {
            (texts, count) = (texts.saturating_sub(size(entry)), count - 1);
        }
        stays
    });
}

/// What the model was taught of this question, and where each of its options is in the question.
fn taught<'a>(
    model: &'a Manifest,
    question: &Question,
) -> Option<(&'a TaughtQuestion, Vec<usize>)> {
    (model.taught.iter()).find_map(|it| Some((it, option_places(&it.parse()?, question)?)))
}
