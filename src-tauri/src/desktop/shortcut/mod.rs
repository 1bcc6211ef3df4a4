//! The global shortcut for deciding on the clipboard.

#[cfg_attr(target_os = "linux", path = "x11.rs")]
#[cfg_attr(not(target_os = "linux"), path = "plugin.rs")]
mod system;

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use tauri::{AppHandle, Manager};
use tauri_plugin_global_shortcut::{Modifiers, Shortcut};

use crate::desktop::notify::Note;

const TAKEN: &str = "Another program is using that shortcut. Choose another.";

#[derive(Default)]
pub struct Held(Mutex<Holding>);

#[derive(Default)]
struct Holding {
    /// As last acted on.
    setting: Option<String>,
    registered: Option<Shortcut>,
}

/// Makes `setting` the app's one shortcut, or says in a notification why it cannot be.
pub fn hold(app: &AppHandle, setting: Option<String>) {
    let handle = app.clone();
    let _quitting = app.run_on_main_thread(move || {
        if let Err(error) = replace(&handle, setting) {
            Note::failure("Gavel’s shortcut does not work", error).show();
        }
    });
}

/// Takes the shortcut and gives it back. Call it on the main thread.
pub fn check(app: &AppHandle, text: &str) -> Result<()> {
    let shortcut = parse(text)?;
    if holding(app).registered != Some(shortcut) {
        system::register(app, shortcut)?;
        system::unregister(app, shortcut)?;
    }
    Ok(())
}

fn replace(app: &AppHandle, setting: Option<String>) -> Result<()> {
    let mut holding = holding(app);
    if holding.setting == setting {
        return Ok(());
    }
    holding.setting = setting;
    if let Some(old) = holding.registered.take() {
        system::unregister(app, old)?;
    }
    if let Some(new) = holding.setting.as_deref().map(parse).transpose()? {
        system::register(app, new)?;
        holding.registered = Some(new);
    }
    Ok(())
}

fn holding(app: &AppHandle) -> MutexGuard<'_, Holding> {
    let held = app.state::<Held>().inner();
    held.0.lock().unwrap_or_else(PoisonError::into_inner)
}

fn parse(text: &str) -> Result<Shortcut> {
    let shortcut = text.parse::<Shortcut>().ok();
    let shortcut =
        shortcut.with_context(|| format!("{text} cannot be a shortcut. Choose another."))?;
    let key = shortcut.key.to_string();
    let is_function_key = key
        .strip_prefix('F')
        .is_some_and(|n| n.parse::<u8>().is_ok());
    ensure!(
        is_function_key || !(shortcut.mods - Modifiers::SHIFT).is_empty(),
        "{text} would get in the way of typing. Add Ctrl or Alt."
    );
    Ok(shortcut)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_shortcut_never_takes_a_key_that_types() {
        for text in ["Control+Shift+G", "Alt+KeyG", "Super+Space", "F9"] {
            assert!(parse(text).is_ok(), "{text}");
        }
        for text in ["G", "F", "Shift+G", "Control", "Control+Nothing", ""] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
