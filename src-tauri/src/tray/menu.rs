//! The tray's menu, and what its items do.

use anyhow::{Context, Result};
use gavel_api::{DecideRequest, PresetSummary, SettingsChange};
use gavel_client::Client;
use tauri::menu::{CheckMenuItem, Menu, MenuBuilder, MenuItem, Submenu};
use tauri::{AppHandle, Manager, Wry};
use tauri_plugin_clipboard_manager::ClipboardExt;

use super::status::{Look, Server, Status, update};
use crate::desktop::clipboard;
use crate::desktop::notify::Note;
use crate::desktop::text::{menu_label, preset_title};
use crate::server::backend::Backend;
use crate::window::{self, quit};

const OPEN: &str = "open";
const DECIDE: &str = "decide";
const COPY: &str = "copy";
const QUIT: &str = "quit";
/// The ids of these two go on with a space and a name.
const PRESET: &str = "preset";
const UNLOAD: &str = "unload";

const NO_KEY: Option<&str> = None;
const NO_MODEL: &str = "No model in memory";
/// How many items and separators come before the loaded models.
const FIRST_MODEL: usize = 6;

/// All that the menu shows.
#[derive(Default, PartialEq)]
pub struct Content {
    headline: String,
    is_running: bool,
    /// Names and titles.
    presets: Vec<(String, String)>,
    chosen: String,
    choices_made: u64,
    loaded: Vec<String>,
}

/// Changed in place: a new menu would close the one that is open, and can crash Xfce's tray.
pub struct TrayMenu {
    pub root: Menu<Wry>,
    headline: MenuItem<Wry>,
    need_server: [MenuItem<Wry>; 2],
    presets: Submenu<Wry>,
    models: Vec<MenuItem<Wry>>,
    shown: Content,
}

impl Content {
    pub fn of(status: &Status) -> (Look, Self) {
        let (look, headline) = status.summary();
        let is_running = matches!(status.server, Server::At(_));
        let loaded = status.loaded.iter().filter(|_| is_running);
        let titled =
            |it: &PresetSummary| (it.name.clone(), preset_title(&it.name, it.title.as_deref()));
        let content = Self {
            headline,
            is_running,
            presets: status.presets.iter().map(titled).collect(),
            chosen: status.settings.clipboard_preset.clone(),
            choices_made: status.choices_made,
            loaded: loaded.map(|model| model.name.clone()).collect(),
        };
        (look, content)
    }
}

impl TrayMenu {
    pub fn new(app: &AppHandle) -> tauri::Result<Self> {
        let headline = remark(app, "Starting…")?;
        let decide = MenuItem::with_id(app, DECIDE, "Decide on clipboard", false, NO_KEY)?;
        let copy = MenuItem::with_id(app, COPY, "Copy address", false, NO_KEY)?;
        // On Linux a submenu cannot be renamed, so only the tick shows the choice.
        let presets = Submenu::new(app, "Preset for the clipboard", false)?;
        // A panel takes an item that starts with no children for a plain one.
        presets.append(&remark(app, "No presets")?)?;
        let no_model = remark(app, NO_MODEL)?;
        let root = MenuBuilder::new(app)
            .item(&headline)
            .text(OPEN, "Open Gavel")
            .separator()
            .items(&[&decide, &presets])
            .separator()
            .item(&no_model)
            .separator()
            .item(&copy)
            .text(QUIT, "Quit")
            .build()?;
        Ok(Self {
            root,
            headline,
            need_server: [decide, copy],
            presets,
            models: vec![no_model],
            shown: Content::default(),
        })
    }

    pub fn show(&mut self, content: Content) -> tauri::Result<()> {
        if content == self.shown {
            return Ok(());
        }
        if content.loaded != self.shown.loaded {
            self.list_models(&content.loaded)?;
        }
        if content.presets != self.shown.presets {
            self.list_presets(&content.presets)?;
        }
        for (item, (name, _)) in self.presets.items()?.iter().zip(&content.presets) {
            if let Some(item) = item.as_check_menuitem() {
                item.set_checked(*name == content.chosen)?;
            }
        }
        self.presets.set_enabled(content.is_running)?;
        for item in &self.need_server {
            item.set_enabled(content.is_running)?;
        }
        self.headline.set_text(menu_label(&content.headline))?;
        self.shown = content;
        Ok(())
    }

    fn list_models(&mut self, loaded: &[String]) -> tauri::Result<()> {
        let app = self.root.app_handle();
        for item in self.models.drain(..) {
            self.root.remove(&item)?;
        }
        for model in loaded {
            let label = menu_label(&format!("Unload {}", model.trim_end_matches(":latest")));
            let id = format!("{UNLOAD} {model}");
            self.models
                .push(MenuItem::with_id(app, id, label, true, NO_KEY)?);
        }
        if loaded.is_empty() {
            self.models.push(remark(app, NO_MODEL)?);
        }
        for item in self.models.iter().rev() {
            self.root.insert(item, FIRST_MODEL)?;
        }
        Ok(())
    }

    /// Adds before it removes, so that the submenu is never empty.
    fn list_presets(&self, presets: &[(String, String)]) -> tauri::Result<()> {
        let (app, old) = (self.root.app_handle(), self.presets.items()?.len());
        for (name, title) in presets {
            let (id, label) = (format!("{PRESET} {name}"), menu_label(title));
            let item = CheckMenuItem::with_id(app, id, label, true, false, NO_KEY)?;
            self.presets.append(&item)?;
        }
        (0..old).try_for_each(|_| self.presets.remove_at(0).map(drop))
    }
}

fn remark(app: &AppHandle, text: &str) -> tauri::Result<MenuItem<Wry>> {
    MenuItem::new(app, text, false, NO_KEY)
}

pub fn clicked(app: &AppHandle, id: &str) {
    match id.split_once(' ').unwrap_or((id, "")) {
        (OPEN, _) => window::bring_forward(app),
        (DECIDE, _) => clipboard::decide(app),
        (PRESET, name) => {
            update(app, |status| status.choices_made += 1);
            let change = SettingsChange {
                clipboard_preset: Some(name.into()),
                ..SettingsChange::default()
            };
            send(app, "Could not choose that preset", |client| async move {
                Ok(client.change_settings(&change).await?)
            });
        }
        (UNLOAD, model) => {
            let model = model.parse();
            send(app, "Could not unload the model", |client| async move {
                Ok(client.decide(&DecideRequest::unload(model?)).await?)
            });
        }
        (COPY, _) => {
            if let Err(error) = copy_address(app) {
                Note::failure("Could not copy the address", error).show();
            }
        }
        (QUIT, _) => quit(app),
        _ => {}
    }
}

fn copy_address(app: &AppHandle) -> Result<()> {
    let connection = app.state::<Backend>().connection();
    let address = connection.context("Gavel is not running")?.address;
    Ok(app.clipboard().write_text(address)?)
}

/// The server's events bring the result back to the menu.
fn send<T, F: Future<Output = Result<T>> + Send>(
    app: &AppHandle,
    failure: &'static str,
    call: impl FnOnce(Client) -> F + Send + 'static,
) {
    let Some(connection) = app.state::<Backend>().connection() else {
        return;
    };
    tauri::async_runtime::spawn(async move {
        let sent = async { call(connection.client()?).await };
        if let Err(error) = sent.await {
            Note::failure(failure, error).show();
        }
    });
}
