use gavel_decision::check::{
    BaselineComparison, FEWEST_ROWS, Graded, GradedMulti, Report, Share, check, check_multi,
};
use proptest::prelude::*;

use crate::seeded;

/// Yes-or-no rows in groups of (confidence, right, wrong), with the two labels taking turns.
fn report(groups: &[(f32, usize, usize)]) -> Report {
    let mut rows = Vec::new();
    for &(confidence, right, wrong) in groups {
        for nth in 0..right + wrong {
            let (row, label) = (rows.len(), rows.len() % 2);
            let mut probabilities = vec![(1.0 - confidence) / 2.0; 2];
            probabilities[if nth < right { label } else { 1 - label }] += confidence;
            rows.push(Graded {
                row,
                probabilities,
                label,
            });
        }
    }
    check(&rows, 2)
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
}

/// From SciPy: `binomtest(count, of).proportion_ci(method="wilson")`.
#[test]
fn the_interval_is_wilsons() {
    for (count, of, low, high) in [
        (81, 263, 0.255289, 0.36621),
        (15, 148, 0.062386, 0.160487),
        (0, 20, 0.0, 0.161125),
        (1, 29, 0.006113, 0.171755),
        (29, 29, 0.88303, 1.0),
        (96000, 100000, 0.958768, 0.961197),
    ] {
        let interval = Share::new(count, of).interval();
        assert_near(interval.0, low);
        assert_near(interval.1, high);
    }
    assert_eq!(Share::new(0, 0).interval(), (0.0, 1.0));
}

#[test]
fn rounding_never_claims_all_or_none() {
    let shown = [0, 1, 714, 999, 1000].map(|count| Share::new(count, 1000).to_string());
    assert_eq!(shown, ["0%", "1%", "71%", "99%", "100%"]);
}

/// From scikit-learn's `confusion_matrix` and `calibration_curve(n_bins=10)`.
#[test]
fn confusion_and_calibration_match_the_reference() {
    let rows = [
        ([0.95, 0.03, 0.02], 0),
        ([0.02, 0.92, 0.06], 1),
        ([0.97, 0.01, 0.02], 2),
        ([0.1, 0.15, 0.75], 2),
        ([0.72, 0.2, 0.08], 1),
        ([0.3, 0.45, 0.25], 1),
        ([0.5, 0.25, 0.25], 2),
        ([0.01, 0.01, 0.98], 2),
    ];
    let graded = |(row, (probabilities, label)): (usize, ([f32; 3], usize))| Graded {
        row,
        probabilities: probabilities.into(),
        label,
    };
    let report = check(&Vec::from_iter(rows.into_iter().enumerate().map(graded)), 3);
    assert_eq!(report.confusion, [[1, 0, 0], [1, 2, 0], [2, 0, 2]]);
    assert_eq!(report.accuracy, Share::new(5, 8));
    assert_eq!(
        (report.commonest_label, report.guessing),
        (2, Share::new(4, 8))
    );
    let expected = [(0.475, 0.5), (0.735, 0.5), (0.955, 0.75)];
    assert_eq!(report.calibration.len(), expected.len());
    for (bin, (probability, accuracy)) in report.calibration.iter().zip(expected) {
        assert_near(bin.mean_probability, probability);
        assert_near(bin.accuracy.value(), accuracy);
    }
    assert_near(
        report.calibration_error,
        (2.0 * 0.025 + 2.0 * 0.235 + 4.0 * 0.205) / 8.0,
    );
    let mistakes: Vec<_> = report.mistakes.iter().map(|mistake| mistake.row).collect();
    assert_eq!(mistakes, [2, 4, 6]);
    assert_near(report.mistakes[0].confidence, (3.0 * 0.97 - 1.0) / 2.0);
}

#[test]
fn the_sentence_names_the_lowest_threshold_that_is_good_enough() {
    assert_eq!(
        report(&[(0.99, 40, 0), (0.8, 28, 3), (0.75, 15, 14)]).sentence,
        "At confidence 0.8 or above, Gavel answers 71% of rows and is right on 96% of those."
    );
    assert_eq!(
        report(&[(0.92, 88, 12), (0.85, 55, 45)]).sentence,
        "At confidence 0.9 or above, Gavel answers 50% of rows and is right on 88% of those."
    );
}

#[test]
fn no_threshold_comes_of_a_handful_of_rows_or_of_luck() {
    let handful = report(&[(0.99, 29, 0), (0.05, 46, 25)]);
    assert_eq!(
        handful.sentence,
        "Gavel is right on 75% of rows, and always guessing the commonest label on 50%."
    );
    assert_eq!(report(&[(0.99, 33, 7), (0.05, 42, 18)]).threshold, None);
}

#[test]
fn a_comparison_claims_no_more_than_the_rows_show() {
    for (right, wrong, comparison, says) in [
        (0, 0, BaselineComparison::TooFewRows, "none has"),
        (29, 0, BaselineComparison::TooFewRows, "29 of 29"),
        (25, 15, BaselineComparison::TooFewRows, "could be luck"),
        (
            20,
            20,
            BaselineComparison::NoBetterThanGuessing,
            "no better than guessing",
        ),
        (
            10,
            90,
            BaselineComparison::NoBetterThanGuessing,
            "right on 10%",
        ),
        (
            510,
            490,
            BaselineComparison::NoBetterThanGuessing,
            "right on 51%",
        ),
        (
            30,
            0,
            BaselineComparison::BetterThanGuessing,
            "right on 100%",
        ),
    ] {
        let report = report(&[(0.9, right, wrong)]);
        assert_eq!(report.comparison, comparison, "{right} and {wrong}");
        assert!(report.sentence.contains(says), "{}", report.sentence);
    }
    let alike = Graded {
        row: 0,
        probabilities: vec![0.1, 0.9],
        label: 1,
    };
    assert!(
        check(&vec![alike; 50], 2)
            .sentence
            .contains("the same label")
    );
}

fn any_rows() -> impl Strategy<Value = Vec<Graded>> {
    // Surer rows are more often right, and a label of 3 fits no option.
    let row = (0.0f32..=1.0, 0.0f32..1.0, 0usize..3, 0usize..4);
    proptest::collection::vec(row, 0..200).prop_map(|rows| {
        let graded = |(row, (sure, luck, answer, other)): (usize, (f32, f32, usize, usize))| {
            let mut probabilities = vec![(1.0 - sure) / 3.0; 3];
            probabilities[answer] += sure;
            let label = if luck < sure { answer } else { other };
            Graded {
                row,
                probabilities,
                label,
            }
        };
        rows.into_iter().enumerate().map(graded).collect()
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_interval_holds_its_share_and_mirrors(count in 0usize..500, rest in 0usize..500) {
        let (share, other) = (Share::new(count, count + rest), Share::new(rest, count + rest));
        let (low, high) = share.interval();
        prop_assert!(0.0 <= low && low <= share.value() && share.value() <= high && high <= 1.0);
        assert_near(low, 1.0 - other.interval().1);
    }

    #[test]
    fn every_part_counts_the_same_rows(rows in any_rows()) {
        let report = check(&rows, 3);
        let Share { count, of } = report.accuracy;
        prop_assert_eq!(of, rows.iter().filter(|row| row.label < 3).count());
        prop_assert_eq!(report.confusion.iter().flatten().sum::<usize>(), of);
        prop_assert_eq!((0..3).map(|at| report.confusion[at][at]).sum::<usize>(), count);
        prop_assert_eq!(report.calibration.iter().map(|bin| bin.accuracy.of).sum::<usize>(), of);
        prop_assert_eq!(report.mistakes.len(), (of - count).min(10));
        prop_assert!((0.0..=1.0).contains(&report.calibration_error));
        if let Some(threshold) = &report.threshold {
            prop_assert!(threshold.accuracy.of >= FEWEST_ROWS);
            prop_assert!(threshold.accuracy.value() > report.accuracy.value());
        }
        let backwards = check(&Vec::from_iter(rows.into_iter().rev()), 3);
        prop_assert_eq!((backwards.sentence, backwards.mistakes), (report.sentence, report.mistakes));
    }
}

#[test]
fn a_multis_row_is_right_only_if_every_option_is() {
    let rows = [
        ([0.75, 0.75], vec![0, 1]),
        ([0.25, 0.25], vec![]),
        ([0.75, 0.25], vec![0, 1]),
        ([1.0, 0.0], vec![1]),
    ];
    let graded = (0..)
        .zip(rows)
        .map(|(row, (probabilities, label))| GradedMulti {
            row,
            probabilities: probabilities.into(),
            label,
        });
    let report = check_multi(&Vec::from_iter(graded), 2);
    assert_eq!(
        [report.rows.accuracy, report.rows.guessing],
        [Share::new(2, 4); 2]
    );
    assert_eq!(report.sets[report.rows.commonest_label], [0, 1]);
    let counts = report
        .by_option
        .iter()
        .map(|it| [it.found, it.missed, it.extra]);
    assert_eq!(Vec::from_iter(counts), [[2, 0, 1], [1, 2, 0]]);
    assert_eq!(
        Vec::from_iter(report.rows.mistakes.iter().map(|it| it.row)),
        [3, 2]
    );
    // Five of six are right at 0.75, and none of two at 1.
    let gaps = 6.0 * (5.0 / 6.0 - 0.75) + 2.0;
    assert!((report.rows.calibration_error - gaps / 8.0).abs() < 1e-9);
}
