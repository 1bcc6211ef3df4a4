//! Accepts connections, and bounds how many there are and how long a silent one may stay.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use gavel_api::{Code, ErrorBody};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use uuid::Uuid;

use crate::error::CodeExt;

const MAX_CONNECTIONS: usize = 1024;
/// Past the limit, this many at a time are told so. Any more are just closed.
const MAX_REFUSALS: usize = 256;
/// For a request's head, and so also between requests. It is longer than the 60 s for which nginx
/// keeps an idle connection, so that the proxy is always the one to close.
const HEAD_TIMEOUT: Duration = Duration::from_secs(75);
const MAX_HEAD_BYTES: usize = 64 << 10;

/// Accepts until `stopping`, then frees the port. `open` has the connections that are still to end.
pub(crate) async fn accept(
    sockets: Vec<TcpListener>,
    router: Router,
    stopping: CancellationToken,
    open: TaskTracker,
) {
    // The usual allowance, 256 or 1,024 open files, would leave the store none at the limit.
    let _ = rlimit::increase_nofile_limit(4 * MAX_CONNECTIONS as u64);
    let acceptor = Acceptor {
        router,
        stopping,
        open,
        places: Arc::new(Semaphore::new(MAX_CONNECTIONS)),
        refusals: Arc::new(Semaphore::new(MAX_REFUSALS)),
    };
    futures_util::future::join_all(sockets.into_iter().map(|socket| acceptor.run(socket))).await;
}

struct Acceptor {
    router: Router,
    stopping: CancellationToken,
    open: TaskTracker,
    places: Arc<Semaphore>,
    refusals: Arc<Semaphore>,
}

impl Acceptor {
    async fn run(&self, socket: TcpListener) {
        while let Some(accepted) = self.stopping.run_until_cancelled(socket.accept()).await {
            match accepted {
                Ok((stream, _)) => self.admit(stream),
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    fn admit(&self, mut stream: TcpStream) {
        if let Ok(place) = Arc::clone(&self.places).try_acquire_owned() {
            let (router, stopping) = (self.router.clone(), self.stopping.clone());
            self.open.spawn(async move {
                converse(&mut stream, router, stopping).await;
                linger(stream).await;
                drop(place);
            });
        } else if let Ok(turn) = Arc::clone(&self.refusals).try_acquire_owned() {
            tokio::spawn(async move {
                let _ = stream.write_all(refusal().as_bytes()).await;
                linger(stream).await;
                drop(turn);
            });
        }
    }
}

async fn converse(stream: &mut TcpStream, router: Router, stopping: CancellationToken) {
    // Without this, a small reply can wait 40 ms for the client's delayed acknowledgement.
    let _ = stream.set_nodelay(true);
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_TIMEOUT)
            .max_buf_size(MAX_HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
    );
    if stopping
        .run_until_cancelled(connection.as_mut())
        .await
        .is_none()
    {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

/// Reads on for a moment. Closing with unread input resets the connection, and a client that is
/// still sending would then lose the refusal that we sent it.
async fn linger(mut stream: TcpStream) {
    const SILENCE: Duration = Duration::from_millis(100);
    const AT_MOST: Duration = Duration::from_secs(2);
    let _ = stream.shutdown().await;
    let mut discarded = vec![0; 64 << 10];
    let reading =
        async { while let Ok(Ok(1..)) = timeout(SILENCE, stream.read(&mut discarded)).await {} };
    let _ = timeout(AT_MOST, reading).await;
}

fn refusal() -> String {
    let error = Code::QueueFull.error("too many connections are open; try again in a moment");
    let body = serde_json::to_string(&ErrorBody::from(error)).unwrap_or_default();
    format!(
        "HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/json\r\nretry-after: 1\r\n\
         x-request-id: {}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
        Uuid::new_v4(),
        body.len()
    )
}
