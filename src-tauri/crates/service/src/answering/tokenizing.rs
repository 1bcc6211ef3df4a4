//! Turns requests into plans, a few at a time, which bounds the memory that this takes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use gavel_api::ImageRead;
use gavel_decision::{Json, Question, Questions};
use gavel_engine::{Plan, PlanOptions, Planner};
use tokio::sync::Semaphore;

use super::images::Images;
use crate::error::{Misfit, ServiceError};
use crate::runner::{Priority, between_passes, processors};
use crate::tasks::blocking;

/// Text up to this size is tokenized sooner than another thread would wake for it.
const TINY_BYTES: usize = 512;
/// A request with more text than this takes over a few milliseconds to tokenize.
const SHORT_BYTES: usize = 16 * 1024;
/// What an option counts for, as each may become a row of its own.
const OPTION_BYTES: usize = 32;

/// Each kind of request has its own line, so that a short one never waits behind long ones.
pub(crate) struct Tokenizers {
    short: Arc<Semaphore>,
    /// Few, since passes wait for them.
    long: Arc<Semaphore>,
    /// One by one: a photo takes up to 280 MB.
    images: Arc<Semaphore>,
}

pub(crate) struct Planned {
    pub plan: Plan,
    pub images: Vec<ImageRead>,
    pub questions: Questions,
    pub duration: Duration,
}

impl Tokenizers {
    pub(super) fn new() -> Self {
        Tokenizers {
            short: Arc::new(Semaphore::new(processors())),
            long: Arc::new(Semaphore::new(processors().div_ceil(4))),
            images: Arc::new(Semaphore::new(1)),
        }
    }

    pub async fn plan(
        &self,
        planner: &Arc<Planner>,
        state: &Arc<Json>,
        images: &Images,
        questions: Questions,
        options: PlanOptions,
        priority: Priority,
    ) -> Result<Result<Planned, Misfit>, ServiceError> {
        let asked: usize = questions.values().map(Question::option_count).sum();
        let room = SHORT_BYTES.checked_sub(asked * OPTION_BYTES);
        let is_short = room.and_then(|room| room_after(state, room)).is_some();
        let has_images = !images.is_empty();
        let (planner, state, images) = (Arc::clone(planner), Arc::clone(state), images.clone());
        let plan = move || {
            let (started, pictures) = (Instant::now(), images.decode()?);
            let plan = planner
                .plan_with_pictures(&state, &pictures, &questions, &options)
                .map_err(|cause| Misfit::new(cause, &questions))?;
            let sizes = pictures.iter().zip(plan.picture_sizes());
            let sizes = sizes.map(|(picture, &[read_width, read_height])| ImageRead {
                width: picture.width(),
                height: picture.height(),
                read_width,
                read_height,
                scaled_down: read_width < picture.width() || read_height < picture.height(),
            });
            Ok(Planned {
                images: sizes.collect(),
                plan,
                questions,
                duration: started.elapsed(),
            })
        };
        match (has_images, is_short) {
            (true, _) => in_line(&self.images, plan).await,
            (false, true) => in_line(&self.short, plan).await,
            (false, false) => in_line(&self.long, move || between_passes(priority, plan)).await,
        }
    }

    /// For other work on `bytes` of text.
    pub async fn run<T: Send + 'static>(
        &self,
        bytes: usize,
        priority: Priority,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ServiceError> {
        match bytes {
            ..=TINY_BYTES => Ok(work()),
            _ if bytes <= SHORT_BYTES => in_line(&self.short, work).await,
            _ => in_line(&self.long, move || between_passes(priority, work)).await,
        }
    }

    pub async fn decode_images<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ServiceError> {
        in_line(&self.images, work).await
    }
}

async fn in_line<T: Send + 'static>(
    line: &Arc<Semaphore>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ServiceError> {
    let turn = Arc::clone(line).acquire_owned().await;
    blocking(move || {
        let _turn = turn;
        Ok::<_, ServiceError>(work())
    })
    .await
}

/// About how many of `room` bytes its text leaves. It stops reading once there are none.
fn room_after(value: &Json, room: usize) -> Option<usize> {
    let room = room.checked_sub(4)?;
    match value {
        Json::String(text) => room.checked_sub(text.len()),
        Json::Number(number) => room.checked_sub(number.literal().len()),
        Json::Array(items) => (items.iter()).try_fold(room, |room, item| room_after(item, room)),
        Json::Object(fields) => (fields.iter()).try_fold(room, |room, (key, field)| {
            room_after(field, room.checked_sub(key.len())?)
        }),
        Json::Null | Json::Bool(_) => Some(room),
    }
}
