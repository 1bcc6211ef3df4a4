//! Which hosts and origins the server answers. Pure functions of a request's headers.

use std::net::{Ipv4Addr, Ipv6Addr};

use url::Url;

pub(crate) const LOCAL_ORIGIN_HOSTS: [&str; 5] = [
    "localhost",
    "127.0.0.1",
    "0.0.0.0",
    "[::1]",
    "tauri.localhost",
];
const APP_SCHEMES: [&str; 5] = ["app", "file", "tauri", "vscode-webview", "vscode-file"];

/// Whether a `Host` header names this machine in a way that no outside site can claim.
pub(super) fn is_known_host(header: &str, machine: &str, extra: &[String]) -> bool {
    let header = header.to_ascii_lowercase();
    let name = match header.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|b| b.is_ascii_digit()) => name,
        _ => &header,
    };
    let name = name.strip_suffix('.').unwrap_or(name);
    let bracketed = name
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    ["", "localhost", "host.docker.internal"].contains(&name)
        || name.ends_with(".localhost")
        || name.parse::<Ipv4Addr>().is_ok()
        || bracketed.is_some_and(|address| address.parse::<Ipv6Addr>().is_ok())
        || name.eq_ignore_ascii_case(machine)
        || extra
            .iter()
            .any(|host| matches(host, name) || matches(host, &header))
}

/// Whether a page of this origin may use the whole API. `host` is the request's `Host`.
pub(crate) fn is_trusted_origin(origin: &str, host: &str, patterns: &[String]) -> bool {
    // This also refuses `null`, which any sandboxed page can send.
    let Ok(url) = Url::parse(origin) else {
        return false;
    };
    let built_in = match url.scheme() {
        "http" | "https" => {
            let is_own = origin
                .split_once("://")
                .is_some_and(|(_, own)| own.eq_ignore_ascii_case(host));
            is_own
                || url
                    .host_str()
                    .is_some_and(|host| LOCAL_ORIGIN_HOSTS.contains(&host))
        }
        scheme => APP_SCHEMES.contains(&scheme),
    };
    built_in
        || patterns
            .iter()
            .any(|pattern| matches(pattern.trim_end_matches('/'), origin))
}

/// Whether the user allowed exactly this origin in the app.
pub(crate) fn is_guest_origin(origin: &str, allowed: &[String]) -> bool {
    Url::parse(origin).is_ok()
        && allowed
            .iter()
            .any(|entry| entry.eq_ignore_ascii_case(origin))
}

/// Matches the whole text, whatever its case, with `*` standing for any characters.
fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.to_ascii_lowercase(), text.to_ascii_lowercase());
    let mut pieces = pattern.split('*');
    let Some(mut rest) = pieces.next().and_then(|first| text.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = pieces.next_back() else {
        return rest.is_empty();
    };
    for piece in pieces {
        match rest.split_once(piece) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    rest.ends_with(last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machines_names_are_known_hosts() {
        let known = |host| is_known_host(host, "Laptop", &["*.corp.example".into()]);
        for host in [
            "",
            "localhost:11435",
            "LOCALHOST.",
            "app.localhost:1",
            "127.0.0.1",
            "[::1]:11435",
            "[::1]",
            "laptop:11435",
            "host.docker.internal:11435",
            "gavel.corp.example:443",
        ] {
            assert!(known(host), "{host}");
        }
        for host in [
            "localhost.shop.example",
            "127.0.0.1.shop.example",
            "notlocalhost",
            "laptop.shop.example",
            "printer.local",
            "x.internal",
            "localhost:1@shop.example",
            "corp.example.shop.example",
        ] {
            assert!(!known(host), "{host}");
        }
    }

    #[test]
    fn only_local_own_and_listed_origins_are_trusted() {
        let listed = ["https://*.corp.example/".into()];
        let trusted = |origin| is_trusted_origin(origin, "laptop:11435", &listed);
        for origin in [
            "http://localhost:5173",
            "https://127.0.0.1",
            "http://[::1]:8080",
            "http://0.0.0.0:3000",
            "tauri://localhost",
            "http://tauri.localhost",
            "vscode-webview://1a2b",
            "file://",
            "app://obsidian.md",
            "http://laptop:11435",
            "https://desk.corp.example",
        ] {
            assert!(trusted(origin), "{origin}");
        }
        for origin in [
            "null",
            "",
            "http://localhost.shop.example",
            "http://127.0.0.2:8080",
            "http://app.localhost",
            "http://localhost@shop.example",
            "http://laptop:8080",
            "http://desk.corp.example",
            "https://desk.corp.example.shop.example",
            "chrome-extension://abc",
        ] {
            assert!(!trusted(origin), "{origin}");
        }
    }

    #[test]
    fn the_null_origin_cannot_be_allowed() {
        let everything = ["*".to_owned(), "null".to_owned()];
        assert!(is_trusted_origin(
            "https://shop.example",
            "localhost",
            &everything
        ));
        assert!(!is_trusted_origin("null", "localhost", &everything));
        assert!(!is_guest_origin("null", &everything));
    }
}
