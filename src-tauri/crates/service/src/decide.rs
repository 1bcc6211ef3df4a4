//! A state and questions in, answers out: resolve, route, lease, answer.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use gavel_decision::{
    Json, Location, ModelName, Outcomes, Question, QuestionType, Questions, parse_stored_questions,
};
use gavel_engine::PASS_TOKENS;
use indexmap::IndexMap;

use crate::answering::{Answerer, Controls, Decision, Images, LeasedModel};
use crate::blending::Blender;
use crate::error::ServiceError;
use crate::fitting::Fitter;
use crate::presets::Presets;
use crate::registry::{Registry, Resolved};
use crate::tasks::blocking;

/// Enough of a batch's items to fill passes with short rows.
const MAX_ITEMS_IN_FLIGHT: usize = 16;

/// Where a request's questions come from.
#[derive(Debug, Clone, Default)]
pub enum Ask {
    /// Those embedded in the model.
    #[default]
    Embedded,
    Preset(String),
    Questions(Questions),
}

#[derive(Debug, Clone)]
pub struct DecideRequest {
    /// `None` means the default model.
    pub model: Option<ModelName>,
    pub state: Json,
    pub images: Images,
    pub ask: Ask,
    pub controls: Controls,
}

#[derive(Debug, Clone)]
pub struct Batch {
    pub items: Vec<BatchItem>,
    pub ask: Ask,
    pub controls: Controls,
}

/// A state, and the model to decide it. `None` means the default model.
pub type BatchItem = (Option<ModelName>, Json);

pub struct Decider {
    pub(crate) registry: Registry,
    pub(crate) presets: Presets,
    pub(crate) answerer: Arc<Answerer>,
    pub(crate) blender: Arc<Blender>,
    pub(crate) fitter: Arc<Fitter>,
}

impl Decider {
    pub async fn decide(&self, request: DecideRequest) -> Result<Decision, ServiceError> {
        let asked = (self.resolve(request.model.as_ref(), &request.controls)).await?;
        self.decide_with(&asked, request).await
    }

    /// The model as it is once any refit that it needs has ended, and [pinned](Registry::pin).
    pub async fn refitted(&self, pinned: Resolved) -> Result<Resolved, ServiceError> {
        Ok(self.registry.pin(self.fitter.refitted(pinned).await?))
    }

    /// For when a pinned model is done with: it goes from memory if its name has moved on.
    pub async fn unload_removed(&self) {
        self.answerer.pool.unload_removed().await;
    }

    /// Has exactly this model answer, whichever one the request names.
    pub async fn decide_with(
        &self,
        asked: &Resolved,
        request: DecideRequest,
    ) -> Result<Decision, ServiceError> {
        let request = self.cleaned(request).await?;
        let controls = &request.controls;
        let questions = self.questions(request.ask, asked, controls).await?;
        let outcomes = (controls.outcomes.as_ref()).map(|rules| Outcomes::parse(rules, &questions));
        let outcomes = outcomes
            .transpose()
            .map_err(|it| ServiceError::Invalid(vec![it]))?;
        let (target, routing) = self.registry.route(asked, &request.state)?;
        self.registry.admit_images(&target, &request.images).await?;
        let (state, notice) = (Arc::new(request.state), self.notice(asked, &questions));
        let decision = match self.lease(asked, &target, controls).await? {
            Some(model) => Decision {
                load_duration: model.load_wait(),
                ..model.answer(&state, &request.images, questions).await?
            },
            None => (self.blender.answer(&target, &state, questions, controls)).await?,
        };
        let whole_answer = |id: &str| {
            let answered = decision.answers.get(id)?;
            (answered.state_tokens_dropped == 0).then_some(&answered.answer)
        };
        let outcome = outcomes.map(|outcomes| outcomes.of(&state, whole_answer));
        Ok(Decision {
            routing,
            outcome,
            cleaned: (controls.clean == Some(true)).then_some(state),
            notice,
            ..decision
        })
    }

    /// Decides every item, or fails as a whole. Each model is loaded once, for all of its items,
    /// and they share its passes.
    ///
    /// A decision holds a copy of the questions, so `keep` gets each one as it is made, with its
    /// item's index, and returns what is worth keeping. Those come back in the items' order.
    pub async fn decide_batch<T>(
        &self,
        batch: Batch,
        mut keep: impl FnMut(usize, Decision) -> T,
    ) -> Result<Vec<T>, ServiceError> {
        let (controls, mut by_model) = (&batch.controls, IndexMap::new());
        let has_several = batch.items.len() > 1;
        for (index, (model, state)) in batch.items.into_iter().enumerate() {
            let asked = self.resolve(model.as_ref(), controls).await?;
            let (target, routing) = self.registry.route(&asked, &state)?;
            let names = (asked.name.to_string(), target.name.to_string());
            let (.., items) = by_model.entry(names).or_insert((asked, target, Vec::new()));
            items.push((index, Arc::new(state), routing));
        }

        let mut kept = Vec::new();
        for (asked, target, items) in by_model.into_values() {
            let questions = &self.questions(batch.ask.clone(), &asked, controls).await?;
            let (model, target) = (&self.lease(&asked, &target, controls).await?, &target);
            let mut load_wait = model
                .as_ref()
                .map_or(Duration::ZERO, LeasedModel::load_wait);
            let notice = self.notice(&asked, questions);
            // An item with many options fills passes alone, and its plan is large.
            let options: usize = questions.values().map(Question::option_count).sum();
            let in_flight = (PASS_TOKENS / options.max(1)).clamp(1, MAX_ITEMS_IN_FLIGHT);
            let answers = items.into_iter().map(|(index, state, routing)| async move {
                let questions = questions.clone();
                let decision = match (model, controls.tournament_group) {
                    (Some(model), Some(group)) => model.tournament(&state, questions, group).await,
                    (Some(model), None) => {
                        model.answer(&state, &Images::default(), questions).await
                    }
                    (None, _) => {
                        self.blender
                            .answer(target, &state, questions, controls)
                            .await
                    }
                };
                let decision = decision.map_err(|error| match has_several {
                    true => error.of_item(index),
                    false => error,
                })?;
                Ok::<_, ServiceError>((index, routing, decision))
            });
            let mut answers = stream::iter(Vec::from_iter(answers)).buffered(in_flight);
            while let Some((index, routing, decision)) = answers.try_next().await? {
                let decision = Decision {
                    routing,
                    load_duration: decision.load_duration + mem::take(&mut load_wait),
                    notice: notice.clone(),
                    ..decision
                };
                kept.push((index, keep(index, decision)));
            }
        }
        kept.sort_by_key(|(index, _)| *index);
        Ok(kept.into_iter().map(|(_, kept)| kept).collect())
    }

    /// Runs other work that decodes pictures in line with the requests', to bound their memory.
    pub async fn decode_images<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ServiceError> {
        self.answerer.tokenizers.decode_images(work).await
    }

    /// `None` for a model that reads examples, which leases its checkpoints one by one.
    async fn lease<'a>(
        &'a self,
        asked: &'a Resolved,
        target: &'a Resolved,
        controls: &'a Controls,
    ) -> Result<Option<LeasedModel<'a>>, ServiceError> {
        match target.model.manifest.reads_examples() {
            true => Ok(None),
            false => self.answerer.lease(asked, target, controls).await.map(Some),
        }
    }

    fn notice(&self, asked: &Resolved, questions: &Questions) -> Option<String> {
        let has_examples = questions.values().any(|it| !it.examples.is_empty());
        let unread = (has_examples && !asked.model.manifest.reads_examples())
            .then(|| format!("{} did not read the examples; gavel:base does.", asked.name));
        let untaught = self.registry.untaught_notice(asked, questions);
        let sentences = [untaught, self.fitter.outdated_notice(asked), unread];
        (sentences.into_iter().flatten()).reduce(|one, other| one + " " + &other)
    }

    /// Settles `clean` and `outcomes`, which a preset may bring, and cleans the state if it applies.
    async fn cleaned(&self, mut request: DecideRequest) -> Result<DecideRequest, ServiceError> {
        if let Ask::Preset(name) = &request.ask {
            let preset = self.presets.get(name.clone()).await?;
            let questions = parse_stored_questions(&preset.questions);
            request.ask = Ask::Questions(questions.map_err(ServiceError::Invalid)?);
            request.controls.clean.get_or_insert(preset.clean);
            request.controls.outcomes = request.controls.outcomes.or(preset.outcomes);
        }
        if request.controls.clean == Some(true) {
            let state = mem::take(&mut request.state);
            let work = move || Ok::<_, ServiceError>(gavel_decision::clean(&state));
            request.state = blocking(work).await?;
        }
        Ok(request)
    }

    /// A taught model that is being refitted answers once that job has ended.
    async fn resolve(
        &self,
        name: Option<&ModelName>,
        controls: &Controls,
    ) -> Result<Resolved, ServiceError> {
        let model = self.registry.resolve(name)?;
        controls.within_deadline(self.fitter.refitted(model)).await
    }

    async fn questions(
        &self,
        ask: Ask,
        model: &Resolved,
        controls: &Controls,
    ) -> Result<Questions, ServiceError> {
        let parsed = match (ask, &model.model.manifest.questions) {
            (Ask::Questions(questions), _) => Ok(questions),
            (Ask::Preset(name), _) => {
                parse_stored_questions(&self.presets.get(name).await?.questions)
            }
            (Ask::Embedded, Some(embedded)) => parse_stored_questions(embedded),
            (Ask::Embedded, None) => Err(vec![Location::field("questions").missing()]),
        };
        let questions = parsed.map_err(ServiceError::Invalid)?;
        if controls.refuses_multi
            && questions
                .values()
                .any(|it| it.kind() == QuestionType::Multi)
        {
            let message =
                "The model's own questions include a multi, which only /api/decide answers";
            let problem = Location::field("questions").problem("value_error", message);
            return Err(ServiceError::Invalid(vec![problem]));
        }
        Ok(questions)
    }
}
