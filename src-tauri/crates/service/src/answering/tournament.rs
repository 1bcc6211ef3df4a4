//! A choice with many options, narrowed in rounds: each group's winner goes on to the next.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use gavel_decision::{Criteria, Json, Questions};
use indexmap::IndexMap;

use super::LeasedModel;
use super::images::Images;
use super::types::{Decision, Tournament};
use crate::error::{Misfit, ServiceError};

impl LeasedModel<'_> {
    pub async fn tournament(
        &self,
        state: &Arc<Json>,
        mut questions: Questions,
        group: usize,
    ) -> Result<Decision, ServiceError> {
        // Groups of one would never narrow anything.
        let group = group.max(2);
        let images = &Images::default();
        let mut fields = IndexMap::new();
        for (id, question) in &questions {
            if matches!(&question.criteria, Criteria::Choice(all) if all.len() > group) {
                let (finalists, rounds) = ((0..question.option_count()).collect(), 0);
                fields.insert(id.clone(), Tournament { finalists, rounds });
            }
        }

        let (mut input_tokens, mut eval_duration) = (0, Duration::ZERO);
        while fields.values().any(|field| field.finalists.len() > group) {
            // One pass asks every group of every choice that is still too wide.
            let (mut round, mut heats) = (Questions::new(), IndexMap::new());
            for (id, field) in fields.iter_mut() {
                if field.finalists.len() > group {
                    field.rounds += 1;
                    let entrants = std::mem::take(&mut field.finalists);
                    for places in groups(entrants.len(), group) {
                        let (key, heat) = (heats.len().to_string(), entrants[places].to_vec());
                        round.insert(key.clone(), questions[id].among(&heat));
                        heats.insert(key, (id.clone(), heat));
                    }
                }
            }
            let mut played = self.answer(state, images, round).await;
            if let Err(ServiceError::DoesNotFit { cause, .. }) = &mut played
                && let Misfit::TooManyOptions { question, .. } = cause
            {
                *question = heats[&*question].0.clone();
            }
            let played = played?;
            for ((id, heat), answered) in heats.values().zip(played.answers.values()) {
                fields[id].finalists.push(heat[answered.answer.top()]);
            }
            input_tokens += played.input_tokens;
            eval_duration += played.eval_duration;
        }

        for (id, field) in &fields {
            questions[id] = questions[id].among(&field.finalists);
        }
        let mut decision = self.answer(state, images, questions).await?;
        decision.input_tokens += input_tokens;
        decision.eval_duration += eval_duration;
        for (id, field) in fields {
            decision.answers[&id].tournament = Some(field);
        }
        Ok(decision)
    }
}

/// As few runs of at most `size` as cover `count`, of nearly equal length.
fn groups(count: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    let groups = count.div_ceil(size);
    (0..groups).map(move |group| group * count / groups..(group + 1) * count / groups)
}

#[cfg(test)]
mod tests {
    use super::groups;

    #[test]
    fn groups_hold_every_option_once_and_are_even() {
        assert_eq!(groups(10, 4).collect::<Vec<_>>(), [0..3, 3..6, 6..10]);
        for size in 2..=100 {
            for count in size + 1..=255 {
                assert!(groups(count, size).flatten().eq(0..count));
                let lengths: Vec<_> = groups(count, size).map(|group| group.len()).collect();
                let longest = lengths.iter().max().unwrap();
                assert!(*longest <= size && lengths.len() < count);
                assert!(lengths.iter().all(|length| length + 1 >= *longest));
            }
        }
    }
}
