//! How the dialect is set, and what its handlers share.

use std::sync::Arc;
use std::time::Duration;

use super::admission::Admission;
use super::checkpoints::Checkpoints;

/// What the `LAYA_*` variables say about answering. Under `/laya` the defaults hold.
pub(super) struct Config {
    pub checkpoints: Checkpoints,
    pub auto_task: bool,
    pub max_concurrent: usize,
    pub body_timeout: Duration,
    pub max_token_budget: usize,
    pub strict: bool,
    pub tournament_group: Option<usize>,
    pub idle_unload: Option<Duration>,
}

/// What the dialect's handlers share.
pub(super) struct Dialect {
    pub config: Config,
    pub admission: Admission,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            checkpoints: Checkpoints::default(),
            auto_task: false,
            max_concurrent: 16,
            body_timeout: Duration::from_secs(10),
            max_token_budget: 8192,
            strict: false,
            tournament_group: None,
            idle_unload: None,
        }
    }
}

impl Dialect {
    pub fn new(config: Config) -> Arc<Self> {
        let admission = Admission::new(config.max_concurrent);
        Arc::new(Dialect { config, admission })
    }
}
