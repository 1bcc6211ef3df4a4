//! Accuracy on labelled texts in int8, and how far int8 strays from fp32.
//!
//! `cargo xtask verify --only accuracy` runs it on the file of `tests/reference/labelled.py`.

mod labelled;

use std::env;

use gavel_decision::{Answer, Precision};
use gavel_engine::{Backend, Compute, LoadOptions, PlanOptions, Runtime, files_in};
use labelled::{Input, Result, Task};

/// The targets were measured on other rows of the same sources.
const ALLOWANCE: f64 = 0.04;
const FP32_ROWS: usize = 300;
const LEAST_SHARE_KEPT: f64 = 0.99;
const MOST_MEAN_CHANGE: f64 = 0.01;

fn main() -> Result<()> {
    let path = env::args_os().nth(1).ok_or("usage: accuracy FILE")?;
    let input = Input::read(path.as_ref())?;
    let scratch = tempfile::tempdir()?;
    let runtime = Runtime::init(scratch.path())?;
    let files = files_in(&input.checkpoint)?;
    let load = |precision: Precision| {
        let options = LoadOptions::from(Compute::Cpu(precision.into()));
        gavel_engine::load(&runtime, &files, &options)
    };
    let (mut int8, mut fp32) = (load(Precision::Int8)?, load(Precision::Fp32)?);

    println!("The last three columns compare int8 with fp32 on the first {FP32_ROWS} rows.");
    println!("| Task | Rows | Accuracy | Target | Same answer | Mean change | Largest change |");
    println!("|---|---|---|---|---|---|---|");
    let mut missed = Vec::new();
    let (mut all_kept, mut all_changes) = (Vec::new(), Vec::new());
    for task in &input.tasks {
        let answers = answer(&mut *int8, task, task.examples.len())?;
        let marked = answers.iter().zip(&task.examples);
        let accuracy = mean(marked.map(|(answer, (_, right))| answer.top() == *right));

        let exact = answer(&mut *fp32, task, FP32_ROWS)?;
        let pairs = answers.iter().zip(&exact);
        let kept = mean(pairs.clone().map(|(a, b)| a.top() == b.top()));
        let changes = pairs.map(|(a, b)| largest_change(a, b));
        let change = mean(changes.clone());
        println!(
            "| {} | {} | {accuracy:.3} | {:.3} | {:.1}% | {change:.4} | {:.4} |",
            task.name,
            answers.len(),
            task.target,
            100.0 * kept,
            changes.fold(0.0, f32::max),
        );
        all_kept.push(kept);
        all_changes.push(change);
        if accuracy < task.target - ALLOWANCE {
            missed.push(task.name.as_str());
        }
    }
    let (kept, change) = (mean(all_kept.into_iter()), mean(all_changes.into_iter()));
    println!("| all | | | | {:.1}% | {change:.4} | |", 100.0 * kept);
    if kept < LEAST_SHARE_KEPT || change > MOST_MEAN_CHANGE {
        missed.push("int8");
    }
    if missed.is_empty() {
        return Ok(());
    }
    Err(format!("below target, or too far from fp32: {}", missed.join(", ")).into())
}

/// Answers the task's first `rows` texts, one request at a time.
fn answer(model: &mut dyn Backend, task: &Task, rows: usize) -> Result<Vec<Answer>> {
    let questions = task.questions()?;
    let kind = questions[0].kind();
    let planner = model.planner();
    let mut answers = Vec::new();
    for (text, _) in task.examples.iter().take(rows) {
        let plan = planner.plan(&text.as_str().into(), &questions, &PlanOptions::default())?;
        let logits = &plan.read(&model.run(plan.rows())?)[0].logits;
        answers.push(Answer {
            kind,
            probabilities: model.info().calibration.probabilities(kind, logits),
            act_probability: None,
        });
    }
    Ok(answers)
}

fn largest_change(a: &Answer, b: &Answer) -> f32 {
    let pairs = a.probabilities.iter().zip(&b.probabilities);
    pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

fn mean(values: impl ExactSizeIterator<Item: Into<f64>>) -> f64 {
    let count = values.len() as f64;
    values.map(Into::into).sum::<f64>() / count
}
