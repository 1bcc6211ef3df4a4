//! Typed calls to a server's native API, for the CLI, MCP and the shell.

mod call;
mod client;
mod error;
mod routes;

pub use call::{Call, Download, Events, Statuses};
pub use client::Client;
pub use error::Error;
