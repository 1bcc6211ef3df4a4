//! Which lines of an e-mail belong to the messages before it.

use super::{Line, phrases};

const COLONS: [char; 2] = [':', '：'];
/// No mail program writes a longer line above a quote.
const LONGEST_HEADING_BYTES: usize = 400;
const MOST_ATTRIBUTION_LINES: usize = 3;
const MOST_HEADER_LINES: usize = 8;

/// What introduces another message.
enum Heading {
    Forward,
    /// "On Monday, Ann wrote:", over this many lines.
    Attribution(usize),
    /// "Original Message", or headers. The earlier message follows without any marks.
    Original,
}

/// Those that start with `>`, unless it compares: `>= 3`, `>50%`.
pub(super) fn mark_quotes(lines: &mut [Line]) {
    let mut follows_quote = false;
    for line in lines {
        if let Some(rest) = line.text.trim_start().strip_prefix('>') {
            let compares = rest.starts_with(|c: char| c == '=' || c.is_ascii_digit());
            line.is_quoted |= follows_quote || !compares;
        }
        follows_quote = line.is_quoted;
    }
}

/// The writer's own lines, wherever they stand among quotes, and any message that they forward.
pub(super) fn own_lines(lines: &[Line]) -> Vec<&Line> {
    let (mut own, mut rest) = (Vec::new(), lines);
    let (mut has_reply, mut has_history) = (false, false);
    while let Some(line) = rest.first() {
        let heading = heading(rest);
        let mut length = 1;
        match heading {
            // One that was forwarded earlier in the thread is history like the rest.
            Some(Heading::Forward) if !(line.is_quoted && has_history) => {
                own.extend(rest);
                break;
            }
            _ if line.is_quoted => has_history |= heading.is_some(),
            Some(Heading::Attribution(lines)) if starts_with_quote(&rest[lines..]) => {
                (length, has_history) = (lines, true);
            }
            Some(Heading::Attribution(lines)) if has_reply && is_stamped(&rest[..lines]) => break,
            // Headers with no reply above them are the message's own.
            Some(Heading::Original) if has_reply => {
                while own.pop_if(|line| is_rule(line)).is_some() {}
                break;
            }
            _ => {
                let is_header = heading.is_some() || is_header(line);
                has_reply |= !is_header && !is_rule(line);
                own.push(line);
            }
        }
        rest = &rest[length..];
    }
    own
}

/// The heading that starts at the first of these lines.
fn heading(lines: &[Line]) -> Option<Heading> {
    let first = lowered(lines.first()?)?;
    let title = first.trim_matches(|c: char| c.is_whitespace() || "-_:：".contains(c));
    let is_set_off = title.len() < first.len();
    if is_set_off && phrases::FORWARDED_MESSAGE.contains(&title) || is_forward_subject(&first) {
        return Some(Heading::Forward);
    }
    let is_original = is_set_off && phrases::ORIGINAL_MESSAGE.contains(&title);
    if !is_original && value(&first, phrases::FROM).is_none() {
        return attribution_lines(lines).map(Heading::Attribution);
    }
    let block = Vec::from_iter(lines.iter().take(MOST_HEADER_LINES).filter_map(lowered));
    let has = |names| block.iter().any(|line| value(line, names).is_some());
    // A journey has a "From:" and a "Date:" too.
    let is_mail = || {
        let says_sent = block.iter().any(|line| line.starts_with("sent:"));
        has(phrases::SENT) && (says_sent || has(phrases::SUBJECT) || first.contains('@'))
    };
    if block.iter().any(|line| is_forward_subject(line)) {
        return Some(Heading::Forward);
    }
    (is_original || is_mail()).then_some(Heading::Original)
}

fn attribution_lines(lines: &[Line]) -> Option<usize> {
    let opens = |text: &str| phrases::ON.iter().any(|word| text.starts_with(word));
    let mut whole = String::new();
    for (before, line) in lines.iter().take(MOST_ATTRIBUTION_LINES).enumerate() {
        let text = lowered(line).filter(|text| before == 0 || !opens(text))?;
        whole += &text;
        if text.ends_with(COLONS) {
            let says_wrote = phrases::WROTE.iter().any(|word| whole.contains(word));
            // Some programs give only the date and the address.
            return (says_wrote || whole.ends_with(">:")).then_some(before + 1);
        }
        if !opens(&whole) || !whole.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        whole.push(' ');
    }
    None
}

/// Whether it has a year and a time or an address, as a program writes it and a person does not.
fn is_stamped(attribution: &[Line]) -> bool {
    let text = String::from_iter(attribution.iter().map(Line::words));
    let is_time = |at: &[u8]| at[0].is_ascii_digit() && at[1] == b':' && at[2].is_ascii_digit();
    let has_year = (text.split(|c: char| !c.is_ascii_digit())).any(|number| number.len() == 4);
    let has_time = text.as_bytes().windows(3).any(is_time);
    has_year && has_time || text.contains('@') && (has_year || has_time)
}

fn starts_with_quote(lines: &[Line]) -> bool {
    let first = lines.iter().find(|line| !line.is_blank());
    first.is_some_and(|line| line.is_quoted)
}

/// `None` if the line is blank, or too long for a heading.
fn lowered(line: &Line) -> Option<String> {
    let words = line.words();
    (1..=LONGEST_HEADING_BYTES)
        .contains(&words.len())
        .then(|| words.to_lowercase())
}

/// What follows the colon, if the line is a header with one of these names.
fn value<'a>(line: &'a str, names: &[&str]) -> Option<&'a str> {
    let (name, value) = line.split_once(COLONS)?;
    let is_mark = |c: char| c.is_whitespace() || c == '*';
    (names.contains(&name.trim_matches(is_mark))).then(|| value.trim_matches(is_mark))
}

fn is_forward_subject(line: &str) -> bool {
    value(line, phrases::SUBJECT).is_some_and(|subject| value(subject, phrases::FORWARD).is_some())
}

/// One word and a colon, as in `To: Ann`.
fn is_header(line: &Line) -> bool {
    let name = line.words().split_once(COLONS).map(|(name, _)| name.trim());
    name.is_some_and(|name| !name.contains(' '))
}

/// A blank line, or one of dashes.
fn is_rule(line: &Line) -> bool {
    line.text.trim().chars().all(|c| matches!(c, '-' | '_'))
}
