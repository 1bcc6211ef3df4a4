//! Budgets, and what a plan says about the cuts that it made.

use std::ops::Range;

use gavel_decision::{Json, Precision, Questions};
use gavel_engine::{CutOptions, PlanError, PlanOptions};

use crate::support::{choice, load, only, questions};

fn max_len(tokens: usize) -> PlanOptions {
    PlanOptions {
        max_len: Some(tokens),
        ..PlanOptions::default()
    }
}

fn characters(text: &str, range: Range<usize>) -> String {
    text.chars().skip(range.start).take(range.len()).collect()
}

#[test]
fn a_short_state_is_held_whole() {
    for name in ["laya-en", "nli-deberta"] {
        let planner = load(name, Precision::Fp32).planner();
        let plan = planner
            .plan(
                &" Café [MASK] ☕ ".into(),
                &questions(),
                &PlanOptions::default(),
            )
            .unwrap();
        for question in plan.questions() {
            assert_eq!(
                (question.state_tokens_dropped, &question.state_chars),
                (0, &(0..15))
            );
        }
    }
}

#[test]
fn the_characters_of_a_cut_state_give_the_same_row() {
    let planner = load("laya-en", Precision::Fp32).planner();
    let text = format!("é[MASK]é[MASK]{}", "and the order is late ".repeat(100));
    let question = only(choice(&["yes", "no"]));
    let cut = planner
        .plan(&text.as_str().into(), &question, &max_len(100))
        .unwrap();
    assert_eq!(cut.input_tokens(), 100);

    let held = characters(&text, cut.questions()[0].state_chars.clone());
    let again = planner
        .plan(&held.into(), &question, &PlanOptions::default())
        .unwrap();
    assert_eq!(again.rows()[0].ids(), cut.rows()[0].ids());
    let dropped = cut.state_tokens() - again.state_tokens();
    assert_eq!(cut.questions()[0].state_tokens_dropped, dropped);
}

#[test]
fn laya_keeps_the_end_of_an_array() {
    let state = Json::Array(vec!["the order is late".into(); 300]);
    let planner = load("laya-en", Precision::Fp32).planner();
    let plan = planner
        .plan(&state, &questions(), &PlanOptions::default())
        .unwrap();
    let held = plan.rows()[0].state_chars();
    assert!(held.start > 0);
    assert_eq!(held.end, state.to_text().chars().count());
}

#[test]
fn options_cut_until_they_are_identical_are_reported() {
    let mut labels: Vec<String> = (0..9)
        .map(|n| format!("the order is late again {n}"))
        .collect();
    labels.push("refund".into());
    let budget = PlanOptions {
        head_max_len: Some(56),
        ..PlanOptions::default()
    };
    let planner = load("laya-en", Precision::Fp32).planner();
    let plan = planner
        .plan(&"Hello".into(), &only(choice(&labels)), &budget)
        .unwrap();
    let expected = CutOptions {
        total: 10,
        distinct: 2,
        tokens_per_option: Some(4),
    };
    assert_eq!(plan.questions()[0].cut_options, Some(expected));
}

#[test]
fn what_cannot_fit_is_refused() {
    let (laya, nli) = (
        load("laya-en", Precision::Fp32),
        load("nli-deberta", Precision::Fp32),
    );
    let state = "the order is late".into();

    let labels: Vec<String> = (0..200).map(|n| format!("option number {n}")).collect();
    let error = laya
        .planner()
        .plan(&state, &only(choice(&labels)), &PlanOptions::default())
        .unwrap_err();
    // After CLS, eight tokens of prompt and SEP, markers fall at 10, 14, ... 510.
    let question = "only".to_owned();
    assert_eq!(
        error,
        PlanError::TooManyOptions {
            question,
            options: 200,
            fit: 126,
            max_len: 512
        }
    );

    let long = only(choice(&["word ".repeat(600)]));
    let error = nli
        .planner()
        .plan(&state, &long, &PlanOptions::default())
        .unwrap_err();
    assert_eq!(
        error,
        PlanError::QuestionTooLong {
            question: "only".into()
        }
    );

    let budget = PlanOptions {
        max_state_tokens: Some(2),
        ..PlanOptions::default()
    };
    let error = nli
        .planner()
        .plan(&state, &questions(), &budget)
        .unwrap_err();
    assert!(matches!(error, PlanError::StateTooLong { max: 2, .. }));
}

#[test]
fn every_budget_is_refused_or_kept() {
    let state = "the order is late ".repeat(200).into();
    for name in ["laya-parallel", "nli-deberta"] {
        let mut model = load(name, Precision::Int8);
        for tokens in (0..70).chain([usize::MAX]) {
            let budget = PlanOptions {
                head_max_len: Some(tokens),
                ..max_len(tokens)
            };
            match model
                .planner()
                .plan(&state, &only(choice(&["yes", "no thanks"])), &budget)
            {
                Ok(plan) => {
                    assert!(plan.rows().iter().all(|row| row.len() <= tokens));
                    let rows: Vec<_> = plan
                        .rows()
                        .iter()
                        .map(|row| row.clone().with_state_vector(0))
                        .collect();
                    assert_eq!(plan.read(&model.run(&rows).unwrap())[0].logits.len(), 2);
                }
                Err(error) => assert!(tokens < 60, "{error}"),
            }
        }
    }
}

#[test]
fn no_questions_need_no_pass() {
    let mut model = load("nli-deberta", Precision::Fp32);
    let plan = model
        .planner()
        .plan(&"".into(), &Questions::new(), &PlanOptions::default())
        .unwrap();
    assert_eq!(plan.read(&model.run(plan.rows()).unwrap()), []);
}

#[test]
fn huge_instructions_are_refused_before_each_option_repeats_them() {
    // The tokenizer makes one unknown token of them, so only their size stands in the way.
    let mut question = choice(&["a", "b"]);
    question.instructions = "\u{10400}".repeat(5_000).into();
    let planner = load("nli-deberta", Precision::Fp32).planner();
    let plan = planner.plan(&"late".into(), &only(question), &PlanOptions::default());
    assert!(matches!(plan, Err(PlanError::QuestionTooLong { .. })));
}

#[test]
fn a_long_state_is_counted_exactly_near_its_limit_and_estimated_far_past_it() {
    let planner = load("laya-en", Precision::Fp32).planner();
    let plan = |state: &str, max_state_tokens| {
        let budget = PlanOptions {
            max_state_tokens,
            ..PlanOptions::default()
        };
        planner.plan(&state.into(), &questions(), &budget)
    };
    let state = "the order is late ".repeat(4_000);
    let tokens = plan(&state, None).unwrap().state_tokens();
    assert!(plan(&state, Some(tokens)).is_ok());
    let max = tokens - 1;
    let refusal = plan(&state, Some(max)).unwrap_err();
    assert_eq!(refusal, PlanError::StateTooLong { tokens, max });

    // Each of these bytes is a token. The sparser words at the end are never reached.
    let state = "\u{1}".repeat(100_000) + &state;
    let (tokens, max) = (state.len(), 20_000);
    let refusal = plan(&state, Some(max)).unwrap_err();
    assert_eq!(refusal, PlanError::StateTooLong { tokens, max });
}
