//! The embedding layout, of `sentence-transformers`: a row is one text, and its output is one vector.

use gavel_decision::{ChoiceOption, Criteria, Json, NoulCriteria, Question, Questions};
use serde::Deserialize;

use super::{
    Head, LOGITS, Layout, PlanInput, PlannedQuestion, Readout, Recognised, Round, alike, as_words,
    nli, too_long,
};
use crate::{
    architecture::{self, Architecture},
    checkpoint::{Config, Configs, FIRST, StateTokens, Template, Weights, without_bom},
    error::{EngineError, PlanError, Result},
    graph::{FloatFeed, Graph, Tokens},
    row::Row,
};

pub(crate) const MODULES: &str = "modules.json";
pub(crate) const POOLING_CONFIG: &str = "1_Pooling/config.json";
pub(crate) const SENTENCE_CONFIG: &str = "sentence_bert_config.json";

/// Leaves an NLI classifier to its own layout, whichever library saved it.
pub(crate) fn recognise(config: &Config, configs: &Configs) -> Result<Option<Recognised>> {
    let is_wanted = |_: &_| nli::recognise(config, configs).is_err();
    let Some(modules) = configs.get(MODULES).filter(is_wanted) else {
        return Ok(None);
    };
    check_modules(modules)?;
    let encoder = architecture::encoder(config)?;
    let pooling = Pooling::new(&Config::among(configs, POOLING_CONFIG)?)?;
    let sentence = Config::among(configs, SENTENCE_CONFIG)?;
    let positions = encoder.1.dimensions().positions;
    let context_length = sentence.count_or("max_seq_length", positions, 4..=usize::MAX)?;
    let wants_lower_case = sentence.get_or("do_lower_case", false)?;

    let mut found = Recognised::on_encoder(encoder, move |tokenizer, _| {
        if wants_lower_case && tokenizer.encode("A") != tokenizer.encode("a") {
            let supported = "that only with a tokenizer that lowers the case itself";
            return Err(sentence.unsupported("do_lower_case", true, supported));
        }
        Ok(Embedding {
            pooling,
            context_length,
            template: tokenizer.single_template()?,
        })
    });
    (found.config_files).extend([MODULES, POOLING_CONFIG, SENTENCE_CONFIG]);
    Ok(Some(found))
}

fn check_modules(bytes: &[u8]) -> Result<()> {
    #[derive(Deserialize)]
    struct Module {
        path: String,
        r#type: String,
    }
    let modules: Vec<Module> = serde_json::from_slice(without_bom(bytes)).map_err(|error| {
        EngineError::InvalidCheckpoint(format!("{MODULES} is not a list of modules ({error})"))
    })?;
    let steps = Vec::from_iter(modules.iter().map(|Module { path, r#type }| {
        // The library has moved its classes between packages. A repository's own keeps its full name.
        let own = r#type.strip_prefix("sentence_transformers.");
        let class = own.and_then(|name| name.rsplit('.').next());
        (class.unwrap_or(r#type.as_str()), path.as_str())
    }));
    if let [("Transformer", ""), ("Pooling", "1_Pooling"), rest @ ..] = &steps[..]
        && matches!(rest, [] | [("Normalize", _)])
    {
        return Ok(());
    }
    let listed = steps.iter().take(8);
    let listed = listed.map(|(class, path)| format!("{class:.80} in `/{path:.80}`"));
    Err(EngineError::Unsupported(format!(
        "{MODULES} lists [{}]; Gavel runs Transformer in `/`, Pooling in `/1_Pooling`, and then at \
         most Normalize",
        Vec::from_iter(listed).join(", ")
    )))
}

enum Pooling {
    Mean,
    FirstToken,
}

impl Pooling {
    /// A config names its mode, or has a flag for each.
    fn new(config: &Config) -> Result<Self> {
        let entries = config
            .json()
            .as_object()
            .into_iter()
            .flat_map(|it| it.iter());
        let flags = entries.filter(|(_, value)| matches!(value, Json::Bool(true)));
        let flagged = flags.filter_map(|(key, _)| key.strip_prefix("pooling_mode_"));
        let mode = config.get_or("pooling_mode", Vec::from_iter(flagged).join(" and "))?;
        match mode.as_str() {
            "mean" | "mean_tokens" => Ok(Self::Mean),
            "cls" | "cls_token" => Ok(Self::FirstToken),
            other => {
                let mode = if other.is_empty() { "missing" } else { other };
                Err(config.unsupported("pooling_mode", mode, "mean pooling or CLS pooling"))
            }
        }
    }
}

pub(crate) struct Embedding {
    pooling: Pooling,
    context_length: usize,
    template: Template,
}

impl Embedding {
    pub fn special_tokens(&self) -> usize {
        self.template.len() - 1
    }

    /// One text, cut at its end.
    pub fn row(&self, text: &StateTokens, max_len: usize) -> Row {
        let room = max_len.saturating_sub(self.special_tokens());
        let kept = 0..room.min(text.ids.len());
        let mut row = Row::default();
        for &(slot, _) in &self.template {
            if slot == FIRST {
                row.state_tokens = row.len()..row.len() + kept.len();
                row.ids.extend(&text.ids[kept.clone()]);
            } else {
                row.ids.push(slot);
            }
        }
        row.state_chars = text.characters_of(&kept);
        row
    }
}

/// What the state is compared with, for each option.
fn wordings(question: &Question) -> Vec<String> {
    match &question.criteria {
        Criteria::Choice(options) | Criteria::Multi(options) => {
            options.iter().map(ChoiceOption::wording).collect()
        }
        Criteria::Score(levels) => levels.iter().map(|it| as_words(&it.to_text())).collect(),
        Criteria::Noul(NoulCriteria {
            when_false: Some(no),
            when_true: Some(yes),
            ..
        }) => vec![no.to_text().into(), yes.to_text().into()],
        Criteria::Noul(_) => {
            let claim = as_words(&question.instructions.to_text());
            vec![format!("No, not at all: {claim}"), claim]
        }
    }
}

impl Layout for Embedding {
    fn name(&self) -> &'static str {
        "embedding"
    }

    fn context_length(&self) -> usize {
        self.context_length
    }

    fn as_embedding(&self) -> Option<&Embedding> {
        Some(self)
    }

    /// Each question has a row for the state, and then one for each option.
    fn plan(&self, input: &PlanInput, questions: &Questions) -> Result<Round, PlanError> {
        let (mut round, state) = (Round::default(), self.row(input.state, input.max_len));
        for (id, question) in questions {
            if input.max_len <= self.special_tokens() {
                return Err(too_long(id));
            }
            let (first, mut cut_options) = (round.rows.len(), Vec::new());
            round.rows.push(state.clone());
            for (option, wording) in wordings(question).iter().enumerate() {
                let (tokens, count) = input.tokenizer.encode_start(wording, input.max_len)?;
                let row = self.row(&tokens, input.max_len);
                cut_options.extend((row.state_tokens.len() < count).then_some(option));
                round.rows.push(Row {
                    ids: row.ids,
                    ..Row::default()
                });
            }
            let options = &round.rows[first + 1..];
            let mut planned = PlannedQuestion {
                rows: first..round.rows.len(),
                state_tokens_dropped: input.state.ids.len() - state.state_tokens.len(),
                state_chars: state.state_chars(),
                cut_options: None,
                losses: alike(options.iter().map(Row::ids).enumerate()),
            };
            planned.losses.cut_options = cut_options;
            let readouts = (1..=options.len()).map(|row| Readout::Likeness { row });
            round.questions.push((planned, readouts.collect()));
        }
        Ok(round)
    }
}

impl Head for Embedding {
    fn build(
        &self,
        graph: &mut Graph,
        encoder: &dyn Architecture,
        weights: &Weights,
    ) -> Result<()> {
        graph.offers_state_vectors = false;
        let weights = encoder.weights_among(weights);
        let pooled = match self.pooling {
            Pooling::FirstToken => encoder.encode(graph, &weights, Tokens::Picked)?,
            Pooling::Mean => {
                let hidden = encoder.encode(graph, &weights, Tokens::All)?;
                let means = graph.floats(FloatFeed::RowMeans);
                graph.matmul(&means, &hidden)
            }
        };
        graph.output(LOGITS, &pooled);
        Ok(())
    }
}
