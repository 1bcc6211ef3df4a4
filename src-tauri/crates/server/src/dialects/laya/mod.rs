//! laya-serve's dialect: under `/laya` in an ordinary server, and alone in `gavel serve --laya`.

mod admission;
mod answer;
mod checkpoints;
mod config;
mod decide;
mod errors;
mod health;
mod options;
mod question;
mod reply;
mod request;
mod routes;
mod routing;
mod sizes;
mod sources;
mod standalone;
mod typesafe_batch;
mod variables;

pub(crate) use errors::reword_under_prefix;
pub use options::LayaOptions;
pub(crate) use routes::routes;
pub(crate) use standalone::{describe_errors, prepare};
