use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::str::FromStr;

pub const DEFAULT_PORT: u16 = 11435;
const DEFAULT_HOST: &str = "127.0.0.1";

/// Where the server listens and the CLI calls: `[scheme://][host][:port][/prefix]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Host {
    /// `http` or `https`.
    pub scheme: String,
    /// A name or an IP address, without brackets.
    pub host: String,
    pub port: u16,
    /// Empty, or `/like/this`.
    pub prefix: String,
}

impl Host {
    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// The base URL for a client on this machine, which reaches "every address" by loopback.
    pub fn client_url(&self) -> String {
        let mut near = self.clone();
        match self.host.as_str() {
            "0.0.0.0" => near.host = DEFAULT_HOST.into(),
            "::" => near.host = "::1".into(),
            _ => {}
        }
        near.to_string()
    }
}

impl Default for Host {
    fn default() -> Self {
        Self {
            scheme: "http".into(),
            host: DEFAULT_HOST.into(),
            port: DEFAULT_PORT,
            prefix: String::new(),
        }
    }
}

impl FromStr for Host {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str =
            "expected [scheme://][host][:port][/prefix], such as 127.0.0.1:11435";
        let text = text.trim();
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let scheme = scheme.to_ascii_lowercase();
        let default_port = match scheme.as_str() {
            "http" => DEFAULT_PORT,
            "https" => 443,
            _ => return Err(EXPECTED),
        };
        let (authority, prefix) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "/-._~".contains(c);
        if !prefix.chars().all(is_plain) {
            return Err(EXPECTED);
        }
        let (host, port) = match authority.rsplit_once(':') {
            Some(_) if authority.ends_with(']') || authority.parse::<Ipv6Addr>().is_ok() => {
                (authority, default_port)
            }
            Some((host, port)) => (
                host,
                port.parse().map_err(|_| "expected a port up to 65535")?,
            ),
            None if !authority.is_empty() && authority.bytes().all(|b| b.is_ascii_digit()) => {
                return Err("a port needs a colon before it, as in :11435");
            }
            None => (authority, default_port),
        };
        let host = match (host.parse::<Ipv6Addr>(), url::Host::parse(host)) {
            _ if host.is_empty() => DEFAULT_HOST.to_owned(),
            (Ok(ip), _) | (_, Ok(url::Host::Ipv6(ip))) => ip.to_string(),
            (_, Ok(host)) => host.to_string(),
            (_, Err(_)) => return Err(EXPECTED),
        };
        Ok(Self {
            scheme,
            host,
            port,
            prefix: prefix.trim_end_matches('/').to_owned(),
        })
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, port, prefix) = (&self.scheme, self.port, &self.prefix);
        match &self.host {
            ip if ip.contains(':') => write!(f, "{scheme}://[{ip}]:{port}{prefix}"),
            host => write!(f, "{scheme}://{host}:{port}{prefix}"),
        }
    }
}
