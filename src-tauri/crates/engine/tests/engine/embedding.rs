//! Sentence encoders: what is refused, and how texts, windows and questions are planned.

use gavel_decision::Precision;
use gavel_engine::{PlanError, PlanOptions, inspect};
use serde_json::{Value, json};

use crate::support::{Edited, choice, fixture, load, only};

const ENCODER: &str = "embedding-bert";
/// Its `max_seq_length`, less `[CLS]` and `[SEP]`.
const ROOM: usize = 158;
/// Five tokens and 16 characters.
const SENTENCE: &str = "The app is nöt. ";

#[test]
fn other_modules_and_poolings_are_refused_by_name() {
    let edited = |name, file, edit: fn(&mut Value)| Edited::new(name).json(file, edit);
    let dense = edited(ENCODER, "modules.json", |modules| {
        modules[2] = json!({"path": "2_Dense", "type": "sentence_transformers.models.Dense"});
    });
    let foreign = edited(ENCODER, "modules.json", |modules| {
        modules[0]["type"] = json!("custom.Transformer");
    });
    let two_modes = edited(ENCODER, "1_Pooling/config.json", |config| {
        config["pooling_mode_max_tokens"] = json!(true);
    });
    let named_mode = edited(ENCODER, "1_Pooling/config.json", |config| {
        *config = json!({"pooling_mode": "lasttoken"});
    });
    let lower_case = |name| {
        edited(name, "sentence_bert_config.json", |config| {
            config["do_lower_case"] = json!(true);
        })
    };
    let cases = [
        (dense, "Dense"),
        (foreign, "custom.Transformer"),
        (two_modes, "max_tokens"),
        (named_mode, "lasttoken"),
        (lower_case("embedding-mpnet"), "do_lower_case"),
    ];
    for (checkpoint, cause) in cases {
        let error = inspect(&checkpoint.files).unwrap_err();
        assert!(error.is_unsupported(), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
    inspect(&lower_case(ENCODER).files).unwrap();
}

#[test]
fn an_nli_model_with_modules_stays_one_and_gives_no_vectors() {
    let mut files = fixture(ENCODER);
    files.extend(fixture("nli-bert"));
    assert_eq!(inspect(&files).unwrap().layout, "nli");
    let planner = load("nli-bert", Precision::Fp32).planner();
    let refusal = PlanError::NoSentenceEncoder;
    assert_eq!(planner.plan_texts(&["a"]).unwrap_err(), refusal);
    assert_eq!(planner.windows("a").unwrap_err(), refusal);
}

#[test]
fn a_text_is_cut_at_its_end_however_long_it_is() {
    let planner = load(ENCODER, Precision::Fp32).planner();
    let long = SENTENCE.repeat(40);
    let plan = planner.plan_texts(&[SENTENCE, "", &long]).unwrap();
    let found = plan.questions().iter();
    let found = found.map(|it| (it.state_tokens_dropped, it.state_chars.clone()));
    let read = 31 * 16 + "The app is".len();
    let expected = [(0, 0..16), (0, 0..0), (200 - ROOM, 0..read)];
    assert_eq!(Vec::from_iter(found), expected);
    assert_eq!(plan.state_tokens(), 205);

    for (gap, repeats) in [(0, 100_000), (40_000, 2000)] {
        let huge = " ".repeat(gap) + &SENTENCE.repeat(repeats);
        let cut = planner.plan_texts(&[&huge]).unwrap();
        assert_eq!(cut.rows()[0].ids(), plan.rows()[2].ids());
        assert_eq!(cut.questions()[0].state_chars, 0..gap + read);
        assert!(cut.state_tokens().abs_diff(5 * repeats) < repeats);
    }
}

#[test]
fn windows_are_those_of_read_all() {
    let planner = load(ENCODER, Precision::Fp32).planner();
    let options = PlanOptions {
        read_all: true,
        ..PlanOptions::default()
    };
    for (repeats, is_whole) in [(0, true), (31, true), (32, false), (200, false)] {
        let text = SENTENCE.repeat(repeats);
        let plan = planner.plan(&text.as_str().into(), &only(choice(&["a", "b"])), &options);
        let plan = plan.unwrap();
        let read = plan.questions().iter().map(|it| it.state_chars.clone());
        let windows = planner.windows(&text).unwrap();
        assert_eq!(windows, Vec::from_iter(read));
        assert_eq!(windows.len() == 1, is_whole);
        assert_eq!(windows[windows.len() - 1].end, 16 * repeats);
    }
}

#[test]
fn an_options_logit_is_twenty_times_its_cosine_with_the_state() {
    let mut model = load(ENCODER, Precision::Fp32);
    let (planner, state) = (model.planner(), "Please cancel my account");
    let questions = only(choice(&["wrong_invoice", "cancel_account"]));
    let plan = planner.plan(&state.into(), &questions, &PlanOptions::default());
    let plan = plan.unwrap();
    let logits = plan.read(&model.run(plan.rows()).unwrap()).remove(0).logits;

    let texts = planner.plan_texts(&[state, "wrong invoice", "cancel account"]);
    let texts = texts.unwrap();
    let vectors = texts.vectors(&model.run(texts.rows()).unwrap());
    for (logit, option) in logits.iter().zip(&vectors[1..]) {
        let cosine: f32 = option.iter().zip(&vectors[0]).map(|(a, b)| a * b).sum();
        assert!((logit - 20.0 * cosine).abs() < 1e-4);
    }
    assert!(logits[1] > logits[0], "shared words count: {logits:?}");
}
