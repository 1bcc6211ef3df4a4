//! Runs the probe in each way that a model could run, with one in memory at a time.

use std::time::Duration;

use gavel_api::Trial;
use gavel_engine::{Accelerator, Compute, EngineError, Probe, ProbeAnswers, Row, Scheme};
use jiff::Timestamp;

use super::report::{Machine, SelfCheckReport};
use crate::runner::LoadSpec;

pub(super) struct Trials<'a> {
    pub spec: &'a LoadSpec,
    /// Asked before each load and each of the probe's requests.
    pub is_wanted: &'a dyn Fn() -> bool,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Stop {
    #[error("it is no longer wanted")]
    Unwanted,
    #[error("the model has room for none of the built-in questions")]
    NoRoom,
    #[error(transparent)]
    Engine(#[from] EngineError),
}

struct Run {
    answers: ProbeAnswers,
    questions: usize,
    time: Duration,
}

impl Trials<'_> {
    pub fn run(
        &self,
        accelerators: &[Accelerator],
        earlier: Option<&SelfCheckReport>,
    ) -> Result<SelfCheckReport, Stop> {
        let mut accelerated = Vec::new();
        for compute in accelerators.iter().flat_map(|&it| Compute::on(it, None)) {
            accelerated.push((compute, self.attempt(compute)?));
        }
        // An accelerator that still does not work is no reason to measure the CPU again.
        if let Some(earlier) = earlier
            && accelerated.iter().all(|(_, run)| run.is_err())
        {
            let mut report = earlier.clone();
            let devices: Vec<_> = accelerators.iter().map(ToString::to_string).collect();
            (report.trials).retain(|trial| !devices.contains(&trial.device));
            let errors = accelerated.iter();
            let errors = errors.filter_map(|(compute, run)| Some((compute, run.as_ref().err()?)));
            (report.trials).extend(errors.map(|(&compute, error)| failed(compute, error)));
            return Ok(report);
        }

        let reference = self.probe(Compute::REFERENCE)?;
        let judge = |compute, run: &Result<Run, EngineError>| match run {
            Ok(run) => run.against(&reference, compute),
            Err(error) => failed(compute, error),
        };
        let mut trials = vec![reference.against(&reference, Compute::REFERENCE)];
        let mut cpu_scheme = Scheme::Fp32;
        for &scheme in Scheme::quick_ones() {
            let trial = judge(Compute::Cpu(scheme), &self.attempt(Compute::Cpu(scheme))?);
            let passed = trial.passed;
            trials.push(trial);
            if passed {
                cpu_scheme = scheme;
                break;
            }
        }
        for (compute, run) in &accelerated {
            trials.push(judge(*compute, run));
        }
        Ok(SelfCheckReport {
            machine: Machine::this().clone(),
            checked_at: Timestamp::now(),
            questions: reference.questions,
            cpu_scheme,
            trials,
        })
    }

    /// The inner error counts against that way of computing. A lack of disk or of free memory may pass, so it
    /// stops the check instead.
    fn attempt(&self, compute: Compute) -> Result<Result<Run, EngineError>, Stop> {
        let may_pass = |error: &EngineError| {
            matches!(error, EngineError::Io { .. } | EngineError::TooLarge { .. })
        };
        match self.probe(compute) {
            Err(Stop::Engine(error)) if !may_pass(&error) => Ok(Err(error)),
            other => other.map(Ok),
        }
    }

    fn probe(&self, compute: Compute) -> Result<Run, Stop> {
        let go_on = || (self.is_wanted)().then_some(()).ok_or(Stop::Unwanted);
        go_on()?;
        let mut model = match compute {
            Compute::REFERENCE => self.spec.load_reference()?,
            _ => self.spec.load_backend(compute)?,
        };
        // The report holds for the whole checkpoint, so a created model's own calibration is left out.
        let manifest = &self.spec.model.manifest;
        let published = (manifest.calibration.clone()).filter(|_| manifest.parent.is_none());
        let probe = Probe::new(&model.planner(), published);
        if probe.questions() == 0 {
            return Err(Stop::NoRoom);
        }
        let mut run = |rows: &[Row]| {
            go_on()?;
            let (outputs, time) = self.spec.in_turn(compute, || model.run(rows));
            Ok::<_, Stop>((outputs?, time))
        };
        let mut total = Duration::ZERO;
        let answers = probe.answer(|rows| {
            if total.is_zero() {
                // The first pass also sets a device up, so it is not timed.
                run(&rows[..1])?;
            }
            let (outputs, time) = run(rows)?;
            total += time;
            Ok::<_, Stop>(outputs)
        })?;
        Ok(Run {
            answers,
            questions: probe.questions(),
            time: total,
        })
    }
}

impl Run {
    fn against(&self, reference: &Run, compute: Compute) -> Trial {
        let drift = self.answers.drift_from(&reference.answers);
        Trial {
            passed: drift.is_acceptable(),
            mean_change: Some(drift.mean_change),
            flips: Some(drift.flips),
            milliseconds: Some(self.time.as_millis() as u64),
            ..trial_of(compute)
        }
    }
}

fn failed(compute: Compute, error: &EngineError) -> Trial {
    Trial {
        error: Some(compute.failure(error)),
        ..trial_of(compute)
    }
}

fn trial_of(compute: Compute) -> Trial {
    Trial {
        device: compute.device(),
        scheme: compute.scheme().into(),
        ..Trial::default()
    }
}
