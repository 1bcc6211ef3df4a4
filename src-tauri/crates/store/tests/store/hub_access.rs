//! Logins, gates, quotas and proxies between a pull and the hub's files.

use std::net::TcpListener;
use std::sync::Arc;

use gavel_store::ErrorKind;
use gavel_testkit::Fault;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::support::*;

/// Self-signed, for the Ed25519 key whose bytes are all 1.
const CERTIFICATE: &str = "-----BEGIN CERTIFICATE-----
MIIBWzCCAQ2gAwIBAgIUMNgjs4BtZUX/ebiRpsudLoa72GMwBQYDK2VwMBsxGTAX
BgNVBAMMEEluc3BlY3RpbmcgcHJveHkwIBcNMjYxMjMwMDc0NTQyWhgPMjEyNjEy
MDYwNzQ1NDJaMBsxGTAXBgNVBAMMEEluc3BlY3RpbmcgcHJveHkwKjAFBgMrZXAD
IQCKiOPddAnxlf1S2y08ul1yymcJvx2UEhvzdIgBtA9vXKNhMF8wHQYDVR0OBBYE
FJrRng8W7vcUy5DG8ZXbzmbpRYD5MB8GA1UdIwQYMBaAFJrRng8W7vcUy5DG8ZXb
zmbpRYD5MAwGA1UdEwEB/wQCMAAwDwYDVR0RBAgwBocEfwAAATAFBgMrZXADQQCH
7JdTx7KjnGnIoU7ncgnqW1kIHmvDv9YgYOy4DIM4R8DJgpHL9QR1RAaADRFIMrpS
5hb0Ue3Gq9dAAiMDLaEC
-----END CERTIFICATE-----
";
/// What comes before such a key in PKCS #8, by RFC 8410.
const KEY_PREFIX: &str = "302e020100300506032b657004220420";

fn logged_in(token: &str) -> World {
    let mut world = World::new();
    write(world.path("hf/token"), format!("{token}\r\n"));
    world.config.token_file = Some(world.path("hf/token"));
    world
}

#[tokio::test]
async fn a_saved_login_opens_a_gated_repo_and_stays_at_the_hub() {
    let world = logged_in("hf_saved");
    world.hub.gate("hf_saved");
    world.pull(MODEL).await.unwrap();
    assert_eq!(world.hub.weight_downloads()[0].authorization, None);
}

#[tokio::test]
async fn an_expired_login_keeps_nobody_from_a_public_repo() {
    let world = logged_in("hf_expired");
    world.hub.inject_once(Fault::Status(401));
    world.pull(MODEL).await.unwrap();
    assert_eq!(world.hub.requests()[1].authorization, None);
}

#[tokio::test]
async fn a_spent_quota_is_waited_for_or_its_wait_is_named() {
    let world = World::new();
    world.hub.inject_once(Fault::RateLimit(239));
    let refused = world.pull(MODEL).await;
    assert_fails(refused, ErrorKind::Registry, "pull again in 4 minutes");
    assert_eq!(world.hub.requests().len(), 1);
    world.hub.inject_once(Fault::RateLimit(0));
    world.pull(MODEL).await.unwrap();
}

#[tokio::test]
async fn an_untrusted_certificate_names_the_variable_for_it() {
    let certificate = CertificateDer::from_pem_slice(CERTIFICATE.as_bytes()).unwrap();
    let key = [hex::decode(KEY_PREFIX).unwrap(), vec![1; 32]].concat();
    // Sets up the provider of cryptography.
    drop(gavel_store::http_client_builder());
    let provider = rustls::crypto::CryptoProvider::get_default().unwrap();
    let config = rustls::ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], PrivateKeyDer::Pkcs8(key.into()));
    let mut tls = rustls::ServerConnection::new(Arc::new(config.unwrap())).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut world = World::new();
    world.config.endpoint = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || tls.complete_io(&mut listener.accept().unwrap().0));
    let refused = world.pull(MODEL).await;
    assert_fails(refused, ErrorKind::Registry, "SSL_CERT_FILE");
}
