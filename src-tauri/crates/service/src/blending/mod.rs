//! Answering with a model that reads examples: one or more sentence encoders, and perhaps an NLI model.
//!
//! The method is [`gavel_decision::blend`]. This feeds it, and remembers what need not be done again.

mod learners;
mod reader;
mod vector_cache;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, TryStreamExt, stream};
use gavel_decision::blend::{Learner, Vectors, pool_windows, words_of};
use gavel_decision::{Answer, Json, Question, QuestionType, Questions};
use gavel_engine::PlanError;
use indexmap::IndexMap;

use crate::answering::{Answered, Answerer, Controls, Decision};
use crate::error::{Misfit, ServiceError};
use crate::registry::Resolved;
use crate::storage::Storage;
use learners::Learners;
use reader::{Extent, Reader};
use vector_cache::VectorCache;

/// With `read_all`, the most windows times questions. Each takes up to some thousand tokens.
const MOST_WINDOWS: usize = 1_000;
const WINDOWS_IN_FLIGHT: usize = 8;

pub(crate) struct Blender {
    store: Storage,
    answerer: Arc<Answerer>,
    learners: Learners,
    vectors: Mutex<VectorCache>,
}

/// One question's answer about one text.
struct Judged {
    answer: Answer,
    support: f32,
    extent: Extent,
}

impl Blender {
    pub fn new(store: &Storage, answerer: &Arc<Answerer>) -> Arc<Self> {
        Arc::new(Blender {
            store: store.clone(),
            answerer: Arc::clone(answerer),
            learners: Learners::default(),
            vectors: Mutex::default(),
        })
    }

    pub async fn answer(
        &self,
        model: &Resolved,
        state: &Arc<Json>,
        questions: Questions,
        controls: &Controls,
    ) -> Result<Decision, ServiceError> {
        let reader = &Reader::new(&self.answerer, &self.vectors, model, controls);
        let mut learners = IndexMap::with_capacity(questions.len());
        for (id, question) in &questions {
            let learner = self.learners.get(&self.store, reader, question).await?;
            if !reader.has_nli() && !learner.reads_vectors() {
                let (question, kind) = (id.clone(), question.kind());
                return Err(reader.misfit(Misfit::NeedsExamples { question, kind }));
            }
            learners.insert(id.as_str(), learner);
        }
        let windows = match controls.read_all {
            true => reader.windows(state).await?,
            false => Vec::new(),
        };
        let by_window = match windows.len() {
            0 | 1 => vec![judge(reader, state, &learners).await?],
            _ => judge_windows(reader, state, windows, &learners).await?,
        };
        drop(learners);
        let is_cut = by_window
            .iter()
            .flatten()
            .any(|it| it.extent.tokens_dropped > 0);
        if controls.whole_state_only && is_cut {
            return Err(reader.misfit(Misfit::StateWouldBeCut));
        }
        let mut answers = IndexMap::with_capacity(questions.len());
        for (index, (id, question)) in questions.into_iter().enumerate() {
            let judged = Vec::from_iter(by_window.iter().map(|window| &window[index]));
            answers.insert(id, answered(model, question, &judged)?);
        }
        Ok(reader.decision(answers))
    }
}

async fn judge(
    reader: &Reader<'_>,
    state: &Arc<Json>,
    learners: &IndexMap<&str, Arc<Learner>>,
) -> Result<Vec<Judged>, ServiceError> {
    let words = words_of(state);
    let is_wanted = |by: fn(&Learner) -> bool| learners.values().any(|it| by(it));
    let (meanings, extent) = reader
        .meanings(&words, is_wanted(Learner::reads_vectors))
        .await?;
    let inner = match is_wanted(Learner::wants_inner) {
        true => reader.inner(&words).await?,
        false => None,
    };
    let vectors = Vectors { meanings, inner };
    let looks = Vec::from_iter(learners.values().map(|it| it.look(&words, &vectors)));
    let verdicts = match reader.has_nli() {
        true => {
            let claims = (learners.keys().zip(&looks)).map(|(&id, look)| (id, look.claims()));
            reader.judge(state, Vec::from_iter(claims)).await?
        }
        false => vec![(Vec::new(), extent.within(state)); looks.len()],
    };
    let judged = looks
        .into_iter()
        .zip(verdicts)
        .map(|(look, (odds, extent))| {
            let (answer, support) = look.answer(&odds);
            Judged {
                answer,
                support,
                extent,
            }
        });
    Ok(judged.collect())
}

async fn judge_windows(
    reader: &Reader<'_>,
    state: &Json,
    windows: Vec<Range<usize>>,
    learners: &IndexMap<&str, Arc<Learner>>,
) -> Result<Vec<Vec<Judged>>, ServiceError> {
    if reader.has_nli() && windows.len() * learners.len() > MOST_WINDOWS {
        let max = 1_000 * MOST_WINDOWS;
        return Err(reader.misfit(Misfit::Other(PlanError::TooManyWindows { max })));
    }
    let characters = &Vec::from_iter(state.to_text().chars());
    let judging = windows.into_iter().map(|window| async move {
        let text = Arc::new(String::from_iter(&characters[window.clone()]).into());
        let mut judged = judge(reader, &text, learners).await?;
        (judged.iter_mut()).for_each(|it| it.extent.characters = window.clone());
        Ok(judged)
    });
    let judging = stream::iter(Vec::from_iter(judging));
    judging.buffered(WINDOWS_IN_FLIGHT).try_collect().await
}

fn answered(
    model: &Resolved,
    question: Question,
    windows: &[&Judged],
) -> Result<Answered, ServiceError> {
    let answers = Vec::from_iter(
        windows
            .iter()
            .map(|it| (it.answer.clone(), Some(it.support))),
    );
    let (mut answer, deciding) = pool_windows(answers).ok_or(ServiceError::Internal)?;
    if let Some(calibration) = &model.model.manifest.calibration
        && answer.kind != QuestionType::Multi
    {
        let logits = Vec::from_iter(answer.probabilities.iter().map(|p| p.ln()));
        answer.probabilities = calibration.probabilities(answer.kind, &logits);
    }
    let extent = &windows[deciding].extent;
    Ok(Answered {
        question,
        answer,
        state_tokens_dropped: extent.tokens_dropped,
        state_chars: extent.characters.clone(),
        cut_options: None,
        losses: Default::default(),
        tournament: None,
        features: None,
    })
}
