use crate::error::Result;
use crate::server::connect::connect;
use crate::terminal::output;

#[derive(clap::Args)]
pub struct Args {
    /// Only print the link, and open no browser
    #[arg(long)]
    print: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let client = connect().await?;
    let mut link = format!("{}/ui/", client.address());
    if client.is_owner() {
        // A browser sends no fragment, so the code reaches no log.
        let code = client.owner_code().await?.code;
        link = format!("{link}#code={code}");
    }
    output::print(output::safe(&link))?;
    if !args.print && has_display() && open::that_detached(&link).is_ok() {
        output::note("Opening this link in your browser.");
    } else if client.is_owner() {
        output::note("Open this link in a browser. It works once.");
    }
    Ok(())
}

/// Without one, Linux would hand the link to a text browser, which cannot run the page.
fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
