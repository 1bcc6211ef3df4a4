//! A question's row: `CLS prompt SEP (MASK option)... SEP state SEP`.

use std::collections::HashSet;

use gavel_decision::{Criteria, Json, Question};

use super::Laya;
use crate::{
    error::PlanError,
    layout::{CutOptions, Losses, PlanInput, QuestionRows, Readout, alike, described, slot_order},
    row::{Row, RowKind, Sequence},
};

const MAX_OPTION_TOKENS: usize = 48;
/// Options are cut if they leave the prompt fewer tokens than this.
const PROMPT_RESERVE: usize = 16;
const MIN_PROMPT_TOKENS: usize = 8;
/// With its marker.
const MIN_SPAN_TOKENS: usize = 4;

impl Laya {
    pub(super) fn sequence(
        &self,
        input: &PlanInput,
        id: &str,
        question: &Question,
    ) -> Result<QuestionRows, PlanError> {
        let encode = |text: String| input.tokenizer.encode(&text.replace(&self.mask_text, " "));
        let budget = input.head_max_len.unwrap_or(self.settings.head_max_len);
        let texts = option_texts(&question.criteria);
        let order = slot_order(question);

        let mut spans: Vec<Vec<u32>> = Vec::new();
        let mut whole_lengths = Vec::new();
        for &option in &order {
            let tokens = encode(format!(" {}", texts[option]))?;
            whole_lengths.push(1 + tokens.len());
            let tokens = tokens.into_iter().take(MAX_OPTION_TOKENS);
            spans.push([self.mask].into_iter().chain(tokens).collect());
        }
        let cut_options = cut_to_fit(&mut spans, budget);
        let mut prompt = encode(format!(
            "{} question: {}",
            question.kind(),
            question.instructions.to_text()
        ))?;
        let prompt_room = budget
            .saturating_sub(total_length(&spans))
            .max(MIN_PROMPT_TOKENS);
        let cut = (0..order.len()).filter(|&slot| spans[slot].len() < whole_lengths[slot]);
        let mut losses = Losses {
            cut_options: cut.map(|slot| order[slot]).collect(),
            instructions_cut: prompt.len() > prompt_room,
            ..alike(order.iter().copied().zip(&spans))
        };
        losses.cut_options.sort_unstable();
        prompt.truncate(prompt_room);

        let mut row = Row {
            ids: [&[self.cls], &prompt[..], &[self.sep]].concat(),
            ..Row::default()
        };
        for span in spans {
            row.markers.push(row.len());
            row.ids.extend(span);
        }
        let fit = row
            .markers
            .partition_point(|&marker| marker < input.max_len);
        if fit < order.len() {
            return Err(PlanError::TooManyOptions {
                question: id.to_owned(),
                options: order.len(),
                fit,
                max_len: input.max_len,
            });
        }
        row.kind = RowKind::Sequence(Sequence {
            question_type: question.kind().index(),
            parallel_end: self.settings.has_parallel_options.then_some(row.len()),
            ..Sequence::default()
        });
        row.ids.push(self.sep);
        self.append_state(&mut row, input);

        Ok(QuestionRows {
            rows: vec![row],
            readouts: Readout::of_slots(&order, 0),
            cut_options,
            losses,
        })
    }

    /// An array is taken for a conversation, whose newest turns matter most, so it keeps its end.
    fn append_state(&self, row: &mut Row, input: &PlanInput) {
        let whole = input.state.ids.len();
        let count = input.max_len.saturating_sub(row.len() + 1).min(whole);
        let kept = if input.state_is_array {
            whole - count..whole
        } else {
            0..count
        };
        let start = row.len().min(input.max_len);
        row.state_tokens = start..start + count;
        row.state_chars = input.state.characters_of(&kept);
        row.ids.extend(&input.state.ids[kept]);
        row.ids.push(self.sep);
        row.ids.truncate(input.max_len);
    }
}

fn option_texts(criteria: &Criteria) -> Vec<String> {
    match criteria {
        Criteria::Choice(options) | Criteria::Multi(options) => options
            .iter()
            .map(|option| described(option.label_text(), option.description.as_ref()))
            .collect(),
        Criteria::Score(levels) => levels
            .iter()
            .enumerate()
            .map(|(index, level)| format!("level {index}: {}", level.to_text()))
            .collect(),
        Criteria::Noul(noul) => {
            let [no, yes] = noul
                .labels
                .as_ref()
                .map_or(["false", "true"], |[no, yes]| [no, yes]);
            let side = |label: &str, description: &Option<Json>, default: &str| {
                let description = description.as_ref().map_or(default.into(), Json::to_text);
                format!("{}: {description}", label.trim())
            };
            vec![
                side(no, &noul.when_false, "no, the statement does not hold"),
                side(yes, &noul.when_true, "yes, the statement holds"),
            ]
        }
    }
}

fn total_length(spans: &[Vec<u32>]) -> usize {
    spans.iter().map(Vec::len).sum()
}

/// Gives each span an equal share if together they crowd out the prompt. Reports those that end up
/// identical.
fn cut_to_fit(spans: &mut [Vec<u32>], budget: usize) -> Option<CutOptions> {
    let total = spans.len();
    let tokens_per_option = (total_length(spans) + PROMPT_RESERVE > budget)
        .then(|| (budget.saturating_sub(PROMPT_RESERVE) / total.max(1)).max(MIN_SPAN_TOKENS));
    if let Some(cap) = tokens_per_option {
        spans.iter_mut().for_each(|span| span.truncate(cap));
    }
    let distinct = spans.iter().collect::<HashSet<_>>().len();
    (distinct < total).then_some(CutOptions {
        total,
        distinct,
        tokens_per_option,
    })
}
