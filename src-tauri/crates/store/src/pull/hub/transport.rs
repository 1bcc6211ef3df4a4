//! One request to the hub: redirects, tries, and what each failure means to the user.

use std::error::Error;
use std::io;
use std::sync::atomic::Ordering;
use std::time::Duration;

use indicatif::HumanDuration;
use reqwest::{Client, Method, Response, StatusCode, header};
use url::Url;

use super::{Hub, rate_limit};
use crate::disk;
use crate::error::{Result, StoreError};
use crate::pull::{MAX_SMALL_FILE, http_client_builder};

const MAX_REDIRECTS: usize = 10;
/// Tries in a row that may bring nothing new.
const ATTEMPTS: u32 = 4;
/// A hub that asks for a longer wait gets an error instead, so that a pull never seems hung.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const NEEDS_TOKEN: &str = "needs a token, from Settings, GAVEL_HF_TOKEN or `hf auth login`";

/// One failed try.
pub enum Failure {
    /// What to say if it lasts, and how long the hub asked us to wait.
    Passing(String, Option<Duration>),
    Final(StoreError),
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self::Final(error)
    }
}

impl Hub {
    /// Waits before the next try, or gives up.
    pub async fn pause(&self, failure: Failure, failures: &mut u32) -> Result<()> {
        let (message, wait) = match failure {
            Failure::Final(error) => return Err(error),
            Failure::Passing(message, wait) => (message, wait),
        };
        let wait = wait.unwrap_or(self.config.retry_delay * 2u32.pow(*failures));
        *failures += 1;
        if *failures >= ATTEMPTS || wait > LONGEST_WAIT {
            return Err(StoreError::Hub(message));
        }
        tracing::debug!("trying again: {message}");
        tokio::time::sleep(wait).await;
        Ok(())
    }

    pub fn interrupted(&self, how: &str) -> Failure {
        let host = self.host();
        let message = format!(
            "the connection to {host} {how}; check the network and pull again, which resumes"
        );
        Failure::Passing(message, None)
    }

    pub fn broken(&self, error: &reqwest::Error) -> Failure {
        if error.is_connect() {
            let root = std::iter::successors(error.source(), |&it| cause_of(it)).last();
            let cause = root.map_or("no answer".into(), ToString::to_string);
            if let Some(rustls::Error::InvalidCertificate(_)) =
                root.and_then(|it| it.downcast_ref())
            {
                return StoreError::Hub(format!(
                    "the certificate of {} is not trusted ({cause}); if a proxy inspects TLS, add \
                     its root certificate to the system's or, on Linux, start Gavel with \
                     SSL_CERT_FILE set to it. Otherwise check this computer's clock",
                    self.host()
                ))
                .into();
            }
            let message = format!(
                "cannot reach {} ({cause}); check the network, the proxy and HF_ENDPOINT, or \
                 import the model from a folder",
                self.host()
            );
            // Someone who is offline should hear so at once.
            if !self.has_answered.load(Ordering::Relaxed) {
                return StoreError::Hub(message).into();
            }
            return Failure::Passing(message, None);
        }
        let is_stall = error.is_timeout();
        self.interrupted(if is_stall { "stalled" } else { "broke" })
    }

    pub fn nonsense(&self) -> StoreError {
        StoreError::Hub(format!(
            "{} did not answer as a Hugging Face hub does; check HF_ENDPOINT, and whether the \
             network wants a sign-in",
            self.host()
        ))
    }

    fn token(&self) -> Option<String> {
        (self.config.token.clone()).or_else(|| disk::lock(&self.saved_token).clone())
    }

    pub(super) fn gated(&self, what: &str) -> StoreError {
        let host = self.host();
        let step = match self.token() {
            Some(_) => "with the account that the token belongs to".into(),
            None => format!("first; Gavel then {NEEDS_TOKEN}"),
        };
        StoreError::Hub(format!(
            "{host} refused access to {what}, as the repo is gated: accept the terms on its page {step}"
        ))
    }

    fn denied(&self, what: &str, status: StatusCode) -> StoreError {
        let advice = match self.token() {
            Some(_) => {
                "check that the token is valid and that its account may read the repo".into()
            }
            None => format!("a private or gated repo {NEEDS_TOKEN}"),
        };
        StoreError::Hub(format!(
            "{} refused access to {what} ({status}): {advice}. If the repo is public, a proxy or \
             mirror is blocking it",
            self.host()
        ))
    }

    /// A small body, and the address of its next page.
    pub(super) async fn get(&self, url: Url, what: &str) -> Result<(Vec<u8>, Option<Url>)> {
        let mut failures = 0;
        loop {
            match self.try_get(url.clone(), what).await {
                Ok(page) => return Ok(page),
                Err(failure) => self.pause(failure, &mut failures).await?,
            }
        }
    }

    async fn try_get(&self, url: Url, what: &str) -> Result<(Vec<u8>, Option<Url>), Failure> {
        let mut response = self.send(Method::GET, url, 0, what).await?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|e| self.broken(&e))? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() as u64 > MAX_SMALL_FILE {
                return Err(self.nonsense().into());
            }
        }
        Ok((bytes, next_page(&response)))
    }

    /// Follows redirects itself, to decide at every hop whether the token goes along.
    pub(super) async fn send(
        &self,
        method: Method,
        mut url: Url,
        offset: u64,
        what: &str,
    ) -> Result<Response, Failure> {
        let client = self
            .client
            .get_or_try_init(|| async { self.build_client() });
        let (client, home) = (client.await?, url.origin());
        for _ in 0..MAX_REDIRECTS {
            let mut request = client.request(method.clone(), url.clone());
            if let Some(token) = self.token().filter(|_| url.origin() == home) {
                request = request.bearer_auth(token);
            }
            if offset > 0 {
                request = request.header(header::RANGE, format!("bytes={offset}-"));
            }
            let response = request.send().await.map_err(|e| self.broken(&e))?;
            self.has_answered.store(true, Ordering::Relaxed);
            // An expired login must not keep anyone from a public repo.
            if response.status() == StatusCode::UNAUTHORIZED
                && disk::lock(&self.saved_token).take().is_some()
            {
                continue;
            }
            if !response.status().is_redirection() {
                return self.check_status(response, what);
            }
            let next = header_text(&response, "location").and_then(|to| url.join(to).ok());
            url = next
                .filter(|next| next.scheme() == "https" || next.scheme() == url.scheme())
                .ok_or_else(|| self.nonsense())?;
            // A link to storage may be signed for GET alone, and being given one is answer enough.
            if method == Method::HEAD && url.origin() != home {
                return Ok(response);
            }
        }
        Err(self.nonsense().into())
    }

    fn check_status(&self, response: Response, what: &str) -> Result<Response, Failure> {
        let (status, host) = (response.status(), self.host());
        let wait = header_text(&response, "retry-after").and_then(|text| text.parse().ok());
        let reset = header_text(&response, "ratelimit").and_then(rate_limit::reset);
        // The hub sends that header with every reply.
        let reset = reset.filter(|_| status == StatusCode::TOO_MANY_REQUESTS);
        let wait = wait.map(Duration::from_secs).max(reset);
        let is_gated = header_text(&response, "x-error-code") == Some("GatedRepo");
        // To a stranger, the hub answers 401 for a private repo and for a missing one alike.
        let is_hidden = status == StatusCode::UNAUTHORIZED && self.token().is_none();
        let message = match status.as_u16() {
            200..300 => return Ok(response),
            401 | 403 if is_gated => return Err(self.gated(what).into()),
            401 | 404 if is_hidden || status == StatusCode::NOT_FOUND => {
                return Err(Failure::Final(StoreError::NotOnHub(format!(
                    "{what} was not found on {host}: check the name; a private repo {NEEDS_TOKEN}"
                ))));
            }
            401 | 403 => return Err(self.denied(what, status).into()),
            429 => format!(
                "{host} is limiting requests; pull again in {}. A higher limit {NEEDS_TOKEN}",
                (wait.filter(|wait| *wait > LONGEST_WAIT))
                    .map_or("a few minutes".into(), |wait| HumanDuration(wait)
                        .to_string())
            ),
            408 | 500.. => format!("{host} answered {status}; pull again later"),
            _ => {
                let message = format!("{host} answered {status} for {what}; check HF_ENDPOINT");
                return Err(StoreError::Hub(message).into());
            }
        };
        Err(Failure::Passing(message, wait))
    }

    fn build_client(&self) -> Result<Client> {
        let mut builder = http_client_builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(self.config.stall_timeout / 3)
            .read_timeout(self.config.stall_timeout);
        // A proxy cannot reach this machine's loopback.
        if ["localhost", "127.0.0.1", "[::1]"].contains(&self.host().as_str()) {
            builder = builder.no_proxy();
        }
        builder.build().map_err(|error| {
            let cause = error.source().unwrap_or(&error);
            StoreError::Hub(format!(
                "cannot set up HTTPS ({cause}); check the system's certificates and proxy"
            ))
        })
    }
}

/// `source` alone would skip the error that an [`io::Error`] wraps.
fn cause_of<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        Some(wrapper) => Some(wrapper.get_ref()?),
        None => error.source(),
    }
}

pub fn header_text<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn next_page(response: &Response) -> Option<Url> {
    let mut links = header_text(response, "link")?.split('<');
    let (target, _) = links
        .find(|link| link.contains("rel=\"next\""))?
        .split_once('>')?;
    response.url().join(target).ok()
}
