//! The one gate that every request passes: host, origin, preflight, key, then the route's rule.

mod cors;
mod policy;
mod refused;
mod token;

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderValue, Method};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use gavel_api::{Code, OWNER_HEADER};
use gavel_store::Settings;

use crate::error::{ApiError, CodeExt};
use crate::request::{body, id, unread};
pub(crate) use policy::{LOCAL_ORIGIN_HOSTS, is_guest_origin, is_trusted_origin};
pub(crate) use refused::{RefusedOrigins, exact_origin};
pub(crate) use token::OwnerToken;
use token::is_secret;

/// Who is calling, least trusted first. It is left on each request that is admitted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Caller {
    /// A page of an origin that the user allowed in the app.
    Guest,
    /// A program, or a page of a local or listed origin.
    Client,
    /// The app's window or the CLI.
    Owner,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rule {
    pub least: Caller,
    pub needs_key: bool,
}

/// Left on a request for keyless routes: whether it has the key, or needs none.
#[derive(Clone, Copy)]
pub(crate) struct HasKey(pub bool);

pub(crate) struct Guard {
    rules: HashMap<&'static str, HashMap<Method, Rule>>,
    token: Arc<OwnerToken>,
    settings: Box<dyn Fn() -> Arc<Settings> + Send + Sync>,
    refused: Box<dyn Fn(&str) + Send + Sync>,
    machine: String,
    loopback_only: bool,
}

impl Guard {
    /// `settings` gives the current ones. Those of this moment say where the server listens.
    pub fn new(
        routes: impl IntoIterator<Item = (&'static str, Method, Rule)>,
        token: Arc<OwnerToken>,
        settings: impl Fn() -> Arc<Settings> + Send + Sync + 'static,
    ) -> Self {
        let mut rules: HashMap<_, HashMap<_, _>> = HashMap::new();
        for (path, method, rule) in routes {
            rules.entry(path).or_default().insert(method, rule);
        }
        let machine = gethostname::gethostname().to_string_lossy().into_owned();
        Guard {
            rules,
            token,
            machine,
            refused: Box::new(|_| ()),
            loopback_only: settings().host.is_loopback(),
            settings: Box::new(settings),
        }
    }

    pub fn on_refused_origin(self, note: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Guard {
            refused: Box::new(note),
            ..self
        }
    }

    /// Every request, matched or not, gets its id and then meets the guard.
    pub fn protect(self, router: Router) -> Router {
        router
            .layer(middleware::from_fn(body::meter))
            .layer(middleware::from_fn_with_state(Arc::new(self), check))
            .layer(middleware::from_fn(id::stamp))
            .layer(middleware::from_fn(unread::announce_close))
    }

    fn check_host(&self, headers: &HeaderMap, settings: &Settings) -> Result<(), ApiError> {
        let host = text(headers, HOST.as_str()).unwrap_or_default();
        let checks_host = self.loopback_only || settings.api_key.is_none();
        if checks_host && !policy::is_known_host(host, &self.machine, &settings.hosts) {
            return Err(Code::Forbidden
                .error("this Host is not allowed; use localhost, or add it to GAVEL_HOSTS"));
        }
        Ok(())
    }

    fn identify(&self, headers: &HeaderMap, settings: &Settings) -> Result<Caller, ApiError> {
        let host = text(headers, HOST.as_str()).unwrap_or_default();
        match text(headers, ORIGIN.as_str()) {
            Some(origin) if !policy::is_trusted_origin(origin, host, &settings.origins) => {
                if policy::is_guest_origin(origin, &settings.allowed_origins) {
                    return Ok(Caller::Guest);
                }
                (self.refused)(origin);
                Err(Code::Forbidden.error(
                    "this Origin is not allowed; allow it on the app's Connect page, or add it to GAVEL_ORIGINS",
                ))
            }
            _ if is_secret(text(headers, OWNER_HEADER), self.token.secret()) => Ok(Caller::Owner),
            _ => Ok(Caller::Client),
        }
    }

    fn admit(
        &self,
        request: &Request,
        caller: Caller,
        settings: &Settings,
    ) -> Result<HasKey, ApiError> {
        let rule = self.rule(request);
        let has_key = caller == Caller::Owner
            || (settings.api_key.as_ref())
                .is_none_or(|key| is_secret(bearer(request.headers()), key));
        if rule.needs_key && !has_key {
            return Err(Code::Unauthorized
                .error("the API key is missing or wrong; send `Authorization: Bearer <key>`"));
        }
        match rule.least {
            least if caller >= least => Ok(HasKey(has_key)),
            Caller::Owner => {
                Err(Code::Forbidden.error("only the Gavel app and the gavel command may do this"))
            }
            _ => {
                Err(Code::Forbidden
                    .error("this Origin may only decide, and list models and presets"))
            }
        }
    }

    /// What is not in the table is a 404 or 405, which only a client with the key may learn.
    fn rule(&self, request: &Request) -> Rule {
        let method = match request.method() {
            &Method::HEAD => &Method::GET,
            method => method,
        };
        let path = request.extensions().get::<MatchedPath>();
        let rule = path.and_then(|path| self.rules.get(path.as_str())?.get(method).copied());
        rule.unwrap_or(Rule {
            least: Caller::Client,
            needs_key: true,
        })
    }
}

async fn check(State(guard): State<Arc<Guard>>, mut request: Request, next: Next) -> Response {
    let settings = (guard.settings)();
    if let Err(refusal) = guard.check_host(request.headers(), &settings) {
        return refusal.into_response();
    }
    let caller = guard.identify(request.headers(), &settings);
    // A refused page may read its refusal, or it could not tell that from there being no server.
    // That reply is the same whatever it asked. An origin that cannot be allowed gets nothing.
    let can_be_allowed =
        |origin: &HeaderValue| origin.to_str().ok().and_then(exact_origin).is_some();
    let origin = request.headers().get(ORIGIN).cloned();
    let origin = origin.filter(|origin| caller.is_ok() || can_be_allowed(origin));
    let admitted =
        caller.and_then(|caller| Ok((caller, guard.admit(&request, caller, &settings)?)));
    let mut response = match admitted {
        _ if request.method() == Method::OPTIONS && origin.is_some() => {
            cors::preflight(request.headers())
        }
        Ok((caller, has_key)) => {
            request.extensions_mut().insert(has_key);
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err(refusal) => refusal.into_response(),
    };
    cors::share_with(origin, response.headers_mut());
    response
}

/// A header that is not text reads as something that no rule allows, never as absent.
fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(std::str::from_utf8(headers.get(name)?.as_bytes()).unwrap_or("\u{fffd}"))
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, key) = text(headers, AUTHORIZATION.as_str())?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(key.trim())
}
