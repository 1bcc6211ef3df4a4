//! The server behind the window: the app's own, or the one that already holds the store.

use std::sync::atomic::{AtomicBool, Ordering};

use gavel_client::Client;
use gavel_server::{Server, StartError, StartOptions};
use gavel_store::{ServerKind, default_home, running_server};
use serde::Serialize;
use tokio::sync::{Mutex, watch};

use super::start_failure::StartFailure;

/// What the page and the tray need to call the API as its owner.
#[derive(Clone, PartialEq, Serialize)]
pub struct Connection {
    pub address: String,
    pub token: String,
}

#[derive(Default)]
pub struct Backend {
    /// Set only when the server runs in this process.
    server: Mutex<Option<Server>>,
    connection: watch::Sender<Option<Connection>>,
    quitting: AtomicBool,
}

impl Backend {
    /// Starts the server unless this process or another already runs one on the store.
    pub async fn connect(&self) -> Result<Connection, StartFailure> {
        let mut slot = self.server.lock().await;
        let outcome = match &*slot {
            _ if self.is_quitting() => Err(StartFailure::plain("Gavel is quitting.")),
            Some(server) => Ok(Connection::to(server)),
            None => match start().await {
                Ok(server) => Ok(Connection::to(slot.insert(server))),
                Err(StartError::AlreadyRunning(running)) => {
                    Ok(Connection::new(&running.address, &running.token))
                }
                Err(error) => Err(error.into()),
            },
        };
        self.connection.send_replace(outcome.as_ref().ok().cloned());
        outcome
    }

    /// Finds where the server is now, if anywhere. Starts none, since its user may have stopped it.
    pub async fn locate(&self) {
        let slot = self.server.lock().await;
        let other =
            || running_server(default_home()).map(|it| Connection::new(&it.address, &it.token));
        let found = slot.as_ref().map(Connection::to).or_else(other);
        self.connection.send_replace(found);
    }

    /// Where the server was last found.
    pub fn connection(&self) -> Option<Connection> {
        self.connection.borrow().clone()
    }

    pub fn connections(&self) -> watch::Receiver<Option<Connection>> {
        self.connection.subscribe()
    }

    pub fn begin_quitting(&self) {
        self.quitting.store(true, Ordering::Relaxed);
    }

    pub fn is_quitting(&self) -> bool {
        self.quitting.load(Ordering::Relaxed)
    }

    /// Stops the app's own server and frees its port. Another process's server is left running.
    pub async fn shut_down(&self) {
        self.begin_quitting();
        if let Some(server) = self.server.lock().await.take() {
            server.shutdown().await;
        }
    }
}

impl Connection {
    pub fn client(&self) -> Result<Client, gavel_client::Error> {
        Client::as_owner(&self.address, &self.token)
    }

    fn to(server: &Server) -> Self {
        Self::new(&server.url(), server.token())
    }

    fn new(address: &str, token: &str) -> Self {
        Self {
            // A content security policy has no way to name an IPv6 address.
            address: address.replace("//[::1]", "//localhost"),
            token: token.to_owned(),
        }
    }
}

/// Starts the server as the environment and the settings file say.
pub async fn start() -> Result<Server, StartError> {
    let options = StartOptions::from_env(ServerKind::App)?;
    gavel_server::init_logging(&options.settings);
    Server::start(options).await
}
