//! Reads PNG, JPEG and WebP files, and makes them smaller. Knows no model, and does no I/O.

mod decode;
mod error;
mod format;
mod jpeg;
mod shrink;
mod signature;
mod text;

pub use decode::{Header, decode, read_header};
pub use error::PictureError;
pub use format::Format;
pub use shrink::{shrink_to, thumbnail};
pub use text::{from_base64, to_base64};

/// Room for a phone's 64-megapixel photo.
pub const MAX_PIXELS: usize = 70_000_000;
pub const MAX_SIDE: usize = 32_768;
