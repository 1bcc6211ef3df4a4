//! With no display, the app is a server whose UI a browser opens.

use std::io::{self, IsTerminal};

use anyhow::Result;
use gavel_client::Client;
use gavel_server::{StartError, stop_signal};

use super::backend;

pub async fn serve() -> Result<()> {
    let stop = stop_signal()?;
    let server = match backend::start().await {
        Ok(server) => server,
        Err(StartError::AlreadyRunning(running)) => {
            println!("Gavel is already running.");
            return print_links(&running.address, &running.token).await;
        }
        Err(error) => return Err(error.into()),
    };
    println!("There is no display, so Gavel is serving headless. Ctrl+C stops it.");
    if let Err(error) = print_links(&server.url(), server.token()).await {
        tracing::warn!("cannot make the owner's link: {error}");
    }
    stop.await;
    server.shutdown().await;
    Ok(())
}

/// The owner's link goes only to a terminal, since others may read a log.
async fn print_links(address: &str, token: &str) -> Result<()> {
    let ui = format!("{address}/ui/");
    println!("Open {ui}");
    if io::stdout().is_terminal() {
        let code = Client::as_owner(address, token)?.owner_code().await?.code;
        println!("To use Sheets and Settings too, open {ui}#code={code}");
        println!("That link works once, within five minutes. Start Gavel again for another.");
    }
    Ok(())
}
