mod answers;
mod args;
mod asks;
mod input;
mod prompt;
mod session;

use crate::error::Result;
use crate::server::connect::connect;
pub use args::Args;
use session::Session;

pub async fn run(args: Args) -> Result<()> {
    // All input is checked before a server starts or a download begins.
    let source = input::questions(&args)?;
    let images = input::images(&args)?;
    let state = input::state(&args)?;
    let session = Session::open(connect().await?, args, source, images).await?;
    match state {
        Some(state) => session.decide(&state).await,
        None => prompt::run(session).await,
    }
}
