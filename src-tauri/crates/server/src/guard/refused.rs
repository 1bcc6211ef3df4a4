//! The web origins that were lately refused, so that the owner can allow one.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gavel_api::{RefusedOrigin, Time};
use jiff::Timestamp;
use url::Url;

const KEPT: usize = 20;
/// A scheme, the longest host name and a port.
const MAX_ORIGIN_BYTES: usize = 300;

/// Latest first.
#[derive(Default)]
pub(crate) struct RefusedOrigins(Mutex<VecDeque<RefusedOrigin>>);

impl RefusedOrigins {
    /// Returns whether the list has gained an entry.
    pub fn note(&self, origin: &str) -> bool {
        let Some(origin) = exact_origin(origin) else {
            return false;
        };
        let mut list = self.lock();
        let known = list.iter().position(|entry| entry.origin == origin);
        let earlier = known.and_then(|index| list.remove(index));
        list.truncate(KEPT - 1);
        list.push_front(RefusedOrigin {
            origin,
            count: earlier.map_or(1, |entry| entry.count + 1),
            last_at: Time(Timestamp::now()),
        });
        known.is_none()
    }

    pub fn list(&self) -> Vec<RefusedOrigin> {
        self.lock().iter().cloned().collect()
    }

    pub fn forget(&self, origin: &str) {
        self.lock().retain(|entry| entry.origin != origin);
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<RefusedOrigin>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The one origin of an address, as a browser spells it. Never `null` or a pattern.
pub(crate) fn exact_origin(address: &str) -> Option<String> {
    let url = Url::parse(address).ok()?;
    let port = url
        .port()
        .map(|port| format!(":{port}"))
        .unwrap_or_default();
    let origin = format!("{}://{}{port}", url.scheme(), url.host_str()?);
    (origin.len() <= MAX_ORIGIN_BYTES && !origin.contains('*')).then(|| origin.to_ascii_lowercase())
}
