//! The streamable HTTP transport, behind the server's own guard.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use gavel_api::MAX_BODY_BYTES;
use gavel_server::{StartError, stop_signal};
use gavel_store::{DEFAULT_PORT, Host, Settings, default_home};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::CancellationToken;

use super::handler::Handler;
use crate::error::{Error, Result};
use crate::terminal::output;

const PORT: u16 = 11436;
const PATH: &str = "/mcp";
/// How long running calls get to finish after a signal.
const GRACE: Duration = Duration::from_secs(30);

/// Reads `[host][:port]`, or the whole URL that a client is given.
pub fn address(text: &str) -> Result<Host, &'static str> {
    let parsed: Host = text.parse()?;
    if parsed.scheme != "http" || !["", PATH].contains(&parsed.prefix.as_str()) {
        return Err("expected [host][:port], such as 127.0.0.1:11436");
    }
    let has_port = parsed.port != DEFAULT_PORT || text.contains(&format!(":{DEFAULT_PORT}"));
    Ok(Host {
        host: parsed.host,
        port: if has_port { parsed.port } else { PORT },
        ..Host::default()
    })
}

pub async fn serve(address: &Host) -> Result<()> {
    let settings = Settings::load(default_home(), &|name| std::env::var(name).ok())?;
    let is_open_to_all = !address.is_loopback() && settings.api_key.is_none();
    let stop =
        stop_signal().map_err(|error| Error::Failed(format!("cannot handle signals: {error}")))?;
    let stopping = CancellationToken::new();
    let (url, serving) = gavel_server::serve_guarded(address, router(), settings, stopping.clone())
        .await
        .map_err(cannot_listen)?;
    if is_open_to_all {
        output::note(format!(
            "warning: anyone who can reach {address} may use this server; set GAVEL_API_KEY"
        ));
    }
    // The server goes on whether or not anybody reads this.
    let _ = output::print(format_args!("Gavel's MCP server is running at {url}{PATH}"));
    let stop_serving = async {
        stop.await;
        stopping.cancel();
        tokio::select! {
            () = tokio::time::sleep(GRACE) => {}
            Ok(()) = tokio::signal::ctrl_c() => {}
        }
    };
    tokio::select! {
        () = serving => {}
        () = stop_serving => {}
    }
    Ok(())
}

fn router() -> Router {
    let config = StreamableHttpServerConfig::default()
        // The guard has checked `Host`, and allows names that rmcp's list does not (GAVEL_HOSTS).
        .disable_allowed_hosts()
        // No tool needs a session, and without them a vanished client leaves nothing behind.
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_BODY_BYTES);
    let sessions = Arc::new(NeverSessionManager::default());
    let service =
        StreamableHttpService::new(|| Ok(Handler { reads_files: false }), sessions, config);
    Router::new().route_service(PATH, service)
}

/// The server's own advice names GAVEL_HOST, which does not set this address.
fn cannot_listen(error: StartError) -> Error {
    Error::Failed(match error {
        StartError::PortTaken { port } => format!(
            "port {port} is taken by another program; stop it, or choose another port with \
             --http 127.0.0.1:<port>"
        ),
        StartError::Bind { address, cause } => {
            format!("cannot listen on {address}: {cause}; check the address after --http")
        }
        other => return other.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::address;

    #[test]
    fn an_address_without_a_port_gets_the_mcp_port() {
        for (text, expected) in [
            ("127.0.0.1", "http://127.0.0.1:11436"),
            ("0.0.0.0", "http://0.0.0.0:11436"),
            ("[::1]", "http://[::1]:11436"),
            (":9000", "http://127.0.0.1:9000"),
            ("localhost:11435", "http://localhost:11435"),
            ("http://127.0.0.1:9000/mcp", "http://127.0.0.1:9000"),
        ] {
            assert_eq!(address(text).unwrap().to_string(), expected, "{text}");
        }
        for text in ["9000", "https://localhost", "localhost/other", ":70000"] {
            assert!(address(text).is_err(), "{text}");
        }
    }
}
