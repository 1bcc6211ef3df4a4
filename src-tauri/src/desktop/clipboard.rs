//! Decide on clipboard: the chosen preset's answers to the copied text, in a notification.

use anyhow::{Context, Result};
use gavel_api::{Answer, DecideRequest, DecideResponse, Preset};
use gavel_decision::Json;
use gavel_decision::SURE_FROM;
use tauri::async_runtime::{spawn, spawn_blocking};
use tauri::{AppHandle, Manager};
use tauri_plugin_clipboard_manager::ClipboardExt;
use tokio::sync::Semaphore;

use super::notify::Note;
use super::text::{as_words, capitalize, explain, line, preset_title};
use crate::server::backend::Backend;

const MOST_ANSWERS: usize = 8;

pub fn decide(app: &AppHandle) {
    // Someone who presses again while a model loads wants one answer.
    static DECIDING: Semaphore = Semaphore::const_new(1);

    let Ok(turn) = DECIDING.try_acquire() else {
        return;
    };
    let app = app.clone();
    spawn(async move {
        let note = answer(app).await;
        drop(turn);
        note.unwrap_or_else(|error| Note::failure("Could not decide on the clipboard", error))
            .show();
    });
}

async fn answer(app: AppHandle) -> Result<Note> {
    let client = app.state::<Backend>().connect().await?.client()?;
    let text = spawn_blocking(move || app.clipboard().read_text()).await?;
    let text = text.ok().filter(|text| !text.trim().is_empty());
    let text = text.context("It holds no text. Copy some, then try again.")?;
    let models = client.models().await?.models;
    anyhow::ensure!(!models.is_empty(), "Open Gavel and download a model first.");

    let name = client.settings().await?.clipboard_preset;
    let lacking = |error| anyhow::anyhow!("{}; choose a preset in the tray menu", explain(error));
    let asked = client.preset(&name).await.map_err(lacking)?;
    let request = DecideRequest {
        preset: Some(name),
        state: Some(text.into()),
        ..DecideRequest::default()
    };
    Ok(describe(&asked, &client.decide(&request).await?))
}

fn describe(asked: &Preset, decision: &DecideResponse) -> Note {
    let answers = decision.answers.iter().take(MOST_ANSWERS);
    let mut lines: Vec<_> = answers
        .map(|(id, answer)| {
            let summary = summary(answer).unwrap_or_else(|| "open Gavel to see it".into());
            format!("{} {summary}", label(asked, id))
        })
        .collect();
    if let more @ 1.. = decision.answers.len() - lines.len() {
        lines.push(format!("…and {more} more"));
    }
    if decision.state_truncated {
        lines.push("The model read only part of this long text.".into());
    }
    let title = preset_title(&asked.name, asked.title.as_deref());
    Note::new(title, lines.join("\n"))
}

/// A built-in's ids are short and telling. A user's stay as they were when the wording changes.
fn label(asked: &Preset, id: &str) -> String {
    let wording = asked.questions.get(id).filter(|_| !asked.builtin);
    let label = match wording.and_then(|question| question.get("instructions")?.as_str()) {
        Some(wording) => line(wording),
        None => line(&as_words(id)),
    };
    match label.ends_with(['?', '？', '؟', ':']) {
        true => label,
        false => format!("{}:", label.trim_end_matches('.')),
    }
}

fn summary(answer: &Answer) -> Option<String> {
    let (label, chance, confidence) = match answer {
        Answer::Noul { noul: yes, .. } => {
            let label = if *yes >= 0.5 { "Yes" } else { "No" };
            (label.into(), yes.max(1.0 - yes), (2.0 * yes - 1.0).abs())
        }
        Answer::Choice {
            choice,
            confidence,
            probabilities,
            ..
        } => (as_words(choice), *probabilities.get(choice)?, *confidence),
        Answer::Multi {
            choices,
            confidence,
            ..
        } => {
            let label = match choices.is_empty() {
                true => "None".into(),
                false => as_words(&choices.join(", ")),
            };
            (label, (1.0 + confidence) / 2.0, *confidence)
        }
        Answer::Score {
            confidence,
            legend,
            probabilities,
            ..
        } => {
            let levels = probabilities.iter().rev();
            let (key, chance) = levels.max_by(|a, b| a.1.total_cmp(b.1))?;
            let label = match legend.get(key)? {
                Json::String(level) => capitalize(level.trim_end_matches('.')),
                level => serde_json::to_string(level).ok()?,
            };
            (label, *chance, *confidence)
        }
        Answer::Unknown => return None,
    };
    let is_unsure = confidence < SURE_FROM;
    let doubt = if is_unsure { ", not sure" } else { "" };
    // Rounding must not claim certainty.
    let percent = (100.0 * chance).min(99.0);
    Some(format!("{} ({percent:.0}%{doubt})", line(&label)))
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::describe;

    #[test]
    fn answers_read_as_plain_lines() {
        let asked = json!({"name": "my_inbox", "builtin": false, "questions": {
            "q1": {"instructions": "Is it spam?"}, "next_team": {}, "q3": {"instructions": "Urgency."},
        }});
        let decision = json!({"model": "m", "usage": {"input_tokens": 1, "output_tokens": 0},
            "done_reason": "decide", "created_at": "2026-01-01T00:00:00Z", "total_duration": 0,
            "load_duration": 0, "eval_duration": 0, "state_truncated": true, "answers": {
            "q1": {"type": "noul", "noul": 0.4},
            "next_team": {"type": "choice", "choice": "tech_help", "confidence": 0.998,
                "probabilities": {"sales": 0.001, "tech_help": 0.999}},
            "q3": {"type": "score", "score": 0.8, "confidence": 0.6,
                "legend": {"0": "low", "1": "very high."}, "probabilities": {"0": 0.2, "1": 0.8}},
            "area": {"type": "of_a_newer_server"},
        }});
        let note = describe(&from_value(asked).unwrap(), &from_value(decision).unwrap());
        assert_eq!(note.title, "My inbox");
        assert_eq!(
            note.body,
            "Is it spam? No (60%, not sure)\nNext team: Tech help (99%)\nUrgency: Very high (80%)\n\
             Area: open Gavel to see it\nThe model read only part of this long text."
        );
    }
}
