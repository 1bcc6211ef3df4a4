//! Shortcuts on Windows and macOS.

use anyhow::{Context, Result};
use tauri::{AppHandle, Manager, Wry};
use tauri_plugin_global_shortcut::{
    Builder, GlobalShortcut, GlobalShortcutExt, Shortcut, ShortcutState,
};

use crate::desktop::clipboard;

pub fn register(app: &AppHandle, shortcut: Shortcut) -> Result<()> {
    if app.try_state::<GlobalShortcut<Wry>>().is_none() {
        let plugin = Builder::new().with_handler(|app, _, event| {
            if event.state == ShortcutState::Pressed {
                clipboard::decide(app);
            }
        });
        app.plugin(plugin.build())?;
    }
    let registered = app.global_shortcut().register(shortcut);
    registered.context(super::TAKEN)
}

pub fn unregister(app: &AppHandle, shortcut: Shortcut) -> Result<()> {
    Ok(app.global_shortcut().unregister(shortcut)?)
}
