use gavel_table::{Format::JsonLines, TableError};

use crate::{read, refusal};

#[test]
fn values_and_key_order_come_back() {
    let text = concat!(
        r#"{"z":"007","n":1.50,"big":12345678901234567890123,"":{"b": 1, "a": [true]},"ok":false}"#,
        "\n",
        r#"{"z":"=1+1\n","n":null,"late ":""}"#,
        "\n"
    );
    let sheet = read(JsonLines, text).unwrap();
    assert_eq!(sheet.columns, ["z", "n", "big", "Column 4", "ok", "late"]);
    assert_eq!(sheet.texts()[2], ["=1+1\n", "", "", "", "", ""]);
    assert_eq!(sheet.rows[0][3].json(), Some(r#"{"b": 1, "a": [true]}"#));
    assert_eq!(sheet.write_text(JsonLines), text);
}

#[test]
fn line_ends_marks_and_blank_lines_change_nothing() {
    let text = "\u{feff}{\"a\":1}\r\n\r\n  \n{\"a\":2}\r\u{feff}{\"a\":3} ";
    assert_eq!(
        read(JsonLines, text).unwrap().texts(),
        [["a"], ["1"], ["2"], ["3"]]
    );
}

#[test]
fn a_bad_line_is_named_without_its_text() {
    let refused = |line: &str| refusal(JsonLines, format!("{{\"a\":1}}\r\n\r\n{line}\r\n"));
    assert!(matches!(
        refused(r#"{"é":secret}"#),
        TableError::BadJson { line: 3, column: 6 }
    ));
    assert!(matches!(
        refused(r#"[{"a":1}]"#),
        TableError::NotAnObject { line: 3 }
    ));
}

#[test]
fn half_of_a_character_reads_as_the_replacement_character() {
    let line = r#"{"a\udc00":"Cut \ud83d","b":"\uD83D\ud83d\ude00 \\ud83d","c":["\ude00"]}"#;
    assert_eq!(
        read(JsonLines, line).unwrap().texts(),
        [
            ["a\u{fffd}", "b", "c"],
            ["Cut \u{fffd}", "\u{fffd}😀 \\ud83d", r#"["\ufffd"]"#]
        ]
    );
}
