use std::pin::pin;

use gavel_server::{LayaOptions, Server, StartOptions, init_logging, stop_signal};
use gavel_store::ServerKind;

use crate::error::{Error, Result};
use crate::terminal::output;

pub async fn run(laya: bool) -> Result<()> {
    let stop =
        stop_signal().map_err(|error| Error::Failed(format!("cannot handle signals: {error}")))?;
    let mut stop = pin!(stop);
    let server = if laya {
        let options = LayaOptions::from_env()?;
        init_logging(&options.settings);
        // Getting the checkpoints can take minutes.
        tokio::select! {
            started = Server::start_laya(options) => started?,
            () = &mut stop => return Err(Error::Cancelled),
        }
    } else {
        let options = StartOptions::from_env(ServerKind::Headless)?;
        init_logging(&options.settings);
        Server::start(options).await?
    };
    let url = server.url();
    let next = match laya {
        true => "It answers as laya-serve does".into(),
        false => format!("Open {url}/ui/ in a browser"),
    };
    // The server goes on whether or not anybody reads this.
    let _ = output::print(format_args!("Gavel is running at {url}\n{next}"));
    tokio::select! {
        () = stop => {}
        () = server.stop_requested() => {}
    }
    tokio::select! {
        () = server.shutdown() => Ok(()),
        // Returning would wait for a pass that is still running.
        Ok(()) = tokio::signal::ctrl_c() => std::process::exit(Error::Cancelled.exit_code().into()),
    }
}
