//! The latest decision requests: when, where, which model and how long. Never their text.

use std::sync::{Arc, Mutex};

use gavel_api::{Activity, RecordedRequest};
use gavel_service::Decision;
use gavel_service::tasks::lock;

const KEPT: usize = 100;

#[derive(Clone, Default)]
pub(crate) struct ActivityLog(Arc<Mutex<Activity>>);

/// What a handler leaves on its response, as an extension, for the record.
#[derive(Clone, Default)]
pub(crate) struct Noted {
    pub model: String,
    pub questions: usize,
}

impl Noted {
    pub fn of(decision: &Decision) -> Self {
        Noted {
            model: decision.model.to_string(),
            questions: decision.answers.len(),
        }
    }
}

impl ActivityLog {
    pub fn read(&self) -> Activity {
        lock(&self.0).clone()
    }

    pub fn push(&self, request: RecordedRequest) {
        let mut activity = lock(&self.0);
        activity.total += 1;
        activity.requests.truncate(KEPT - 1);
        activity.requests.push_front(request);
    }
}
