use std::path::PathBuf;
use std::time::Duration;

use reqwest::{Client, ClientBuilder};

/// Not `Debug`, so that the token and a password in the endpoint stay out of logs.
#[derive(Clone)]
pub struct HubConfig {
    pub endpoint: String,
    /// Sent to the endpoint's own origin only.
    pub token: Option<String>,
    /// Where `hf auth login` saves its token. Each pull reads it, unless there is a `token`.
    pub token_file: Option<PathBuf>,
    /// Hugging Face's cache (the folder of `models--*`), to reuse files from.
    pub hf_cache: Option<PathBuf>,
    /// Ollaya's store, to reuse files from.
    pub ollaya_models: Option<PathBuf>,
    /// How long the hub may stay silent.
    pub stall_timeout: Duration,
    /// The wait before the first retry; it then doubles.
    pub retry_delay: Duration,
}

impl Default for HubConfig {
    fn default() -> Self {
        Self {
            endpoint: "https://huggingface.co".into(),
            token: None,
            token_file: None,
            hf_cache: None,
            ollaya_models: None,
            stall_timeout: Duration::from_secs(30),
            retry_delay: Duration::from_secs(1),
        }
    }
}

/// A client builder with TLS set up, which honours the system's proxy and certificates.
#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but is far lighter to build"
)]
pub fn http_client_builder() -> ClientBuilder {
    let _already_installed = rustls::crypto::ring::default_provider().install_default();
    Client::builder().user_agent(concat!("gavel/", env!("CARGO_PKG_VERSION")))
}
