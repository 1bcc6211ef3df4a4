//! From labelled texts to heads.

use std::sync::Arc;

use gavel_decision::learn::{Features, Labelled, Learned, MAX_LABELS, learn};
use gavel_decision::{
    Json, MAX_EXAMPLES, Question, QuestionType, Questions, parse_stored_questions,
};
use gavel_engine::LAYOUT_VERSION;
use gavel_store::{Basis, KeptExample, Manifest, StoreError, TaughtQuestion};
use indexmap::IndexMap;
use tokio_util::sync::CancellationToken;

use super::Fitter;
use super::earlier::Earlier;
use super::held_out::{MOST_HELD_OUT, spread};
use crate::answering::{Controls, option_places, stamp};
use crate::error::{ServiceError, TeachError};
use crate::registry::{Registry, Resolved};
use crate::runner::Priority;
use crate::tasks::blocking;

/// One question and its labels.
#[derive(Debug, Clone)]
pub struct Lesson {
    pub id: String,
    /// As it is written in a request or a preset, under its id.
    pub question: Json,
    pub examples: Vec<Example>,
}

#[derive(Debug, Clone)]
pub struct Example {
    pub state: Json,
    /// One, or for a multi any number.
    pub options: Vec<usize>,
    /// Whether the row was picked without a look at the model's answer.
    pub is_random: bool,
    /// The id of the sheet that it is a row of.
    pub sheet: Option<String>,
    /// From [`Answered::features`](crate::Answered). Missing or outdated ones are computed.
    pub features: Option<Features>,
}

/// What came of one lesson.
pub struct Fitted {
    pub id: String,
    /// Those that were used.
    pub labels: usize,
    pub learned: Learned,
    /// Whether the model answers from the labelled texts themselves. It then keeps them, whatever
    /// was found, and has no head.
    pub as_examples: bool,
    pub left_out: LeftOut,
    pub earlier: Earlier,
}

/// The labels that a lesson did not use.
pub struct LeftOut {
    pub repeated: usize,
    pub surplus: usize,
    pub other_route: usize,
    /// The target that was taught, if the base is a router.
    pub route: Option<String>,
}

/// A lesson whose examples are distinct, few enough, and all read by one model.
struct Prepared {
    lesson: Lesson,
    question: Question,
    reader: Resolved,
    left_out: LeftOut,
    earlier: Earlier,
}

impl Fitter {
    /// Returns `base`'s heads, with those of the lessons' questions replaced or dropped. The labels
    /// of `earlier` count too, unless a lesson has a newer one for the same text.
    ///
    /// `progress` gets the rows read so far, and all that must be: those whose features are missing
    /// or outdated.
    pub async fn fit(
        &self,
        base: &Resolved,
        lessons: Vec<Lesson>,
        earlier: &[TaughtQuestion],
        progress: impl Fn(usize, usize) + Send + Sync,
        cancel: &CancellationToken,
    ) -> Result<(Vec<TaughtQuestion>, Vec<Fitted>), ServiceError> {
        let as_examples = base.model.manifest.reads_examples();
        let lessons = self.add_up(&base.model.manifest, lessons, earlier).await?;
        let (registry, model) = (self.registry.clone(), base.clone());
        let prepared: Vec<Prepared> = blocking(move || {
            let prepare = |(lesson, earlier)| Prepared::new(&registry, &model, lesson, earlier);
            lessons.into_iter().map(prepare).collect::<Result<_, _>>()
        })
        .await?;
        if prepared.is_empty() {
            return Err(TeachError::NoLabels.into());
        }
        let unread = prepared.iter().map(|it| match as_examples {
            true => it.lesson.examples.len().min(MOST_HELD_OUT),
            false => it
                .lesson
                .examples
                .iter()
                .filter(|it| it.features.is_none())
                .count(),
        });
        let unread = unread.sum();
        let mut read = 0;
        progress(read, unread);

        let (mut taught, mut reports) = (base.model.manifest.taught.clone(), Vec::new());
        for mut prepared in prepared {
            let studying = async {
                let tick = || {
                    read += 1;
                    progress(read, unread);
                };
                if as_examples {
                    let (question, texts) = (&prepared.question, prepared.lesson.texts());
                    let learned = self
                        .hold_out(&prepared.reader, question, &texts, tick)
                        .await?;
                    return Ok((learned, prepared));
                }
                self.read_examples(&mut prepared, tick).await?;
                blocking(move || Ok::<_, ServiceError>((prepared.fit(), prepared))).await
            };
            let studied = cancel.run_until_cancelled(studying).await;
            let (learned, mut prepared) = studied.ok_or(StoreError::Cancelled)??;
            let is_same = |old: Question| option_places(&old, &prepared.question).is_some();
            let (id, labels) = (prepared.lesson.id.clone(), prepared.lesson.examples.len());
            let old = taught.extract_if(.., |old| old.parse().is_some_and(is_same));
            let old = old
                .last()
                .filter(|old| earlier.contains(old) && !self.is_stale(base, old));
            let new = self
                .keep(prepared.lesson, &prepared.reader, &learned)
                .await?;
            prepared.earlier.stays = new.is_none() && old.is_some();
            taught.extend(new.or(old));
            reports.push(Fitted {
                id,
                labels,
                learned,
                as_examples,
                left_out: prepared.left_out,
                earlier: prepared.earlier,
            });
        }
        Ok((taught, reports))
    }

    async fn read_examples(
        &self,
        prepared: &mut Prepared,
        mut tick: impl FnMut(),
    ) -> Result<(), ServiceError> {
        let controls = Controls {
            priority: Priority::Background,
            features: true,
            ..Controls::default()
        };
        let (reader, lesson) = (&prepared.reader, &mut prepared.lesson);
        // A head learns for itself when `otherwise` is right.
        let question = Question {
            otherwise: None,
            ..prepared.question.clone()
        };
        let questions = Questions::from([(lesson.id.clone(), question)]);
        for example in &mut lesson.examples {
            if example.features.is_none() {
                // A lease for each row, so that another model can have its turn in memory.
                let model = self.answerer.lease(reader, reader, &controls).await?;
                let state = Arc::new(example.state.clone());
                let (images, questions) = (Default::default(), questions.clone());
                let mut decision = model.answer(&state, &images, questions).await?;
                example.features = decision.answers[0].features.take();
                tick();
            }
        }
        Ok(())
    }

    /// Saves the texts of a lesson that is worth keeping.
    async fn keep(
        &self,
        lesson: Lesson,
        reader: &Resolved,
        learned: &Learned,
    ) -> Result<Option<TaughtQuestion>, ServiceError> {
        if learned.head.is_none() && !reader.model.manifest.reads_examples() {
            return Ok(None);
        }
        let texts = lesson.texts();
        let labels = texts.len();
        let saving = (self.registry.store).with(move |store| store.put_examples(&texts));
        let manifest = &reader.model.manifest;
        let compute = self.checks.choose(manifest, reader.precision).compute;
        Ok(Some(TaughtQuestion {
            id: lesson.id,
            question: lesson.question,
            basis: Basis {
                model: reader.name.to_string(),
                checkpoint: manifest.checkpoint(),
                wording: manifest.wording.clone(),
                layout_version: LAYOUT_VERSION,
                precision: compute.scheme().into(),
            },
            labels,
            estimate: learned.estimate,
            examples: Some(saving.await?),
            head: learned.head.clone(),
        }))
    }
}

impl Lesson {
    pub(super) fn again(taught: &TaughtQuestion, texts: Vec<KeptExample>) -> Self {
        let examples = texts.into_iter().map(|text| Example {
            state: text.state,
            options: text.options,
            is_random: text.is_random,
            sheet: text.sheet,
            features: None,
        });
        Lesson {
            id: taught.id.clone(),
            question: taught.question.clone(),
            examples: examples.collect(),
        }
    }

    pub(super) fn parse(&self) -> Result<Question, ServiceError> {
        let asked = Json::object([(self.id.as_str(), self.question.clone())]);
        Ok(parse_stored_questions(&asked).map_err(ServiceError::Invalid)?[0].clone())
    }

    fn texts(&self) -> Vec<KeptExample> {
        let texts = self.examples.iter().map(|example| KeptExample {
            state: example.state.clone(),
            options: example.options.clone(),
            is_random: example.is_random,
            sheet: example.sheet.clone(),
        });
        texts.collect()
    }

    /// A model that needs heads is asked a multi as a noul for each option, so those are taught.
    pub(super) fn split_for(self, base: &Manifest) -> Vec<Lesson> {
        let is_split = |it: &Question| it.kind() == QuestionType::Multi && !base.reads_examples();
        let Some(multi) = self.parse().ok().filter(is_split) else {
            return vec![self];
        };
        let nouls = multi.options().iter().enumerate().map(|(place, option)| {
            let instructions = multi.applies(option).instructions;
            let examples = self.examples.iter().map(|example| Example {
                options: vec![example.options.contains(&place).into()],
                ..example.clone()
            });
            Lesson {
                id: format!("{}: {}", self.id, option.label_text()),
                question: Json::object([("type", "noul".into()), ("instructions", instructions)]),
                examples: examples.collect(),
            }
        });
        nouls.collect()
    }
}

impl Prepared {
    fn new(
        registry: &Registry,
        base: &Resolved,
        mut lesson: Lesson,
        earlier: Earlier,
    ) -> Result<Prepared, ServiceError> {
        let question = lesson.parse()?;
        if (lesson.examples.iter().flat_map(|it| &it.options))
            .any(|&at| at >= question.option_count())
        {
            return Err(TeachError::NoSuchOption(lesson.id).into());
        }
        let all = lesson.examples.len();
        let distinct = distinct(std::mem::take(&mut lesson.examples));
        let repeated = all - distinct.len();
        let most = match base.model.manifest.reads_examples() {
            true => MAX_EXAMPLES,
            false => MAX_LABELS,
        };
        let surplus = distinct.len().saturating_sub(most);

        let mut by_reader = IndexMap::new();
        for example in spread(distinct, most) {
            let (reader, _) = registry.route(base, &example.state)?;
            let entry = by_reader.entry(reader.name.to_string());
            entry.or_insert((reader, Vec::new())).1.push(example);
        }
        let busiest = by_reader.into_values().max_by_key(|(_, read)| read.len());
        let (reader, examples) = busiest.ok_or(TeachError::NoLabels)?;
        let left_out = LeftOut {
            repeated,
            surplus,
            other_route: all - repeated - surplus - examples.len(),
            route: (base.model.manifest.router.as_ref()).map(|_| reader.name.to_string()),
        };
        let stamp = stamp(&reader.model.manifest, &question);
        lesson.examples = examples;
        for example in &mut lesson.examples {
            example.features.take_if(|features| features.stamp != stamp);
        }
        Ok(Prepared {
            lesson,
            question,
            reader,
            left_out,
            earlier,
        })
    }

    fn fit(&self) -> Learned {
        let labelled = self.lesson.examples.iter().filter_map(|example| {
            Some(Labelled {
                features: example.features.as_ref()?,
                option: *example.options.first()?,
                is_random: example.is_random,
            })
        });
        learn(&labelled.collect::<Vec<_>>())
    }
}

/// One example for each text, whatever its case and spacing, with the label that it got most often.
fn distinct(examples: Vec<Example>) -> Vec<Example> {
    let mut by_text: IndexMap<String, IndexMap<Vec<usize>, (usize, Example)>> = IndexMap::new();
    for example in examples {
        let votes = by_text.entry(KeptExample::key(&example.state));
        let vote = votes.or_default().entry(example.options.clone());
        vote.or_insert((0, example)).0 += 1;
    }
    let winners = by_text.into_values().filter_map(|votes| {
        let (_, example) = votes.into_values().max_by_key(|(count, _)| *count)?;
        Some(example)
    });
    winners.collect()
}
