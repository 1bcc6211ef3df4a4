//! One server's address and credential, and what its failures mean.

use std::error::Error as _;
use std::time::Duration;

use gavel_api::{Code, ErrorBody, GREETING, NO_SUCH_ROUTE, OWNER_HEADER, Version};
use reqwest::{Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The version only explains things, so nobody is kept waiting for it.
const VERSION_TIMEOUT: Duration = Duration::from_secs(2);

enum Credential {
    OwnerToken(String),
    ApiKey(Option<String>),
}

pub struct Client {
    http: reqwest::Client,
    address: String,
    credential: Credential,
}

impl Client {
    /// For a server of this user's. The token is only ever for the address that came with it.
    pub fn as_owner(address: &str, token: &str) -> Result<Self> {
        Self::new(address, Credential::OwnerToken(token.into()), true)
    }

    pub fn with_key(address: &str, key: Option<String>, is_local: bool) -> Result<Self> {
        Self::new(address, Credential::ApiKey(key), is_local)
    }

    fn new(address: &str, credential: Credential, is_local: bool) -> Result<Self> {
        #[allow(deprecated, reason = "ring is far lighter to build")]
        let _already_installed = rustls::crypto::ring::default_provider().install_default();
        // A redirect or a proxy would carry the token to another address.
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("gavel/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        if is_local {
            builder = builder.no_proxy();
        }
        if is_local && address.starts_with("http://") {
            // Reading the system's certificates would be most of a command's time.
            builder = builder.tls_certs_only([]);
        }
        Ok(Self {
            http: builder.build().map_err(Error::Setup)?,
            address: address.into(),
            credential,
        })
    }

    pub fn is_owner(&self) -> bool {
        matches!(self.credential, Credential::OwnerToken(_))
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    /// Whether a Gavel server is there; an error if something else is. Sends no credential.
    pub async fn answers(&self) -> Result<bool> {
        let request = self.http.get(format!("{}/", self.address));
        let greeting = match request.timeout(CONNECT_TIMEOUT).send().await {
            Err(error) if error.is_connect() => return Ok(false),
            Err(_) => None,
            Ok(response) => response.text().await.ok(),
        };
        match greeting.as_deref() {
            Some(GREETING) => Ok(true),
            _ => Err(self.not_gavel()),
        }
    }

    /// The server's version, if it says so at once.
    pub async fn known_version(&self) -> Option<String> {
        let request = self.request(Method::GET, "/api/version");
        let response = request.timeout(VERSION_TIMEOUT).send().await.ok()?;
        Some(response.json::<Version>().await.ok()?.version)
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.address));
        match &self.credential {
            Credential::OwnerToken(token) => request.header(OWNER_HEADER, token),
            Credential::ApiKey(Some(key)) => request.bearer_auth(key),
            Credential::ApiKey(None) => request,
        }
    }

    /// A successful response, its body still unread.
    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.map_err(|error| self.lost(&error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let body = response.bytes().await.map_err(|error| self.lost(&error))?;
        let refusal: ErrorBody = self.parse(&body).await?;
        let address = self.address.clone();
        Err(if refusal.code == Code::Unauthorized {
            Error::NeedsKey { address }
        } else if refusal.error == NO_SUCH_ROUTE || refusal.code == Code::MethodNotAllowed {
            self.incompatible().await.unwrap_or(Error::Refused(refusal))
        } else {
            Error::Refused(refusal)
        })
    }

    pub(crate) async fn parse<T: DeserializeOwned>(&self, json: &[u8]) -> Result<T> {
        if let Ok(parsed) = serde_json::from_slice(json) {
            return Ok(parsed);
        }
        Err(self.incompatible().await.unwrap_or(self.not_gavel()))
    }

    pub(crate) fn lost(&self, error: &reqwest::Error) -> Error {
        let causes = std::iter::successors(error.source(), |&error| error.source());
        Error::Unreachable {
            address: self.address.clone(),
            cause: causes.last().unwrap_or(error).to_string(),
        }
    }

    async fn incompatible(&self) -> Option<Error> {
        let (address, version) = (self.address.clone(), self.known_version().await?);
        Some(Error::Incompatible { address, version })
    }

    fn not_gavel(&self) -> Error {
        let address = self.address.clone();
        Error::NotGavel { address }
    }
}
