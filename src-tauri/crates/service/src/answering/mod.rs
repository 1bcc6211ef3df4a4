//! One round of questions on a leased model: plan, run, calibrate, and apply any heads.

mod expand;
mod heads;
mod images;
mod tokenizing;
mod tournament;
mod types;

use std::sync::Arc;
use std::time::Duration;

use gavel_decision::learn::Features;
use gavel_decision::{Answer, Json, Questions, pool_windows};
use gavel_engine::PlanOptions;
use indexmap::IndexMap;

use crate::error::{Misfit, ServiceError};
use crate::pool::ModelPool;
use crate::registry::Resolved;
use crate::runner::LoadSpec;
use crate::scheduler::Lease;
use heads::Heads;
pub use heads::option_places;
pub(crate) use heads::{is_current, stamp};
pub use images::Images;
use tokenizing::{Planned, Tokenizers};
pub use types::{Answered, Controls, Decision, MAX_STATE_TOKENS, Tournament};

pub(crate) struct Answerer {
    pub pool: Arc<ModelPool>,
    pub tokenizers: Tokenizers,
}

/// A loaded model, held for as many passes as a request takes.
pub(crate) struct LeasedModel<'a> {
    /// `target` itself, or the router that chose it.
    asked: &'a Resolved,
    target: &'a Resolved,
    controls: &'a Controls,
    tokenizers: &'a Tokenizers,
    checkpoint: Lease<LoadSpec>,
}

impl Answerer {
    pub fn new(pool: &Arc<ModelPool>) -> Arc<Self> {
        Arc::new(Answerer {
            pool: Arc::clone(pool),
            tokenizers: Tokenizers::new(),
        })
    }

    pub async fn lease<'a>(
        &'a self,
        asked: &'a Resolved,
        target: &'a Resolved,
        controls: &'a Controls,
    ) -> Result<LeasedModel<'a>, ServiceError> {
        let lease = self.pool.lease(target, controls.keep_alive);
        Ok(LeasedModel {
            asked,
            target,
            controls,
            tokenizers: &self.tokenizers,
            checkpoint: controls.within_deadline(lease).await?,
        })
    }
}

impl LeasedModel<'_> {
    pub fn load_wait(&self) -> Duration {
        self.checkpoint.load_wait
    }

    /// The routing, the notice and the wait for a load are the caller's to fill in.
    async fn round(
        &self,
        state: &Arc<Json>,
        images: &Images,
        questions: Questions,
    ) -> Result<Decision, ServiceError> {
        let (checkpoint, target, controls) = (&self.checkpoint, self.target, self.controls);
        let options = PlanOptions {
            max_len: controls.max_len,
            head_max_len: controls.head_max_len,
            read_all: controls.read_all,
            max_state_tokens: Some(controls.max_state_tokens.unwrap_or(MAX_STATE_TOKENS)),
            calibration: target.model.manifest.calibration.clone(),
        };
        let (asked, reader) = (&self.asked.model.manifest, &target.model.manifest);
        // Heads are fitted on text, and know nothing of what a picture adds.
        let heads = match images.is_empty() {
            true => Heads::new(asked, reader, &questions, controls.features),
            false => Heads::none(reader, &questions),
        };
        let misfit = |cause| ServiceError::DoesNotFit {
            model: target.name.to_string(),
            cause,
        };
        let (priority, deadline) = (controls.priority, controls.deadline);
        let planning = (self.tokenizers).plan(
            &checkpoint.planner,
            state,
            images,
            questions,
            options,
            priority,
        );
        let Planned {
            mut plan,
            images,
            questions,
            duration,
        } = planning.await?.map_err(misfit)?;
        plan.ask_for_state_vectors(&heads.needs_vectors(), checkpoint.info.layers);
        let plan = Arc::new(plan);
        if controls.whole_state_only && plan.questions().iter().any(|q| q.state_tokens_dropped > 0)
        {
            return Err(misfit(Misfit::StateWouldBeCut));
        }
        let pass = checkpoint
            .run(Arc::clone(&plan), priority, deadline, checkpoint.hold())
            .await?;

        let calibration = [self.asked, target]
            .into_iter()
            .find_map(|resolved| resolved.model.manifest.calibration.as_ref())
            .unwrap_or(&checkpoint.info.calibration);
        let read = plan.read(&pass.outputs);
        if !(read.iter().flat_map(|scores| &scores.logits)).all(|logit| logit.is_finite()) {
            tracing::error!("{} gave a logit that is not a finite number", target.name);
            return Err(ServiceError::InferenceFailed);
        }
        let count = questions.len();
        let mut answers = IndexMap::with_capacity(count);
        for (index, (id, question)) in questions.into_iter().enumerate() {
            let windows = read.iter().zip(plan.questions()).skip(index).step_by(count);
            let candidates = windows.map(|(scores, planned)| {
                let mut answer = Answer {
                    kind: question.kind(),
                    probabilities: calibration.probabilities(question.kind(), &scores.logits),
                    act_probability: scores.act_probability,
                };
                let features = heads.apply(index, &question, &mut answer, |stamp| {
                    let temperature = calibration.temperature(question.kind(), scores.logits.len());
                    let vectors = planned.state_vectors(&pass.outputs);
                    Features::new(stamp, &scores.logits, temperature, &vectors)
                });
                ((answer, scores.support), (planned, features))
            });
            let (windows, mut readings): (Vec<_>, Vec<_>) = candidates.unzip();
            let (answer, deciding) = pool_windows(&windows).ok_or(ServiceError::Internal)?;
            let (planned, features) = readings.swap_remove(deciding);
            answers.insert(
                id,
                Answered {
                    question,
                    answer,
                    state_tokens_dropped: planned.state_tokens_dropped,
                    state_chars: planned.state_chars.clone(),
                    cut_options: planned.cut_options,
                    losses: planned.losses.clone(),
                    tournament: None,
                    features,
                },
            );
        }
        let shown =
            (controls.explain || controls.read_all).then(|| checkpoint.planner.text_of(state));
        Ok(Decision {
            model: target.name.clone(),
            routing: None,
            respelled: shown
                .filter(|text| *text != state.to_text())
                .map(String::from),
            outcome: None,
            cleaned: None,
            answers,
            input_tokens: plan.input_tokens(),
            state_tokens: plan.state_tokens(),
            images,
            load_duration: Duration::ZERO,
            eval_duration: duration + pass.duration,
            notice: None,
        })
    }
}
