//! Following a job that the server owns.

use gavel_api::Open::Known;
use gavel_api::{Job, JobState, ServerEvent};
use gavel_client::Client;

use crate::error::{Error, Result};

/// Shows each change of a job, until it has ended.
pub async fn follow(client: &Client, id: &str, mut show: impl FnMut(&Job)) -> Result<()> {
    let mut events = client.events().await?;
    loop {
        let job = match events.next().await? {
            // It comes first and after a gap, and the job may have ended by then.
            ServerEvent::Ready => {
                let mut jobs = client.jobs().await?.jobs.into_iter();
                let gone = "the server no longer lists the job; run the command again";
                (jobs.find(|job| job.id == id)).ok_or_else(|| Error::Unreachable(gone.into()))?
            }
            ServerEvent::Job { job } if job.id == id => *job,
            _ => continue,
        };
        match job.state {
            Known(JobState::Running) => show(&job),
            Known(JobState::Succeeded) => return Ok(()),
            _ => {
                let failure = job.error.map(gavel_client::Error::Refused);
                return Err(failure.map_or(Error::Cancelled, Error::from));
            }
        }
    }
}
