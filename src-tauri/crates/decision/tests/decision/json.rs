use gavel_decision::{Json, JsonError, MAX_DEPTH, MAX_VALUES};
use proptest::prelude::*;
use serde_json::Value;

use crate::{parse, seeded};

/// Each right-hand side is what Python's `json.dumps(json.loads(text), ensure_ascii=False)` gives.
#[test]
fn values_are_spelled_as_python_spells_them() {
    for (text, python) in [
        (
            r#"{"b":1,"a":[true,null],"b":2}"#,
            r#"{"b": 2, "a": [true, null]}"#,
        ),
        (
            "123456789012345678901234567890",
            "123456789012345678901234567890",
        ),
        (
            "[-0,-0.0,1E2,1.50,0.0001,0.00001]",
            "[0, -0.0, 100.0, 1.5, 0.0001, 1e-05]",
        ),
        (
            "[1e15,1e16,1.5e16,1e100,5e-324]",
            "[1000000000000000.0, 1e+16, 1.5e+16, 1e+100, 5e-324]",
        ),
        (
            "[1e999,-1e999,0.1234567890123456789]",
            "[Infinity, -Infinity, 0.12345678901234568]",
        ),
        (
            r#""\/\u00e9\u001F\b\ud83d\ude00\u007f""#,
            "\"/é\\u001f\\b😀\u{7f}\"",
        ),
        ("\u{feff} [ { } , [ ] ] ", "[{}, []]"),
    ] {
        assert_eq!(parse(text).to_python(), python);
    }
    assert_eq!(
        Json::from("é😀\u{7f}").to_python_ascii(),
        r#""\u00e9\ud83d\ude00\u007f""#
    );
}

#[test]
fn only_the_python_reader_takes_non_finite_numbers() {
    let text = "[NaN, Infinity, -Infinity]";
    assert_eq!(Json::parse_python(text).unwrap().value.to_python(), text);
    assert!(matches!(
        Json::parse(text),
        Err(JsonError::Syntax { column: 2, .. })
    ));
}

#[test]
fn refusals_name_their_cause() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(Json::parse(nested(MAX_DEPTH)).is_ok());
    for (text, error) in [
        (nested(MAX_DEPTH + 1), JsonError::TooDeep),
        (
            format!("[{}0]", "0,".repeat(MAX_VALUES)),
            JsonError::TooManyValues,
        ),
        (" \n".into(), JsonError::Empty),
    ] {
        assert_eq!(Json::parse(text), Err(error));
    }
    assert_eq!(Json::parse(b"\"\xe9\""), Err(JsonError::NotUtf8));
    let error = Json::parse("{\n \"é\": 1,\n}").unwrap_err();
    assert_eq!(
        error.to_string(),
        "expected a key in double quotes at line 3, column 1"
    );
}

#[test]
fn serde_keeps_order_and_digits() {
    let text = r#"{"z":1.10,"a":[123456789012345678901234567890]}"#;
    let value: Json = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::to_string(&value).unwrap(), text);
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<i32>().prop_map(|n| Value::from(f64::from(n) / 8.0)),
        any::<Vec<char>>().prop_map(|text| Value::from(String::from_iter(text))),
    ];
    leaf.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((".{0,4}", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn serde_json_reads_back_what_was_parsed_and_spelled(value in any_value()) {
        let parsed = parse(&format!("{value:#}"));
        for spelling in [parsed.to_python(), parsed.to_python_ascii()] {
            prop_assert_eq!(&serde_json::from_str::<Value>(&spelling).unwrap(), &value);
        }
    }

    #[test]
    fn the_same_texts_are_json_as_for_serde_json(
        text in r#"(\[|\]|\{|\}|,|:|"a"|"|\\|\\u00e9|é|0|1|-|\.|e|null| ){0,7}"#
    ) {
        let reference = serde_json::from_str::<serde::de::IgnoredAny>(&text);
        prop_assert_eq!(Json::parse(&text).is_ok(), reference.is_ok());
    }

    #[test]
    fn floats_keep_their_value(value in prop::num::f64::NORMAL) {
        prop_assert_eq!(parse(&Json::from(value).to_python()).as_f64(), Some(value));
    }
}

#[test]
fn half_of_a_character_is_read_as_the_replacement_character() {
    for (text, read) in [
        (r#""a\ud83d""#, "a\u{fffd}"),
        (r#""\udc00b""#, "\u{fffd}b"),
        (r#""\ud83d\u0041""#, "\u{fffd}A"),
        (r#""\ud83d\ud83d\ude00""#, "\u{fffd}😀"),
    ] {
        assert_eq!(Json::parse(text), Ok(read.into()));
    }
}
