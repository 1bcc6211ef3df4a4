//! The envelopes around answers.

use gavel_decision::{Gate, Questions};
use gavel_service::Decision;
use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::answer::{LayaAnswer, StrictAnswer};
use super::routing::LayaRouting;

const MODEL: &str = "laya-rl-agent";

#[derive(Serialize, ToSchema)]
pub(super) struct LayaResponse {
    /// Always `laya-rl-agent`.
    model: &'static str,
    answers: IndexMap<String, LayaAnswer>,
    usage: LayaUsage,
    routing: LayaRouting,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Rendered {
    Full(Box<LayaResponse>),
    Strict {
        model: &'static str,
        answers: IndexMap<String, StrictAnswer>,
        usage: TokenCounts,
    },
}

#[derive(Serialize, ToSchema)]
pub(super) struct LayaBatchResponse {
    /// In the order of the states.
    #[schema(value_type = Vec<LayaResponse>)]
    pub results: Vec<Rendered>,
    pub total_usage: TokenCounts,
}

#[derive(Default, Serialize, ToSchema)]
pub(super) struct TokenCounts {
    input_tokens: usize,
    output_tokens: usize,
}

/// With no questions, only the two counts.
#[derive(Default, Serialize, ToSchema)]
struct LayaUsage {
    #[serde(flatten)]
    counts: TokenCounts,
    #[serde(flatten)]
    cuts: Option<LayaCuts>,
}

#[derive(Serialize, ToSchema)]
struct LayaCuts {
    /// Before cutting.
    state_tokens: usize,
    /// The most that any question lost.
    state_tokens_dropped: usize,
    truncated: bool,
    truncated_questions: Vec<String>,
    /// The questions whose options read alike once they were cut.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    options: IndexMap<String, LayaCutOptions>,
}

#[derive(Serialize, ToSchema)]
struct LayaCutOptions {
    total: usize,
    distinct: usize,
    #[schema(required)]
    tokens_per_option: Option<usize>,
}

impl TokenCounts {
    pub fn new(input_tokens: usize) -> Self {
        TokenCounts {
            input_tokens,
            output_tokens: 0,
        }
    }
}

impl LayaResponse {
    pub fn unasked(routing: LayaRouting) -> Self {
        LayaResponse {
            model: MODEL,
            answers: IndexMap::new(),
            usage: LayaUsage::default(),
            routing,
        }
    }

    pub fn new(
        asked: &Questions,
        decision: &Decision,
        gate: Option<&Gate>,
        routing: LayaRouting,
    ) -> Self {
        let answers = asked.values().zip(&decision.answers);
        let answers = answers
            .map(|(asked, (id, answered))| (id.clone(), LayaAnswer::new(asked, answered, gate)));
        LayaResponse {
            model: MODEL,
            answers: answers.collect(),
            usage: LayaUsage {
                counts: TokenCounts::new(decision.input_tokens),
                cuts: Some(LayaCuts::of(decision)),
            },
            routing,
        }
    }

    pub fn render(self, strict: bool) -> Rendered {
        if !strict {
            return Rendered::Full(Box::new(self));
        }
        let answers = self.answers.into_iter();
        Rendered::Strict {
            model: self.model,
            answers: answers.map(|(id, answer)| (id, answer.strict())).collect(),
            usage: self.usage.counts,
        }
    }
}

impl LayaCuts {
    fn of(decision: &Decision) -> Self {
        let mut cuts = LayaCuts {
            state_tokens: decision.state_tokens,
            state_tokens_dropped: 0,
            truncated: decision.state_truncated(),
            truncated_questions: Vec::new(),
            options: IndexMap::new(),
        };
        for (id, answered) in &decision.answers {
            let dropped = answered.state_tokens_dropped;
            cuts.state_tokens_dropped = cuts.state_tokens_dropped.max(dropped);
            (cuts.truncated_questions).extend((dropped > 0).then(|| id.clone()));
            if let Some(cut) = answered.cut_options {
                let cut = LayaCutOptions {
                    total: cut.total,
                    distinct: cut.distinct,
                    tokens_per_option: cut.tokens_per_option,
                };
                cuts.options.insert(id.clone(), cut);
            }
        }
        cuts
    }
}
