use gavel_decision::QuestionType::{Choice, Noul, Score};
use gavel_decision::{Answer, Calibration, QuestionType, round_shares, round4};
use proptest::prelude::*;

use crate::{parse, seeded};

fn answer(kind: QuestionType, probabilities: &[f32]) -> Answer {
    Answer {
        kind,
        probabilities: probabilities.to_vec(),
        act_probability: None,
    }
}

#[test]
fn figures_match_the_examples_in_the_contracts() {
    let score = answer(Score, &[0.1203, 0.5612, 0.3185]);
    assert_eq!(round4(score.expected_value()), 1.1982);
    assert_eq!(round4(score.confidence()), 0.3418);
    let choice = answer(Choice, &[0.9519, 0.0327, 0.0154]);
    assert!((choice.laya_confidence() - 0.797).abs() < 2e-4);
    assert_eq!(answer(Noul, &[0.75, 0.25]).laya_confidence(), 0.75);
    assert_eq!(answer(Choice, &[0.2, 0.4, 0.4]).top(), 1);
    assert_eq!(answer(Choice, &[1.0]).laya_confidence(), 1.0);
}

#[test]
fn rounding_is_pythons() {
    assert_eq!(
        [0.03125, 0.09375, 0.00005, 0.12345].map(round4),
        [0.0312, 0.0938, 0.0001, 0.1235]
    );
}

#[test]
fn a_bucket_beats_its_type_and_temperatures_are_clamped() {
    let calibration = Calibration::from_checkpoint(&parse(
        r#"{"temperature": [1.6, "x", 9], "temperature_by_options": {"choice:2": 1.9, "choice:11+": 0.1}}"#,
    ));
    for (kind, options, expected) in [
        (Choice, 1, 1.9),
        (Choice, 2, 1.9),
        (Choice, 10, 1.6),
        (Choice, 11, 0.5),
        (Score, 3, 1.0),
        (Noul, 2, 5.0),
    ] {
        assert_eq!(calibration.temperature(kind, options), expected);
    }
}

#[test]
fn a_users_calibration_lists_every_problem() {
    let text = r#"{"temperature": [0, "x"], "temperature_by_options": {"choice:4": 1}}"#;
    let problems = Calibration::parse(&parse(text)).unwrap_err().0;
    let kinds: Vec<_> = problems.iter().map(|problem| problem.kind).collect();
    assert_eq!(kinds, ["calibration", "float_type", "calibration"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_logits_give_a_distribution_led_by_the_largest(
        logits in prop::collection::vec(-5000f32..5000.0, 1..40)
    ) {
        let answer = answer(Choice, &Calibration::default().probabilities(Choice, &logits));
        prop_assert!((answer.probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        prop_assert!(logits.iter().all(|&logit| logit <= logits[answer.top()]));
        prop_assert!((0.0..=1.0).contains(&answer.confidence()));
        prop_assert!((0.0..=1.0).contains(&answer.laya_confidence()));
    }
}

#[test]
fn a_floor_lets_a_temperature_go_down_to_a_twentieth_and_no_further() {
    let least = |floor: &str| {
        let text = format!(r#"{{"temperature": [0.001], "temperature_floor": {floor}}}"#);
        let calibration = Calibration::parse(&parse(&text)).unwrap();
        calibration.temperature(Choice, 2)
    };
    let floors = ["null", "0.2", "0.05", "-1", "9"];
    assert_eq!(floors.map(least), [0.5, 0.2, 0.05, 0.05, 0.5]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rounded_shares_add_up_to_one_and_keep_their_order(weights in prop::collection::vec(0.001_f32..1.0, 1..255)) {
        let total: f32 = weights.iter().sum();
        let shares = Vec::from_iter(weights.iter().map(|weight| weight / total));
        let rounded = round_shares(&shares);
        prop_assert!((rounded.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        for (at, (&share, &near)) in shares.iter().zip(&rounded).enumerate() {
            prop_assert!((f64::from(share) - near).abs() < 1.01e-4 && round4(near) == near);
            prop_assert!(share <= shares[0] || rounded[at] >= rounded[0]);
        }
    }
}
