//! How long a model stays in memory after a request.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::Json;

const SECOND: u128 = 1_000_000_000;
/// `ms` comes before `m`, which it starts with.
const UNITS: [(&str, u128); 8] = [
    ("ns", 1),
    ("us", 1_000),
    ("µs", 1_000),
    ("μs", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3600 * SECOND),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeepAlive {
    For(Duration),
    Forever,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum KeepAliveError {
    #[error("expected a duration such as \"5m\" or \"1h30m\", or seconds (negative for no limit)")]
    Malformed,
    #[error("the duration is too long; use -1 for no limit")]
    TooLong,
}

impl KeepAlive {
    pub const ZERO: KeepAlive = KeepAlive::For(Duration::ZERO);

    pub fn from_json(value: &Json) -> Result<Self, KeepAliveError> {
        match value {
            Json::String(text) => text.parse(),
            Json::Number(seconds) => seconds.literal().parse(),
            _ => Err(KeepAliveError::Malformed),
        }
    }
}

impl Default for KeepAlive {
    fn default() -> Self {
        KeepAlive::For(Duration::from_secs(5 * 60))
    }
}

impl FromStr for KeepAlive {
    type Err = KeepAliveError;

    /// Reads a Go duration or a number of seconds.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return Err(KeepAliveError::Malformed);
        }
        let nanos = match unsigned.parse::<f64>() {
            Ok(seconds) => (seconds * SECOND as f64).round() as u128,
            Err(_) => go_duration(unsigned).ok_or(KeepAliveError::Malformed)?,
        };
        if text.starts_with('-') && nanos > 0 {
            return Ok(KeepAlive::Forever);
        }
        let nanos = u64::try_from(nanos).map_err(|_| KeepAliveError::TooLong)?;
        Ok(KeepAlive::For(Duration::from_nanos(nanos)))
    }
}

/// Nanoseconds in `<decimal><unit>` groups, saturating.
fn go_duration(mut rest: &str) -> Option<u128> {
    let mut total: u128 = 0;
    while !rest.is_empty() {
        let (decimal, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        let (unit, nanos) = UNITS.iter().find(|(unit, _)| tail.starts_with(unit))?;
        total = total.saturating_add(scale(decimal, *nanos)?);
        rest = &tail[unit.len()..];
    }
    Some(total)
}

fn scale(decimal: &str, unit: u128) -> Option<u128> {
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
        return None;
    }
    let digit = |byte: u8| u128::from(byte - b'0');
    let whole = whole.bytes().fold(0, |sum: u128, byte| {
        sum.saturating_mul(10).saturating_add(digit(byte) * unit)
    });
    let fraction = fraction.bytes().rev();
    Some(whole.saturating_add(fraction.fold(0, |sum, byte| (sum + digit(byte) * unit) / 10)))
}

/// Writes what `from_str` reads back, in the largest unit that is exact.
impl fmt::Display for KeepAlive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            KeepAlive::Forever => f.write_str("-1"),
            KeepAlive::For(Duration::ZERO) => f.write_str("0"),
            KeepAlive::For(duration) => {
                let nanos = duration.as_nanos();
                let exact = UNITS.iter().rfind(|(_, unit)| nanos % unit == 0);
                let (name, unit) = exact.unwrap_or(&UNITS[0]);
                write!(f, "{}{name}", nanos / unit)
            }
        }
    }
}
