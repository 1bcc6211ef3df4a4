//! Named sets of questions, and the app's unsaved work on them.

use std::collections::{BTreeSet, HashMap};

use axum::{Extension, Json as Reply};
use gavel_api::{
    Code, CreatePresetRequest, DeletedPreset, DeletedPresets, DraftRequest, Drafts, Preset,
    PresetChange, PresetRequest, PresetSummary, PresetTest, Presets, RestorePresetRequest, Time,
};
use gavel_decision::{Json, example_counts, without_examples};
use gavel_store::PresetContent;

use crate::error::{ApiError, CodeExt};
use crate::guard::Caller::{self, Client, Guest, Owner};
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Replied, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/api/presets", Guest, list)
            .about("List the built-in presets, then the user's")
            .gives::<Presets>(),
        Route::post("/api/presets/show", Guest, show)
            .about("Get a preset with its whole questions")
            .takes::<PresetRequest>()
            .gives::<Preset>(),
        Route::post("/api/presets/create", Client, create)
            .about("Save a preset, replacing one of the same name")
            .takes::<CreatePresetRequest>(),
        Route::delete("/api/presets/delete", Client, delete)
            .about("Delete one of the user's presets")
            .takes::<PresetRequest>(),
        Route::get("/api/presets/deleted", Client, deleted)
            .about("List the presets replaced or deleted in the last 30 days, newest first")
            .gives::<DeletedPresets>(),
        Route::post("/api/presets/restore", Client, restore)
            .about("Bring back a replaced or deleted preset")
            .takes::<RestorePresetRequest>(),
        Route::get("/api/drafts", Owner, drafts)
            .about("Get the app's drafts")
            .gives::<Drafts>(),
        Route::post("/api/drafts", Owner, save_draft)
            .about("Keep or discard one of the app's drafts")
            .takes::<DraftRequest>(),
    ]
}

impl FromFields for PresetRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        Some(PresetRequest {
            name: fields.required("name", Fields::string)?,
        })
    }
}

impl FromFields for CreatePresetRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let name = fields.required("name", Fields::string);
        let questions = fields.required("questions", Fields::questions_as_sent);
        let (title, description) = (fields.string("title"), fields.string("description"));
        Some(CreatePresetRequest {
            clean: fields.flag("clean"),
            outcomes: fields.take("outcomes", |value, _| Ok(value)),
            name: name?,
            questions: questions?,
            title,
            description,
        })
    }
}

impl FromFields for RestorePresetRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let name = fields.required("name", Fields::string);
        let deleted_at = fields.time("deleted_at");
        Some(RestorePresetRequest {
            name: name?,
            deleted_at,
        })
    }
}

impl FromFields for DraftRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        Some(DraftRequest {
            draft: fields.take("draft", |value, _| Ok(value)),
            only_if_kept: fields.flag("only_if_kept"),
            window: fields.string("window"),
            name: fields.required("name", Fields::string)?,
        })
    }
}

fn ids(questions: &Json) -> Vec<String> {
    let entries = questions.as_object().into_iter().flatten();
    entries.map(|(id, _)| id.clone()).collect()
}

async fn list(app: App) -> Replied<Presets> {
    let presets = app.service.presets.list().await?.into_iter();
    let presets = presets.map(|preset| PresetSummary {
        questions: ids(&preset.questions),
        name: preset.name,
        builtin: preset.builtin,
        title: preset.title,
        description: preset.description,
        modified_at: preset.modified_at.map(Time),
    });
    Ok(Reply(Presets {
        presets: presets.collect(),
    }))
}

async fn show(
    app: App,
    Extension(caller): Extension<Caller>,
    Body(request): Body<PresetRequest>,
) -> Replied<Preset> {
    let preset = app.service.presets.get(request.name).await?;
    Ok(Reply(Preset {
        name: preset.name,
        builtin: preset.builtin,
        title: preset.title,
        description: preset.description,
        clean: preset.clean,
        outcomes: preset.outcomes,
        tested: preset.tested.map(|it| PresetTest {
            model: it.model,
            cases: it.cases,
            accuracy: it.accuracy,
        }),
        questions: match caller {
            Guest => without_examples(&preset.questions),
            Client | Owner => preset.questions,
        },
        modified_at: preset.modified_at.map(Time),
    }))
}

async fn create(app: App, Body(request): Body<CreatePresetRequest>) -> Result<(), ApiError> {
    let content = PresetContent {
        title: request.title,
        description: request.description,
        clean: request.clean == Some(true),
        outcomes: request.outcomes,
        questions: request.questions,
    };
    Ok(app.service.presets.save(request.name, content).await?)
}

async fn delete(app: App, Body(request): Body<PresetRequest>) -> Result<(), ApiError> {
    Ok(app.service.presets.delete(request.name).await?)
}

async fn deleted(app: App) -> Replied<DeletedPresets> {
    let presets = &app.service.presets;
    let (current, versions) = (presets.list().await?, presets.deleted().await?);
    let mut next = HashMap::<_, _>::from_iter(current.iter().map(|it| (&it.name, it)));
    let presets = versions.iter().map(|version| {
        let preset = &version.preset;
        let next = next.insert(&preset.name, preset);
        DeletedPreset {
            questions: ids(&preset.questions),
            name: preset.name.clone(),
            title: preset.title.clone(),
            description: preset.description.clone(),
            deleted_at: version.deleted_at.to_string(),
            examples: example_counts(&preset.questions).map(|it| it.1).sum(),
            changes: next.map_or_else(Vec::new, |next| changes(preset, next)),
        }
    });
    Ok(Reply(DeletedPresets {
        presets: presets.collect(),
    }))
}

fn changes(old: &gavel_store::Preset, new: &gavel_store::Preset) -> Vec<PresetChange> {
    let change = |question: Option<&str>, field: Option<&str>| PresetChange {
        question: question.map(String::from),
        field: field.map(String::from),
    };
    let shared = |a: &Json, b: &Json| {
        ids(a)
            .into_iter()
            .filter(|id| b.get(id).is_some())
            .collect::<Vec<_>>()
    };
    let (before, after) = (&old.questions, &new.questions);
    let own = [
        ("title", old.title != new.title),
        ("description", old.description != new.description),
        ("clean", old.clean != new.clean),
        ("outcomes", old.outcomes != new.outcomes),
        ("questions", shared(before, after) != shared(after, before)),
    ];
    let own = own.into_iter().filter(|(_, differs)| *differs);
    let mut changes = Vec::from_iter(own.map(|(field, _)| change(None, Some(field))));
    let keys = |a: &Json, b: &Json| BTreeSet::from_iter([ids(a), ids(b)].concat());
    // As text, in which the order of options counts.
    let text =
        |question: &Json, field: &str| question.get(field).map(|it| it.to_text().into_owned());
    for id in keys(before, after) {
        let (Some(old), Some(new)) = (before.get(&id), after.get(&id)) else {
            changes.push(change(Some(&id), None));
            continue;
        };
        let fields = keys(old, new).into_iter();
        let differing = fields.filter(|field| text(old, field) != text(new, field));
        changes.extend(differing.map(|field| change(Some(&id), Some(&field))));
    }
    changes
}

async fn restore(app: App, Body(request): Body<RestorePresetRequest>) -> Result<(), ApiError> {
    let presets = &app.service.presets;
    Ok(presets.restore(request.name, request.deleted_at).await?)
}

async fn drafts(app: App) -> Replied<Drafts> {
    let drafts = app.service.presets.drafts().await?;
    Ok(Reply(Drafts { drafts }))
}

async fn save_draft(app: App, Body(request): Body<DraftRequest>) -> Result<(), ApiError> {
    match app.service.presets.save_draft(request).await? {
        true => Ok(()),
        false => Err(Code::NotFound.error("the draft has been discarded or erased")),
    }
}
