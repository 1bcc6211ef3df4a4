//! One request's passes through a blend's checkpoints.
//!
//! It holds one lease at a time. Two requests that each held one and waited for room for another
//! would wait for ever.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::try_join_all;
use gavel_decision::blend::{Vectors, start_of};
use gavel_decision::{Criteria, Json, NoulCriteria, Question, Questions};
use gavel_engine::{Plan, PlanError, PlanOptions, RowOutput};
use indexmap::{IndexMap, IndexSet};

use super::vector_cache::VectorCache;
use crate::answering::{Answered, Answerer, Controls, Decision, Images, MAX_STATE_TOKENS};
use crate::error::{Misfit, ServiceError};
use crate::registry::Resolved;
use crate::runner::LoadSpec;
use crate::scheduler::Lease;
use crate::tasks::lock;

/// Enough to fill passes. Each lot is remembered, so a request that gives up has not worked in vain.
const TEXTS_AT_ONCE: usize = 64;

pub(super) struct Reader<'a> {
    pub model: &'a Resolved,
    pub controls: &'a Controls,
    answerer: &'a Answerer,
    cache: &'a Mutex<VectorCache>,
    encoders: Vec<Resolved>,
    nli: Option<Resolved>,
    spent: Mutex<Spent>,
}

#[derive(Default)]
struct Spent {
    /// The deadline is for the first pass alone.
    has_started: bool,
    /// Of the state, and not of options or examples, which only some requests read.
    input_tokens: usize,
    state_tokens: usize,
    loading: Duration,
    computing: Duration,
}

/// How much of a text was read.
#[derive(Clone, Default)]
pub(super) struct Extent {
    pub tokens_dropped: usize,
    pub characters: Range<usize>,
}

type Vector = Arc<[f32]>;

impl Extent {
    /// An encoder reads a record without its keys, so only a plain text's characters are known.
    pub fn within(self, state: &Json) -> Self {
        match state {
            Json::String(_) => self,
            _ => Extent {
                characters: 0..state.to_text().chars().count(),
                ..self
            },
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(
        answerer: &'a Answerer,
        cache: &'a Mutex<VectorCache>,
        model: &'a Resolved,
        controls: &'a Controls,
    ) -> Self {
        let (encoders, others): (Vec<_>, Vec<_>) =
            (model.checkpoints()).partition(|it| it.model.manifest.reads_examples());
        Reader {
            model,
            controls,
            answerer,
            cache,
            encoders,
            nli: others.into_iter().next(),
            spent: Mutex::default(),
        }
    }

    pub fn has_nli(&self) -> bool {
        self.nli.is_some()
    }

    pub fn misfit(&self, cause: Misfit) -> ServiceError {
        let model = self.model.name.to_string();
        ServiceError::DoesNotFit { model, cause }
    }

    pub fn decision(&self, answers: IndexMap<String, Answered>) -> Decision {
        let spent = lock(&self.spent);
        Decision {
            model: self.model.name.clone(),
            routing: None,
            respelled: None,
            outcome: None,
            cleaned: None,
            answers,
            input_tokens: spent.input_tokens,
            state_tokens: spent.state_tokens,
            images: Vec::new(),
            load_duration: spent.loading,
            eval_duration: spent.computing,
            notice: None,
        }
    }

    /// The characters of each window of the state's text.
    pub async fn windows(&self, state: &Json) -> Result<Vec<Range<usize>>, ServiceError> {
        let (lease, text) = (self.lease(self.model).await?, state.to_text().into_owned());
        let (planner, bytes) = (Arc::clone(&lease.planner), text.len());
        let cut = move || Ok((planner.plan_texts(&[&text])?, planner.windows(&text)?));
        let (whole, windows) = self.tokenized(bytes, cut).await?;
        self.note_state(&whole)?;
        Ok(windows)
    }

    /// Each encoder's vector of a state, if they are wanted, and how much of it the first read.
    pub async fn meanings(
        &self,
        text: &str,
        are_wanted: bool,
    ) -> Result<(Vec<Vector>, Extent), ServiceError> {
        let (mut meanings, mut extent) = (Vec::new(), None);
        for encoder in &self.encoders {
            // Leased even so, since the whole model is then in memory, and stays as long as asked.
            let lease = self.lease(encoder).await?;
            if are_wanted {
                let (plan, vectors) = self.encode(&lease, &[text]).await?;
                lock(&self.spent).input_tokens += plan.input_tokens();
                if !self.has_nli() {
                    self.note_state(&plan)?;
                }
                extent.get_or_insert_with(|| extent_of(&plan, 0..1));
                meanings.extend(vectors);
            }
        }
        Ok((meanings, extent.unwrap_or_default()))
    }

    /// `None` if there is no NLI model.
    pub async fn inner(&self, text: &str) -> Result<Option<Vector>, ServiceError> {
        let Some(nli) = &self.nli else {
            return Ok(None);
        };
        let (plan, vector) = self
            .inner_on(&self.lease(nli).await?, start_of(text))
            .await?;
        lock(&self.spent).input_tokens += plan.input_tokens();
        Ok(Some(vector))
    }

    /// For each question, the log-odds of its claims, and the least that was read for any of them.
    /// A claim that several questions make is judged once.
    pub async fn judge(
        &self,
        state: &Arc<Json>,
        claims: Vec<(&str, Vec<String>)>,
    ) -> Result<Vec<(Vec<f32>, Extent)>, ServiceError> {
        let lease = self
            .lease(self.nli.as_ref().ok_or(ServiceError::Internal)?)
            .await?;
        let distinct = IndexSet::<&String>::from_iter(claims.iter().flat_map(|(_, own)| own));
        let nouls = distinct.iter().map(|&claim| (claim.clone(), noul(claim)));
        let plan = match self.plan(&lease, state, nouls.collect()).await {
            Err(ServiceError::DoesNotFit {
                cause: Misfit::Other(PlanError::QuestionTooLong { question }),
                ..
            }) => {
                let owner = claims.iter().find(|(_, own)| own.contains(&question));
                let question = owner.map_or("", |(id, _)| id).into();
                return Err(self.misfit(Misfit::Other(PlanError::QuestionTooLong { question })));
            }
            planned => Arc::new(planned?),
        };
        self.note_state(&plan)?;
        lock(&self.spent).input_tokens += plan.input_tokens();
        let scores = plan.read(&self.run(&lease, &plan).await?);
        let of_question = |(_, own): &(_, Vec<String>)| {
            let places = own.iter().filter_map(|claim| distinct.get_index_of(claim));
            let odds = places
                .clone()
                .map(|at| scores[at].logits[1] - scores[at].logits[0]);
            (odds.collect(), extent_of(&plan, places))
        };
        Ok(claims.iter().map(of_question).collect())
    }

    /// The vectors of options and examples, of which only new ones are read.
    pub async fn remembered(
        &self,
        texts: &[&str],
        wants_inner: bool,
    ) -> Result<Vec<Vectors>, ServiceError> {
        let mut all = vec![Vectors::default(); texts.len()];
        let nli = self.nli.iter().filter(|_| wants_inner);
        let checkpoints = Vec::from_iter(
            self.encoders
                .iter()
                .chain(nli)
                .filter(|_| !texts.is_empty()),
        );
        for checkpoint in checkpoints {
            let (lease, manifest) = (self.lease(checkpoint).await?, &checkpoint.model.manifest);
            let hash = Arc::<str>::from(manifest.stamp(&format!("{:?}", lease.repaired_at())));
            let key = |text: &str| (Arc::clone(&hash), lease.compute, text.to_owned());
            for (texts, all) in texts
                .chunks(TEXTS_AT_ONCE)
                .zip(all.chunks_mut(TEXTS_AT_ONCE))
            {
                let known =
                    Vec::from_iter(texts.iter().map(|text| lock(self.cache).get(&key(text))));
                let new = texts
                    .iter()
                    .zip(&known)
                    .filter(|(_, known)| known.is_none());
                let new = Vec::from_iter(new.map(|(text, _)| *text));
                let read = match manifest.reads_examples() {
                    _ if new.is_empty() => Vec::new(),
                    true => self.encode(&lease, &new).await?.1,
                    false => {
                        let each =
                            Vec::from_iter(new.iter().map(|text| self.inner_on(&lease, text)));
                        try_join_all(each)
                            .await?
                            .into_iter()
                            .map(|it| it.1)
                            .collect()
                    }
                };
                for (text, vector) in new.iter().zip(&read) {
                    lock(self.cache).insert(key(text), Arc::clone(vector));
                }
                let mut read = read.into_iter();
                for (vectors, known) in all.iter_mut().zip(known) {
                    let vector = known.or_else(|| read.next());
                    match manifest.reads_examples() {
                        true => vectors.meanings.extend(vector),
                        false => vectors.inner = vector,
                    }
                }
            }
        }
        Ok(all)
    }

    async fn encode(
        &self,
        lease: &Lease<LoadSpec>,
        texts: &[&str],
    ) -> Result<(Arc<Plan>, Vec<Vector>), ServiceError> {
        let texts = Vec::from_iter(texts.iter().map(|&text| text.to_owned()));
        let (planner, bytes) = (
            Arc::clone(&lease.planner),
            texts.iter().map(String::len).sum(),
        );
        let plan = move || planner.plan_texts(&Vec::from_iter(texts.iter().map(String::as_str)));
        let plan = Arc::new(self.tokenized(bytes, plan).await?);
        let vectors = plan.vectors(&self.run(lease, &plan).await?);
        Ok((plan, vectors.into_iter().map(Vector::from).collect()))
    }

    /// The text is read beside an empty claim, so its vector serves every question.
    async fn inner_on(
        &self,
        lease: &Lease<LoadSpec>,
        text: &str,
    ) -> Result<(Arc<Plan>, Vector), ServiceError> {
        let nothing = Questions::from([(String::new(), noul(""))]);
        let mut plan = self.plan(lease, &Arc::new(text.into()), nothing).await?;
        plan.ask_for_state_vectors(&[true], lease.info.layers);
        let plan = Arc::new(plan);
        let outputs = self.run(lease, &plan).await?;
        let vector = outputs.into_iter().find_map(|it| it.state_vector);
        let vector = vector.ok_or(ServiceError::Internal)?;
        let length = vector.iter().map(|it| it * it).sum::<f32>().sqrt();
        Ok((
            plan,
            vector
                .iter()
                .map(|it| it / length.max(f32::MIN_POSITIVE))
                .collect(),
        ))
    }

    async fn plan(
        &self,
        lease: &Lease<LoadSpec>,
        state: &Arc<Json>,
        nouls: Questions,
    ) -> Result<Plan, ServiceError> {
        let (controls, images) = (self.controls, Images::default());
        let options = PlanOptions {
            max_len: controls.max_len,
            max_state_tokens: Some(self.max_state_tokens()),
            ..PlanOptions::default()
        };
        let tokenizers = &self.answerer.tokenizers;
        let planning = tokenizers.plan(
            &lease.planner,
            state,
            &images,
            nouls,
            options,
            controls.priority,
        );
        let planned = planning.await?.map_err(|cause| self.misfit(cause))?;
        lock(&self.spent).computing += planned.duration;
        Ok(planned.plan)
    }

    async fn tokenized<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> Result<T, PlanError> + Send + 'static,
    ) -> Result<T, ServiceError> {
        let done = (self.answerer.tokenizers).run(bytes, self.controls.priority, work);
        (done.await?).map_err(|cause| self.misfit(Misfit::new(cause, &Questions::new())))
    }

    async fn lease(&self, checkpoint: &Resolved) -> Result<Lease<LoadSpec>, ServiceError> {
        let leasing = (self.answerer.pool).lease(checkpoint, self.controls.keep_alive);
        let has_started = lock(&self.spent).has_started;
        let lease = match has_started {
            true => leasing.await?,
            false => self.controls.within_deadline(leasing).await?,
        };
        lock(&self.spent).loading += lease.load_wait;
        Ok(lease)
    }

    async fn run(
        &self,
        lease: &Lease<LoadSpec>,
        plan: &Arc<Plan>,
    ) -> Result<Vec<RowOutput>, ServiceError> {
        let has_started = std::mem::replace(&mut lock(&self.spent).has_started, true);
        let deadline = self.controls.deadline.filter(|_| !has_started);
        let running = lease.run(
            Arc::clone(plan),
            self.controls.priority,
            deadline,
            lease.hold(),
        );
        let pass = running.await?;
        lock(&self.spent).computing += pass.duration;
        let is_finite = |it: &RowOutput| {
            (it.logits.iter().chain(it.state_vector.iter().flatten()))
                .all(|value| value.is_finite())
        };
        if !pass.outputs.iter().all(is_finite) {
            tracing::error!(
                "{} gave an output that is not a finite number",
                self.model.name
            );
            return Err(ServiceError::InferenceFailed);
        }
        Ok(pass.outputs)
    }

    fn max_state_tokens(&self) -> usize {
        self.controls.max_state_tokens.unwrap_or(MAX_STATE_TOKENS)
    }

    fn note_state(&self, plan: &Plan) -> Result<(), ServiceError> {
        let (tokens, max) = (plan.state_tokens(), self.max_state_tokens());
        let mut spent = lock(&self.spent);
        spent.state_tokens = spent.state_tokens.max(tokens);
        match tokens > max {
            true => Err(self.misfit(Misfit::StateTooLong { tokens, max })),
            false => Ok(()),
        }
    }
}

fn noul(claim: &str) -> Question {
    Question::new(claim, Criteria::Noul(NoulCriteria::default()))
}

/// That of the most cut of these questions.
fn extent_of(plan: &Plan, questions: impl Iterator<Item = usize>) -> Extent {
    let planned = questions.filter_map(|at| plan.questions().get(at));
    let most_cut = planned.max_by_key(|it| it.state_tokens_dropped);
    most_cut.map_or_else(Extent::default, |it| Extent {
        tokens_dropped: it.state_tokens_dropped,
        characters: it.state_chars.clone(),
    })
}
