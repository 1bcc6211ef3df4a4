//! The blend, on made-up vectors in which a text means its first letter.

use gavel_decision::blend::{Learner, Syllabus, Vectors, words_of};
use gavel_decision::{Question, parse_questions};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{parse, seeded};

fn encode(text: &str) -> Vectors {
    let text = text.trim_start_matches("This text is about ");
    let first = text.bytes().next().map(|letter| usize::from(letter) % 26);
    let vector = (0..26).map(|at| f32::from(Some(at) == first));
    Vectors {
        meanings: vec![vector.collect()],
        inner: None,
    }
}

fn question(value: Value) -> Question {
    parse_questions(&parse(&json!({"q": value}).to_string())).unwrap()[0].clone()
}

fn learn(value: Value) -> Learner {
    let question = question(value);
    let syllabus = Syllabus::new(&question, question.examples.iter().cloned());
    let vectors = syllabus.texts().into_iter().map(encode).collect();
    syllabus.learn(vectors)
}

fn answer(learner: &Learner, text: &str, odds: &[f32]) -> Vec<f32> {
    learner
        .look(text, &encode(text))
        .answer(odds)
        .0
        .probabilities
}

fn fruit(examples: Value) -> Value {
    json!({"type": "choice", "criteria": ["apples", "berries", "cherries"], "examples": examples})
}

#[test]
fn a_record_is_read_as_its_values() {
    let record =
        parse(r#"{"title": "Late", "tags": ["a", null], "paid": true, "more": {"sum": 3}}"#);
    assert_eq!(words_of(&record), "Late\na\npaid: true\nsum: 3");
}

#[test]
fn one_example_moves_texts_like_it_and_leaves_the_others() {
    let plain = learn(fruit(json!([])));
    let taught = learn(fruit(
        json!([{"state": "quince jam", "answer": "cherries"}]),
    ));
    assert!(answer(&plain, "quince tart", &[])[2] < 0.5);
    assert!(answer(&taught, "quince tart", &[])[2] > 0.5);
    assert!(answer(&taught, "a tart", &[])[0] > 0.9);
}

#[test]
fn a_corrected_text_gets_its_latest_correction_whatever_the_nli_model_says() {
    let examples = [("Not  URGENT", true), ("not urgent", false)]
        .map(|(state, answer)| json!({"state": state, "answer": answer}));
    let learner = learn(json!({"type": "noul", "examples": examples}));
    assert_eq!(learner.examples(), 1);
    assert!(answer(&learner, "Not urgent", &[12.0])[0] >= 0.99);
}

#[test]
fn examples_of_one_answer_do_not_silence_the_other() {
    let examples =
        Vec::from_iter((0..20).map(|at| json!({"state": format!("hello {at}"), "answer": false})));
    let learner = learn(json!({"type": "noul", "examples": examples}));
    assert!(answer(&learner, "win a prize", &[10.0])[1] > 0.5);
}

#[test]
fn the_nli_model_judges_a_shortlist_that_never_holds_otherwise() {
    let mut options = Vec::from_iter(('a'..='t').map(|letter| format!("{letter}_{letter}")));
    options.push("kind of other".into());
    let learner = learn(
        json!({"type": "choice", "instructions": "Which?", "criteria": options, "otherwise": "kind of other"}),
    );
    let claims = learner.look("kale", &encode("kale")).claims();
    assert_eq!(
        (claims.len(), &*claims[0]),
        (7, "The answer to \"Which?\" is: k k")
    );
    assert!(claims.iter().all(|claim| !claim.contains("other")));
    assert!(answer(&learner, "kale", &[4.0, -8.0])[10] > 0.9);
    let denied = answer(&learner, "zucchini", &[-8.0; 7]);
    assert!(denied[..20].iter().all(|&rival| rival < denied[20]));
}

#[test]
fn a_multis_options_do_not_compete() {
    let learner = learn(json!({"type": "multi", "criteria": ["apples", "berries", "cherries"]}));
    let chosen = |odds| {
        answer(&learner, "zest", odds)
            .iter()
            .filter(|&&p| p > 0.5)
            .count()
    };
    assert_eq!(
        [
            chosen(&[-8.0; 3]),
            chosen(&[6.0, 6.0, -8.0]),
            chosen(&[6.0; 3])
        ],
        [0, 2, 3]
    );
}

#[test]
fn examples_beyond_one_fit_all_count() {
    let mut examples =
        Vec::from_iter((0..1_050).map(|at| json!({"state": format!("a{at}"), "answer": "apples"})));
    examples.extend([1, 2].map(|at| json!({"state": format!("quince {at}"), "answer": "berries"})));
    assert!(answer(&learn(fruit(json!(examples))), "quince", &[])[1] > 0.9);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_examples_give_probabilities_that_ignore_the_order_of_options(
        examples in prop::collection::vec(("\\PC{0,12}", 0..3_usize), 0..8),
        text in "\\PC{0,12}",
        has_otherwise: bool,
    ) {
        let labels = ["apples", "berries", "cherries"];
        let examples = examples.iter().map(|(state, at)| json!({"state": state, "answer": labels[*at]}));
        let mut asked = fruit(examples.collect());
        asked["otherwise"] = json!(has_otherwise.then_some("berries"));
        let forward = answer(&learn(asked.clone()), &text, &[]);
        asked["criteria"] = json!(["cherries", "berries", "apples"]);
        let backward = answer(&learn(asked), &text, &[]);
        prop_assert!((forward.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        prop_assert!(forward.iter().zip(backward.iter().rev()).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}
