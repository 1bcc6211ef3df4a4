use std::fmt;

use serde::{Deserialize, Serialize};

/// Serialises and displays as its name in lower case. Parses from that, or from the character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Separator {
    #[default]
    Comma,
    Semicolon,
    Tab,
    Pipe,
    /// Each row is one cell.
    None,
}

/// The rarest in prose first, since that one wins a tie.
pub(crate) const CANDIDATES: [Separator; 4] = [
    Separator::Tab,
    Separator::Pipe,
    Separator::Semicolon,
    Separator::Comma,
];

impl Separator {
    pub(crate) fn byte(self) -> Option<u8> {
        match self {
            Self::Comma => Some(b','),
            Self::Semicolon => Some(b';'),
            Self::Tab => Some(b'\t'),
            Self::Pipe => Some(b'|'),
            Self::None => None,
        }
    }

    pub(crate) fn of_byte(byte: u8) -> Option<Self> {
        CANDIDATES.into_iter().find(|it| it.byte() == Some(byte))
    }
}

impl fmt::Display for Separator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Comma => "comma",
            Self::Semicolon => "semicolon",
            Self::Tab => "tab",
            Self::Pipe => "pipe",
            Self::None => "none",
        })
    }
}
