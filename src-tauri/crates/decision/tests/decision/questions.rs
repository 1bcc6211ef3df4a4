use gavel_decision::{Json, Problem, parse_questions};

use crate::parse;

#[test]
fn questions_keep_their_order_and_default_to_their_id() {
    let questions = parse_questions(&parse(
        r#"{"z": {"type": "choice", "criteria": ["a", "b", "a"]},
            "is_spam": {"type": "noul", "instructions": null, "criteria": {"maybe": 1}}}"#,
    ))
    .unwrap();
    assert_eq!(Vec::from_iter(questions.keys()), ["z", "is_spam"]);
    assert_eq!(questions["z"].option_count(), 2);
    assert_eq!(questions["is_spam"].instructions, Json::from("is_spam"));
}

#[test]
fn every_problem_is_listed_with_its_place() {
    let problems = parse_questions(&parse(
        r#"{"a": {"type": "score", "criteria": ["only"]},
            "b": {"criteria": []},
            "c": {"type": "rank"},
            "d": {"type": "choice", "instructions": 7},
            "e": {"type": "choice", "criteria": ["x", 1]},
            "f": {"type": "noul", "criteria": {"true": false}},
            "g": 3}"#,
    ))
    .unwrap_err();
    let lines: Vec<_> = problems
        .iter()
        .map(|p| format!("{} | {p}", p.kind))
        .collect();
    assert_eq!(
        lines,
        [
            "too_short | questions.a.score.criteria: List should have at least 2 items after validation, not 1",
            "union_tag_not_found | questions.b: Unable to extract tag using discriminator 'type'",
            "union_tag_invalid | questions.c: Input tag 'rank' found using 'type' does not match any of the expected tags: 'choice', 'score', 'noul'",
            "json_type | questions.d.choice.instructions: Input should be a string, an object or an array",
            "missing | questions.d.choice.criteria: Field required",
            "string_type | questions.e.choice.criteria.1: Input should be a valid string",
            "json_type | questions.f.noul.criteria.true: Input should be a string, an object or an array",
            "dict_type | questions.g: Input should be a valid dictionary",
        ]
    );
    let context = r#"{"field_type": "List", "min_length": 2, "actual_length": 1}"#;
    assert_eq!(problems[0].context.as_deref(), Some(&parse(context)));
}

#[test]
fn no_questions_is_too_few() {
    assert_eq!(
        Problem::summary(&parse_questions(&parse("{}")).unwrap_err()),
        "questions: Dictionary should have at least 1 item after validation, not 0"
    );
}

#[test]
fn a_long_id_is_not_repeated_whole_in_every_problem() {
    let id = "€".repeat(10_000);
    let questions = format!(r#"{{"{id}": {{"type": "choice", "criteria": [1, 2]}}}}"#);
    let problems = parse_questions(&parse(&questions)).unwrap_err();
    let cut = "€".repeat(256 / 3);
    assert_eq!(
        problems[1].to_string(),
        format!("questions.{cut}.choice.criteria.1: Input should be a valid string")
    );
}

#[test]
fn the_refusal_of_a_huge_request_is_short() {
    let wrong = format!(r#"{{"type": "choice", "criteria": {:?}}}"#, [0; 250]);
    let questions = Vec::from_iter((0..256).map(|id| format!(r#""{id}": {wrong}"#)));
    let problems = parse_questions(&parse(&format!("{{{}}}", questions.join(",")))).unwrap_err();
    assert_eq!(problems.len(), Problem::MAX_LISTED);

    let long_type = format!(r#"{{"q": {{"type": "{}"}}}}"#, "語".repeat(100_000));
    let problems = parse_questions(&parse(&long_type)).unwrap_err();
    assert!(format!("{problems:?}").len() < 2000);
}
