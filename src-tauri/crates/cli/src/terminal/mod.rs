//! What a command shows: data, notes, progress and failures.

pub mod output;
pub mod progress;
