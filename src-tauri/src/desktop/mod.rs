//! What the app does on the desktop without its window.

pub mod clipboard;
pub mod notify;
pub mod shortcut;
pub mod text;
