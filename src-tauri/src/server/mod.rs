//! Starting the server, or finding the one that runs.

pub mod backend;
pub mod headless;
pub mod start_failure;
