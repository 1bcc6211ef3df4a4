//! The text of a workbook's cell.

use calamine::{DataRef, ExcelDateTime, ExcelDateTimeType};

use crate::cell::{Cell, Formatted, Kind, NumberFormat};

const DAYS_FROM_1900_TO_1904: f64 = 1462.0;
/// The day after 31 December 9999, where Excel's dates end.
const DAYS_TO_10000: f64 = 2_958_466.0;
const SECONDS_A_DAY: u64 = 86_400;
const GENERAL: NumberFormat = NumberFormat::BuiltIn(0);

pub(crate) fn read(
    value: &DataRef<'_>,
    format: Option<&calamine::NumberFormat>,
    is_1904: bool,
) -> Cell {
    match value {
        DataRef::Empty => Cell::default(),
        DataRef::SharedString(text) => Cell::from(*text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Cell::from(text.as_str())
        }
        DataRef::Error(error) => Cell::from(error.to_string()),
        DataRef::Bool(value) => Cell::new(if *value { "TRUE" } else { "FALSE" }, Kind::Boolean),
        DataRef::Int(value) => number(*value as f64, kept(format)),
        DataRef::Float(value) => number(*value, kept(format)),
        DataRef::DateTime(date) => self::date(date, kept(format), is_1904),
    }
}

/// What a cell holds that many cells may have shared in the file.
pub(crate) fn bytes(cell: &Cell) -> usize {
    match &cell.kind {
        Kind::Formatted(formatted) => match &formatted.format {
            NumberFormat::Code(code) => cell.text.len() + code.len(),
            NumberFormat::BuiltIn(_) => cell.text.len(),
        },
        _ => cell.text.len(),
    }
}

fn kept(format: Option<&calamine::NumberFormat>) -> NumberFormat {
    let Some(format) = format else { return GENERAL };
    match format.format_id {
        // The built-in dates and times of ECMA-376, part 1, 18.8.30.
        Some(id @ (14..=22 | 27..=36 | 45..=47 | 50..=58)) => NumberFormat::BuiltIn(id as u8),
        _ if format.format_code.eq_ignore_ascii_case("general") => GENERAL,
        _ => NumberFormat::Code(format.format_code.clone()),
    }
}

fn formatted(text: String, value: f64, format: NumberFormat, is_date: bool) -> Cell {
    let formatted = Formatted {
        value: value.to_string(),
        format,
        is_date,
    };
    Cell::new(text, Kind::Formatted(Box::new(formatted)))
}

/// Leading zeros and percentages show, since they change what a number says. Nothing is rounded.
fn number(value: f64, format: NumberFormat) -> Cell {
    if !value.is_finite() {
        return Cell::from(value.to_string());
    }
    let text = match &format {
        NumberFormat::Code(code) if code.ends_with("0%") => format!("{}%", shown(value * 100.0)),
        NumberFormat::Code(code)
            if code.len() <= 30 && code.bytes().all(|it| it == b'0') && value >= 0.0 =>
        {
            format!("{:0>width$}", shown(value), width = code.len())
        }
        _ => shown(value),
    };
    if format == GENERAL && text == value.to_string() {
        Cell::new(text, Kind::Number)
    } else {
        formatted(text, value, format, false)
    }
}

/// To the 15 digits that Excel shows, so that 0.1 + 0.2 is 0.3.
fn shown(value: f64) -> String {
    if value.fract() == 0.0 {
        return value.to_string();
    }
    format!("{value:.14e}").parse().unwrap_or(value).to_string()
}

fn date(date: &ExcelDateTime, format: NumberFormat, is_1904: bool) -> Cell {
    let mut days = date.as_f64();
    if !(0.0..DAYS_TO_10000).contains(&days) {
        return number(days, format);
    }
    let seconds = (days * SECONDS_A_DAY as f64).round() as u64;
    let clock = |seconds: u64| {
        let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        format!("{hour:02}:{minute:02}:{second:02}")
    };
    if date.is_duration() || days < 1.0 {
        return formatted(clock(seconds), days, format, true);
    }
    if is_1904 {
        days += DAYS_FROM_1900_TO_1904;
    }
    let whole_days = (seconds / SECONDS_A_DAY) as f64;
    let midnight = ExcelDateTime::new(whole_days, ExcelDateTimeType::DateTime, is_1904);
    let (year, month, day, ..) = midnight.to_ymd_hms_milli();
    let text = match seconds % SECONDS_A_DAY {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        time => format!("{year:04}-{month:02}-{day:02} {}", clock(time)),
    };
    formatted(text, days, format, true)
}
