//! Binds the server's sockets.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use gavel_store::Host;
use tokio::net::{TcpListener, TcpStream};

use crate::process::StartError;

const LOOPBACK: [IpAddr; 2] = [
    IpAddr::V4(Ipv4Addr::LOCALHOST),
    IpAddr::V6(Ipv6Addr::LOCALHOST),
];

/// Windows takes seconds to refuse a connection, while a listener on this machine accepts at once.
const PROBE_TIME: Duration = Duration::from_millis(100);

/// Sockets that accept nothing yet.
pub(crate) struct Bound {
    pub sockets: Vec<TcpListener>,
    /// With the port that was really bound.
    pub host: Host,
}

/// `localhost` may mean either loopback address to a client,
/// so the port counts as taken if another program holds it on either.
pub(crate) async fn bind(host: &Host) -> Result<Bound, StartError> {
    let mut outcome = bind_once(host).await;
    // The free port that the system picks for IPv4 may be taken on IPv6.
    for _ in 0..5 {
        if host.port == 0 && matches!(outcome, Err(StartError::PortTaken { .. })) {
            outcome = bind_once(host).await;
        }
    }
    let (listeners, port) = outcome?;
    // A scheme and a prefix in GAVEL_HOST describe a proxy in front; the socket has neither.
    let own = Host {
        host: host.host.clone(),
        port,
        ..Host::default()
    };
    Ok(Bound {
        sockets: listeners,
        host: own,
    })
}

async fn bind_once(host: &Host) -> Result<(Vec<TcpListener>, u16), StartError> {
    let failed = |cause: std::io::Error| match cause.kind() {
        ErrorKind::AddrInUse => StartError::PortTaken { port: host.port },
        _ => StartError::Bind {
            address: host.to_string(),
            cause,
        },
    };
    if is_served(host).await {
        return Err(StartError::PortTaken { port: host.port });
    }
    let both = ["localhost", "127.0.0.1"].contains(&host.host.as_str());
    let first = match both {
        true => TcpListener::bind((LOOPBACK[0], host.port)).await,
        false => TcpListener::bind((host.host.as_str(), host.port)).await,
    };
    let mut listeners = vec![first.map_err(failed)?];
    let port = listeners[0].local_addr().map_err(failed)?.port();
    if both {
        match TcpListener::bind((LOOPBACK[1], port)).await {
            Ok(second) => listeners.push(second),
            Err(cause) if cause.kind() == ErrorKind::AddrInUse => return Err(failed(cause)),
            Err(_no_ipv6) => {}
        }
    }
    Ok((listeners, port))
}

/// On macOS and Windows, one program may bind all addresses and another one of them, on one port.
/// So a bind that succeeds does not show that the port was free.
async fn is_served(host: &Host) -> bool {
    let address = host.host.parse::<IpAddr>().ok();
    let addresses = match address.filter(|it| !it.is_unspecified()) {
        Some(address) => vec![address],
        None => LOOPBACK.into(),
    };
    for address in addresses.into_iter().filter(|_| host.port != 0) {
        let connecting = TcpStream::connect((address, host.port));
        if let Ok(Ok(_)) = tokio::time::timeout(PROBE_TIME, connecting).await {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_listener_on_all_addresses_is_found_without_binding() -> std::io::Result<()> {
        let other = TcpListener::bind("0.0.0.0:0").await?;
        let port = other.local_addr()?.port();
        for name in ["127.0.0.1", "localhost", "0.0.0.0"] {
            let host = Host {
                host: name.into(),
                port,
                ..Host::default()
            };
            assert!(is_served(&host).await, "{name}");
        }
        Ok(())
    }
}
