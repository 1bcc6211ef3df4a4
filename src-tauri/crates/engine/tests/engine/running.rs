//! Passes: mixed rows, precisions and state vectors.

use gavel_decision::Precision;
use gavel_engine::{
    Backend, Compute, Encoder, LoadOptions, Placement, PlanOptions, Planner, Row, RowOutput, Scheme,
};

use crate::support::{CHECKPOINTS, Edited, fixture, load, load_with, questions, runtime};

/// Rows of several requests and very different lengths, more than one pass holds.
pub fn mixed_rows(model: &dyn Backend) -> Vec<Row> {
    let states = [0, 30, 1, 7].map(|repeats| "I was charged twice, please help. ".repeat(repeats));
    let plan = |state: String| {
        model
            .planner()
            .plan(&state.into(), &questions(), &PlanOptions::default())
    };
    states
        .into_iter()
        .flat_map(|state| plan(state).unwrap().rows().to_vec())
        .collect()
}

/// In every scheme, on this CPU's kernels and on those that any CPU has.
fn variants() -> impl Iterator<Item = LoadOptions> {
    let options = |scheme, portable| LoadOptions {
        placement: Placement {
            compute: Compute::Cpu(scheme),
            threads: Some(2),
        },
        portable,
        ..LoadOptions::default()
    };
    Scheme::ALL
        .into_iter()
        .flat_map(move |scheme| [false, true].map(|portable| options(scheme, portable)))
}

pub fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f32::max)
}

pub fn probabilities(output: &RowOutput) -> Vec<f32> {
    let top = output.logits.iter().copied().fold(f32::MIN, f32::max);
    let weights = output.logits.iter().map(|logit| (logit - top).exp());
    let total: f32 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}

#[test]
fn a_row_does_not_depend_on_its_neighbours() {
    for name in CHECKPOINTS {
        for options in variants() {
            let mut model = load_with(name, &options);
            let mut rows = mixed_rows(&*model);
            for (index, row) in rows
                .iter_mut()
                .enumerate()
                .filter(|(index, _)| index % 3 != 0)
            {
                *row = row.clone().with_state_vector(index % 2);
            }
            for (row, together) in rows.iter().zip(model.run(&rows).unwrap()) {
                let alone = model.run(std::slice::from_ref(row)).unwrap().remove(0);
                let numbers = |output: RowOutput| -> Vec<f32> {
                    let vector = output.state_vector.unwrap_or_default();
                    output
                        .logits
                        .into_iter()
                        .chain(output.act_probability)
                        .chain(vector)
                        .collect()
                };
                let difference = largest_difference(&numbers(alone), &numbers(together));
                assert!(
                    difference < 1e-4,
                    "{name} with {options:?} moved by {difference}"
                );
            }
        }
    }
}

/// The fixtures' weights are made large, to magnify faults, and magnify rounding too.
#[test]
fn every_scheme_stays_close_to_fp32() {
    for name in CHECKPOINTS {
        let mut exact = load(name, Precision::Fp32);
        let rows = mixed_rows(&*exact);
        let expected = exact.run(&rows).unwrap();
        for options in variants() {
            let mut model = load_with(name, &options);
            let pairs = expected.iter().zip(model.run(&rows).unwrap());
            let changes =
                pairs.map(|(a, b)| largest_difference(&probabilities(a), &probabilities(&b)));
            let mean = changes.sum::<f32>() / rows.len() as f32;
            let allowed = match model.compute() {
                Compute::Cpu(Scheme::Int8 | Scheme::Mixed) => 1e-6..0.05,
                Compute::Cpu(Scheme::Int16) => 1e-8..0.002,
                _ => 0.0..0.0001,
            };
            assert!(
                allowed.contains(&mean),
                "{name} with {options:?} changed by {mean}"
            );
        }
    }
}

/// At depth 0 a token's vector depends on that token alone.
#[test]
fn a_state_vector_averages_the_state_and_nothing_else() {
    let mut model = load("laya-en", Precision::Fp32);
    let mut vectors = |state: &str, depth: usize| -> Vec<Vec<f32>> {
        let plan = model
            .planner()
            .plan(&state.into(), &questions(), &PlanOptions::default())
            .unwrap();
        let rows: Vec<Row> = plan
            .rows()
            .iter()
            .map(|row| row.clone().with_state_vector(depth))
            .collect();
        model
            .run(&rows)
            .unwrap()
            .into_iter()
            .map(|output| output.state_vector.unwrap())
            .collect()
    };
    let once = vectors(" the order", 0);
    assert!(largest_difference(&once[0], &once[2]) < 1e-5);
    assert!(largest_difference(&once[0], &vectors(" the order the order", 0)[1]) < 1e-5);
    assert!(largest_difference(&once[0], &vectors(" the refund", 0)[0]) > 0.01);
    assert!(largest_difference(&once[0], &vectors(" the order", 1)[0]) > 0.01);
    assert!(vectors("", 1)[0].iter().all(|&value| value == 0.0));

    let too_deep = mixed_rows(&*model)
        .remove(0)
        .with_state_vector(model.info().layers);
    assert!(model.run(&[too_deep]).is_err());
}

#[test]
fn an_encoder_that_was_saved_with_no_head_gives_the_same_hidden_states() {
    let headless = Edited::new("nli-bert").weights(|header, _| {
        let tensors = header.as_object().unwrap().iter();
        *header = tensors
            .map(|(name, it)| (name.trim_start_matches("bert."), it.clone()))
            .collect();
    });
    let [found, expected] = [&headless.files, &fixture("nli-bert")].map(|files| {
        let encoder = Encoder::load(&runtime(), files, &LoadOptions::default(), &[]);
        encoder.unwrap().hidden_states(&[vec![0, 9, 1]]).unwrap()
    });
    assert_eq!(found, expected);
}

const _: () = {
    const fn is_send<T: Send>() {}
    const fn is_shared<T: Send + Sync>() {}
    is_send::<Box<dyn Backend>>();
    is_shared::<Planner>();
};
