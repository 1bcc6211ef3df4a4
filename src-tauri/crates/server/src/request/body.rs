//! Reads a request's body within its limits, and as a JSON object whatever its `Content-Type`.

use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{FromRequest, Request};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_ENCODING;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;
use gavel_api::{Code, MAX_BODY_BYTES};
use gavel_decision::Json;
use gavel_service::tasks::lock;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::fields::{Fields, FromFields};
use super::multipart::{self, Parts};
use crate::error::{ApiError, CodeExt};

const NATIVE_LIMITS: BodyLimits = BodyLimits {
    max_bytes: MAX_BODY_BYTES,
    timeout: Duration::from_secs(30),
};
/// A larger body is parsed off the threads that serve `/health`.
const QUICK_BYTES: usize = 64 << 10;
/// A zstd frame may ask for up to 2 to this power in memory. Level 19 needs 23.
const MAX_WINDOW_LOG: u32 = 24;

/// The memory that the bodies of all unanswered requests may take, in bytes.
static ALL_BODIES: Semaphore = Semaphore::const_new(500 << 20);

#[derive(Debug, Clone, Copy)]
pub(crate) struct BodyLimits {
    /// Both as sent and after decoding.
    pub max_bytes: usize,
    pub timeout: Duration,
}

/// A request's body, parsed and found free of problems.
pub(crate) struct Body<T>(pub T);

/// One request's part of [`ALL_BODIES`].
#[derive(Clone, Default)]
struct Share(Arc<Mutex<Vec<SemaphorePermit<'static>>>>);

#[derive(Clone, Copy)]
enum Encoding {
    Gzip,
    Zstd,
}

/// Holds a request's share until it is answered.
pub(crate) async fn meter(mut request: Request, next: Next) -> Response {
    let share = Share::default();
    request.extensions_mut().insert(share.clone());
    next.run(request).await
}

impl Share {
    fn of(request: &Request) -> Self {
        request.extensions().get().cloned().unwrap_or_default()
    }

    fn make_room_to_parse(&self, bytes: Vec<u8>) -> Result<Vec<u8>, ApiError> {
        // Small values take far more memory than their text, and each follows one of these.
        let values = bytes.iter().filter(|byte| b",[{".contains(byte)).count();
        self.grow(values.min(gavel_decision::MAX_VALUES) * 2 * size_of::<Json>())?;
        Ok(bytes)
    }

    fn grow(&self, bytes: usize) -> Result<(), ApiError> {
        let permit = ALL_BODIES.try_acquire_many(bytes.try_into().unwrap_or(u32::MAX));
        let busy =
            |_| Code::QueueFull.error("too many large requests are waiting; try again in a moment");
        let permit = permit.map_err(busy)?;
        let mut held = lock(&self.0);
        match held.first_mut() {
            Some(first) => first.merge(permit),
            None => held.push(permit),
        }
        Ok(())
    }
}

impl<S: Sync, T: FromFields + Send + 'static> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self, ApiError> {
        let boundary = multipart::boundary(request.headers());
        let bytes = read(request, NATIVE_LIMITS).await?;
        // JSON is JSON, whatever it is said to be.
        let (json, files) = match boundary.filter(|_| bytes.trim_ascii_start().starts_with(b"--")) {
            None => (bytes, Parts::new()),
            Some(boundary) if T::TAKES_FILES => multipart::split(bytes, boundary).await?,
            Some(_) => {
                let message = "This route takes JSON, not a form. /api/decide takes `images` in \
                    base64, and /v1/systemone takes files";
                return Err(ApiError::invalid(message));
            }
        };
        let parsed = match json.len() {
            ..QUICK_BYTES => parse(&json, files),
            _ => off_thread(move || parse(&json, files)).await,
        };
        parsed.map(Body)
    }
}

fn parse<T: FromFields>(bytes: &[u8], files: Parts) -> Result<T, ApiError> {
    let invalid = |why: &dyn std::fmt::Display| {
        Code::InvalidJson.error(format!("the body is not a JSON object: {why}"))
    };
    match Json::parse(bytes).map_err(|error| invalid(&error))? {
        Json::Object(object) => Ok(Fields::read(object, files)?),
        _ => Err(invalid(&"it does not start with `{`")),
    }
}

/// The body's bytes, after any `Content-Encoding`.
pub(crate) async fn read(request: Request, limits: BodyLimits) -> Result<Vec<u8>, ApiError> {
    let (encoding, share) = (Encoding::of(request.headers())?, Share::of(&request));
    let receiving =
        tokio::time::timeout(limits.timeout, receive(request.into_body(), limits, &share));
    let bytes = receiving.await.map_err(|_| {
        Code::RequestTimeout.error(format!(
            "the body did not arrive within {:?}",
            limits.timeout
        ))
    })??;
    if encoding.is_none() && bytes.len() < QUICK_BYTES {
        return share.make_room_to_parse(bytes);
    }
    off_thread(move || match encoding {
        None => share.make_room_to_parse(bytes),
        Some(encoding) => share.make_room_to_parse(encoding.decode(&bytes, limits, &share)?),
    })
    .await
}

async fn receive(
    body: axum::body::Body,
    limits: BodyLimits,
    share: &Share,
) -> Result<Vec<u8>, ApiError> {
    limits.check(body.size_hint().lower().try_into().unwrap_or(usize::MAX))?;
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| Code::InvalidJson.error("the body was cut short"))?;
        limits.check(bytes.len() + chunk.len())?;
        share.grow(chunk.len())?;
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

impl BodyLimits {
    fn check(self, bytes: usize) -> Result<(), ApiError> {
        if bytes > self.max_bytes {
            let limit = self.max_bytes >> 20;
            return Err(
                Code::RequestTooLarge.error(format!("the body is over the limit of {limit} MiB"))
            );
        }
        Ok(())
    }
}

impl Encoding {
    fn of(headers: &HeaderMap) -> Result<Option<Self>, ApiError> {
        let name = headers
            .get(CONTENT_ENCODING)
            .map(|name| name.as_bytes().to_ascii_lowercase());
        match name.as_deref() {
            None | Some(b"" | b"identity") => Ok(None),
            Some(b"gzip" | b"x-gzip") => Ok(Some(Encoding::Gzip)),
            Some(b"zstd") => Ok(Some(Encoding::Zstd)),
            Some(_) => Err(Code::UnsupportedEncoding.error("Content-Encoding may be gzip or zstd")),
        }
    }

    fn decode(self, bytes: &[u8], limits: BodyLimits, share: &Share) -> Result<Vec<u8>, ApiError> {
        let damaged =
            |cause| Code::InvalidJson.error(format!("the body cannot be decompressed: {cause}"));
        let mut decoder: Box<dyn Read> = match self {
            Encoding::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(bytes)),
            Encoding::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(bytes).map_err(damaged)?;
                decoder.window_log_max(MAX_WINDOW_LOG).map_err(damaged)?;
                Box::new(decoder)
            }
        };
        let mut decoded = Vec::new();
        loop {
            let mut piece = decoder.by_ref().take(QUICK_BYTES as u64);
            match piece.read_to_end(&mut decoded).map_err(damaged)? {
                0 => return Ok(decoded),
                more => limits
                    .check(decoded.len())
                    .and_then(|()| share.grow(more))?,
            }
        }
    }
}

pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.map_err(|_| gavel_service::ServiceError::Internal)?
}
