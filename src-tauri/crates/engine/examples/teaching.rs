//! What a few labels gain on labelled texts, and what a head costs.
//!
//! `cargo xtask verify --only teaching` runs it on the file of `tests/reference/labelled.py`.

mod labelled;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use gavel_decision::check::Graded;
use gavel_decision::learn::{Features, Labelled, Quality, learn};
use gavel_decision::{Precision, Questions};
use gavel_engine::{
    Backend, Compute, ENGINE_VERSION, LAYOUT_VERSION, LoadOptions, PlanOptions, Runtime, files_in,
};
use labelled::{Input, Result, Task};
use serde_json::json;
use sha2::{Digest, Sha256};

const DRAWS: u64 = 5;
const SHUFFLES: u64 = 20;
const LEAST_ACCURACY: f64 = 0.88;
const MOST_CALIBRATION_ERROR: f64 = 0.06;
const MOST_LOSS: f64 = 0.01;
const MOST_SLOWDOWN: f64 = 1.05;
const TIMED_ROWS: usize = 60;

/// Means over the draws, of the rows not drawn.
#[derive(Default)]
struct Outcome {
    before: Quality,
    after: Quality,
    /// What the fit itself said that its accuracy would be.
    reported: f64,
    kept: u64,
    longest_fit: Duration,
}

fn main() -> Result<()> {
    let path = PathBuf::from(env::args_os().nth(1).ok_or("usage: teaching FILE")?);
    let input = Input::read(&path)?;
    let scratch = tempfile::tempdir()?;
    let mut options = LoadOptions::from(Compute::Cpu(Precision::Int8.into()));
    options.placement.threads = Some(1);
    let files = files_in(&input.checkpoint)?;
    let mut model = gavel_engine::load(&Runtime::init(scratch.path())?, &files, &options)?;
    let folder = path.with_file_name("features");
    let mut tasks = Vec::new();
    for task in &input.tasks {
        let features = features(&mut *model, task, &input.checkpoint, &folder)?;
        tasks.push((task, features));
    }

    let mut missed = Vec::new();
    println!("Accuracy (calibration error) on the rows not drawn; means of {DRAWS} draws.");
    println!("| Labels | Task | Base | Taught | Reported | Heads kept | Longest fit |");
    println!("|---|---|---|---|---|---|---|");
    for labels in [20, 50, 100] {
        let mut all = Outcome::default();
        for (task, features) in &tasks {
            let outcome = teach(task, features, labels)?;
            outcome.print(labels, &task.name);
            if outcome.after.accuracy < outcome.before.accuracy - MOST_LOSS {
                missed.push(format!("{} loses with {labels} labels", task.name));
            }
            all.add(&outcome, tasks.len() as f64);
        }
        all.print(labels, "mean");
        if labels == 100 && all.after.accuracy < LEAST_ACCURACY {
            missed.push(format!("accuracy is below {LEAST_ACCURACY}"));
        }
        if labels == 100 && all.after.calibration_error > MOST_CALIBRATION_ERROR {
            missed.push(format!(
                "calibration error is over {MOST_CALIBRATION_ERROR}"
            ));
        }
    }
    for (task, features) in &tasks {
        let kept = fooled(task, features);
        let slowdown = slowdown(&mut *model, task, features)?;
        println!(
            "{}: {kept} heads kept of {} on shuffled labels; a head takes {slowdown:.3} times as long",
            task.name,
            3 * SHUFFLES
        );
        if kept > 0 {
            missed.push(format!("{} gains from shuffled labels", task.name));
        }
        if slowdown > MOST_SLOWDOWN {
            missed.push(format!("{} is slowed", task.name));
        }
    }
    match missed.is_empty() {
        true => Ok(()),
        false => Err(format!("missed: {}", missed.join("; ")).into()),
    }
}

fn teach(task: &Task, features: &[Features], labels: usize) -> Result<Outcome> {
    let mut mean = Outcome::default();
    for seed in 0..DRAWS {
        let rows = shuffled(features.len(), seed);
        let (drawn, others) = rows.split_at_checked(labels).ok_or("too few rows")?;
        let started = Instant::now();
        let learned = learn(&labelled(task, features, drawn, drawn));
        let longest_fit = started.elapsed();
        let [before, after] = [None, learned.head.as_ref()].map(|head| {
            let graded = others.iter().map(|&row| {
                let own = features[row].probabilities().into_iter().map(|p| p as f32);
                let taught = head.and_then(|head| head.probabilities(&features[row]));
                Graded {
                    row,
                    probabilities: taught.unwrap_or_else(|| own.collect()),
                    label: task.examples[row].1,
                }
            });
            Quality::of(&graded.collect::<Vec<_>>())
        });
        let outcome = Outcome {
            before,
            after,
            reported: learned.estimate.after.accuracy,
            kept: learned.head.is_some().into(),
            longest_fit,
        };
        mean.add(&outcome, DRAWS as f64);
    }
    Ok(mean)
}

/// How many heads are kept when each text has another's label.
fn fooled(task: &Task, features: &[Features]) -> usize {
    let trials = (0..SHUFFLES).flat_map(|seed| [20, 50, 100].map(|labels| (seed, labels)));
    let is_kept = |&(seed, labels): &(u64, usize)| {
        let rows = shuffled(features.len(), seed);
        let labelled = labelled(task, features, &rows[..labels], &rows[labels..]);
        learn(&labelled).head.is_some()
    };
    trials.filter(is_kept).count()
}

/// The median ratio of a decision's time with a head to its time without, on one thread.
fn slowdown(model: &mut dyn Backend, task: &Task, features: &[Features]) -> Result<f64> {
    let rows: Vec<_> = (0..100).collect();
    let head = learn(&labelled(task, features, &rows, &rows)).head;
    let (questions, mut ratios) = (task.questions()?, Vec::new());
    for (row, (text, _)) in task.examples.iter().take(TIMED_ROWS).enumerate() {
        let mut seconds = [0.0; 2];
        for is_taught in [row % 2 == 0, row % 2 == 1] {
            let started = Instant::now();
            let read = read(model, &questions, text, is_taught)?;
            let head = head.as_ref().filter(|_| is_taught);
            std::hint::black_box(head.map(|head| head.probabilities(&read)));
            seconds[usize::from(is_taught)] = started.elapsed().as_secs_f64();
        }
        ratios.push(seconds[1] / seconds[0]);
    }
    ratios.sort_by(f64::total_cmp);
    Ok(ratios[ratios.len() / 2])
}

/// The texts of `rows`, with the labels of `labelled_as`.
fn labelled<'a>(
    task: &Task,
    features: &'a [Features],
    rows: &[usize],
    labelled_as: &[usize],
) -> Vec<Labelled<'a>> {
    let label = |(&row, &other): (&usize, &usize)| Labelled {
        features: &features[row],
        option: task.examples[other].1,
        is_random: true,
    };
    rows.iter().zip(labelled_as).map(label).collect()
}

fn shuffled(count: usize, seed: u64) -> Vec<usize> {
    let mut rows: Vec<_> = (0..count).collect();
    rows.sort_by_cached_key(|row| Sha256::digest(format!("{seed} {row}")).to_vec());
    rows
}

/// Reading every text takes minutes, so the result is kept in `folder`.
fn features(
    model: &mut dyn Backend,
    task: &Task,
    weights: &Path,
    folder: &Path,
) -> Result<Vec<Features>> {
    let versions = [ENGINE_VERSION, LAYOUT_VERSION];
    let key = json!([weights, versions, task.question, task.examples]).to_string();
    let path = folder.join(format!(
        "{}-{}.json",
        task.name,
        hex::encode(&Sha256::digest(key)[..8])
    ));
    if let Ok(bytes) = fs::read(&path) {
        return Ok(serde_json::from_slice(&bytes)?);
    }
    let questions = task.questions()?;
    let features = (task.examples.iter()).map(|(text, _)| read(model, &questions, text, true));
    let features = features.collect::<Result<Vec<_>>>()?;
    fs::create_dir_all(folder)?;
    fs::write(path, serde_json::to_vec(&features)?)?;
    Ok(features)
}

fn read(
    model: &mut dyn Backend,
    questions: &Questions,
    text: &str,
    with_vector: bool,
) -> Result<Features> {
    let mut plan = model
        .planner()
        .plan(&text.into(), questions, &PlanOptions::default())?;
    plan.ask_for_state_vectors(&[with_vector], model.info().layers);
    let outputs = model.run(plan.rows())?;
    let logits = &plan.read(&outputs)[0].logits;
    let vectors = plan.questions()[0].state_vectors(&outputs);
    let temperature = (model.info().calibration).temperature(questions[0].kind(), logits.len());
    Ok(Features::new(String::new(), logits, temperature, &vectors))
}

impl Outcome {
    fn add(&mut self, one: &Outcome, of: f64) {
        for (mean, one) in [(&mut self.before, one.before), (&mut self.after, one.after)] {
            mean.accuracy += one.accuracy / of;
            mean.calibration_error += one.calibration_error / of;
        }
        self.reported += one.reported / of;
        self.kept += one.kept;
        self.longest_fit = self.longest_fit.max(one.longest_fit);
    }

    fn print(&self, labels: usize, name: &str) {
        let [before, after] = [self.before, self.after]
            .map(|it| format!("{:.3} ({:.3})", it.accuracy, it.calibration_error));
        println!(
            "| {labels} | {name} | {before} | {after} | {:.3} | {} | {:.0?} |",
            self.reported, self.kept, self.longest_fit
        );
    }
}
