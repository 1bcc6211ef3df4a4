//! A decision as text: bars for a person, or a line per question for a pipe.

use console::{Alignment, measure_text_width, pad_str, style, truncate_str};
use gavel_api::{Answer, DecideResponse};
use gavel_decision::Json;
use gavel_decision::check::join_names;

use crate::terminal::output::{one_line, safe};

const BAR_WIDTH: usize = 24;
/// The indent, the gaps and the percentage.
const MARGINS: usize = 12;
const NARROWEST_LABEL: usize = 8;
/// Of a longer choice, only the likeliest options are drawn.
const MOST_OPTIONS: usize = 10;

/// A label, safe to show, and its probability.
type Row = (String, f64);

/// Each question's id, answer, number and any passage, between tabs.
pub fn lines(decision: &DecideResponse) -> String {
    let lines = decision.answers.iter().map(|(id, answer)| {
        let (label, number) = top(answer);
        let passage = passage(decision, id).map(|text| format!("\t{text}"));
        let passage = passage.unwrap_or_default();
        format!("{}\t{}\t{number:.4}{passage}", safe(id), safe(&label))
    });
    lines.collect::<Vec<_>>().join("\n")
}

pub fn bars(decision: &DecideResponse, columns: usize) -> String {
    let rows: Vec<Vec<Row>> = decision.answers.values().map(rows).collect();
    let widths = (rows.iter().flatten()).map(|(label, _)| measure_text_width(label));
    let room = columns.saturating_sub(BAR_WIDTH + MARGINS);
    let width = widths.max().unwrap_or(0).min(room.max(NARROWEST_LABEL));
    let mut blocks = Vec::new();
    for ((id, answer), rows) in decision.answers.iter().zip(&rows) {
        let headline = style(safe(&headline(answer))).cyan().bold();
        let mut lines = vec![format!("{}: {headline}", style(safe(id)).bold())];
        lines.extend(rows.iter().take(MOST_OPTIONS).map(|row| bar(row, width)));
        if rows.len() > MOST_OPTIONS {
            lines.push(format!("  and {} less likely", rows.len() - MOST_OPTIONS));
        }
        lines.extend(passage(decision, id).map(|text| format!("  > {}", style(text).dim())));
        blocks.push(lines.join("\n"));
    }
    blocks.join("\n\n")
}

fn passage(decision: &DecideResponse, id: &str) -> Option<String> {
    Some(one_line(&decision.passages.as_ref()?.get(id)?.text))
}

/// The likeliest option's name or a multi's choices, and the number that a pipe gets with it.
fn top(answer: &Answer) -> (String, f64) {
    match answer {
        Answer::Choice {
            choice,
            probabilities,
            ..
        } => (choice.clone(), *probabilities.get(choice).unwrap_or(&0.0)),
        Answer::Score {
            score,
            legend,
            probabilities,
            ..
        } => {
            let top = probabilities.iter().rev().max_by(|a, b| a.1.total_cmp(b.1));
            let level = top.and_then(|(key, _)| legend.get(key));
            (level.map(level_text).unwrap_or_default(), *score)
        }
        Answer::Noul { noul, .. } => (if *noul >= 0.5 { "yes" } else { "no" }.into(), *noul),
        Answer::Multi {
            choices,
            confidence,
            probabilities,
            ..
        } => {
            let names = Vec::from_iter(probabilities.keys().cloned());
            let chosen = choices
                .iter()
                .filter_map(|it| probabilities.get_index_of(it));
            let label = join_names(&names, &Vec::from_iter(chosen));
            (label, (1.0 + confidence) / 2.0)
        }
        Answer::Unknown => ("unknown".into(), f64::NAN),
    }
}

fn headline(answer: &Answer) -> String {
    match answer {
        Answer::Score { score, legend, .. } => {
            let highest = legend.len().saturating_sub(1);
            format!("{score:.2} on a scale of 0 to {highest}")
        }
        _ => top(answer).0,
    }
}

fn rows(answer: &Answer) -> Vec<Row> {
    match answer {
        Answer::Choice { probabilities, .. } | Answer::Multi { probabilities, .. } => {
            let mut rows: Vec<Row> = probabilities.iter().map(|(l, p)| (safe(l), *p)).collect();
            rows.sort_by(|a, b| b.1.total_cmp(&a.1));
            rows
        }
        Answer::Score {
            legend,
            probabilities,
            ..
        } => {
            let levels = legend.iter().zip(probabilities.values());
            levels
                .map(|((n, level), p)| (safe(&format!("{n} {}", level_text(level))), *p))
                .collect()
        }
        Answer::Noul { noul, .. } => vec![("yes".into(), *noul)],
        Answer::Unknown => Vec::new(),
    }
}

fn level_text(level: &Json) -> String {
    let as_json = || serde_json::to_string(level).unwrap_or_default();
    level.as_str().map_or_else(as_json, str::to_owned)
}

fn bar((label, probability): &Row, width: usize) -> String {
    let filled = (probability.clamp(0.0, 1.0) * BAR_WIDTH as f64).round() as usize;
    let label = truncate_str(label, width, "…");
    format!(
        "  {}  {}{} {:5.1}%",
        pad_str(&label, width, Alignment::Left, None),
        style("█".repeat(filled)).cyan(),
        style("░".repeat(BAR_WIDTH - filled)).dim(),
        probability * 100.0
    )
}

#[cfg(test)]
mod tests {
    use gavel_api::Passage;

    use super::*;

    fn decision() -> DecideResponse {
        let reply = r#"{"model": "m", "usage": {"input_tokens": 1, "output_tokens": 0},
            "state_truncated": false, "done_reason": "decide", "created_at": "2026-01-01T00:00:00Z",
            "total_duration": 0, "load_duration": 0, "eval_duration": 0, "answers": {
            "team": {"type": "choice", "choice": "日本", "confidence": 0.5,
                     "probabilities": {"a\u001b[2J": 0.25, "日本": 0.75}},
            "mood": {"type": "score", "score": 0.5, "confidence": 0, "probabilities": {"0": 0.5, "1": 0.5},
                     "legend": {"0": "calm", "1": "far too long to fit in"}},
            "spam": {"type": "noul", "noul": 0.0}}}"#;
        serde_json::from_str(reply).unwrap()
    }

    #[test]
    fn bars_line_up_and_fit_the_terminal() {
        let expected = "\
team: 日本
  日本          ██████████████████░░░░░░  75.0%
  a\\u{1b}[2J    ██████░░░░░░░░░░░░░░░░░░  25.0%

mood: 0.50 on a scale of 0 to 1
  0 calm        ████████████░░░░░░░░░░░░  50.0%
  1 far too l…  ████████████░░░░░░░░░░░░  50.0%

spam: no
  yes           ░░░░░░░░░░░░░░░░░░░░░░░░   0.0%";
        assert_eq!(console::strip_ansi_codes(&bars(&decision(), 48)), expected);
    }

    #[test]
    fn a_passage_follows_its_answer() {
        let mut decision = decision();
        let text = "two\n\tlines\u{7}".into();
        let (start, end) = (0, 11);
        decision.passages = Some([("spam".into(), Passage { start, end, text })].into());
        assert!(lines(&decision).ends_with("0.0000\ttwo lines\\u{7}"));
        let bars = bars(&decision, 48);
        assert!(console::strip_ansi_codes(&bars).ends_with("0.0%\n  > two lines\\u{7}"));
    }

    #[test]
    fn a_multi_shows_its_choices_or_that_it_has_none() {
        let mut decision = decision();
        let answers = r#"{
            "some": {"type": "multi", "choices": ["a", "c"], "confidence": 0.5,
                     "probabilities": {"a": 0.75, "b": 0.0, "c": 1.0}},
            "no": {"type": "multi", "choices": [], "confidence": 0.5,
                   "probabilities": {"a": 0.25, "b": 0.0}}}"#;
        decision.answers = serde_json::from_str(answers).unwrap();
        assert_eq!(lines(&decision), "some\ta; c\t0.7500\nno\tnone\t0.7500");
        assert!(console::strip_ansi_codes(&bars(&decision, 48)).contains("no: none\n  a "));
    }

    #[test]
    fn a_pipe_gets_a_line_per_question() {
        assert_eq!(
            lines(&decision()),
            "team\t日本\t0.7500\nmood\tcalm\t0.5000\nspam\tno\t0.0000"
        );
    }
}
