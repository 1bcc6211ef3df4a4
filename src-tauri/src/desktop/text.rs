//! Text from users, files and model repos, made fit for menus and notifications.

use gavel_client::Error::{Incompatible, Refused};

const LONGEST_LINE: usize = 60;

pub fn capitalize(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// `refund_requested` as `Refund requested`.
pub fn as_words(id: &str) -> String {
    capitalize(id.replace('_', " ").trim())
}

pub fn preset_title(name: &str, title: Option<&str>) -> String {
    let title = title.filter(|title| !title.trim().is_empty());
    title.map_or_else(|| as_words(&name.replace('-', " ")), Into::into)
}

/// The client's advice for a server that has gone is about the command line.
pub fn explain(error: impl Into<anyhow::Error>) -> String {
    let error = error.into();
    match error.downcast_ref() {
        None | Some(Refused(_) | Incompatible { .. }) => error.to_string(),
        Some(_) => "the server is not answering; open Gavel to start it".into(),
    }
}

/// One short line. A tab would start a menu's shortcut column, and D-Bus cannot carry a NUL.
pub fn line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let line = words.join(" ");
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// A lone `&` marks a mnemonic. The menu library escapes GTK's `_` itself.
pub fn menu_label(text: &str) -> String {
    line(text).replace('&', "&&")
}

#[cfg(test)]
mod tests {
    use super::{line, menu_label};

    #[test]
    fn a_label_is_one_short_line_with_no_mnemonic() {
        assert_eq!(menu_label(" Q&A\tfor\r\n\0us "), "Q&&A for us");
        assert_eq!(line(&"語".repeat(60)), "語".repeat(60));
        assert_eq!(line(&"語".repeat(61)), "語".repeat(60) + "…");
    }
}
