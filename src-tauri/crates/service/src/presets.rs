//! The built-in presets and the user's, and the app's unsaved work on them.

use std::collections::BTreeMap;

use gavel_api::DraftRequest;
use gavel_decision::{Json, Location, Outcomes, parse_questions};
use gavel_store::{DeletedPreset, ErrorKind, Preset, PresetContent, Store, StoreError};
use jiff::Timestamp;

use crate::error::ServiceError;
use crate::events::Event;
use crate::storage::Storage;

#[derive(Clone)]
pub struct Presets(pub(crate) Storage);

impl Presets {
    pub async fn list(&self) -> Result<Vec<Preset>, ServiceError> {
        self.0.with(|store| store.presets()).await
    }

    pub async fn get(&self, name: String) -> Result<Preset, ServiceError> {
        self.0
            .with(|store| store.preset(&name)?.ok_or(StoreError::PresetNotFound(name)))
            .await
    }

    /// Replaces a namesake, which stays restorable. Its outcomes stay unless `content` has others or
    /// an empty list, so a client that knows none cannot take a gate away by saving.
    pub async fn save(&self, name: String, mut content: PresetContent) -> Result<(), ServiceError> {
        let questions = parse_questions(&content.questions).map_err(ServiceError::Invalid)?;
        if content.outcomes.is_none() {
            content.outcomes = self.get(name.clone()).await.ok().and_then(|it| it.outcomes);
        }
        content
            .outcomes
            .take_if(|it| it.as_array().is_some_and(<[_]>::is_empty));
        if let Some(outcomes) = &content.outcomes {
            Outcomes::parse(outcomes, &questions).map_err(|it| ServiceError::Invalid(vec![it]))?;
        }
        let saved = self.0.change(Event::Presets, move |store| {
            store.put_preset(&name, &content)
        });
        saved.await.map_err(|error| match error {
            ServiceError::Store(cause) if cause.kind() == ErrorKind::Invalid => {
                ServiceError::Invalid(vec![Location::field("name").problem("value_error", cause)])
            }
            other => other,
        })
    }

    /// The versions replaced or deleted in the last 30 days, newest first.
    pub async fn deleted(&self) -> Result<Vec<DeletedPreset>, ServiceError> {
        self.0.with(|store| store.deleted_presets()).await
    }

    /// Brings back the version deleted at that time, or the latest.
    pub async fn restore(
        &self,
        name: String,
        deleted_at: Option<Timestamp>,
    ) -> Result<(), ServiceError> {
        let restore = move |store: &Store| store.restore_preset(&name, deleted_at);
        self.0.change(Event::Presets, restore).await
    }

    pub async fn delete(&self, name: String) -> Result<(), ServiceError> {
        self.0
            .change(Event::Presets, move |store| store.delete_preset(&name))
            .await
    }

    pub async fn drafts(&self) -> Result<BTreeMap<String, Json>, ServiceError> {
        self.0.with(|store| store.drafts()).await
    }

    /// False if it was to replace a draft that has gone.
    pub async fn save_draft(&self, request: DraftRequest) -> Result<bool, ServiceError> {
        let event = Event::Drafts {
            window: request.window,
        };
        let save = move |store: &Store| {
            let (name, draft) = (&request.name, request.draft.as_ref());
            match request.only_if_kept {
                Some(true) => store.replace_draft(name, draft),
                _ => store.put_draft(name, draft).map(|()| true),
            }
        };
        self.0.change(event, save).await
    }
}
