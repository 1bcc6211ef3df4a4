use std::fs;

use serde_json::Value;

use crate::support::*;

const SHEET: &str = "sheet in.csv --preset triage";

fn machine_with(csv: &str) -> Machine {
    let machine = Machine::ready();
    fs::write(machine.path("in.csv"), csv).unwrap();
    machine
}

fn rows(machine: &Machine, flags: &str) -> Vec<Value> {
    machine.line(&format!("{SHEET} -o out.jsonl {flags}")).ok();
    let written = fs::read_to_string(machine.path("out.jsonl")).unwrap();
    let parse = |line| serde_json::from_str(line).unwrap();
    written.lines().map(parse).collect()
}

fn intent(machine: &Machine, args: &[&str]) -> Value {
    let args = [&["run", "tiny", "--format", "json"], args].concat();
    machine.gavel(&args).json()["answers"]["intent"].clone()
}

#[track_caller]
pub fn assert_answers(row: &Value, answer: &Value) {
    assert_eq!(row["intent"], answer["choice"]);
    let [ours, theirs] = [&row["intent_confidence"], &answer["confidence"]].map(Value::as_f64);
    assert!(
        (ours.unwrap() - theirs.unwrap()).abs() < 2e-4,
        "{row} {answer}"
    );
}

#[test]
fn each_row_gets_the_answers_of_run_and_no_copy_stays() {
    let machine = machine_with("id;Ticket Text\n007;I want a refund\n008;The app crashes\n");
    let outcome = machine.line(&format!("{SHEET} -o out.xlsx"));
    assert!(
        outcome.stderr.contains("column \"Ticket Text\""),
        "{outcome:?}"
    );
    assert_eq!(outcome.ok(), "");
    assert!(
        fs::read(machine.path("out.xlsx"))
            .unwrap()
            .starts_with(b"PK")
    );

    let one = rows(&machine, "--model tiny");
    assert_eq!((one.len(), &one[0]["id"]), (2, &"007".into()));
    assert_answers(&one[1], &intent(&machine, &["The app crashes"]));
    let both = rows(&machine, "--column ID --column ticket_text");
    let state = r#"{"id": "007", "Ticket Text": "I want a refund"}"#;
    assert_answers(&both[0], &intent(&machine, &[state, "--state-json"]));
    assert_eq!(machine.sheets_kept(), 0);
}

#[test]
fn every_line_of_a_text_file_is_answered() {
    let machine = Machine::ready();
    fs::write(machine.path("in.txt"), "Hi, refund me\nIt crashes\n").unwrap();
    let outcome = machine.line("sheet in.txt --preset triage -o out.txt");
    assert!(outcome.stderr.contains("2 of 2 rows"), "{outcome:?}");
    let written = fs::read_to_string(machine.path("out.txt")).unwrap();
    assert!(written.contains("\"Hi, refund me\"\t"), "{written}");
}

#[test]
fn flags_settle_how_a_file_is_read() {
    let machine = machine_with("a,b;c\nd,e;f\n");
    let split = rows(&machine, "--separator ; --header-row 1 --column c");
    assert_eq!(split[0]["a,b"], "d,e");
    assert_eq!(rows(&machine, "--separator comma --header-row 0").len(), 2);
}

#[test]
fn a_long_row_is_reported_unless_all_of_it_is_read() {
    let machine = machine_with(&format!("text\nshort\n{}\n", "some notes ".repeat(200)));
    let said = |flags| machine.line(&format!("{SHEET} -o out.csv{flags}")).stderr;
    assert!(said("").contains("1 of 2 rows are longer"));
    let whole = said(" --read-all");
    assert!(
        whole.contains("Wrote") && !whole.contains("longer"),
        "{whole}"
    );
}

#[test]
fn a_bad_output_is_refused_before_a_server_starts() {
    let machine = Machine::new();
    let input = machine.path("in.csv");
    fs::write(&input, "text\nhi\n").unwrap();
    fs::create_dir(machine.path("dir.csv")).unwrap();
    fs::hard_link(&input, machine.path("hard.csv")).unwrap();
    let refuses = |out: &str, why| machine.line(&format!("{SHEET} -o {out}")).fails(2, why);
    for out in ["in.csv", "dir.csv/../in.csv", "hard.csv"] {
        refuses(out, "never overwritten");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("in.csv", machine.path("soft.csv")).unwrap();
        refuses("soft.csv", "never overwritten");
    }
    refuses("dir.csv", "not an ordinary file");
    refuses("new.csv/", "names a folder");
    refuses("out", "must end in");
    assert_eq!(fs::read_to_string(input).unwrap(), "text\nhi\n");
    assert!(!machine.home().exists());
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_is_done_for_the_same_command() {
    use std::io::{BufRead, BufReader};
    use std::process::Command;

    let texts: String = (0..400).map(|row| format!("ticket {row}\n")).collect();
    let machine = machine_with(&format!("text\n{texts}"));
    let line = format!("{SHEET} -o out.csv");
    let args: Vec<_> = line.split(' ').collect();
    let mut child = machine.command(&args).spawn().unwrap();
    let said = BufReader::new(child.stderr.take().unwrap());
    let mut said = said.lines().map(Result::unwrap);
    assert!(said.any(|line| line.ends_with(" left")));
    let interrupt = format!("kill -INT {}", child.id());
    Command::new("sh")
        .args(["-c", &interrupt])
        .status()
        .unwrap();
    assert!(said.any(|line| line.contains("of 400 rows are answered")));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(!machine.path("out.csv").exists());
    assert_eq!(machine.sheets_kept(), 1);

    let again = machine.line(&line);
    assert!(again.stderr.contains("Going on"), "{again:?}");
    again.ok();
    let written = fs::read_to_string(machine.path("out.csv")).unwrap();
    let rows = written.lines().skip(1);
    assert!(
        rows.map(|row| row.split(',').next().unwrap())
            .eq(texts.lines())
    );
    assert_eq!(machine.sheets_kept(), 0);
}
