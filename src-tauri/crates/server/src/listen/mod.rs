//! Sockets and connections, below HTTP.

mod connection;
mod listening;
pub mod sockets;

pub(crate) use listening::Listening;
