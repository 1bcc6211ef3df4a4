//! A request that is yet to be sent, and the ways to read its reply.

use std::marker::PhantomData;
use std::pin::Pin;

use bytes::Bytes;
use gavel_api::{ErrorBody, ServerEvent, StatusLine};
use gavel_decision::Json;
use reqwest::{RequestBuilder, Response};
use serde::de::DeserializeOwned;

use crate::client::Client;
use crate::error::{Error, Result};

/// Awaiting it gives the reply as a `T`.
#[must_use = "nothing is sent until it is awaited"]
pub struct Call<'a, T> {
    client: &'a Client,
    request: RequestBuilder,
    reply: PhantomData<fn() -> T>,
}

impl<'a, T> Call<'a, T> {
    pub(crate) fn new(client: &'a Client, request: RequestBuilder) -> Self {
        Self {
            client,
            request,
            reply: PhantomData,
        }
    }

    /// The reply as any JSON, with the fields that this release does not know.
    pub async fn whole<J: DeserializeOwned>(self) -> Result<J> {
        let client = self.client;
        client.parse(&self.body().await?).await
    }

    /// The reply both as a `T` and whole.
    pub async fn and_whole(self) -> Result<(T, Json)>
    where
        T: DeserializeOwned,
    {
        let (client, body) = (self.client, self.body().await?);
        Ok((client.parse(&body).await?, client.parse(&body).await?))
    }

    /// For a route that answers with status lines.
    pub async fn statuses(self) -> Result<Statuses<'a>> {
        Ok(Statuses(self.client, self.download().await?))
    }

    pub(crate) async fn download(self) -> Result<Download> {
        let (response, unread) = (self.client.send(self.request).await?, Vec::new());
        Ok(Download { response, unread })
    }

    async fn body(self) -> Result<Bytes> {
        let body = self.client.send(self.request).await?.bytes().await;
        body.map_err(|error| self.client.lost(&error))
    }
}

impl Call<'_, ()> {
    pub(crate) async fn done(self) -> Result<()> {
        self.client.send(self.request).await.map(drop)
    }
}

impl<'a, T: DeserializeOwned + 'a> IntoFuture for Call<'a, T> {
    type Output = Result<T>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.whole())
    }
}

/// A reply that arrives in pieces.
pub struct Download {
    response: Response,
    /// What has arrived past the last whole line.
    unread: Vec<u8>,
}

/// NDJSON status lines.
pub struct Statuses<'a>(&'a Client, Download);

/// Server-sent events.
pub struct Events<'a>(pub(crate) &'a Client, pub(crate) Download);

impl Download {
    /// `None` at the end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        self.response.chunk().await.map_err(|_| Error::CutShort)
    }

    /// Its reader stops at the line that ends the stream, so running dry is an error.
    async fn line(&mut self) -> Result<Vec<u8>> {
        loop {
            if let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                return Ok(self.unread.drain(..=end).collect());
            }
            let chunk = self.chunk().await?.ok_or(Error::CutShort)?;
            self.unread.extend_from_slice(&chunk);
        }
    }
}

impl Statuses<'_> {
    /// `None` once the work has succeeded.
    pub async fn next(&mut self) -> Result<Option<StatusLine>> {
        let line = self.1.line().await?;
        if let Ok(refusal) = serde_json::from_slice::<ErrorBody>(&line) {
            return Err(Error::Refused(refusal));
        }
        let line: StatusLine = self.0.parse(&line).await?;
        Ok((line != StatusLine::success()).then_some(line))
    }
}

impl Events<'_> {
    /// Fails with [`Error::CutShort`] when the server has stopped or moved.
    pub async fn next(&mut self) -> Result<ServerEvent> {
        loop {
            // The server writes each event on one line.
            if let Some(data) = self.1.line().await?.strip_prefix(b"data:") {
                return self.0.parse(data).await;
            }
        }
    }
}
