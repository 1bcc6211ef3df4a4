//! What a user gives a command: text, JSON and images.

pub mod images;
pub mod not_text;
pub mod text;
