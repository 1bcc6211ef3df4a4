//! Pooling a long text's windows. The expected values follow from averaging odds by hand.

use gavel_decision::{Answer, QuestionType, pool_windows};
use proptest::prelude::*;

use crate::seeded;

fn window(
    kind: QuestionType,
    probabilities: &[f32],
    support: Option<f32>,
) -> (Answer, Option<f32>) {
    let answer = Answer {
        kind,
        probabilities: probabilities.to_vec(),
        act_probability: None,
    };
    (answer, support)
}

fn noul(yes: f32) -> (Answer, Option<f32>) {
    window(QuestionType::Noul, &[1.0 - yes, yes], None)
}

#[track_caller]
fn assert_pools_to(windows: &[(Answer, Option<f32>)], expected: &[f32], deciding: usize) {
    let (answer, found) = pool_windows(windows).unwrap();
    let gaps = answer.probabilities.iter().zip(expected);
    assert!(
        gaps.map(|(a, b)| (a - b).abs()).all(|gap| gap < 1e-3),
        "{answer:?}"
    );
    assert_eq!(found, deciding);
}

#[test]
fn a_lukewarm_window_among_many_is_chance_and_a_sure_one_is_not() {
    let among_39 = |yes| [vec![noul(0.0); 39], vec![noul(yes)]].concat();
    // Odds of 4 and of 999, over 40 windows.
    assert_pools_to(&among_39(0.8), &[1.0 / 1.1, 0.1 / 1.1], 39);
    assert_pools_to(&among_39(0.999), &[1.0 / 25.975, 24.975 / 25.975], 39);
}

#[test]
fn each_option_of_a_multi_may_be_found_in_another_window() {
    let multi = |probabilities: [f32; 2]| window(QuestionType::Multi, &probabilities, None);
    assert_pools_to(
        &[multi([0.0, 0.8]), multi([0.9, 0.0])],
        &[4.5 / 5.5, 2.0 / 3.0],
        1,
    );
}

#[test]
fn windows_that_disagree_on_a_choice_count_by_their_support() {
    let choice = |first: f32, support: f32| {
        window(
            QuestionType::Choice,
            &[first, 1.0 - first],
            Some(support.ln()),
        )
    };
    // Their options' weights are 9 and 1, and 3 and 27.
    assert_pools_to(&[choice(0.9, 9.0), choice(0.1, 27.0)], &[0.3, 0.7], 1);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn equal_windows_keep_their_answer(kind in 0..3_usize, first in 0.0..=1.0_f32, count in 1..50_usize) {
        let one = window(QuestionType::ALL[kind], &[first, 1.0 - first], None);
        let (answer, _) = pool_windows(&vec![one; count]).unwrap();
        prop_assert!((answer.probabilities[0] - first).abs() < 1e-5);
    }
}
