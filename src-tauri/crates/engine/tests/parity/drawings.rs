//! The real SmolVLM on drawings, whose colours and shapes are known.

use std::collections::BTreeMap;

use gavel_engine::{Compute, LoadOptions, Scheme};
use serde::Deserialize;

use crate::large::generated;
use crate::reference::RUNTIME;
use crate::request::Request;

#[derive(Deserialize)]
struct Drawing {
    images: Vec<String>,
    request: String,
    /// The number of each question's right option.
    right: BTreeMap<String, usize>,
}

#[test]
#[ignore = "needs large weights; run by `cargo xtask verify`"]
fn smolvlm_gets_nine_in_ten_colours_and_shapes_right() {
    let reference = generated::<Drawing>("drawings");
    for scheme in [Scheme::Int8, Scheme::Fp32] {
        let options = LoadOptions::from(Compute::Cpu(scheme));
        let mut model = gavel_engine::load(&RUNTIME, &reference.files(), &options).unwrap();
        let mut right = BTreeMap::new();
        for drawing in &reference.cases {
            let (asked, pictures) = (
                Request::parse(&drawing.request),
                reference.pictures(&drawing.images),
            );
            let planner = model.planner();
            let plan = planner.plan_with_pictures(
                &asked.state,
                &pictures,
                &asked.questions,
                &asked.budget,
            );
            let plan = plan.unwrap();
            let scores = plan.read(&model.run(plan.rows()).unwrap());
            for (id, scores) in asked.questions.keys().zip(scores) {
                let own = scores.logits[drawing.right[id]];
                let is_top = scores.logits.iter().filter(|&&other| other >= own).count() == 1;
                *right.entry(id.clone()).or_insert(0) += usize::from(is_top);
            }
        }
        let count = reference.cases.len();
        println!("\nsmolvlm in {scheme}, right of {count} drawings: {right:?}");
        assert!(count >= 60);
        assert!(10 * right["colour"] >= 9 * count && 10 * right["shape"] >= 9 * count);
        assert!(10 * right.values().sum::<usize>() >= 9 * count * right.len());
    }
}
