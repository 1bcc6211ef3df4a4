//! Tells a file's format from its first bytes. Names and media types are often wrong.

use crate::{Format, PictureError};

/// What people take for pictures, and how each starts.
const UNSUPPORTED: &[(&[u8], &str)] = &[
    (b"GIF8", "GIF"),
    (b"%PDF", "PDF"),
    (b"II*\0", "TIFF or camera raw"),
    (b"MM\0*", "TIFF or camera raw"),
    (b"BM", "BMP"),
    (b"8BPS", "Photoshop"),
    (b"\xFF\x0A", "JPEG XL"),
    (b"\0\0\0\x0CJXL ", "JPEG XL"),
    (b"\0\0\0\x0CjP  ", "JPEG 2000"),
    (b"\0\0\x01\0", "ICO"),
];

impl Format {
    pub fn of(bytes: &[u8]) -> Result<Self, PictureError> {
        match bytes {
            [] => Err(PictureError::Empty),
            [0x89, b'P', b'N', b'G', ..] => Ok(Format::Png),
            [0xFF, 0xD8, 0xFF, ..] => Ok(Format::Jpeg),
            [b'R', b'I', b'F', b'F', _, _, _, _, rest @ ..] if rest.starts_with(b"WEBP") => {
                Ok(Format::WebP)
            }
            _ => Err(unsupported(bytes).map_or(PictureError::Unknown, PictureError::Unsupported)),
        }
    }
}

fn unsupported(bytes: &[u8]) -> Option<&'static str> {
    let head = &bytes[..bytes.len().min(1024)];
    if let Some([_, _, _, _, b'f', b't', b'y', b'p', brands @ ..]) = head.get(..32) {
        let has = |names: [&[u8]; 2]| brands.chunks(4).any(|brand| names.contains(&brand));
        return Some(if has([b"avif", b"avis"]) {
            "AVIF"
        } else if has([b"heic", b"heix"]) || has([b"mif1", b"msf1"]) {
            "HEIC"
        } else {
            "video or camera raw"
        });
    }
    let known = UNSUPPORTED
        .iter()
        .find(|(start, _)| head.starts_with(start));
    let is_svg = head.windows(4).any(|window| window == b"<svg");
    known.map(|(_, name)| *name).or(is_svg.then_some("SVG"))
}
