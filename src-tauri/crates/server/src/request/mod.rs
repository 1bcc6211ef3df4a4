//! Reading a request within its limits: its body, its fields and its query string.

pub mod body;
mod fields;
pub mod id;
pub mod multipart;
pub mod params;
pub mod unread;

pub(crate) use body::Body;
pub(crate) use fields::{Fields, FromFields, index};
