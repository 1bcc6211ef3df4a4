//! A model's self-check, as `/api/show` tells of it.

use gavel_api::Open::Known;
use gavel_api::{CheckState, SelfCheck, SelfCheckReport, Time, Trial};
use gavel_decision::round4;
use gavel_service as service;

pub(super) fn render(check: service::SelfCheck, choice: service::Choice) -> SelfCheck {
    let (state, error, report) = match check {
        service::SelfCheck::Pending => (CheckState::Pending, None, None),
        service::SelfCheck::Skipped => (CheckState::Skipped, None, None),
        service::SelfCheck::Failed(error) => (CheckState::Failed, Some(error), None),
        service::SelfCheck::Done(report) => (CheckState::Done, None, Some(report)),
    };
    SelfCheck {
        state: Known(state),
        error,
        scheme: choice.compute.scheme().into(),
        device: choice.compute.device(),
        fallback_reason: choice.reason,
        verdict: report.map(|report| SelfCheckReport {
            cpu: report.machine.cpu.clone(),
            engine_version: report.machine.engine_version,
            checked_at: Time(report.checked_at),
            questions: report.questions,
            trials: report.trials.iter().cloned().map(trial).collect(),
        }),
    }
}

fn trial(trial: service::Trial) -> Trial {
    Trial {
        device: trial.device,
        scheme: trial.scheme,
        passed: trial.passed,
        mean_change: trial.mean_change.map(round4),
        flips: trial.flips,
        milliseconds: trial.milliseconds,
        error: trial.error,
    }
}
