//! What every handler can reach.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use gavel_service::Service;
use gavel_sheets::Sheets;
use gavel_store::{RunningServer, ServerKind, StoreError};
use tokio_util::sync::CancellationToken;

use super::activity::ActivityLog;
use crate::guard::{OwnerToken, RefusedOrigins};
use crate::listen::Listening;
use crate::listen::sockets::Bound;

#[derive(Clone)]
pub(crate) struct App {
    pub service: Service,
    pub sheets: Sheets,
    pub kind: ServerKind,
    pub token: Arc<OwnerToken>,
    pub listening: Arc<Listening>,
    pub activity: ActivityLog,
    pub refused: Arc<RefusedOrigins>,
    /// Cancelled when the owner asks the server to stop.
    pub stop_requested: CancellationToken,
    pub stopping: CancellationToken,
    /// Builds the router anew, for each address that the server moves to.
    router: fn(&App) -> Router,
}

impl App {
    pub fn new(service: Service, kind: ServerKind, router: fn(&App) -> Router) -> Self {
        App {
            sheets: Sheets::start(service.clone()),
            service,
            kind,
            token: Arc::new(OwnerToken::new()),
            listening: Arc::default(),
            activity: ActivityLog::default(),
            refused: Arc::default(),
            stop_requested: CancellationToken::new(),
            stopping: CancellationToken::new(),
            router,
        }
    }

    pub fn listen(&self, bound: Bound) -> Result<(), StoreError> {
        self.listen_with(bound, (self.router)(self))
    }

    /// Also tells the app and the CLI where to find the server.
    pub fn listen_with(&self, bound: Bound, router: Router) -> Result<(), StoreError> {
        self.listening.open(bound, router, &self.stopping);
        let address = self.listening.place().url;
        tracing::info!("Gavel {} listens at {address}", gavel_api::VERSION);
        self.service.store.publish_server(&RunningServer {
            address,
            token: self.token.secret().into(),
            pid: std::process::id(),
            kind: self.kind,
        })
    }
}

impl FromRequestParts<App> for App {
    type Rejection = Infallible;

    async fn from_request_parts(_: &mut Parts, app: &App) -> Result<Self, Infallible> {
        Ok(app.clone())
    }
}
