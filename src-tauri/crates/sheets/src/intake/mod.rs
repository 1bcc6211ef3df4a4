//! From a user's file, or folder of pictures, to a sheet.

mod pictures;
mod reading;

pub use pictures::PictureSize;
pub use reading::Upload;
