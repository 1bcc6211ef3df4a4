//! `multi` and `otherwise` on a checkpoint that knows only choices, scores and nouls.

use std::sync::Arc;

use gavel_decision::{Criteria, Json, Question, Questions};

use super::LeasedModel;
use super::heads::Heads;
use super::images::Images;
use super::types::{Answered, Decision};
use crate::error::ServiceError;

/// Most texts belong to some option, though a model that is asked about each alone often doubts it.
/// So its best log-odds are softened and raised, by a slope and an offset fitted over eight tasks.
const FIT_FROM_ODDS: (f32, f32) = (0.3, 1.3);

impl LeasedModel<'_> {
    pub async fn answer(
        &self,
        state: &Arc<Json>,
        images: &Images,
        mut questions: Questions,
    ) -> Result<Decision, ServiceError> {
        if questions.values().any(|it| it.otherwise.is_some()) {
            // A head has learned from labels when that option is right.
            let (asked, reader) = (&self.asked.model.manifest, &self.target.model.manifest);
            let heads = Heads::new(asked, reader, &questions, false);
            for (index, question) in questions.values_mut().enumerate() {
                question.otherwise.take_if(|_| heads.has_one_for(index));
            }
        }
        if questions.values().all(is_plain) {
            return self.round(state, images, questions).await;
        }
        let parts = Vec::from_iter(questions.values().map(plain_parts));
        let ids = part_ids(&questions, &parts);
        let round = ids.into_iter().zip(parts.iter().flatten().cloned());
        let mut decision = self.round(state, images, round.collect()).await?;
        let mut answered = std::mem::take(&mut decision.answers).into_values();
        for ((id, question), parts) in questions.into_iter().zip(parts) {
            let parts = answered.by_ref().take(parts.len()).collect();
            let whole = put_together(question, parts).ok_or(ServiceError::Internal)?;
            decision.answers.insert(id, whole);
        }
        Ok(decision)
    }
}

fn is_plain(question: &Question) -> bool {
    question.otherwise.is_none() && !matches!(question.criteria, Criteria::Multi(_))
}

/// A multi is a noul for each option. So is a choice with `otherwise`, after the choice among its
/// other options, if there are two.
fn plain_parts(question: &Question) -> Vec<Question> {
    if is_plain(question) {
        return vec![question.clone()];
    }
    let rivals = question.rivals();
    let choice =
        (question.otherwise.is_some() && rivals.len() > 1).then(|| question.among(&rivals));
    let nouls = (rivals.iter()).map(|&option| question.applies(&question.options()[option]));
    choice.into_iter().chain(nouls).collect()
}

/// A question's first part has its id, which a refusal may name. The others have any that is free.
fn part_ids(questions: &Questions, parts: &[Vec<Question>]) -> Vec<String> {
    let mut ids = Vec::new();
    for (id, parts) in questions.keys().zip(parts) {
        let others = (1..).map(|number| format!("{id}#{number}"));
        let free = others.filter(|other| !questions.contains_key(other));
        ids.extend([id.clone()].into_iter().chain(free).take(parts.len()));
    }
    ids
}

fn put_together(question: Question, parts: Vec<Answered>) -> Option<Answered> {
    if is_plain(&question) {
        return parts.into_iter().next();
    }
    let (choice, nouls) = parts.split_at(parts.len() - question.rivals().len());
    let applies = Vec::from_iter(nouls.iter().map(|it| it.answer.expected_value() as f32));
    let probabilities = match question.otherwise {
        None => applies,
        Some(_) => {
            let shares = choice
                .first()
                .map_or(&[1.0][..], |it| &it.answer.probabilities);
            let best = applies.into_iter().fold(0.0, f32::max);
            let odds = (best / (1.0 - best)).ln();
            question.with_otherwise(shares, FIT_FROM_ODDS.0 * odds + FIT_FROM_ODDS.1)
        }
    };
    let most_cut = parts
        .into_iter()
        .rev()
        .max_by_key(|it| it.state_tokens_dropped)?;
    let mut whole = Answered {
        losses: Default::default(),
        features: None,
        question,
        ..most_cut
    };
    (whole.answer.kind, whole.answer.probabilities) = (whole.question.kind(), probabilities);
    Some(whole)
}
