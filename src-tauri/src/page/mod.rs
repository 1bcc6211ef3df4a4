//! What the window's page gets from the shell: its files, its commands, and the user's files.

pub mod assets;
pub mod commands;
pub mod given;
