//! The NLI layout: each option becomes a hypothesis, and its logit is how far the state entails it.

use std::collections::BTreeMap;

use gavel_decision::{Question, Questions};

use super::{
    Head, LOGITS, Layout, PlanInput, QuestionRows, Readout, Recognised, Round, alike,
    hypotheses::{Hypotheses, NliWording},
    too_long,
};
use crate::{
    architecture::{self, Architecture},
    checkpoint::{Config, Configs, FIRST, SECOND, Template, Weights},
    error::{EngineError, PlanError, Result},
    graph::Graph,
    row::{Row, RowKind, Sequence},
};

/// NLI models are trained on short pairs, whatever their architecture could hold.
const CONTEXT_LENGTH: usize = 512;
/// Every option's hypothesis repeats the instructions, so those with more bytes than this for each
/// token of a row are refused before any is written.
const MAX_BYTES_PER_TOKEN: usize = 32;

/// Takes any checkpoint that no other layout has, and says why if it is no NLI classifier.
pub(crate) fn recognise(config: &Config, _: &Configs) -> Result<Option<Recognised>> {
    let (encoder, classes) = (architecture::encoder(config)?, Classes::new(config)?);
    let nli = Recognised::on_encoder(encoder, move |tokenizer, wording| {
        Ok(Nli {
            classes,
            wording,
            template: tokenizer.pair_template()?,
        })
    });
    Ok(Some(nli))
}

/// The classifier's outputs.
struct Classes {
    count: usize,
    entailment: usize,
}

impl Classes {
    fn new(config: &Config) -> Result<Self> {
        let labels: BTreeMap<usize, String> = config.get_or("id2label", BTreeMap::new())?;
        let is_entailment = |label: &str| label.trim().to_lowercase().starts_with("entail");
        let entailment = labels.iter().find(|(_, label)| is_entailment(label));
        let Some((&entailment, _)) = entailment.filter(|_| labels.len() >= 2) else {
            let cause = "it is neither a Laya checkpoint nor an NLI model, as `id2label` in \
                         config.json does not set an `entailment` label against another";
            return Err(EngineError::Unsupported(cause.into()));
        };
        if !labels.keys().copied().eq(0..labels.len()) {
            return Err(config.invalid("id2label", "its ids do not count up from 0"));
        }
        let heads: Vec<String> = config.get_or("architectures", Vec::new())?;
        let classifies = |head: &str| head.ends_with("SequenceClassification");
        if let Some(head) = heads.first().filter(|head| !classifies(head)) {
            let supported = "only sequence classifiers for NLI";
            return Err(config.unsupported("architectures", head, supported));
        }
        Ok(Self {
            count: labels.len(),
            entailment,
        })
    }
}

struct Nli {
    classes: Classes,
    wording: NliWording,
    template: Template,
}

impl Nli {
    /// Only the state is ever cut, at its end.
    fn row(&self, input: &PlanInput, id: &str, hypothesis: &str) -> Result<Row, PlanError> {
        let hypothesis = input.tokenizer.encode(hypothesis)?;
        let (state, special_tokens) = (&input.state.ids, self.template.len() - 2);
        let room = input
            .max_len
            .checked_sub(hypothesis.len() + special_tokens)
            .filter(|&room| room > 0 || state.is_empty())
            .ok_or_else(|| too_long(id))?;
        let kept = 0..room.min(state.len());
        let (mut row, mut pair) = (Row::default(), Sequence::default());
        // A request may have tens of thousands of rows, so none has room to spare.
        (row.ids).reserve_exact(kept.len() + hypothesis.len() + special_tokens);
        for &(slot, token_type) in &self.template {
            let start = row.len();
            match slot {
                FIRST => {
                    row.state_tokens = row.len()..row.len() + kept.len();
                    row.ids.extend(&state[kept.clone()]);
                }
                SECOND => row.ids.extend(&hypothesis),
                special => row.ids.push(special),
            }
            pair.token_types.push((token_type, row.len() - start));
        }
        row.state_chars = input.state.characters_of(&kept);
        row.kind = RowKind::Sequence(pair);
        Ok(row)
    }

    fn rows(
        &self,
        input: &PlanInput,
        id: &str,
        question: &Question,
    ) -> Result<QuestionRows, PlanError> {
        let room = input.max_len.saturating_mul(MAX_BYTES_PER_TOKEN);
        if question.instructions.to_text().len() > room {
            return Err(too_long(id));
        }
        let Classes { count, entailment } = self.classes;
        let entailed = |row| Readout::single(row, entailment);
        let (readouts, texts) = match self.wording.hypotheses(question) {
            Hypotheses::PerOption(texts) => ((0..texts.len()).map(entailed).collect(), texts),
            Hypotheses::Claim(text) => {
                let columns = (0..count).filter(|&class| class != entailment).collect();
                let not_entailed = Readout::Total { row: 0, columns };
                (vec![not_entailed, entailed(0)], vec![text])
            }
        };
        let rows = texts.iter().map(|text| self.row(input, id, text));
        let rows: Vec<_> = rows.collect::<Result<_, _>>()?;
        Ok(QuestionRows {
            losses: alike(rows.iter().map(Row::ids).enumerate()),
            rows,
            readouts,
            cut_options: None,
        })
    }
}

impl Layout for Nli {
    fn name(&self) -> &'static str {
        "nli"
    }

    fn context_length(&self) -> usize {
        CONTEXT_LENGTH
    }

    fn plan(&self, input: &PlanInput, questions: &Questions) -> Result<Round, PlanError> {
        Round::by_question(input, questions, |id, question| {
            self.rows(input, id, question)
        })
    }
}

impl Head for Nli {
    fn build(
        &self,
        graph: &mut Graph,
        encoder: &dyn Architecture,
        weights: &Weights,
    ) -> Result<()> {
        let logits = encoder.classify(graph, weights, self.classes.count)?;
        graph.output(LOGITS, &logits);
        Ok(())
    }
}
