//! Replies that arrive in pieces: a file, NDJSON status lines, and server-sent events.

use bytes::Bytes;
use gavel_api::{ErrorBody, ServerEvent, StatusLine};
use reqwest::Response;

use crate::client::Client;
use crate::error::{Error, Result};

pub struct Download {
    response: Response,
    /// What has arrived past the last whole line.
    unread: Vec<u8>,
}

pub struct Statuses<'a>(&'a Client, Download);

pub struct Events<'a>(pub(crate) &'a Client, pub(crate) Download);

impl Download {
    pub(crate) fn new(response: Response) -> Self {
        let unread = Vec::new();
        Self { response, unread }
    }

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

impl<'a> Statuses<'a> {
    pub(crate) fn new(client: &'a Client, lines: Download) -> Self {
        Self(client, lines)
    }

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
