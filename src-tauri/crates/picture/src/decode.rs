//! From a file's bytes to upright pixels.

use std::io::Cursor;

use gavel_decision::Picture;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageDecoder, Limits, Pixel, RgbaImage, imageops};

use crate::jpeg::Jpeg;
use crate::{Format, MAX_PIXELS, MAX_SIDE, PictureError};

/// What a file says of itself, before any pixel is decoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Header {
    pub format: Format,
    /// Once it is upright, like `height`.
    pub width: usize,
    pub height: usize,
}

enum Decoder<'a> {
    Jpeg(Box<Jpeg<'a>>),
    Other(Box<dyn ImageDecoder + 'a>),
}

/// Refuses all that [`decode`] does, except damage to the pixels themselves.
pub fn read_header(bytes: &[u8]) -> Result<Header, PictureError> {
    open(bytes).map(|(header, ..)| header)
}

/// Of an animation, the first frame. Colour profiles are ignored, as they were in training.
pub fn decode(bytes: &[u8]) -> Result<Picture, PictureError> {
    let (header, rgba) = upright(bytes)?;
    Picture::new(header.width, header.height, rgba.into_raw())
        .ok_or(PictureError::Damaged(header.format))
}

pub(crate) fn upright(bytes: &[u8]) -> Result<(Header, RgbaImage), PictureError> {
    let (header, orientation, decoder) = open(bytes)?;
    let stored = match decoder {
        Decoder::Jpeg(jpeg) => jpeg.read(),
        Decoder::Other(decoder) => DynamicImage::from_decoder(decoder).ok(),
    };
    let rgba = stored.and_then(to_rgba);
    let rgba = rgba.ok_or(PictureError::Damaged(header.format))?;
    Ok((header, turn(rgba, orientation)))
}

fn open(bytes: &[u8]) -> Result<(Header, Orientation, Decoder<'_>), PictureError> {
    let format = Format::of(bytes)?;
    let damaged = PictureError::Damaged(format);
    // The PNG decoder would call a vast one damaged, for want of memory for a row.
    if let Some([width, height]) = png_size(bytes).filter(|_| format == Format::Png) {
        check_size(width, height)?;
    }
    let mut decoder = Decoder::new(format, bytes).ok_or(damaged.clone())?;
    let (size, exif) = match &mut decoder {
        Decoder::Jpeg(jpeg) => (jpeg.dimensions().unwrap_or_default(), jpeg.exif()),
        Decoder::Other(decoder) => (decoder.dimensions(), decoder.exif_metadata().ok().flatten()),
    };
    let exif = exif.unwrap_or_default();
    // Some programs copy JPEG's prefix into a WebP's chunk.
    let orientation = Orientation::from_exif_chunk(exif.strip_prefix(b"Exif\0\0").unwrap_or(&exif));
    let orientation = orientation.unwrap_or(Orientation::NoTransforms);
    // EXIF's orientations 5 to 8 lie on their side.
    let (width, height) = match orientation.to_exif() {
        ..5 => (size.0 as usize, size.1 as usize),
        _ => (size.1 as usize, size.0 as usize),
    };
    check_size(width, height)?;
    if width * height == 0 {
        return Err(damaged);
    }
    let header = Header {
        format,
        width,
        height,
    };
    Ok((header, orientation, decoder))
}

fn check_size(width: usize, height: usize) -> Result<(), PictureError> {
    if width.max(height) > MAX_SIDE || width * height > MAX_PIXELS {
        return Err(PictureError::TooLarge { width, height });
    }
    Ok(())
}

fn png_size(bytes: &[u8]) -> Option<[usize; 2]> {
    match bytes.get(12..24)?.as_chunks().0 {
        &[[b'I', b'H', b'D', b'R'], width, height] => {
            Some([width, height].map(|side| u32::from_be_bytes(side) as usize))
        }
        _ => None,
    }
}

impl<'a> Decoder<'a> {
    fn new(format: Format, bytes: &'a [u8]) -> Option<Self> {
        let file = Cursor::new(bytes);
        Some(match format {
            Format::Jpeg => Decoder::Jpeg(Box::new(Jpeg::open(bytes)?)),
            Format::WebP => Decoder::Other(Box::new(WebPDecoder::new(file).ok()?)),
            Format::Png => {
                // For all but the pixels: a compressed colour profile can be a thousand times its file.
                let mut limits = Limits::no_limits();
                limits.max_alloc = Some(64 << 20);
                Decoder::Other(Box::new(PngDecoder::with_limits(file, limits).ok()?))
            }
        })
    }
}

/// 16-bit samples keep their high byte, as Pillow's colour ones do. `image` would round them.
fn to_rgba(stored: DynamicImage) -> Option<RgbaImage> {
    let high = |sample: u16| sample.to_be_bytes()[0];
    match stored {
        DynamicImage::ImageRgba8(rgba) => Some(rgba),
        DynamicImage::ImageRgb8(rgb) => widen(&rgb, |sample| sample),
        DynamicImage::ImageLuma8(grey) => widen(&grey, |sample| sample),
        DynamicImage::ImageLumaA8(grey) => widen(&grey, |sample| sample),
        DynamicImage::ImageRgba16(rgba) => widen(&rgba, high),
        DynamicImage::ImageRgb16(rgb) => widen(&rgb, high),
        DynamicImage::ImageLuma16(grey) => widen(&grey, high),
        DynamicImage::ImageLumaA16(grey) => widen(&grey, high),
        _ => None,
    }
}

fn widen<P: Pixel>(
    stored: &ImageBuffer<P, Vec<P::Subpixel>>,
    byte: impl Fn(P::Subpixel) -> u8,
) -> Option<RgbaImage> {
    let pixels = stored.pixels().map(|pixel| pixel.to_rgba().0.map(&byte));
    let pixels: Vec<[u8; 4]> = pixels.collect();
    RgbaImage::from_raw(stored.width(), stored.height(), pixels.into_flattened())
}

/// `DynamicImage::apply_orientation` does this too, but unoptimised in the dev profile.
fn turn(mut rgba: RgbaImage, orientation: Orientation) -> RgbaImage {
    use Orientation::*;
    match orientation {
        Rotate90 | Rotate90FlipH => rgba = imageops::rotate90(&rgba),
        Rotate270 | Rotate270FlipH => rgba = imageops::rotate270(&rgba),
        Rotate180 | FlipVertical => imageops::rotate180_in_place(&mut rgba),
        NoTransforms | FlipHorizontal => {}
    }
    if let FlipHorizontal | FlipVertical | Rotate90FlipH | Rotate270FlipH = orientation {
        imageops::flip_horizontal_in_place(&mut rgba);
    }
    rgba
}
