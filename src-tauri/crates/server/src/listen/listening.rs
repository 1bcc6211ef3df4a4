//! Where the server listens, which the owner can change while it runs.

use std::sync::Mutex;

use axum::Router;
use gavel_service::tasks::lock;
use gavel_store::Host;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::connection;
use super::sockets::Bound;

#[derive(Default)]
pub(crate) struct Listening {
    place: Mutex<Place>,
    accepting: TaskTracker,
    connections: TaskTracker,
    /// Held from closing the old sockets until new ones are open.
    pub moving: tokio::sync::Mutex<()>,
}

#[derive(Clone, Default)]
pub(crate) struct Place {
    /// With the port that was really bound.
    pub host: Host,
    /// The base URL for a client on this machine.
    pub url: String,
    /// Cancelled when the server stops or leaves this place.
    pub closing: CancellationToken,
}

impl Listening {
    pub fn place(&self) -> Place {
        lock(&self.place).clone()
    }

    pub fn open(&self, bound: Bound, router: Router, stopping: &CancellationToken) {
        let closing = stopping.child_token();
        *lock(&self.place) = Place {
            url: bound.host.client_url(),
            host: bound.host,
            closing: closing.clone(),
        };
        let connections = self.connections.clone();
        let accepting = connection::accept(bound.sockets, router, closing, connections);
        self.accepting.spawn(accepting);
    }

    /// Frees the port. Running requests go on.
    pub async fn close(&self) {
        lock(&self.place).closing.cancel();
        self.accepting.close();
        self.accepting.wait().await;
    }

    /// Frees the port, and waits for the running requests.
    pub async fn drain(&self) {
        self.close().await;
        self.connections.close();
        self.connections.wait().await;
    }
}
