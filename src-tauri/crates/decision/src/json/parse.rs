use super::{Json, Number, Object};

/// How deep arrays and objects may nest.
pub const MAX_DEPTH: usize = 128;
/// How many values one document may hold. It bounds the memory that a small body can claim.
pub const MAX_VALUES: usize = 500_000;

/// Why a text is not JSON. It never quotes the text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum JsonError {
    #[error("it is empty")]
    Empty,
    #[error("it is not UTF-8 text")]
    NotUtf8,
    #[error("expected {expected} at line {line}, column {column}")]
    Syntax {
        expected: &'static str,
        line: usize,
        column: usize,
    },
    #[error("it nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("it holds more than {MAX_VALUES} values")]
    TooManyValues,
}

/// JSON as Python reads it. A lone surrogate became U+FFFD and is the caller's to refuse.
#[derive(Debug)]
pub struct PythonDocument {
    pub value: Json,
    pub has_lone_surrogate: bool,
}

impl Json {
    /// Parses RFC 8259 JSON, after a byte-order mark if there is one.
    ///
    /// A lone surrogate is read as U+FFFD, since a text that is cut to length often ends in half an emoji.
    pub fn parse(bytes: impl AsRef<[u8]>) -> Result<Json, JsonError> {
        parse_document(bytes.as_ref(), false).map(|document| document.value)
    }

    /// Like [`Json::parse`], and also lets in `NaN`, `Infinity` and `-Infinity`.
    pub fn parse_python(bytes: impl AsRef<[u8]>) -> Result<PythonDocument, JsonError> {
        parse_document(bytes.as_ref(), true)
    }
}

fn parse_document(bytes: &[u8], non_finite: bool) -> Result<PythonDocument, JsonError> {
    let text = std::str::from_utf8(bytes).map_err(|_| JsonError::NotUtf8)?;
    let mut parser = Parser {
        text: text.strip_prefix('\u{feff}').unwrap_or(text),
        at: 0,
        values: 0,
        non_finite,
        has_lone_surrogate: false,
    };
    if parser.next_token().is_none() {
        return Err(JsonError::Empty);
    }
    let value = parser.value(0)?;
    if parser.next_token().is_some() {
        return Err(parser.expected("the end"));
    }
    Ok(PythonDocument {
        value,
        has_lone_surrogate: parser.has_lone_surrogate,
    })
}

struct Parser<'a> {
    text: &'a str,
    /// Always on a character boundary.
    at: usize,
    values: usize,
    non_finite: bool,
    has_lone_surrogate: bool,
}

impl Parser<'_> {
    fn value(&mut self, depth: usize) -> Result<Json, JsonError> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(JsonError::TooManyValues);
        }
        match self.next_token() {
            Some(b'[' | b'{') if depth == MAX_DEPTH => Err(JsonError::TooDeep),
            Some(b'[') => self.array(depth + 1),
            Some(b'{') => self.object(depth + 1),
            Some(b'"') => self.string().map(Json::String),
            _ if self.eat("null") => Ok(Json::Null),
            _ if self.eat("true") => Ok(Json::Bool(true)),
            _ if self.eat("false") => Ok(Json::Bool(false)),
            _ => self.number(),
        }
    }

    fn array(&mut self, depth: usize) -> Result<Json, JsonError> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat_token("]") {
            if !items.is_empty() && !self.eat_token(",") {
                return Err(self.expected("`,` or `]`"));
            }
            items.push(self.value(depth)?);
        }
        Ok(Json::Array(items))
    }

    fn object(&mut self, depth: usize) -> Result<Json, JsonError> {
        self.at += 1;
        let mut object = Object::new();
        while !self.eat_token("}") {
            if !object.is_empty() && !self.eat_token(",") {
                return Err(self.expected("`,` or `}`"));
            }
            if self.next_token() != Some(b'"') {
                return Err(self.expected("a key in double quotes"));
            }
            let key = self.string()?;
            if !self.eat_token(":") {
                return Err(self.expected("`:`"));
            }
            object.insert(key, self.value(depth)?);
        }
        Ok(Json::Object(object))
    }

    fn string(&mut self) -> Result<String, JsonError> {
        self.at += 1;
        let mut string = String::new();
        loop {
            string.push_str(self.take_while(|b| b != b'"' && b != b'\\' && b >= 0x20));
            if self.eat("\"") {
                return Ok(string);
            }
            if !self.eat("\\") {
                return Err(self.expected("a closing quote (write a line break as \\n)"));
            }
            string.push(self.escape()?);
        }
    }

    fn escape(&mut self) -> Result<char, JsonError> {
        let plain = match self.peek() {
            Some(b'u') => return self.unicode_escape(),
            Some(same @ (b'"' | b'\\' | b'/')) => char::from(same),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return Err(self.expected("an escape (write a backslash as \\\\)")),
        };
        self.at += 1;
        Ok(plain)
    }

    fn unicode_escape(&mut self) -> Result<char, JsonError> {
        let unit = self.code_unit_after("u");
        let mut code = unit.ok_or_else(|| self.expected("four hex digits"))?;
        self.at += 5;
        if (0xD800..0xDC00).contains(&code)
            && let Some(low @ 0xDC00..0xE000) = self.code_unit_after("\\u")
        {
            self.at += 6;
            code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
        }
        Ok(char::from_u32(code).unwrap_or_else(|| {
            self.has_lone_surrogate = true;
            char::REPLACEMENT_CHARACTER
        }))
    }

    fn code_unit_after(&self, prefix: &str) -> Option<u32> {
        let digits = self.text[self.at..].strip_prefix(prefix)?.get(..4)?;
        digits
            .chars()
            .try_fold(0, |code, digit| Some(code * 16 + digit.to_digit(16)?))
    }

    fn number(&mut self) -> Result<Json, JsonError> {
        let start = self.at;
        if !(self.non_finite && ["NaN", "Infinity", "-Infinity"].iter().any(|w| self.eat(w))) {
            self.eat("-");
            if !self.eat("0") {
                self.digits("a value")?;
            }
            if self.eat(".") {
                self.digits("a digit")?;
            }
            if self.eat("e") || self.eat("E") {
                let _sign = self.eat("+") || self.eat("-");
                self.digits("a digit")?;
            }
        }
        Ok(Json::Number(Number(self.text[start..self.at].into())))
    }

    fn digits(&mut self, expected: &'static str) -> Result<(), JsonError> {
        if self.take_while(|b| b.is_ascii_digit()).is_empty() {
            return Err(self.expected(expected));
        }
        Ok(())
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// `keep` must treat all non-ASCII bytes alike, so that no character is split.
    fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &str {
        let start = self.at;
        let rest = &self.text.as_bytes()[start..];
        self.at += rest.iter().position(|&b| !keep(b)).unwrap_or(rest.len());
        &self.text[start..self.at]
    }

    fn next_token(&mut self) -> Option<u8> {
        self.take_while(|b| matches!(b, b' ' | b'\t' | b'\n' | b'\r'));
        self.peek()
    }

    fn eat(&mut self, literal: &str) -> bool {
        let found = self.text[self.at..].starts_with(literal);
        if found {
            self.at += literal.len();
        }
        found
    }

    fn eat_token(&mut self, literal: &str) -> bool {
        self.next_token();
        self.eat(literal)
    }

    fn expected(&self, expected: &'static str) -> JsonError {
        let before = &self.text[..self.at];
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        JsonError::Syntax {
            expected,
            line: before.matches('\n').count() + 1,
            column: last_line.chars().count() + 1,
        }
    }
}
