//! Returns to the system the memory that a window or a model has freed, which glibc would keep.

use std::time::Duration;

use tauri::{AppHandle, Manager};

use crate::tray::Tray;

/// How long nothing must have happened.
const QUIET: Duration = Duration::from_secs(5);

/// `malloc_trim` leaves the end of each thread's own heap, which can hold 20 MB of a dropped model.
pub fn use_one_heap() {
    // SAFETY: it only sets an option of the allocator.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}

pub async fn trim_at_rest(app: AppHandle) {
    let mut changes = app.state::<Tray>().changes();
    while changes.changed().await.is_ok() {
        while let Ok(Ok(())) = tokio::time::timeout(QUIET, changes.changed()).await {}
        if changes.borrow().is_at_rest() {
            // SAFETY: it has no precondition, and leaves alone the memory that is in use.
            tokio::task::spawn_blocking(|| unsafe { libc::malloc_trim(0) });
        }
    }
}
