//! How a request names a model, and says how it is to run.

pub mod keep_alive;
pub mod name;
pub mod precision;
