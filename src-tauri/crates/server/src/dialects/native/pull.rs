//! `POST /api/pull`: a listener on a pull job, in Ollaya's status lines.

use axum::Json as Reply;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use gavel_api::{BlobStatus, Code, PullRequest, StatusLine};
use gavel_service::{Job, JobState, Lifetime, Listener};
use gavel_store::{Phase, Progress};

use super::ndjson;
use crate::error::{ApiError, CodeExt};
use crate::guard::Caller::Client;
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::post("/api/pull", Client, pull)
            .about("Pull a model; the pull stops when its last listener leaves")
            .takes::<PullRequest>()
            .streams::<StatusLine>(ndjson::MEDIA_TYPE),
    ]
}

impl FromFields for PullRequest {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let model = fields.required("model", Fields::model);
        let _no_effect = fields.flag("insecure");
        let stream = fields.flag("stream");
        let report_check = fields.flag("report_check");
        Some(PullRequest {
            model: model?,
            stream,
            report_check,
        })
    }
}

async fn pull(app: App, Body(request): Body<PullRequest>) -> Result<Response, ApiError> {
    let mut listener = app
        .service
        .models
        .pull(&request.model, Lifetime::WhileHeard)?;
    if request.stream == Some(false) {
        return Ok(Reply(ending(listener.ended().await)?).into_response());
    }
    // What fails before the first download gets an HTTP status, so the stream waits for that.
    let mut job = listener.job();
    while job.progress().phase == Phase::Resolving {
        if !job.is_running() {
            return Ok(Reply(ending(job)?).into_response());
        }
        job = listener.changed().await;
    }
    let report_check = request.report_check == Some(true);
    let batches = stream::unfold(Some((listener, None)), move |state| async move {
        let (listener, sent) = state?;
        Some(next_lines(listener, sent, report_check).await)
    });
    Ok(ndjson::reply(batches.flat_map(stream::iter)))
}

/// The last line sent, and the index of its step.
type Sent = Option<(usize, StatusLine)>;

async fn next_lines(
    mut listener: Listener,
    sent: Sent,
    report_check: bool,
) -> (Vec<Result<StatusLine, ApiError>>, Option<(Listener, Sent)>) {
    let job = if sent.is_some() {
        listener.changed().await
    } else {
        listener.job()
    };
    let is_told = |step: &&Progress| report_check || step.phase != Phase::Checking;
    let steps = job.steps().iter().filter(is_told).map(line).enumerate();
    let last = steps.clone().last();
    let mut steps = steps
        .skip(sent.as_ref().map_or(0, |(index, _)| *index))
        .peekable();
    steps.next_if(|step| Some(step) == sent.as_ref());
    let mut lines: Vec<_> = steps.map(|(_, line)| Ok(line)).collect();
    if job.is_running() {
        return (lines, Some((listener, last)));
    }
    lines.push(ending(job));
    (lines, None)
}

fn line(progress: &Progress) -> StatusLine {
    match (progress.phase, &progress.blob) {
        (Phase::Downloading, Some(blob)) => StatusLine {
            status: format!("pulling {:.12}", blob.digest),
            blob: Some(BlobStatus {
                digest: format!("sha256:{}", blob.digest),
                total: blob.total,
                completed: blob.completed,
            }),
        },
        (Phase::Resolving | Phase::Downloading, _) => StatusLine::new("pulling manifest"),
        (Phase::Verifying, _) => StatusLine::new("verifying sha256 digest"),
        (Phase::Writing, _) => StatusLine::new("writing manifest"),
        (Phase::Checking, _) => StatusLine::new("finding the quickest way to run it"),
    }
}

fn ending(job: Job) -> Result<StatusLine, ApiError> {
    match job.state {
        JobState::Succeeded => Ok(StatusLine::success()),
        JobState::Failed(error) => Err(error.into()),
        JobState::Cancelled | JobState::Running => {
            Err(Code::Cancelled.error("the pull was cancelled; pull again to resume it"))
        }
    }
}
