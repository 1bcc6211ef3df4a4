//! `multi`, `otherwise`, `examples` and `clean`, across the commands.

use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn flags_ask_a_multi_and_a_choice_with_otherwise() {
    let machine = Machine::ready();
    let questions = json!({
        "q1": {"type": "multi", "instructions": "About?", "criteria": {"a": "first", "b": null}},
        "q2": {"type": "choice", "instructions": "Who?", "criteria": ["x", "y", "z"], "otherwise": "z"},
    });
    let flags =
        "--ask About? --multi a=first --multi b --ask Who? --choice x --choice y --otherwise z";
    assert_eq!(
        machine.line(&format!("run tiny hi {flags}")).ok(),
        machine
            .line(&format!("run tiny hi --questions {questions}"))
            .ok()
    );
    let mixed = machine.line("run tiny hi --ask q --multi a --multi b --otherwise c");
    mixed.fails(2, "its own --ask");
}

#[test]
fn a_flag_a_preset_or_its_file_asks_for_cleaning() {
    let machine = Machine::ready();
    let file = json!({"clean": true, "questions": {"q": {"type": "noul"}}});
    machine.line(&format!("preset create mail -f {file}")).ok();
    machine
        .line(&format!("preset create raw -f {file} --clean=false"))
        .ok();
    let plain = machine.line("run tiny late --preset raw").ok();
    for (flags, is_clean) in [
        ("--preset mail", true),
        ("--preset raw --clean", true),
        (&format!("--questions {file}"), true),
        ("--preset raw", false),
        ("--preset mail --clean=false", false),
    ] {
        let answer = machine.line(&format!("run tiny <p>late</p> {flags}")).ok();
        assert_eq!(answer == plain, is_clean, "{flags}");
    }

    fs::write(
        machine.path("in.csv"),
        "text,q\n<p>late</p>,yes\n<b>late</b>,no\n",
    )
    .unwrap();
    let check = machine.line("check in.csv --preset mail --column text --label q=q --format json");
    assert_eq!(
        check.json()["models"][0]["questions"]["q"]["mistakes"][0]["text"],
        "late"
    );
}

#[test]
fn examples_are_counted_for_a_person_and_given_whole_as_json() {
    let machine = Machine::ready();
    let examples = json!([{"state": "Zebra", "answer": ["a"]}, {"state": "Yak", "answer": []}]);
    let questions = json!({"q": {"type": "multi", "criteria": ["a", "b"], "examples": examples}});
    machine
        .line(&format!("preset create tags -f {questions}"))
        .ok();
    let shown = machine.line("preset show tags");
    assert!(shown.stderr.contains("2 of q"), "{shown:?}");
    assert!(!shown.ok().contains("Zebra"));
    let whole = machine.line("preset show tags --format json").json();
    assert_eq!(whole["questions"], questions);

    fs::write(machine.path("in.csv"), "text,tags\none,a;b\ntwo,none\n").unwrap();
    let report = machine
        .line("check in.csv --preset tags --column text --label q=tags")
        .ok();
    assert!(
        report.contains("of 2 rows") && report.contains("Found  Missed"),
        "{report}"
    );
}
