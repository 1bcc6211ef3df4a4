//! Typed calls to a server's native API, for the CLI, MCP and the shell.

mod call;
mod client;
mod error;
mod routes;
mod stream;

pub use call::Call;
pub use client::Client;
pub use error::Error;
pub use stream::{Download, Events, Statuses};
