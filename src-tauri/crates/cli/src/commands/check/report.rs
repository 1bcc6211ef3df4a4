//! One question's check of one model, as text.

use console::style;
use gavel_api::{CheckReport, SheetLabel};
use gavel_decision::check::{Share, join_names};

use crate::terminal::output::{align, safe, shorten};

const PLOT_WIDTH: usize = 20;
const NAME_WIDTH: usize = 24;
const TEXT_WIDTH: usize = 60;
/// With more, a matrix would not fit a terminal, so its filled cells are listed.
const MOST_COLUMNS: usize = 12;
const MOST_PAIRS: usize = 15;

pub fn accuracy(report: &CheckReport) -> Share {
    Share::new(report.right, report.rows)
}

pub fn text(report: &CheckReport, question: &str, model: &str) -> String {
    let title = style(safe(&format!("{question}, answered by {model}"))).bold();
    let mut blocks = vec![format!("{title}\n{}", safe(&report.sentence))];
    if report.taught {
        blocks.push(
            "This model was taught on these rows, so the figures flatter it. Check it on others."
                .into(),
        );
    }
    if report.maybe_taught {
        blocks.push(
            "Gavel cannot tell whether this model was taught on these rows. If it was, the figures flatter it."
                .into(),
        );
    }
    if report.teaching_unused {
        blocks.push(
            "This model was taught other wording or options, so these are its base model's answers."
                .into(),
        );
    }
    if report.among_examples > 0 {
        blocks.push(format!(
            "{} of these rows are among the question's examples, so the figures flatter the model. Check it on others.",
            report.among_examples
        ));
    }
    if report.rows > 0 {
        let errors = match report.by_option.is_empty() {
            true => confusion(report),
            false => by_option(report),
        };
        blocks.extend([figures(report), errors, calibration(report)]);
    }
    if !report.mistakes.is_empty() {
        blocks.push(mistakes(report));
    }
    blocks.join("\n\n")
}

fn name(report: &CheckReport, option: usize) -> String {
    let name = report.options.get(option).map_or("", |name| name);
    shorten(name, NAME_WIDTH)
}

fn names(report: &CheckReport, label: &SheetLabel) -> String {
    let width = NAME_WIDTH * label.options().len().clamp(1, 2);
    shorten(&join_names(&report.options, label.options()), width)
}

fn figures(report: &CheckReport) -> String {
    let [low, high] = report.interval.map(|end| end * 100.0);
    let guessed = (report.guessing * report.rows as f64).round() as usize;
    format!(
        "  Accuracy  {} ({} of {} rows; 95% interval {low:.1}% to {high:.1}%)\n  Guessing  {} (always \"{}\")",
        accuracy(report),
        report.right,
        report.rows,
        Share::new(guessed, report.rows),
        names(report, &report.commonest_label),
    )
}

fn by_option(report: &CheckReport) -> String {
    let rows = report.by_option.iter().enumerate().map(|(option, it)| {
        let counts = [it.found, it.missed, it.extra].map(|count| count.to_string());
        [name(report, option)].into_iter().chain(counts).collect()
    });
    let title = "By option: above, a row counts as right only if every option is";
    let header = ["", "Found", "Missed", "Wrongly chosen"];
    table(title, header, rows, |column| column > 0)
}

fn confusion(report: &CheckReport) -> String {
    if report.options.len() > MOST_COLUMNS {
        return confused_pairs(report);
    }
    let letter = |option: usize| char::from(b'A' + option as u8).to_string();
    let letters = (0..report.options.len()).map(letter);
    let header = [String::new()].into_iter().chain(letters);
    let rows = report.confusion.iter().enumerate().map(|(label, answers)| {
        let name = format!("{} {}", letter(label), name(report, label));
        let counts = answers.iter().map(usize::to_string);
        [name].into_iter().chain(counts).collect()
    });
    let title = "Confusion: your label down the side, the answer across the top";
    table(title, header, rows, |column| column > 0)
}

fn confused_pairs(report: &CheckReport) -> String {
    let mut pairs = Vec::new();
    for (label, answers) in report.confusion.iter().enumerate() {
        let wrong = (answers.iter().enumerate()).filter(|&(at, &rows)| at != label && rows > 0);
        pairs.extend(wrong.map(|(answer, &rows)| (rows, label, answer)));
    }
    pairs.sort_by_key(|&(rows, ..)| std::cmp::Reverse(rows));
    let rows = (pairs.into_iter().take(MOST_PAIRS)).map(|(rows, label, answer)| {
        vec![rows.to_string(), name(report, label), name(report, answer)]
    });
    let title = "Confusion: the commonest mix-ups; --format json has the whole matrix";
    let header = ["Rows", "Label", "Answer"];
    table(title, header, rows, |column| column == 0)
}

fn calibration(report: &CheckReport) -> String {
    let rows = report.calibration.iter().map(|bin| {
        let cells = |share: f64| (share * PLOT_WIDTH as f64).round() as usize;
        let mark = |cell: usize| match cell {
            _ if cell == cells(bin.mean_probability).max(1) => '|',
            _ if cell <= cells(bin.accuracy) => '█',
            _ => '░',
        };
        let right = (bin.accuracy * bin.rows as f64).round() as usize;
        vec![
            format!("{:.1} to {:.1}", bin.from, bin.to),
            bin.rows.to_string(),
            Share::new(right, bin.rows).to_string(),
            (1..=PLOT_WIDTH).map(mark).collect(),
        ]
    });
    let title = format!(
        "Calibration (error {:.2}): a bar is how often it was right, and should end at the |",
        report.calibration_error
    );
    let counted = match report.by_option.is_empty() {
        true => "Rows",
        false => "Options",
    };
    let header = ["Probability", counted, "Right", ""];
    table(&title, header, rows, |column| column > 0)
}

fn mistakes(report: &CheckReport) -> String {
    let rows = report.mistakes.iter().map(|mistake| {
        vec![
            (mistake.row + 1).to_string(),
            format!("{:.2}", mistake.confidence),
            names(report, &mistake.label),
            names(report, &mistake.answer),
            shorten(&mistake.text, TEXT_WIDTH),
        ]
    });
    let header = ["Row", "Confidence", "Label", "Answer", "Text"];
    let title = "Worst mistakes: row 1 is the first under the header";
    table(title, header, rows, |column| column < 2)
}

fn table(
    title: &str,
    header: impl IntoIterator<Item: Into<String>>,
    rows: impl Iterator<Item = Vec<String>>,
    is_number: fn(usize) -> bool,
) -> String {
    let header = header.into_iter().map(Into::into).collect();
    let rows: Vec<_> = [header].into_iter().chain(rows).collect();
    let lines = align(&rows, "  ", is_number).map(|line| format!("\n    {line}"));
    format!("  {title}{}", lines.collect::<String>())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn printed(options: &[String], confusion: Vec<Vec<usize>>) -> String {
        let report = json!({
            "options": options, "rows": 40, "right": 30, "interval": [0.5981, 0.8581],
            "commonest_label": 1, "confusion": confusion, "calibration_error": 0.15,
            "calibration": [
                {"from": 0.5, "to": 0.6, "rows": 10, "mean_probability": 0.6, "accuracy": 0.9},
                {"from": 0.7, "to": 0.8, "rows": 30, "mean_probability": 0.8, "accuracy": 0.7}],
            "mistakes": [{"row": 6, "text": "two\r\nlines \u{1b}[2J", "label": 0, "answer": 1, "confidence": 0.6}],
            "sentence": "A sentence.", "taught": false, "biased": false,
            "accuracy": 0.75, "guessing": 0.6, "verdict": "of_a_newer_server",
        });
        let report: CheckReport = serde_json::from_value(report).unwrap();
        console::strip_ansi_codes(&text(&report, "team", "m")).into_owned()
    }

    #[test]
    fn a_report_lines_up() {
        let expected = "\
team, answered by m
A sentence.

  Accuracy  75% (30 of 40 rows; 95% interval 59.8% to 85.8%)
  Guessing  60% (always \"other\")

  Confusion: your label down the side, the answer across the top
             A   B
    A 日本   9   7
    B other  3  21

  Calibration (error 0.15): a bar is how often it was right, and should end at the |
    Probability  Rows  Right
    0.5 to 0.6     10    90%  ███████████|██████░░
    0.7 to 0.8     30    70%  ██████████████░|░░░░

  Worst mistakes: row 1 is the first under the header
    Row  Confidence  Label  Answer  Text
      7        0.60  日本   other   two lines \\u{1b}[2J";
        let options = ["日本".into(), "other".into()];
        assert_eq!(printed(&options, vec![vec![9, 7], vec![3, 21]]), expected);
    }

    #[test]
    fn many_options_get_a_list_of_mix_ups() {
        let options: Vec<_> = (0..77).map(|option| format!("o{option}")).collect();
        let mut confusion = vec![vec![0; 77]; 77];
        (confusion[1][1], confusion[1][76], confusion[40][2]) = (30, 3, 7);
        let expected = "Label  Answer\n       7  o40    o2\n       3  o1     o76\n\n";
        assert!(printed(&options, confusion).contains(expected));
    }
}
