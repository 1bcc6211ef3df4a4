//! What the native and TypeSafe dialects have in common.

pub mod answers;
pub mod deciding;
pub mod images;
