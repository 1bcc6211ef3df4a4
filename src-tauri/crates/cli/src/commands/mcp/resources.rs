//! The models and the presets, as JSON resources.

use gavel_api::Code;
use rmcp::model::{Resource, ResourceContents};
use serde_json::Value;

use super::tools;
use crate::error::Result;
use crate::server::connect;

/// The first is listed. Ollaya's clients keep their URIs.
const SCHEMES: [&str; 2] = ["gavel://", "ollaya://"];
const MEDIA_TYPE: &str = "application/json";

pub async fn list() -> Result<Vec<Resource>> {
    let resource = |path: &str, description| {
        let mut resource = Resource::new(format!("{}{path}", SCHEMES[0]), path);
        resource.description = description;
        resource.with_mime_type(MEDIA_TYPE)
    };
    let presets = connect().await?.presets().await?.presets.into_iter();
    let presets = presets.map(|it| resource(&format!("presets/{}", it.name), it.description));
    let models = resource("models", Some("The installed models".into()));
    Ok([models].into_iter().chain(presets).collect())
}

/// `None` if the URI names nothing.
pub async fn read(uri: &str) -> Result<Option<ResourceContents>> {
    let path = SCHEMES.iter().find_map(|scheme| uri.strip_prefix(scheme));
    let value = match path.map(|path| path.split_once('/').ok_or(path)) {
        Some(Err("models")) => Some(tools::list_models().await?),
        Some(Ok(("presets", name))) => questions_of(name).await?,
        _ => None,
    };
    let contents = value.map(|value| ResourceContents::text(value.to_string(), uri));
    Ok(contents.map(|contents| contents.with_mime_type(MEDIA_TYPE)))
}

async fn questions_of(preset: &str) -> Result<Option<Value>> {
    match connect().await?.preset(preset).whole::<Value>().await {
        Ok(mut preset) => Ok(preset.get_mut("questions").map(|questions| {
            tools::count_examples(questions);
            questions.take()
        })),
        Err(error) if matches!(error.code(), Some(Code::NotFound | Code::InvalidRequest)) => {
            Ok(None)
        }
        Err(error) => Err(error.into()),
    }
}
