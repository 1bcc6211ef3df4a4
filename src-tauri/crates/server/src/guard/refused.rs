//! The web origins that were lately refused, so that the owner can allow one.

use std::collections::VecDeque;
use std::sync::Mutex;

use gavel_api::{RefusedOrigin, Time};
use gavel_service::tasks::lock;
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
        let mut list = lock(&self.0);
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
        lock(&self.0).iter().cloned().collect()
    }

    pub fn forget(&self, origin: &str) {
        lock(&self.0).retain(|entry| entry.origin != origin);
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
