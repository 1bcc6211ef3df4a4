use std::sync::Arc;

use axum::{Router, middleware};
use gavel_service::Service;
use gavel_store::{RunningServer, ServerKind, StoreError};
use tokio_util::sync::CancellationToken;

use crate::activity::ActivityLog;
use crate::guard::{OwnerToken, RefusedOrigins};
use crate::listening::Listening;
use crate::sockets::Bound;
use crate::{laya, routes};

/// What every handler can reach.
#[derive(Clone)]
pub(crate) struct App {
    pub service: Service,
    pub kind: ServerKind,
    pub token: Arc<OwnerToken>,
    pub listening: Arc<Listening>,
    pub activity: ActivityLog,
    pub refused: Arc<RefusedOrigins>,
    /// Cancelled when the owner asks the server to stop.
    pub stop_requested: CancellationToken,
    pub stopping: CancellationToken,
}

impl App {
    pub fn new(service: Service, kind: ServerKind) -> Self {
        App {
            service,
            kind,
            token: Arc::new(OwnerToken::new()),
            listening: Arc::default(),
            activity: ActivityLog::default(),
            refused: Arc::default(),
            stop_requested: CancellationToken::new(),
            stopping: CancellationToken::new(),
        }
    }

    /// Serves all dialects on these sockets.
    pub fn listen(&self, bound: Bound) -> Result<(), StoreError> {
        let router = routes::router(routes::all(), self);
        let router = router.layer(middleware::from_fn(laya::reword_under_prefix));
        self.listen_with(bound, router)
    }

    /// Also tells the app and the CLI where to find the server.
    pub fn listen_with(&self, bound: Bound, router: Router) -> Result<(), StoreError> {
        self.listening.open(bound, router, &self.stopping);
        let address = self.listening.place().url;
        tracing::info!("Gavel {} listens at {address}", crate::VERSION);
        self.service.store().publish_server(&RunningServer {
            address,
            token: self.token.secret().into(),
            pid: std::process::id(),
            kind: self.kind,
        })
    }
}
