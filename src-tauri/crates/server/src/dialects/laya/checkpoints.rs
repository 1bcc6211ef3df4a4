//! laya-serve's names for checkpoints, and the local models that stand behind them.

use gavel_decision::ModelName;

use super::errors::quoted;

pub(super) const ENGLISH: &str = "english";
pub(super) const MULTILINGUAL: &str = "multilingual";
pub(super) const TYPED_DECISIONS: &str = "typed-decisions";
/// It holds all three, so as a `model` it pins none.
pub(super) const BUNDLE_REPO: &str = "convaiinnovations/laya";

const ALIASES: [(&str, &str); 10] = [
    ("decisions", TYPED_DECISIONS),
    ("default", ENGLISH),
    ("en", ENGLISH),
    ("laya", ENGLISH),
    ("laya-multilingual", MULTILINGUAL),
    ("laya-typed-decisions", TYPED_DECISIONS),
    ("ml", MULTILINGUAL),
    ("multi", MULTILINGUAL),
    ("typed", TYPED_DECISIONS),
    ("typed_decisions", TYPED_DECISIONS),
];

#[derive(Debug, Clone)]
pub(super) struct Checkpoint {
    pub name: String,
    /// What `routing.repo` says.
    pub repo: String,
    pub model: ModelName,
}

pub(super) struct Checkpoints {
    pub all: Vec<Checkpoint>,
    /// The name of the one that answers when a state shows no language.
    pub default: String,
}

impl Default for Checkpoints {
    fn default() -> Self {
        let built_in = |(name, model): (&str, &str)| {
            Some(Checkpoint {
                name: name.into(),
                repo: match name {
                    ENGLISH => BUNDLE_REPO.into(),
                    folder => format!("{BUNDLE_REPO}/{folder}"),
                },
                model: model.parse().ok()?,
            })
        };
        let models = [
            (ENGLISH, "laya:en"),
            (MULTILINGUAL, "laya:multilingual"),
            (TYPED_DECISIONS, "laya:typed-decisions"),
        ];
        Checkpoints {
            all: models.into_iter().filter_map(built_in).collect(),
            default: MULTILINGUAL.into(),
        }
    }
}

/// Trimmed, in lower case, and with an alias resolved.
pub(super) fn canonical(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let aliased = ALIASES.iter().find(|(alias, _)| *alias == name);
    aliased.map_or(name, |(_, target)| (*target).into())
}

impl Checkpoints {
    pub fn find(&self, name: &str) -> Option<&Checkpoint> {
        let name = canonical(name);
        self.all.iter().find(|checkpoint| checkpoint.name == name)
    }

    /// laya-serve's name for a local model, or else Gavel's.
    pub fn name_of(&self, model: &ModelName) -> String {
        let known = self.all.iter().find(|known| known.model == *model);
        known.map_or_else(|| model.to_string(), |known| known.name.clone())
    }

    /// Replaces a namesake.
    pub fn put(&mut self, checkpoint: Checkpoint) {
        let mut all = self.all.iter_mut();
        match all.find(|known| known.name == checkpoint.name) {
            Some(known) => *known = checkpoint,
            None => self.all.push(checkpoint),
        }
    }

    /// `spelling` is the unknown name, already in quotes.
    pub fn unknown(&self, spelling: &str) -> String {
        let mut names: Vec<_> = self.all.iter().map(|known| quoted(&known.name)).collect();
        names.sort();
        format!(
            "unknown model {spelling}; choose one of [{}] (or an alias: [{}])",
            names.join(", "),
            ALIASES.map(|(alias, _)| quoted(alias)).join(", ")
        )
    }
}
