use serde::{Deserialize, Serialize};

/// A cell's text as its user sees it, and what is needed to write it back as it was.
///
/// Plain text serialises as a string, and anything else as a pair. That form is for storage, in a
/// self-describing format; show people [`Cell::text`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Cell {
    pub(crate) text: String,
    pub(crate) kind: Kind,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    #[default]
    Text,
    /// The text is a JSON number, with every digit.
    Number,
    /// The text is `true` or `false`, in either case.
    Boolean,
    /// The text is a JSON array or object.
    Json,
    Null,
    /// A key that this line of JSON does not have.
    Absent,
    /// A workbook's number or date, whose text is not its value.
    Formatted(Box<Formatted>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Formatted {
    /// The shortest digits that give the same `f64`. A date counts days in the 1900 system.
    pub value: String,
    pub format: NumberFormat,
    pub is_date: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum NumberFormat {
    /// One of Excel's own, which it shows in the reader's locale.
    BuiltIn(u8),
    Code(String),
}

impl Cell {
    pub(crate) fn new(text: impl Into<String>, kind: Kind) -> Self {
        let text = text.into();
        Self { text, kind }
    }

    /// A number in every format; round it first. One that is not finite gives [`Cell::null`].
    pub fn number(value: f64) -> Self {
        if value.is_finite() {
            Self::new(value.to_string(), Kind::Number)
        } else {
            Self::null()
        }
    }

    /// An empty cell, which is `null` in JSON Lines.
    pub fn null() -> Self {
        Self::new("", Kind::Null)
    }

    /// A date is in ISO form, and a JSON array or object is its JSON.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The cell's JSON, if it is an array or an object of a JSON Lines file.
    pub fn json(&self) -> Option<&str> {
        (self.kind == Kind::Json).then_some(&self.text)
    }

    /// Whether it holds nothing but white space.
    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty()
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::new(text, Kind::Text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::new(text, Kind::Text)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Typed(String, Kind),
}

impl From<Cell> for Stored {
    fn from(cell: Cell) -> Self {
        match cell.kind {
            Kind::Text => Self::Text(cell.text),
            kind => Self::Typed(cell.text, kind),
        }
    }
}

impl From<Stored> for Cell {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Text(text) => text.into(),
            Stored::Typed(text, kind) => Self::new(text, kind),
        }
    }
}

/// Whether a person would call this a number: `-5`, `+1 234,50`, `12%`, `1.5E-3`.
pub(crate) fn is_number(text: &str) -> bool {
    let text = text.trim_matches(' ');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let digits = unsigned.strip_suffix('%').unwrap_or(unsigned);
    let is_grouped =
        (digits.chars()).all(|c| c.is_ascii_digit() || ".,' \u{a0}\u{202f}".contains(c));
    digits.contains(|c: char| c.is_ascii_digit()) && (is_grouped || text.parse::<f64>().is_ok())
}
