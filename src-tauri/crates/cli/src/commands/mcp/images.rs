//! The `decide` tool with images.

use std::path::Path;

use gavel_api::{ImageRead, MAX_IMAGES};
use rmcp::model::JsonObject;
use serde::Deserialize as _;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::input::images::{self, Image, Named};

/// Takes `images` and then `image_files` out of the arguments, ready to send.
pub async fn take(arguments: &mut JsonObject, reads_files: bool) -> Result<Vec<Image>> {
    let inline = texts(arguments, "images")?;
    let paths = texts(arguments, "image_files")?;
    if !paths.is_empty() && !reads_files {
        let message = "`image_files` works only on stdio; send `images` in base64";
        return Err(Error::Input(message.into()));
    }
    let prepared = tokio::task::spawn_blocking(move || {
        let inline = inline.iter().enumerate().map(|(index, text)| {
            let name = format!("images.{index}");
            let file = gavel_picture::from_base64(text);
            let file = file.map_err(|cause| images::refusal(&name, cause))?;
            Ok((name, file))
        });
        let files = inline.chain(paths.iter().map(|path| read(path)));
        images::prepare(files.collect::<Result<_>>()?)
    });
    let failed = |_| Error::Failed("an image could not be read; save it again".into());
    prepared.await.map_err(failed)?
}

/// The `images` of a reply. The server saw only what was left of a file that was shrunk here.
pub fn sizes(reply: &Value, images: &[Image]) -> Vec<ImageRead> {
    let mut sizes = Vec::<ImageRead>::deserialize(&reply["images"]).unwrap_or_default();
    for (read, image) in sizes.iter_mut().zip(images) {
        read.scaled_down |= [read.width, read.height] != image.size;
        [read.width, read.height] = image.size;
    }
    sizes
}

fn texts(arguments: &mut JsonObject, name: &str) -> Result<Vec<String>> {
    let Some(value) = arguments.shift_remove(name) else {
        return Ok(Vec::new());
    };
    let wrong = |_| Error::Input(format!("`{name}` should be an array of strings"));
    let texts: Vec<String> = serde_json::from_value(value).map_err(wrong)?;
    if texts.len() > MAX_IMAGES {
        return Err(Error::Input(format!(
            "`{name}` has more than {MAX_IMAGES} images; send fewer"
        )));
    }
    Ok(texts)
}

/// A language model chose the path, so it may not be a share on the network, a pipe or a device.
fn read(text: &str) -> Result<Named> {
    let path = Path::new(text);
    let is_share = text.bytes().take(2).all(|byte| b"/\\".contains(&byte));
    if is_share || !path.is_absolute() || !path.is_file() {
        let message = format!("{text:.200} is not the absolute path of a file on this computer");
        return Err(Error::Input(message));
    }
    images::read(path)
}
