//! `check` and `teach`. The model's weights are random, so the labels decide what is right.

use std::fs;

use serde_json::json;

use crate::support::*;

const CHECK: &str = "check in.csv --preset triage --label is_urgent=urgent";
const TEACH: &str =
    "teach mine in.csv --from tiny --preset triage --column text --label is_urgent=urgent";

fn write_rows(machine: &Machine, rows: impl Iterator<Item = String>) {
    let csv = format!("text,Urgent\n{}", rows.collect::<String>());
    fs::write(machine.path("in.csv"), csv).unwrap();
}

/// One text, so one answer: 30 labels agree with it, 10 do not, and 3 are no use.
fn machine_that_is_right_on_three_quarters() -> Machine {
    let (machine, text) = (Machine::ready(), "Help \u{1b}[2J me now");
    let reply = machine.gavel(&["run", "tiny", text, "--format", "json"]);
    let mut labels = [["no", " N", "FALSE", "0"], ["Yes", "y ", "true", "1"]];
    if reply.json()["answers"]["is_urgent"]["noul"]
        .as_f64()
        .unwrap()
        > 0.5
    {
        labels.reverse();
    }
    let [right, wrong] = labels.map(|words| words.into_iter().cycle());
    let labels = (right.take(30).chain(wrong.take(10))).chain(["\u{1b}[1m?", "\u{1b}[1m?", ""]);
    write_rows(&machine, labels.map(|label| format!("{text},{label}\n")));
    machine
}

#[test]
fn each_model_is_scored_beside_guessing() {
    let machine = machine_that_is_right_on_three_quarters();
    machine.line("cp tiny twin").ok();
    let line = format!("{CHECK} --model tiny --model twin");
    let reply = machine.line(&format!("{line} --format json")).json();
    for (place, model) in ["tiny:latest", "twin:latest"].into_iter().enumerate() {
        assert_eq!(reply["models"][place]["model"], model);
        let report = &reply["models"][place]["questions"]["is_urgent"];
        let fields = [
            "rows", "accuracy", "interval", "guessing", "verdict", "taught", "biased",
        ];
        // The interval is SciPy's.
        assert_eq!(
            json!(fields.map(|field| &report[field])),
            json!([
                40,
                0.75,
                [0.5981, 0.8581],
                0.75,
                "no_better_than_guessing",
                false,
                false
            ])
        );
        assert_eq!(report["mistakes"][0]["row"], 30);
    }
    assert_eq!(
        reply["labels"]["is_urgent"],
        json!({"matched": 40, "empty": 1, "unknown": [{"text": "\u{1b}[1m?", "rows": 2}]})
    );

    let text = machine.line(&line).ok();
    for part in [
        "is_urgent, answered by twin:latest",
        "no better than guessing",
        "75% (30 of 40 rows; 95% interval 59.8% to 85.8%)",
        "Help \\u{1b}[2J me now",
        "Unknown labels of is_urgent, left out: \"\\u{1b}[1m?\" (2)",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert!(!text.contains('\u{1b}'));
    assert_eq!(machine.sheets_kept(), 0);
}

#[test]
fn min_accuracy_sets_the_exit_code_and_the_report_is_still_printed() {
    let machine = machine_that_is_right_on_three_quarters();
    machine.line(&format!("{CHECK} --min-accuracy 75%")).ok();
    let short = machine.line(&format!("{CHECK} --min-accuracy 0.751"));
    assert_eq!(short.code, Some(5), "{short:?}");
    assert!(short.stdout.contains("Accuracy") && short.stderr.contains("30 of 40 right"));
    assert_eq!(machine.sheets_kept(), 0);
}

#[test]
fn a_taught_model_is_saved_and_a_check_on_its_own_rows_says_so() {
    let machine = Machine::ready();
    let row = |row: usize| match row % 2 {
        0 => format!("help help help help now now now {row},yes\n"),
        _ => format!("the parcel was very good thank you {row},no\n"),
    };
    write_rows(&machine, (0..60).map(row));
    assert!(machine.line(TEACH).ok().starts_with("is_urgent: "));
    assert_eq!(machine.sheets_kept(), 0);

    let line = format!("{CHECK} --model tiny --model mine --format json");
    let reply = machine.line(&line).json();
    let [base, taught] = [0, 1].map(|place| &reply["models"][place]["questions"]["is_urgent"]);
    assert_eq!([&base["taught"], &taught["taught"]], [false, true]);
    assert!(taught["accuracy"].as_f64().unwrap() > 0.9, "{taught}");

    write_rows(&machine, (60..70).map(row));
    let others = machine.line(&format!("{CHECK} --model mine")).ok();
    assert!(
        !others.contains("taught on") && others.contains("too few rows"),
        "{others}"
    );

    write_rows(&machine, (60..100).map(row));
    let added = machine.line(TEACH).ok();
    assert!(added.contains("On 100 labelled rows"), "{added}");
    let alone = machine.line(&format!("{TEACH} --start-over")).ok();
    assert!(alone.contains("On 40 labelled rows"), "{alone}");
}

#[test]
fn teaching_that_does_not_help_saves_nothing() {
    let machine = Machine::ready();
    write_rows(
        &machine,
        ["hi,yes\n".into(), "bye,perhaps\n".into()].into_iter(),
    );
    let outcome = machine.line(TEACH);
    assert_eq!(outcome.code, Some(5), "{outcome:?}");
    assert!(outcome.stderr.contains("\"perhaps\" (1)") && outcome.stdout.contains("at least"));
    assert_eq!(machine.names("list"), ["tiny:latest"]);
    assert_eq!(machine.sheets_kept(), 0);
}
