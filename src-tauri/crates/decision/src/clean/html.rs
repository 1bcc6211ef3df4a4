//! The visible text of HTML. It is read as a stream of tokens and never built into a tree, so the
//! work grows with its length however deeply it nests.

use std::collections::HashMap;

use html5gum::{DefaultEmitter, Span, StartTag, Token, Tokenizer};

use super::Line;

#[derive(Clone, Copy, PartialEq)]
enum Display {
    Block,
    Cell,
    Inline,
    Hidden,
}

/// An open element, with what it passes on to those inside it.
#[derive(Default)]
struct Element {
    name: String,
    is_hidden: bool,
    is_quoted: bool,
    /// In Gmail's container, where replies may follow a `blockquote`.
    is_in_thread: bool,
    folds_lines: bool,
}

#[derive(Default)]
struct Page {
    lines: Vec<Line>,
    line: String,
    line_is_quoted: bool,
    open: Vec<Element>,
    /// How many of each name are open, so that a stray end tag costs no search.
    open_counts: HashMap<String, usize>,
    /// Outlook marks where the history starts, and not where it ends.
    rest_is_quoted: bool,
    has_markup: bool,
}

/// None of them is blank. `None` for a text that only has angle brackets in it.
pub(super) fn visible_lines(html: &str) -> Option<Vec<Line>> {
    if !html.contains('<') {
        return None;
    }
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let source = |span: Span<usize>| html.get(span.start..span.end).unwrap_or_default();
    let mut page = Page::default();
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                match display(&name) {
                    Some(display) => page.start(&name, display, &tag),
                    None => page.write(source(tag.span)),
                }
            }
            Token::EndTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                match display(&name) {
                    Some(_) => page.end(&name),
                    None => page.write(source(tag.span)),
                }
            }
            Token::String(text) => page.write(&String::from_utf8_lossy(&text.value)),
            Token::Doctype(doctype) => page.has_markup |= doctype.name.as_slice() == b"html",
            _ => {}
        }
    }
    page.end_line();
    page.has_markup.then_some(page.lines)
}

impl Page {
    fn start(&mut self, name: &str, display: Display, tag: &StartTag<usize>) {
        while (self.open.last()).is_some_and(|open| is_ended_by(&open.name, name, display)) {
            self.close();
        }
        let attribute = |name: &str| {
            let value = tag.attributes.get(name.as_bytes());
            value.map(|value| String::from_utf8_lossy(&value.value).to_lowercase())
        };
        let [class, id, style, kind] =
            ["class", "id", "style", "type"].map(|name| attribute(name).unwrap_or_default());
        // Outlook puts `x_` before the names in a message that it shows.
        let is_named = |names: &[&str]| {
            let mut own = class.split_whitespace().chain([id.as_str()]);
            own.any(|own| names.contains(&own.trim_start_matches("x_")))
        };
        let outside = Element::default();
        let outer = self.open.last().unwrap_or(&outside);
        let is_gmail = is_named(&["gmail_quote"]);
        let is_quote = is_gmail
            || name == "blockquote" && (kind == "cite" || outer.is_in_thread)
            || is_named(&["yahoo_quoted", "protonmail_quote", "olk_src_body_section"]);
        let element = Element {
            name: name.into(),
            is_hidden: outer.is_hidden
                || display == Display::Hidden
                || attribute("hidden").is_some()
                || hides(&style),
            is_quoted: outer.is_quoted || is_quote,
            is_in_thread: name != "blockquote"
                && (outer.is_in_thread || is_gmail && !outer.is_quoted),
            folds_lines: name != "pre"
                && !style.contains("pre-wrap")
                && (outer.folds_lines || self.open.is_empty()),
        };
        self.rest_is_quoted |= !outer.is_quoted && is_named(&["divrplyfwdmsg"]);
        if !element.is_hidden {
            self.separate(display);
        }
        // A lone `<b>` may be a person's own words, but hardly these.
        self.has_markup |= matches!(name, "br" | "html" | "body")
            || matches!(name, "p" | "li") && self.lines.is_empty()
            || name == "img" && attribute("src").is_some();
        if !tag.self_closing && !is_void(name) {
            *self.open_counts.entry(name.into()).or_default() += 1;
            self.open.push(element);
        }
    }

    fn end(&mut self, name: &str) {
        if self.open_counts.get(name).is_some_and(|&count| count > 0) {
            // XML has titles, and names with `-` and `:`, too.
            self.has_markup |= name != "title" && !name.contains(['-', ':']);
            while self.close().is_some_and(|closed| closed != name) {}
        }
    }

    /// Closes the innermost element, and returns its name.
    fn close(&mut self) -> Option<String> {
        let element = self.open.pop()?;
        *self.open_counts.get_mut(&element.name)? -= 1;
        if !element.is_hidden {
            self.separate(display(&element.name)?);
        }
        if element.name == "blockquote" {
            let outer = self.open.iter_mut().rev();
            let thread = outer.take_while(|outer| outer.is_in_thread && outer.is_quoted);
            thread.for_each(|outer| outer.is_quoted = false);
        }
        Some(element.name)
    }

    fn separate(&mut self, display: Display) {
        match display {
            Display::Block => self.end_line(),
            Display::Cell => self.line.push(' '),
            Display::Inline | Display::Hidden => {}
        }
    }

    /// Outside every element, a text keeps its lines: it may be plain but for a few tags.
    fn write(&mut self, text: &str) {
        let (is_quoted, folds_lines) = match self.open.last() {
            Some(inner) if inner.is_hidden => return,
            Some(inner) => (inner.is_quoted, inner.folds_lines),
            None => (false, false),
        };
        for (before, part) in text.split(|c| c == '\n' && !folds_lines).enumerate() {
            if before > 0 {
                self.end_line();
            }
            self.line += part;
            self.line_is_quoted |= (is_quoted || self.rest_is_quoted) && !part.trim().is_empty();
        }
    }

    fn end_line(&mut self) {
        let text = Vec::from_iter(self.line.split_whitespace()).join(" ");
        let is_quoted = std::mem::take(&mut self.line_is_quoted);
        self.line.clear();
        if !text.is_empty() {
            self.lines.push(Line { text, is_quoted });
        }
    }
}

fn hides(style: &str) -> bool {
    let mut declarations = style.split(';').filter_map(|it| it.split_once(':'));
    declarations.any(|(property, value)| {
        let value = value.trim().trim_end_matches("!important").trim();
        matches!(
            (property.trim(), value),
            ("display", "none") | ("visibility", "hidden") | ("opacity", "0")
        )
    })
}

/// For the elements whose end tag may be left out.
fn is_ended_by(open: &str, next: &str, display: Display) -> bool {
    match open {
        "p" => display == Display::Block && next != "br",
        "td" | "th" => matches!(next, "td" | "th" | "tr"),
        "dd" | "dt" => matches!(next, "dd" | "dt"),
        "li" | "tr" | "option" => next == open,
        _ => false,
    }
}

fn is_void(name: &str) -> bool {
    const VOID: &str = "area base br col embed hr img input link meta param source track wbr";
    VOID.split(' ').any(|void| void == name)
}

/// `None` for what is no element, as in `Vec<String>` or `<ann@example.com>`.
fn display(name: &str) -> Option<Display> {
    Some(match name {
        "address" | "article" | "aside" | "blockquote" | "body" | "br" | "caption" | "center"
        | "dd" | "details" | "dialog" | "div" | "dl" | "dt" | "fieldset" | "figcaption"
        | "figure" | "footer" | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "head"
        | "header" | "hgroup" | "hr" | "html" | "legend" | "li" | "main" | "menu" | "nav"
        | "ol" | "option" | "p" | "pre" | "search" | "section" | "summary" | "table" | "tbody"
        | "textarea" | "tfoot" | "thead" | "tr" | "ul" => Display::Block,
        "button" | "td" | "th" => Display::Cell,
        "a" | "abbr" | "acronym" | "area" | "b" | "base" | "bdi" | "bdo" | "big" | "cite"
        | "code" | "col" | "colgroup" | "data" | "del" | "dfn" | "em" | "embed" | "font" | "i"
        | "img" | "input" | "ins" | "kbd" | "label" | "link" | "map" | "mark" | "marquee"
        | "meta" | "meter" | "nobr" | "optgroup" | "output" | "param" | "picture" | "progress"
        | "q" | "rp" | "rt" | "ruby" | "s" | "samp" | "select" | "slot" | "small" | "source"
        | "span" | "strike" | "strong" | "sub" | "sup" | "time" | "track" | "tt" | "u" | "var"
        | "wbr" => Display::Inline,
        "audio" | "canvas" | "datalist" | "iframe" | "noscript" | "object" | "script" | "style"
        | "svg" | "template" | "title" | "video" | "xml" => Display::Hidden,
        // A custom element, or one of Word's such as `<o:p>`.
        _ if name.contains(['-', ':']) && !name.contains('@') && !name.ends_with(':') => {
            Display::Inline
        }
        _ => return None,
    })
}
