//! A Modelfile's grammar: a directive and its value on each line, where a `"""` value may span lines.

use gavel_decision::{ModelName, NameError, Precision, PrecisionError};

use crate::input::text::{first_word, is_inline};

const BLOCK: &str = r#"""""#;

/// What it adds to the model that it starts from.
#[derive(Debug, Default, PartialEq)]
pub struct Modelfile {
    pub questions: Option<Located>,
    pub calibration: Option<Located>,
    pub licenses: Vec<Located>,
    pub description: Option<String>,
    pub precision: Option<Precision>,
}

#[derive(Debug, PartialEq)]
pub struct Located {
    pub line: usize,
    pub content: Content,
}

#[derive(Debug, PartialEq)]
pub enum Content {
    Inline(String),
    File(String),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ParseError {
    #[error("there is no FROM line; name the model to start from, as in FROM nli:base")]
    NoFrom,
    #[error("line {0}: {1}")]
    At(usize, Fault),
}

/// None quotes the line, which may hold a question.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error(
        "expected FROM, QUESTIONS, CALIBRATION, LICENSE, DESCRIPTION or PARAMETER; a value of \
         several lines goes between {BLOCK}"
    )]
    UnknownDirective,
    #[error("the only parameter is precision")]
    UnknownParameter,
    #[error("{0} needs a value")]
    NoValue(&'static str),
    #[error("{0} is given twice; keep one")]
    Repeated(&'static str),
    #[error("this {BLOCK} is never closed")]
    Unclosed,
    #[error("nothing may follow the closing {BLOCK}")]
    TextAfterBlock,
    #[error(transparent)]
    Name(#[from] NameError),
    #[error(transparent)]
    Precision(#[from] PrecisionError),
}

struct Statement<'a> {
    line: usize,
    directive: &'a str,
    value: &'a str,
    is_block: bool,
}

impl Modelfile {
    /// Returns the model to start from too.
    pub fn parse(text: &str) -> Result<(ModelName, Self), ParseError> {
        let (mut from, mut file) = (None, Self::default());
        let mut reader = Reader { text, line: 1 };
        while let Some(statement) = reader.next()? {
            let at = |fault| ParseError::At(statement.line, fault);
            file.apply(&mut from, &statement).map_err(at)?;
        }
        Ok((from.ok_or(ParseError::NoFrom)?, file))
    }

    fn apply(&mut self, from: &mut Option<ModelName>, statement: &Statement) -> Result<(), Fault> {
        const DIRECTIVES: [&str; 6] = [
            "FROM",
            "QUESTIONS",
            "CALIBRATION",
            "LICENSE",
            "DESCRIPTION",
            "PARAMETER",
        ];
        let is_named = |name: &&str| name.eq_ignore_ascii_case(statement.directive);
        let name = (DIRECTIVES.into_iter().find(is_named)).ok_or(Fault::UnknownDirective)?;
        let value = statement.text();
        if value.trim().is_empty() {
            return Err(Fault::NoValue(name));
        }
        let was_set = match name {
            "FROM" => from.replace(value.parse()?).is_some(),
            "QUESTIONS" => self.questions.replace(statement.located()).is_some(),
            "CALIBRATION" => self.calibration.replace(statement.located()).is_some(),
            "DESCRIPTION" => self.description.replace(value.to_owned()).is_some(),
            "LICENSE" => {
                self.licenses.push(statement.located());
                false
            }
            _ => match first_word(value) {
                (key, setting) if key.eq_ignore_ascii_case("precision") => {
                    let precision = unquote(setting).parse()?;
                    self.precision.replace(precision).is_some()
                }
                _ => return Err(Fault::UnknownParameter),
            },
        };
        if was_set {
            return Err(Fault::Repeated(name));
        }
        Ok(())
    }
}

impl Statement<'_> {
    fn text(&self) -> &str {
        match self.is_block {
            true => self.value,
            false => unquote(self.value),
        }
    }

    fn located(&self) -> Located {
        let text = self.text().to_owned();
        let content = if self.is_block || is_inline(self.value) {
            Content::Inline(text)
        } else {
            Content::File(text)
        };
        let line = self.line;
        Located { line, content }
    }
}

/// The text that is left, and the number of its first line.
struct Reader<'a> {
    text: &'a str,
    line: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<Option<Statement<'a>>, ParseError> {
        loop {
            self.take_while(char::is_whitespace);
            if !self.text.starts_with('#') {
                break;
            }
            self.rest_of_line();
        }
        if self.text.is_empty() {
            return Ok(None);
        }
        let line = self.line;
        let directive = self.take_while(|c| !c.is_whitespace() && c != '"');
        self.take_while(|c| c.is_whitespace() && c != '\n');
        let is_block = self.text.starts_with(BLOCK);
        let value = if is_block {
            self.block()?
        } else {
            self.rest_of_line()
        };
        Ok(Some(Statement {
            line,
            directive,
            value,
            is_block,
        }))
    }

    fn block(&mut self) -> Result<&'a str, ParseError> {
        self.take(BLOCK.len());
        let unclosed = ParseError::At(self.line, Fault::Unclosed);
        let closing = self.text.find(BLOCK).ok_or(unclosed)?;
        // Of a longer run of quotes the last three close, so a value may end with one.
        let after = self.text[closing..].trim_start_matches('"');
        let value = self.take(self.text.len() - after.len() - BLOCK.len());
        self.take(BLOCK.len());
        match self.rest_of_line() {
            "" => Ok(value),
            _ => Err(ParseError::At(self.line, Fault::TextAfterBlock)),
        }
    }

    fn rest_of_line(&mut self) -> &'a str {
        self.take_while(|c| c != '\n').trim()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        self.take(self.text.find(|c| !belongs(c)).unwrap_or(self.text.len()))
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.text.split_at(bytes);
        self.line += taken.matches('\n').count();
        self.text = rest;
        taken
    }
}

/// People quote a name or a path out of habit, and Windows does when it copies one.
fn unquote(value: &str) -> &str {
    let inner = value.strip_prefix('"').and_then(|v| v.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).unwrap_or(value)
}

#[cfg(test)]
mod tests;
