use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn inline(line: usize, text: &str) -> Located {
    let content = Content::Inline(text.into());
    Located { line, content }
}

fn file(line: usize, path: &str) -> Located {
    let content = Content::File(path.into());
    Located { line, content }
}

#[test]
fn every_directive_is_read() {
    let text = r#"# Our tickets
from nli:base

  Questions	"my questions.json"
CALIBRATION {"temperature": [1.5]}
LICENSE """First
# not a comment
"""
LICENSE ~/LICENSE
DESCRIPTION Sorts "hot" tickets # all of them
PARAMETER Precision FP32"#;
    let expected = Modelfile {
        questions: Some(file(4, "my questions.json")),
        calibration: Some(inline(5, r#"{"temperature": [1.5]}"#)),
        licenses: vec![inline(6, "First\n# not a comment\n"), file(9, "~/LICENSE")],
        description: Some(r#"Sorts "hot" tickets # all of them"#.into()),
        precision: Some(Precision::Fp32),
    };
    assert_eq!(
        Modelfile::parse(text),
        Ok(("nli:base".parse().unwrap(), expected))
    );
}

#[test]
fn a_fault_is_reported_with_its_line() {
    for (text, line, fault) in [
        ("SYSTEM hello", 2, Fault::UnknownDirective),
        ("QUESTIONS {\n\"a\": 1}", 3, Fault::UnknownDirective),
        ("\nPARAMETER top_k 4", 3, Fault::UnknownParameter),
        ("PARAMETER precision", 2, PrecisionError.into()),
        ("QUESTIONS\nq.json", 2, Fault::NoValue("QUESTIONS")),
        ("LICENSE \"\"\"\n\"\"\"", 2, Fault::NoValue("LICENSE")),
        ("from b", 2, Fault::Repeated("FROM")),
        ("LICENSE \"\"\"a\n\nb\"\"", 2, Fault::Unclosed),
        ("LICENSE \"\"\"a\nb\"\"\" c", 3, Fault::TextAfterBlock),
    ] {
        let parsed = Modelfile::parse(&format!("FROM a\n{text}\n"));
        assert_eq!(parsed, Err(ParseError::At(line, fault)), "{text:?}");
    }
    assert_eq!(Modelfile::parse("# FROM a"), Err(ParseError::NoFrom));
}

const PIECE: &str = "FROM |LICENSE |PARAMETER |precision |\"\"\"|\"|#|\n|\\{|.";

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(20261225),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_is_read_or_refused_at_one_of_its_lines(
        pieces in prop::collection::vec(PIECE, 0..24),
    ) {
        let text = pieces.concat();
        if let Err(ParseError::At(line, _)) = Modelfile::parse(&text) {
            prop_assert!((1..=text.lines().count()).contains(&line));
        }
    }

    #[test]
    fn a_block_is_literal(value in "(FROM b|\"|#|\n| |.){0,20}") {
        prop_assume!(!value.contains(BLOCK) && !value.trim().is_empty());
        let text = format!("DESCRIPTION {BLOCK}{value}{BLOCK}\nFROM a");
        prop_assert_eq!(Modelfile::parse(&text).unwrap().1.description, Some(value));
    }

    #[test]
    fn order_case_spacing_and_comments_change_nothing(
        lines in Just(vec![
            ("from", "a:b"),
            ("description", "Two  words"),
            ("parameter", "precision fp16"),
            ("questions", "{\"q\": \"#\"}"),
        ]).prop_shuffle(),
        styles in prop::collection::vec(("(#.{0,9}\n|[ \t\n]){0,3}", "[ \t]{1,3}", any::<bool>()), 4),
    ) {
        let lines = lines.iter().zip(styles).map(|((name, value), (before, gap, loud))| {
            let name = if loud { name.to_uppercase() } else { name.to_string() };
            format!("{before}{name}{gap}{value}{gap}\n")
        });
        let (from, parsed) = Modelfile::parse(&lines.collect::<String>()).unwrap();
        prop_assert_eq!(from.to_string(), "a:b");
        prop_assert_eq!(parsed.description.as_deref(), Some("Two  words"));
        prop_assert_eq!(parsed.precision, Some(Precision::Fp16));
        let questions = parsed.questions.unwrap().content;
        prop_assert_eq!(questions, Content::Inline("{\"q\": \"#\"}".into()));
    }
}
