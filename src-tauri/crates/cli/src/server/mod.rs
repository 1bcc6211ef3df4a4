//! The server that a command talks to: finding or starting it, and following its jobs.

pub mod connect;
pub mod job;
