//! What labels are worth to a model that reads them as examples, judged on texts that it is not shown.

use std::sync::Arc;

use gavel_decision::learn::{Learned, Trial, judge_examples};
use gavel_decision::{Answer, Example, Question, Questions};
use gavel_store::{KeptExample, Manifest};

use super::Fitter;
use crate::answering::Controls;
use crate::error::{Misfit, ServiceError};
use crate::registry::Resolved;
use crate::runner::Priority;

/// Each costs a request, and this many tell an accuracy to about five points.
pub(super) const MOST_HELD_OUT: usize = 200;
const FOLDS: usize = 5;

impl Fitter {
    pub(super) async fn hold_out(
        &self,
        model: &Resolved,
        question: &Question,
        texts: &[KeptExample],
        mut tick: impl FnMut(),
    ) -> Result<Learned, ServiceError> {
        // What it was taught before may hold these very texts.
        let mut model = model.clone();
        model.model.manifest = Arc::new(Manifest {
            taught: Vec::new(),
            ..Manifest::clone(&model.model.manifest)
        });
        let tried = Vec::from_iter(spread(Vec::from_iter(0..texts.len()), MOST_HELD_OUT));
        let mut trials = Vec::new();
        for fold in 0..FOLDS {
            let held = Vec::from_iter(tried.iter().copied().skip(fold).step_by(FOLDS));
            let showing = |others: &[KeptExample]| {
                let others = others
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| !held.contains(at));
                let others = others.map(|(_, it)| Example {
                    state: it.state.clone(),
                    options: it.options.clone(),
                });
                // The question's own examples may be the same rows.
                let own = question
                    .examples
                    .iter()
                    .filter(|it| held.iter().all(|&at| texts[at].state != it.state));
                Question {
                    examples: own.cloned().chain(others).collect(),
                    ..question.clone()
                }
            };
            let (before, after) = (showing(&[]), showing(texts));
            for &at in &held {
                let text = &texts[at];
                let (before, after) = self.ask_both(&model, text, [&before, &after]).await?;
                trials.push(Trial {
                    options: text.options.clone(),
                    is_random: text.is_random,
                    before,
                    after,
                });
                tick();
            }
        }
        Ok(judge_examples(&trials))
    }

    /// In one request, where they share their passes. A refusal to guess counts as even chances.
    async fn ask_both(
        &self,
        model: &Resolved,
        text: &KeptExample,
        questions: [&Question; 2],
    ) -> Result<(Answer, Answer), ServiceError> {
        let controls = Controls {
            priority: Priority::Background,
            ..Controls::default()
        };
        let (state, ids) = (Arc::new(text.state.clone()), ["before", "after"]);
        let mut asked = Questions::from_iter(
            ids.map(String::from)
                .into_iter()
                .zip(questions.map(Question::clone)),
        );
        let decision = loop {
            match self
                .blender
                .answer(model, &state, asked.clone(), &controls)
                .await
            {
                Err(ServiceError::DoesNotFit {
                    cause: Misfit::NeedsExamples { question, .. },
                    ..
                }) => {
                    asked.shift_remove(&question);
                }
                outcome => break outcome?,
            }
        };
        let options = questions[0].option_count();
        let answer = |id: &str| match decision.answers.get(id) {
            Some(answered) => answered.answer.clone(),
            None => Answer {
                kind: questions[0].kind(),
                probabilities: vec![1.0 / options as f32; options],
                act_probability: None,
            },
        };
        Ok((answer(ids[0]), answer(ids[1])))
    }
}

/// At most `most` of them, evenly from first to last.
pub(super) fn spread<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let count = items.len();
    let kept =
        (items.into_iter().enumerate()).filter(move |(index, _)| index * most % count < most);
    kept.map(|(_, item)| item)
}

#[cfg(test)]
mod tests {
    use super::spread;

    #[test]
    fn a_surplus_is_thinned_evenly() {
        assert!(spread((0..9).collect(), 3).eq([0, 3, 6]));
        for count in 0..50 {
            assert_eq!(spread(vec![(); count], 7).count(), count.min(7));
        }
    }
}
