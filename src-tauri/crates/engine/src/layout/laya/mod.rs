//! Laya's layout: one row per question, in which a marker token before each option gets its logit.

mod head;
mod sequence;

use gavel_decision::{Calibration, Questions};

use super::{Layout, PlanInput, Recognised, Round};
use crate::{
    architecture::{self, Architecture},
    checkpoint::{Config, Configs},
    error::{PlanError, Result},
};

pub(crate) const AGENT_CONFIG: &str = "rl_agent_config.json";
pub(crate) const ENCODER_CONFIG: &str = "encoder/config.json";
const TOKENIZER_FILES: [&str; 2] = [
    "tokenizer/tokenizer.json",
    "tokenizer/tokenizer_config.json",
];

/// What `rl_agent_config.json` says.
struct Settings {
    max_len: usize,
    head_max_len: usize,
    head_layers: usize,
    has_parallel_options: bool,
    calibration: Calibration,
}

impl Settings {
    fn new(config: &Config, encoder: &dyn Architecture) -> Result<Self> {
        let has_parallel_options = match config.get::<String>("option_layout")?.as_deref() {
            None | Some("sequential") => false,
            Some("parallel") if encoder.has_parallel_options() => true,
            Some(other) => {
                let supported = "sequential, and parallel on modernbert";
                return Err(config.unsupported("option_layout", other, supported));
            }
        };
        Ok(Self {
            max_len: config.count_or("max_len", 512, 1..=1 << 20)?,
            head_max_len: config.count_or("head_max_len", 192, 1..=1 << 20)?,
            head_layers: config.count("head_layers", 0..=64)?,
            has_parallel_options,
            calibration: Calibration::from_checkpoint(config.json()),
        })
    }
}

struct Laya {
    settings: Settings,
    cls: u32,
    sep: u32,
    mask_text: String,
    mask: u32,
}

pub(crate) fn recognise(agent: &Config, configs: &Configs) -> Result<Option<Recognised>> {
    let encoder = architecture::encoder(&Config::among(configs, ENCODER_CONFIG)?)?;
    let settings = Settings::new(agent, &*encoder.1)?;
    // Laya takes its tokens by their roles, whatever the tokenizer's post-processor does.
    let laya = Recognised::on_encoder(encoder, move |tokenizer, _| {
        let (mask_text, mask) = tokenizer.special("mask_token")?;
        Ok(Laya {
            settings,
            cls: tokenizer.special("cls_token")?.1,
            sep: tokenizer.special("sep_token")?.1,
            mask_text,
            mask,
        })
    });
    Ok(Some(Recognised {
        config_files: vec![AGENT_CONFIG, ENCODER_CONFIG],
        tokenizer_files: TOKENIZER_FILES,
        ..laya
    }))
}

impl Layout for Laya {
    fn name(&self) -> &'static str {
        "laya"
    }

    fn context_length(&self) -> usize {
        self.settings.max_len
    }

    fn calibration(&self) -> Calibration {
        self.settings.calibration.clone()
    }

    fn reserved_text(&self) -> Option<&str> {
        Some(&self.mask_text)
    }

    fn plan(&self, input: &PlanInput, questions: &Questions) -> Result<Round, PlanError> {
        Round::by_question(input, questions, |id, question| {
            self.sequence(input, id, question)
        })
    }
}
