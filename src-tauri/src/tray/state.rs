//! What the tray shows, which any part of the app may change or watch.

use tauri::{AppHandle, Manager};
use tokio::sync::watch;

use super::status::Status;

#[derive(Default)]
pub struct Tray {
    status: watch::Sender<Status>,
    /// Whether the desktop has a place for the icon.
    pub(super) has_host: watch::Sender<bool>,
}

impl Tray {
    pub fn is_hosted(&self) -> bool {
        *self.has_host.borrow()
    }

    pub async fn hosted(&self) {
        // It cannot close, since the sender is ours.
        _ = self.has_host.subscribe().wait_for(|&is| is).await;
    }

    pub fn changes(&self) -> watch::Receiver<Status> {
        self.status.subscribe()
    }
}

pub fn update(app: &AppHandle, change: impl FnOnce(&mut Status)) {
    app.state::<Tray>().status.send_modify(change);
}
