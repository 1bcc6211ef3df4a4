//! A request that is yet to be sent, and the ways to read its reply.

use std::marker::PhantomData;
use std::pin::Pin;

use bytes::Bytes;
use gavel_decision::Json;
use reqwest::RequestBuilder;
use serde::de::DeserializeOwned;

use crate::client::Client;
use crate::error::Result;
use crate::stream::{Download, Statuses};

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
        Ok(Statuses::new(self.client, self.download().await?))
    }

    pub(crate) async fn download(self) -> Result<Download> {
        Ok(Download::new(self.client.send(self.request).await?))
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
