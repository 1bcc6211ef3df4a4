//! Gets image files ready for a request, so that an ordinary photo is never too large to send.

use std::path::Path;

use gavel_picture::PictureError;

use super::text::read_bytes;
use crate::error::{Error, Result};

const MAX_FILE_MIB: u64 = 256;
/// For all of a request's images. In base64 that is 7 of a body's 8 MiB.
const ROOM: usize = (7 << 20) / 4 * 3;

pub struct Image {
    /// What messages call it.
    pub name: String,
    /// Its width and height, upright and before any shrinking.
    pub size: [usize; 2],
    pub base64: String,
}

/// What messages call a file, and its bytes.
pub type Named = (String, Vec<u8>);

pub fn read(path: &Path) -> Result<Named> {
    let name = path.display().to_string();
    if name.starts_with("http://") || name.starts_with("https://") {
        return Err(refusal(&name, PictureError::Url));
    }
    Ok((name, read_bytes(path, MAX_FILE_MIB)?))
}

/// Checks each named file, and shrinks them only if together they are too large. Blocks.
pub fn prepare(files: Vec<Named>) -> Result<Vec<Image>> {
    let share = match files.iter().map(|(_, bytes)| bytes.len()).sum() {
        ..=ROOM => ROOM,
        _ => ROOM / files.len(),
    };
    let images = files.into_iter().map(|(name, bytes)| {
        let refuse = |cause| refusal(&name, cause);
        let picture = gavel_picture::decode(&bytes).map_err(refuse)?;
        let size = [picture.width(), picture.height()];
        drop(picture);
        let file = gavel_picture::shrink_to(&bytes, share).map_err(refuse)?;
        let base64 = gavel_picture::to_base64(&file);
        Ok(Image { name, size, base64 })
    });
    images.collect()
}

pub fn refusal(name: &str, cause: PictureError) -> Error {
    Error::Input(format!("{name}: {cause}"))
}
