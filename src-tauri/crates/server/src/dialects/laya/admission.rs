//! How many decisions may be under way, and how long there has been none.

use std::sync::Mutex;
use std::time::Duration;

use gavel_service::tasks::lock;
use tokio::time::Instant;

pub(super) struct Admission {
    slots: usize,
    usage: Mutex<Usage>,
}

struct Usage {
    taken: usize,
    /// When a request last began or ended.
    changed: Instant,
}

/// Held from before a request's body is read until it is answered.
pub(super) struct Slot<'a>(&'a Admission);

impl Admission {
    pub fn new(slots: usize) -> Self {
        let (taken, changed) = (0, Instant::now());
        let usage = Mutex::new(Usage { taken, changed });
        Admission { slots, usage }
    }

    /// Never waits for a slot.
    pub fn enter(&self) -> Option<Slot<'_>> {
        let mut usage = lock(&self.usage);
        usage.changed = Instant::now();
        (usage.taken < self.slots).then(|| {
            usage.taken += 1;
            Slot(self)
        })
    }

    pub fn idle_time(&self) -> Duration {
        lock(&self.usage).changed.elapsed()
    }

    /// Waits at least `limit`, and returns once that long has passed with no request under way.
    pub async fn idle_for(&self, limit: Duration) {
        let mut wait = limit;
        while !wait.is_zero() {
            tokio::time::sleep(wait).await;
            let usage = lock(&self.usage);
            wait = match usage.taken {
                0 => limit.saturating_sub(usage.changed.elapsed()),
                _ => limit,
            };
        }
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let mut usage = lock(&self.0.usage);
        usage.taken -= 1;
        usage.changed = Instant::now();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn idleness_counts_from_the_end_of_the_last_request() {
        let (admission, started) = (Admission::new(1), Instant::now());
        let request = async {
            let _slot = admission.enter().unwrap();
            assert!(admission.enter().is_none());
            tokio::time::sleep(Duration::from_secs(25)).await;
        };
        tokio::join!(request, admission.idle_for(Duration::from_secs(10)));
        assert_eq!(started.elapsed(), Duration::from_secs(35));
        assert!(admission.enter().is_some());
    }
}
