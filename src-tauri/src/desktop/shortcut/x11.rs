//! Shortcuts on X11. Tauri's plugin polls there, which costs more than all the rest of the idle app.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tauri::{AppHandle, Manager};
use tauri_plugin_global_shortcut::{Code, Modifiers, Shortcut};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ConnectionExt, GrabMode, Keycode, ModMask, Window};
use x11rb::rust_connection::RustConnection;

use crate::desktop::clipboard;

/// A held key repeats, at first after up to this many milliseconds.
const REPEAT_DELAY: u32 = 700;

#[derive(Clone)]
struct Display {
    connection: Arc<RustConnection>,
    root: Window,
}

pub fn register(app: &AppHandle, shortcut: Shortcut) -> Result<()> {
    let display = Display::of(app)?;
    let key = display.keycode(shortcut.key)?;
    let (x11, mode) = (&display.connection, GrabMode::ASYNC);
    for mask in masks(shortcut.mods) {
        let grab = x11.grab_key(false, display.root, mask, key, mode, mode)?;
        if let Err(refusal) = grab.check() {
            unregister(app, shortcut)?;
            return Err(refusal).context(super::TAKEN);
        }
    }
    Ok(())
}

pub fn unregister(app: &AppHandle, shortcut: Shortcut) -> Result<()> {
    let display = Display::of(app)?;
    let key = display.keycode(shortcut.key)?;
    for mask in masks(shortcut.mods) {
        let ungrab = display.connection.ungrab_key(key, display.root, mask)?;
        ungrab.check()?;
    }
    Ok(())
}

impl Display {
    fn of(app: &AppHandle) -> Result<Self> {
        if let Some(display) = app.try_state::<Self>() {
            return Ok(display.inner().clone());
        }
        ensure!(
            std::env::var_os("WAYLAND_DISPLAY").is_none(),
            "This desktop lets no app take a shortcut. In its keyboard settings, add one that runs \
             “gavel-app --decide-clipboard”."
        );
        let (connection, screen) = x11rb::connect(None)?;
        let display = Self {
            root: connection.setup().roots[screen].root,
            connection: Arc::new(connection),
        };
        app.manage(display.clone());
        let (listening, app) = (display.clone(), app.clone());
        std::thread::Builder::new().spawn(move || listening.listen(&app))?;
        Ok(display)
    }

    fn listen(&self, app: &AppHandle) {
        let mut last_press = None;
        while let Ok(event) = self.connection.wait_for_event() {
            if let Event::KeyPress(press) = event {
                let last = last_press.replace(press.time);
                if last.is_none_or(|last| press.time.wrapping_sub(last) > REPEAT_DELAY) {
                    clipboard::decide(app);
                }
            }
        }
    }

    fn keycode(&self, key: Code) -> Result<Keycode> {
        let wanted = *gtk::gdk::keys::Key::from_name(&keysym_name(key));
        let setup = self.connection.setup();
        let (first, last) = (setup.min_keycode, setup.max_keycode);
        let map = self
            .connection
            .get_keyboard_mapping(first, last - first + 1);
        let map = map?.reply()?;
        let keys = map.keysyms.chunks(map.keysyms_per_keycode.max(1).into());
        let found = (first..=last).zip(keys).find(|it| it.1.contains(&wanted));
        let lacking = "This keyboard lacks that key. Choose another shortcut.";
        Ok(found.context(lacking)?.0)
    }
}

/// X11 counts Caps Lock and Num Lock as modifiers, so a shortcut is four grabs.
fn masks(held: Modifiers) -> [ModMask; 4] {
    let all = [
        (Modifiers::SHIFT, ModMask::SHIFT),
        (Modifiers::CONTROL, ModMask::CONTROL),
        (Modifiers::ALT, ModMask::M1),
        (Modifiers::SUPER | Modifiers::META, ModMask::M4),
    ];
    let held = all.into_iter().filter(|it| held.intersects(it.0));
    let mask = held.fold(ModMask::default(), |mask, it| mask | it.1);
    let (caps, num) = (ModMask::LOCK, ModMask::M2);
    [mask, mask | caps, mask | num, mask | caps | num]
}

fn keysym_name(key: Code) -> String {
    let name = key.to_string();
    let after = |prefix| name.strip_prefix(prefix);
    match key {
        Code::Backquote => "grave".into(),
        Code::Backspace => "BackSpace".into(),
        Code::Enter => "Return".into(),
        Code::PageDown => "Next".into(),
        Code::PageUp => "Prior".into(),
        Code::PrintScreen => "Print".into(),
        Code::Quote => "apostrophe".into(),
        Code::Backslash
        | Code::BracketLeft
        | Code::BracketRight
        | Code::Comma
        | Code::Equal
        | Code::Minus
        | Code::Period
        | Code::Semicolon
        | Code::Slash
        | Code::Space => name.to_lowercase(),
        _ => match after("Key").or(after("Digit")) {
            Some(letter) => letter.to_lowercase(),
            None => name.replace("Arrow", "").replace("Numpad", "KP_"),
        },
    }
}
