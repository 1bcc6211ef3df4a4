use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::*;

const GATE: &str = r#"{"questions": {"q": {"type": "noul"}},
    "outcomes": [{"name": "hit", "when": [{"pattern": "late"}]}, {"name": "miss"}]}"#;
const BY_OUTCOME: [&str; 5] = ["filter", "--preset", "gate", "--expect", "hit"];

fn with_gate() -> Machine {
    let machine = Machine::ready();
    machine
        .gavel(&["preset", "create", "gate", "-f", GATE])
        .ok();
    machine
}

#[test]
fn lines_are_kept_and_ranked_by_the_answers_of_run() {
    let machine = Machine::ready();
    let lines = [
        "refund my money\r\n",
        "  the app is broken \n",
        "hello\n",
        "what is the price\n",
    ];
    let yes = |line: &str| {
        let reply = machine.gavel(&[
            "run",
            "tiny",
            line.trim(),
            "--ask",
            "Late?",
            "--format",
            "json",
        ]);
        reply.json()["answers"]["q1"]["noul"].as_f64().unwrap()
    };
    let mut scored = lines.map(|line| (yes(line), line));
    let filter = |more: &[&str]| {
        let args = [&["filter", "--ask", "Late?"], more].concat();
        machine.pipe(&args, lines.join("\n").as_bytes()).ok()
    };
    for (flags, wanted) in [(&[][..], true), (&["--invert"], false)] {
        let kept = scored.iter().filter(|it| (it.0 > 0.5) == wanted);
        assert_eq!(filter(flags), String::from_iter(kept.map(|it| it.1)));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    assert_eq!(filter(&["--top", "2"]), [scored[0].1, scored[1].1].concat());
}

#[test]
fn a_bad_record_is_named_and_stops_no_other() {
    let machine = with_gate();
    let hit = "{\"a\": {\"b\": \"so late\"}}\n";
    let input = format!(
        "{{\"a\": {{\"b\": \"fine\"}}, \"c\": \"late\"}}\nlate\n{{}}\n{}\n{hit}",
        "x".repeat(2 << 20)
    );
    let outcome = machine.pipe(
        &[&BY_OUTCOME[..], &["--field", "a.b"]].concat(),
        input.as_bytes(),
    );
    assert_eq!(outcome.stdout, hit);
    for says in [
        "line 2 was left out: it is not JSON",
        "line 3 was left out: it has no field",
        "line 4",
        "3 of the lines",
    ] {
        assert!(outcome.stderr.contains(says), "{}", outcome.stderr);
    }
    machine
        .line("filter --preset gate --expect hot")
        .fails(2, "no outcome");
}

#[test]
fn a_line_comes_out_before_the_input_ends_and_a_closed_pipe_is_no_failure() {
    let machine = with_gate();
    let mut command = machine.command(&BY_OUTCOME);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut stdin, mut first) = (child.stdin.take().unwrap(), String::new());
    stdin.write_all(b"early\nlate\n").unwrap();
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut first)
        .unwrap();
    assert_eq!(first, "late\n");
    stdin.write_all(b"later\n").unwrap();
    assert!(child.wait().unwrap().success());
}
